from openapi_spec_validator import validate

from treegraft_gateway.openapi import openapi
from treegraft_gateway.routes import all_routes, find_route
from treegraft_shared.methods import all_methods


def test_the_document_is_valid_and_has_every_method():
    document = openapi()
    validate(document)
    listed = [each["operationId"] for path in document["paths"].values() for each in path.values()]
    assert sorted(listed) == sorted(method.name for method in all_methods())


def test_no_route_hides_another():
    for route in all_routes():
        path = route.path.replace("{", "a%2F").replace("}", "%3Ab")
        found, variables = find_route(route.verb, path)
        assert found is route
        assert variables == {name: f"a/{name}:b" for name in route.variables}
