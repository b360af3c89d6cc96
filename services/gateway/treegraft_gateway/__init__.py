"""The gateway: the gRPC API as HTTP and JSON."""
