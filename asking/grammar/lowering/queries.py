"""Choosing the shape of query that a frame asks for."""

from asking import site
from asking.cues import Cue
from asking.grammar.frames import Frame, Unclear
from asking.grammar.lowering import levels, rows
from asking.grammar.lowering.aggregates import aggregate, ranks_are_aggregates
from asking.grammar.lowering.draft import Draft
from asking.grammar.lowering.rules import as_meant
from core.caller import Caller
from domains.catalog import Agg, Entity, Purpose, Role, register_of
from domains.query import Filter, Measure, Query
from domains.query.spec import COUNT, is_bucket

_FEW = 3
_COMPARES: tuple[Cue, ...] = ("compare", "change", "fall", "rise", "trend")
_ASKS_FOR_FIGURES: tuple[Cue, ...] = (*_COMPARES, "summary", "split", "doing", "why", "together", "amount")


def queries_for(frame: Frame, caller: Caller) -> list[Query]:
    frame = as_meant(frame, caller)
    if len(frame.ranks) > 1 and not ranks_are_aggregates(Draft(frame, caller)):  # "the best and the worst day"
        return [_query(Draft(frame.but(ranks=[rank]), caller)) for rank in frame.ranks]
    if frame.has("rows_or_groups") and frame.ranks and frame.which:
        ranks = (frame.ranks[0].model_copy(update={"of_rows": of_rows}) for of_rows in (False, True))
        return [_query(Draft(frame.but(ranks=[rank]), caller)) for rank in ranks]
    query = _query(Draft(frame, caller))
    if of_the_done := _share_of_the_done(query, caller):
        return [of_the_done, query]
    if done_late := _done_late(query, caller):
        return [query, done_late] if site.exists(query, caller) else [done_late]
    return [*_each_kind(query), query] if frame.has("apart") and not frame.has("together") else [query]


def _each_kind(query: Query) -> list[Query]:
    """ "LTIs and first aid cases" are counted apart, before their total."""
    either = next((f for f in query.filters if f.alternatives), None)
    if not either or not query.measures:
        return []
    kinds = [either.model_copy(update={"alternatives": []}), *either.alternatives]
    return [query.but(filters=[kind if f is either else f for f in query.filters]) for kind in kinds]


def _share_of_the_done(query: Query, caller: Caller) -> Query | None:
    """The share "delivered on time" is first of the orders that were delivered at all, and then of every order."""
    needs = {need for part in query.share for need in query.about.by_name[part.field].needs}
    done = query.about.name_of(Role.DONE_DATE)
    if done not in needs or query.group_by or query.compare_with or not site.is_recorded(query.about, done, caller):
        return None
    pending, finished = (
        query.but(filters=[*query.filters, Filter(field=done, op=op)]) for op in ("missing", "present")
    )
    return finished if site.exists(pending, caller) else None


def _done_late(query: Query, caller: Caller) -> Query | None:
    """What was late in a period that is over has mostly been done since, and is overdue no more."""
    entries, last = query.about.words["fields"], query.period and query.period.last_day
    late = next((f for f in query.filters if f.values == [True] and "once_done" in entries[f.field]), None)
    if not (late and last and last < caller.today) or query.compare_with or query.share:
        return None
    if not query.measures and not query.limit:
        query = query.but(show=[], order=None)
    if any("implies" in entries.get(each.name, {}) for each in (*query.measures, *query.show)):
        return None  # days overdue are those of what is overdue still
    rule = Filter(field=entries[late.field]["once_done"], values=[True])
    done = query.but(filters=[rule if f is late else f for f in query.filters])
    return done if site.is_recorded(query.about, rule.field, caller) and site.exists(done, caller) else None


def _query(draft: Draft) -> Query:
    frame, rank = draft.frame, draft.rank
    if frame.has("none"):
        return _who_has_none(draft)
    if level := levels.level_asked(draft):
        return levels.of_a_level(draft, level)
    if draft.own_key and frame.named(draft.own_key) and not (frame.aggs or frame.share or frame.group_by or rank):
        is_a_ratio = any(name in draft.subject.ratio_by_name for name in draft.names)
        return aggregate(draft) if is_a_ratio else rows.looked_up(draft)
    if not rank and _picks_in_time(draft):
        return rows.in_time(draft)
    if draft.tests_each_rows_ratio():
        return aggregate(draft)
    if rank and not draft.subject.is_series and (rank.of_rows or not draft.dimensions(ranked=True)):
        return rows.biggest(draft, rank)
    return rows.matching(draft) if _wants_rows(draft) else aggregate(draft)


