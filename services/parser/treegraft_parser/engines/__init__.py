"""The parser engines. Each gives Universal Dependencies, and is loaded once in a process."""

import threading
from functools import lru_cache
from pathlib import Path

from treegraft_parser.engines.base import Engine
from treegraft_parser.settings import parser_settings
from treegraft_shared.errors import FailedPrecondition, InvalidArgument

__all__ = ["Engine", "load_engine"]

# One each, so that Stanza's long downloads do not hold up the default engine.
_LOADING = {"spacy": threading.Lock(), "stanza": threading.Lock()}


def load_engine(parser: str = "") -> Engine:
    """The engine named ``ENGINE[:MODEL[@VERSION]]``, such as ``spacy`` or ``stanza:de``.

    Given a version, as in the identity that a corpus records, it is that very parser or an error.
    """
    name, _, version = parser.partition("@")
    kind, _, model = name.partition(":")
    kind, settings = kind.lower() or "spacy", parser_settings()
    if kind not in _LOADING:
        raise InvalidArgument(
            f'There is no engine "{kind[:40]}". Choose spacy or stanza.', "UNKNOWN_ENGINE"
        )
    with _LOADING[kind]:
        if kind == "spacy":
            engine = _spacy(_spacy_location(model, settings.spacy_model))
        else:
            engine = _stanza(model or "en", settings.stanza_folder)
    if version and engine.identity != parser:
        raise FailedPrecondition(
            f"These trees were made by the parser {parser}, but this one is {engine.identity}. "
            "Install that version, or add the corpus again and retrain on it.",
            "PARSER_MISMATCH",
        )
    return engine


@lru_cache(maxsize=16)
def _spacy_location(model: str, default: str) -> str:
    from treegraft_parser.engines.spacy_models import locate_model

    return locate_model(model, default)


@lru_cache(maxsize=2)
def _spacy(location: str) -> Engine:
    from treegraft_parser.engines.spacy_engine import SpacyEngine

    return SpacyEngine(location)


@lru_cache(maxsize=2)
def _stanza(language: str, folder: Path | None) -> Engine:
    from treegraft_parser.engines.stanza_engine import StanzaEngine

    return StanzaEngine(language, folder)
