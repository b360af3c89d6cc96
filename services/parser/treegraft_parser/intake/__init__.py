"""Reading users' files into texts with columns."""

from treegraft_parser.intake.entries import Entry, Files
from treegraft_parser.intake.reading import Intake

__all__ = ["Entry", "Files", "Intake"]
