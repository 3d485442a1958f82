"""How each measure is asked of the database, and finished from what comes back."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet, Sum
from django.db.models.lookups import IsNull

from core.refusals import NotRecorded
from domains.catalog import Agg, Field, Kind, Ratio
from domains.formulas.calculated import CalculatedRatio
from domains.models.base import Grain
from domains.query import grains
from domains.query.conditions import passing, within
from domains.query.selection import Selection, iso
from domains.query.showing import Shown, display_unit, has_own_units, shown_in, unit_range
from domains.query.spec import COUNT, Measure, Period, is_a_level_in_time, owners_of
from domains.rollups import reading as rollups
from domains.sql import AsFloat
from domains.units import Quantity, find_unit

Group = dict[str, Any]
RowsOf = Callable[[Group], QuerySet[Any]]
_OF_ONE_ROW = (Agg.MIN, Agg.MAX, Agg.MEDIAN, Agg.STDDEV)
VOLUMES = (Quantity.LIQUID, Quantity.GAS, Quantity.EQUIVALENT)
_RATIO_UNITS = {  # in field units, and in metric ones
    Quantity.GAS_OIL_RATIO: ("scf/bbl", "Sm3/Sm3"),
    Quantity.CONDENSATE_GAS_RATIO: ("bbl/MMSCF", "Sm3/1e6 Sm3"),
}


def effective_agg(field: Field, measure: Measure) -> Agg:
    """A volume asked for in a unit per day is asked for as a rate."""
    unit = find_unit(measure.unit or "")
    return measure.agg or (Agg.MEAN if unit and unit.is_rate else field.aggregate)


def own_unit_key(field: Field) -> str:
    """Where a group holds the currency or unit that its values of this field are in."""
    return f"own_unit_{field.unit_attr}"


def is_a_level(agg: Agg) -> bool:
    """A spread or a sum is the same from any zero."""
    return agg not in (Agg.STDDEV, Agg.SUM)


class Figure:
    """A count of rows. The other measures refine it."""

    is_additive = True
    field: Field | None = None
    agg = Agg.COUNT

    def __init__(self, selection: Selection, measure: Measure, prefix: str, only: Q | None = None) -> None:
        self.selection, self.scope, self.measure, self.prefix = selection, selection.scope, measure, prefix
        self.only = only or Q()

    def parts(self) -> dict[str, Any]:
        return {"n": Count("pk", filter=self.only or None)}

    def value(self, group: Group, rows_of: RowsOf) -> Any:
        return self.part(group, "n") or 0

    def shown(self, groups: list[Group]) -> Shown:
        return Shown()

    def part(self, group: Group, name: str) -> Any:
        return group.get(self.prefix + name)

    def _arrived_in(self, groups: list[Group], prefix: str = "") -> set[str]:
        return {unit for group in groups for end in ("low", "high") if (unit := self.part(group, prefix + end))}


class FieldFigure(Figure):
    field: Field

    def __init__(self, selection: Selection, measure: Measure, prefix: str, only: Q | None = None) -> None:
        super().__init__(selection, measure, prefix, only)
        self.field = selection.subject.by_name[measure.name]
        self.agg = effective_agg(self.field, measure)
        is_held = is_a_level_in_time(selection.subject, measure.name)  # one day's total is not added to the next's
        self.is_additive = self.agg == Agg.COUNT or (self.agg == Agg.SUM and not is_held)
        self.is_daily = selection.subject.is_periodic and self.agg == Agg.MEAN and self.field.aggregate == Agg.SUM
        self.in_months = False  # whether the values that it picks among are whole months' totals
        self.eligible = self.only
        if selection.subject.is_periodic and self.field.kind == Kind.NUMBER and self.field.aggregate == Agg.SUM:
            self._choose_grain()
        self.valued = self.eligible & self.scope.present(self.field.name)
        asked = find_unit(measure.unit or "")
        self.asks_rate = bool(asked and asked.is_rate)
        if (
            asked
            and self.asks_rate
            and self.field.quantity
            and not (selection.subject.is_periodic or self.field.is_rate)
        ):
            raise NotRecorded(self.scope.say("no_conversion", have=asked.symbol, want=measure.unit))

    def _choose_grain(self) -> None:
        """A month's total is no day's peak: where there are both, days are compared with days."""
        if self.agg not in (*_OF_ONE_ROW, Agg.LATEST):
            return
        present = self.scope.present(self.field.name)
        rows = self.selection.rows.filter(present)
        if not rows.filter(grains.MONTHLY).exists():
            return
        if self.agg == Agg.LATEST:
            newest = rows.filter(date__lte=self.scope.today).order_by("-date").values_list("grain", flat=True)
            self.in_months = newest.first() == Grain.MONTH
        else:
            self.in_months = not rows.filter(grains.DAILY).exists()
        if self.in_months:
            self.scope.note("whole_months")
        elif self.agg != Agg.LATEST:
            self.eligible &= grains.DAILY
            self.scope.note("months_left_out")

    def parts(self) -> dict[str, Any]:
        value, only = self.scope[self.field.name], self.eligible or None
        if self.agg in (Agg.COUNT, Agg.DISTINCT):
            return {"n": Count(value, filter=self.valued, distinct=self.agg == Agg.DISTINCT)}
        total = {Agg.MIN: Min, Agg.MAX: Max}.get(self.agg, Sum)
        parts = {"n": Count(value, filter=only), "total": total(value, filter=only)}
        if self.is_daily:
            parts["days"] = Count("date", distinct=True, filter=self.valued)
            parts["all_days"] = Count("date", distinct=True, filter=only)
            parts["monthly"] = Count("pk", filter=self.valued & grains.MONTHLY)
        if self.field.unit_attr and self.field.quantity:
            parts |= unit_range(self.field)
        return parts

    def value(self, group: Group, rows_of: RowsOf) -> Any:
        count, total = self.part(group, "n") or 0, self.part(group, "total")
        if self.agg in (Agg.COUNT, Agg.DISTINCT):
            return count
        if not count:
            # No events cost nothing; events whose cost is missing do not.
            nothing_happened = self.agg == Agg.SUM and (self.only or not group["matched"])
            return 0 if nothing_happened and (self.only or not self.selection.subject.is_series) else None
        if self.is_daily:
            return total / self.days(group, rows_of)
        if self.agg == Agg.MEAN:
            return total / count
        if self.agg == Agg.STDDEV:
            return self._deviation(rows_of(group), float(total) / count, count)
        if self.agg == Agg.MEDIAN:
            middle = list(self._in_order(rows_of(group), "figure")[(count - 1) // 2 : count // 2 + 1])
            return sum(value for value, _ in middle) / len(middle)
        if self.agg == Agg.LATEST:
            return self._latest(rows_of(group))[0]
        return iso(total)

    def days(self, group: Group, rows_of: RowsOf) -> int:
        """How many days a total is averaged over."""
        if self.part(group, "monthly"):
            dated = rows_of(group).filter(self.valued).values_list("date", "grain").distinct()
            return grains.count_days(dated, self.selection.query.period)
        days: int = self.part(group, "days")
        if days == self.part(group, "all_days"):
            return days
        rows, owner = rows_of(group), self.selection.subject.key[1]
        if len(rollups.grouped(rows, {"owner": F(owner)}, {"n": Count("pk")}, limit=2)) < 2:
            return days
        # A day on which only a field's injectors report is a day of the field's too.
        ends = rollups.aggregate(rows.filter(self.valued), first=Min("date"), last=Max("date"))
        between = rows.filter(date__gte=ends["first"], date__lte=ends["last"])
        return int(rollups.aggregate(between, n=Count("date", distinct=True))["n"])

    @property
    def has_a_time(self) -> bool:
        return self.agg in (Agg.MIN, Agg.MAX, Agg.LATEST) and bool(self.selection.time) and not self.field.is_time

    def time(self, group: Group, rows_of: RowsOf) -> Any:
        """When the lowest, highest or latest value was recorded."""
        if not self.part(group, "n"):
            return None
        if self.agg == Agg.LATEST:
            return iso(self._latest(rows_of(group))[1])
        return iso(self._in_order(rows_of(group), "figure" if self.agg == Agg.MIN else "-figure", "moment")[0][1])

    def shown(self, groups: list[Group]) -> Shown:
        if self.agg in (Agg.COUNT, Agg.DISTINCT) or self.field.kind != Kind.NUMBER:
            return Shown()
        own = {group.get(own_unit_key(self.field)) or "" for group in groups}
        arrived = own if has_own_units(self.field) else self._arrived_in(groups)
        if has_own_units(self.field) and not any(group["matched"] for group in groups):
            return Shown(self.measure.unit or "")
        of_one_day = self.selection.query.bucket == "day" or (self.agg != Agg.SUM and not self.in_months)
        per_day = self.is_daily or (self.asks_rate and of_one_day)
        shown = shown_in(self.scope, self.field, self.measure.unit, arrived, rate=per_day)
        return shown if is_a_level(self.agg) else replace(shown, zero=0)

    def _in_order(self, rows: QuerySet[Any], *order: Any) -> Any:
        time = self.selection.time
        named = rows.filter(self.valued).annotate(
            figure=self.scope[self.field.name], moment=self.scope[time or self.field.name]
        )
        return named.order_by(*order).values_list("figure", "moment")

    def _latest(self, rows: QuerySet[Any]) -> tuple[Any, Any]:
        """The newest value that is not in the future; several wells' volumes of that day add up."""
        caller, time = self.scope.caller, self.selection.subject.by_name[self.selection.time]
        so_far = {f"{self.scope.path(time.name)}__lte": caller.today if time.kind == Kind.DATE else caller.now}
        subject, is_a_stock = self.selection.subject, self.field.aggregate == Agg.LATEST
        ties = (each.desc() for each in self.scope.within_one_time())
        value, moment = self._in_order(rows.filter(**so_far), "-moment", *ties).first() or (None, None)
        if moment and is_a_level_in_time(subject, self.field.name) and (time.name in subject.key or is_a_stock):
            values = self._latest_of_each(rows.filter(self.valued, **so_far))
            value = sum(values) / (1 if is_a_stock else len(values))
        if moment and self.selection.subject.is_periodic:
            values = [v for v, _ in self._in_order(rows.filter(within(self.scope, Period.of_days(moment, moment))))]
            value = sum(values) / (1 if self.field.aggregate == Agg.SUM else len(values))
        return value, moment

    def _latest_of_each(self, rows: QuerySet[Any]) -> list[float]:
        """The newest value of each tank, or whatever else the key tells apart."""
        subject = self.selection.subject
        time, *owners = (subject.by_name[name].attr for name in (subject.time, *owners_of(subject)))
        if not owners:
            return list(rows.order_by(f"-{time}").values_list(self.scope[self.field.name], flat=True)[:1])
        newest = set(rows.values(*owners).annotate(newest=Max(time)).values_list(*owners, "newest"))
        recent = rows.filter(**{f"{time}__in": {each[-1] for each in newest}})
        return [row[-1] for row in recent.values_list(*owners, time, self.scope[self.field.name]) if row[:-1] in newest]

    def _deviation(self, rows: QuerySet[Any], mean: float, count: int) -> float | None:
        # A second pass about the mean: sums of raw squares lose the digits of a steady pressure in pascals.
        offset = AsFloat(self.scope[self.field.name]) - mean
        squares = rows.filter(self.valued).aggregate(squares=Sum(offset * offset))["squares"]
        return math.sqrt(squares / (count - 1)) if count > 1 else None


