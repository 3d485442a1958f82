"""The one query that serves every subject."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, Literal, NamedTuple, Self

from django.utils import timezone
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, model_validator
from pydantic.json_schema import SkipJsonSchema

from domains.catalog import SUBJECTS, Agg, Kind, Role, Subject
from domains.units import find_unit

MAX_ROWS = 100_000
DEFAULT_ROWS = 200
MAX_VALUES = 10_000
MAX_PERIODS = 12
COUNT = "count"
RATIO = "ratio"
COMPARISONS = ("gt", "gte", "lt", "lte")
CALENDAR_BUCKETS = ("day", "week", "month", "quarter", "year")
_CLOCK_BUCKET = re.compile(r"([1-9]\d{0,3})?(second|minute|hour)")
_SECONDS = {"second": 1, "minute": 60, "hour": 3600}

_IN_RESULTS = (COUNT, RATIO, "share", "whole", "unit", "period", "groups", "out_of", "grain")

Op = Literal[
    "in", "not_in", "gt", "gte", "lt", "lte", "contains", "not_contains", "like", "not_like", "missing", "present",
    "time_of_day",
]  # fmt: skip
Value = bool | int | float | str


def bucket_seconds(name: str) -> int | None:
    """The width of a bucket such as "hour" or "5minute"."""
    parts = _CLOCK_BUCKET.fullmatch(name)
    return int(parts[1] or 1) * _SECONDS[parts[2]] if parts else None


def is_bucket(name: str) -> bool:
    return name in CALENDAR_BUCKETS or bucket_seconds(name) is not None


def is_reserved(name: str) -> bool:
    """Whether queries or their results have a use of their own for this name."""
    return is_bucket(name) or name in _IN_RESULTS


def midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _in_site_zone(moment: datetime) -> datetime:
    if not 1800 <= moment.year <= 2200:
        raise ValueError("the year must be between 1800 and 2200")
    return timezone.localtime(moment) if timezone.is_aware(moment) else timezone.make_aware(moment)


Moment = Annotated[datetime, AfterValidator(_in_site_zone)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)  # a process uses few of them


class Period(Strict):
    """From `start` up to, and not including, `end`. A date or a time with no offset is the site's."""

    start: Moment | None = None
    end: Moment | None = None
    field: str | None = Field(None, description="The date or time field that it applies to, if not the usual one.")
    of_event: SkipJsonSchema["Query | None"] = None  # what it was counted from, as in "after the last LTI"

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start and self.end and self.end <= self.start:
            raise ValueError("end must be after start")
        return self

    @classmethod
    def of_days(cls, first: date, last: date) -> Self:
        return cls(start=midnight(first), end=midnight(last + timedelta(days=1)))

    @property
    def first_day(self) -> date | None:
        return self.start.date() if self.start else None

    @property
    def last_day(self) -> date | None:
        return (self.end - timedelta(microseconds=1)).date() if self.end else None

    @property
    def is_whole_days(self) -> bool:
        return all(edge is None or edge.time() == time.min for edge in (self.start, self.end))


class Filter(Strict):
    """A condition on a field. A flag takes `[true]` or `[false]`, and time_of_day two times: `["22:00", "06:00"]`.

    `like` takes a text with `*` at either end, or both: `"PT*"` is all that starts with PT.
    """

    field: str
    op: Op = "in"
    values: list[Value] = Field(
        [], max_length=MAX_VALUES, description="Any one of these; a comparison takes exactly one."
    )
    unit: str | None = Field(None, description="Of the values; by default the unit in which the field is shown.")
    among: "Query | None" = Field(None, description="Take the values from the first group_by of this query's result.")
    than: "Query | None" = Field(None, description="Compare with this query's first measure, in place of a value.")
    alternatives: list["Filter"] = Field([], max_length=20, description="A row also passes if one of these holds.")
    as_written: SkipJsonSchema[bool] = False  # a group's own word, without its other spellings and synonyms
    _limits: list["Limit"] = PrivateAttr([])  # what `than` gave, once it has run

    def with_limits(self, limits: list["Limit"]) -> "Filter":
        resolved = self.model_copy()
        resolved._limits = limits
        return resolved

    @property
    def limits(self) -> list["Limit"]:
        return self._limits

    @model_validator(mode="after")
    def _has_operands(self) -> Self:
        if self.than:
            if self.op not in COMPARISONS or self.values or self.among or self.unit:
                raise ValueError("than takes the op gt, gte, lt or lte, and no values, unit or among")
            return self
        if self.op in COMPARISONS and len(self.values) != 1:
            raise ValueError(f"{self.op} on {self.field} takes exactly one value")
        if self.op not in ("missing", "present") and not self.values and not self.among:
            raise ValueError(f"the filter on {self.field} has no values")
        if self.values and (self.among or self.op in ("missing", "present")):
            raise ValueError(f"the filter on {self.field} takes no values beside {'among' if self.among else self.op}")
        return self


