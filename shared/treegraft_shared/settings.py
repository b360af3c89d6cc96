"""The settings of a client or a server, each also read from a TREEGRAFT_* variable."""

import os
from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from treegraft_shared.errors import InvalidArgument
from treegraft_shared.folders import data_folder

PREFIX = "TREEGRAFT_"


class Settings(BaseSettings):
    """See docs/settings.md."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    store: str = Field(default_factory=lambda: str(data_folder()))

    # Where to send calls. A service with no address runs in the calling process.
    server: str = ""
    parser_server: str = ""
    inducer_server: str = ""
    classifier_server: str = ""
    generator_server: str = ""
    api_key: SecretStr = SecretStr("")

    # A client trusts `tls_ca` and shows `tls_cert`; a server shows `tls_cert`, and with
    # `mutual_tls` demands a certificate that `tls_ca` signed.
    tls: bool = False
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    mutual_tls: bool = False

    host: str = "127.0.0.1"
    keys: Path | None = None
    concurrency: PositiveInt = 4
    queue: int = Field(default=32, ge=0)
    rate: PositiveInt = 1000
    max_request_mb: PositiveInt = 32
    max_upload_mb: PositiveInt = 4096
    connection_seconds: PositiveInt = 30
    drain_seconds: float = Field(default=0, ge=0)

    workers: PositiveInt = Field(default_factory=lambda: os.cpu_count() or 1)
    max_operations: PositiveInt = 64
    lease_seconds: float = Field(default=30, gt=0)
    # NAMESPACE/NAME of the suspended CronJob that workers' Jobs are copied from.
    job_template: str = Field(default="", pattern="^([a-z0-9-]+/[a-z0-9.-]+)?$")
    job_start_seconds: float = Field(default=600, gt=0)

    def address(self, service: str) -> str:
        """Where a service is, or "" for this process."""
        return getattr(self, f"{service}_server", "") or self.server

    def environment(self) -> dict[str, str]:
        """The variables that give a child process these settings."""
        values = self.model_dump() | {"api_key": self.api_key.get_secret_value()}
        return {PREFIX + k.upper(): "" if v is None else str(v) for k, v in values.items()}


def load_settings(**given: Any) -> Settings:
    """The settings from the environment, overridden by those in `given` that are not None."""
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = PREFIX + str(first["loc"][0]).upper()
        raise InvalidArgument(f"{name} is {first['input']!r}. {first['msg']}.") from None
