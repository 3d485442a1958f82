"""Lowering a frame to queries. The defaults of docs/asking.md live here."""

from datetime import timedelta

from babel.numbers import is_currency

from core.caller import Caller
from domains.analyses.common import period_before
from domains.catalog import Agg, Field, Kind
from domains.query import Filter, Measure, Order, Period, Query, records
from domains.query.figures import VOLUMES
from domains.query.grains import days_of
from domains.query.selection import Selection, as_time
from domains.query.spec import COUNT, is_bucket, midnight
from domains.units import Quantity, find_unit
from mcp_router.parser.assembly.frames import Frame, Rank, Unclear
from mcp_router.parser.assembly.thresholds import fits

_NOT_A_GROUP = ("well_id", "field", "tag_id")  # "all wells" and "field total" ask for no breakdown


def queries_for(frame: Frame, caller: Caller) -> list[Query]:
    lowering = Lowering(frame, caller)
    if len(frame.ranks) > 1 and not lowering.ranks_are_aggregates():
        return [Lowering(frame.but(ranks=[rank]), caller).query() for rank in frame.ranks]
    either = next((f for f in frame.filters if f.alternatives), None)
    if either and frame.has("apart") and not frame.has("together") and (query := lowering.query()).measures:
        kinds = [either.model_copy(update={"alternatives": []}), *either.alternatives]
        return [*(query.but(filters=[kind if f == either else f for f in query.filters]) for kind in kinds), query]
    return [Lowering(frame, caller).query()]


def has_rows(frame: Frame, caller: Caller, *filters: Filter) -> bool:
    period = frame.periods[-1] if frame.periods and frame.periods[-1].is_whole_days else None
    return records(Query(subject=frame.subject, filters=[*frame.filters, *filters], period=period), caller).exists()


