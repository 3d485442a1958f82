"""Lowering to figures: which measures, over which groups, under which conditions and in which order."""

from typing import Any

from asking import site
from asking.grammar.binding.thresholds import takes_unit
from asking.grammar.frames import Unclear, is_a_rate_unit
from asking.grammar.lowering.draft import Draft, usual_kind
from domains.analyses.common import period_before
from domains.catalog import Agg, Entity, Role
from domains.query import Filter, Measure, Order, Query
from domains.query.spec import COUNT, is_bucket

_MAX_GROUPS = 3
_MOST_DAYS_PLOTTED = 200


def aggregate(draft: Draft) -> Query:
    return _Aggregate(draft).query()


def ranks_are_aggregates(draft: Draft) -> bool:
    """The highest reading or pressure is one value's maximum; the highest volume is the best day's total."""
    frame, subject = draft.frame, draft.subject
    if not subject.is_series or frame.aggs or not set(frame.which) <= {"day"}:
        return False
    fields = [subject.by_name.get(name) for name in draft.names or draft.usual_measures()[:1]]
    are_levels = all(field and field.aggregate != Agg.SUM for field in fields)
    of_one_value = all(r.limit == 1 and r.by != COUNT and not (draft.counts and r.prefers_count) for r in frame.ranks)
    asks_whose = frame.asks_for(Entity.WELL, Entity.TAG) and not frame.wells and not frame.named(Entity.TAG)
    return are_levels and of_one_value and not asks_whose


