"""Follow-ups, which edit the frame before them."""

import re
from collections.abc import Sized
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from asking import site
from asking.cues import Cue
from asking.grammar.binding.thresholds import fits
from asking.grammar.frames import Frame, Rank, Unclear, is_a_rate_unit
from asking.grammar.inner_periods import move_inner_periods
from asking.grammar.lowering.indicators import as_a_query
from asking.tagging.dates import calendar_unit
from domains.catalog import Agg, Entity, Kind, Purpose, Role
from domains.query import Filter, Period, Query, Table
from domains.query.spec import CALENDAR_BUCKETS, Value, is_bucket

_ASKING: tuple[Cue, ...] = (
    "count",
    "often",
    "list",
    "share",
    "why",
    "trend",
    "when",
    "since_last",
    "anomaly",
    "spike",
    "gap",
    "frozen",
)
_OF_ONE_TURN: set[Cue] = {
    "baseline",
    "follow",
    "that",
    "possessed",
    "only",
    "same_time",
    "of",
    "show",
    "exists",
    "doing",
    "current",
}
_RATES: tuple[Cue, ...] = ("trir", "ltif")
_UNFINISHED = {"open", "in_progress", "on_hold"}
_WHAT_IS_READ = ("filters", "wells", "pooled", "measures", "units")
_REPLACED = ("thresholds", "units", "group_by", "which", "count_of", "shown", "ranks", "pick", "share", "base")


class Focus(BaseModel):
    """What the last answer picked out: "that well", "that day"."""

    members: dict[str, list[str]] = {}
    period: Period | None = None


def focus_of(query: Query, table: Table) -> Focus:
    subject, rows = query.about, table.rows
    is_pick = query.limit or query.having or (not query.measures and len(rows) == 1)
    if not is_pick or not rows or query.rollup:
        return Focus()
    if query.limit == 1:
        rows = _in_the_first_currency(rows, subject.name_of(Role.CURRENCY))
    names = query.group_by or [f.name for f in subject.fields if f.kind in (Kind.NAME, Kind.ID)]
    members = {
        name: list(dict.fromkeys(str(row[name]) for row in rows if row.get(name)))
        for name in names
        if not is_bucket(name)
    }
    focus = Focus(members={name: values for name, values in members.items() if values})
    when, unit = rows[0].get(query.bucket or subject.time), query.bucket or "day"
    if when and len(rows) == 1 and unit in CALENDAR_BUCKETS and not subject.lists:  # a spud date is no period
        focus.period = Period.of_days(*calendar_unit(unit, datetime.fromisoformat(when).date()))
    return focus


def _in_the_first_currency(rows: list[dict[str, Any]], column: str) -> list[dict[str, Any]]:
    """Money is ranked within each currency, the site's first, and "it" is that winner."""
    return [row for row in rows if row.get(column) == rows[0].get(column)]


def is_complete(frame: Frame) -> bool:
    """Whether a question stands alone, and so replaces the one before."""
    if frame.has("afresh"):
        return True
    if _points_back(frame):
        return False
    if _names_its_rows(frame) or frame.has("noun", *_RATES):
        return True
    if frame.measures and (frame.names or frame.periods or frame.which):
        return True
    if frame.has("count", "list", "which") and not (
        frame.measures or frame.shown or frame.which or frame.named(Entity.TAG)
    ):
        return False  # "how many were on K-2?" does not say how many of what
    names_its_own = len(frame.about.key) == 1 or (frame.about.trusted and frame.named(Entity.TAG))
    asks = frame.filled & {"aggs", "shown", "ranks", "pick"} or frame.has(*_ASKING)
    return bool(asks and frame.names and names_its_own)


def _names_its_rows(frame: Frame) -> bool:
    """As "breakdowns" and "LTIs" do."""
    return any("noun" in frame.about.words["fields"][f.field] for f in frame.filters if f.values != [False])


