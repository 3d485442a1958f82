"""The unit or currency of a column of figures. It is never guessed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from domains.importing.grid import Column
from domains.importing.headers import find_currency, money_in, unit_in
from domains.importing.kinds import WORDS, ImportField
from domains.importing.layout import Layout, Source
from domains.importing.report import ImportRefused, listed
from domains.units import Quantity, Unit, find_unit, unit_symbols

_IN_TITLE = re.compile(r"\(([^()]+)\)|\b(?:in|dalam|units?|satuan)\b:?\s+((?:\S+ ?){1,3})", re.IGNORECASE)
_VOLUMES = (Quantity.LIQUID, Quantity.GAS)


@dataclass(frozen=True)
class Measure:
    factor: float = 1
    unit: Unit | None = None
    currency: str = ""

    def fits(self, label: str) -> bool:
        """Whether a unit typed beside a figure is the column's own."""
        return self.unit is not None and find_unit(label) in (self.unit, self.unit.per_day(False))


def _hints(layout: Layout, source: Source, part: Column | str) -> list[str]:
    if source.unit_hints is not None:
        return list(source.unit_hints)
    return [part.header, part.group] if isinstance(part, Column) else []


def _title_hints(layout: Layout) -> list[str]:
    texts = [*layout.grid.titles, layout.grid.sheet.name]
    found = [bracketed or phrase for text in texts for bracketed, phrase in _IN_TITLE.findall(text)]
    return found + [word for text in texts for word in text.split() if word.casefold() in WORDS["implied"]]


def measure_of(
    field: ImportField, layout: Layout, source: Source, part: Column | str, given: str, labels: Iterable[str]
) -> Measure | None:
    """Look in the option, the header, the cells and then the title. None: the column is best left out."""
    hints = _hints(layout, source, part)
    if field.is_money:
        return _money(field, part, [given] if given else [*hints, *_title_hints(layout)], bool(given))
    if field.quantity is None:
        return Measure()
    if given and not unit_in(given, field.quantity):
        message = _("--unit %(field)s: “%(unit)s” is not a unit of it. Use one of: %(units)s.")
        raise ImportRefused(
            message % {"field": field.name, "unit": given, "units": listed(unit_symbols(field.quantity))}
        )
    labels = [label for label in labels if find_unit(label, field.quantity)]
    hints += labels if len({find_unit(label) for label in labels}) == 1 else []
    # One unit in a title cannot speak for both oil and gas, nor against a unit that is not understood.
    is_only = len({name for name in layout.records[0] if name == field.name or name in ("oil", "gas", "water")}) == 1
    if is_only and field.quantity in _VOLUMES and not any("(" in hint for hint in hints):
        hints += _title_hints(layout)
    if unit := next(filter(None, (unit_in(hint, field.quantity) for hint in [given, *hints])), None):
        return Measure(unit.factor, unit)
    if field.quantity == Quantity.DURATION:
        return Measure(unit=find_unit("hours"))
    if source.is_guess and field.quantity not in _VOLUMES:
        return None
    message = _("The unit of “%(column)s” is not known. Give it with --unit %(field)s=UNIT, one of: %(units)s.")
    raise ImportRefused(message % {"column": part, "field": field.name, "units": listed(unit_symbols(field.quantity))})


def _money(field: ImportField, part: Column | str, hints: list[str], is_given: bool) -> Measure:
    found = [money_in(hint) for hint in hints]
    currency = next((money.currency for money in found if money.currency), "")
    scale = next((money.scale for money in found if money.scale != 1), 1)
    if is_given and not currency and re.fullmatch("[A-Z]{3}", hints[0]):
        currency = hints[0]
    if not scale or (is_given and not currency):
        message = _("The currency or scale of “%(column)s” is unclear. Give it as in --unit %(field)s='1000 USD'.")
        raise ImportRefused(message % {"column": part, "field": field.name})
    if field.currency and currency not in ("", field.currency):
        message = _(
            "“%(column)s” is in %(currency)s, but %(field)s holds only %(own)s and Sumur has no exchange rates. "
            "Convert it, or leave it out with --map %(field)s=."
        )
        raise ImportRefused(
            message % {"column": part, "currency": currency, "field": field.name, "own": field.currency}
        )
    return Measure(scale, currency=currency)


def currency_code(text: str) -> str:
    return find_currency(text) or (text.upper() if re.fullmatch("[A-Za-z]{3}", text) else "")
