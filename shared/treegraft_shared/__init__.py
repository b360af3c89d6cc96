"""What the services have in common: trees, corpora, the store, operations and serving."""