def _points_back(frame: Frame) -> bool:
    narrows = frame.has("only") and not frame.has("count", "amount", "list", "noun")
    is_its = frame.has("possessed") and not (frame.periods or frame.which or frame.ranks)
    return narrows or frame.has("follow", "same_time") or ((is_its or frame.has("that")) and not frame.names)


def edit(old: Frame, new: Frame, focus: Focus) -> Frame:
    """Change the slots that the follow-up fills, and keep the rest."""
    if others := _of_the_same_thing(old, new, focus):
        return others
    if old.has(*_RATES) and new.has("list") and not new.filled:
        raise Unclear("cannot_combine")  # a rate has no rows to list
    if asks_for_the_present(old, new):
        kept = Frame(subject=old.subject, **{slot: getattr(old, slot) for slot in _WHAT_IS_READ})
        return kept.but(pick=Rank(descending=True), cues=old.cues & {"rate"})
    old = _without_the_old_rows(old, new)
    frame = old.but(cues=old.cues - _OF_ONE_TURN)
    if _is_one_record(old) and new.filters and not new.names:  # "was it late?" no longer asks when it came
        frame = frame.but(shown=[], cues=frame.cues - {"when"})
    picked = bool(old.ranks or old.pick or (old.which and focus.members))
    if picked and (focus.members or focus.period) and _asks_about_the_pick(old, new):
        frame = _narrowed(frame, new, focus)
    if new.has(*_RATES):
        frame = _as_a_rate(frame)
    if old.has("current") and old.about.is_series and _only_swaps(new):
        frame.cues.add("current")
    _edit_filters(frame, new)
    _edit_periods(frame, new)
    _date_by_the_rows(frame, new)
    move_inner_periods(old, frame)
    frame = _without_the_old_ask(frame, new)
    _edit_measures(frame, new)
    _judge_again(frame, new)
    _edit_aggregates(frame, new)
    _edit_groups(frame, new, picked)
    for slot in _REPLACED:
        setattr(frame, slot, getattr(new, slot) or getattr(frame, slot))
    if new.has("share") and not (frame.share or frame.group_by or frame.which or frame.periods[1:]):
        _make_a_share(frame, new)
    if new.has("second", "third"):
        frame = as_a_query(frame)
        _lengthen_the_ranking(frame, 2 if new.has("second") else 3)
    if new.has("compare") and not _has_two_sides(frame):
        raise Unclear("cannot_combine")
    frame.cues |= new.cues - {"doing", "exists"}
    return frame


def reads_a_level(frame: Frame) -> bool:
    """A well's depth is read from its latest event, and yet the question was not about that event."""
    return bool(frame.pick) and any(f.op == "present" and f.field in frame.measures for f in frame.filters)


def _without_the_old_rows(old: Frame, new: Frame) -> Frame:
    """After a depth, "the cost?" is not one event's. After PMs, "and breakdowns?" are not those among the PMs."""
    asks_more = new.filters != new.names or set(new.measures) - set(old.measures) or new.aggs or new.has("count")
    names_others = _names_its_rows(new) and new.has("follow") and not new.has("that", "only", "count", "amount")
    kinds = [f for f in old.filters if old.about.role_of(f.field) == Role.KIND and f.op == "in"]
    if (reads_a_level(old) and asks_more) or (names_others and kinds and new.pick):
        return Frame(subject=old.subject, filters=old.names, wells=old.wells, pooled=old.pooled)
    return old.but(filters=[f for f in old.filters if f not in kinds]) if names_others else old


def asks_for_the_present(old: Frame, new: Frame) -> bool:
    """After last year's average, "and now?" asks for the latest figure."""
    is_a_figure = old.about.is_series and old.names and not (old.analysis or old.chosen or old.group_by)
    is_bare = not new.filled and new.cues <= {"current", "follow", "that", "amount", "possessed", "doing"}
    return bool(is_a_figure) and old.about.purpose != Purpose.PLANS and is_bare and new.has("current")


