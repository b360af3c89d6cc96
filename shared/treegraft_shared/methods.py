"""The API's methods, as the proto descriptors define them."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import grpc
from google.longrunning import operations_proto_pb2
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor import MethodDescriptor

import treegraft.v1.common_pb2 as common_pb2

# The gRPC services that run inside one of the four, and share its address.
HOSTS = {"transfer": "inducer", "exercise": "generator", "pattern": "generator"}


def host_of(service: str) -> str:
    return HOSTS.get(service, service)


@dataclass(frozen=True)
class Method:
    """One method. `service` is the short name, such as "parser" or "operations"."""

    descriptor: MethodDescriptor
    service: str
    name: str
    path: str
    request: Any
    response: Any
    needs_manage: bool

    @property
    def shape(self) -> str:
        """grpcio's word for it, such as "unary_stream"."""
        sides = (self.descriptor.client_streaming, self.descriptor.server_streaming)
        return "_".join("stream" if streams else "unary" for streams in sides)


@cache
def method_at(path: str) -> Method:
    """The method with a path such as "/treegraft.v1.ParserService/AddCorpus"."""
    descriptor = descriptor_pool.Default().FindMethodByName(path[1:].replace("/", "."))
    role: Any = common_pb2.role
    return Method(
        descriptor,
        service=descriptor.containing_service.name.removesuffix("Service").lower(),
        name=descriptor.name,
        path=path,
        request=message_factory.GetMessageClass(descriptor.input_type),
        response=message_factory.GetMessageClass(descriptor.output_type),
        needs_manage=descriptor.GetOptions().Extensions[role] != common_pb2.ROLE_USE,
    )


def all_methods() -> list[Method]:
    """Every method of every service, the long-running operations included."""
    folder = common_pb2.__file__.rpartition("common_pb2")[0]
    names = [found.name for found in pkgutil.iter_modules([folder]) if found.name.endswith("_pb2")]
    modules = [importlib.import_module(f"treegraft.v1.{name}") for name in names]
    return [
        method_at(f"/{service.full_name}/{method.name}")
        for module in (*modules, operations_proto_pb2)
        for service in module.DESCRIPTOR.services_by_name.values()
        for method in service.methods
    ]


class Channel(grpc.Channel):
    """Makes generated stubs call `send(method, request, timeout=None)`.

    Such a stub raises TreegraftError, whether its service is in this process or on a server.
    """

    def __init__(self, send: Callable[..., Any]) -> None:
        self._send = send

    def _bind(self, path: str, *_: Any, **__: Any) -> Any:
        return partial(self._send, method_at(path))

    def _unsupported(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError("this channel has no connection of its own")

    unary_unary = unary_stream = stream_unary = stream_stream = _bind  # type: ignore[assignment]
    subscribe = unsubscribe = close = _unsupported
