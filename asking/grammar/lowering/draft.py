"""A query in the making: what lowering to rows and lowering to groups both need."""

from functools import cached_property
from itertools import pairwise
from typing import Any

from babel.numbers import is_currency

from asking import site
from asking.grammar.binding.thresholds import takes_unit
from asking.grammar.bucket_dates import date_of_buckets
from asking.grammar.frames import Frame, Unclear
from core.caller import Caller
from domains.catalog import Agg, Entity, Role, Shape, Subject
from domains.query import Filter, Measure, Period, Query
from domains.query.figures import VOLUMES
from domains.query.spec import COUNT
from domains.units import Quantity, find_unit

_NOT_A_GROUP = (Entity.WELL, Entity.FIELD, Entity.TAG)  # "the wells' oil" and "field total" ask for no breakdown


def usual_kind(subject: Subject) -> str:
    """The category that tells a log's rows apart. In a full log of activity, that is the cause."""
    roles = (Role.CAUSE, Role.KIND) if subject.exceptions else (Role.KIND, Role.CAUSE)
    field = subject.field_with(*roles) if subject.shape == Shape.LOG else None
    return field.name if field else ""


class Draft:
    def __init__(self, frame: Frame, caller: Caller) -> None:
        self.frame, self.caller, self.subject = frame, caller, frame.about
        self.rank = frame.ranks[0] if frame.ranks else None
        self.own_key = self.subject.key[0] if len(self.subject.key) == 1 else None  # a register's rows have a name
        self.periods = sorted(frame.periods, key=lambda period: period.start.timestamp() if period.start else -1e18)
        self.names = self._named_measures()
        self.filters = [*frame.filters, *self._implied_filters()]
        ranks_by_readings = (
            self.subject.trusted and self.rank and self.rank.prefers_count and frame.has("noun", "weak_noun")
        )
        self.counts = bool(ranks_by_readings) or (
            frame.has("count", "often") and (frame.has("rows") or not self.subject.is_periodic)
        )

    @cached_property
    def currencies(self) -> list[str]:
        name = self.subject.name_of(Role.CURRENCY)
        return site.values(self.subject, name, self.caller) if name else []

    def is_recorded(self, name: str) -> bool:
        return site.is_recorded(self.subject, name, self.caller)

    def entry(self, name: str) -> dict[str, Any]:
        return dict(self.subject.words["fields"][name])

    def query(self, **parts: Any) -> Query:
        are_apart = any(earlier.end != later.start for earlier, later in pairwise(self.periods))
        is_one_span = self.frame.has("together") and not are_apart and not self.frame.has("compare")
        if len(self.periods) > 1 and (is_one_span or not parts.get("measures")):  # a list has one period too
            if are_apart:
                raise Unclear("cannot_combine")
            self.periods = [self.periods[0].model_copy(update={"end": self.periods[-1].end})]
        when = {"period": self.periods[0], "compare_with": self.periods[1:]} if self.periods else {}
        if not when and (date := date_of_buckets(self.frame, self.caller)) and parts.get("group_by"):
            when = {"period": Period(field=date)}
        common = {"subject": self.subject.name, "filters": self.filters, "all_quality": self.frame.has("all_quality")}
        return Query.model_validate(common | when | parts)

    def measure(self, name: str, agg: Agg | None = None) -> Measure:
        if (ratio := self.frame.ratio) and name == ratio.terms[0].name:
            return ratio
        units = [*self.frame.units, *(t.unit for t in self.frame.thresholds if t.unit and t.field in (name, ""))]
        unit = next((unit for unit in units if takes_unit(self.subject, name, unit)), None)
        if (field := self.subject.by_name.get(name)) is None:
            return Measure(name=name, unit=unit if find_unit(unit or "", Quantity.GAS_OIL_RATIO) else None)
        if unit and is_currency(unit) and field.unit_attr and unit in self.currencies and not self._converts(unit):
            in_that_currency = Filter(field=self.subject.name_of(Role.CURRENCY), values=[unit])
            self.filters += [in_that_currency] if in_that_currency not in self.filters else []
        may_add_up = field.quantity == Quantity.LENGTH or (field.own and field.unit != "%")  # depths, a list's prices
        if agg == Agg.SUM and not (may_add_up and field.aggregate == Agg.MEAN):
            agg = None  # it is the default of whatever is usually added up
        return Measure(name=name, agg=agg, unit=unit)

    def _converts(self, currency: str) -> bool:
        """An amount "in USD" is converted where the site has rates. A count or a list "in USD" is of those rows."""
        frame = self.frame
        asks_an_amount = frame.filled & {"measures", "aggs", "ranks"} or frame.has("amount", "together")
        if currency not in frame.units or self.counts:
            return False
        return frame.has("converted") or bool(asks_an_amount and site.has_exchange_rates(self.caller.user))

    def usual_measures(self) -> list[str]:
        """The subject's summary, as far as the units asked for suit it and the rows asked about have it."""
        subject, units = self.subject, [*self.frame.units, *(t.unit for t in self.frame.thresholds if t.unit)]
        suited = [name for name in subject.summary if any(takes_unit(subject, name, unit) for unit in units)]
        usual = suited or list(subject.summary)
        if subject.trusted:
            return usual
        if named := self._named_by_units(units):
            return named
        recorded = list(filter(self.is_recorded, usual)) or usual[:1]
        return self._products_among(recorded) if subject.is_periodic and len(recorded) > 1 else recorded

    def _named_by_units(self, units: list[str]) -> list[str]:
        """BOPD is of oil."""
        own_units = {name: self.entry(name).get("own_unit") for name in self.subject.by_name}
        return [name for name, own in own_units.items() if own and any(unit.endswith(own) for unit in units)]

    def _products_among(self, volumes: list[str]) -> list[str]:
        """Those that flow, with a gas well's gas first."""
        flowing = list(filter(self._flows, volumes))
        products = [name for name in volumes if self.subject.role_of(name) != Role.INJECTION]
        kinds = [kind.casefold() for kind in self.frame.named(Role.WELL_KIND)]
        if produced := [name for name in products if name in flowing]:
            return sorted(produced, key=lambda name: self.subject.label("en", name) not in kinds)
        if flowing and not self.frame.has("noun"):
            return flowing  # injection is never production, but it is all that an injector has to tell
        return products or volumes

    def main_measure(self) -> str:
        """What "biggest" is about when the question does not say."""
        sizes = (f.name for f in self.subject.fields if f.is_money or f.quantity == Quantity.LENGTH)
        usual = next((name for name in self.usual_measures() if name != COUNT), None)
        return usual or next(filter(self.is_recorded, sizes), COUNT)

    def dimensions(self, ranked: bool) -> list[str]:
        """What the figures are split by."""
        frame, rank = self.frame, self.rank if ranked else None
        mentioned = self._mentioned_groups(ranked)
        if rank and not self.subject.is_series and (rank.of_rows or self.own_key in (*frame.which, *mentioned)):
            return []
        asked = frame.which or (mentioned if ranked or not frame.group_by else [])
        if found := [name for name in dict.fromkeys([*frame.group_by, *asked]) if name != self.own_key]:
            return found
        return self.members() if rank and not rank.by and frame.has("compare") else []

    def tests_each_rows_ratio(self) -> bool:
        """ "Contracts with a share used over 80%". A ratio is one of sums, so each row must be a group of its own."""
        tested = [each.field for each in self.frame.thresholds] or (self.names[:1] if self.rank else [])
        is_of_rows = self.subject.is_own and self.own_key and not self.dimensions(ranked=bool(self.rank))
        return bool(is_of_rows) and any(name in self.subject.ratio_by_name for name in tested)

    def _mentioned_groups(self, ranked: bool) -> list[str]:
        counts_rows = self.rank and self.rank.prefers_count and self.frame.which  # "the field with the most wells"
        counted = self.own_key if counts_rows else None
        return [name for name in self.frame.shown if name != counted and self._may_group_by(name, ranked)]

    def members(self) -> list[str]:
        """Several named wells or statuses each get their own figure, unless the question pools them."""
        if self.frame.has("together") or self.frame.share:
            return []
        several = [f.field for f in self.filters if f.op == "in" and len(f.values) > 1 and not f.alternatives]
        return [name for name in several if name not in self.frame.pooled][:2]

    def _may_group_by(self, name: str, ranked: bool) -> bool:
        entity = self.subject.entity_of(name)
        if entity not in _NOT_A_GROUP:
            return self.subject.by_name[name].is_dimension or bool(self.entry(name).get("is_code"))
        named = self.frame.named(name)
        tells_them_apart = ranked or bool(self.frame.thresholds) or self.frame.has("list", "split")
        return (tells_them_apart and entity != Entity.FIELD and not named) or (ranked and len(named) > 1)

    def _flows(self, product: str) -> bool:
        period = self.periods[-1] if self.periods and self.periods[-1].is_whole_days else None
        filters = [*(f for f in self.filters if f.op == "in"), Filter(field=product, op="gt", values=[0], unit="Sm3")]
        return site.exists(Query(subject=self.subject.name, filters=filters, period=period), self.caller)

    def _implied_filters(self) -> list[Filter]:
        """Days overdue are those of overdue rows, unless one row is asked about."""
        if self.own_key and self.frame.named(self.own_key):
            return []
        filtered = {f.field for f in self.frame.filters}
        says_which = any(
            self.subject.role_of(name) in (Role.STATUS, Role.FINISHED, Role.DONE_LATE) for name in filtered
        )
        compared = () if says_which else filtered
        rules = {self.entry(name).get("implies") for name in (*self.names, *compared)} - filtered
        return [Filter(field=rule, values=[True]) for rule in rules if rule]

    def _named_measures(self) -> list[str]:
        """Those that the question names: outright, in a superlative or a threshold, or by their unit."""
        frame = self.frame
        names = [*frame.measures, *(rank.by for rank in frame.ranks), *(t.field for t in frame.thresholds)]
        names = [name for name in dict.fromkeys(names) if name not in ("", COUNT, *frame.group_by, *frame.which)]
        for unit in frame.units:
            if not any(takes_unit(self.subject, name, unit) for name in names):
                names = self._with_measure_of(unit, names)
        return names

    def _with_measure_of(self, unit: str, names: list[str]) -> list[str]:
        """Add the measure that a unit asks for, where none of these takes it."""
        subject = self.subject
        options = [field for field in subject.fields if takes_unit(subject, field.name, unit)]
        if not options:
            return names
        first = options[0]
        if first.quantity == Quantity.EQUIVALENT:
            parts = "|".join(first.needs).split("|")
            return [*(name for name in names if name not in parts), first.name]
        volumes = [name for name in names if name in subject.by_name and subject.by_name[name].quantity in VOLUMES]
        if volumes and first.quantity in VOLUMES:
            raise Unclear("wrong_unit", unit=unit, what=subject.label(self.caller.lang, volumes[0]))
        if own := [name for name in self._named_by_units([unit]) if not subject.is_periodic]:
            return [*own, *names]  # BOPD is of a test's oil
        if first.name in subject.summary and first.quantity in (*VOLUMES, None) and not first.is_money:
            return names  # the unit only narrows the usual products
        return [*names, self._fitting_the_filters([field.name for field in options], unit)]

    def _fitting_the_filters(self, names: list[str], unit: str) -> str:
        """The days of late orders are days past their ETA, and of others the lead time."""
        rules = {f.field for f in self.frame.filters}
        implied = [name for name in names if self.entry(name).get("implies") in rules]
        if not (fitting := implied or [name for name in names if "implies" not in self.entry(name)]):
            raise Unclear("wrong_unit", unit=unit, what=self.subject.label(self.caller.lang))
        return fitting[0]