def asks_for_a_gain(old: Frame, new: Frame) -> bool:
    """After a depth, "how many metres yesterday?" asks for those made, which no edit of it gives."""
    return reads_a_level(old) and bool(new.units and new.periods) and new.has("count", "amount") and not new.measures


def _is_one_record(frame: Frame) -> bool:
    return len(frame.about.key) == 1 and len(frame.named(frame.about.key[0])) == 1 and not frame.about.lists


def _of_the_same_thing(old: Frame, new: Frame, focus: Focus) -> Frame | None:
    """After one incident, "how many incidents at that location?" is about all of the location's."""
    things = [name for name in new.shown if name in focus.members and new.about.entity_of(name)]
    if not (things and new.has("that") and new.has("noun") and (_is_one_record(old) or _picked_a_row(old))):
        return None
    filters = [Filter(field=name, values=list(focus.members[name])) for name in things]
    return new.but(filters=[*new.filters, *filters], shown=[name for name in new.shown if name not in things])


def _only_swaps(new: Frame) -> bool:
    """It asks the same of another name, or of another measure."""
    asks_more = new.has(*_ASKING, "all_time", "summary", "change", "fall", "rise", "alarm")
    return new.filled <= set(_WHAT_IS_READ) and not asks_more


def is_of_the_present(frame: Frame) -> bool:
    """What is open or overdue is so today, whatever period the last question had."""

    def is_unfinished(condition: Filter) -> bool:
        field = frame.about.by_name[condition.field]
        if field.role == Role.STATUS and field.scale and condition.op == "in":
            return set(map(site.meanings(field.scale).of, map(str, condition.values))) <= _UNFINISHED
        return field.role in (Role.UNFINISHED, Role.OVERDUE) and condition.values == [True]

    return any(map(is_unfinished, frame.filters))


def from_the_same_start(period: Period, before: Frame) -> Period:
    """After a question on May, "up to the 15th" starts on 1 May."""
    start = before.periods[-1].start if before.periods else None
    is_open = start and not period.start and period.end and start < period.end
    return period.model_copy(update={"start": start}) if is_open else period


def _as_a_rate(frame: Frame) -> Frame:
    """An injury rate says itself which cases it counts."""
    filters = [f for f in frame.filters if frame.about.by_name[f.field].kind != Kind.FLAG]
    return frame.but(filters=filters, cues=frame.cues - {*_RATES, "count"})


def _edit_groups(frame: Frame, new: Frame, picked: bool) -> None:
    ranks_others = new.ranks and any(frame.about.by_name[name].is_dimension for name in new.shown)
    if new.ranks and new.has("that") and new.which and frame.group_by and new.which != frame.group_by:
        raise Unclear("cannot_combine")  # after "by cause", "the top one, which wells?" asks two things
    if _ranks_its_causes(frame, new):
        frame.which = []
    frame.group_by = [name for name in frame.group_by if name != new.count_of]  # "how many vendors is that?"
    if new.group_by and not new.ranks and not frame.which:
        frame.ranks = []
    if ranks_others and not new.which and frame.group_by:  # "by field", then "and the biggest cause?"
        frame.group_by = []
    if new.which and (new.ranks or not picked):
        frame.group_by = []
    if new.ranks and not new.which and len(frame.group_by) == 1:  # "by vendor", then "which is the biggest?"
        frame.which, frame.group_by = frame.group_by, []


def _lengthen_the_ranking(frame: Frame, limit: int) -> None:
    if not (rank := next(iter(frame.ranks), frame.pick)):
        raise Unclear("cannot_combine")
    rank.limit = limit


def _has_two_sides(frame: Frame) -> bool:
    """Whether there is anything to compare."""
    lists: tuple[Sized, ...] = (
        frame.periods,
        frame.measures,
        frame.aggs,
        frame.ranks,
        *(f.values for f in frame.filters),
    )
    is_against_a_plan = frame.has("borrowed") or frame.about.purpose == Purpose.PLANS
    return any(len(each) > 1 for each in lists) or bool(frame.group_by or frame.which or is_against_a_plan)


