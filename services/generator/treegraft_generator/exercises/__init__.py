"""Exercises, worksheets and syllabuses. See docs/worksheets.md."""
