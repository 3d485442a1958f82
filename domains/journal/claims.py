"""Keeping beside a row what each of its sources gave, and where that differs from what the row holds."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone

from domains.catalog import Subject, subject_of
from domains.journal.columns import LAST_IMPORT, Values, is_blank
from domains.journal.gaps import compared_fields, gap
from domains.journal.rows import Row
from domains.models import Claim, Difference


def claims_and_differences(model: Any, rows: Iterable[Row]) -> tuple[list[Claim], list[Difference]]:
    subject, claims, differences = subject_of(model), list[Claim](), list[Difference]()
    for row in rows:
        if len(versions := row.versions()) + bool(row.edits()) > 1 and row.should_exist(state := row.state()):
            key = {column: state.values[column] for column in row.columns.key}
            claims += (
                Claim(model=row.columns.label, row_id=row.id, source_id=source, content=_as_json(values | key))
                for source, values in versions.items()
            )
            if subject:  # not an alias, nor a retired table
                differences += _differences(subject, row, state.values, versions)
    return claims, differences


def _as_json(values: Values) -> dict[str, Any]:
    return {c: _spelt(value) for c, value in values.items() if c != LAST_IMPORT and not is_blank(value)}


def _spelt(value: Any) -> Any:
    """As the site's own columns are kept, so that the same SQL reads both."""
    if isinstance(value, datetime):
        return str(value.astimezone(UTC).replace(tzinfo=None))
    return str(value) if isinstance(value, date | Decimal) else int(value) if isinstance(value, bool) else value


def _differences(subject: Subject, row: Row, held: Values, versions: dict[int, Values]) -> Iterator[Difference]:
    for column, field in compared_fields(subject).items():
        given = {source: values for source, values in versions.items() if not is_blank(values.get(column))}
        for source, values in given.items():
            if not (size := gap(field, column, values, held)):
                continue
            edit = row.edit_that_settles(column, source)
            if edit and not any(gap(field, column, values, other) for other in given.values()):
                continue  # a correction by hand, of what no sources disagree on
            yield Difference(
                model=row.columns.label,
                row_id=row.id,
                column=column,
                source_id=source,
                gap=size,
                day=_day(subject, held),
                settled_by_id=edit.change if edit else None,
            )


def _day(subject: Subject, held: Values) -> date | None:
    moment = held.get(subject.by_name[subject.time].attr) if subject.time else None
    return timezone.localdate(moment) if isinstance(moment, datetime) else moment