def _make_a_share(frame: Frame, new: Frame) -> None:
    """ "And as a percentage?" makes a part of what the last question singled out."""
    subject = frame.about
    if subject.is_series:
        return
    kinds = [f for f in frame.filters if f not in frame.names and "__" not in subject.by_name[f.field].attr]
    if [f.field for f in kinds] == [subject.exceptions] and kinds[0] not in new.filters:  # not "of all NPT"
        frame.measures, frame.units = [r.name for r in subject.ratios if r.where == subject.exceptions], []
        frame.cues -= {"count"}
        frame.filters.remove(kinds[0])
    elif parts := [f for f in kinds if f.field != subject.exceptions] or frame.names:
        frame.share = parts[-1:]
        frame.filters.remove(parts[-1])


def _asks_about_the_pick(old: Frame, new: Frame) -> bool:
    """After "which well made the most oil?", "its GOR?" is about that well, and "and gas?" ranks again."""
    if new.ranks or new.pick:
        return _ranks_its_causes(old, new) and not (new.names or new.periods or new.has("all_time"))
    slots = (new.measures, new.aggs, new.shown, new.which, new.group_by, new.count_of, new.units and not old.measures)
    repeats_the_wording = old.has("possessed") and old.measures and new.measures
    points_at_it = (
        new.has("that")
        or (new.has("same_time") and any(map(is_bucket, old.which)))
        or (new.has("possessed") and not repeats_the_wording)
    )
    if any(slots) or new.has(*_ASKING) or (points_at_it and new.has("noun") and not _picked_a_row(old)):
        return points_at_it or not new.has("follow")
    return points_at_it and _asks_if_it_holds(old, new)


def _ranks_its_causes(old: Frame, new: Frame) -> bool:
    """As "the main cause?" does after "which well lost the most?"."""
    cause = new.about.name_of(Role.CAUSE)
    return bool(new.ranks and old.which) and new.shown == [cause] and not new.which and cause not in old.which


def _asks_if_it_holds(old: Frame, new: Frame) -> bool:
    """After "the biggest order", "is it late?" does not ask for the biggest late one."""
    is_one_record = _picked_a_row(old) and len(old.about.key) == 1 and (old.pick or old.ranks[0]).limit == 1
    return is_one_record and bool(new.filters) and not (new.names or new.periods or new.has("follow", "only"))


def _picked_a_row(frame: Frame) -> bool:
    """As opposed to a group, such as a vendor or a day."""
    ranks_rows = frame.ranks and (frame.ranks[0].of_rows or not (frame.which or frame.group_by or frame.shown))
    return bool(frame.pick or ranks_rows) and not frame.about.is_series


def _edit_filters(frame: Frame, new: Frame) -> None:
    adds, narrows = new.has("compare", "together"), new.has("that", "only")
    wells = new.wells
    for condition in new.filters:
        same = next((f for f in frame.filters if f.field == condition.field and _rivals(frame, f, condition)), None)
        if same and condition.field in new.pooled and frame.about.entity_of(same.field) == Entity.TAG:
            condition.values = _most_alike(same.values, condition.values)
        if same and _corrects(same, condition):
            wells = [well for well in wells if well not in frame.wells]
        if same and frame.about.by_name[same.field].kind != Kind.FLAG and (values := _merged(same, condition, adds)):
            same.values = values
        else:
            kept = [f for f in frame.filters if not _rivals(frame, f, condition, by_scale=not narrows)]
            frame.filters = [*kept, condition]
    frame.wells = [*frame.wells, *wells] if adds else wells or frame.wells
    frame.pooled = [name for name in frame.pooled if not new.named(name)] + new.pooled


