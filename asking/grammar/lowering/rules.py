"""What a question means beyond its words, by the rules of docs/asking.md. Each rule gives a frame for a frame."""

from asking import site
from asking.grammar.frames import Frame, Rank, Unclear
from asking.grammar.lowering.prices import each_item_apart
from asking.tagging.dates import calendar_unit
from core.caller import Caller
from domains.catalog import SUBJECTS, Entity, Purpose, Role, Shape, Subject
from domains.query import Filter, Period, Query
from domains.query.spec import CALENDAR_BUCKETS, COMPARISONS
from domains.units import Quantity

_OUT_OF_REACH = 20  # times the largest amount


def as_meant(frame: Frame, caller: Caller) -> Frame:
    _refuse_two_kinds_at_once(frame)
    for rule in (
        _current_depth,
        _causes_of_downtime,
        _causes_of_a_ratio,
        _on_the_latest_day,
        _any_product,
        _worst_producer,
        _only_its_producers,
        _really_happened,
        _could_have_been,
        _currency_of_a_limit,
        each_item_apart,
    ):
        frame = rule(frame, caller) or frame
    return frame


def with_the_present(frame: Frame, caller: Caller) -> Frame:
    """ "Compared to last week" sets this week beside it."""
    if not frame.has("baseline") or len(frame.periods) != 1:
        return frame
    (last,) = frame.periods
    for unit in CALENDAR_BUCKETS:
        if calendar_unit(unit, caller.today, -1) == (last.first_day, last.last_day):
            present = Period.of_days(*calendar_unit(unit, caller.today)).model_copy(update={"field": last.field})
            return frame.but(periods=[last, present], cues=frame.cues - {"baseline"})
    return frame


def _refuse_two_kinds_at_once(frame: Frame) -> None:
    """No row is both NPT and a workover, so the 0 of "the NPT of the workover" would mislead."""
    subject, kinds = frame.about, frame.named(Role.KIND)
    if not kinds or Filter(field=subject.exceptions, values=[True]) not in frame.filters:
        return
    meanings = site.meanings(subject.by_name[subject.name_of(Role.KIND)].scale)
    if all(meanings.of(kind) != "npt" for kind in kinds):
        raise Unclear("cannot_combine")


def _current_depth(frame: Frame, caller: Caller) -> Frame | None:
    """A well that is being drilled has no total depth yet, and its depth is its latest event's."""
    depth, wells = frame.about.name_of(Role.DEPTH), frame.named(Entity.WELL)
    if frame.about.lists != Entity.WELL or frame.measures != [depth] or len(wells) != 1 or frame.filters[1:]:
        return None
    if frame.periods or frame.shown:
        return None
    for log in SUBJECTS.values():
        well, reached = log.name_of(Entity.WELL), log.name_of(Role.DEPTH)
        if log.shape == Shape.LOG and well and reached and site.may_read(caller.user, log):
            filters = [Filter(field=well, values=[*wells]), Filter(field=reached, op="present")]
            total = Query(subject=frame.subject, filters=[*frame.filters, Filter(field=depth, op="present")])
            if not site.exists(total, caller) and site.exists(Query(subject=log.name, filters=filters), caller):
                pick = Rank(descending=True)
                return frame.but(subject=log.name, filters=filters, measures=[reached], pick=pick, aggs=[], ranks=[])
    return None


def _causes_of_downtime(frame: Frame, caller: Caller) -> Frame | None:
    """Why a well was off stream is recorded with its losses."""
    losses = next((subject for subject in SUBJECTS.values() if subject.purpose == Purpose.LOSSES), None)
    if not losses or not asks_why_it_was_down(frame):
        return None
    filters = [
        f.model_copy(update={"field": losses.name_of(e)})
        for f in frame.filters
        if (e := frame.about.entity_of(f.field))
    ]
    if len(filters) < len(frame.filters) or frame.thresholds or frame.ranks:
        raise Unclear("cannot_combine")
    hours, cause = losses.name_of(Role.DURATION), losses.name_of(Role.CAUSE)
    if _stopped_earlier(frame, losses, filters, caller):
        before = [Period(end=frame.periods[0].end)]
        return Frame(subject=losses.name, filters=filters, periods=before, pick=Rank(descending=True), shown=[cause])
    return Frame(
        subject=losses.name, filters=filters, periods=frame.periods, measures=[hours], group_by=[cause], cues={"why"}
    )


