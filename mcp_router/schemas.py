"""Tools' JSON Schemas. Making one takes milliseconds, so each is made once: treat them as read-only."""

from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from core.validation import Terse
from mcp_router.registry import Tool

_NESTED_QUERY = {"type": "object", "description": "The parameters of any query_<subject> tool, and that `subject`."}


def input_schema(tool: Tool) -> dict[str, Any]:
    return _schema(tool.params, "validation")


def output_schema(tool: Tool) -> dict[str, Any]:
    return _schema(tool.output, "serialization")


@cache
def _schema(annotation: Any, mode: Literal["validation", "serialization"]) -> dict[str, Any]:
    schema = TypeAdapter(annotation).json_schema(mode=mode, schema_generator=Terse)
    definitions = schema.get("$defs", {})
    if reference := schema.pop("$ref", None):  # a type that holds itself; clients want its properties at the top
        schema |= definitions[reference.rpartition("/")[2]]
    if "Query" in definitions:  # a filter's subquery, which would repeat the whole schema
        definitions["Query"] = _NESTED_QUERY
    for part in (schema, *definitions.values()):
        part.pop("title", None)
    return schema
