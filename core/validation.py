"""Checking what a client sent, with messages that name the field and the cause."""

import re
from datetime import date, datetime
from typing import Annotated, Any, TypeVar

from django.utils import timezone
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic.json_schema import GenerateJsonSchema

from core.refusals import Refusal

MAX_QUESTION_LENGTH = 2000
_FAULTS_SHOWN = 10

M = TypeVar("M", bound=BaseModel)
Question = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION_LENGTH)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=190)]


def _written_as_iso(given: Any) -> Any:
    """Pydantic would take 2025 or 20250905 for seconds since 1970."""
    if not isinstance(given, date) and not re.match(r"(18|19|20|21)\d\d-\d\d-\d\d", str(given)):
        raise ValueError("must be written as 2025-09-05 or 2025-09-05T06:00:00Z, in a year from 1800 to 2199")
    return given


def _with_zone(moment: datetime) -> datetime:
    return moment if timezone.is_aware(moment) else timezone.make_aware(moment)


Day = Annotated[date, BeforeValidator(_written_as_iso)]
Time = Annotated[datetime, BeforeValidator(_written_as_iso), AfterValidator(_with_zone)]


class Params(BaseModel):
    """An unknown parameter is an error. One that is null or empty counts as not given."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, validate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value not in (None, "")}


class Terse(GenerateJsonSchema):
    """Leaves out what tells a reader nothing: a model is sent every tool's schema at every step."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> Any:
        is_input = self.mode == "validation"  # where leaving a parameter out says the same
        return self.generate_inner(schema["schema"]) if is_input else super().nullable_schema(schema)

    def default_schema(self, schema: Any) -> Any:
        described = super().default_schema(schema)
        return {key: value for key, value in described.items() if key != "default" or value}


def validated(model: type[M], given: Any, refusal: type[Refusal] = Refusal) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        faults = [_worded(fault["loc"], fault["msg"]) for fault in error.errors()[:_FAULTS_SHOWN]]
        raise refusal("; ".join(faults)) from None


def _worded(place: tuple[int | str, ...], cause: str) -> str:
    cause = cause.removeprefix("Value error, ").replace("Extra inputs are not permitted", "unknown parameter")
    return f"{'.'.join(map(str, place))}: {cause}" if place else cause