class Limit(NamedTuple):
    """A figure that a `than` gave, as a plain comparison, and the group or currency that it holds for."""

    group: dict[str, Any]
    comparison: Filter


class Term(Strict):
    """One side of a ratio: a count or a sum."""

    name: str = Field(description='"count" or a field that adds up.')
    unit: str | None = None
    where: list[Filter] = Field([], max_length=10, description="Only these rows count on this side.")


class Measure(Strict):
    name: str = Field(description='"count", a field, one of the subject\'s ratios, or "ratio" with over and under.')
    agg: Agg | None = Field(None, description="By default the field's own. The mean of a volume is its daily average.")
    unit: str | None = Field(None, description="By default the unit that the data was imported in.")
    over: Term | None = None
    under: Term | None = None

    @property
    def terms(self) -> list[Term]:
        return [term for term in (self.over, self.under) if term]

    @property
    def column(self) -> str:
        return f"{self.agg}_{self.name}" if self.agg and self.name != COUNT else self.name


class Order(Strict):
    by: str = Field(description="A measure's column, a group_by entry or, when listing rows, a field.")
    descending: bool = False


class Query(Strict):
    """With no measures, the matching rows. With measures, one row for each group, or one in all."""

    subject: str
    measures: list[Measure] = Field([], max_length=12)
    filters: list[Filter] = Field([], max_length=20)
    period: Period | None = None
    compare_with: list[Period] = Field(
        [], max_length=MAX_PERIODS - 1, description="More periods, each measured like `period`."
    )
    group_by: list[str] = Field(
        [], max_length=3, description='Fields, or one of day, week, month, quarter, year, hour, minute, "5minute" ...'
    )
    having: list[Filter] = Field([], max_length=4, description="Comparisons on the groups' measure columns.")
    rollup: Agg | None = Field(None, description="Aggregates the groups of the last group_by; count counts them.")
    share: list[Filter] = Field([], max_length=10, description="Gives these rows' part of the first measure.")
    share_of_total: bool = Field(False, description="Gives each group's part of the first measure.")
    show: list[Measure] = Field([], max_length=12, description="Fields that a list of rows must have, and their units.")
    only_shown: bool = Field(False, description="Leave out of a list the fields that the query does not mention.")
    order: Order | None = None
    limit: int | None = Field(None, ge=1, le=MAX_ROWS, description=f"{DEFAULT_ROWS} rows by default.")
    limit_per: str | None = Field(None, description="A group_by entry, each of whose values has its own ranking.")
    offset: int = Field(0, ge=0, le=10**9)
    with_ties: bool = Field(False, description="Keep the rows beyond the limit that tie with the last one.")
    all_quality: bool = Field(False, description="Keep bad-quality readings in statistics.")
    production_days: bool = Field(
        False, description="Days run from the production day's hour, as deferments' always do."
    )
    source: str | None = Field(
        None, max_length=200, description="Only this source's own rows and values, in place of the highest-ranked."
    )
    fills_in: SkipJsonSchema[bool] = False  # where the source gave no value, the one in use stands in
    behind: SkipJsonSchema[list["Query"]] = []  # only the records on which these queries' results rest

    @property
    def about(self) -> Subject:
        return SUBJECTS[self.subject]

    @property
    def bucket(self) -> str | None:
        return next(filter(is_bucket, self.group_by), None)

    @property
    def is_ranking(self) -> bool:
        """Whether the limit is part of the question, as in a top five, and not the size of a page or a file."""
        return bool(self.order and self.limit and self.limit < MAX_ROWS)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @property
    def result_keys(self) -> list[str]:
        """The groups that its result has a row for."""
        return self.group_by[:-1] if self.rollup else self.group_by

    def inner_queries(self) -> Iterator["Query"]:
        """The queries that it takes members, a limit or a period from, at any depth."""
        wheres = (f for measure in self.measures for term in measure.terms for f in term.where)
        conditions = [
            each for f in (*self.filters, *self.share, *self.having, *wheres) for each in _and_alternatives(f)
        ]
        events = (period.of_event for period in (self.period, *self.compare_with) if period)
        for inner in filter(None, (*(f.among or f.than for f in conditions), *events)):
            yield inner
            yield from inner.inner_queries()

    @model_validator(mode="after")
    def _fits_its_subject(self) -> Self:
        _one_of("subject", self.subject, SUBJECTS)
        subject = self.about
        for measure in (*self.measures, *self.show):
            _check_measure(subject, measure, listed=measure in self.show)
        for condition in (*self.filters, *self.share):
            _check_filter(subject, condition)
        for period in filter(None, (self.period, *self.compare_with)):
            _one_of("period.field", period.field or subject.time, [f.name for f in subject.fields if f.is_time])
        for name in self.group_by:
            if not (is_bucket(name) and subject.time):
                _one_of("group_by", name, [f.name for f in subject.fields if f.kind != Kind.FLAG and not f.is_time])
        if sum(map(is_bucket, self.group_by)) > 1:
            raise ValueError("group_by takes one time bucket at most")
        if not self.measures and (self.group_by or self.having or self.share or self.compare_with):
            raise ValueError("group_by, having, share and compare_with need a measure")
        if self.compare_with and not self.period:
            raise ValueError("compare_with needs a period")
        if self.rollup and (not self.group_by or self.rollup in (Agg.DISTINCT, Agg.LATEST)):
            raise ValueError("rollup needs a group_by, and cannot be distinct or latest")
        columns = [measure.column for measure in self.measures]
        for condition in self.having:
            _one_of("having.field", condition.field, columns)
            _one_of("having.op", condition.op, ["in", "not_in", "gt", "gte", "lt", "lte"])
            _check_numbers(condition)
            if condition.among or condition.alternatives:
                raise ValueError("having takes no among and no alternatives")
            _check_than(condition, self.group_by)
        if self.limit_per:
            _one_of("limit_per", self.limit_per, self.result_keys)
        if self.order:
            listed = [f.name for f in subject.fields if f.kind != Kind.FLAG]
            _one_of("order.by", self.order.by, [*columns, *self.group_by] if columns else listed)
        return self

    @model_validator(mode="after")
    def _has_no_idle_part(self) -> Self:
        """A part that could not take effect is refused, since the result would pass for one that it had shaped."""
        if self.measures and self.show:
            raise ValueError("show is for a list of rows, and so takes no measures")
        if self.share_of_total and (not self.measures or self.share):
            raise ValueError("share_of_total needs a measure, and takes no share")
        if any(measure.agg for measure in self.show):
            raise ValueError("show takes no agg")
        if len({(m.column, m.unit) for m in self.measures}) > len({m.column for m in self.measures}):
            raise ValueError("a measure can be given in one unit only")
        if sum(measure.name == RATIO for measure in self.measures) > 1:
            raise ValueError("a query takes one ratio of its own")
        if self.fills_in and not self.source:
            raise ValueError("fills_in needs a source")
        if any(other.subject != self.subject for other in self.behind):
            raise ValueError("behind takes queries of the same subject")
        return self

    @model_validator(mode="after")
    def _adds_no_level_over_time(self) -> Self:
        subject = self.about
        is_one_day = self.bucket == "day" and subject.by_name[subject.time].kind == Kind.DATE
        for measure in (m for m in self.measures if is_a_level_in_time(subject, m.name)):
            if (measure.agg == Agg.SUM and not is_one_day) or (self.rollup == Agg.SUM and self.bucket):
                raise ValueError(f"{measure.name} is a level, which is never summed over time: take latest or mean")
        return self


