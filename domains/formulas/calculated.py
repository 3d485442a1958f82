"""Fields and ratios that come of formulas."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from domains.catalog import Field, Ratio, Row, Subject
from domains.models import OwnFormula


@dataclass(frozen=True, kw_only=True)
class CalculatedField(Field):
    steps: int = 0  # how much work it is
    formula: OwnFormula | None = None  # if it is one of the site's own


@dataclass(frozen=True, kw_only=True)
class CalculatedRatio(Ratio):
    """Any arithmetic on totals. `over` and `under` are the first and the last field that it adds up."""

    compute: Callable[[Row], Any]  # an aggregate, in its unit
    apart: str = ""  # a field that it adds up, whose currencies or units are never mixed
    in_own_unit: bool = False  # whether it is in that currency or unit itself
    formula: OwnFormula | None = None


def formula_of(declared: object) -> OwnFormula | None:
    return declared.formula if isinstance(declared, CalculatedField | CalculatedRatio) else None


def formulas_of(subject: Subject) -> list[OwnFormula]:
    return [formula for declared in (*subject.fields, *subject.ratios) if (formula := formula_of(declared))]
