"""The unit or currency of a column of figures. It is never guessed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from domains.catalog import split_words
from domains.currencies import find_currency
from domains.units import Quantity, Unit, find_unit
from importing import advice
from importing.forms import Form
from importing.grid import Column, Grid
from importing.headers import Money, header_key, is_unit, money_in, scale_in, unit_in, words_of
from importing.kinds import WORDS, ImportField
from importing.layout import Layout, Source
from importing.own_columns import check_convertible, unit_written
from importing.report import ImportRefused
from importing.sums import figures_of

_IN_TITLE = re.compile(r"\(([^()]+)\)|\b(?:in|dalam|units?|satuan)\b:?\s+((?:\S+ ?){1,3})", re.IGNORECASE)
_VOLUMES = (Quantity.LIQUID, Quantity.GAS)
_PRODUCTS = ("oil", "condensate", "gas", "water")
_RATE_WORDS = frozenset(split_words(WORDS["rate_words"]))
_HOURLY_OR_DAILY = re.compile(r"(?<![a-z])bph(?![a-z])", re.IGNORECASE)
_INDONESIAN = frozenset(split_words(WORDS["indonesian"]))
_PER_SO_MANY = re.compile(r"(?:\bper|/) ?([1-9]\d*(?:[.,]000)*)", re.IGNORECASE)
_PERCENT = re.compile(r"%|per ?cent|persen|pct", re.IGNORECASE)
_FRACTION = re.compile(r"frac|fraksi|v/v|decimal|desimal", re.IGNORECASE)
_NOT_HOURS = re.compile(r"%|percent|persen|fraction|\(s\)|\bsec|detik", re.IGNORECASE)


@dataclass(frozen=True)
class Measure:
    factor: float = 1
    unit: Unit | None = None
    currency: str = ""
    may_be_rate: bool = False  # its header says "daily" or "rate", and its unit does not

    @property
    def is_as_stored(self) -> bool:
        return self.factor == 1 and not (self.unit and self.unit.zero)

    @property
    def is_a_volume(self) -> bool:
        return bool(self.unit and not self.unit.is_rate and not self.may_be_rate)

    def to_stored(self, values: list[float]) -> list[float]:
        if self.unit and self.unit.zero:
            return list(map(self.unit.to_stored, values))
        return [value * self.factor for value in values]

    def fits(self, label: str) -> bool:
        """Whether a unit typed beside a figure is the column's own."""
        return self.unit is not None and find_unit(label) in (self.unit, self.unit.per_day(False))


def _hints(layout: Layout, source: Source, part: Column | str) -> list[str]:
    if source.unit_hints is not None:
        return list(source.unit_hints)
    return [part.header, part.group] if isinstance(part, Column) else []


def _title_hints(layout: Layout) -> list[str]:
    return _hints_in([*layout.grid.titles, layout.grid.sheet.name])


def _hints_in(texts: Sequence[str]) -> list[str]:
    found = [bracketed or phrase for text in texts for bracketed, phrase in _IN_TITLE.findall(text)]
    found = [text for text in found if not re.search(r"\w-\d", text)]  # the well L-1 is not litres
    return found + [word for text in texts for word in text.split() if word.casefold() in WORDS["implied"]]


def measure_of(
    field: ImportField, layout: Layout, source: Source, part: Column | str, labels: Iterable[str]
) -> Measure | None:
    """None: the column is best left out. A header's “millions” may be only how the workbook shows whole amounts."""
    measure = _written_measure(field, layout, source, part, labels)
    if not (measure and isinstance(part, Column) and layout.grid.sheet.scales) or field.name in layout.options.unit:
        return measure
    shown = layout.grid.shown_in(part)
    has_unit = measure.factor != 1 if field.is_money else measure.unit or (field.own and field.own.unit)
    if shown <= {1} or not has_unit:
        return measure
    if field.is_money and shown == {measure.factor}:
        return replace(measure, factor=1)
    message = _("The format of “%(column)s” shows other figures than its cells hold. Say what the cells are in.")
    raise ImportRefused(advice.unit_of(field, message, column=part))


def _written_measure(
    field: ImportField, layout: Layout, source: Source, part: Column | str, labels: Iterable[str]
) -> Measure | None:
    """Look in the option, the header, the cells and then the title."""
    hints, given = _hints(layout, source, part), layout.options.unit.get(field.name, "")
    if field.own:
        return _own_measure(field, layout, part, given)
    if field.is_money:
        plain = _money_hints([*layout.grid.titles, layout.grid.sheet.name])
        return _money(field, part, [given] if given else hints + plain, bool(given))
    if field.name == "water_cut" and not field.own and isinstance(part, Column):
        return _percentage(field, layout, part, given)
    if (quantity := field.quantity) is None:
        return Measure()
    if given:
        if unit := unit_in(given, quantity):
            return Measure(unit.factor, unit)
        raise ImportRefused(advice.unit_of(field, _("“%(unit)s” is not a clear unit of %(field)s."), unit=given))
    if measure := _stated(field.name, quantity, layout, hints, labels):
        return measure
    if any(_HOURLY_OR_DAILY.search(text) for text in (*hints, *labels, *layout.grid.titles)):
        message = _("“%(column)s” is in BPH: barrels an hour in English, and barrels a day in Indonesian.")
        raise ImportRefused(advice.unit_of(field, message, column=part))
    # Someone who maps the figures by hand may not want one that only resembles a field.
    maps_figures = any(not other.is_guess and name in _PRODUCTS for name, other in layout.sources.items())
    is_aside = maps_figures and header_key(str(part)) != header_key(field.name)
    if source.is_guess and (is_aside or quantity not in _VOLUMES):
        return None
    raise ImportRefused(advice.unit_of(field, _("The unit of “%(column)s” is not known."), column=part))


