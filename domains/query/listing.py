"""A query with no measures: the records themselves."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from django.db.models import Count, F, FloatField, Max, Min, OrderBy, QuerySet
from django.db.models.functions import Cast

from core.models import SiteSettings
from domains.catalog import Field, Kind, Role, Subject
from domains.keys import MADE_ID_PREFIX
from domains.query.selection import Selection, iso
from domains.query.showing import column_type, has_own_units, shown_in, unit_field
from domains.query.spec import DEFAULT_ROWS, MAX_ROWS, Order
from domains.query.table import Column, Table
from domains.rollups import reading as rollups


def list_records(selection: Selection) -> Table:
    query, scope, subject = selection.query, selection.scope, selection.subject
    asked: dict[str, str | None] = {query.order.by: None} if query.order else {}
    asked |= {measure.name: measure.unit for measure in query.show}
    for name in asked:
        scope.require(name)
    fields = [f for f in subject.fields if f.is_stored or f.name in (*asked, *subject.summary, *subject.also_listed)]
    fields = [field for field in fields if field.name not in scope.hidden]
    if query.only_shown:
        mentioned = {*asked, *subject.key, *(f.field for f in query.filters), *(f.name for f in naming(subject))}
        fields = [field for field in fields if field.name in mentioned or field.role == Role.CURRENCY]
    rows = _candidates(selection)

    extent: dict[str, Any] = {"matched": Count("pk")}
    if selection.time:
        extent |= {"first": Min(scope[selection.time]), "last": Max(scope[selection.time])}
    extent = rollups.aggregate(rows, **extent)
    records = [record for part in _kept_apart(selection, rows) for record in _fetch(selection, part, fields)]

    columns: list[Column] = []
    shown: list[dict[str, Any]] = [{} for _ in records]
    for field in fields:
        values = [record[f"value_{field.name}"] for record in records]
        if field.own and field.kind == Kind.ID:
            values = [value for value in values if not str(value).startswith(MADE_ID_PREFIX)]
        if field.name in asked or not records or any(value not in (None, "") for value in values):
            columns += _fill(selection, field, asked.get(field.name), records, shown)
    if any(record.get("grain") == "month" for record in records):
        columns.append(Column(name="grain", label=scope.say("period")))
        for record, row in zip(records, shown, strict=True):
            row["grain"] = scope.say(record["grain"])
    return Table(
        subject=subject.name,
        columns=list({column.name: column for column in columns}.values()),
        rows=shown,
        row_count=extent["matched"],
        matched=extent["matched"],
        understood="",
        span=(iso(extent["first"]), iso(extent["last"])) if extent.get("first") else None,
    )


def naming(subject: Subject) -> list[Field]:
    """The columns by which people call an own table's rows: a name or a title, or a first and a last name."""
    names = subject.fields_with(Role.FULL_NAME) if subject.is_own else []
    return sorted(names, key=lambda field: field.name.startswith(("l", "surname")))


def ranked_ids(selection: Selection) -> list[int]:
    """The records that a ranking lists."""
    assert selection.query.order
    by = [selection.subject.by_name[selection.query.order.by]]
    return [row["pk"] for part in _kept_apart(selection, _candidates(selection)) for row in _fetch(selection, part, by)]


def _candidates(selection: Selection) -> QuerySet[Any]:
    """A record that lacks the value has no place in a ranking."""
    query = selection.query
    present = [selection.scope.present(query.order.by)] if query.order and query.is_ranking and not query.offset else []
    return selection.rows.filter(*present)


def _kept_apart(selection: Selection, rows: QuerySet[Any]) -> list[QuerySet[Any]]:
    """Amounts in different currencies are ranked separately, the site's first."""
    order = selection.query.order
    field = selection.subject.by_name[order.by] if order else None
    if not field or not field.is_money or not field.unit_attr:
        return [rows]
    own = SiteSettings.current().currency
    currencies = sorted(rows.values_list(field.unit_attr, flat=True).distinct(), key=lambda code: (code != own, code))
    if len(currencies) > 1:
        selection.scope.note("currencies_apart")
    return [rows.filter(**{field.unit_attr: currency}) for currency in currencies]


def _fetch(selection: Selection, rows: QuerySet[Any], fields: list[Field]) -> list[dict[str, Any]]:
    query, scope, subject = selection.query, selection.scope, selection.subject
    by_id = len(subject.key) == 1 and subject.time not in subject.required
    order = query.order or Order(by=subject.key[0] if by_id or not selection.time else selection.time)
    wanted = {f"value_{field.name}": scope.shown(field.name) for field in fields}
    wanted |= {f"unit_{field.name}": F(field.unit_attr) for field in fields if field.unit_attr}
    if order.by == subject.time and subject.time in subject.key:  # never null, and plain order can use the index
        by, nulls_last = scope[order.by], None
    else:
        by, nulls_last = scope.shown(order.by), True
    field = subject.by_name[order.by]
    numbers = [Cast(by, FloatField())] if query.order and field.own and field.kind == Kind.ID else []  # 9 before 10
    first = [OrderBy(each, descending=order.descending, nulls_last=nulls_last) for each in (*numbers, by)]
    ties = scope.within_one_time() if order.by == subject.time else [F("pk")]
    ordered = rows.order_by(*first, *ties).values("pk", *(["grain"] if subject.is_periodic else []), **wanted)
    end = query.offset + (query.limit or DEFAULT_ROWS)
    records = list(ordered[query.offset : end])
    if query.with_ties and query.order and len(records) == query.limit:
        key = f"value_{order.by}"
        if (last := records[-1][key]) is not None:
            records += takewhile(lambda record: record[key] == last, _in_batches(ordered, end))
    return records


def _in_batches(ordered: QuerySet[Any], start: int) -> Iterator[dict[str, Any]]:
    size = DEFAULT_ROWS
    while start < MAX_ROWS and (batch := list(ordered[start : min(start + size, MAX_ROWS)])):
        yield from batch
        start, size = start + size, size * 4


def _fill(
    selection: Selection, field: Field, asked: str | None, records: list[dict[str, Any]], shown: list[dict[str, Any]]
) -> list[Column]:
    """Write one field's values into the rows, and return its column: with another for the units, where they vary."""
    scope = selection.scope
    column = Column(name=field.name, label=scope.label(field.name), type=column_type(field))
    if field.kind != Kind.NUMBER:
        for record, row in zip(records, shown, strict=True):
            row[field.name] = iso(record[f"value_{field.name}"]) or None
        return [column]

    arrived = {record.get(f"unit_{field.name}") for record in records} or {None}
    common = None if has_own_units(field) else shown_in(scope, field, asked, arrived, rate=False)
    units = {unit: common or shown_in(scope, field, asked if records else None, [unit], rate=False) for unit in arrived}
    labels = {unit.label for unit in units.values()}
    if len(labels) == 1:
        column.unit = labels.pop()
    else:
        column.unit_from = unit_field(selection.subject, field) or "unit"
    for record, row in zip(records, shown, strict=True):
        unit = units[record.get(f"unit_{field.name}")]
        row[field.name] = unit(record[f"value_{field.name}"])
        if column.unit_from:
            row[column.unit_from] = unit.label
    return [column, *([Column(name="unit", label=scope.say("unit"))] if column.unit_from == "unit" else [])]
