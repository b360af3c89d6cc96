"""The generator's own settings. Files are named here and never in a request."""

from pathlib import Path

from pydantic_settings import BaseSettings, SettingsConfigDict

from treegraft_shared.settings import PREFIX


class GeneratorSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    safety_filter: Path | None = None
    """A TOML file of changes to the classroom filter."""
    wordnet: Path = Path("/usr/share/wordnet")
    """The folder of WordNet's database, which only training reads."""