def is_a_series(subject: Subject) -> bool:
    """Whether an own table's rows are figures over time, and not things that have a number or a name."""
    return subject.time in subject.key or subject.summary[0] != COUNT


def owners_of(subject: Subject) -> list[str]:
    """What tells a series' rows of one time apart, such as the tank. With no key, its names and first category do."""
    if subject.time in subject.key:
        return [name for name in subject.key if name != subject.time]
    stored = [field for field in subject.fields if field.is_stored and field.role in (None, Role.KIND)]
    categories = [field.name for field in stored if field.kind == Kind.CATEGORY]
    return [*(field.name for field in stored if field.kind == Kind.NAME), *categories[:1]]


def is_a_level_in_time(subject: Subject, name: str) -> bool:
    """Whether a field is a level, such as a stock, of which the subject has a row for each day or time."""
    field = subject.by_name.get(name)
    return bool(field and field.own and field.own.is_level) and subject.is_own and is_a_series(subject)


def _and_alternatives(condition: Filter) -> list[Filter]:
    return [condition, *(each for other in condition.alternatives for each in _and_alternatives(other))]


def _one_of(what: str, given: str, allowed: Any) -> None:
    if given not in allowed:
        raise ValueError(f"{what}: {given!r} is not one of {', '.join(allowed) or 'none'}")


def _check_unit(subject: Subject, name: str, unit: str | None) -> None:
    declared = subject.by_name.get(name) or subject.ratio_by_name.get(name)
    is_a_number = name in subject.ratio_by_name or (declared and subject.by_name[name].kind == Kind.NUMBER)
    if unit and (not is_a_number or (declared and declared.quantity and not find_unit(unit, declared.quantity))):
        raise ValueError(f"{unit!r} is not a unit of {name}")


