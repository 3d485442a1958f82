"""A query in words: what was understood, and how it was computed."""

import re
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from core import formats
from core.formats import Lang
from core.phrases import listed
from domains.catalog import Agg, Field, Kind, Purpose, Role, Subject
from domains.formulas.calculated import formula_of
from domains.formulas.syntax import as_shown
from domains.models.base import days_in_month
from domains.phrases import say
from domains.query.conditions import pattern_of
from domains.query.figures import VOLUMES, effective_agg
from domains.query.spec import COMPARISONS, COUNT, Filter, Measure, Period, Query, Term, is_bucket
from domains.units import Quantity, find_unit

MAX_VALUES_NAMED = 8
MAX_LIMITS_TOLD = 4


def days_text(first: date, last: date, lang: Lang) -> str:
    """5 September 2025, 7–13 September 2025, September 2025, Q3 2025 or 2025."""
    if first == last:
        return formats.day(first, lang)
    if first.day == 1 and last.day == days_in_month(last):
        months = (last.year - first.year) * 12 + last.month - first.month + 1
        if months == 1:
            return formats.month(first, lang)
        if months == 3 and first.month % 3 == 1:
            return say(lang, "quarter_of", quarter=first.month // 3 + 1, year=first.year)
        if months == 12 and first.month == 1:
            return say(lang, "year_of", year=first.year)
        return f"{formats.month(first, lang)} – {formats.month(last, lang)}"
    if (first.year, first.month) == (last.year, last.month):
        return f"{first.day}–{formats.day(last, lang)}"
    start = formats.day(first, lang)
    return f"{start.rpartition(' ')[0] if first.year == last.year else start} – {formats.day(last, lang)}"


def period_text(period: Period, lang: Lang, with_preposition: bool = False) -> str:
    first, last = period.first_day, period.last_day
    if period.is_whole_days:
        start, end = (formats.day(day, lang) if day else "" for day in (first, last))
        text = days_text(first, last, lang) if first and last else ""
    else:
        final = period.end and period.end - timedelta(seconds=1 if period.end.second or _has_seconds(period) else 60)
        start, end = (formats.moment(moment, lang) if moment else "" for moment in (period.start, final))
        same_day = final and first == last
        text = (
            start if start == end else f"{start}–{formats.clock(final)}" if final and same_day else f"{start} – {end}"
        )
    if not (start and end):
        return say(lang, "since", start=start) if start else say(lang, "until", end=end) if end else ""
    if not with_preposition:
        return text
    return say(lang, "on_day" if first == last else "over_days" if "–" in text else "during", text=text)


def _has_seconds(period: Period) -> bool:
    return bool(period.start and period.start.second)


def when_text(value: str, kind: str, lang: Lang, bucket: str = "") -> str:
    """A table's date, month or time, as people write it."""
    moment = datetime.fromisoformat(value)
    if kind == "time":
        return formats.moment(timezone.localtime(moment), lang)
    if bucket in ("quarter", "year"):
        return say(lang, f"{bucket}_of", quarter=moment.month // 3 + 1, year=moment.year)
    if bucket == "week":
        return say(lang, "week_of", day=formats.day(moment, lang))
    return formats.month(moment, lang) if kind == "month" else formats.day(moment, lang)


def group_label(subject: Subject, name: str, lang: Lang) -> str:
    if not is_bucket(name):
        return subject.label(lang, name)
    count, unit = re.findall(r"(\d*)(\D+)", name)[0]
    return f"{count} {say(lang, unit + 's')}" if count else say(lang, unit)


def groups_noun(subject: Subject, name: str, lang: Lang, count: float = 2) -> str:
    """What the groups are, when counted: days, wells, categories."""
    if subject.is_own and subject.key == (name,):
        return subject.noun(lang, count)
    label = group_label(subject, name, lang)
    if lang != "en" or count == 1:
        return label
    return re.sub(r"(?<![aeiou])y$", "ie", label) + ("es" if label.endswith("s") else "s")


def field_label(subject: Subject, name: str, lang: Lang) -> str:
    """A label that can stand alone: "gas production", where a column of the production table only needs "gas"."""
    label, field = subject.label(lang, name), subject.by_name.get(name)
    produced = (
        subject.purpose == Purpose.OUTPUT and field and field.quantity in VOLUMES and field.role != Role.INJECTION
    )
    return say(lang, "produced", label=label) if produced else label


def term_label(subject: Subject, term: Term, lang: Lang) -> str:
    rows = ", ".join(filter_text(subject, condition, lang) for condition in term.where)
    if term.name == COUNT:
        return rows or subject.noun(lang)
    return f"{subject.label(lang, term.name)} ({rows})" if rows else subject.label(lang, term.name)


def measure_label(subject: Subject, measure: Measure, lang: Lang) -> str:
    if measure.terms:
        over, under = (term_label(subject, term, lang) for term in measure.terms)
        return say(lang, "ratio_of", over=over, under=under)
    if measure.name == COUNT:
        return subject.noun(lang)
    label = field_label(subject, measure.name, lang)
    if not (field := subject.by_name.get(measure.name)):
        return label
    agg: str = effective_agg(field, measure)
    if agg == Agg.SUM == field.aggregate:
        return label
    if agg == Agg.MEAN and subject.is_periodic and field.aggregate == Agg.SUM:
        agg = "daily"
    elif field.is_time and agg in (Agg.MIN, Agg.MAX):
        agg = "first" if agg == Agg.MIN else "last"
    return say(lang, f"agg_{agg}", label=label)


def _other_figure(inner: Query, compared: str, lang: Lang) -> str:
    """ "The average per well in May", or "that of A12". Another measure than the one compared is spelt out."""
    subject, measure = inner.about, inner.measures[0]
    if compared not in (measure.name, measure.column) or inner.is_ranking or inner.rollup == Agg.COUNT:
        return f"({understood(inner, lang)})"
    agg = inner.rollup or (measure.agg if measure.column != compared else None)
    groups = [group_label(subject, name, lang) for name in inner.group_by]
    parts = [
        say(lang, f"agg_{agg}", label=say(lang, "figure"))
        if agg
        else say(lang, "figure" if groups or inner.filters else "overall")
    ]
    parts += [say(lang, "per_group", group=groups.pop())] if inner.rollup else []
    rows = [filter_text(subject, condition, lang) for condition in inner.filters]
    rows += [say(lang, "the_same", group=group) for group in groups]
    parts += [say(lang, "for_rows", rows=listed(rows, lang))] if rows else []
    parts += [period_text(inner.period, lang, with_preposition=True)] if inner.period else []
    return say(lang, "the_figure", figure=" ".join(parts))


def values_text(condition: Filter, lang: Lang, joiner: str = "standard") -> str:
    if condition.among:
        return say(lang, "among", query=understood(condition.among, lang))
    if condition.than:
        return _other_figure(condition.than, condition.field, lang)
    if condition.op == "time_of_day":
        start, end = (datetime.combine(date.max, time.fromisoformat(str(value))) for value in condition.values)
        return f"{start:%H:%M}–{end - timedelta(seconds=1):%H:%M}"
    quoted = "“{}”" if "contains" in condition.op else "{}"
    words = [quoted.format(v) if isinstance(v, str | bool) else formats.number(v, lang) for v in condition.values]
    if len(words) > MAX_VALUES_NAMED:
        words = [*words[: MAX_VALUES_NAMED - 1], say(lang, "more", n=len(words) - MAX_VALUES_NAMED + 1)]
    unit = find_unit(condition.unit or "", Quantity.DURATION)
    return f"{listed(words, lang, joiner)} {say(lang, unit.symbol) if unit else condition.unit or ''}".strip()


def says_what_it_is(field: Field, condition: Filter) -> bool:
    """A name or a record's number needs no label, unless it is a bare 30, or is another record's."""
    is_a_mere_column = field.own and field.kind == Kind.ID and not field.own.is_key
    is_bare = is_a_mere_column or (field.own and all(str(value).isdigit() for value in condition.values))
    return field.kind in (Kind.NAME, Kind.ID) and condition.op in ("in", "not_in") and not is_bare


def _limit_text(value: str, lang: Lang) -> str:
    moment = datetime.fromisoformat(value)
    local = timezone.localtime(moment) if timezone.is_aware(moment) else moment
    return formats.moment(local, lang) if ":" in value else formats.day(local, lang)


def filter_text(subject: Subject, condition: Filter, lang: Lang, label: str = "") -> str:
    field = subject.by_name.get(condition.field)
    label = label or subject.label(lang, condition.field)
    if field and field.kind == Kind.FLAG:
        text = label if (condition.values == [True]) == (condition.op == "in") else say(lang, "negated", label=label)
    elif field and says_what_it_is(field, condition) and not condition.among:
        text = values_text(condition, lang)
        text = text if condition.op == "in" else say(lang, "except", values=text)
    elif field and field.is_time and condition.op in COMPARISONS:
        text = say(lang, f"date_{condition.op}", label=label, when=_limit_text(str(condition.values[0]), lang))
    elif "like" in condition.op:
        patterns = (pattern_of(str(value)) for value in condition.values)
        text = listed((say(lang, f"like_{how}", label=label, text=part) for how, part in patterns), lang, "or")
        text = text if condition.op == "like" else say(lang, "negated", label=f"({text})")
    else:
        if subject.words["fields"].get(condition.field, {}).get("is_ungrouped"):  # 1995, not 1,995
            condition = condition.model_copy(update={"values": [str(v).removesuffix(".0") for v in condition.values]})
        says_itself = condition.op == "in" and all(str(v).casefold().startswith(f"{label} ") for v in condition.values)
        text = say(
            lang, f"op_{condition.op}", label="" if says_itself else label, values=values_text(condition, lang, "or")
        ).strip()
    return listed([text, *(filter_text(subject, other, lang) for other in condition.alternatives)], lang, "or")


def having_text(query: Query, condition: Filter, lang: Lang) -> str:
    measure = next(measure for measure in query.measures if measure.column == condition.field)
    if condition.than and condition.than.period == query.period:  # which is said once
        condition = condition.model_copy(update={"than": condition.than.but(period=None)})
    if (
        (ratio := query.about.ratio_by_name.get(measure.name))
        and ratio.unit == "%"
        and query.about.is_own
        and condition.values
    ):
        return f"{filter_text(query.about, condition, lang)}%"
    return filter_text(query.about, condition, lang, measure_label(query.about, measure, lang))


def limits_notes(query: Query, lang: Lang) -> list[str]:
    """The figures that a resolved query compared with, where they are few enough to tell."""
    notes = []
    for condition in (*query.filters, *query.share, *query.having):
        if condition.than and len(condition.limits) <= MAX_LIMITS_TOLD:
            figures = (
                " ".join(
                    [
                        *(str(group[key]) for key in condition.than.result_keys),
                        formats.amount(float(limit.values[0]), limit.unit or "", lang),
                    ]
                )
                for group, limit in condition.limits
            )
            notes.append(say(lang, "compared_with", figures="; ".join(figures)))
    return notes


def understood(query: Query, lang: Lang) -> str:
    subject = query.about
    what = [measure_label(subject, measure, lang) for measure in query.measures]
    if not subject.is_periodic and subject.noun(lang) not in what:
        what.insert(0, subject.noun(lang))
    parts = [", ".join(what) or subject.label(lang), *(filter_text(subject, f, lang) for f in query.filters)]
    if len(query.behind) == 1:
        parts[0] = say(lang, "behind", records=parts[0], query=understood(query.behind[0], lang))
    if query.share:
        parts.append(say(lang, "share_of", part=", ".join(filter_text(subject, f, lang) for f in query.share)))
    if query.group_by:
        groups = say(lang, "by", groups=", ".join(group_label(subject, name, lang) for name in query.group_by))
        parts.append(
            say(lang, f"agg_{query.rollup}", label=groups) if query.rollup not in (None, Agg.COUNT) else groups
        )
    parts += [having_text(query, condition, lang) for condition in query.having]
    if query.order and query.is_ranking:
        by_field = not query.measures
        is_top = subject.is_top_first(query.order.by, query.order.descending) if by_field else query.order.descending
        rank = say(lang, "top" if is_top else "bottom", n=query.limit)
        if query.limit_per:
            rank = say(lang, "in_each", rank=rank, group=group_label(subject, query.limit_per, lang))
        parts.append(
            say(lang, "ordered_by", rank=rank, label=subject.label(lang, query.order.by)) if by_field else rank
        )
    if query.period and (query.period.start or query.period.end or query.compare_with):
        periods = say(lang, "versus").join(period_text(p, lang) for p in (query.period, *query.compare_with))
        parts.append(f"{subject.label(lang, query.period.field)} {periods}" if query.period.field else periods)
        if event := query.period.of_event:
            parts.append(say(lang, "counted_from", query=understood(event, lang)))
    elif query.period and query.period.field and query.bucket:
        parts.append(subject.label(lang, query.period.field))
    if units := dict.fromkeys(m.unit for m in (*query.measures, *query.show) if m.unit):
        parts.append(say(lang, "in_unit", unit=", ".join(units)))
    if query.source:
        parts.append(say(lang, "given_by", source=query.source))
    return " · ".join(parts)


def method(query: Query, matched: int, lang: Lang) -> str:
    subject, steps = query.about, []
    noun = subject.noun(lang, matched)
    for measure in query.measures:
        field, ratio = subject.by_name.get(measure.name), subject.ratio_by_name.get(measure.name)
        label = subject.label(lang, measure.name) if field or ratio else ""
        if formula := formula_of(field or ratio):
            steps.append(f"{label} = {as_shown(formula.text, subject, lang)}")
            if ratio:
                continue
        if ratio:
            over, under = (
                subject.noun(lang) if n == COUNT else subject.label(lang, n) for n in (ratio.over, ratio.under)
            )
            over += f" ({subject.label(lang, ratio.where)})" if ratio.where else ""
            steps.append(say(lang, "method_ratio", label=label, over=over, under=under))
        elif measure.terms:
            over, under = (term_label(subject, term, lang) for term in measure.terms)
            steps.append(say(lang, "method_ratio", label=say(lang, "the_ratio"), over=over, under=under))
        elif not field:
            steps.append(say(lang, "method_count"))
        elif (agg := effective_agg(field, measure)) == Agg.MEAN and subject.is_periodic and field.aggregate == Agg.SUM:
            steps.append(say(lang, "method_daily", label=label))
        else:
            steps.append(say(lang, f"agg_{agg}", label=label))
        if field and field.zero_is_missing:
            steps.append(say(lang, "method_zero", label=label))
    if not steps:
        return say(lang, "method_rows", n=matched, noun=noun)
    if query.period:
        steps.append(say(lang, "method_period", field=subject.label(lang, query.period.field or subject.time)))
    return say(lang, "method", n=matched, noun=noun, steps="; ".join(steps))
