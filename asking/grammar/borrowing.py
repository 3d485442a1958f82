"""Giving a frame the names and the period that it lacks, from the clause or the turn beside it."""

from asking import site
from asking.cues import Cue
from asking.grammar.followups import Focus, from_the_same_start, is_of_the_present
from asking.grammar.frames import Frame, Rank, Unclear
from asking.tagging.directory import Directory
from asking.tagging.linked import carried
from asking.tagging.names import filter_for, standing_for
from core.caller import Caller
from domains.catalog import Entity, Kind, Role
from domains.query import Filter, Period

_ASKS_NOTHING_ELSE: set[Cue] = {"follow", "that", "possessed", "of", "noun", "weak_noun", "amount", "rate", "show"}


def borrow(frame: Frame, source: Frame, known: Directory, caller: Caller, focus: Focus | None = None) -> Frame:
    """`focus` is what the source's answer picked out, and stands in for the names that it was asked about."""
    stands_today = focus is not None and is_of_the_present(frame)
    periods = [from_the_same_start(period, source) for period in frame.periods] if focus else frame.periods
    frame, focus = frame.but(periods=periods), focus or Focus()
    if not frame.names:
        _borrow_names(frame, source, known, caller, focus)
        frame.filters += [] if focus.members else _exceptions(frame, source, known, caller)
    is_related = frame.about.words.get("borrows") == source.subject
    if frame.has("follow", "that") and is_related and not frame.measures:
        frame.measures = [name for name in source.measures if name in frame.about.by_name]  # "oil in May", "vs target"
    if frame.has("follow") and is_related and not frame.filled & {"group_by", "which", "ranks", "aggs"}:
        frame.group_by = [name for name in source.group_by if frame.about.entity_of(name) and not frame.named(name)]
    if frame.has("follow") and frame.about is not source.about and frame.filters == frame.names:
        frame.filters += _same_state(frame, source)
    has_a_time = frame.about.time and Entity.WELL not in (frame.about.lists, source.about.lists)
    if has_a_time and not frame.periods and not (frame.has("all_time", "current") or stands_today or _refers(frame)):
        means_the_picked_time = (frame.has("same_time") and not source.periods) or not focus.members
        periods = [focus.period] if focus.period and means_the_picked_time else source.periods
        frame.periods = [_fitted(period, frame, source) for period in periods]
        if not frame.periods:
            _borrow_the_latest(frame, source)
    return frame


def _borrow_the_latest(frame: Frame, source: Frame) -> None:
    """After the latest of one thing, "and the pressure?" or "and the work order?" asks for the latest too."""
    is_bare = frame.filled <= {"filters", "wells", "pooled", "measures", "units", "shown"}
    is_of_now = (source.has("current") and source.about.is_series) or source.analysis.startswith("latest")
    is_of_the_latest = is_of_now or (source.pick and source.pick.descending)
    if not (is_of_the_latest and is_bare and frame.has("follow") and frame.cues <= _ASKS_NOTHING_ELSE):
        return
    if frame.about.is_series:
        frame.pick = Rank(descending=True)
    elif not (source.measures or frame.measures or source.about.is_series or frame.has("that", "possessed", "amount")):
        frame.pick = source.pick


def _refers(frame: Frame) -> bool:
    """The rows that refer to a record are all its own, whatever their dates."""
    return any(frame.about.by_name[condition.field].refers_to for condition in frame.filters)


def _same_state(frame: Frame, source: Frame) -> list[Filter]:
    """After "late orders", "and work orders?" asks for the late ones."""
    roles = {source.about.role_of(f.field) for f in source.filters if f.values == [True]}
    names = [frame.about.name_of(role) for role in (Role.OVERDUE, Role.UNFINISHED) if role in roles]
    is_bare = frame.filled <= {"filters", "periods", "wells", "pooled"}
    return [Filter(field=name, values=[True]) for name in names if name and is_bare]


