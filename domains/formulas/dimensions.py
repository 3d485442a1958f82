"""The unit of a product or a quotient, such as USD/bbl, and how one converts to another."""

from dataclasses import dataclass, replace

from domains.currencies import find_currency
from domains.units import Unit, find_unit

PERCENT = Unit("%", (), 0.01)
UNNAMED = Unit("?", (), 1)  # of a column that states none
PER_ROW = "@"  # before the attribute that holds each row's own currency or unit


def _is_alike(one: Unit, other: Unit) -> bool:
    """Absolute and gauge pressures are not: no factor leads from one to the other."""
    if one.quantities:
        return bool(set(one.quantities) & set(other.quantities)) and one.zero == other.zero
    return one.symbol.casefold() == other.symbol.casefold()


@dataclass(frozen=True)
class Dimension:
    over: tuple[Unit, ...] = ()
    under: tuple[Unit, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.over or self.under)

    def __str__(self) -> str:
        over, under = ("·".join(unit.symbol for unit in side if unit != UNNAMED) for side in (self.over, self.under))
        if under == "days" and len(self.over) == 1 and self.over[0].rate_symbol:
            return self.over[0].rate_symbol
        under = {"days": "day", "hours": "h"}.get(under, under)
        return f"{over or 1}/{under}" if under else over

    @property
    def units(self) -> tuple[Unit, ...]:
        return (*self.over, *self.under)

    @property
    def single(self) -> Unit | None:
        return self.over[0] if len(self.over) == 1 and not self.under else None

    @property
    def inverse(self) -> "Dimension":
        return Dimension(self.under, self.over)

    def without(self, *units: Unit) -> "Dimension":
        over, under = (tuple(unit for unit in side if unit not in units) for side in (self.over, self.under))
        return Dimension(over, under)

    def times(self, other: "Dimension") -> tuple["Dimension", float]:
        """The product's unit, and the factor that comes of cancelling, as of barrels against cubic metres."""
        over, under, factor = [], [*self.under, *other.under], 1.0
        for unit in (*self.over, *other.over):
            if partner := next((below for below in under if _is_alike(unit, below)), None):
                under.remove(partner)
                factor *= unit.factor / partner.factor
            else:
                over.append(unit)
        return Dimension(tuple(over), tuple(under)), factor

    def factor_to(self, other: "Dimension") -> float | None:
        """None where they measure different things."""
        left, factor = self.times(other.inverse)
        if left.without(PERCENT):
            return None
        return factor * PERCENT.factor ** (len(left.over) - len(left.under))


def dimension_of(text: str) -> Dimension:
    """A unit that Sumur does not know, such as joints, is a dimension of its own."""
    over, _, under = (part.strip() for part in text.replace(" per ", "/").partition("/"))
    if under:
        return Dimension(dimension_of(over).over, dimension_of("days" if under == "d" else under).over)
    if unit := find_unit(over):
        return Dimension((replace(unit, is_rate=False),), DAYS.over if unit.is_rate else ())
    if over in ("", "1"):
        return Dimension()
    return Dimension(
        (PERCENT if over.casefold() in ("%", "percent", "persen") else Unit(find_currency(over) or over, (), 1),)
    )


PLAIN, DAYS, HOURS = Dimension(), dimension_of("days"), dimension_of("hours")