def _most_alike(old: list[Value], new: list[Value]) -> list[Value]:
    """After WHP_A12, "and B07?" is WHP_B07, and not every tag of that well."""
    parts = {part for tag in old for part in re.split(r"[\W_]+", str(tag))}
    shared = {tag: len(parts.intersection(re.split(r"[\W_]+", str(tag)))) for tag in new}
    return [tag for tag in new if shared[tag] == max(shared.values())]


def _corrects(old: Filter, new: Filter) -> bool:
    """After a question on A12, "not A12, E05" means E05."""
    return (old.op, new.op) == ("in", "not_in") and set(old.values) < set(new.values)


def _merged(old: Filter, new: Filter, adds: bool) -> list[Value]:
    """The values of a filter that the follow-up adds to or takes from. There are none where it replaces it."""
    added = [value for value in new.values if value not in old.values]
    if old.op == new.op and (adds or new.op == "not_in"):
        return [*old.values, *added]
    if (old.op, new.op) == ("in", "not_in") and set(old.values) > set(new.values):
        return [value for value in old.values if value not in new.values]
    return added if _corrects(old, new) else []


def _edit_periods(frame: Frame, new: Frame) -> None:
    if not new.periods:
        frame.periods = [] if new.has("all_time") else frame.periods
        return
    field = frame.periods[0].field if frame.periods else None
    periods = [from_the_same_start(p, frame).model_copy(update={"field": p.field or field}) for p in new.periods]
    is_set_beside = new.has("compare", "change", "fall", "rise") and len(periods) == 1
    frame.periods = [*frame.periods[-1:], *periods] if is_set_beside else periods


def _date_by_the_rows(frame: Frame, new: Frame) -> None:
    """Breakdowns belong to the day on which they were raised, whichever date the last rows went by."""
    entries = [frame.about.words["fields"][f.field] for f in new.filters if f.values == [True]]
    if dated := next((entry["dated"] for entry in entries if "noun" in entry and "dated" in entry), None):
        frame.periods = [period.model_copy(update={"field": period.field or dated}) for period in frame.periods]


def _without_the_old_ask(frame: Frame, new: Frame) -> Frame:
    """Asking for the rows ("list them", "the latest one") ends the counting and adding."""
    asks_for_rows = new.has("list", "when") and not new.has("count")
    if not (asks_for_rows or new.pick or tuple(new.which[:1]) == frame.about.key):
        return frame
    counted = frame.count_of
    frame = frame.but(
        aggs=[], count_of="", share=[], cues=frame.cues - {"count", "often", "amount", "share", "summary"}
    )
    if not frame.about.is_series:
        frame = frame.but(measures=[], units=[], group_by=[])
    if new.pick and not new.group_by:
        frame = frame.but(
            group_by=[], ranks=[], which=[], periods=frame.periods if new.periods or not frame.about.is_periodic else []
        )
    if counted and asks_for_rows and not new.which:  # "how many days ...", then "which ones?"
        frame.which = [counted]
    return frame


def _edit_measures(frame: Frame, new: Frame) -> None:
    subject = frame.about
    counts = new.has("count", "often") and not new.units
    if new.measures or new.aggs or counts:
        frame.cues -= {"list", "count", "often", *([] if frame.share else ["share"])}
    counts = counts or (bool(new.share) and len(subject.key) == 1 and not new.has("that"))  # "what percent were late?"
    if new.measures or (counts and not subject.is_periodic):
        frame.measures, frame.paired = new.measures, new.paired
        frame.units = [unit for unit in frame.units if _suits(frame, unit)]
        frame.aggs = frame.aggs if new.has("follow") else []
    elif not subject.is_series and not all(_suits(frame, unit) for unit in new.units):  # "and in hours?" after a cost
        frame.measures, frame.cues = [], frame.cues - {"count"}


def _judge_again(frame: Frame, new: Frame) -> None:
    """The worst water cut is the highest, and the worst uptime the lowest."""
    if not new.measures:
        return
    more_is_better = frame.about.higher_is_better(new.measures[0])
    more_is_better = frame.about.is_periodic if more_is_better is None else more_is_better
    for rank in frame.ranks:
        if rank.seeks_the_best is not None:
            rank.descending = more_is_better == rank.seeks_the_best


