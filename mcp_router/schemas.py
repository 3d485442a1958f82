"""Tools' JSON Schemas. Making one takes milliseconds, so each is made once: treat them as read-only."""

from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from mcp_router.registry import Tool


class WithoutTitles(GenerateJsonSchema):
    """A title only repeats the field's name, at a cost in a model's tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def input_schema(tool: Tool) -> dict[str, Any]:
    return _schema(tool.params, "validation")


def output_schema(tool: Tool) -> dict[str, Any]:
    return _schema(tool.output, "serialization")


@cache
def _schema(annotation: Any, mode: Literal["validation", "serialization"]) -> dict[str, Any]:
    schema = TypeAdapter(annotation).json_schema(mode=mode, schema_generator=WithoutTitles)
    if reference := schema.pop("$ref", None):  # a type that holds itself; clients want its properties at the top
        schema |= schema["$defs"][reference.rpartition("/")[2]]
    return schema
