"""The unit or currency of a column of figures. It is never guessed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from domains.catalog import split_words
from domains.importing.grid import Column
from domains.importing.headers import find_currency, header_key, money_in, scale_in, unit_in, words_of
from domains.importing.kinds import WORDS, ImportField
from domains.importing.layout import Layout, Source
from domains.importing.report import ImportRefused, listed
from domains.units import Quantity, Unit, find_unit, unit_symbols

_IN_TITLE = re.compile(r"\(([^()]+)\)|\b(?:in|dalam|units?|satuan)\b:?\s+((?:\S+ ?){1,3})", re.IGNORECASE)
_VOLUMES = (Quantity.LIQUID, Quantity.GAS)
_PRODUCTS = ("oil", "condensate", "gas", "water")
_RATE_WORDS = frozenset(split_words(WORDS["rate_words"]))
_NOT_HOURS = re.compile(r"%|percent|persen|fraction|\(s\)|\bsec|detik", re.IGNORECASE)


@dataclass(frozen=True)
class Measure:
    factor: float = 1
    unit: Unit | None = None
    currency: str = ""
    may_be_rate: bool = False  # its header says "daily" or "rate", and its unit does not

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
    found = [text for text in found if not re.search(r"\w-\d", text)]  # the well L-1 is not litres
    return found + [word for text in texts for word in text.split() if word.casefold() in WORDS["implied"]]


def measure_of(
    field: ImportField, layout: Layout, source: Source, part: Column | str, given: str, labels: Iterable[str]
) -> Measure | None:
    """Look in the option, the header, the cells and then the title. None: the column is best left out."""
    hints = _hints(layout, source, part)
    if field.is_money:
        plain = [hint for hint in _title_hints(layout) if money_in(hint).currency or _is_scale(hint)]
        return _money(field, part, [given] if given else hints + plain, bool(given))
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
    is_only = len({name for name in layout.records[0] if name == field.name or name in _PRODUCTS}) == 1
    if is_only and field.quantity in _VOLUMES and not any("(" in hint for hint in hints):
        hints += _title_hints(layout)
    if unit := next(filter(None, (unit_in(hint, field.quantity) for hint in [given, *hints])), None):
        says_rate = not given and not _RATE_WORDS.isdisjoint(words_of("".join(hints[:1])))
        return Measure(unit.factor, unit, may_be_rate=says_rate and bool(unit.rate_symbol) and not unit.is_rate)
    header = "".join(hints[:1])
    if field.quantity == Quantity.DURATION and not _NOT_HOURS.search(header):
        hours = unit_in(f"{header} (hours)", field.quantity)
        return Measure(hours.factor if hours else 1, find_unit("hours"))
    # Someone who maps the figures by hand may not want one that only resembles a field.
    is_aside = header_key(str(part)) != header_key(field.name) and any(
        not other.is_guess and name in _PRODUCTS for name, other in layout.sources.items()
    )
    if source.is_guess and (is_aside or field.quantity not in _VOLUMES):
        return None
    message = _("The unit of “%(column)s” is not known. Give it with --unit %(field)s=UNIT, one of: %(units)s.")
    raise ImportRefused(message % {"column": part, "field": field.name, "units": listed(unit_symbols(field.quantity))})


def _is_scale(text: str) -> bool:
    return any(len(word) > 2 and scale_in([word]) > 1 for word in words_of(text))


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