def _check_measure(subject: Subject, measure: Measure, listed: bool) -> None:
    if measure.terms or (measure.name == RATIO and not listed):
        return _check_ratio(subject, measure, listed)
    fields = [f.name for f in subject.fields if f.kind != Kind.FLAG]
    _one_of("measure", measure.name, fields if listed else [COUNT, *fields, *subject.ratio_by_name])
    _check_unit(subject, measure.name, measure.unit)
    field = subject.by_name.get(measure.name)
    if field is None and measure.agg and (measure.name, measure.agg) != (COUNT, Agg.COUNT):
        raise ValueError(f"{measure.name} takes no agg")
    if field and field.kind != Kind.NUMBER and not listed:
        allowed = [Agg.COUNT, Agg.DISTINCT, *([Agg.MIN, Agg.MAX] if field.is_time else [])]
        _one_of(f"agg of {field.name}", measure.agg or "", allowed)
    if measure.agg == Agg.LATEST and not subject.time:
        raise ValueError(f"{subject.name} has no time, and so no latest value")


def _check_ratio(subject: Subject, measure: Measure, listed: bool) -> None:
    if measure.name != RATIO or not (measure.over and measure.under) or measure.agg or measure.unit or listed:
        raise ValueError('a measure named "ratio" takes over and under, and no agg or unit')
    adding_up = [f.name for f in subject.fields if f.kind == Kind.NUMBER and f.aggregate == Agg.SUM]
    for term in measure.terms:
        _one_of("a ratio's term", term.name, [COUNT, *adding_up])
        _check_unit(subject, term.name, term.unit)
        for condition in term.where:
            _check_filter(subject, condition)
            if any(each.among or each.than for each in _and_alternatives(condition)):
                raise ValueError("a ratio's where takes no among and no than")


def _check_than(condition: Filter, groups: list[str]) -> None:
    """It gives one figure, or one for each of the groups that are compared with it."""
    if not (inner := condition.than):
        return
    if not inner.measures or inner.compare_with or inner.share or not set(inner.result_keys) <= set(groups):
        raise ValueError("than needs a query with a measure, one period, and no group_by that this query lacks")
    first = inner.measures[0]
    if (
        first.name in inner.about.by_name
        and inner.about.by_name[first.name].is_time
        and first.agg in (Agg.MIN, Agg.MAX)
    ):
        raise ValueError("than needs a number, not a date")


def _check_times_of_day(condition: Filter) -> None:
    times = [time.fromisoformat(str(value)) for value in condition.values]
    if len(times) != 2 or times[0] == times[1] or any(each.tzinfo for each in times):
        raise ValueError("time_of_day takes two different times of the site's day: from, and up to")


def _check_numbers(condition: Filter) -> None:
    if any(isinstance(value, str | bool) or abs(value) > 1e18 for value in condition.values):
        raise ValueError(f"{condition.field} is compared with numbers")


def _check_filter(subject: Subject, condition: Filter) -> None:
    _one_of("filter", condition.field, subject.by_name)
    _check_unit(subject, condition.field, condition.unit)
    field = subject.by_name[condition.field]
    ops = ["in", "not_in"]
    if field.kind == Kind.FLAG:
        if condition.values not in ([True], [False]):
            raise ValueError(f"{field.name} is true or false")
    elif field.kind == Kind.NUMBER or field.is_time:
        ops += ["gt", "gte", "lt", "lte", "missing", "present", *["time_of_day"] * (field.kind == Kind.TIME)]
    else:
        ops += ["contains", "not_contains", "like", "not_like", "missing", "present"]
    if field.own and field.kind == Kind.ID and condition.op in ("gt", "gte", "lt", "lte"):
        _check_numbers(condition)
    else:
        _one_of(f"op on {field.name}", condition.op, ops)
    if field.kind == Kind.NUMBER:
        _check_numbers(condition)
        _check_than(condition, [])
    elif condition.than:
        raise ValueError(f"than compares numbers, and {field.name} is none")
    if condition.op == "time_of_day":
        _check_times_of_day(condition)
    for value in condition.values if field.is_time and condition.op != "time_of_day" else ():
        _in_site_zone(datetime.fromisoformat(str(value)))
    if inner := condition.among:
        if not inner.result_keys or condition.op not in ("in", "not_in"):
            raise ValueError("among needs a query with a group_by that no rollup takes, and the op in or not_in")
        if field.is_time:
            _one_of(f"the first group_by of among on {field.name}", inner.group_by[0], CALENDAR_BUCKETS)
        elif is_bucket(inner.group_by[0]):
            raise ValueError(f"among gives each {inner.group_by[0]}, and so filters a date, not {field.name}")
        elif (field.kind == Kind.NUMBER) != (inner.about.by_name[inner.group_by[0]].kind == Kind.NUMBER):
            raise ValueError(f"{field.name} cannot be among the values of {inner.group_by[0]}")
    for alternative in condition.alternatives:
        _check_filter(subject, alternative)
