"""Split symbols as artifacts, among them the built-in ones for English."""

from functools import cache
from pathlib import Path

from treegraft_parser.splits.grammar import SplitGrammar
from treegraft_shared.artifacts import Artifact
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.loaded import Models

KIND = "splits"
FILE = "grammar.safetensors"

_LOADED = Models("splits", lambda artifact: SplitGrammar.from_arrays(artifact.arrays(FILE)))


@cache
def _built_in() -> Artifact:
    return Artifact.from_folder(Path(__file__).parent / "english")


def open_splits(catalogue: Catalogue, name: str) -> Artifact:
    """With no name, the built-in ones."""
    return _built_in() if not name or name == _built_in().pinned else catalogue.open(KIND, name)


def load_splits(catalogue: Catalogue, name: str) -> SplitGrammar:
    return _LOADED.of(open_splits(catalogue, name))
