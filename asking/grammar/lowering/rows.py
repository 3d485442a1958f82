"""Lowering to records: a list, a look-up, the biggest rows, the latest or the first."""

from datetime import timedelta
from typing import Any

from asking import site
from asking.grammar.frames import Frame, Rank, Unclear
from asking.grammar.lowering.aggregates import aggregate
from asking.grammar.lowering.draft import Draft, usual_kind
from core.caller import Caller
from domains.catalog import Agg, Kind, Role
from domains.query import Filter, Measure, Order, Period, Query
from domains.query.spec import COUNT, is_bucket, midnight


def listed(draft: Draft, **parts: Any) -> Query:
    frame, subject = draft.frame, draft.subject
    if (frame.thresholds and not subject.is_series) or any(name in subject.ratio_by_name for name in draft.names):
        raise Unclear("cannot_combine")
    asked = [name for name in (*frame.which, *frame.shown) if name in subject.by_name]
    asks_the_time = (
        frame.has("when", "since_last") and subject.time and not any(subject.by_name[n].is_time for n in asked)
    )
    shown = dict.fromkeys([*([subject.time] if asks_the_time else []), *draft.names, *asked])
    only_shown = frame.has("columns") and bool(asked)
    return draft.query(show=[draft.measure(name) for name in shown], only_shown=only_shown, **parts)


def looked_up(draft: Draft) -> Query:
    """To "is PO-12 late?" the answer is that order, late or not."""
    query = listed(draft)
    if len(draft.frame.named(draft.own_key or "")) > 1:
        return query
    return query.but(filters=[f for f in query.filters if f.field == draft.own_key], period=None)


def verdict(frame: Frame, query: Query, caller: Caller) -> bool | None:
    """Whether what the question says of one record holds, where its query only looks that record up."""
    draft = Draft(frame, caller)
    is_one_record = not query.measures and [(f.field, len(f.values)) for f in query.filters] == [(draft.own_key, 1)]
    if (
        not is_one_record
        or frame.has("amount", "count", "when", "list", "or")  # "is it open or closed?" is not answered by yes
        or frame.which
        or any(frame.about.by_name[name].is_dimension for name in frame.shown if not frame.named(name))
        or (len(draft.filters) == 1 and not draft.periods)
        or query.period
    ):
        return None
    asked = listed(draft)
    if site.exists(asked, caller):
        return True
    done = [
        Filter(field=rule, values=f.values) for f in asked.filters if (rule := draft.entry(f.field).get("once_done"))
    ]
    came_late = (
        done
        and all(draft.is_recorded(f.field) for f in done)
        and site.exists(query.but(filters=[*query.filters, *done]), caller)
    )
    return None if came_late else False  # "No" would deny that it was late; its dates say what happened


def matching(draft: Draft) -> Query:
    query = listed(draft)
    rules = {f.field for f in draft.filters if f.values == [True]}
    age = draft.subject.name_of(Role.TIME_OPEN)  # many sites lack its date, so it is shown only where it is asked about
    implied = [name for name in draft.subject.by_name if name != age and draft.entry(name).get("implies") in rules]
    if how_late := next(iter([f.field for f in draft.filters if f.field == age] or implied), None):
        query = query.but(show=[*query.show, Measure(name=how_late)], order=Order(by=how_late, descending=True))
    if draft.frame.has("exists") and not site.exists(query, draft.caller):
        return draft.query(measures=[Measure(name=COUNT)])  # to "were there any?" the answer is 0, not an empty list
    return query


