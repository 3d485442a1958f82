"""The checked parts of a formula, and arithmetic on them. A number is worked out in the unit that people see."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from django.db.models import FloatField, Value
from django.db.models.functions import NullIf, Round
from django.utils.translation import gettext as _

from domains.catalog import Agg, Field, Row
from domains.formulas.dimensions import DAYS, PER_ROW, PERCENT, PLAIN, UNNAMED, Dimension, dimension_of
from domains.formulas.syntax import MAX_DIGITS, BadFormula
from domains.sql import AsFloat
from domains.units import Quantity, Unit, find_unit

Build = Callable[[Row], Any]
_STORED_IN = {Quantity.PRESSURE: "bar", Quantity.LENGTH: "m", Quantity.DURATION: "hours", Quantity.EQUIVALENT: "boe"}
WORKED_OUT: dict[str, Any] = {"literal": None, "field": None, "as_date": None}  # what a step leaves of a term
_DECIMALS = 9  # 100 bbl, kept in Sm³, comes back as 100


class Type(Enum):
    NUMBER = auto()
    DATE = auto()  # as seconds since 1970, like a time
    TIME = auto()
    WORD = auto()
    CONDITION = auto()


@dataclass(frozen=True)
class Term:
    type: Type
    build: Build
    text: str = ""
    unit: Dimension = PLAIN
    literal: Any = None  # its value, if that is written out
    field: Field | None = None  # if it is just a column
    as_date: Build | None = None  # of a date that needs no working out, which is compared as it is stored
    is_level: bool = False
    is_money: bool = False
    by_hand: float = 1  # the bare numbers that it was multiplied by, which may be a conversion of the writer's own
    arrives_in: str = ""  # the attribute with each row's unit, where people see no one unit

    @property
    def is_bare(self) -> bool:
        """A number that is written with no unit."""
        return self.literal is not None and not self.unit

    def then(self, step: Callable[[Any], Any], **changes: Any) -> "Term":
        return replace(self, build=lambda row: step(self.build(row)), **WORKED_OUT | changes)

    def scaled(self, factor: float, **changes: Any) -> "Term":
        if math.isclose(factor, 1, rel_tol=1e-14):
            return replace(self, **changes)
        return self.then(lambda value: value * factor, **changes)


def constant(value: float, unit: str = "") -> Term:
    if abs(value) >= 10**MAX_DIGITS:
        raise BadFormula(_("A number in it is too large."))
    return Term(
        Type.NUMBER, lambda row: Value(value, FloatField()), unit=dimension_of(unit), literal=value, is_level=True
    )


def number_in(field: Field) -> Term:
    term = Term(
        Type.NUMBER, lambda row: AsFloat(row[field.name]), is_level=field.aggregate != Agg.SUM, is_money=field.is_money
    )
    if not field.quantity:
        unit = Dimension((Unit(PER_ROW + field.unit_attr, (), 1),)) if field.unit_attr else dimension_of(field.unit)
        return replace(term, unit=unit or Dimension((UNNAMED,)))
    seen = find_unit(field.unit or _STORED_IN.get(field.quantity, "Sm3"))
    assert seen
    if seen.factor != 1 or seen.zero:
        term = term.then(lambda stored: Round((stored - seen.zero) / seen.factor, _DECIMALS))
    unit = dimension_of(field.unit) or Dimension((replace(seen, quantities=(field.quantity,)),))
    unit = Dimension(unit.over, DAYS.over) if field.is_rate else unit
    return replace(term, unit=unit, arrives_in="" if field.unit else field.unit_attr)


def unit_text(term: Term) -> str:
    if any(unit.symbol.startswith(PER_ROW) for unit in term.unit.units):
        return _("each row's own currency or unit")
    return str(term.unit) or _("no unit")


def converted(term: Term, unit: Dimension) -> Term | None:
    """None where it measures something else. `Hours / 24` is in days already, and `100 * a / b` in percent."""
    factor = term.unit.factor_to(unit)
    if factor is None:
        return None
    if factor != 1 and math.isclose(factor, term.by_hand, rel_tol=0.01):
        return replace(term, unit=unit, by_hand=1)
    return term.scaled(factor, unit=unit)


def in_one_unit(*terms: Term) -> list[Term]:
    """To be added or compared. A number with no unit is taken to be in that of the others."""
    lead = min(terms, key=lambda term: (term.is_bare, term.unit.single == UNNAMED, term.literal is not None))
    return [_like(lead, term) for term in terms]


def _like(lead: Term, term: Term) -> Term:
    if term.is_bare or (term.unit.single == UNNAMED and lead.unit.single != UNNAMED):
        if lead.arrives_in and term.literal != 0:
            message = _("“%(column)s” may be in any unit, so give “%(number)s” its own, as in 500 bbl.")
            raise BadFormula(message % {"column": lead.text, "number": term.text})
        return replace(lead, build=term.build, text=term.text, literal=term.literal, field=None, is_level=term.is_level)
    named = replace(term, unit=term.unit.without(UNNAMED))
    if same := converted(named, lead.unit.without(UNNAMED)):
        return replace(same, unit=lead.unit, is_money=lead.is_money, arrives_in=lead.arrives_in)
    message = _("“%(one)s” (%(its)s) and “%(other)s” (%(theirs)s) cannot be added or compared: their units differ.")
    raise BadFormula(
        message % {"one": lead.text, "its": unit_text(lead), "other": term.text, "theirs": unit_text(term)}
    )


def joined(how: Callable[..., Any], *terms: Term, **changes: Any) -> Term:
    """One term made of several, which is like the first unless `changes` say otherwise."""
    changes = WORKED_OUT | changes
    return replace(terms[0], build=lambda row: how(*(term.build(row) for term in terms)), **changes)


def merged(how: Callable[..., Any], *terms: Term) -> Term:
    """The sum of numbers, or a choice among them."""
    same = in_one_unit(*terms)
    factors = {term.by_hand for term in same if term.literal is None}
    is_level = all(term.is_level for term in same)
    return joined(how, *same, is_level=is_level, by_hand=factors.pop() if len(factors) == 1 else 1)


def added(left: Term, right: Term, sign: int) -> Term:
    if left.is_bare and right.is_bare:
        return constant(left.literal + sign * right.literal)
    return merged(operator.add if sign > 0 else operator.sub, left, right)


def multiplied(left: Term, right: Term) -> Term:
    if left.is_bare and right.is_bare:
        return constant(left.literal * right.literal)
    for price, quantity in ((left, right), (right, left)):
        if _is_price_of(price, quantity):
            return joined(
                operator.mul, price, quantity, is_level=quantity.is_level and not quantity.unit.factor_to(DAYS)
            )
    product = _product(operator.mul, left, right, right.unit, _bare_factor(left) * _bare_factor(right))
    is_rate_spent = len(product.unit.under) < len(left.unit.under + right.unit.under)  # a day rate, for some days
    return replace(product, is_level=left.is_level and right.is_level and not is_rate_spent)


def _is_price_of(price: Term, quantity: Term) -> bool:
    """A price in plain USD is for one of whatever it multiplies."""
    is_counted = quantity.unit.single not in (None, PERCENT) and not (quantity.is_money or quantity.arrives_in)
    return bool(price.is_money and price.is_level and price.unit.single and is_counted)


def divided(left: Term, right: Term) -> Term:
    if right.literal == 0:
        raise BadFormula(_("It divides by zero."))
    if left.is_bare and right.is_bare:
        return constant(left.literal / right.literal)
    by_hand = _bare_factor(left) / (_bare_factor(right) or 1)
    quotient = _product(lambda over, under: over / NullIf(under, 0.0), left, right, right.unit.inverse, by_hand)
    return replace(quotient, is_level=left.is_level or right.literal is None)


def _bare_factor(term: Term) -> float:
    return float(term.literal) if term.is_bare else term.by_hand


def _product(how: Callable[[Any, Any], Any], left: Term, right: Term, by: Dimension, by_hand: float) -> Term:
    unit, factor = left.unit.times(by)
    varying = [term for term in (left, right) if term.arrives_in and set(term.unit.units) & set(unit.units)]
    product = joined(how, left, right, by_hand=by_hand, arrives_in=varying[0].arrives_in if varying else "")
    is_money = any(term.is_money and set(term.unit.over) & set(unit.over) for term in (left, right))
    product = product.scaled(factor, unit=unit, is_money=is_money)
    if PERCENT in unit.over and math.isclose(by_hand, PERCENT.factor):  # `Share / 100`
        return replace(product, unit=unit.without(PERCENT), by_hand=1)
    return product
