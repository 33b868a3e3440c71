"""Elastic's request schemas, made strict: as shipped, they accept a misspelt key."""

import json
from functools import cache

from jsonschema import Draft202012Validator
from referencing import Registry, Resource


@cache
def validator(shared, name):
    """For a file of shared/elastic/schemas, or a definition in one. Of a request, only its body."""
    return Draft202012Validator({"$ref": name}, registry=_registry(shared / "elastic/schemas"))


@cache
def _registry(folder):
    return Registry().with_resources(
        (path.name, Resource.from_contents(json.loads(path.read_bytes(), object_hook=_strict)))
        for path in folder.glob("*.json")
    )


def _strict(schema):
    if schema.get("type") == "object" and "properties" in schema:
        schema.setdefault("additionalProperties", False)
    if "x-api" in schema and "properties" in schema:
        body = {key: part for key, part in schema["properties"].items() if part.get("x-found-in") == "body"}
        schema.update(properties=body, required=[key for key in schema.get("required", ()) if key in body])
    return schema