def _money_hints(titles: Sequence[str]) -> list[str]:
    return [hint for hint in _hints_in(titles) if money_in(hint).currency or _is_scale(hint)]


def title_money(titles: Sequence[str]) -> Money:
    return money_in(" ".join(_money_hints(titles)))


def _own_measure(field: ImportField, layout: Layout, part: Column | str, given: str) -> Measure:
    """An own column is in its field's unit, unless an option or a changed header says otherwise."""
    assert field.own
    written, is_as_kept = unit_written(field, part)
    if field.is_money:
        hints = [given] if given else [written, *_money_hints([*layout.grid.titles, layout.grid.sheet.name])]
        # A person may have corrected the currency of its header, or of its first file. A later title may say another.
        is_settled = bool(money_in(written).currency) or field.own.state == field.own.State.DRAFT
        if is_as_kept and is_settled and field.currency and not given:
            return Measure(_money(replace(field, currency=""), part, hints, False).factor, currency=field.currency)
        return _money(field, part, hints, bool(given))
    if stated := given or (field.own.unit_in_files if is_as_kept else written):
        check_convertible(field, part, stated)
    unit = unit_in(stated, field.quantity) or find_unit(field.unit) if field.quantity else None
    return Measure(unit.factor, unit) if unit else Measure()


def _stated(name: str, quantity: Quantity, layout: Layout, hints: list[str], labels: Iterable[str]) -> Measure | None:
    header = "".join(hints[:1])
    labels = [label for label in labels if find_unit(label, quantity)]
    hints = hints + (labels if len({find_unit(label) for label in labels}) == 1 else [])
    if quantity in _VOLUMES:
        titles = _title_hints(layout)
        if any(_is_scale(text) and not is_unit(text) and not money_in(text).currency for text in titles):
            return None  # "in thousands" may or may not be counted in the header's unit
        # One unit in a title cannot speak for both oil and gas, nor against a unit that is not understood.
        if layout.first_record.keys().isdisjoint(set(_PRODUCTS) - {name}) and not any("(" in hint for hint in hints):
            hints += titles
    elif quantity == Quantity.DURATION and not _NOT_HOURS.search(header):
        hints += [f"{header} (hours)", "hours"]
    if any(map(_HOURLY_OR_DAILY.search, hints)) and _is_indonesian(layout.grid):
        hints = [_HOURLY_OR_DAILY.sub("bbl/d", hint) for hint in hints]
    if unit := next(filter(None, (unit_in(hint, quantity) for hint in hints)), None):
        says_rate = quantity in _VOLUMES and not _RATE_WORDS.isdisjoint(words_of(header))
        return Measure(unit.factor, unit, may_be_rate=says_rate and not unit.is_rate)
    return None


def _percentage(field: ImportField, layout: Layout, column: Column, given: str) -> Measure:
    """0.8 may be 80%."""
    cells = layout.grid.sample_of(column)
    if any(cell.endswith("%") for cell in cells) or _PERCENT.search(given or column.header):
        return Measure()
    if _FRACTION.search(given or column.header):
        return Measure(100)
    if not given and max((n for mark in ".," for n in figures_of(cells, Form(mark, is_settled=False))), default=0) > 1:
        return Measure()
    message = _("“%(column)s” may hold percentages or fractions: its unit is “%%” or “fraction”.")
    raise ImportRefused(advice.RATE_OR_VOLUME.after(message, column=column, field=field.name))


def _is_indonesian(grid: Grid) -> bool:
    return not _INDONESIAN.isdisjoint(words_of(" ".join([*grid.titles, *(column.name for column in grid.columns)])))


def _is_scale(text: str) -> bool:
    return any(len(word) > 2 and scale_in([word]) > 1 for word in words_of(text))


def _money(field: ImportField, part: Column | str, hints: list[str], is_given: bool) -> Measure:
    per = next(filter(None, map(_PER_SO_MANY.search, hints)), None) if field.name == "unit_price" else None
    found = [money_in(hint.replace(per[0], " ") if per else hint) for hint in hints]
    currency = next((money.currency for money in found if money.currency), "")
    scale = next((money.scale for money in found if money.scale != 1), 1)
    if is_given and not currency and re.fullmatch("[A-Z]{3}", hints[0]):
        currency = hints[0]
    if not scale or (is_given and not currency):
        message = _("The currency or scale of “%(column)s” is unclear.")
        raise ImportRefused(advice.CURRENCY.after(message, column=part, field=field.name))
    if field.currency and currency not in ("", field.currency):
        message = _("“%(column)s” is in %(currency)s, but %(field)s holds only %(own)s. Convert it.")
        names = {"column": part, "currency": currency, "field": field.name, "own": field.currency}
        raise ImportRefused(advice.LEAVE_OUT.after(message, **names))
    return Measure(scale / int(re.sub(r"\D", "", per[1])) if per else scale, currency=currency)


def currency_code(text: str) -> str:
    return find_currency(text) or (text.upper() if re.fullmatch("[A-Za-z]{3}", text) else "")
