"""The OpenAPI description, made from the pydantic types that the views declare."""

import json
import re
from functools import lru_cache
from typing import Any, Literal

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from pydantic import TypeAdapter

from core.api.errors import Problem
from core.api.parsing import shapes_of
from core.validation import Terse

Endpoint = tuple[str, str, str, Any]  # path, its pattern, method and view


class PydanticSchema(AutoSchema):
    view: Any  # an ApiView

    def get_operation_id(self) -> str:
        return "_".join([self.method.lower(), *re.findall(r"[a-z0-9]+", self.path)])

    def get_tags(self) -> list[str]:
        return [self.view.tag]

    def get_description(self) -> str:  # type: ignore[override]
        return getattr(self.view, "about", "") or super().get_description()

    def get_override_parameters(self) -> list[Any]:
        if self.method != "GET":
            return []
        schema, shapes = self._described(self.view.params, "validation"), shapes_of(self.view.params)
        return [
            OpenApiParameter(
                name,
                str if shapes[name] == "json" else part,
                required=name in schema.get("required", ()),
                description="JSON, as in a POST." if shapes[name] == "json" else part.get("description", ""),
            )
            for name, part in schema.get("properties", {}).items()
        ]

    def get_request_serializer(self) -> Any:
        return getattr(self.view, "body", None) or {"application/json": self._described(self.view.params, "validation")}

    def get_response_serializers(self) -> Any:
        problem = OpenApiResponse(self._described(Problem, "serialization"), "A refusal or a failure.")
        result = OpenApiResponse(self._described(self.view.output, "serialization"), "The result.")
        return {(200, self.view.output_media_type): result, ("default", "application/json"): problem}

    def _described(self, annotation: Any, mode: Literal["validation", "serialization"]) -> dict[str, Any]:
        """Return the type's schema, with the types inside it registered as components."""
        suffix = "Input" if mode == "validation" else ""
        schema: dict[str, Any] = json.loads(_schema_of(annotation, mode, suffix))
        definitions = schema.pop("$defs", {})
        for name, definition in definitions.items():
            self.registry.register_on_missing(
                ResolvedComponent(name + suffix, ResolvedComponent.SCHEMA, definition, name + suffix)
            )
        if "$ref" in schema:
            return dict(definitions[schema["$ref"].rpartition("/")[2].removesuffix(suffix)])
        return schema or {"type": "object"}


@lru_cache(maxsize=1000)
def _schema_of(annotation: Any, mode: Literal["validation", "serialization"], suffix: str) -> str:
    """As text, since its readers change it. Most routes share their result's type, and all share their refusal's."""
    template = "#/components/schemas/{model}" + suffix
    return json.dumps(TypeAdapter(annotation).json_schema(mode=mode, ref_template=template, schema_generator=Terse))


class Credentials(OpenApiAuthenticationExtension):
    target_class = "core.api.authentication.CredentialAuthentication"
    name = "bearer"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        description = "An API token, or a JWT from /login. The header X-API-Key takes either as well."
        return {"type": "http", "scheme": "bearer", "description": description}


def once_each(endpoints: list[Endpoint]) -> list[Endpoint]:
    """List each API route without its twin that ends in a slash."""
    return [e for e in endpoints if not e[0].endswith("/") and getattr(e[3].cls, "tag", None)]
