"""Each method's HTTP route, as its google.api.http option gives it."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any
from urllib.parse import unquote

from google.api import annotations_pb2, http_pb2

from treegraft.v1.common_pb2 import FileChunk
from treegraft_shared.errors import NotFound
from treegraft_shared.methods import Method, all_methods

# Google's own definition gives this method no route.
_WAIT = http_pb2.HttpRule(post="/v1/{name=operations/**}:wait", body="*")
_VARIABLE = re.compile(r"\{([\w.]+)\}")


@dataclass(frozen=True)
class Route:
    """`path` has variables such as {name}. `body` is a field, "*" for all, or "" for none."""

    method: Method
    verb: str
    path: str
    body: str

    @cached_property
    def variables(self) -> list[str]:
        return _VARIABLE.findall(self.path)

    @cached_property
    def expression(self) -> re.Pattern[str]:
        return re.compile("([^/]+)".join(map(re.escape, _VARIABLE.split(self.path)[::2])))

    @cached_property
    def upload_field(self) -> str:
        """The field of a streamed request that carries files, if it has one."""
        fields = self.method.request.DESCRIPTOR.fields
        carriers = [field.name for field in fields if field.message_type is FileChunk.DESCRIPTOR]
        return carriers[0] if carriers and self.method.descriptor.client_streaming else ""

    @property
    def is_download(self) -> bool:
        return self.method.response is FileChunk


@cache
def all_routes() -> list[Route]:
    """Those that end in a :verb come first, since a last variable would match the verb too."""
    return sorted(map(_route, all_methods()), key=lambda route: route.path.endswith("}"))


def find_route(verb: str, raw_path: str) -> tuple[Route, dict[str, str]]:
    """A request's route, and the values of its variables."""
    matches = [(r, found) for r in all_routes() if (found := r.expression.fullmatch(raw_path))]
    matches = [(r, found) for r, found in matches if r.expression == matches[0][0].expression]
    for route, found in matches:
        if route.verb == verb:
            return route, dict(zip(route.variables, map(unquote, found.groups()), strict=True))
    verbs = " or ".join(sorted({route.verb for route, _ in matches}))
    remedy = f"Use {verbs}." if verbs else "See /openapi.json."
    raise NotFound(f"There is no method {verb} {raw_path[:200]}. {remedy}", "UNKNOWN_METHOD")


def _route(method: Method) -> Route:
    option: Any = annotations_pb2.http
    rule = method.descriptor.GetOptions().Extensions[option]
    rule = _WAIT if method.name == "WaitOperation" else rule
    verb = rule.WhichOneof("pattern")
    path = getattr(rule, verb).replace("{name=operations/**}", "operations/{name}")
    return Route(method, verb.upper(), path.replace("{name=operations}", "operations"), rule.body)
