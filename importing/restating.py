"""Writing a record's cells again so that they need no title, option or other row to be understood."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from math import isclose
from typing import TYPE_CHECKING, Any

from django.utils import timezone

from domains.catalog import Kind
from domains.models.base import Grain
from domains.numerals import split_number
from domains.units import find_unit
from importing.body import Block
from importing.dates import zone_in
from importing.figures import FigureReader
from importing.measures import Measure
from importing.minutes import as_clock
from importing.numbers import read_number
from importing.readers import DateReader, NumberReader, TextReader, trimmed
from importing.report import BadValue
from importing.sheets import Row

if TYPE_CHECKING:
    from importing.records import Record

_SCALES = {1: "", 10**3: "thousand", 10**6: "million", 10**9: "billion", 10**12: "trillion"}


@dataclass
class Restated:
    field: str
    header: str
    text: str
    position: int  # of its column in the original
    is_read: bool = True


class Restater:
    def __init__(self, record: "Record") -> None:
        self.record = record
        parts = [part for reader in record.readers if isinstance(reader, FigureReader) for part in reader.parts]
        marks = {part.decimal.choice for part in parts}
        self.mark = marks.pop() if len(marks) == 1 else "."

    def is_in(self, row: Row) -> bool:
        return not self.record.cells or any(row[column.index].strip() for column in self.record.cells)

    def options(self) -> dict[str, Any]:
        """How the original wrote dates and numbers, as whoever mends a cell will too."""
        dates = [reader.day_first for reader in self.record.readers if isinstance(reader, DateReader)]
        orders = {form.choice for form in dates if form.is_settled}
        return ({"day_first": orders.pop()} if len(orders) == 1 else {}) | (
            {"decimal": ","} if self.mark == "," else {}
        )

    def columns(self, row: Row) -> list[Restated]:
        block = Block([0], [[cell] for cell in row])
        found = []
        for reader in self.record.readers:
            name = reader.field.name
            column = Restated(name, name, "", min((column.index for column in reader.source.columns), default=-1))
            found.append(column)
            if isinstance(reader, FigureReader):
                self._figure(reader, block, column)
                continue
            column.text = trimmed(reader.cells(block)[0])
            if isinstance(reader, DateReader):
                column.header += _zone(reader)
                if reader.is_monthly:
                    found.append(Restated("grain", "grain", Grain.MONTH.value, column.position))
            column.is_read = False
            with suppress(BadValue):
                column.text = (
                    reader.read(column.text) if isinstance(reader, TextReader) else _moment(reader, column.text)
                )
                column.is_read = bool(column.text)
        if self.record.tag_unit:
            found.append(Restated("", "unit", block.cells(self.record.tag_unit)[0], len(row)))
        return found

    def _figure(self, reader: FigureReader, block: Block, column: Restated) -> None:
        measure = next((part.measure for part in reader.parts if part.measure != Measure()), Measure())
        if reader.field.shipped_name == "water_cut":
            column.header += " (%)" if measure.factor == 1 else " (v/v)"
        elif unit := _unit(measure):
            column.header += f"{' rate' * measure.may_be_rate} ({unit})"
        cells = [(part, trimmed(block.cells(part.part)[0])) for part in reader.parts]
        numbers = [_number(part, cell, measure) for part, cell in cells if cell.casefold() not in part.missing]
        sound = [number for number in numbers if not isinstance(number, str)]
        if len(sound) == len(numbers) and len(labels := {label for _value, label in sound}) == 1:
            numbers = [(sum((value for value, _label in sound), Decimal(0)), labels.pop())]
        column.text = " + ".join(number if isinstance(number, str) else self._written(*number) for number in numbers)

    def _written(self, value: Decimal, label: str) -> str:
        digits = f"{value:f}".replace(".", self.mark)
        is_ambiguous = (written := split_number(digits)) and written.is_ambiguous
        return f"{digits}{'0' if is_ambiguous else ''} {label}".strip()  # 1.2340 is no thousand


def _number(part: NumberReader, cell: str, measure: Measure) -> tuple[Decimal, str] | str:
    """The cell's value in that measure and the unit or currency beside it, or else the cell as it is."""
    if part.has_minutes:
        return as_clock(cell)
    try:
        part.read(cell)
        digits, label = read_number(cell, part.decimal_of(cell))
    except BadValue:
        return cell
    ratio = Decimal(f"{part.measure.factor / measure.factor:.15g}")
    return Decimal(digits) * ratio, label or part.measure.currency * (part.measure.currency != measure.currency)


def _unit(measure: Measure) -> str:
    plain = find_unit(measure.unit.symbol) if measure.unit else None
    factor = measure.factor / (plain.factor if plain else 1)
    # A price may be for 100 units.
    scale, per = next((s, round(s / factor)) for s in _SCALES if isclose(s / factor, round(s / factor), rel_tol=1e-6))
    return " ".join(filter(None, [_SCALES[scale], str(measure.unit or measure.currency), f"per {per}" * (per > 1)]))


def _zone(reader: DateReader) -> str:
    if reader.field.kind != Kind.TIME or reader.zone == zone_in(reader.field.name):
        return ""
    offset = f"{timezone.now().astimezone(reader.zone):%z}"
    return f" ({reader.zone})" if zone_in(str(reader.zone)) else f" (UTC{offset})"


def _moment(reader: DateReader, cell: str) -> str:
    if (found := reader.read(cell)) is None:
        return ""
    value, grain = found
    if isinstance(value, datetime):
        local = value.replace(tzinfo=UTC).astimezone(reader.zone)
        is_plain = zone_in(str(reader.zone)) and not local.fold
        return (local.replace(tzinfo=None) if is_plain else local).isoformat(" ")
    return f"{value:%Y-%m}" if reader.sets_grain and grain == Grain.MONTH else value.isoformat()
