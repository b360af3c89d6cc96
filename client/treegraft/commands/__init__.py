"""The commands of `treegraft`, one module for each."""
