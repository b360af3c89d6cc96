"""The parser's own settings. Folders are named here and never in a request."""

from pathlib import Path

from pydantic_settings import BaseSettings, SettingsConfigDict

from treegraft_shared.settings import PREFIX


class ParserSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    spacy_model: str = "en_core_web_sm"
    """The default spaCy model: a name, or a folder."""
    stanza_folder: Path | None = None
    """A folder of Stanza models. With none, Stanza downloads what it needs into the cache."""
