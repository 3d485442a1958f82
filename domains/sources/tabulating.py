"""A comparison of two sources as a table, with its result in words."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

from core import formats
from core.access import visible
from core.formats import Lang
from core.phrases import listed, sentence
from core.refusals import Refusal
from domains.catalog import Field, Kind
from domains.journal.columns import columns_of
from domains.journal.ledger import pages
from domains.query import Chart, Column, Table, describe
from domains.query.links import admin_url
from domains.query.selection import iso
from domains.query.showing import Shown, column_type, has_own_units, shown_in
from domains.sources.comparison import Comparison
from domains.sources.disputes import Dispute
from domains.sources.margins import Margin
from domains.sources.telling import Pair, apart, difference, say

Row = dict[str, Any]
Tell = Callable[[Comparison, list[Row], list[Column]], list[str]]  # sentences on rows, given their key columns

_TOLD = 3  # rows or totals in the headline
_NAMED = 5
_BUCKETS: dict[str, Any] = {"day": "date", "week": "date", "month": "month", "quarter": "month", "year": "month"}


def table_of(comparison: Comparison, limit: int, margin: Margin | None) -> Table:
    """A row for each value that differs or, with groups, for each group whose figure does."""
    query, lang, totals = comparison.query, comparison.lang, comparison.figures([])
    by_group = not comparison.shared or (query.group_by and comparison.disputes)
    groups = comparison.figures(query.group_by) if by_group else []
    keys, rows, tell = _by_group(comparison, groups) if groups else _by_row(comparison)
    columns, details = [*keys, *_value_columns(comparison, rows)], []
    if margin and rows:
        rows, counted = _over(margin, rows, comparison)
        details.append(counted)
    details += tell(comparison, rows, keys) if rows else []
    told, verdict = [_total(comparison, pair) for pair in totals[:_TOLD]], _verdict(comparison)
    is_led_by_totals = (comparison.measures or not comparison.shared) and not query.group_by
    sentences = [*told, verdict, *details] if is_led_by_totals else [verdict, *details, *told]
    about = describe.understood(query if comparison.measures else query.but(measures=[]), lang)
    is_drawn = len(query.group_by) == len(totals) == 1 and groups and rows[1:]
    return Table(
        subject=query.subject,
        columns=columns,
        rows=rows[:limit],
        row_count=len(rows),
        matched=comparison.shared or sum(comparison.counts),
        understood=f"{comparison.say('understood')} · {about}",
        headline=" ".join(map(sentence, sentences)),
        method=comparison.say("method") if comparison.shared else "",
        notes=[*comparison.notes, *_left_out(comparison)],
        summary={
            "sources": [source.name for source in comparison.sources],
            "differing_rows": len({dispute.row_id for dispute in comparison.disputes}),
            "totals": [{"column": pair.column, **_figures_of(pair)} for pair in totals],
        },
        admin_url=admin_url(comparison.listing, comparison.caller),
        chart=Chart(kind="bar", x=columns[0].name, y=["difference"]) if is_drawn else None,
    )


def _over(margin: Margin, rows: list[Row], comparison: Comparison) -> tuple[list[Row], str]:
    """The rows that pass it, and how many they are in words."""
    size = formats.amount(margin.value, margin.unit, comparison.lang)
    if (unfit := sum(margin.size_of(row) is None for row in rows)) == len(rows):
        raise Refusal(comparison.say("unfit_margin", margin=size))
    if unfit:
        comparison.notes.append(comparison.say("beside_margin", n=unfit))
    rows = list(filter(margin.is_passed_by, rows))
    return rows, comparison.say("over_margin" if rows else "none_over_margin", n=len(rows), margin=size)


def _verdict(comparison: Comparison) -> str:
    lang, disputes = comparison.lang, comparison.disputes
    if not comparison.shared:
        ours, theirs = (formats.number(count, lang) for count in comparison.counts)
        return comparison.say("totals_only", ours=ours, theirs=theirs)
    if not disputes:
        return comparison.say("agree", n=comparison.shared)
    fields = listed(dict.fromkeys(comparison.label(dispute.field.name) for dispute in disputes), lang)
    count = len({dispute.row_id for dispute in disputes})
    return comparison.say("disagree", n=count, shared=formats.number(comparison.shared, lang), fields=fields)


def _total(comparison: Comparison, pair: Pair) -> str:
    lang, query = comparison.lang, comparison.query
    when = describe.period_text(query.period, lang, with_preposition=True) if query.period else ""
    names = [*(describe.filter_text(query.about, condition, lang) for condition in query.filters), *pair.names]
    what = " ".join(filter(None, [pair.label, f"({', '.join(names)})" * bool(names), when]))
    ours, theirs = (formats.amount(figure, pair.unit, lang) for figure in (pair.ours, pair.theirs))
    if not pair.difference:
        return comparison.say("same_totals", what=what, ours=ours)
    has_share = pair.ours and pair.unit != "%"
    percent = f" ({formats.amount(abs(100 * pair.difference / pair.ours), '%', lang)})" if has_share else ""
    by = apart(pair.difference, pair.unit, lang)
    return comparison.say("totals", what=what, apart=by, percent=percent, ours=ours, theirs=theirs)


def _left_out(comparison: Comparison) -> list[str]:
    sides = zip(comparison.sources, comparison.sources[::-1], comparison.counts, strict=True)
    return [
        say(comparison.lang, "alone", n=count - comparison.shared, source=source, other=other)
        for source, other, count in sides
        if count > comparison.shared > 0
    ]


def _value_columns(comparison: Comparison, rows: list[Row]) -> list[Column]:
    type: Any = "number" if all(row["difference"] is not None for row in rows) else "text"
    labels = {"one": comparison.sources[0].name, "other": comparison.sources[1].name}
    return [
        Column(name="compared", label=comparison.say("column_field")),
        *(Column(name=name, label=label, type=type, unit_from="unit") for name, label in labels.items()),
        Column(name="difference", label=comparison.say("column_difference"), type="number", unit_from="unit"),
        Column(name="unit", label=comparison.say("column_unit")),
    ]


def _figures_of(pair: Pair) -> Row:
    return {"one": pair.ours, "other": pair.theirs, "difference": pair.difference, "unit": pair.unit}


def _by_group(comparison: Comparison, pairs: list[Pair]) -> tuple[list[Column], list[Row], Tell]:
    """The first measure's largest difference comes first."""
    names, subject, lang, first = comparison.query.group_by, comparison.subject, comparison.lang, pairs[0].column
    pairs = sorted((p for p in pairs if p.difference), key=lambda pair: (pair.column != first, -abs(pair.difference)))
    types = {name: "text" if name in subject.by_name else _BUCKETS.get(name, "time") for name in names}
    keys = [Column(name=name, label=describe.group_label(subject, name, lang), type=types[name]) for name in names]
    rows = [{**pair.group, "compared": pair.label, **_figures_of(pair)} for pair in pairs]
    return keys, rows, _tell_groups


