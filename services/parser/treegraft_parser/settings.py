"""The parser's own settings. Folders are named here and never in a request."""

import os
from functools import lru_cache
from pathlib import Path

from pydantic_settings import BaseSettings, SettingsConfigDict

from treegraft_shared.settings import PREFIX


class ParserSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    spacy_model: str = "en_core_web_sm"
    """The default spaCy model: a name, or a folder."""
    stanza_folder: Path | None = None
    """A folder of Stanza models. With none, Stanza downloads what it needs into the cache."""


def parser_settings() -> ParserSettings:
    """The settings as they are now. Reading them takes half as long as parsing a sentence."""
    return _read(*(os.environ.get(PREFIX + name.upper()) for name in ParserSettings.model_fields))


@lru_cache(maxsize=1)
def _read(*_variables: str | None) -> ParserSettings:
    return ParserSettings()
