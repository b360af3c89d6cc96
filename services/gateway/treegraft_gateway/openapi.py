"""The OpenAPI 3.1 document of the routes, made from the proto descriptors and their comments."""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from google.longrunning import operations_proto_pb2
from google.protobuf.descriptor import FieldDescriptor as Field

import treegraft.v1.common_pb2
from treegraft_gateway.exchange import JSON, JSON_LINES
from treegraft_gateway.routes import Route, all_routes
from treegraft_gateway.transcoding import FILENAME

Schema = dict[str, Any]

_STRING = {"type": "string"}
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_SCALARS: dict[int, Schema] = {
    Field.CPPTYPE_BOOL: {"type": "boolean"},
    Field.CPPTYPE_INT32: {"type": "integer", "format": "int32"},
    Field.CPPTYPE_UINT32: {"type": "integer", "format": "int64", "minimum": 0},
    Field.CPPTYPE_INT64: {"type": "string", "format": "int64"},
    Field.CPPTYPE_UINT64: {"type": "string", "format": "uint64"},
    Field.CPPTYPE_FLOAT: {"type": "number"},
    Field.CPPTYPE_DOUBLE: {"type": "number"},
    Field.CPPTYPE_STRING: _STRING,
}
_ANY = {"type": "object", "properties": {"@type": _STRING}, "additionalProperties": True}
_WELL_KNOWN: dict[str, Schema] = {
    "google.protobuf.Any": _ANY,
    "google.protobuf.Duration": {"type": "string", "examples": ["1.5s"]},
    "google.protobuf.FieldMask": _STRING,
    "google.protobuf.ListValue": {"type": "array"},
    "google.protobuf.Struct": {"type": "object"},
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
    "google.protobuf.Value": {},
}
_ERROR_FIELDS = {
    "code": {"type": "integer", "description": "The HTTP status."},
    "status": _STRING | {"description": "The gRPC code, such as NOT_FOUND."},
    "message": _STRING | {"description": "The cause and the remedy."},
    "details": {"type": "array", "items": _ANY, "description": "The first has a stable `reason`."},
}


def openapi() -> Schema:
    document = _Document()
    paths: dict[str, Schema] = {}
    for route in sorted(all_routes(), key=lambda route: route.path):
        paths.setdefault(route.path, {})[route.verb.lower()] = document.operation(route)
    error = {"error": {"type": "object", "properties": _ERROR_FIELDS}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Treegraft", "version": treegraft.__version__},
        "paths": paths,
        "security": [{"key": []}, {}],
        "components": {
            "schemas": document.schemas | {"Error": {"type": "object", "properties": error}},
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


class _Document:
    def __init__(self) -> None:
        self.schemas: dict[str, Schema] = {}
        self._comments = json.loads((files("treegraft.v1") / "comments.json").read_bytes())

    def operation(self, route: Route) -> Schema:
        method = route.method
        notes = [self._comments.get(method.descriptor.full_name, "")]
        option: Any = operations_proto_pb2.operation_info
        if result := method.descriptor.GetOptions().Extensions[option].response_type:
            pool = method.descriptor.output_type.file.pool
            full_name = result if "." in result else f"treegraft.v1.{result}"
            self._message(pool.FindMessageTypeByName(full_name))
            notes.append(f"The finished operation's response is {result}.")
        notes.append(f"Role: {'manage' if method.needs_manage else 'use'}.")
        response = {"schema": self._message(method.descriptor.output_type)}
        answer = {JSON_LINES if method.descriptor.server_streaming else JSON: response}
        failure = {JSON: {"schema": {"$ref": "#/components/schemas/Error"}}}
        return self._body(route) | {
            "operationId": method.name,
            "tags": [method.service],
            "description": " ".join(filter(None, notes)),
            "parameters": list(self._parameters(route)),
            "responses": {
                "200": {
                    "description": "Done.",
                    "content": _BINARY if route.is_download else answer,
                },
                "default": {"description": "An error.", "content": failure},
            },
        }

    def _body(self, route: Route) -> Schema:
        request = route.method.descriptor.input_type
        if not route.body:
            return {}
        whole = route.body == "*"
        schema = (
            self._message(request) if whole else self._field(request.fields_by_name[route.body])
        )
        content = {
            JSON_LINES if route.method.descriptor.client_streaming else JSON: {"schema": schema}
        }
        return {"requestBody": {"content": _BINARY | content if route.upload_field else content}}

    def _parameters(self, route: Route) -> Iterator[Schema]:
        for name, field in _leaves(route.method.descriptor.input_type):
            top = name.partition(".")[0]
            if name in route.variables:
                yield {"name": name, "in": "path", "required": True, "schema": self._field(field)}
            elif top not in (route.body, route.upload_field) and (
                route.body != "*" or route.upload_field
            ):
                yield {"name": name, "in": "query", "schema": self._field(field)}
        if route.upload_field:
            description = "The name of the file that is the body."
            yield {"name": FILENAME, "in": "query", "description": description, "schema": _STRING}

    def _message(self, descriptor: Any) -> Schema:
        if descriptor.full_name in _WELL_KNOWN:
            return _WELL_KNOWN[descriptor.full_name]
        name = descriptor.full_name.removeprefix("treegraft.v1.")
        if name not in self.schemas:
            # It is entered before its fields, which may lead back to it.
            schema = self.schemas[name] = self._described({"type": "object"}, descriptor)
            schema["properties"] = {field.name: self._field(field) for field in descriptor.fields}
            schema["additionalProperties"] = False
        return {"$ref": f"#/components/schemas/{name}"}

    def _field(self, field: Any) -> Schema:
        if field.message_type and field.message_type.GetOptions().map_entry:
            values = self._field(field.message_type.fields_by_name["value"])
            return self._described({"type": "object", "additionalProperties": values}, field)
        if field.message_type:
            schema = self._message(field.message_type)
        elif field.enum_type:
            schema = {"type": "string", "enum": [value.name for value in field.enum_type.values]}
        elif field.type == Field.TYPE_BYTES:
            schema = {"type": "string", "contentEncoding": "base64"}
        else:
            schema = _SCALARS[field.cpp_type]
        schema = {"type": "array", "items": schema} if field.is_repeated else schema
        return self._described(schema, field)

    def _described(self, schema: Schema, descriptor: Any) -> Schema:
        comment = self._comments.get(descriptor.full_name)
        return schema | {"description": comment} if comment else dict(schema)


def _leaves(descriptor: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The fields that an address can set, with their dotted names."""
    for field in descriptor.fields:
        if (
            not field.message_type
            or _WELL_KNOWN.get(field.message_type.full_name, {}).get("type") == "string"
        ):
            yield prefix + field.name, field
        elif not field.is_repeated and prefix.count(".") < 2:
            yield from _leaves(field.message_type, f"{prefix}{field.name}.")
