"""Tools' JSON Schemas. Making one takes milliseconds, so each is made once: treat them as read-only."""

from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from mcp_router.registry import Tool

_NESTED_QUERY = {"type": "object", "description": "The parameters of any query_<subject> tool, and that `subject`."}


class Terse(GenerateJsonSchema):
    """A model is sent every schema at every step, so leave out what tells it nothing."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> Any:
        is_input = self.mode == "validation"  # where leaving a parameter out says the same
        return self.generate_inner(schema["schema"]) if is_input else super().nullable_schema(schema)

    def default_schema(self, schema: Any) -> Any:
        described = super().default_schema(schema)
        return {key: value for key, value in described.items() if key != "default" or value}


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
