"""What these analyses share: choosing a product and its unit, and wording a result."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

from django.db.models import Q, QuerySet, Sum
from pydantic import Field, model_validator

from core import formats
from core.caller import Caller
from core.formats import Lang
from core.phrases import Phrases
from core.refusals import NotRecorded
from domains.analyses.common import Headings, only, scope_text
from domains.analyses.indicators import IndicatorParams
from domains.catalog import SUBJECTS
from domains.models.base import Grain
from domains.query import Column, Measure, Period, Query, Table, records, run
from domains.query.showing import display_unit, unit_range
from domains.query.spec import COUNT
from domains.units import BBL_PER_SM3, SCF_PER_BOE, SCF_PER_SM3, Unit, find_unit

OWNERS = {"well_id": "well__name", "field": "well__field"}  # what `group_by` may name, and its column
Product = Literal["oil", "gas", "condensate", "water"]
say = Phrases(Path(__file__).with_name("phrases.toml"))
column = Headings(say)
# With more gas than this to a volume of oil, three times its worth, a well or a field is judged by its gas.
_GAS_WELL_GOR = 3 * SCF_PER_BOE * BBL_PER_SM3 / SCF_PER_SM3


class WellsParams(IndicatorParams):
    """Its filters choose wells, and so hold of any subject whose rows belong to one."""

    subject = "production"

    @model_validator(mode="after")
    def _chooses_wells(self) -> Self:
        fields = self.query().about.by_name
        for condition in (each for own in self.filters for each in (own, *own.alternatives)):
            if fields[condition.field].attr.partition("__")[0] != "well":
                raise ValueError(f"filters take a well's name, field, area, type or status, not {condition.field}")
        if self.period and not self.period.is_whole_days:
            raise ValueError("period takes whole days")
        return self

    def rows(self, caller: Caller, subject: str = "production", period: Period | None = None) -> QuerySet[Any]:
        return records(Query(subject=subject, filters=self.filters, period=period), caller)

    def who(self, caller: Caller) -> str:
        """The wells chosen, for the subject of a sentence."""
        return ", ".join(self.narrowing(caller)) or say(caller.lang, "all_wells")


class RateParams(WellsParams):
    measures: list[Product] = Field([], max_length=1, description="By default oil, or gas for gas wells.")
    unit: str | None = None

    @model_validator(mode="after")
    def _has_a_unit_of_its_product(self) -> Self:
        if len(self.products()) < max(len(self.measures), 1):
            raise ValueError(f"{self.unit!r} is not a unit of {' and '.join(self.measures) or 'oil or gas'}")
        return self

    def products(self) -> list[str]:
        """Those that the measures and the unit leave to choose from."""
        names, fields = self.measures or ["oil", "gas"], SUBJECTS["production"].by_name
        return [name for name in names if not self.unit or find_unit(self.unit, fields[name].quantity)]

    def product_of(self, oil: float | None, gas: float | None) -> str:
        first, *others = self.products()
        return others[0] if others and (gas or 0) > _GAS_WELL_GOR * (oil or 0) else first

    def main_stream(self, rows: QuerySet[Any], lang: Lang) -> "Stream":
        return self.stream(self.product_of(**rows.aggregate(oil=Sum("oil_sm3"), gas=Sum("gas_sm3"))), rows, lang)

    def stream(self, product: str, rows: QuerySet[Any], lang: Lang) -> "Stream":
        field = SUBJECTS["production"].by_name[product]
        return Stream(product, display_unit(field, self.unit, rows.aggregate(**unit_range(field)).values()), lang)

    def streams_by(self, owner: str, rows: QuerySet[Any], lang: Lang) -> dict[Any, "Stream"]:
        """The main stream of each well, or of each field."""
        totals = rows.values_list(owner).annotate(Sum("oil_sm3"), Sum("gas_sm3"))
        products = {name: self.product_of(oil, gas) for name, oil, gas in totals}
        streams = {product: self.stream(product, rows, lang) for product in set(products.values())}
        return {name: streams[product] for name, product in products.items()}


class RankedParams(RateParams):
    ranks_its_own_figure: ClassVar = True

    rank: Literal["highest", "lowest"] | None = None
    top: int | None = Field(None, ge=1, description="How many of the ranking the headline names.")

    @property
    def sign(self) -> int:
        return -1 if self.rank == "lowest" else 1


@dataclass(frozen=True)
class Stream:
    """A product, and the unit in which it is told."""

    product: str
    unit: Unit
    lang: Lang

    @property
    def attr(self) -> str:
        return SUBJECTS["production"].by_name[self.product].attr

    @property
    def label(self) -> str:
        return SUBJECTS["production"].label(self.lang, self.product)

    @property
    def flows(self) -> Q:
        return Q(**{f"{self.attr}__gt": 0})

    @property
    def rate_unit(self) -> str:
        return str(self.unit.per_day())

    @property
    def volume_unit(self) -> str:
        return str(self.unit.per_day(False))

    def shown(self, stored: float) -> float:
        return formats.tidy(stored / self.unit.factor)

    def rate(self, stored: float) -> str:
        return formats.amount(self.shown(stored), self.rate_unit, self.lang)

    def volume(self, stored: float) -> str:
        return formats.amount(self.shown(stored), self.volume_unit, self.lang)


class Span(NamedTuple):
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def period(self) -> Period:
        return Period.of_days(*self)


def daily_rows(rows: QuerySet[Any], lang: Lang) -> QuerySet[Any]:
    days = rows.filter(grain=Grain.DAY)
    if not days.exists() and rows.exists():
        raise NotRecorded(say(lang, "needs_days"))
    return days


def of_well(subject: str, well: str, span: Span) -> Query:
    return Query(subject=subject, filters=only("well_id", [well]), period=span.period)


def table_of(name: str, params: WellsParams, behind: Query, caller: Caller, **facts: Any) -> Table:
    """A table, still empty, with the count, the dates and the link of the records behind it."""
    table, period = run(behind.but(measures=[Measure(name=COUNT)]), caller), behind.period or params.period
    table.understood = scope_text(caller, say(caller.lang, name), *params.narrowing(caller), period=period)
    table.method = say(caller.lang, f"method_{name}", **facts)
    table.columns, table.rows, table.row_count, table.chart, table.notes = [], [], 0, None, []
    table.summary = {"has_data": table.summary["has_data"]}
    return table


def in_own_units(lang: Lang, *names: str) -> list[Column]:
    """Columns for figures whose product and unit each row names."""
    figures = [column(name, lang, "number", unit_from="unit") for name in names]
    return [column("product", lang), *figures, column("unit", lang)]


def percent(value: float, lang: Lang, signed: bool = False) -> str:
    return "+" * (signed and value > 0) + formats.amount(value, "%", lang)
