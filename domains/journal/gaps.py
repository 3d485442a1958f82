"""How far apart two sources' values are."""

from decimal import Decimal
from functools import lru_cache

from domains.catalog import Field, Subject
from domains.journal.columns import Values, columns_of, is_blank
from domains.units import find_unit

UNLIKE = 100.0  # the gap between two words, dates or currencies
_MOST_FOR_ROUNDING = 5  # per cent: 0 is 0.4 rounded, and yet another figure
_NOISE = 1e-9


@lru_cache(maxsize=100)
def compared_fields(subject: Subject) -> dict[str, Field]:
    """By column, the fields in which sources can differ: not those that tell which row it is, nor currencies."""
    columns, stored = columns_of(subject.model), [field for field in subject.fields if field.is_stored]
    by_column = {field.attr if field.attr in columns.fields else f"{field.attr}_id": field for field in stored}
    return {c: field for c, field in by_column.items() if c in columns.fields and c not in columns.unranked}


def gap(field: Field, column: str, one: Values, other: Values) -> float:
    """In per cent of the larger figure. Rounding, another unit, and a word's case or spacing make none."""
    this, that = one.get(column), other.get(column)
    if this == that and not field.is_money:
        return 0
    if is_blank(this) or is_blank(that):
        return 0 if is_blank(this) and is_blank(that) else UNLIKE
    if isinstance(this, str):
        return 0 if this.casefold().split() == str(that).casefold().split() else UNLIKE
    if not (isinstance(this, float | Decimal) and isinstance(that, float | Decimal)):
        return UNLIKE
    units = [values.get(field.unit_attr) or "" for values in (one, other)]
    if field.is_money and all(units) and units[0] != units[1]:
        return UNLIKE
    return _between(field, (float(this), float(that)), units)


def _between(field: Field, figures: tuple[float, float], units: list[str]) -> float:
    apart = abs(figures[0] - figures[1])
    size = apart and 100 * apart / max(map(abs, figures))
    if size < _NOISE:
        return 0
    halves = [_last_digit(field, figure, unit) / 2 for figure, unit in zip(figures, units, strict=True)]
    rounding = max(halves) if units[0] == units[1] else sum(halves)
    return 0 if size <= _MOST_FOR_ROUNDING and apart <= rounding * (1 + _NOISE) else size


def _last_digit(field: Field, stored: float, symbol: str) -> float:
    """What the last digit of the figure, as its source wrote it, is worth in the stored unit."""
    unit = find_unit(symbol, field.quantity) if field.quantity else None
    written = Decimal(f"{unit.from_stored(stored) if unit else stored:.12g}").normalize()
    return 10.0 ** min(int(written.as_tuple().exponent), 0) * (unit.factor if unit else 1)
