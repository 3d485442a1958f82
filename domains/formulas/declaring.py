"""The field or the ratio that a formula declares."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Case, Q, When, lookups
from django.utils.translation import gettext as _

from domains.catalog import Agg, Field, Kind, Subject
from domains.currencies import find_currency
from domains.formulas.calculated import CalculatedField, CalculatedRatio
from domains.formulas.compiling import MAX_STEPS, Compiler, as_day, bears_blanks, has_totals, steps_in
from domains.formulas.dimensions import DAYS, PER_ROW, PERCENT, UNNAMED, Dimension, dimension_of
from domains.formulas.syntax import BadFormula, parse, too_long
from domains.formulas.terms import Term, Type, converted, unit_text
from domains.sql import DateOfEpoch
from domains.units import Quantity, find_unit


@dataclass(frozen=True)
class Calculation:
    declared: CalculatedField | CalculatedRatio
    sought: list[tuple[Field, str]]  # the words that it compares columns with


def calculate(subject: Subject, name: str, text: str, unit: str = "", is_level: bool | None = None) -> Calculation:
    """Raises `BadFormula`. The unit, and whether it is a level, follow from the formula unless they are given."""
    tree = parse(text, subject)
    if (steps := steps_in(tree, subject)) > MAX_STEPS:
        raise too_long()
    compiler = Compiler(subject, is_measure := has_totals(tree))
    term = as_day(whole) if (whole := compiler.term(tree)).type == Type.TIME else whole
    if not compiler.columns and not is_measure:
        raise BadFormula(_("A formula must use a column."))
    if term.type == Type.TIME or (is_measure and term.type != Type.NUMBER):
        raise BadFormula(_("A formula gives a number, a date, a word or a condition; one with totals, a number."))
    if term.type == Type.NUMBER:
        term = _in_unit(term, unit)
    elif unit:
        raise BadFormula(_("Only a number has a unit."))
    if is_measure:
        return Calculation(_ratio(name, term, unit, compiler.columns), compiler.sought)
    field = _field(name, term if is_level is None else replace(term, is_level=is_level), unit)
    is_held = field.is_money or field.quantity in (Quantity.LIQUID, Quantity.GAS)
    if is_held and field.aggregate == Agg.MEAN and any(column.aggregate == Agg.LATEST for column in compiler.columns):
        field = replace(field, aggregate=Agg.LATEST)  # what is made of a stock is a stock
    names = tuple(dict.fromkeys(column.name for column in compiler.columns))
    needs = ("|".join(names),) if bears_blanks(tree) else names
    return Calculation(replace(field, needs=needs, steps=steps), compiler.sought)


def _in_unit(term: Term, given: str) -> Term:
    wanted = dimension_of(given) if given else _natural_unit(term)
    if wanted.single == PERCENT and UNNAMED in term.unit.units and len(term.unit.over) == len(term.unit.under):
        term = replace(term, unit=Dimension())  # one figure over another, of which one states no unit
    is_loose = UNNAMED in term.unit.units or term.by_hand != 1
    named = replace(term, unit=term.unit.without(UNNAMED))
    if term.unit.single != UNNAMED and (same := converted(named, wanted)):
        is_converted_twice = same.by_hand != 1 and same.build is not term.build
        if not is_converted_twice or PERCENT in (*wanted.units, *term.unit.units):
            return replace(same, arrives_in="") if given else same
    elif is_loose and not term.arrives_in and not _per_row(term.unit):
        return replace(term, unit=wanted)
    message = _("This comes out in %(found)s, and not plainly in %(unit)s. Give numbers their units, as in 75 USD/bbl.")
    raise BadFormula(message % {"found": unit_text(term), "unit": given})


def _natural_unit(term: Term) -> Dimension:
    if term.unit.single == PERCENT or (not term.unit and term.by_hand == 100):
        return Dimension((PERCENT,))
    return term.unit.without(UNNAMED, PERCENT)


def _per_row(unit: Dimension) -> str:
    """The attribute that holds each row's currency or unit, if it is in that."""
    return next((each.symbol[1:] for each in unit.units if each.symbol.startswith(PER_ROW)), "")


def _field(name: str, term: Term, given: str) -> CalculatedField:
    match term.type:
        case Type.CONDITION:  # where a blank leaves it open it does not hold, so its opposite does
            return CalculatedField(
                name, Kind.FLAG, compute=lambda row: Q(lookups.Exact(Case(When(term.build(row), then=1), default=0), 1))
            )
        case Type.DATE:
            return CalculatedField(name, Kind.DATE, compute=term.then(DateOfEpoch).build)
        case Type.WORD:
            return CalculatedField(name, Kind.CATEGORY, compute=term.build)
    return CalculatedField(
        name, Kind.NUMBER, aggregate=Agg.MEAN if term.is_level else Agg.SUM, **_measurement(term, given)
    )


def _measurement(term: Term, given: str) -> dict[str, Any]:
    """How a field holds this number: as a stored one of its unit would."""
    if attr := _per_row(term.unit):
        return {"compute": term.build, "unit_attr": attr, "is_money": term.is_money}
    first = term.unit.over[0] if len(term.unit.over) == 1 else None
    if first and first.quantities and term.arrives_in and term.unit.under in ((), DAYS.over):
        stored = term.scaled(first.factor).build
        return {
            "compute": stored,
            "quantity": first.quantities[0],
            "unit_attr": term.arrives_in,
            "is_rate": bool(term.unit.under),
        }
    symbol = str(term.unit) if term.unit.single or not given else given
    if (unit := find_unit(symbol)) and not unit.is_rate and Quantity.EQUIVALENT not in unit.quantities:
        stored = term.then(lambda seen: seen * unit.factor + unit.zero).build
        return {"compute": stored, "quantity": unit.quantities[0], "unit": unit.symbol}
    return {"compute": term.build, "unit": symbol, "is_money": bool(find_currency(symbol))}


def _ratio(name: str, term: Term, given: str, columns: list[Field]) -> CalculatedRatio:
    numbers = [column.name for column in columns if column.kind == Kind.NUMBER] or ["count"]
    unit = "" if _per_row(term.unit) else given or str(term.unit)
    if _per_row(term.unit) and not term.unit.single:
        raise BadFormula(_("A measure in each row's own currency cannot be per another unit."))
    apart = next((column.name for column in columns if column.unit_attr and not column.quantity), "")
    return CalculatedRatio(
        name, numbers[0], numbers[-1], unit=unit, compute=term.build, apart=apart, in_own_unit=bool(_per_row(term.unit))
    )