def _stopped_earlier(frame: Frame, losses: Subject, filters: list[Filter], caller: Caller) -> bool:
    """One well was off for all of the period, in which no loss began: the cause is that of its last loss."""
    if len(frame.named(Entity.WELL)) != 1 or len(frame.periods) != 1 or not frame.periods[0].start:
        return False
    period, ran = frame.periods[0], Filter(field=frame.about.name_of(Role.TIME_ON), op="gt", values=[0])
    on_stream = Query(subject=frame.subject, filters=[*frame.filters, ran], period=period)
    lost = Query(subject=losses.name, filters=filters, period=period)
    return not site.exists(on_stream, caller) and not site.exists(lost, caller)


def asks_why_it_was_down(frame: Frame) -> bool:
    """A low uptime has the same causes."""
    subject = frame.about
    names = [ratio.over if (ratio := subject.ratio_by_name.get(name)) else name for name in frame.measures]
    return frame.has("why") and list(map(subject.role_of, names)) in ([Role.TIME_OFF], [Role.TIME_ON])


def _causes_of_a_ratio(frame: Frame, caller: Caller) -> Frame | None:
    """Every cause's rows are all NPT, so the breakdown of an NPT share is each cause's part of those hours."""
    subject = frame.about
    ratio = subject.ratio_by_name.get(frame.measures[0]) if len(frame.measures) == 1 else None
    groups = [*frame.group_by, *frame.which]
    is_by_cause = subject.name_of(Role.CAUSE) in groups or (not groups and frame.has("split", "why"))
    if not ratio or not ratio.where or ratio.where != subject.exceptions or not is_by_cause:
        return None
    filters = [*(f for f in frame.filters if f.field != ratio.where), Filter(field=ratio.where, values=[True])]
    return frame.but(measures=[ratio.over], filters=filters, cues=frame.cues | {"share"})


def _on_the_latest_day(frame: Frame, caller: Caller) -> Frame | None:
    """ "Which wells are above 80% water cut now?" judges each by the latest figures, and not by all its history."""
    if not (frame.about.is_periodic and frame.has("current")) or frame.periods or frame.pick:
        return None
    judges = frame.filled & {"thresholds", "ranks", "count_of"} or frame.has("none")
    is_by_place = any(frame.about.entity_of(name) in (Entity.FIELD, Entity.AREA) for name in frame.group_by)
    if not (is_by_place or (judges and frame.asks_for(Entity.WELL, Entity.FIELD))):
        return None
    latest = site.latest_period(Query(subject=frame.subject, filters=frame.filters), caller)
    return frame.but(periods=[latest], cues=frame.cues - {"current"}) if latest else None


def _any_product(frame: Frame, caller: Caller) -> Frame | None:
    """Whether a well produced is a matter of its oil and its gas together, where some wells make only gas."""
    subject = frame.about
    both = next((field.name for field in subject.fields if field.quantity == Quantity.EQUIVALENT), "")
    is_unnamed = not frame.filled & {"measures", "units", "ranks", "pick", "aggs", "group_by"}
    if any(threshold.field or threshold.values != [0] for threshold in frame.thresholds):
        return None
    asks_whether = frame.has("none") or frame.thresholds or (frame.has("noun") and (frame.which or frame.count_of))
    if not (both and is_unnamed and asks_whether and frame.asks_for(Entity.WELL)):
        return None
    first = subject.summary[0]
    if not site.is_recorded(subject, first, caller):
        return None
    no_oil = Filter(field=first, values=[0], unit="Sm3", alternatives=[Filter(field=first, op="missing")])
    only_gas = Query(subject=subject.name, filters=[*frame.filters, no_oil, Filter(field=both, op="gt", values=[0])])
    return frame.but(measures=[both]) if site.exists(only_gas, caller) else None


def _worst_producer(frame: Frame, caller: Caller) -> Frame | None:
    """With no product named the measure is oil, of which an injector or a gas field makes none."""
    is_unnamed = frame.about.purpose == Purpose.OUTPUT and not (frame.measures or frame.units or frame.thresholds)
    seeks_the_lowest = [(rank.descending, rank.by) for rank in frame.ranks] == [(False, "")]
    if not (is_unnamed and seeks_the_lowest and frame.asks_for(Entity.WELL, Entity.FIELD)):
        return None
    return frame.but(thresholds=[Filter(field="", op="gt", values=[0])])