def _is_aggregate(draft: Draft) -> bool:
    frame, subject = draft.frame, draft.subject
    of_each_row = {subject.name_of(Entity.WELL), subject.name_of(Entity.TAG), "day"} if subject.is_series else set()
    groups = set(frame.group_by) - of_each_row
    aggs = set(frame.aggs) - ({Agg.SUM} if subject.is_periodic else set())
    return bool(draft.counts or frame.count_of or groups or aggs or frame.has("share"))


def _picks_in_time(draft: Draft) -> bool:
    frame = draft.frame
    if frame.has("since_last"):
        return True
    is_now = frame.has("current") and not draft.periods
    is_an_onset = frame.has("when") and (
        frame.has("start") or any(draft.subject.role_of(f.field) == Role.VALUE for f in draft.filters)
    )
    picks = frame.pick or frame.has("upcoming") or (draft.subject.is_series and (is_now or is_an_onset))
    return bool(picks) and not _is_aggregate(draft)


def _wants_rows(draft: Draft) -> bool:
    frame, subject = draft.frame, draft.subject
    if subject.is_periodic or draft.rank or frame.thresholds or _is_aggregate(draft):
        return False
    if subject.trusted:
        is_narrowed = any(subject.entity_of(f.field) != Entity.TAG for f in draft.filters)
        return is_narrowed and not frame.which and len(draft.periods) < 2 and not frame.has("compare")
    return _asks_for_rows(draft) or _is_a_bare_noun(draft)


def _asks_for_rows(draft: Draft) -> bool:
    frame = draft.frame
    asks_a_date = frame.has("when") or any(draft.subject.by_name[name].is_time for name in frame.shown)
    if draft.own_key in frame.which or (asks_a_date and not any(map(is_bucket, frame.which))):
        return True
    if not frame.which:
        return frame.has("list")
    is_plain = draft.own_key and not draft.names and not frame.has(*_ASKS_FOR_FIGURES)
    return bool(is_plain) and _are_few(draft)  # "what status has the job on P-1?"


def _is_a_bare_noun(draft: Draft) -> bool:
    """That asks for the list. But "NPT" and "deferment" are amounts, unless their events are named."""
    frame, subject = draft.frame, draft.subject
    if frame.which or frame.has(*_ASKS_FOR_FIGURES) or draft.names or draft.dimensions(ranked=False):
        return False
    if any(f.field == subject.exceptions for f in draft.filters):
        return frame.has("weak_noun", "noun", "exists") or any(f.op == "contains" for f in draft.filters)
    return subject.purpose != Purpose.LOSSES or frame.has("weak_noun", "exists", "show")


def _are_few(draft: Draft) -> bool:
    is_of_fields = all(name in draft.subject.by_name for name in draft.frame.which)
    return is_of_fields and len(draft.periods) < 2 and 0 < site.count(draft.query(), draft.caller, _FEW + 1) <= _FEW


def _who_has_none(draft: Draft) -> Query:
    """The wells that have no such rows; in production, the wells or days whose volume is 0."""
    frame = draft.frame
    if draft.subject.is_periodic:
        zero = frame.but(cues=frame.cues - {"none"}, thresholds=[Filter(field="", values=[0])])
        return _query(Draft(zero, draft.caller))
    if any(map(is_bucket, (*frame.which, frame.count_of))):  # "months with no LTI"
        quiet = frame.but(cues=frame.cues - {"none"}, thresholds=[Filter(field=COUNT, values=[0])])
        return aggregate(Draft(quiet, draft.caller))
    if not frame.asks_for(Entity.WELL) or len(draft.periods) > 1:
        raise Unclear("cannot_combine")
    subject, wells = draft.subject, register_of(Entity.WELL)
    well = subject.by_name[subject.name_of(Entity.WELL)]
    having_some = draft.query(measures=[Measure(name=COUNT)], group_by=[well.name])
    in_the_register = {f"{well.attr}__{field.attr}": field.name for field in wells.fields} | {well.attr: wells.key[0]}
    filters = [
        f.model_copy(update={"field": name})
        for f in draft.filters
        if (name := in_the_register.get(subject.by_name[f.field].attr))
    ]
    filters.append(Filter(field=wells.key[0], op="not_in", among=having_some))
    return Query(subject=wells.name, filters=filters, measures=[Measure(name=COUNT)] if frame.count_of else [])