def biggest(draft: Draft, rank: Rank) -> Query:
    by = rank.by or next(iter(draft.names), None) or draft.main_measure()
    asks_why = draft.frame.has("why") and not rank.of_rows
    if by == COUNT or asks_why or set(draft.frame.aggs) - {Agg.SUM}:
        kind = usual_kind(draft.subject)
        if not kind or not (rank.by == COUNT or rank.prefers_count or asks_why):
            raise Unclear("cannot_combine")
        return aggregate(Draft(draft.frame.but(which=[kind]), draft.caller))  # "the most common incident"
    draft.names = list(dict.fromkeys([by, *draft.names]))
    descending = draft.subject.is_top_first(by, rank.descending)
    return listed(draft, order=Order(by=by, descending=descending), limit=rank.limit, with_ties=bool(rank.limit))


def in_time(draft: Draft) -> Query:
    """The latest row that is not in the future, the first, or the next."""
    frame, subject = draft.frame, draft.subject
    if not subject.time:
        return listed(draft)
    pick = frame.pick or Rank(descending=frame.has("current"))
    if frame.has("since_last"):
        pick, draft.names, draft.frame = Rank(descending=True), [], frame.but(units=[], which=[])
    asks_when = frame.has("when", "since_last") or any(map(is_bucket, frame.which)) or frame.thresholds
    if subject.is_series and pick.descending and pick.limit == 1 and not asks_when:
        return _latest_values(draft)
    if subject.is_series:
        _only_rows_that_count(draft)
    by = _date_picked_by(draft, pick)
    draft.periods = draft.periods or _ahead_or_behind(draft, pick, by)
    order = Order(by=by, descending=pick.descending)
    return listed(draft, order=order, limit=pick.limit, with_ties=not subject.trusted)


def _date_picked_by(draft: Draft, pick: Rank) -> str:
    subject = draft.subject
    if pick.by:  # "the oldest order", in a register with no order dates, goes by its usual date
        return pick.by if pick.by in draft.frame.shown or draft.is_recorded(pick.by) else subject.time
    due = subject.name_of(Role.DUE_DATE) if draft.frame.has("upcoming") else ""
    return due or (draft.periods[0].field if draft.periods else "") or _date_of_delivery(draft) or subject.time


def _date_of_delivery(draft: Draft) -> str:
    """The last order that was delivered need not be the last one placed."""
    status, done = draft.subject.field_with(Role.STATUS), draft.subject.name_of(Role.DONE_DATE)
    named = draft.frame.named(status.name) if status and status.scale else []
    are_delivered = status and named and set(map(site.meanings(status.scale).of, named)) == {"delivered"}
    return done if are_delivered and done and draft.is_recorded(done) else ""


def _ahead_or_behind(draft: Draft, pick: Rank, by: str) -> list[Period]:
    """The next row is still to come, and the latest is not."""
    today, now, is_a_date = draft.caller.today, draft.caller.now, draft.subject.by_name[by].kind == Kind.DATE
    if draft.frame.has("upcoming"):
        return [Period(start=midnight(today) if is_a_date else now, field=by)]
    future = midnight(today + timedelta(days=1)) if is_a_date else now + timedelta(seconds=1)
    is_the_latest = pick.descending and not pick.by
    return (
        [Period(end=future)]
        if is_the_latest and site.exists(draft.query(period=Period(start=future)), draft.caller)
        else []
    )


def _only_rows_that_count(draft: Draft) -> None:
    """First oil is the first day with oil above 0."""
    draft.names = draft.names or draft.usual_measures()[:1]
    if draft.subject.is_periodic:
        limits = draft.frame.thresholds or [Filter(field="", op="gt", values=[0])]
        draft.filters += [limit.model_copy(update={"field": limit.field or draft.names[0]}) for limit in limits]


def _latest_values(draft: Draft) -> Query:
    names = draft.names or draft.usual_measures()
    if not any(name in draft.subject.ratio_by_name for name in names):
        groups = draft.members() or [name for name in draft.frame.group_by if name != "day"]
        return draft.query(measures=[draft.measure(name, Agg.LATEST) for name in names], group_by=groups)
    if latest := site.latest_period(draft.query(), draft.caller):
        draft.periods = [latest]
    return aggregate(draft)
