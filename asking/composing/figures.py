"""Sentences for a result with one row: a count, a total, a share."""

from asking import site
from asking.composing.telling import Row, Telling
from core import formats
from core.phrases import listed
from domains.analyses.common import duration_text
from domains.catalog import Agg, Entity, Kind, Purpose, Role
from domains.query import Filter, Measure, Query, describe
from domains.query.figures import VOLUMES, effective_agg
from domains.query.spec import COUNT


def valued(telling: Telling, row: Row) -> list[Measure]:
    return [measure for measure in telling.query.measures if row.get(measure.column) is not None]


def with_label(telling: Telling, row: Row, measure: Measure) -> str:
    """ "25.6 hours" says what it is; "USD 400" and "12 bbl" need their label."""
    text, column = telling.value(row, measure.column), telling.table.column(measure.column)
    if measure.name == COUNT:
        return f"{text} {telling.things(row[COUNT], when=False, filters=_noun_flags(telling))}"
    field = telling.subject.by_name.get(measure.name)
    is_evident = (
        field
        and not measure.agg
        and (field.is_money or field.role == Role.DURATION)
        and field.name in telling.subject.summary
    )
    return (text if is_evident else f"{column.label} {text}") + time_of(telling, row, measure)


def _noun_flags(telling: Telling) -> list[Filter]:
    return [
        f for f in telling.query.filters if "noun" in telling.subject.words["fields"][f.field] and not f.alternatives
    ]


def time_of(telling: Telling, row: Row, measure: Measure) -> str:
    name = f"{measure.column}_at"
    return telling.say("on", when=telling.value(row, name)) if row.get(name) else ""


def tell_figures(telling: Telling) -> list[str]:
    """Rows are several only where currencies, tags or plans are kept apart."""
    rows = telling.table.rows
    if telling.query.share:
        return [_share(telling, row) for row in rows]
    measures = [m for m in telling.query.measures if any(row[m.column] is not None for row in rows)]
    if measures[0].name == COUNT:
        return _counted(telling, measures[1:])
    if measures[0].agg == Agg.DISTINCT:
        return [_distinct(telling, measures)]
    if produced := _produced(telling, measures):
        return [produced]
    text = _several(telling, measures) if measures[1:] else _single(telling, measures[0])
    return [text + _over_rows(telling, measures)]


def _labelled(telling: Telling, measure: Measure) -> str:
    return listed((with_label(telling, row, measure) for row in telling.table.rows), telling.lang)


def _counted(telling: Telling, others: list[Measure]) -> list[str]:
    count, lang = telling.table.matched, telling.lang
    text = there_are(telling, count)
    if others and count:
        key = "totalling" if all(not m.agg and m.name in telling.subject.summary for m in others) else "beside"
        text += telling.say(key, figures=listed((_labelled(telling, measure) for measure in others), lang))
    if not (step := telling.table.summary.get("step_seconds")):
        return [text]
    return [text, telling.say("lasting", step=duration_text(step, lang), length=duration_text(step * count, lang))]


def _distinct(telling: Telling, measures: list[Measure]) -> str:
    first, *others = measures
    count = telling.table.rows[0][first.column]
    members = describe.groups_noun(telling.subject, first.name, telling.lang, count)
    beside = "".join(telling.say("beside", figures=_labelled(telling, measure)) for measure in others)
    return telling.say("distinct", things=telling.things(), n=count, members=members) + beside


def _over_rows(telling: Telling, measures: list[Measure]) -> str:
    """How many rows a total or an average rests on."""
    is_of_one_row = measures[0].agg in (Agg.LATEST, Agg.MIN, Agg.MAX)
    if telling.subject.is_periodic or is_of_one_row or any(measure.name == COUNT for measure in measures):
        return ""
    count = telling.table.matched
    return telling.say("over_rows", n=count, noun=telling.things(count, when=False, filters=_noun_flags(telling)))


def _is_the_latest(telling: Telling, measure: Measure) -> bool:
    """It has a time of its own, so the span of the data is not told."""
    return measure.agg == Agg.LATEST and not telling.query.period


def _scope(telling: Telling, measure: Measure) -> str:
    return telling.narrowing() if _is_the_latest(telling, measure) else telling.scope()


def _several(telling: Telling, measures: list[Measure]) -> str:
    times = {time_of(telling, telling.table.rows[0], measure) for measure in measures}
    once = times.pop() if len(times) == 1 else ""  # the same day is said once
    figures = listed((_labelled(telling, measure).removesuffix(once) for measure in measures), telling.lang) + once
    if telling.subject.is_periodic:
        things = f"{telling.subject.label(telling.lang)} {_scope(telling, measures[0])}"
    else:
        things = telling.things(when=not _is_the_latest(telling, measures[0]))
    return telling.say("measures_were", things=things, figures=figures)