class _Aggregate:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.frame, self.subject, self.rank = draft, draft.frame, draft.subject, draft.rank
        self.aggs, self.groups = list(self.frame.aggs), draft.dimensions(ranked=bool(self.rank))
        self.count_of = "" if self.frame.count_of == draft.own_key else self.frame.count_of
        self.counts = draft.counts or self.frame.count_of == draft.own_key
        self.rollup: Agg | None = None

    @property
    def bucket(self) -> str | None:
        return next(filter(is_bucket, self.groups), None)

    def query(self) -> Query:
        draft, frame = self.draft, self.frame
        self._turn_ranks_into_aggregates()
        self._add_implied_groups()
        if self.count_of and not (self.subject.is_series or is_bucket(self.count_of) or frame.thresholds):
            distinct = Measure(name=self.count_of, agg=Agg.DISTINCT)
            return draft.query(
                measures=[distinct, *map(draft.measure, draft.names)], group_by=self.groups, **self._order(distinct)
            )
        self._count_groups()
        self._add_breakdown()
        measures = self._average_groups(self._measures(self.aggs))
        if len(self.groups) > _MAX_GROUPS:
            raise Unclear("too_many_breakdowns", n=_MAX_GROUPS)
        if not self.rank:
            self.groups = [*(name for name in draft.members() if name not in self.groups), *self.groups][-_MAX_GROUPS:]
        having = self._having(measures)
        self._add_baseline()
        parts = self._shares(measures[0]) | self._order(measures[0])
        return draft.query(measures=measures, group_by=self.groups, having=having, rollup=self.rollup, **parts)

    def _turn_ranks_into_aggregates(self) -> None:
        if not self.rank:
            return
        extremes = [Agg.MAX if rank.descending else Agg.MIN for rank in self.frame.ranks]
        if ranks_are_aggregates(self.draft):
            self.aggs, self.rank = extremes, None
            self.groups = [name for name in self.groups if name not in self.frame.which]
        elif self.subject.trusted and self.aggs and not self.groups:  # "mean and peak"
            self.aggs, self.rank = [*self.aggs, *extremes], None
        elif self.subject.trusted and not (
            self.aggs or self.counts or self.rank.by == COUNT or self.rank.prefers_count
        ):
            self.aggs = extremes[:1]

    def _add_implied_groups(self) -> None:
        """A peak or a threshold with nothing else to apply to applies to days."""
        if self.draft.tests_each_rows_ratio() and (key := self.draft.own_key):
            self.groups, self.count_of = [key], key if self.counts else ""
        if self.subject.is_periodic:
            self._read_daily_as_an_average()
        if self.subject.is_series and not self.groups and (self.rank or (self.frame.thresholds and not self.count_of)):
            members = self.draft.members() if self.rank and not self.frame.has("when") else []
            self.groups = members or [self._finest_bucket()]

    def _read_daily_as_an_average(self) -> None:
        is_plain = not (self.aggs or self.rank or self.frame.thresholds)
        if is_plain and "day" in self.frame.group_by and self._finest_bucket() == "month":
            self.aggs = [Agg.MEAN]  # of a month's figure
        elif self.rank and Agg.MEAN in self.aggs and "day" in self.groups and self.groups[1:]:
            self.groups.remove("day")  # "the well with the highest daily average"

    def _count_groups(self) -> None:
        frame = self.frame
        if self.count_of:
            self._roll_up(self.count_of, Agg.COUNT)
        elif frame.thresholds and self.subject.is_periodic and frame.has("count", "often") and not frame.which:
            self.rollup = Agg.COUNT
        elif self.subject.is_periodic and self.aggs and self.groups == ["day"] and self._is_conditional():
            self.rollup = self.aggs[0]

    def _is_conditional(self) -> bool:
        """Whether one measure picks the days and another is asked of them: "average oil when the choke was over 40"."""
        return any(threshold.field not in ("", *self.draft.names[:1]) for threshold in self.frame.thresholds)

    def _add_breakdown(self) -> None:
        frame, is_whole = self.frame, not self.groups and not self.draft.members()
        lists_days = frame.has("list") and self.subject.is_periodic and is_whole
        if self.subject.time and (frame.has("trend") or lists_days) and not self.bucket and not self.rank:
            self.groups.append(self._trend_bucket())
        elif frame.has("why", "split") and is_whole:
            self.groups.append(self._usual_breakdown())

    def _usual_breakdown(self) -> str:
        subject = self.subject
        if subject.is_series:
            return subject.name_of(Entity.WELL) or subject.key[0]
        return usual_kind(subject) or subject.name_of(Role.STATUS) or subject.key[0]

    def _measures(self, aggs: list[Agg]) -> list[Measure]:
        if self.frame.has("rate") and self.subject.is_periodic and not aggs:
            aggs = [Agg.MEAN]
        measures: dict[str, Measure] = {}
        for name in self._names(aggs):
            own: list[Any] = [self.frame.paired[name]] if name in self.frame.paired else aggs if name != COUNT else []
            measures |= {measure.column: measure for agg in own or [None] if (measure := self.draft.measure(name, agg))}
        return list(measures.values())

    def _names(self, aggs: list[Agg]) -> list[str]:
        """The measures, with the one that ranks, shares and thresholds apply to first."""
        frame, rank, names = self.frame, self.rank, self.draft.names
        if (rank and rank.by == COUNT) or any(threshold.field == COUNT for threshold in frame.thresholds):
            return [COUNT, *names]
        if (self.counts and not self.count_of) or self._averages_a_count():
            names = names or self._beside_a_count(aggs)
            return [*names, COUNT] if rank else [COUNT, *names]
        return names or ([COUNT] if self._counts_days_with_rows() else self._unnamed(aggs))

    def _counts_days_with_rows(self) -> bool:
        """A log's quiet days are groups too, and must not be counted."""
        return is_bucket(self.count_of) and not (
            self.subject.is_series or self.frame.thresholds or self.frame.has("not")
        )

    def _averages_a_count(self) -> bool:
        """ "Average incidents per month"."""
        is_of_rows = self.subject.summary == (COUNT,) or not self.frame.has("amount")
        is_unnamed = not self.draft.names and not self.subject.is_series
        return bool(self.bucket) and Agg.MEAN in self.aggs and is_unnamed and is_of_rows

    def _beside_a_count(self, aggs: list[Agg]) -> list[str]:
        if Agg.SUM in aggs and not self.rank and not self.frame.share:  # "how many, and what do they add up to"
            return [name for name in self.draft.usual_measures() if name != COUNT]
        return self.draft.usual_measures() if self.subject.trusted and aggs else []  # "its peak, and how many readings"

    def _unnamed(self, aggs: list[Agg]) -> list[str]:
        """The measures of a question that names none."""
        draft = self.draft
        has_a_lead = bool(self.rank or self.frame.thresholds or self.frame.has("share"))
        if not has_a_lead and set(aggs) <= {Agg.SUM}:
            return sorted(draft.usual_measures(), key=lambda name: name == COUNT and self._leads_with_size(aggs))
        lead = COUNT if self._leads_with_count(aggs) else draft.main_measure()
        if lead == COUNT and len(draft.currencies) > 1:
            return [COUNT]  # money beside it would split the count by currency
        others = [] if self.subject.is_periodic and has_a_lead else draft.usual_measures()
        return list(dict.fromkeys([lead, *others]))

    def _leads_with_size(self, aggs: list[Agg]) -> bool:
        """A total is of money first, and NPT is compared by its hours."""
        draft = self.draft
        is_a_total = aggs == [Agg.SUM] or self.frame.has("amount")
        has_members = draft.members() or not all(map(is_bucket, self.groups)) or draft.dimensions(ranked=False)
        return bool((is_a_total and draft.own_key) or (self.subject.exceptions and has_members))

    def _leads_with_count(self, aggs: list[Agg]) -> bool:
        """ "The most orders" counts them, where "the most NPT" adds up its hours."""
        frame, is_a_register = self.frame, bool(self.draft.own_key)
        if self.rank and self.rank.prefers_count:
            is_npt = any(f.field == self.subject.exceptions for f in self.draft.filters)
            if (
                frame.has("weak_noun")
                or is_a_register
                or (frame.has("noun") and self.subject.exceptions and not is_npt)
            ):
                return True
        if frame.has("share") and frame.has("noun", "weak_noun") and is_a_register and not frame.aggs:
            return True
        return is_a_register and self.subject.summary == (COUNT,) and not set(aggs) - {Agg.SUM}

    def _adds_up(self, measure: Measure) -> bool:
        field = self.subject.by_name.get(measure.name)
        return field.aggregate == Agg.SUM if field else measure.name == COUNT

    def _spreads(self, measure: Measure) -> bool:
        return self.subject.is_periodic and self._adds_up(measure) and bool({Agg.MEDIAN, Agg.STDDEV} & set(self.aggs))

    def _average_groups(self, measures: list[Measure]) -> list[Measure]:
        """ "Average monthly oil" is the mean of the months' totals, and a median of volumes is the median day's."""
        frame, bucket, first = self.frame, self.bucket, measures[0]
        is_plain = not (self.rank or self.rollup or frame.thresholds or frame.has("trend")) and self._adds_up(first)
        if bucket and is_plain and Agg.MEAN in self.aggs:
            self._average_over(bucket)
        elif (is_plain or not bucket) and self._spreads(first):
            self._roll_up(bucket or "day", self.aggs[0])
        elif is_plain and first.name == COUNT and self.aggs == [Agg.MEAN] and self.groups == frame.group_by != []:
            self.rollup = Agg.MEAN  # "the average number of orders per vendor"
        if sum(map(is_bucket, self.groups)) > 1 and "day" in self.groups:
            self.groups.remove("day")  # "daily average by month"
        return measures if self.rollup in (None, Agg.COUNT) else self._measures([])

    def _average_over(self, bucket: str) -> None:
        frame = self.frame
        is_a_rate = frame.has("rate") or "day" in frame.group_by or any(map(is_a_rate_unit, frame.units))
        if self.subject.is_periodic and bucket == "day":
            self.groups.remove(bucket)  # a volume's mean is its daily average already
        elif not (self.subject.is_periodic and is_a_rate):
            self._roll_up(bucket, Agg.MEAN)

    def _roll_up(self, group: str, agg: Agg) -> None:
        self.groups, self.rollup = [*(name for name in self.groups if name != group), group], agg

    def _having(self, measures: list[Measure]) -> list[Filter]:
        having = []
        for threshold in self.frame.thresholds:
            measure = next((each for each in measures if each.name == threshold.field), measures[0])
            if threshold.unit and not takes_unit(self.subject, measure.name, threshold.unit):
                raise Unclear(
                    "wrong_unit", unit=threshold.unit, what=self.subject.label(self.draft.caller.lang, measure.name)
                )
            having.append(threshold.model_copy(update={"field": measure.column}))
        asks_which = (self.rollup == Agg.COUNT or self.frame.which) and (self.draft.names or self.frame.has("noun"))
        is_open = not (having or self.rank or self.draft.periods[1:])
        asks_if_any = self.subject.is_periodic and asks_which and self._adds_up(measures[0])
        if is_open and (asks_if_any or self._counts_days_with_rows()):
            return [Filter(field=measures[0].column, op="gt", values=[0])]  # "which wells produced"
        return having

    def _add_baseline(self) -> None:
        """ "How much did it fall in May?" compares May with April; with no period it asks for the trend."""
        periods = self.draft.periods
        if not self._asks_for_a_change():
            return
        if self.bucket:
            if self.rank and self.rank.descending and not self.subject.trusted:
                raise Unclear("cannot_combine")  # the day of the biggest drop is not the biggest day
        elif self.draft.rank:
            raise Unclear("cannot_combine")
        elif len(periods) == 1 and periods[0].start and periods[0].end:
            periods.insert(0, period_before(periods[0]))
        elif len(periods) < 2 and self.subject.time:
            self.groups.append(self._trend_bucket())

    def _asks_for_a_change(self) -> bool:
        asks_for_a_level = self.subject.trusted and self.frame.ranks  # "it dropped; how low did it go?"
        asks_for_a_cause = self.frame.has("why") and not (self.subject.is_series or self.bucket)  # "why was it down?"
        return self.frame.has("change", "fall", "rise") and not asks_for_a_level and not asks_for_a_cause

    def _shares(self, first: Measure) -> dict[str, Any]:
        frame = self.frame
        if first.name in self.subject.ratio_by_name:  # "water cut in percent" is no share of anything
            if frame.has("share") and frame.thresholds:  # the share of the wells above a water cut is not their count
                raise Unclear("cannot_combine")
            self.draft.filters += frame.share
            return {}
        if frame.has("share") and not (frame.share or self.groups or len(self.draft.periods) > 1):
            raise Unclear("cannot_combine")
        return {"share": frame.share, "share_of_total": frame.has("share") and not frame.share and bool(self.groups)}

    def _order(self, first: Measure) -> dict[str, Any]:
        if not self.rank:
            return {}
        if not self.groups:
            raise Unclear("cannot_combine")
        limit, by = self.rank.limit, self.rank.by if self.rank.by in self.groups else first.column
        each = [name for name in self.groups if name in self.frame.group_by]  # "the best well of each month"
        if limit and len(self.groups) > len(each) > 1:
            raise Unclear("cannot_combine")
        return {
            "limit_per": each[0] if limit and len(self.groups) > len(each) == 1 else None,
            "order": Order(by=by, descending=self.rank.descending),
            "limit": limit,
            "with_ties": bool(limit),
        }

    def _finest_bucket(self) -> str:
        if not self.subject.is_periodic:
            return "day"
        query = self.draft.query(measures=[Measure(name=COUNT)]).but(measures=[])
        return "day" if site.has_daily_rows(query, self.draft.caller) else "month"

    def _trend_bucket(self) -> str:
        draft = self.draft
        covers = site.covers(Query(subject=self.subject.name, filters=draft.filters), draft.caller)
        first, last = covers or (draft.caller.now, draft.caller.now)
        if draft.periods:
            first, last = max(first, draft.periods[0].start or first), min(last, draft.periods[-1].end or last)
        days = (last - first).days
        if days <= (_MOST_DAYS_PLOTTED if self.subject.is_series else 31):
            return self._finest_bucket()
        return "week" if days <= 92 else "month" if days < 15 * 365 else "year"
