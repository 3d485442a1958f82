"""Choosing the unit in which a figure is shown, and converting to it."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Max, Min, Q

from core.formats import tidy
from core.models import SiteSettings
from core.refusals import NotRecorded
from domains.catalog import Field, Kind, Subject
from domains.query.scope import Scope
from domains.query.table import ColumnType
from domains.units import Quantity, Unit, find_unit

_COLUMN_TYPES: dict[Kind, ColumnType] = {Kind.NUMBER: "number", Kind.DATE: "date", Kind.TIME: "time"}
_FIXED = {Quantity.DURATION: "hours", Quantity.EQUIVALENT: "boe"}


def rounded(value: float) -> float:
    """Drop floating-point noise. Twelve digits are too few for trillions of rupiah, which keep their cents."""
    return tidy(value) if abs(value) < 1e10 else round(value, 2)


@dataclass(frozen=True)
class Shown:
    """A unit's label, how many stored units make one of it, and where its zero lies, as an absolute pressure's does."""

    label: str = ""
    factor: float = 1
    zero: float = 0

    def __call__(self, stored: float | Decimal | None) -> float | None:
        if stored is None:
            return None
        if isinstance(stored, Decimal):
            value = float(round(stored, 2 if abs(stored) >= 1 else 6))  # a price may be a fraction of a cent
        else:
            value = rounded((stored - self.zero) / self.factor)
        return int(value) if float(value).is_integer() and abs(value) < 2**53 else value


def column_type(field: Field) -> ColumnType:
    return _COLUMN_TYPES.get(field.kind, "text")


def unit_field(subject: Subject, field: Field) -> str:
    """The field that holds each row's own currency or unit, if the subject has one."""
    return next((other.name for other in subject.fields if other.attr == field.unit_attr), "")


def has_own_units(field: Field) -> bool:
    """Whether values stay in each row's own currency or unit."""
    return bool(field.unit_attr) and field.quantity is None


def unit_range(field: Field, prefix: str = "") -> dict[str, Min | Max]:
    """Aggregates that agree when every row arrived in the same unit."""
    given = Q(**{f"{field.unit_attr}__gt": ""})
    return {f"{prefix}low": Min(field.unit_attr, filter=given), f"{prefix}high": Max(field.unit_attr, filter=given)}


def display_unit(field: Field, asked: str | None, arrived_in: Collection[str | None]) -> Unit:
    """The unit asked for, else the one that the data arrived in, or the site's where those differ."""
    assert field.quantity
    arrived = set(filter(None, arrived_in))
    symbol = asked or field.unit or _FIXED.get(field.quantity) or (arrived.pop() if len(arrived) == 1 else "")
    unit = find_unit(symbol) or find_unit(getattr(SiteSettings.current(), f"{field.quantity}_unit"))
    assert unit
    return unit


def shown_in(scope: Scope, field: Field, asked: str | None, arrived_in: Collection[str | None], rate: bool) -> Shown:
    if field.quantity:
        unit, rate = display_unit(field, asked, arrived_in), rate or field.is_rate
        if unit.is_rate and rate and asked and asked.isupper():
            return Shown(asked, unit.factor)  # BOPD stays BOPD
        label = scope.say(unit.symbol) if field.quantity == Quantity.DURATION else str(unit.per_day(rate))
        return Shown(label, unit.factor, unit.zero)
    have = next(iter(arrived_in), None) if field.unit_attr else field.unit
    return own_unit(scope, field, have or "", asked)


def converted(source: Unit, target: Unit) -> Shown:
    """Shows in the target's unit a value that is held in the source's."""
    label = str(target.per_day(source.is_rate))
    return Shown(label, target.factor / source.factor, (target.zero - source.zero) / source.factor)


def own_unit(scope: Scope, field: Field, have: str, asked: str | None) -> Shown:
    if not asked or asked.casefold() == have.casefold():
        return Shown(have)
    if field.is_money:
        raise NotRecorded(scope.say("no_exchange", have=have, want=asked))
    source, target = find_unit(have), find_unit(asked)
    if not source or not target or not set(source.quantities) & set(target.quantities):
        raise NotRecorded(scope.say("no_conversion", have=have or scope.say("no_unit"), want=asked))
    return converted(source, target)