def _single(telling: Telling, measure: Measure) -> str:
    table, subject, field = telling.table, telling.subject, telling.subject.by_name.get(measure.name)
    value = listed((telling.value(row, measure.column) for row in table.rows), telling.lang)
    value += time_of(telling, table.rows[0], measure)
    label = table.column(measure.column).label
    if field and table.matched == 1 and not measure.agg:
        label = describe.field_label(subject, measure.name, telling.lang)  # one value is no average
    if subject.is_series or not field:
        scope = _scope(telling, measure) if subject.is_series else f"{telling.narrowing()} {telling.when()}"
        return telling.say("measure_was", label=label, scope=scope, value=value)
    if not measure.agg and field.aggregate == Agg.SUM and not label.startswith("total"):
        label = describe.say(telling.lang, "agg_sum", label=label)
    return telling.say(
        "measure_of", label=label, things=telling.things(when=not _is_the_latest(telling, measure)), value=value
    )


def there_are(telling: Telling, count: int) -> str:
    period = telling.query.period
    is_past = bool(period and period.end and period.end <= telling.caller.now) or (
        telling.subject.by_name.get(telling.subject.time, None) is not None
        and telling.subject.by_name[telling.subject.time].kind == Kind.TIME
    )
    return telling.say("there_were" if is_past else "there_are", n=count, things=telling.things(count))


def _produced(telling: Telling, measures: list[Measure]) -> str:
    """ "A12 produced 9.9 MMSCF of gas", where that is all there is to say."""
    subject, (row, *_) = telling.subject, telling.table.rows
    well = subject.name_of(Entity.WELL)
    wells = next((f for f in telling.query.filters if f.field == well and f.op == "in" and not f.among), None)
    fields = [subject.by_name.get(measure.name) for measure in measures]
    are_products = all(
        field
        and field.quantity in VOLUMES
        and field.role != Role.INJECTION
        and effective_agg(field, measure) == Agg.SUM
        for field, measure in zip(fields, measures, strict=True)
    )
    if subject.purpose != Purpose.OUTPUT or not wells or not are_products:
        return ""
    volumes = (
        telling.say("volume_of", volume=telling.value(row, m.column), product=subject.label(telling.lang, m.name))
        for m in measures
    )
    who = describe.values_text(wells, telling.lang)
    return telling.say("produced", who=who, volumes=listed(volumes, telling.lang), scope=telling.scope(skip=(well,)))


def _share(telling: Telling, row: Row) -> str:
    query, lang = telling.query, telling.lang
    name = query.measures[0].column
    part = listed((describe.filter_text(telling.subject, condition, lang) for condition in query.share), lang)
    is_a_rule = any(telling.subject.by_name[condition.field].kind == Kind.FLAG for condition in query.share)
    return telling.say(
        ("share_count" if name == COUNT else "share") if is_a_rule else "share_from",
        part=part,
        percent=formats.amount(row["share"], "%", lang),
        whole=telling.what(name),
        value=telling.value(row, name),
        total=telling.value(row, "whole"),
    )


def _falls_due_ahead(telling: Telling) -> bool:
    query, subject = telling.query, telling.subject
    if not (period := query.period) or subject.role_of(period.field or subject.time) != Role.DUE_DATE:
        return False
    is_of_rows = all(measure.name == COUNT for measure in query.measures) and not query.share
    says_which = any(subject.role_of(each.field) in (Role.STATUS, Role.UNFINISHED) for each in query.filters)
    return is_of_rows and not says_which and bool(period.last_day and period.last_day >= telling.caller.today)


def mixed_statuses(telling: Telling) -> list[str]:
    """An own table's open rows may have several statuses, and some of what falls due ahead may be done already."""
    query, subject = telling.query, telling.subject
    status, is_open = subject.name_of(Role.STATUS), Filter(field=subject.name_of(Role.UNFINISHED), values=[True])
    is_mixed = (subject.is_own and is_open in query.filters) or _falls_due_ahead(telling)
    if not (status and is_mixed) or query.group_by or query.compare_with or query.limit:
        return []
    chosen = {name: getattr(query, name) for name in ("subject", "filters", "period", "source", "fills_in")}
    rows = site.result(Query(measures=[Measure(name=COUNT)], group_by=[status], **chosen), telling.caller).rows
    told = (f"{row[status]} {formats.number(row[COUNT], telling.lang)}" for row in rows)
    return [telling.say("of_which", counts="; ".join(told))] if rows[1:] else []