def _borrow_names(frame: Frame, source: Frame, known: Directory, caller: Caller, focus: Focus) -> None:
    subject = frame.about
    members = focus.members or {f.field: list(map(str, f.values)) for f in source.filters if f.op == "in" and f.values}
    referring = next((field for field in subject.fields if field.refers_to == source.subject), None)
    if referring and (numbers := members.get(source.about.key[0])):  # an incident's actions
        frame.filters.append(Filter(field=referring.name, values=list(numbers)))
        return
    named = {entity: values for name, values in members.items() if (entity := source.about.entity_of(name))}
    kept = [well for well in source.wells if well not in _wells_left_out(source)]
    frame.wells = named.get(Entity.WELL) or ([] if focus.members else kept)
    for entity in (Entity.TAG, Entity.LOCATION, Entity.ASSET):
        if not frame.wells and entity in named and (entity == Entity.TAG or subject.field_for(Entity.WELL)):
            frame.wells = site.linked(caller.user, Entity.WELL, entity, named[entity])

    if shared := {subject.name_of(entity): entity for entity in named if _carries_over(entity, frame, source)}:
        frame.filters += [Filter(field=name, values=list(named[entity])) for name, entity in shared.items()]
        frame.pooled += [name for name, entity in shared.items() if source.about.name_of(entity) in source.pooled]
    elif frame.wells and not frame.which and (found := standing_for(tuple(frame.wells), subject, known)):
        name, values = found
        if not values and subject.is_series:
            raise Unclear("none_for_well", what=subject.label(caller.lang, name), well=frame.wells[0])
        frame.filters.append(filter_for(name, values, tuple(frame.wells)))
        frame.pooled += [name] if len(frame.wells) == 1 else []
    elif not frame.which and (linked := next(filter(None, (carried(*e, subject, known) for e in named.items())), None)):
        frame.filters.append(Filter(field=linked[0], values=list(linked[1])))  # a field's locations, a tag's asset
        frame.pooled.append(linked[0])


def _left_out(frame: Frame) -> dict[Entity, list[str]]:
    entities = (frame.about.entity_of(f.field) for f in frame.filters if f.op == "not_in" and f.values)
    return {entity: frame.named(entity, "not_in") for entity in entities if entity}


def _wells_left_out(frame: Frame) -> list[str]:
    """`wells` holds those too, even where the subject knows them as locations or tags."""
    left_out = _left_out(frame)
    return left_out.get(Entity.WELL) or (frame.wells if left_out and not frame.names else [])


def _exceptions(frame: Frame, source: Frame, known: Directory, caller: Caller) -> list[Filter]:
    """The names that the source leaves out, as this subject knows them."""
    subject, wells = frame.about, _wells_left_out(source)
    left_out = _left_out(source)
    for entity in (Entity.TAG, Entity.LOCATION, Entity.ASSET):
        if not wells and entity in left_out and not subject.name_of(entity):
            wells = site.linked(caller.user, Entity.WELL, entity, left_out[entity])
    left_out |= {Entity.WELL: wells} if wells else {}
    shared = [e for e in left_out if subject.name_of(e) and (e != Entity.AREA or subject is source.about)]
    found = {subject.name_of(entity): left_out[entity] for entity in shared}
    if wells and not found and (standing := standing_for(tuple(wells), subject, known)):
        found = {standing[0]: list(standing[1])}
    free = [name for name in found if found[name] and not frame.named(name, "not_in")]
    return [Filter(field=name, op="not_in", values=[*found[name]]) for name in free]


def _carries_over(entity: Entity, frame: Frame, source: Frame) -> bool:
    """A plant's areas are not the wells' areas, so an area holds only within its subject."""
    name = frame.about.name_of(entity)
    is_free = name and name not in (*frame.which, *frame.group_by) and not frame.named(name)
    return bool(is_free) and (entity != Entity.AREA or frame.about is source.about)


def _fitted(period: Period, frame: Frame, source: Frame) -> Period:
    """ "That day" is the whole day, and so is any time for records that are kept by date."""
    subject = frame.about
    is_by_day = frame.has("same_time") or subject.by_name[subject.time].kind == Kind.DATE
    if is_by_day and period.first_day and period.last_day:
        period = Period.of_days(period.first_day, period.last_day).model_copy(update={"field": period.field})
    return period if subject is source.about else period.model_copy(update={"field": None})
