"""A comparison with other rows: "above the field's average", "more gas than A12", "over last month's maximum"."""

from collections.abc import Iterator
from typing import Any

from asking import site
from asking.grammar.constructions.sentence import Sentence, combined
from asking.grammar.frames import Frame, Unclear
from asking.grammar.reading import Reading
from asking.tagging.tags import Sense, Tag
from domains.catalog import Agg, Entity, Purpose, Role
from domains.query import Filter, Measure, Query
from domains.query.spec import COUNT, is_bucket


def read(sentence: Sentence) -> Reading | None:
    for joint, comparative in _joints(sentence):
        left = [i for i in sentence.before(joint.end) if i not in comparative]
        right = sentence.after(joint.end)
        subject = sentence.reader.best_reading([i for i in (*left, *right) if not joint.start <= i < joint.end]).subject
        if joint.sense.field and joint.sense.field not in subject.words["fields"]:
            continue  # "more expensive than", as another subject reads it
        other = sentence.read(right, subject) if subject.purpose != Purpose.PLANS else None
        main = other and sentence.read(left, subject, joint)
        if other and any(
            tag.start in right and subject.entity_of(tag.sense.field) == Entity.FIELD for tag in sentence.tags("field")
        ):
            other.frame.shown.append(subject.name_of(Entity.FIELD))  # "the field average"
        if main and other and _picks_by_comparison(main.frame, other.frame):
            _compare(sentence, main.frame, other.frame, joint.sense)
            return combined(main, other)
    return None


def _joints(sentence: Sentence) -> Iterator[tuple[Tag, range]]:
    """Each "above" or "more than", and each "than" with the "more" or "less" that stands earlier."""
    for tag in sentence.tags("gt", "gte", "lt", "lte"):
        is_before_a_number = any(number.start == tag.end for number in sentence.tags("number", "zero"))
        if not is_before_a_number and sentence.tagged.tokens[tag.start].text not in ("top", "past", "up"):
            yield tag, range(0)
    for than in sentence.find("than"):
        for words, op in (("more", "gt"), ("less", "lt")):
            for comparative in (each for each in sentence.find(words) if each.stop <= than.start):
                yield Tag(than.start, than.stop, Sense(op)), comparative  # type: ignore[arg-type]


def _groups(frame: Frame) -> list[str]:
    """What is asked for, unless that is the rows themselves."""
    subject, asked = frame.about, filter(None, (*frame.which, frame.count_of, *frame.shown))
    named = [name for name in asked if is_bucket(name) or subject.by_name[name].is_dimension]
    return [name for name in named if (name,) != subject.key]


def _aggregate(other: Frame) -> Agg | None:
    extremes = (Agg.MAX if rank.descending else Agg.MIN for rank in other.ranks)
    return next((agg for agg in (*extremes, *other.aggs) if agg != Agg.SUM), None)


def _rival(frame: Frame, other: Frame) -> str:
    """The "oil" of "more water than oil": another measure of the same groups."""
    is_another = frame.measures and other.filled - {"periods"} == {"measures"} and len(other.measures) == 1
    return other.measures[0] if is_another and other.measures[0] not in frame.measures else ""


def _picks_by_comparison(frame: Frame, other: Frame) -> bool:
    """ "Did A12 make more than B07?" picks nothing out. It sets two figures side by side."""
    if frame.ranks or other.thresholds or other.pick or other.share or not set(other.which) <= {*frame.which, "day"}:
        return False
    asks_for_rows = frame.has("when", "often", "count", "list", "noun", "weak_noun") or not frame.about.is_series
    if _aggregate(other) or (len(other.about.key) == 1 and other.named(other.about.key[0])):
        return bool(_groups(frame) or asks_for_rows)
    return bool(_groups(frame) and (other.filters or _rival(frame, other) or (other.periods and frame.periods)))


