"""Calls to a server: credentials, spreading over replicas, retries, and errors as exceptions."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import grpc
from grpc_status import rpc_status

from treegraft_shared.errors import InvalidArgument, TreegraftError, Unavailable, error_for
from treegraft_shared.methods import Method
from treegraft_shared.settings import Settings
from treegraft_shared.statuses import from_status

_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{}],
            "retryPolicy": {
                "maxAttempts": 5,
                "initialBackoff": "0.1s",
                "maxBackoff": "1s",
                "backoffMultiplier": 2,
                "retryableStatusCodes": ["UNAVAILABLE"],
            },
        }
    ],
}
_OPTIONS = [
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.max_receive_message_length", 1 << 30),
    # The defaults leave a restarted or new replica unused for up to two minutes.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
]


class Remote:
    """A connection to the replicas behind one address."""

    def __init__(self, address: str, settings: Settings) -> None:
        if address.startswith(("http://", "https://")):
            raise InvalidArgument(
                f"{address} is a web address. Give the server's gRPC port, as HOST:PORT.",
                "BAD_ADDRESS",
            )
        self._address = address
        key = settings.api_key.get_secret_value().strip()
        if not (key.isascii() and key.isprintable()):
            raise InvalidArgument("The API key has a character that no key has.", "BAD_KEY")
        self._identity = [("authorization", f"Bearer {key}")] if key else []
        if settings.tls or settings.tls_ca:
            files = (settings.tls_ca, settings.tls_key, settings.tls_cert)
            credentials = grpc.ssl_channel_credentials(*map(read_pem, files))
            self._channel = grpc.secure_channel(address, credentials, _OPTIONS)
        else:
            self._channel = grpc.insecure_channel(address, _OPTIONS)

    def close(self) -> None:
        self._channel.close()

    def send(
        self,
        method: Method,
        request: Any,
        timeout: float | None,
        metadata: Sequence[tuple[str, str]],
        on_start: Any,
    ) -> Any:
        """The response, or an iterator of them. `on_start` is given a function that cancels."""
        stub = getattr(self._channel, method.shape)(
            method.path, method.request.SerializeToString, method.response.FromString
        )
        failures: list[Exception] = []
        if method.descriptor.client_streaming:
            request = _until_failure(request, failures)
        begin = stub if method.descriptor.server_streaming else stub.future
        running = begin(request, timeout=timeout, metadata=(*self._identity, *metadata))
        on_start(running.cancel)
        if method.descriptor.server_streaming:
            return self._responses(running, failures)
        (response,) = self._responses(running, failures, single=True)
        return response

    def _responses(
        self, running: Any, failures: list[Exception], *, single: bool = False
    ) -> Iterator[Any]:
        try:
            yield from [running.result()] if single else running
        except (grpc.RpcError, grpc.FutureCancelledError) as error:
            if not failures:
                raise self._explain(error) from None
        finally:
            running.cancel()
        if failures:
            raise failures[0]

    def _explain(self, error: Any) -> TreegraftError:
        if isinstance(error, grpc.FutureCancelledError):
            return error_for("CANCELLED", "The call was cancelled.")
        if status := rpc_status.from_call(error):
            return from_status(status)
        if error.code() == grpc.StatusCode.UNAVAILABLE:
            cause = error.details().rpartition("last error: ")[2].removeprefix("UNKNOWN: ")
            return Unavailable(
                f"No Treegraft server answers at {self._address} ({cause}). Check the address and "
                "the TLS settings, or start one with `treegraft serve`.",
                "SERVER_UNREACHABLE",
            )
        return error_for(error.code().name, f"{self._address}: {error.details()}")


def _until_failure(requests: Iterator[Any], failures: list[Exception]) -> Iterator[Any]:
    """The requests. grpcio would log an error of theirs and replace it with UNKNOWN."""
    try:
        yield from requests
    except Exception as failure:
        failures.append(failure)


def read_pem(path: Path | None) -> bytes | None:
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise InvalidArgument(f"Cannot read {path}: {error.strerror}.", "BAD_TLS") from None
