"""What a plan does, and what form its result has, as plain words that needs.toml and light.toml can ask for."""

from collections.abc import Iterator
from datetime import date

from asking.checking.outline import Analysis, Condition, Outline, measured_by, used_by
from domains.catalog import Agg, Entity, Field, Kind, Role
from domains.query import Query
from domains.query.spec import COUNT, is_bucket
from domains.units import Quantity, find_unit

_OF_AGGREGATES = {
    Agg.SUM: ["sum"],
    Agg.COUNT: ["count"],
    Agg.DISTINCT: ["count"],
    Agg.MEAN: ["mean"],
    Agg.MEDIAN: ["median"],
    Agg.STDDEV: ["stddev"],
    Agg.MIN: ["extreme", "date"],  # the answer says when it was
    Agg.MAX: ["extreme", "date"],
    Agg.LATEST: ["latest", "date"],
}
_OF_ROLES = {
    Role.CAUSE: "cause",
    Role.KIND: "kind",
    Role.UNFINISHED: "unfinished",
    Role.OVERDUE: "unfinished",
    Role.STATUS: "status",
}
_PLACES = (Entity.WELL, Entity.FIELD, Entity.AREA, Entity.LOCATION, Entity.ASSET, Entity.RIG)


def traits_of(plan: Outline, today: date) -> set[str]:
    found = {"records", *_of_periods(plan)}
    found.update(*map(_of_query, plan.queries), *map(_of_analysis, plan.analyses), *map(_of_condition, plan.conditions))
    if len(plan.results) + len(plan.analyses) > 1:
        found |= {"comparison", "groups"}
    if not any(q.period and q.about.role_of(q.period.field or q.about.time) == Role.DUE_DATE for q in plan.results):
        found.add("not_by_due_date")
    if plan.periods and all(period.last_day and period.last_day < today for period in plan.periods):
        found.discard("ahead")
    if not any(subject.field_with(Role.UNFINISHED) for subject in plan.subjects.values()):
        found.add("all_done")
    if "dated" in found:
        found.add("period")
    if len(plan.queries) > len(plan.results):
        found.add("comparison")
    return found


def _of_periods(plan: Outline) -> Iterator[str]:
    periods = plan.periods
    yield "period" if periods else "all_time"
    if len(periods) > 1:
        yield from ("comparison", "change", "groups")
    if any(period.first_day and period.first_day == period.last_day for period in periods):
        yield "one_day"
    if any(period.of_event for period in periods):
        yield "event"
    if any(not period.is_whole_days for period in periods):
        yield "clock"


def _of_query(query: Query) -> Iterator[str]:
    subject = query.about
    yield from _of_figures(query) if query.measures else ["rows"]
    yield from _of_order(query)
    for field in measured_by(query):
        yield from _of_field(field)
    for name in query.group_by:
        yield "groups"
        yield from ("trend", "date") if is_bucket(name) else _of_field(subject.by_name[name])
    if any(each.field in query.group_by and each.op == "in" and each.values[1:] for each in query.filters):
        yield "sides"  # that were named, and each have their figure
    if query.bucket and query.having:
        yield "duration"  # the days or hours in which something held
    if (subject.field_with(Role.DUE_DATE) and not _is_dated_by_the_past(query)) or subject.field_with(Role.PLAN):
        yield "ahead"
    if query.compare_with and query.group_by:
        yield "contributions"
    yield from (trait for role, trait in _OF_ROLES.items() if subject.name_of(role) in used_by(query))


def _is_dated_by_the_past(query: Query) -> bool:
    """An action may fall due in the future, but none is raised there."""
    subject = query.about
    field = subject.by_name.get(query.period.field or subject.time) if query.period else None
    may_lie_ahead = field and (field.role == Role.DUE_DATE or subject.words["fields"][field.name].get("ahead"))
    return bool(field and field.is_stored and not may_lie_ahead)


def _of_figures(query: Query) -> Iterator[str]:
    subject = query.about
    yield "figure"
    yield from _OF_AGGREGATES[query.rollup] if query.rollup else ()
    if query.share or query.share_of_total:
        yield from ("share", "comparison")
    if len(query.measures) > 1:
        yield "comparison"
    for measure in query.measures:
        if ratio := subject.ratio_by_name.get(measure.name):
            yield from ("mean", "sum", "share" if ratio.unit == "%" else "rate")
            yield from ["money"] if ratio.over in subject.by_name and subject.by_name[ratio.over].is_money else ()
        elif measure.terms:
            yield from ("mean", "sum", "rate", "share", "comparison")
        elif measure.name == COUNT:
            yield "count"
        elif measure.name in subject.by_name:
            yield from _OF_AGGREGATES[measure.agg or subject.by_name[measure.name].aggregate]
            yield from ["share"] if subject.by_name[measure.name].unit == "%" else ()
        if (unit := find_unit(measure.unit or "")) and unit.is_rate:
            yield "rate"


def _of_order(query: Query) -> Iterator[str]:
    if not query.order:
        return
    field = query.about.by_name.get(query.order.by)
    yield "ranking"
    if is_bucket(query.order.by) or (field and field.is_time):
        yield "latest" if query.order.descending else "earliest"


def _of_field(field: Field) -> Iterator[str]:
    holds = {
        "figure": field.kind == Kind.NUMBER,
        "money": field.is_money,
        "duration": field.quantity == Quantity.DURATION,
        "length": field.quantity == Quantity.LENGTH,
        "date": field.is_time,
        "party": field.role == Role.PARTY,
        "place": field.entity in _PLACES,
        "cause": field.role == Role.CAUSE,
    }
    return (trait for trait, is_so in holds.items() if is_so)


def _of_condition(condition: Condition) -> Iterator[str]:
    op, values = condition.filter.op, condition.filter.values
    is_a_flag = bool(condition.field and condition.field.kind == Kind.FLAG)
    is_numeric = not is_a_flag and any(not isinstance(value, str) for value in values)
    is_a_reference = bool(condition.field and condition.field.role == Role.REFERENCE)
    leaves_out_the_bad = bool(condition.subject and condition.subject.trusted == condition.filter.field)
    holds = {
        "condition": True,
        "negation": condition.is_negated or op == "missing" or leaves_out_the_bad or (is_a_flag and values == [False]),
        "threshold": is_numeric or op in ("gt", "gte", "lt", "lte"),
        "zero": is_numeric and values == [0],
        "text": "contains" in op,
        "name": bool(condition.entity or is_a_reference or (condition.field and condition.field.kind == Kind.ID)),
        "reference": is_a_reference,
        "some_statuses": bool(condition.field and condition.field.role == Role.STATUS),
        "one_record": bool(condition.field and condition.field.kind == Kind.ID),
        "dated": bool(condition.field and condition.field.is_time) and op not in ("time_of_day", "missing", "present"),
        "clock": op == "time_of_day",
    }
    return (trait for trait, is_so in holds.items() if is_so)


def _of_analysis(analysis: Analysis) -> Iterator[str]:
    yield from analysis.declared("traits")
    if analysis.params.get("rank") == "worst" or analysis.params.get("keep") == "below":
        yield "shortfall"
    if group := analysis.params.get("group_by"):
        yield from ("groups", "ranking", "count")
        yield from ("trend", "date") if is_bucket(group) else ("place", "party")
