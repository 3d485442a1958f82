"""What the named tools share."""

import inspect
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated, Any, TypeVar, get_type_hints

from django.db.models import Model, Q, QuerySet
from pydantic import BeforeValidator, Field

from core.access import visible
from core.caller import Caller
from core.refusals import Refusal, UnknownName
from core.validation import Name
from domains.catalog import SUBJECTS
from domains.query import Filter, Period, Query, records
from domains.query.scope import Scope
from domains.query.spec import midnight
from domains.sources.noting import rests_on
from mcp_router.registry import Tool, register

Run = TypeVar("Run", bound=Callable[..., Any])


def _split_at_commas(given: Any) -> Any:
    parts = [given] if isinstance(given, str) else given
    if not isinstance(parts, list) or not all(isinstance(part, str) for part in parts):
        return given
    return [word for part in parts for word in part.split(",") if word.strip()]


Offset = Annotated[int, Field(ge=0, le=10**9, description="How many rows to skip.")]
Statuses = Annotated[list[Name], BeforeValidator(_split_at_commas), Field(max_length=50)]


def named_tool(*reads: type[Model]) -> Callable[[Run], Run]:
    """Register a function under its own name. Its docstring and annotations are the description and the schemas."""

    def declare(run: Run) -> Run:
        types = get_type_hints(run)
        description = " ".join(inspect.cleandoc(run.__doc__ or "").split())
        register(Tool(run.__name__, description, types["params"], run, types["return"], reads, plannable=False))
        return run

    return declare


def select(
    subject: str, caller: Caller, filters: Sequence[Filter | None], period: Period | None = None, *conditions: Q
) -> QuerySet[Any]:
    """The query engine's rows. Where the engine would say that nothing is recorded yet, a script gets no rows."""
    rests_on(SUBJECTS[subject], rows := _matching(subject, caller, filters, period).filter(*conditions))
    return rows


def _matching(subject: str, caller: Caller, filters: Sequence[Filter | None], period: Period | None) -> QuerySet[Any]:
    everything = visible(caller.user, SUBJECTS[subject].model)
    if not everything.exists():
        return everything
    return records(Query(subject=subject, filters=[f for f in filters if f], period=period, all_quality=True), caller)


def refuse_hidden(subject: str, caller: Caller, *names: str) -> None:
    """For what a result is grouped, ranked or summed by: a hidden column would read as blank, and mislead."""
    Scope(SUBJECTS[subject], caller).refuse_hidden(*names)


def check_statuses(subject: str, caller: Caller, parameter: str, statuses: Sequence[str]) -> None:
    """An unknown status is a bad parameter, where an unknown well is a thing not found."""
    try:
        if statuses:
            _matching(subject, caller, [one_of("status", *statuses)], None)
    except UnknownName as unknown:
        raise Refusal(f"{parameter}: {unknown}") from None


def one_of(field: str, *values: str | bool | None) -> Filter | None:
    given = [value for value in values if value is not None]
    return Filter(field=field, values=given) if given else None


def compared(field: str, op: Any, value: str | int | None) -> Filter | None:
    return None if value is None else Filter(field=field, op=op, values=[value])


def between(start: date | None, end: date | None, names: tuple[str, str] = ("start", "end")) -> Period | None:
    """From `start` up to, and not including, `end`."""
    if start and end and end <= start:
        raise Refusal(f"{names[1]}: must be after {names[0]}")
    first, last = (edge if edge is None or isinstance(edge, datetime) else midnight(edge) for edge in (start, end))
    return Period(start=first, end=last) if start or end else None


def in_utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def money(amount: Decimal) -> float:
    """A whole amount has no decimal point, for clients that read it into an integer."""
    return int(amount) if amount == amount.to_integral_value() else round(float(amount), 2)
