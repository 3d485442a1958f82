"""A table's values as text, in the formats of one language."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any

from babel.dates import format_date
from babel.numbers import get_decimal_symbol, get_group_symbol

from core import formats
from core.formats import Lang
from domains.query import Column, Table
from domains.query.describe import when_text

MISSING = "–"
LONG_TEXT = 34  # characters, beyond which a column wraps
PROSE = 120  # and beyond which it needs more room

Row = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    text: str
    unit: str
    rank: int | None  # its place in the column's order; a missing value has none
    url: str = ""


@dataclass(frozen=True)
class Heading:
    column: Column
    unit: str  # where every row has the same one
    style: str

    @property
    def added_unit(self) -> str:
        """None where the label has it as a word, as "days past due" does."""
        return "" if self.unit in self.column.label.lower().split() else self.unit


@dataclass(frozen=True)
class Grid:
    headings: list[Heading]
    rows: list[list[tuple[Heading, Cell]]]


def grid_of(table: Table, lang: Lang, urls: Sequence[str] = ()) -> Grid:
    """`urls` has a link for each row, which its first figure takes."""
    columns = [column for column in table.columns if not _repeats_a_unit(column, table)]
    cells = [_cells(column, table.rows, lang) for column in columns]
    headings = [_heading(column, own) for column, own in zip(columns, cells, strict=True)]
    first = next((index for index, column in enumerate(columns) if column.type == "number"), 0)
    if urls:
        cells[first] = [replace(cell, url=url) for cell, url in zip(cells[first], urls, strict=True)]
    return Grid(headings, [list(zip(headings, row, strict=True)) for row in zip(*cells, strict=True)])


def _repeats_a_unit(column: Column, table: Table) -> bool:
    values = {row.get(column.name) for row in table.rows} if column.name == "currency" else None
    return any(other.unit_from == column.name or values == {other.unit} for other in table.columns)


def sort_key(value: Any) -> tuple[bool, Any]:
    return (False, value) if isinstance(value, int | float) else (True, str(value).casefold())


def is_missing(value: Any) -> bool:
    return value is None or value == ""


def when(value: str, lang: Lang, as_month: bool = False) -> str:
    """A date or a time from a table, written short."""
    day = date.fromisoformat(f"{value}-01"[:10])
    text = format_date(day, "MMM y" if as_month else "d MMM y", locale=lang)
    return text if len(value) <= 10 else f"{text} {formats.clock(datetime.fromisoformat(value))}"


def _cells(column: Column, rows: Sequence[Row], lang: Lang) -> list[Cell]:
    values = [row.get(column.name) for row in rows]
    units = [row.get(column.unit_from) or column.unit for row in rows]
    alike = {
        unit: [v for v, own in zip(values, units, strict=True) if own == unit and not is_missing(v)]
        for unit in set(units)
    }
    # Amounts in different units are never ranked against each other.
    keys = sorted({(unit, sort_key(value)) for unit, own in alike.items() for value in own})
    ranks = {key: rank for rank, key in enumerate(keys)}
    writers = {unit: _writer(column, own, lang) for unit, own in alike.items()}  # barrels need no decimals beside MMSCF
    return [
        Cell(MISSING, "", None) if is_missing(value) else Cell(writers[unit](value), unit, ranks[unit, sort_key(value)])
        for unit, value in zip(units, values, strict=True)
    ]


def _heading(column: Column, cells: Sequence[Cell]) -> Heading:
    units = {cell.unit for cell in cells if cell.rank is not None} or {column.unit}
    longest = max((len(cell.text) for cell in cells), default=0)
    as_text = "long prose" if longest > PROSE else "long" if longest > LONG_TEXT else "short"
    style = "number" if column.type == "number" else as_text
    return Heading(column, units.pop() if len(units) == 1 else "", style)


def _writer(column: Column, values: Sequence[Any], lang: Lang) -> Callable[[Any], str]:
    if column.type == "text":
        return str
    if column.type == "month" and column.name in ("quarter", "year"):
        return lambda value: when_text(value, column.type, lang, column.name)
    if column.type != "number":
        return cache(lambda value: when(value, lang, as_month=column.type == "month"))
    decimals = _decimals([value for value in values if not isinstance(value, str)], column.unit)
    marks = str.maketrans({",": get_group_symbol(lang), ".": get_decimal_symbol(lang)})

    def write(value: float | str) -> str:
        if isinstance(value, str):
            return value
        if value and not round(value, decimals):  # too small for its column, and yet not zero
            return formats.number(value, lang, digits=2)
        return f"{Decimal(str(value)):,.{decimals}f}".translate(marks)  # as Babel would, in a tenth of its time

    return write


def _decimals(values: Sequence[float], unit: str) -> int:
    """One number of decimals for a whole column, so that its figures line up."""
    largest = max(map(abs, values), default=0)
    most = 2 if unit in ("%", "hours", "jam") or not largest else max(2, 4 - math.floor(math.log10(largest)))
    return next((n for n in range(most) if all(round(value, n) == formats.tidy(value) for value in values)), most)
