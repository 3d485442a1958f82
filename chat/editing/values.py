"""The values that a form offers. They come from the rows that the user may see."""

from typing import Any

from django.db.models import F

from core.caller import Caller
from domains.catalog import Field, Kind, Ratio, Role, Subject
from domains.query.scope import Scope
from domains.units import find_unit, unit_symbols

OFFERED = 30


def offered_values(subject: Subject, field: Field, caller: Caller, containing: str = "") -> tuple[list[str], bool]:
    """The first of them, and whether there are more."""
    scope = Scope(subject, caller)
    if field.kind == Kind.CATEGORY:
        found = [value for value in scope.values(field.name) if containing.casefold() in value.casefold()]
        return found[:OFFERED], len(found) > OFFERED
    rows: Any = scope.all.annotate(offered=scope.shown(field.name))
    if field.kind == Kind.NAME and not field.compute and field.attr != "name":  # the few wells, not their million rows
        named = subject.named_model(field.name)._default_manager
        rows = named.filter(pk__in=scope.all.values(field.attr)).annotate(offered=F("name"))
    rows = rows.filter(offered__gt="", offered__icontains=containing).order_by("offered")
    found = list(rows.values_list("offered", flat=True).distinct()[: OFFERED + 1])
    return found[:OFFERED], len(found) > OFFERED


def offered_units(subject: Subject, measure: Field | Ratio | None, caller: Caller, rates: bool = False) -> list[str]:
    if measure and measure.quantity:
        units = filter(None, (find_unit(symbol) for symbol in unit_symbols(measure.quantity)))
        return [symbol for unit in units for symbol in (unit.symbol, unit.rate_symbol * rates) if symbol]
    currency = subject.name_of(Role.CURRENCY)
    is_money = isinstance(measure, Field) and measure.is_money and currency
    return Scope(subject, caller).values(currency) if is_money else []
