"""Patterns in use: the starter set, rewrites, and finding them in an essay."""
