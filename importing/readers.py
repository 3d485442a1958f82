"""Reading the cells of one field, in the form that its whole column has."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from domains.catalog import Kind, split_words
from domains.currencies import find_currency
from domains.models.base import Grain
from domains.numerals import LARGEST, split_number
from domains.units import Quantity
from importing.batch import Batch
from importing.body import Block
from importing.cells import DITTO, unguarded
from importing.dates import YEARS, all_iso, is_clock, meanings_of, read_moment
from importing.forms import Form
from importing.grid import Column
from importing.kinds import WORDS, ImportField
from importing.layout import Source
from importing.measures import Measure, currency_code
from importing.minutes import as_clock
from importing.numbers import plain_floats, read_number
from importing.own_columns import is_same_unit
from importing.report import Ambiguous, BadValue, ImportRefused
from importing.sheets import Exact, Unreadable

MOST_MONEY = 10**17
NO_VALUE = -999.99  # WITSML's, and that of many logging tools
_EDGES_OF_A_DAY = ("00:00", "23:59")  # programs write a plain date so, and call it UTC
_MIDNIGHT = re.compile(r"[ T](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? ?AM)$", re.IGNORECASE)


def read_each(cells: Sequence[str], read: Callable[[str], Any], batch: Batch, column: object) -> list[Any]:
    """Read each distinct cell once. A cell that cannot be read rejects its row, and gives None."""
    keys = list(zip(map(type, cells), cells, strict=True))  # an Exact equals the same digits typed as text
    known: dict[tuple[type, str], Any] = {}
    reasons, doubts = {}, {}
    for key in set(keys):
        text = trimmed(key[1])
        try:
            if key[0] is Unreadable:
                raise BadValue(_("is a spreadsheet's error. Mend the formula, or compute the workbook and save it."))
            known[key] = read(text)
        except Ambiguous as error:
            doubts[key] = f"{column}: “{text[:60]}” {error}"
        except BadValue as error:
            known[key], reasons[key] = None, f"{column}: “{text[:60]}” {error}"
    if doubts:  # the cell is sound, and one answer settles its whole column
        line, key = next((line, key) for line, key in zip(batch.lines, keys, strict=True) if key in doubts)
        raise ImportRefused(_("row %(line)d") % {"line": line} + f": {doubts[key]}")
    if reasons:
        for position, key in enumerate(keys):
            if key in reasons:
                batch.reject(position, reasons[key])
    return list(map(known.__getitem__, keys))


def joined(block: Block, source: Source, field: ImportField, missing: frozenset[str]) -> Sequence[str]:
    if len(source.parts) == 1:
        return block.cells(source.parts[0])
    join = _join_date if field.is_time else " ".join
    columns = map(block.cells, source.parts)
    rows = zip(*(map(_four_digit_times, columns) if field.kind == Kind.TIME else columns), strict=True)
    return [join([trimmed(cell) for cell in row if cell.strip().casefold() not in missing]) for row in rows]


def _four_digit_times(cells: Sequence[str]) -> Sequence[str]:
    """Among times such as 1430, 45 is 0045."""
    if not any(re.fullmatch(r"\d{3,4}", cell) for cell in cells):
        return cells
    return [cell.zfill(4) if cell.isdecimal() else cell for cell in cells]


def trimmed(cell: str) -> str:
    return cell if type(cell) is Exact else cell.strip()


def _join_date(parts: list[str]) -> str:
    """Join a date and a time, or a day, a month and a year, in whichever order they come."""
    parts = [part[:-2] if re.fullmatch(r"\d+\.0", part) else part for part in parts]
    if len(parts) != 2:
        return " ".join(parts)
    for one, other in (parts, parts[::-1]):
        if clock := _as_clock(one, other):
            return f"{_MIDNIGHT.sub('', other)} {clock}"
        if one.isdecimal() and len(one) < 3 and (months := [m for m in meanings_of(other) if m.is_month]):
            return f"{months[0].value:%Y-%m}-{one}"
    return " ".join(parts)


def _as_clock(text: str, day: str) -> str:
    if re.fullmatch(r"\d{3,4}|0", text) and any(not moment.is_month for moment in meanings_of(day)):
        return f"{int(text) // 100}:{int(text) % 100:02}"  # 0730
    if (type(text) is Exact and text.startswith("0.")) or re.fullmatch(r"0[.,]\d{3,}", text):  # a fraction of a day
        minutes, seconds = divmod(round(float(text.replace(",", ".")) * 86_400), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    text = re.sub(r"^(?:1899-12-3[01]|1900-01-01)[ T]", "", text)  # a spreadsheet's day zero
    return text if is_clock(text) else ""


@dataclass
class TextReader:
    field: ImportField
    source: Source
    missing: frozenset[str]

    def __call__(self, block: Block, batch: Batch) -> dict[str, Sequence[Any]]:
        return {self.field.name: read_each(self.cells(block), self.read, batch, self.source)}

    def cells(self, block: Block) -> Sequence[str]:
        return joined(block, self.source, self.field, self.missing)

    def read(self, cell: str) -> str:
        if cell.casefold() in self.missing:
            return ""
        if self.field.kind != Kind.TEXT and DITTO.fullmatch(cell):
            raise BadValue(_("stands for the cell above. Write that out."))
        text = unicodedata.normalize("NFC", str(unguarded(cell)))
        text = re.sub(r"\r\n?", "\n", text) if self.field.kind == Kind.TEXT else " ".join(text.split())
        if self.field.holds_currencies and not (text := currency_code(text)):
            raise BadValue(_("is not a currency. Use a code such as USD or IDR."))
        if self.field.name == "grain" and (text := text.casefold()) not in Grain.values:
            raise BadValue(_("is neither “day” nor “month”."))
        if self.field.max_length and len(text) > self.field.max_length:
            raise BadValue(_("is longer than %(count)d characters.") % {"count": self.field.max_length})
        if self.field.kind == Kind.ID and re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
            raise BadValue(_("is an id that a spreadsheet has rounded. Export the column as text."))
        if self.field.kind == Kind.NAME and re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d", text):
            raise BadValue(_("is a date. If a spreadsheet made it from a name, format the column as text."))
        if "\0" in text:
            raise BadValue(_("holds bytes that are not text."))
        return text


@dataclass
class DateReader:
    field: ImportField
    source: Source
    missing: frozenset[str]
    day_first: Form[bool]
    zone: tzinfo
    sets_grain: bool = False
    is_monthly: bool = False  # each date stands for its month
    clock: Column | None = None  # where this is blank there is no time: the date beside it is another field's

    def __call__(self, block: Block, batch: Batch) -> dict[str, Sequence[Any]]:
        cells = self.cells(block)
        if self.field.kind == Kind.TIME and (times := self._iso_times(cells)):
            return {self.field.name: times}
        pairs = [pair or (None, None) for pair in read_each(cells, self.read, batch, self.source)]
        values, grains = zip(*pairs, strict=True)
        if not self.sets_grain:
            return {self.field.name: values}
        grains = tuple(
            own if own == Grain.MONTH else given or own  # 2025-02 names no day, whatever the other rows stand for
            for (_position, given), own in zip(batch.rows("grain"), grains, strict=True)
        )
        days = [
            day.replace(day=1) if day and grain == Grain.MONTH else day
            for day, grain in zip(values, grains, strict=True)
        ]
        return {self.field.name: days, "grain": grains}

    def cells(self, block: Block) -> Sequence[str]:
        cells = joined(block, self.source, self.field, self.missing)
        if not self.clock:
            return cells
        pairs = zip(cells, block.cells(self.clock), strict=True)
        return ["" if clock.strip().casefold() in self.missing else cell for cell, clock in pairs]

    def _iso_times(self, cells: Sequence[str]) -> list[datetime]:
        if not (all_iso(cells) and self.missing.isdisjoint(cells)):
            return []
        try:
            times = list(map(datetime.fromisoformat, cells))
        except ValueError:
            return []
        if min(times).year not in YEARS or max(times).year not in YEARS:
            return []
        offset: Any = self.zone.utcoffset
        return times if str(self.zone) == "UTC" else [time - offset(time) for time in times]

    def read(self, cell: str) -> tuple[Any, str] | None:
        if cell.casefold() in self.missing:
            return None
        value, is_month = read_moment(cell, self.day_first)
        if self.field.kind == Kind.TIME:
            return value.replace(tzinfo=value.tzinfo or self.zone).astimezone(UTC).replace(tzinfo=None), ""
        if value.utcoffset() == timedelta(0) and f"{value:%H:%M}" not in _EDGES_OF_A_DAY:
            value = value.astimezone(timezone.get_default_timezone())
        return value.date(), (Grain.MONTH if is_month or self.is_monthly else Grain.DAY).value


@dataclass
class NumberReader:
    """Reads one column of a field. Columns that are added each have their own form and unit."""

    field: ImportField
    part: Any
    missing: frozenset[str]
    decimal: Form[str]
    measure: Measure
    has_minutes: bool = False  # 23.30 is 23:30

    def __call__(self, block: Block, batch: Batch) -> list[Any]:
        cells = block.cells(self.part)
        is_simple = self.decimal == Form(".") and not (self.field.is_money or self.field.bounds or self.has_minutes)
        if is_simple and self.missing.isdisjoint(cells) and (values := plain_floats(cells)) and NO_VALUE not in values:
            return values if self.measure.is_as_stored else self.measure.to_stored(values)
        return read_each(cells, self.read, batch, self.part)

    def currencies(self, block: Block) -> list[str]:
        """The currency that each cell, or else the header, names."""
        written = map(split_number, block.cells(self.part))
        return [(number and find_currency(number.label)) or self.measure.currency for number in written]

    def read(self, cell: str) -> Any:
        field = self.field
        if cell.casefold() in self.missing:
            return field.default
        if self.has_minutes:
            cell = as_clock(cell)
        if (special := self._special(cell)) is not None:
            return special
        digits, label = read_number(cell, self.decimal_of(cell))
        if label and not self._allows(label):
            raise BadValue(_("is not a number in the unit of its column."))
        if abs(value := float(digits)) * self.measure.factor >= (MOST_MONEY if field.is_money else LARGEST):
            raise BadValue(_("is too large."))
        if field.is_money:
            amount = Decimal(digits) * Decimal(str(self.measure.factor))
            return float(amount) if field.own else amount.quantize(Decimal(10) ** -field.decimals, ROUND_HALF_UP) + 0
        if field.own:  # which keeps every digit, and has no figure that means "missing"
            return self.measure.to_stored([value])[0]
        if value == NO_VALUE:
            return field.default
        if field.bounds is None:
            return self.measure.to_stored([value])[0]
        low, high = field.bounds
        if not (value.is_integer() and low <= value <= high):
            raise BadValue(_("is not a whole number from %(low)d to %(high)d.") % {"low": low, "high": high})
        return int(value)

    def decimal_of(self, cell: str) -> Form[str]:
        """One column may hold both Rp 750.000 and $1,200.50, and neither currency is written with three decimals."""
        written = split_number(cell) if self.field.is_money and self.measure.factor == 1 else None
        if written and written.is_ambiguous:
            currency = find_currency(written.label) or self.measure.currency
            if currency == "IDR" or (currency == "USD" and written.label and "," in cell):
                return Form(max(written.values, key=lambda mark: abs(float(written.values[mark]))))
        return self.decimal

    def _special(self, cell: str) -> float | None:
        """Numbers that are not written as numbers: 23:30 hours, priority P1, quality Good."""
        if self.field.quantity == Quantity.DURATION and re.fullmatch(r"\d{1,9}(?::[0-5]\d){1,2}", cell):
            return sum(int(part) / 60**place for place, part in enumerate(cell.split(":")))
        if self.field.shipped_name == "priority" and (
            rank := re.fullmatch(r"[Pp]?(\d)(?:\s*[-–:(]\s*[A-Za-z ]+\)?)?", cell)
        ):
            return int(rank[1])
        words = WORDS["values"].get(self.field.shipped_name, {})
        return next((int(value) for value, texts in words.items() if cell.casefold() in split_words(texts)), None)

    def _allows(self, label: str) -> bool:
        if self.field.is_money:
            code = find_currency(label)
            return bool(code) and (self.field.currency or self.measure.currency) in ("", code)
        if self.field.own and not self.field.quantity:
            unit = self.field.own.unit
            return is_same_unit(label, unit.partition("/")[0]) or is_same_unit(label, unit)
        return self.measure.fits(label) or (label == "%" and not (self.field.quantity or self.field.bounds))