class Lowering:
    def __init__(self, frame: Frame, caller: Caller) -> None:
        self.frame, self.caller, self.subject = frame, caller, frame.about
        self.rank = frame.ranks[0] if frame.ranks else None
        self.filters = list(frame.filters)
        self.names = self._explicit_measures()
        for name in self.names:
            implied = self.subject.words["fields"][name].get("implies")
            is_of_one_record = len(self.subject.key) == 1 and frame.named(self.subject.key[0])
            if implied and not is_of_one_record and not any(f.field == implied for f in self.filters):
                self.filters.append(Filter(field=implied, values=[True]))
        self.periods = sorted(
            frame.periods, key=lambda period: period.start or midnight(caller.today.replace(year=1800, day=1))
        )
        self.counts = frame.has("count", "often") and not self.subject.is_periodic
        self.counts |= bool(
            self.subject.trusted and self.rank and self.rank.prefers_count and frame.has("noun", "weak_noun")
        )
        self.is_register = len(self.subject.key) == 1

    def query(self) -> Query:
        frame = self.frame
        if frame.has("none"):
            return self._who_has_none()
        own_key = self.subject.key[0] if self.is_register else None
        is_lookup = own_key and frame.named(own_key) and not frame.aggs and not frame.share and not frame.group_by
        if is_lookup and not self.rank:
            return self._rows()
        picks = frame.pick or frame.has("since_last", "upcoming") or (self.subject.is_series and self._asks_for_now())
        if picks and not self.rank and (frame.has("since_last") or not self._is_aggregate()):
            return self._pick()
        if self.rank and not self.subject.is_series and (self.rank.of_rows or not self._dimensions(ranked=True)):
            return self._ranked_rows(self.rank)
        if self._wants_rows():
            return self._rows_or_none()
        return self._aggregate()

    # What is measured

    def _explicit_measures(self) -> list[str]:
        frame, subject = self.frame, self.subject
        names = [*frame.measures, *(rank.by for rank in frame.ranks if rank.by not in ("", COUNT))]
        names += [t.field for t in frame.thresholds if t.field not in ("", COUNT)]
        for unit in frame.units:
            if any(self._takes(name, unit) for name in names):
                continue
            options = [f for f in subject.fields if f.kind == Kind.NUMBER and fits(f, unit)]
            if (
                any(self._field(name) and self._field(name).quantity in VOLUMES for name in names)
                and options[0].quantity in VOLUMES
            ):  # type: ignore[union-attr]
                if options[0].quantity != Quantity.EQUIVALENT:
                    raise Unclear("wrong_unit", unit=unit, what=subject.label(self.caller.lang, names[0]))
                names = [name for name in names if name not in ("oil", "gas", "condensate")]
            elif not options or (
                (subject.is_series or subject.name == "deferments")
                and options[0].quantity != Quantity.EQUIVALENT
                and options[0].quantity != Quantity.DURATION
            ):
                continue  # the unit narrows the usual products
            flags = {f.field for f in frame.filters}
            implied = [f for f in options if subject.words["fields"][f.name].get("implies") in flags]
            plain = [f for f in options if "implies" not in subject.words["fields"][f.name]]
            if not implied and not plain:
                raise Unclear("wrong_unit", unit=unit, what=subject.label(self.caller.lang))
            names.append((implied or plain)[0].name)
        return list(dict.fromkeys(names))

    def _field(self, name: str) -> Field | None:
        return self.subject.by_name.get(name)

    def _takes(self, name: str, unit: str) -> bool:
        if field := self._field(name):
            return fits(field, unit)
        ratio = self.subject.ratio_by_name.get(name)
        return bool(ratio and (find_unit(unit, ratio.quantity) if ratio.quantity else ratio.unit != "%"))

    def usual_measures(self) -> list[str]:
        """The subject's summary, as far as the rows asked about have it."""
        units = [*self.frame.units, *(t.unit for t in self.frame.thresholds if t.unit)]
        usual = [name for name in self.subject.summary if not units or any(self._takes(name, unit) for unit in units)]
        usual = usual or list(self.subject.summary)
        if self.subject.trusted:
            return usual
        if named := [
            name
            for ending, name in (("BOPD", "oil"), ("BWPD", "water"), ("BCPD", "condensate"))
            if any(u.endswith(ending) for u in units)
        ]:
            return named
        scope = Selection(Query(subject=self.subject.name), self.caller).scope
        recorded = [name for name in usual if scope.is_recorded(name)] or usual[:1]
        if not self.subject.is_periodic or len(recorded) == 1:
            return recorded
        names = self.frame.but(filters=[f for f in self.filters if f.op == "in"])
        flowing = [
            name
            for name in recorded
            if has_rows(names, self.caller, Filter(field=name, op="gt", values=[0], unit="Sm3"))
        ]
        produced = [name for name in flowing if "injection" not in name]
        if not produced and flowing and not self.frame.has("noun"):
            return flowing
        return produced or [name for name in recorded if "injection" not in name] or recorded

    def _main_measure(self) -> str:
        """What "biggest" is about when the question does not say."""
        usual = [name for name in self.usual_measures() if name != COUNT]
        if usual:
            return usual[0]
        scope = Selection(Query(subject=self.subject.name), self.caller).scope
        sized = [
            f.name
            for f in self.subject.fields
            if (f.is_money or f.quantity == Quantity.LENGTH) and scope.is_recorded(f.name)
        ]
        return sized[0] if sized else COUNT

    def _measure(self, name: str, agg: Agg | None = None) -> Measure:
        field = self._field(name)
        units = [*self.frame.units, *(t.unit for t in self.frame.thresholds if t.unit and t.field in (name, ""))]
        unit = next((unit for unit in units if self._takes(name, unit)), None)
        if field is None:
            return Measure(name=name, unit=unit if unit and find_unit(unit, Quantity.GAS_OIL_RATIO) else None)
        if (
            unit
            and is_currency(unit)
            and field.unit_attr
            and unit in Selection(Query(subject=self.subject.name), self.caller).scope.values("currency")
        ):
            only = Filter(field="currency", values=[unit])
            self.filters += [only] if only not in self.filters else []
        if agg == Agg.SUM and (field.aggregate != Agg.SUM or (unit and (rate := find_unit(unit)) and rate.is_rate)):
            agg = Agg.SUM if field.quantity == Quantity.LENGTH else None
        return Measure(name=name, agg=None if agg == field.aggregate == Agg.SUM else agg, unit=unit)

    def _measures(self, aggs: list[Agg]) -> list[Measure]:
        frame, names = self.frame, list(self.names)
        if (self.rank and self.rank.by == COUNT) or any(t.field == COUNT for t in frame.thresholds):
            names = [COUNT, *names]
        elif self.counts and not frame.count_of:
            if (
                not names and Agg.SUM in aggs and not self.rank and not frame.share
            ):  # "how many, and what do they add up to"
                names = [name for name in self.usual_measures() if name != COUNT]
            names = [*names, COUNT] if self.rank and names else [COUNT, *names]
        if not names and (self.rank or frame.thresholds or frame.has("share") or set(aggs) - {Agg.SUM}):
            by_count = (
                self.rank
                and self.rank.prefers_count
                and (
                    (
                        (frame.has("noun", "weak_noun") or self.is_register)
                        and not self.subject.is_series
                        and self.subject.name != "deferments"
                        and not any(f.field == self.subject.exceptions for f in self.filters)
                    )
                    or frame.has("weak_noun")
                )
            )
            by_count = by_count or (
                frame.has("share") and frame.has("noun", "weak_noun") and self.is_register and not frame.aggs
            )
            main = (
                COUNT
                if by_count or (self.is_register and self.subject.summary == (COUNT,) and not set(aggs) - {Agg.SUM})
                else self._main_measure()
            )
            others = (
                []
                if self.subject.is_periodic and (self.rank or frame.thresholds or frame.has("share"))
                else self.usual_measures()
            )
            names = list(dict.fromkeys([main, *others]))
        if not names:
            names = self.usual_measures()
            # A total is of money first, and NPT is ranked by its hours.
            is_sized = (aggs == [Agg.SUM] and self.is_register) or (
                self.subject.exceptions and self._dimensions(ranked=False) + self._members()
            )
            names.sort(key=lambda name: bool(is_sized) and name == COUNT)
        if frame.has("rate") and self.subject.is_periodic and not aggs:
            aggs = [Agg.MEAN]
        measures = [
            self._measure(name, agg)
            for name in names
            for agg in ([frame.paired[name]] if name in frame.paired else aggs if name != COUNT and aggs else [None])  # type: ignore[list-item]
        ]
        return list({measure.column: measure for measure in measures}.values())

    # Rows

    def _base(self, **more: object) -> Query:
        if len(self.periods) > 1 and not more.get("measures"):
            first, last = self.periods[0], self.periods[-1]
            if any(a.end != b.start for a, b in zip(self.periods, self.periods[1:], strict=False)):
                raise Unclear("cannot_combine")
            self.periods = [Period(start=first.start, end=last.end, field=first.field)]
        when = {"period": self.periods[0], "compare_with": self.periods[1:]} if self.periods else {}
        quality = self.frame.has("all_quality")
        return Query.model_validate(
            {"subject": self.subject.name, "filters": self.filters, "all_quality": quality} | when | more
        )

    def _show(self) -> list[Measure]:
        asked = [name for name in (*self.frame.which, *self.frame.shown) if name in self.subject.by_name]
        if any(name in self.subject.ratio_by_name for name in self.names):
            raise Unclear("cannot_combine")
        when = (
            [self.subject.time]
            if self.frame.has("when", "since_last")
            and self.subject.time
            and not any(self.subject.by_name[n].is_time for n in asked)
            else []
        )
        return [self._measure(name) for name in dict.fromkeys([*when, *self.names, *asked])]

    def _rows(self, **more: object) -> Query:
        if self.frame.thresholds and not self.subject.is_series:
            raise Unclear("cannot_combine")
        return self._base(show=self._show(), **more)

    def _is_aggregate(self) -> bool:
        frame = self.frame
        grouped = (
            [name for name in frame.group_by if name not in ("well_id", "tag_id", "day")]
            if self.subject.is_series
            else frame.group_by
        )
        return bool(
            self.counts
            or frame.count_of
            or grouped
            or frame.has("share")
            or (set(frame.aggs) - {Agg.SUM} if self.subject.is_periodic else frame.aggs)
        )

    def _wants_rows(self) -> bool:
        frame = self.frame
        if self.subject.is_periodic or self.rank or frame.thresholds or self._is_aggregate():
            return False
        if self.subject.trusted:
            return (
                not frame.which
                and len(self.periods) < 2
                and not frame.has("compare")
                and len(self.filters) > bool(frame.named("tag_id"))
            )
        own = self.subject.key[0] if self.is_register else None
        if (frame.has("list") and not frame.which) or own in frame.which or (frame.has("when") and not frame.which):
            return True
        asks_a_date = frame.has("when") or any(self.subject.by_name[name].is_time for name in frame.shown)
        if asks_a_date and not any(map(is_bucket, frame.which)):
            return True
        if frame.which or frame.has(
            "compare", "change", "fall", "rise", "trend", "summary", "split", "doing", "why", "together"
        ):
            return False
        if self.names or frame.has("amount") or self._dimensions(ranked=False):
            return False
        is_bare_flag = any(f.field == self.subject.exceptions for f in self.filters) and not frame.has(
            "weak_noun", "noun", "exists"
        )
        return not is_bare_flag and not (
            self.subject.name == "deferments" and not frame.has("weak_noun", "exists", "show")
        )

    def _rows_or_none(self) -> Query:
        """To "were there any?" the answer may be 0, where a list would only be empty."""
        rows = self._rows()
        words = self.subject.words["fields"]
        rules = {f.field for f in self.filters if f.values == [True]}
        if how_late := next((name for name in self.subject.by_name if words[name].get("implies") in rules), None):
            rows = rows.but(show=[*rows.show, Measure(name=how_late)], order=Order(by=how_late, descending=True))
        if self.frame.has("exists") and not records(rows, self.caller).exists():
            return self._base(measures=[Measure(name=COUNT)])
        return rows

    def _ranked_rows(self, rank: Rank) -> Query:
        by = rank.by if rank.by not in ("", COUNT) else self.names[0] if self.names else self._main_measure()
        if by == COUNT or rank.by == COUNT or (self.frame.aggs and self.frame.aggs != [Agg.SUM]):
            causes = [f.name for f in self.subject.fields if f.name in ("sub_cause", "category", "cause")]
            if not causes or not (rank.by == COUNT or rank.prefers_count):
                raise Unclear("cannot_combine")
            return Lowering(self.frame.but(which=causes[:1]), self.caller)._aggregate()
        self.names = list(dict.fromkeys([by, *self.names]))
        descending = rank.descending != bool(self.subject.words["fields"][by].get("urgent"))
        return self._rows(order=Order(by=by, descending=descending), limit=rank.limit, with_ties=bool(rank.limit))

    def _asks_for_now(self) -> bool:
        return (self.frame.has("current") and not self.periods) or (
            self.frame.has("when")
            and (
                self.frame.has("start")
                or (bool(self.subject.trusted) and any(f.field == "value" for f in self.filters))
            )
        )

    def _pick(self) -> Query:
        """The latest row that is not in the future, the first, or the next."""
        frame, subject = self.frame, self.subject
        pick = frame.pick or Rank(descending=frame.has("current"))
        if frame.has("since_last"):
            pick, self.names = Rank(descending=True), []
            self.frame = frame = frame.but(units=[], which=[])
        if not subject.time:
            return self._rows()
        asks_when = frame.has("when") or any(map(is_bucket, frame.which)) or frame.thresholds or not pick.descending
        if subject.is_series and not asks_when and pick.limit == 1 and not frame.has("since_last"):
            names = self.names or self.usual_measures()
            if any(name in subject.ratio_by_name for name in names):
                return self._on_latest_day()
            return self._base(
                measures=[self._measure(name, Agg.LATEST) for name in names],
                group_by=self._members() or [n for n in frame.group_by if n != "day"],
            )
        if subject.is_periodic:
            self.names = self.names or self.usual_measures()[:1]
            if any(name not in subject.by_name for name in self.names):
                raise Unclear("cannot_combine")
            self.filters += [t.model_copy(update={"field": t.field or self.names[0]}) for t in frame.thresholds]
            self.filters += [] if frame.thresholds else [Filter(field=self.names[0], op="gt", values=[0])]
        elif subject.trusted:
            self.names = ["value"]
        upcoming = (
            next((f.name for f in subject.fields if subject.words["fields"][f.name].get("ahead")), None)
            if frame.has("upcoming")
            else None
        )
        by = pick.by or upcoming or (self.periods[0].field if self.periods else None) or subject.time
        is_date = subject.by_name[by].kind == Kind.DATE
        now = midnight(self.caller.today + timedelta(days=1)) if is_date else self.caller.now + timedelta(seconds=1)
        if frame.has("upcoming") and not self.periods:
            self.periods = [Period(start=now - timedelta(days=is_date), field=by)]
        elif (
            pick.descending
            and not pick.by
            and not self.periods
            and records(self._base(period=Period(start=now)), self.caller).exists()
        ):
            self.periods = [Period(end=now)]
        return self._base(
            show=self._show(),
            order=Order(by=by, descending=pick.descending),
            limit=pick.limit,
            with_ties=not subject.trusted,
        )

    def _on_latest_day(self) -> Query:
        rows = records(self._base(), self.caller).filter(date__lte=self.caller.today)
        if day := rows.order_by("-date").values_list("date", "grain").first():
            self.periods = [Period.of_days(day[0], days_of(*day)[-1])]
        return self._aggregate()

    # Groups

    def _dimensions(self, ranked: bool) -> list[str]:
        frame = self.frame
        own = self.subject.key[0] if self.is_register else None
        loose = [name for name in frame.shown if self.subject.by_name[name].is_dimension or name == "priority"]
        loose = [
            name
            for name in loose
            if name not in _NOT_A_GROUP
            or (
                (ranked or frame.thresholds or frame.has("list", "split")) and name != "field" and not frame.named(name)
            )
            or (ranked and len(frame.named(name)) > 1)
        ]
        if ranked and self.rank and (self.rank.of_rows or own in (*frame.which, *loose)) and not self.subject.is_series:
            return []
        asked = frame.which or (loose if not frame.group_by or ranked else [])
        dimensions = [name for name in dict.fromkeys([*frame.group_by, *asked]) if name != own]
        return dimensions or (
            self._members() if ranked and self.rank and not self.rank.by and frame.has("compare", "which") else []
        )

    def _members(self) -> list[str]:
        """Several named wells or statuses each get their own figure, unless the question pools them."""
        frame = self.frame
        if frame.has("together") or frame.share:
            return []
        several = [f.field for f in self.filters if f.op == "in" and len(f.values) > 1 and not f.alternatives]
        return [name for name in several if name not in frame.pooled][:2]

    def ranks_are_aggregates(self) -> bool:
        """The highest reading or pressure is an aggregate; the highest volume is a day's total."""
        fields = [self._field(name) for name in self.names or self.usual_measures()[:1]]
        levels = all(field and field.aggregate != Agg.SUM for field in fields)
        plain = all(rank.limit == 1 and rank.by != COUNT for rank in self.frame.ranks) and not self.frame.aggs
        return (
            self.subject.is_series
            and levels
            and plain
            and not (self.counts and any(rank.prefers_count for rank in self.frame.ranks))
            and set(self.frame.which) <= {"day"}
            and not (
                set(self.frame.shown) & {"well_id", "tag_id"}
                and not self.frame.wells
                and not self.frame.named("tag_id")
            )
        )

    def _aggregate(self) -> Query:
        frame, subject, rank = self.frame, self.subject, self.rank
        aggs, groups, rollup = list(frame.aggs), self._dimensions(ranked=bool(rank)), None
        if rank and self.ranks_are_aggregates():
            aggs, rank = [Agg.MAX if each.descending else Agg.MIN for each in frame.ranks], None
            groups = [name for name in groups if name not in frame.which]
        elif (
            rank
            and subject.is_series
            and frame.aggs
            and not frame.which
            and not groups
            and len(frame.ranks) + len(aggs) > 1
            and subject.trusted
        ):
            aggs, rank = [*aggs, *(Agg.MAX if each.descending else Agg.MIN for each in frame.ranks)], None
        elif rank and subject.trusted and not aggs and rank.by != COUNT and not self.counts and not rank.prefers_count:
            aggs = [Agg.MAX if rank.descending else Agg.MIN]
        if rank and subject.is_periodic and "day" in groups and Agg.MEAN in aggs and len(groups) > 1:
            groups.remove("day")
        if subject.is_series and not groups and (rank or (frame.thresholds and not frame.count_of)):
            members = self._members() if rank and not frame.has("when") else []
            groups = members or [self._finest_bucket()]
        if frame.count_of and (frame.count_of,) != subject.key:
            if not subject.is_series and not is_bucket(frame.count_of) and not frame.thresholds:
                counted = Measure(name=frame.count_of, agg=Agg.DISTINCT)
                return self._base(
                    measures=[counted, *map(self._measure, self.names)],
                    group_by=groups,
                    **self._order(rank, counted, groups),
                )
            groups, rollup = [name for name in groups if name != frame.count_of] + [frame.count_of], Agg.COUNT
        elif frame.count_of:
            self.counts, self.frame = True, frame.but(count_of="")
        elif frame.thresholds and subject.is_periodic and frame.has("count", "often") and not frame.which:
            groups, rollup = groups or ["day"], Agg.COUNT

        if (
            frame.has("trend", "list")
            and not any(map(is_bucket, groups))
            and not rank
            and (frame.has("trend") or (subject.is_periodic and not groups and not self._members()))
            and subject.time
        ):
            groups = [*groups, self._trend_bucket()]
        if frame.has("why", "split") and not groups and not self._members():
            groups = [
                next(
                    (
                        f.name
                        for f in subject.fields
                        if f.name in ("sub_cause", "cause", "category", "well_id" if subject.is_series else "status")
                    ),
                    subject.key[0],
                )
            ]
        bucket = next(filter(is_bucket, groups), None)
        self.counts |= bool(
            (bucket and Agg.MEAN in aggs and not self.names and not subject.is_series and not frame.has("amount"))
            or (bucket and Agg.MEAN in aggs and not self.names and self.subject.summary == (COUNT,))
        )
        measures = self._measures(aggs)
        first = self._field(measures[0].name)
        is_rate = frame.has("rate") or any((unit := find_unit(u)) and unit.is_rate for u in frame.units)
        if (
            bucket
            and Agg.MEAN in aggs
            and not rank
            and not rollup
            and not frame.thresholds
            and not frame.has("trend")
            and ((first is None and measures[0].name == COUNT) or (first and first.aggregate == Agg.SUM))
        ):
            if subject.is_periodic and bucket == "day":
                groups.remove(bucket)  # a volume's mean is its daily average already
            elif not (subject.is_periodic and (is_rate or "day" in frame.group_by)):
                groups, rollup, measures = [*(g for g in groups if g != bucket), bucket], Agg.MEAN, self._measures([])
        if sum(map(is_bucket, groups)) > 1:
            groups.remove("day") if "day" in groups else None
        if (
            subject.is_periodic
            and first
            and first.aggregate == Agg.SUM
            and set(aggs) & {Agg.MEDIAN, Agg.STDDEV}
            and not bucket
        ):
            groups, rollup, measures = [*groups, "day"], aggs[0], self._measures([])
        if not rank:
            groups = [*(name for name in self._members() if name not in groups), *groups][-3:]

        having = [self._having(threshold, measures) for threshold in frame.thresholds]
        if (
            subject.is_periodic
            and not having
            and not rank
            and (rollup == Agg.COUNT or frame.which)
            and first
            and first.aggregate == Agg.SUM
            and (self.names or frame.has("noun"))
        ):
            having = [Filter(field=measures[0].column, op="gt", values=[0])]
        self._add_baseline(groups)
        shares = {"share": frame.share, "share_of_total": frame.has("share") and not frame.share and bool(groups)}
        if frame.has("share") and not (
            frame.share or groups or len(self.periods) > 1 or measures[0].name in subject.ratio_by_name
        ):
            raise Unclear("cannot_combine")
        if frame.share and measures[0].name in subject.ratio_by_name:
            self.filters, shares["share"] = [*self.filters, *frame.share], []
        return self._base(
            measures=measures,
            group_by=groups,
            having=having,
            rollup=rollup,
            **shares,
            **self._order(rank, measures[0], groups),
        )

    def _order(self, rank: Rank | None, first: Measure, groups: list[str]) -> dict[str, object]:
        if not rank:
            return {}
        if not groups:
            raise Unclear("cannot_combine")
        limit = None if len(groups) > 1 and self.frame.group_by and self.frame.which else rank.limit
        return {"order": Order(by=first.column, descending=rank.descending), "limit": limit, "with_ties": bool(limit)}

    def _having(self, threshold: Filter, measures: list[Measure]) -> Filter:
        measure = next((m for m in measures if m.name == threshold.field), measures[0])
        if threshold.unit and not self._takes(measure.name, threshold.unit):
            raise Unclear("wrong_unit", unit=threshold.unit, what=self.subject.label(self.caller.lang, measure.name))
        return threshold.model_copy(update={"field": measure.column})

    def _add_baseline(self, groups: list[str]) -> None:
        """ "How much did it fall in May?" compares May with April."""
        frame = self.frame
        is_a_level = self.subject.trusted and frame.ranks  # "it dropped; how low did it go?"
        moved = frame.has("change", "fall", "rise") and not any(map(is_bucket, groups)) and not is_a_level
        if moved and len(self.periods) == 1 and self.periods[0].start and self.periods[0].end:
            self.periods.insert(0, period_before(self.periods[0]))
        elif moved and len(self.periods) < 2 and not self.rank and self.subject.time:
            groups.append(self._trend_bucket())
        if moved and self.rank:
            raise Unclear("cannot_combine")

    def _finest_bucket(self) -> str:
        if (
            self.subject.is_periodic
            and not records(self._base(measures=[Measure(name=COUNT)]).but(measures=[]), self.caller)
            .filter(grain="day")
            .exists()
        ):
            return "month"
        return "day"

    def _trend_bucket(self) -> str:
        covers = Selection(Query(subject=self.subject.name, filters=self.filters), self.caller).covers
        first, last = map(as_time, covers or (self.caller.now,) * 2)
        if self.periods:
            first, last = max(first, self.periods[0].start or first), min(last, self.periods[-1].end or last)
        days = (last - first).days
        if days <= (200 if self.subject.is_series else 31):
            return self._finest_bucket()
        return "week" if days <= 92 else "month" if days < 15 * 365 else "year"

    def _who_has_none(self) -> Query:
        """The wells that have no such rows; in production, the wells or days whose volume is 0."""
        frame = self.frame
        cleared = frame.but(cues=frame.cues - {"none"})
        if self.subject.is_periodic:
            return Lowering(cleared.but(thresholds=[Filter(field="", values=[0])]), self.caller).query()
        if "well_id" not in (*frame.which, *frame.shown, frame.count_of) or len(self.periods) > 1:
            raise Unclear("cannot_combine")
        having_some = self._base(measures=[Measure(name=COUNT)], group_by=["well_id"])
        of_wells = [
            f.model_copy(update={"field": f.field.replace("well_type", "type").replace("well_status", "status")})
            for f in self.filters
            if self.subject.by_name[f.field].attr.startswith("well")
        ]
        filters = [*of_wells, Filter(field="well_id", op="not_in", among=having_some)]
        return Query(subject="wells", filters=filters, measures=[Measure(name=COUNT)] if frame.count_of else [])
