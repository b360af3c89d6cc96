"""The generator service: practice sentences within a vocabulary."""