def _compare(sentence: Sentence, frame: Frame, other: Frame, joint: Sense) -> None:
    subject, op = frame.about, joint.kind
    is_of_groups = subject.is_periodic or bool(_groups(frame))
    counts = frame.has("weak_noun") and not frame.units and not subject.is_series
    name = joint.field or next(iter((*frame.measures[-1:], *other.measures)), COUNT if counts and is_of_groups else "")
    frame.measures = frame.measures or ([name] if name not in ("", COUNT) and is_of_groups else [])
    frame.cues -= {"compare"}
    if _aggregate(other) not in (Agg.MAX, Agg.MIN) and not frame.periods:  # nothing is above its own period's maximum
        frame.periods = other.periods
    if (
        len(frame.periods) > 1
        or len(other.periods) > 1
        or not set(other.measures) <= {name, *frame.measures, _rival(frame, other)}
    ):
        raise Unclear("cannot_combine")
    if is_of_groups:
        frame.thresholds.append(Filter(field=name, op=op, values=[0]))  # to see which groups and measure it takes
        inner = _for_groups(sentence, frame, other)
        frame.thresholds[-1] = Filter(field=name, op=op, than=inner)
        return
    usual = subject.field_with(Role.VALUE, *([Role.DURATION] if subject.exceptions else []), Role.COST, Role.DURATION)
    if not (name := name or (usual.name if usual else "")):
        raise Unclear("cannot_combine")
    rows = _rows(frame, other) if _aggregate(other) else {"subject": subject.name, "filters": other.filters}
    inner = Query(measures=[Measure(name=name, agg=_aggregate(other) or Agg.MAX)], **rows)
    frame.filters.append(Filter(field=name, op=op, than=inner))
    frame.measures = [] if frame.measures == [name] and not frame.aggs else frame.measures


def _rows(frame: Frame, other: Frame) -> dict[str, Any]:
    """The other rows are like the question's own, but for the names and the period that they are given."""
    subject = frame.about
    has_own_names = other.asks_for(Entity.FIELD) or any(subject.entity_of(f.field) for f in other.filters)
    replaced = {f.field for f in other.filters} | {f.field for f in frame.names if has_own_names}
    if other.names:
        replaced |= {
            f.field for f in frame.filters if "__" in subject.by_name[f.field].attr
        }  # the well's field or type
    filters = [*(f for f in frame.filters if f.field not in replaced), *other.filters]
    return {"subject": subject.name, "filters": filters, "period": next(iter((*other.periods, *frame.periods)), None)}


def _for_groups(sentence: Sentence, frame: Frame, other: Frame) -> Query:
    subject, agg, field = frame.about, _aggregate(other), frame.about.name_of(Entity.FIELD)
    is_its_own = other.has("that", "possessed") and not (frame.names or other.filters or other.asks_for(Entity.FIELD))
    if is_its_own and agg == Agg.MEAN:
        frame.aggs, agg = [agg], None
    is_not_over = any(period.end and period.end > sentence.caller.now for period in frame.periods)
    if subject.is_periodic and is_not_over and not (agg or frame.aggs) and other.periods not in ([], frame.periods):
        frame.aggs = [Agg.MEAN]  # half a month's total is below nearly any whole month's
    is_by_field = other.asks_for(Entity.FIELD) and not frame.named(field) and not other.named(field)
    if is_by_field and frame.asks_for(Entity.WELL) and len(site.values(subject, field, sentence.caller)) > 1:
        frame.group_by, frame.which = [field, *frame.group_by], frame.which or _groups(frame)
    outer = sentence.query_for(frame)
    if not outer.having or (is_its_own and agg):
        raise Unclear("cannot_combine")
    measure = next(each for each in outer.measures if each.column == outer.having[-1].field)
    inner = Query(measures=[measure], **_rows(frame, other))
    *wider, compared = outer.group_by
    if rival := _rival(frame, other):
        return inner.but(measures=[Measure(name=rival, agg=measure.agg)], group_by=outer.group_by)
    if is_its_own:
        return inner.but(group_by=outer.group_by, period=next(iter(other.periods), None))
    if not agg:  # a well's figure for the same day, or each well's own for another period
        is_each = is_bucket(compared) != bool(other.periods and other.periods != frame.periods)
        return inner.but(group_by=outer.group_by if is_each else wider)
    if agg == Agg.MEAN and (measure.name in subject.ratio_by_name or measure.terms):
        return inner.but(group_by=wider)  # an average ratio is that of the sums
    is_a_volume = subject.role_of(measure.name) in (Role.PRODUCT, Role.INJECTION) and not is_bucket(compared)
    having = [Filter(field=measure.column, op="gt", values=[0])] if is_a_volume else []  # gas wells make no oil
    return inner.but(group_by=outer.group_by, having=having, rollup=agg)
