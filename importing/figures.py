"""Reading a field of figures: its columns added, a month's rate made a volume, and its unit or currency beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from domains.models.base import Grain, days_in_month
from importing import advice
from importing.batch import Batch
from importing.body import Block
from importing.kinds import ImportField
from importing.layout import Source
from importing.measures import Measure
from importing.readers import NumberReader
from importing.report import ImportRefused


@dataclass
class FigureReader:
    field: ImportField
    source: Source
    parts: list[NumberReader]
    names_currency: bool  # in a header or in the cells

    def __call__(self, block: Block, batch: Batch) -> dict[str, Sequence[Any]]:
        field, parts = self.field, self.parts
        columns = [self._for_period(part(block, batch), part.measure, batch) for part in parts]
        values = columns[0] if len(parts) == 1 else [add(row) for row in zip(*columns, strict=True)]
        found: dict[str, Sequence[Any]] = {field.name: values}
        if field.unit_column:
            symbol = next((part.measure.unit.symbol for part in parts if part.measure.unit), "")
            found[field.unit_column] = ["" if value is None else symbol for value in values]
        if field.is_money and not field.currency and self.names_currency:
            found[field.currency_field] = _currencies([part.currencies(block) for part in parts], batch, field)
        return found

    def _for_period(self, values: list[Any], measure: Measure, batch: Batch) -> list[Any]:
        if measure.may_be_rate and Grain.MONTH in batch.values.get("grain", ()):
            message = _("The header of “%(column)s” suggests a daily rate, and its unit the month's volume.")
            raise ImportRefused(advice.RATE_OR_VOLUME.after(message, column=self.source, field=self.field.name))
        if self.field.is_rate and measure.is_a_volume:
            return [
                value and value * 24 / (hours or 24)
                for value, (_at, hours) in zip(values, batch.rows("hours"), strict=True)
            ]
        if not (measure.unit and measure.unit.is_rate):
            return values
        return [
            value * days_in_month(day) if value and day and grain == Grain.MONTH else value
            for value, (_position, day, grain) in zip(values, batch.rows("date", "grain"), strict=True)
        ]


def add(values: Sequence[Any]) -> Any:
    """A sum that is missing only where all its parts are."""
    present = [value for value in values if value is not None]
    return sum(present) if present else None


def _currencies(named: list[list[str]], batch: Batch, field: ImportField) -> list[str]:
    found, name = [], field.currency_field
    for (position, stated), *others in zip(batch.rows(name), *named, strict=True):
        codes = {stated, *others} - {None, ""}
        if len(codes) > 1:
            message = _("It names several currencies: %(codes)s. Mend it.")
            batch.reject(position, advice.LEAVE_OUT.after(message, codes=", ".join(sorted(codes)), field=name))
        found.append(min(codes, default=""))
    return found