def _tell_groups(comparison: Comparison, rows: list[Row], keys: list[Column]) -> list[str]:
    if not keys:
        return []
    lang, first, count = comparison.lang, rows[0], len({tuple(row[key.name] for key in keys) for row in rows})
    groups = describe.groups_noun(comparison.subject, keys[0].name, lang, count)
    by = apart(first["difference"], first["unit"], lang)
    return [comparison.say("in_groups", n=count, groups=groups, group=_title(first, keys, lang), apart=by)]


def _by_row(comparison: Comparison) -> tuple[list[Column], list[Row], Tell]:
    subject, scope = comparison.subject, comparison.selection.scope
    fields = [subject.by_name[name] for name in subject.key if name in subject.by_name]
    keys = [Column(name=field.name, label=comparison.label(field.name), type=column_type(field)) for field in fields]
    titles: dict[int, Row] = {}
    for page in pages({dispute.row_id for dispute in comparison.disputes}):
        for pk, *values in scope.all.filter(pk__in=page).values_list("pk", *(scope.shown(f.name) for f in fields)):
            titles[pk] = {field.name: iso(value) for field, value in zip(fields, values, strict=True)}
    shown = cache(lambda field, unit: _shown(comparison, field, unit))
    rows = [titles[dispute.row_id] | _values(comparison, dispute, shown) for dispute in comparison.disputes]
    return keys, rows, _tell_rows


def _shown(comparison: Comparison, field: Field, arrived_in: str) -> Shown:
    asked = next((each.unit for each in comparison.measures if each.name == field.name and not field.is_money), None)
    return shown_in(comparison.selection.scope, field, asked, [arrived_in], rate=False)


def _values(comparison: Comparison, dispute: Dispute, shown: Callable[[Field, str], Shown]) -> Row:
    field, values = dispute.field, [version[dispute.column] for version in dispute.versions]
    units = [version.get(field.unit_attr, "") for version in dispute.versions]
    row: Row = {"compared": comparison.label(field.name), "difference": None, "unit": ""}
    if linked := columns_of(comparison.subject.model).links.get(dispute.column):
        names = dict(visible(comparison.caller.user, linked).filter(pk__in=values).values_list("pk", "name"))
        values = [names.get(pk, "…") for pk in values]
    elif field.kind == Kind.NUMBER and has_own_units(field) and units[0] != units[1]:
        values = [formats.amount(float(v), unit, comparison.lang) for v, unit in zip(values, units, strict=True)]
    elif field.kind == Kind.NUMBER:
        values = list(map(unit := shown(field, units[0]), values))
        row |= {"difference": difference(*values), "unit": unit.label}
    return row | {"one": iso(values[0]), "other": iso(values[1])}


def _tell_rows(comparison: Comparison, rows: list[Row], keys: list[Column]) -> list[str]:
    """A few in full. Of more, whom they concern, and the largest."""
    if len(rows) <= _TOLD:
        return [_tell_row(comparison, row, keys) for row in rows]
    alike = (row for row in rows if (row["compared"], row["unit"]) == (rows[0]["compared"], rows[0]["unit"]))
    widest = max(alike, key=lambda row: abs(row["difference"] or 0))
    example = comparison.say("widest" if widest["difference"] else "such_as", row=_tell_row(comparison, widest, keys))
    owner = next((column.name for column in keys if column.type == "text"), "")
    names = [str(name) for name, _count in Counter(row.get(owner) for row in rows).most_common() if name]
    names[_NAMED:] = [comparison.say("others", n=len(names) - _NAMED)] * (len(names) > _NAMED)
    return [comparison.say("concern", names=listed(names, comparison.lang)), example] if names else [example]


def _tell_row(comparison: Comparison, row: Row, keys: list[Column]) -> str:
    lang, sides = comparison.lang, (row["one"], row["other"])
    ours, theirs = sides if row["difference"] is None else (formats.amount(v, row["unit"], lang) for v in sides)
    return comparison.say("one_row", row=_title(row, keys, lang), field=row["compared"], ours=ours, theirs=theirs)


def _title(row: Row, keys: list[Column], lang: Lang) -> str:
    parts = ((column, row[column.name]) for column in keys if row[column.name])
    return " ".join(
        str(value) if column.type in ("text", "number") else describe.when_text(value, column.type, lang, column.name)
        for column, value in parts
    )