class RatioFigure(Figure):
    is_additive = False

    def __init__(self, selection: Selection, measure: Measure, prefix: str, only: Q | None = None) -> None:
        super().__init__(selection, measure, prefix, only)
        self.ratio: Ratio = selection.subject.ratio_by_name[measure.name]
        self.terms = {side: selection.subject.by_name.get(getattr(self.ratio, side)) for side in ("over", "under")}
        if (flag := self.ratio.where) and flag == selection.subject.exceptions:
            rows = selection.in_any_period
            if rows.exists() and not rows.exclude(self.scope[flag]).exists():
                raise NotRecorded(self.scope.say("only_exceptions", flag=self.scope.label(flag)))

    def parts(self) -> dict[str, Any]:
        both = self.scope[self.ratio.within] if self.ratio.within else Q()
        if (over := self.terms["over"]) and over.is_money:
            # Not by their aliases: a total over those loses a subquery's link to its row.
            both &= Q(*(IsNull(self.scope[field.name], False) for field in self.terms.values() if field))
        only = {"over": both & self.scope[self.ratio.where] if self.ratio.where else both, "under": both}
        parts: dict[str, Any] = {"given": Count(self.scope[self.ratio.given] if self.ratio.given else "pk")}
        for side, field in self.terms.items():
            total = Sum if field else Count
            parts[side] = total(self.scope[field.name] if field else "pk", filter=only[side] or None)
            if field and self.ratio.quantity:
                parts |= unit_range(field, side)
        return parts

    def value(self, group: Group, rows_of: RowsOf) -> Any:
        over, under = self.part(group, "over"), self.part(group, "under")
        if not under or not self.part(group, "given") or (over is None and not self.ratio.where):
            return None
        return float(over or 0) / float(under) * (100 if self.ratio.unit == "%" else 1)

    def shown(self, groups: list[Group]) -> Shown:
        if not self.ratio.quantity or not (under := self.terms["under"]):
            return Shown(self.ratio.unit)
        metric = "m3" in display_unit(under, None, self._arrived_in(groups, "under")).symbol
        unit = find_unit(self.measure.unit or _RATIO_UNITS[self.ratio.quantity][metric])
        assert unit
        return Shown(unit.symbol, unit.factor)


