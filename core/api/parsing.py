"""A request's parameters, the same whether they come in the query string, a form or JSON."""

from collections.abc import Mapping
from functools import cache
from typing import IO, Any

from django.http import QueryDict
from pydantic import BaseModel
from pydantic_core import from_json
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from core import tracing
from core.body_limit import MAX_BODY_BYTES, too_large
from core.refusals import Refusal


class TooLarge(Refusal):
    reason = "too_large"
    status = 413


class JsonParser(BaseParser):
    """Takes any content type that is not a form's, since scripts often send none."""

    media_type = "*/*"

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> Any:
        return read_json(read_body(stream), "body")


def read_body(stream: IO[bytes] | None) -> bytes:
    body = stream.read(MAX_BODY_BYTES + 1) if stream else b""
    if len(body) > MAX_BODY_BYTES:
        raise TooLarge(too_large(MAX_BODY_BYTES))
    return body


def read_json(text: str | bytes, name: str) -> Any:
    """Unlike the standard library's, this parser refuses deep nesting and half a surrogate pair."""
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"{name}: not valid JSON ({error})") from None


def arguments_of(request: Request, params: type[BaseModel]) -> dict[str, Any]:
    """Any request may also have a `trace_id`."""
    arguments = _from_pairs(request.query_params, params) | _from_body(request.data, params)
    tracing.adopt(arguments.get("trace_id"))
    return {name: value for name, value in arguments.items() if name != "trace_id" or name in params.model_fields}


def _from_body(body: Any, params: type[BaseModel]) -> dict[str, Any]:
    if isinstance(body, QueryDict):
        if next(iter(body), "").startswith("{"):  # JSON sent by `curl -d`, which labels it a form
            raise Refusal("body: send JSON with the header Content-Type: application/json")
        return _from_pairs(body, params)
    if not isinstance(body, dict):
        raise Refusal("body: must be a JSON object")
    return body


@cache
def shapes_of(params: type[BaseModel]) -> Mapping[str, str]:
    """How each parameter is written in a query string: once as "text", as a repeated "list", or as "json"."""
    schema = params.model_json_schema()
    definitions = schema.get("$defs", {})

    def resolved(part: dict[str, Any]) -> dict[str, Any]:
        part = next(option for option in part.get("anyOf", [part]) if option.get("type") != "null")
        return dict(definitions[part["$ref"].rpartition("/")[2]]) if "$ref" in part else part

    def shape(part: dict[str, Any]) -> str:
        if part.get("type") == "array":
            return "list" if shape(resolved(part.get("items", {}))) == "text" else "json"
        return "json" if part.get("type") == "object" else "text"

    return {name: shape(resolved(part)) for name, part in resolved(schema).get("properties", {}).items()}


def _from_pairs(pairs: QueryDict, params: type[BaseModel]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name, given in pairs.lists():
        shape, values = shapes_of(params).get(name, "text"), [value for value in given if value != ""]
        if shape != "list" and len(values) > 1:
            raise Refusal(f"{name}: given more than once")
        if values:
            arguments[name] = (
                values if shape == "list" else read_json(values[0], name) if shape == "json" else values[0]
            )
    return arguments
