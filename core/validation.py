"""Checking what a client sent, with messages that name the field and the cause."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from core.refusals import Refusal

MAX_QUESTION_LENGTH = 2000
_FAULTS_SHOWN = 10

M = TypeVar("M", bound=BaseModel)
Question = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION_LENGTH)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=190)]


class Params(BaseModel):
    """An unknown parameter is an error. One that is null or empty counts as not given."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, validate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v not in (None, "")} if isinstance(given, dict) else given


def validated(model: type[M], given: Any, refusal: type[Refusal] = Refusal) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        faults = [_worded(fault["loc"], fault["msg"]) for fault in error.errors()[:_FAULTS_SHOWN]]
        raise refusal("; ".join(faults)) from None


def _worded(place: tuple[int | str, ...], cause: str) -> str:
    cause = cause.removeprefix("Value error, ").replace("Extra inputs are not permitted", "unknown parameter")
    return f"{'.'.join(map(str, place))}: {cause}" if place else cause
