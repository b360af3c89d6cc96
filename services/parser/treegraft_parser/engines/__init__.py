"""The parser engines. Each gives Universal Dependencies, and is loaded once in a process."""

import threading
from functools import lru_cache

from treegraft_parser.engines.base import Engine
from treegraft_parser.settings import ParserSettings
from treegraft_shared.errors import FailedPrecondition, InvalidArgument

__all__ = ["Engine", "load_engine"]

_loading = threading.Lock()


def load_engine(parser: str = "") -> Engine:
    """The engine named ``ENGINE[:MODEL[@VERSION]]``, such as ``spacy`` or ``stanza:de``.

    Given a version, as in the identity that a corpus records, it is that very parser or an error.
    """
    name, _, version = parser.partition("@")
    kind, _, model = name.partition(":")
    with _loading:
        engine = _load(kind.lower() or "spacy", model, ParserSettings())
    if version and engine.identity != parser:
        raise FailedPrecondition(
            f"These trees were made by the parser {parser}, but this one is {engine.identity}. "
            "Install that version, or add the corpus again and retrain on it.",
            "PARSER_MISMATCH",
        )
    return engine


def _load(kind: str, model: str, settings: ParserSettings) -> Engine:
    if kind == "spacy":
        from treegraft_parser.engines.spacy_models import locate_model

        return _spacy(locate_model(model, settings.spacy_model))
    if kind == "stanza":
        return _stanza(model or "en", settings)
    raise InvalidArgument(f'There is no engine "{kind}". Choose spacy or stanza.', "UNKNOWN_ENGINE")


@lru_cache(maxsize=2)
def _spacy(location: str) -> Engine:
    from treegraft_parser.engines.spacy_engine import SpacyEngine

    return SpacyEngine(location)


@lru_cache(maxsize=2)
def _stanza(language: str, settings: ParserSettings) -> Engine:
    from treegraft_parser.engines.stanza_engine import StanzaEngine

    return StanzaEngine(language, settings.stanza_folder)
