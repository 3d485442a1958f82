"""A result's table as a sheet: real numbers and dates, with units in the headings."""

from datetime import date, datetime
from typing import Any

from django.utils.text import capfirst

from domains.query import Column, Table
from importing.writers import Page


def sheet_of(table: Table, title: str) -> Page:
    header = [capfirst(f"{c.label} ({c.unit})" if c.unit else c.label) for c in table.columns]
    return Page(title, header, ([_typed(row.get(c.name), c) for c in table.columns] for row in table.rows))


def _typed(value: Any, column: Column) -> Any:
    if not value or column.type in ("text", "number"):
        return value
    return date.fromisoformat(value) if len(value) == 10 else datetime.fromisoformat(value)