class FormulaFigure(Figure):
    """A measure that a formula makes of totals."""

    is_additive = False

    def __init__(self, selection: Selection, measure: Measure, prefix: str, ratio: CalculatedRatio) -> None:
        super().__init__(selection, measure, prefix)
        self.ratio = ratio
        self.field, self.agg = selection.subject.by_name.get(self.ratio.apart), Agg.SUM  # keeps currencies apart

    def parts(self) -> dict[str, Any]:
        return {"value": self.ratio.compute(self.scope)}

    def value(self, group: Group, rows_of: RowsOf) -> Any:
        return self.part(group, "value")

    def shown(self, groups: list[Group]) -> Shown:
        own = groups[0].get(own_unit_key(self.field)) if self.field and self.ratio.in_own_unit and groups else ""
        return Shown(own or self.ratio.unit)


class QuotientFigure(Figure):
    """One count or sum over another, as the query itself names them."""

    is_additive = False

    def __init__(self, selection: Selection, measure: Measure, prefix: str, only: Q | None = None) -> None:
        super().__init__(selection, measure, prefix, only)
        fields = [field for term in measure.terms if (field := selection.subject.by_name.get(term.name))]
        # A row whose cost is missing did not cost nothing, so it counts on neither side.
        priced = Q(*(self.scope.present(field.name) for field in fields if any(f.is_money for f in fields)))
        sides = []
        for side, term in zip(("over_", "under_"), measure.terms, strict=True):
            self.scope.require(term.name)
            rows = Q(priced, *(passing(self.scope, condition) for condition in term.where))
            total = Measure(name=term.name, agg=None if term.name == COUNT else Agg.SUM, unit=term.unit)
            sides.append(figure_for(selection, total, prefix + side, rows if priced or term.where else None))
        self.over, self.under = self.sides = sides
        self.field, self.agg = next(filter(has_own_units, fields), None), Agg.SUM  # keeps currencies apart

    def parts(self) -> dict[str, Any]:
        sides = {"over_": self.over, "under_": self.under}
        return {side + name: part for side, figure in sides.items() for name, part in figure.parts().items()}

    def value(self, group: Group, rows_of: RowsOf) -> Any:
        over, under = self.over.value(group, rows_of), self.under.value(group, rows_of)
        return float(over) / float(under) if under and over is not None else None

    def shown(self, groups: list[Group]) -> Shown:
        over, under = self.over.shown(groups), self.under.shown(groups)
        per = "h" if under.label == self.scope.say("hours") else under.label
        label = "" if over.label == under.label else f"{over.label}/{per}" if per else over.label
        return Shown(label, over.factor / under.factor)


class HiddenFigure(Figure):
    """A measure that the caller may not see."""

    is_additive = False

    def value(self, group: Group, rows_of: RowsOf) -> Any:
        return None


def figure_for(selection: Selection, measure: Measure, prefix: str, only: Q | None = None) -> Figure:
    if measure.terms:
        return QuotientFigure(selection, measure, prefix, only)
    if measure.name == COUNT:
        return Figure(selection, measure, prefix, only)
    if measure.name in selection.scope.hidden:
        return HiddenFigure(selection, measure, prefix, only)
    ratio = selection.subject.ratio_by_name.get(measure.name)
    if isinstance(ratio, CalculatedRatio):
        return FormulaFigure(selection, measure, prefix, ratio)
    kind = RatioFigure if ratio else FieldFigure
    return kind(selection, measure, prefix, only)
