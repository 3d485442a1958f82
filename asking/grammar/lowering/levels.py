"""Lowering a question about a level that is recorded day by day, such as a stock. It is never summed over time."""

from asking.grammar.frames import Frame, Unclear
from asking.grammar.lowering.draft import Draft
from domains.catalog import Agg, Kind
from domains.query import Measure, Order, Query
from domains.query.spec import is_a_level_in_time, is_bucket, owners_of


def level_asked(draft: Draft) -> str:
    """The level that the question is about, unless it asks for rows or counts them."""
    frame, subject = draft.frame, draft.subject
    names = draft.names or [name for name in subject.summary[:1] if name in subject.by_name]
    if len(names) != 1 or not is_a_level_in_time(subject, names[0]):
        return ""
    if Agg.SUM in frame.aggs and subject.by_name[names[0]].aggregate != Agg.LATEST:
        raise Unclear("is_a_level", what=subject.label(draft.caller.lang, names[0]))
    is_of_rows = (
        draft.counts or frame.count_of or frame.has("list", "share") or (draft.rank and draft.rank.by == "count")
    )
    is_a_stock = subject.by_name[names[0]].aggregate == Agg.LATEST
    is_now = frame.has("current") and not draft.rank and subject.time in subject.key
    return (
        names[0] if not is_of_rows and (is_a_stock or is_now) and not (frame.pick and not frame.pick.descending) else ""
    )


def of_a_level(draft: Draft, name: str) -> Query:
    """A stock is each tank's latest, added up. Its average, highest and lowest are those of the days' totals."""
    frame, subject, rank = draft.frame, draft.subject, draft.rank
    groups = list(dict.fromkeys([*frame.group_by, *frame.which])) or draft.members()
    aggs = [agg for agg in frame.aggs if agg != Agg.SUM]
    if aggs[1:] or (aggs and rank) or frame.ranks[1:]:
        raise Unclear("cannot_combine")
    if frame.has("trend") and not any(map(is_bucket, groups)):
        groups.append("day")
    if rank and not groups:
        groups = ["day"]
    if not groups and (subject.by_name[name].aggregate != Agg.LATEST or frame.has("split")):
        groups = owners_of(subject)  # pressures do not add up
    is_daily = subject.by_name[subject.time].kind == Kind.DATE and subject.by_name[name].aggregate == Agg.LATEST
    if aggs and not (is_daily and not any(map(is_bucket, groups))):
        return _ranked(draft, frame, draft.measure(name, aggs[0]), groups)
    unit = draft.measure(name).unit
    measure = Measure(name=name, agg=Agg.SUM if is_daily and (aggs or "day" in groups) else Agg.LATEST, unit=unit)
    if aggs and aggs[0] in (Agg.MAX, Agg.MIN) and not groups:
        order = Order(by=measure.column, descending=aggs[0] == Agg.MAX)
        return draft.query(measures=[measure], group_by=["day"], order=order, limit=1, with_ties=True)
    if aggs:
        return draft.query(measures=[measure], group_by=[*groups, "day"], rollup=aggs[0])
    return _ranked(draft, frame, measure, groups)


def _ranked(draft: Draft, frame: Frame, measure: Measure, groups: list[str]) -> Query:
    having = [threshold.model_copy(update={"field": measure.column}) for threshold in frame.thresholds]
    query = draft.query(measures=[measure], group_by=groups, having=having)
    if not (rank := draft.rank):
        return query
    order = Order(by=measure.column, descending=rank.descending)
    return query.but(order=order, limit=rank.limit, with_ties=bool(rank.limit))