def _edit_aggregates(frame: Frame, new: Frame) -> None:
    if new.aggs or (new.ranks and frame.about.is_series and not new.which):
        frame.aggs, frame.ranks = new.aggs, frame.ranks if frame.which else []
    if new.aggs == [Agg.SUM]:
        frame.units = [unit for unit in frame.units if not is_a_rate_unit(unit)]


def _suits(frame: Frame, unit: str) -> bool:
    return any(fits(frame.about.by_name[name], unit) for name in frame.measures if name in frame.about.by_name)


def _rivals(frame: Frame, old: Filter, new: Filter, by_scale: bool = True) -> bool:
    """Whether the new filter takes the old one's place: the same field, or another word on the same scale."""
    if old.field == new.field:
        return old.op[:2] == new.op[:2] or {old.op, new.op} == {"in", "not_in"}

    def worded(condition: Filter) -> set[str]:
        field = frame.about.by_name[condition.field]
        names = [name for need in field.needs for name in need.split("|")] or [field.name]
        return {frame.about.by_name[name].scale or name for name in names}

    roles = {frame.about.role_of(f.field) for f in (old, new) if f.values == [True]}
    if Role.FINISHED in roles and roles & {Role.UNFINISHED, Role.OVERDUE}:
        return True  # no row is both
    wider = {frame.about.entity_of(f.field) for f in (old, new)} == {Entity.WELL, Entity.FIELD}
    return by_scale and new.op == "in" and new.values != [False] and (wider or bool(worded(old) & worded(new)))


def _narrowed(frame: Frame, new: Frame, focus: Focus) -> Frame:
    """Turn "which well made the most" into a question about that well."""
    own = frame.about.key[0] if len(frame.about.key) == 1 else ""
    if _picked_a_row(frame) and not (new.has("count", "often") or new.aggs or new.group_by):
        return _that_row(frame, new, focus.members.get(own, []))
    members = {name: values for name, values in focus.members.items() if name != own or not new.has("count")}
    is_of_all = (
        new.has("all_time")
        or (_picked_a_row(frame) and new.has("that"))
        or (new.has("count") and new.aggs == [Agg.SUM])
    )
    if _picked_a_row(frame) and not (new.has("that", "possessed", "same_time") or new.shown):
        members = {}  # after the last spill, "how many this year?" is not of its location alone
    if new.has("noun") and (is_of_all or new.filters != new.names):  # "its open orders" are other rows than those
        periods = [] if is_of_the_present(new) else frame.periods
        frame = Frame(subject=frame.subject, filters=frame.names, periods=periods, wells=frame.wells)
    filters = [f for f in frame.filters if f.field not in members]
    filters += [Filter(field=name, values=list(values)) for name, values in members.items()]
    means_its_time = not focus.members or (new.has("same_time") and not frame.periods)
    periods = [focus.period] if focus.period and means_its_time else frame.periods
    cleared: dict[str, Any] = {"ranks": [], "pick": None, "which": [], "shown": [], "group_by": [], "thresholds": []}
    wells = members.get(frame.about.name_of(Entity.WELL), frame.wells)
    return frame.but(filters=filters, periods=periods, wells=wells, **cleared)


def _that_row(frame: Frame, new: Frame, numbers: list[str]) -> Frame:
    """The record by its number, where it has one; or else the same pick again."""
    if new.has("job"):
        raise Unclear("no_jobs")
    if len(numbers) == 1 or (numbers and "told_by" in frame.about.words):  # that tool tells only what it ranks
        return Frame(subject=frame.subject, filters=[Filter(field=frame.about.key[0], values=[*numbers])])
    by = frame.measures[0] if frame.measures else ""
    ranks = [rank.model_copy(update={"of_rows": True, "by": rank.by or by}) for rank in frame.ranks]
    return frame.but(which=[], ranks=ranks)