def _only_its_producers(frame: Frame, caller: Caller) -> Frame | None:
    """The least oil is not an injector's. A producer that was shut in is still ranked, at 0."""
    subject, kind = frame.about, frame.about.name_of(Role.WELL_KIND)
    seeks_the_lowest = [rank.descending for rank in frame.ranks] == [False] and frame.ranks[0].limit
    if not (subject.purpose == Purpose.OUTPUT and kind and seeks_the_lowest and frame.asks_for(Entity.WELL)):
        return None
    says_which = frame.wells or frame.thresholds or any(f.field == kind for f in frame.filters)
    is_a_product = len(frame.measures) == 1 and frame.measures[0] in subject.summary
    if says_which or not is_a_product or frame.periods[1:] or not site.is_recorded(subject, frame.measures[0], caller):
        return None

    def has_rows(name: str, *filters: Filter) -> bool:
        conditions = [Filter(field=kind, values=[name]), *filters]
        period = next(iter(frame.periods), None)
        return site.exists(Query(subject=subject.name, filters=conditions, period=period), caller)

    ranked = [name for name in site.values(subject, kind, caller) if has_rows(name, *frame.filters)]
    others = [name for name in ranked if not has_rows(name, Filter(field=frame.measures[0], op="gt", values=[0]))]
    if not others or others == ranked:
        return None
    return frame.but(filters=[*frame.filters, Filter(field=kind, op="not_in", values=[*others])])


def _really_happened(frame: Frame, caller: Caller) -> Frame | None:
    """The last time that something was done leaves out what was cancelled, or is still to be done."""
    subject, pick = frame.about, frame.pick
    done, happened = subject.name_of(Role.DONE_DATE), _happened(subject)
    if not (done and happened and _asks_for_the_last_time(frame)):
        return None
    status = subject.name_of(Role.STATUS)
    others = [f for f in frame.filters if f != happened]
    says_which = any(f.field in (status, *subject.key) or subject.by_name[f.field].needs for f in others)
    if says_which or not site.is_recorded(subject, happened.field, caller):
        return None
    if pick and not pick.by and subject.name_of(Role.FINISHED) and site.is_recorded(subject, done, caller):
        pick = pick.model_copy(update={"by": done})
    return frame.but(filters=[*others, happened], pick=pick)


def _could_have_been(frame: Frame, caller: Caller) -> Frame | None:
    """Work that was cancelled, or is not due yet, did not fail to be on time. The ratio says which rows could be."""
    denied = {f.field for f in (*frame.filters, *frame.share) if f.values == [False]}
    names = [r.within for r in frame.about.ratios if r.within and r.where in denied]
    among = [Filter(field=name, values=[True]) for name in names if not frame.named(name)]
    is_of_one_record = any(f.field in frame.about.key for f in frame.names)
    return frame.but(filters=[*frame.filters, *among]) if among and not is_of_one_record else None


def _asks_for_the_last_time(frame: Frame) -> bool:
    """As opposed to the newest row, whatever became of it."""
    pick = frame.pick
    is_the_latest = pick and pick.descending and frame.about.role_of(pick.by) != Role.DUE_DATE
    return frame.has("since_last") or bool(is_the_latest and (frame.has("when", "last_time") or frame.named(Role.KIND)))


def _happened(subject: Subject) -> Filter | None:
    """Work has happened once it is finished. An order was placed even if it has not come, unless it was cancelled."""
    if finished := subject.name_of(Role.FINISHED):
        return Filter(field=finished, values=[True])
    return Filter(field=subject.mention, values=[False]) if subject.mention else None


def _currency_of_a_limit(frame: Frame, caller: Caller) -> Frame | None:
    """ "Above a billion" is not in the site's currency where none of its amounts comes near, and another's do."""
    subject, currency = frame.about, frame.about.name_of(Role.CURRENCY)
    amount = subject.name_of(Role.COST)

    def bare(conditions: list[Filter]) -> list[Filter]:
        return [f for f in conditions if f.field == amount and f.op in COMPARISONS and f.values and not f.unit]

    if not (currency and bare([*frame.filters, *frame.thresholds])) or frame.units:
        return None
    frame = frame.but()
    limits = bare([*frame.filters, *frame.thresholds])
    near = max(float(limit.values[0]) for limit in limits) / _OUT_OF_REACH

    def comes_near(code: str) -> bool:
        condition = Filter(field=amount, op="gt", values=[near], unit=code)
        return site.exists(Query(subject=subject.name, filters=[condition]), caller)

    meant = frame.named(currency) or list(filter(comes_near, site.values(subject, currency, caller)))
    if len(meant) != 1 or meant == [site.currency()]:
        return None
    for limit in limits:
        limit.unit = meant[0]
    return frame
