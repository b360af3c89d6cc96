"""The starter model, which ships in the package, among a project's own models."""

from functools import cache
from pathlib import Path

from treegraft_shared.artifacts import MANIFEST, Artifact
from treegraft_shared.catalogue import Catalogue

KIND = "generators"
STARTER = "starter"
FOLDER = Path(__file__).parent / STARTER


@cache
def starter() -> Artifact | None:
    """None only while `make starter` is building it."""
    return Artifact.from_folder(FOLDER) if (FOLDER / MANIFEST).exists() else None


def open_generator(catalogue: Catalogue, reference: str = "") -> Artifact:
    """The model called NAME or NAME@VERSION. A project's own "starter" hides the shipped one."""
    reference, shipped = reference or STARTER, starter()
    if shipped and reference in (STARTER, shipped.pinned):
        return catalogue.find(KIND, reference) or shipped
    return catalogue.open(KIND, reference)
