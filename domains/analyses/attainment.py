"""Actual production against target, over the same wells and days."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from itertools import chain
from typing import Any, Literal

from pydantic import Field

from core import formats
from core.caller import Caller
from core.formats import Lang
from core.phrases import listed, sentence
from core.refusals import NotRecorded, Refusal
from core.steady import once
from domains.analyses.common import Limit, column, only, scope_text
from domains.analyses.runs import Days, Run, Runs
from domains.analyses.targets import Planned, are_of_whole_months, count_shared, targets_of
from domains.catalog import SUBJECTS, Entity
from domains.models.base import Grain, days_in_month
from domains.phrases import say
from domains.query import Chart, Column, Filter, Measure, Period, Query, Table, records, shaping
from domains.query import run as run_query
from domains.query.describe import days_text, group_label, when_text
from domains.query.grains import counted_once, days_of
from domains.query.links import admin_url
from domains.query.selection import Selection, iso
from domains.query.showing import Shown, display_unit, rounded
from domains.query.spec import DEFAULT_ROWS, Strict
from domains.units import find_unit

Product = Literal["oil", "gas"]
Matched = list[tuple[Run, Planned]]
Counted = list[tuple[Run, Days]]  # each with the dates of its rows that count
PRODUCTS: list[Product] = ["oil", "gas"]
NAMED_IN_HEADLINE = 6

GROUPS = {Entity.WELL: "well_id", Entity.FIELD: "field"}  # what `group_by` calls each


class AttainmentParams(Strict):
    products: list[Product] = Field([], description="By default each product that has a target.")
    wells: list[str] = []
    except_wells: list[str] = []
    fields: list[str] = []
    plan: str | None = Field(None, description="By default each plan, on a row of its own.")
    period: Period | None = None
    group_by: Literal["well_id", "field", "day", "month"] | None = None
    keep: Literal["below", "met"] | None = Field(
        None, description="Only the groups below target, or those that met it."
    )
    rank: Literal["best", "worst"] | None = Field(None, description="Order the groups by attainment.")
    limit: Limit = DEFAULT_ROWS
    unit: str | None = None
    source: str | None = Field(None, max_length=200, description="Take the actuals from this source alone.")


@dataclass
class _Pair:
    actual: float = 0
    target: float = 0
    stretches: set[Days] = field(default_factory=set)

    @cached_property
    def days(self) -> Days:
        return _joined(self.stretches)


def target_attainment(params: AttainmentParams, caller: Caller) -> Table:
    pairings = _pairings(params, caller)
    table, key = _table(params, pairings, caller), params.group_by
    rows = table.rows[: params.limit] if params.rank else table.rows
    groups = {(row["plan"] or "", row.get(key or "")) for row in rows}
    counted = {product: pairing.counted_in(groups) for product, pairing in pairings.items()}
    if parts := [query for p in pairings for query in _only_these(counted[p], pairings[p].runs.all, params, p)]:
        table.admin_url = admin_url(Query(subject="production", behind=parts, period=params.period), caller)
    if key and len(table.rows) > 1:
        kind: Any = "line" if key in ("day", "month") and not params.keep and not params.rank else "bar"
        series = "plan" if len({row["plan"] for row in table.rows}) > 1 else ""
        drawn = [f"{product}_{part}" for part in ("actual", "target") for product in pairings]
        table.chart = Chart(kind=kind, x=key, y=drawn, series=series)
    if params.source:  # its query says whose figures these are and what they leave out, or why there are none
        measures = [Measure(name=product) for product in pairings or params.products or PRODUCTS]
        table.notes[:0] = run_query(_actuals(params).but(measures=measures, period=params.period), caller).notes
    if key in GROUPS.values() and key and (params.rank or params.keep):
        table.summary["picked"] = {key: list(dict.fromkeys(row[key] for row in rows))} if rows else {}
    table.rows, table.matched = table.rows[: params.limit], _count(counted.values())
    return table


def attainment_figures(params: AttainmentParams, caller: Caller) -> Table:
    """Every row and the headline, without the work of finding the records behind them."""
    return _table(params, _pairings(params, caller), caller)


def _pairings(params: AttainmentParams, caller: Caller) -> dict[Product, "_Pairing"]:
    """Of the products that have both production and a target."""
    lang, products = caller.lang, params.products or PRODUCTS
    quantities = [SUBJECTS["production"].by_name[product].quantity for product in products]
    if params.unit and not any(find_unit(params.unit, quantity) for quantity in quantities):
        raise Refusal(f"unit: {params.unit!r} is not a unit of {' or '.join(products)}")
    if not records(Query(subject="targets"), caller).exists():
        raise NotRecorded(say(lang, "no_targets"))
    if params.period and not params.period.is_whole_days:
        raise NotRecorded(say(lang, "only_daily", subject=SUBJECTS["production"].label(lang)))
    return {product: pairing for product in products if (pairing := _Pairing(params, product, caller)).pairs}


def _table(params: AttainmentParams, pairings: dict[Product, "_Pairing"], caller: Caller) -> Table:
    lang, period, key = caller.lang, params.period, params.group_by
    columns, everything = _cells(params, pairings, lang)
    kept = _kept(params, everything, list(pairings))
    days = _joined({pair.days for pairing in pairings.values() for pair in pairing.pairs.values()})
    names = (*params.wells, *params.fields, params.plan or "")
    if params.except_wells:
        names += (say(lang, "except", values=listed(params.except_wells, lang)),)
    # Targets run ahead, so the figures are as fresh as production. With none, say for when there are targets.
    dated = Query(subject="production", source=params.source) if days else Query(subject="targets")
    covers = Selection(dated, caller).covers
    table = Table(
        subject="targets",
        columns=columns,
        rows=kept,
        row_count=len(kept),
        matched=0,
        understood=scope_text(caller, say(lang, "attainment"), *names, period=period),
        method=say(lang, "method_attainment"),
        summary={"products": list(pairings), "has_data": bool(everything)},
        span=(min(days).isoformat(), max(days).isoformat()) if days else None,
        covers=(iso(covers[0]), iso(covers[1])) if covers else None,
    )
    if days:
        table.headline = _headline(table, params, everything, days_text(min(days), max(days), lang), lang)
        if key and not params.keep and not params.rank and key != "well_id":
            overall = attainment_figures(params.model_copy(update={"group_by": None}), caller)
            table.headline = f"{overall.headline} {table.headline}"
        if period and period.last_day and max(days) < period.last_day:
            table.notes.append(say(lang, "target_prorated", day=formats.day(max(days), lang)))
    return table


def _cells(
    params: AttainmentParams, pairings: dict[Product, "_Pairing"], lang: Lang
) -> tuple[list[Column], list[dict[str, Any]]]:
    rows: dict[tuple[str, Any], dict[str, Any]] = {}
    columns = [column("plan", lang)]
    if key := params.group_by:
        kind: Any = {"day": "date", "month": "month"}.get(key, "text")
        columns.append(Column(name=key, label=group_label(SUBJECTS["production"], key, lang), type=kind))
    for product, pairing in pairings.items():
        declared = SUBJECTS["production"].by_name[product]
        unit = display_unit(
            declared, params.unit if find_unit(params.unit or "", declared.quantity) else None, pairing.runs.units
        )
        label = SUBJECTS["production"].label(lang, product)
        for part in ("actual", "target", "difference", "attainment"):
            its_unit = "%" if part == "attainment" else str(unit)
            its_label = say(lang, f"column_{part}_of", product=label)
            columns.append(Column(name=f"{product}_{part}", label=its_label, type="number", unit=its_unit))
        for (plan, member), pair in pairing.pairs.items():
            shown = Shown(factor=unit.factor * (len(pair.days) if unit.is_rate else 1))
            rows.setdefault((plan, member), {"plan": plan or None} | ({key: member} if key else {})).update(
                {
                    f"{product}_actual": shown(pair.actual),
                    f"{product}_target": shown(pair.target),
                    f"{product}_difference": shown(rounded(pair.actual) - rounded(pair.target)),
                    f"{product}_attainment": shaping.percent(pair.actual, pair.target),
                }
            )
    return columns, [{c.name: rows[k].get(c.name) for c in columns} for k in sorted(rows)]


def _joined(stretches: set[Days]) -> Days:
    return next(iter(stretches)) if len(stretches) == 1 else frozenset().union(*stretches)


def _kept(params: AttainmentParams, rows: list[dict[str, Any]], products: list[Product]) -> list[dict[str, Any]]:
    def lowest(row: dict[str, Any]) -> float:
        return min((row[f"{p}_attainment"] for p in products if row[f"{p}_attainment"] is not None), default=100)

    if params.keep:
        rows = [row for row in rows if (lowest(row) < 100) == (params.keep == "below")]
    return sorted(rows, key=lowest, reverse=params.rank == "best") if params.rank else rows


def _actuals(params: AttainmentParams) -> Query:
    filters = only("well_id", params.wells, params.except_wells) + only("field", params.fields)
    return Query(subject="production", filters=filters, source=params.source)


def _count(counted: Iterable[Counted]) -> int:
    """A record that has both products is one record."""
    dates: dict[tuple[str, str], list[Days]] = defaultdict(list)
    for run, its in chain.from_iterable(counted):
        dates[run.well.name, run.grain].append(its)
    alike = Counter(map(frozenset, dates.values()))
    return sum(wells * len(frozenset().union(*sets)) for sets, wells in alike.items())


def _only_these(counted: Counted, runs: list[Run], params: AttainmentParams, product: Product) -> Iterator[Query]:
    """Queries that together select the counted records among these. Wells that share their dates share one."""
    asked = _actuals(params)
    valued = [*asked.filters, Filter(field=product, op="present")]
    asked = asked.but(filters=valued, measures=[Measure(name=product)], period=params.period)
    dates: dict[str, tuple[list[Days], list[Days]]] = defaultdict(lambda: ([], []))
    for run in (run for run in runs if run.grain == Grain.DAY or run.month in run.days):
        dates[run.well.name][0].append(run.dates)
    for run, its in counted:
        dates[run.well.name][1].append(its)
    alike: dict[tuple[Any, Days], list[str]] = defaultdict(list)
    for well, (stored, kept) in sorted(dates.items()):
        if kept:
            alike[("not_in", frozenset()) if kept == stored else _the_fewer(stored, kept)].append(well)
    for (op, days), wells in alike.items():
        others = sorted(dates.keys() - wells)
        of_wells = only("well_id", wells) if len(wells) < len(others) else only("well_id", [], others)
        on_days = [Filter(field="date", op=op, values=[day.isoformat() for day in sorted(days)])] if days else []
        yield asked.but(filters=[*valued, *of_wells, *on_days])


def _the_fewer(stored: list[Days], counted: list[Days]) -> tuple[str, Days]:
    kept = frozenset().union(*counted)
    left_out = frozenset().union(*stored) - kept
    return ("in", kept) if len(kept) < len(left_out) else ("not_in", left_out)


class _Pairing:
    """One product's actual and target, for each plan and group."""

    def __init__(self, params: AttainmentParams, product: Product, caller: Caller) -> None:
        self.group_by, self.period, self.lang = params.group_by, params.period, caller.lang
        wells_only = bool(params.wells or params.except_wells or params.group_by == "well_id")
        self.targets = targets_of(product, self.period, caller, params.plan, wells_only)
        self.plans = {plan for plan, _month in self.targets}
        actuals = _actuals(params)
        key = (Runs, caller.user.pk, actuals.model_dump_json(), product, repr(self.period))
        self.runs = once(key, lambda: Runs(records(actuals, caller), product, self.period))
        runs = counted_once(self.runs.all, self._needs_days)
        if not are_of_whole_months(self.targets):
            runs = self.runs.split(runs, self._has_one_target)
        self.matched = {plan: self._with_targets(plan, runs) for plan in self.plans}
        self.pairs: dict[tuple[str, Any], _Pair] = defaultdict(_Pair)
        for plan, matched in self.matched.items():
            (self._pair_by_day if self.group_by == "day" else self._pair)(plan, matched)

    def counted_in(self, groups: set[tuple[str, Any]]) -> Counted:
        found: Counted = []
        for plan, matched in self.matched.items():
            if self.group_by == "day":
                days = {date.fromisoformat(day) for its, day in groups if its == plan}
                within = cache(frozenset(days).intersection)
                found += ((run, its) for run, _planned in matched if (its := within(run.dates)))
            else:
                found += ((run, run.dates) for run, _planned in matched if (plan, self._member(run)) in groups)
        return found

    def _needs_days(self, month: date) -> bool:
        return self.group_by == "day" or len(days_of(month, Grain.MONTH, self.period)) < days_in_month(month)

    def _targets_for(self, plan: str, run: Run) -> Iterator[Planned]:
        """A field's target comes first, and stands for its wells' own, which would count the same barrels again."""
        owners = self.targets.get((plan, run.month), {})
        return filter(None, (owners.get(run.well.field), owners.get(run.well.id)))

    def _has_one_target(self, run: Run) -> bool:
        """Or none. Otherwise a target begins or ends within it."""
        for plan in self.plans:
            for planned in self._targets_for(plan, run):
                if 0 < count_shared(planned.days, run.days) < len(run.days):
                    return False
        return True

    def _with_targets(self, plan: str, runs: list[Run]) -> Matched:
        matched: Matched = []
        for run in runs:
            for planned in self._targets_for(plan, run):
                if count_shared(planned.days, run.days) == len(run.days):
                    matched.append((run, planned))
                    break
        if any(map(self._needs_days, {run.month for run, _planned in matched if run.grain == Grain.MONTH})):
            raise NotRecorded(say(self.lang, "only_monthly", subject=SUBJECTS["production"].label(self.lang)))
        return matched

    def _member(self, run: Run) -> str | None:
        if self.group_by == "month":
            return run.month.isoformat()
        return {"well_id": run.well.name, "field": run.well.field}[self.group_by] if self.group_by else None

    def _pair(self, plan: str, matched: Matched) -> None:
        charged: dict[tuple[Any, Planned], Days] = {}
        for run, planned in matched:
            key = self._member(run), planned
            self.pairs[plan, key[0]].actual += run.value
            charged[key] = charged[key] | run.days if key in charged else run.days
        for (member, planned), days in charged.items():
            pair = self.pairs[plan, member]
            pair.target += planned.during(days)
            pair.stretches.add(days)

    def _pair_by_day(self, plan: str, matched: Matched) -> None:
        charged: dict[Planned, Days] = {}
        for run, planned in matched:
            charged[planned] = charged[planned] | run.days if planned in charged else run.days
        alike: dict[tuple[Days, Days], list[float]] = defaultdict(list)
        for planned, days in charged.items():
            for its, rate in planned.rates.items():
                alike[its, days].append(rate)
        of_day: dict[date, list[float]] = defaultdict(list)
        for (its, days), rates in alike.items():
            for day in its & days:
                of_day[day] += rates
        for day, actual in self.runs.by_day([run for run, _planned in matched]).items():
            self.pairs[plan, day.isoformat()] = _Pair(actual, math.fsum(of_day[day]), {frozenset([day])})


def _headline(table: Table, params: AttainmentParams, everything: list[dict[str, Any]], when: str, lang: Lang) -> str:
    key, products = params.group_by, table.summary["products"]

    def figure(row: dict[str, Any], name: str, signed: bool = True) -> str:
        return formats.amount(row[name] if signed else abs(row[name]), table.column(name).unit, lang)

    def plan_of(row: dict[str, Any]) -> str:
        return say(lang, "named_target", plan=row["plan"]) if row["plan"] else say(lang, "the_target")

    def results(row: dict[str, Any], phrase: str) -> list[str]:
        return [
            say(
                lang,
                phrase,
                who=listed([*params.wells, *params.fields], lang),
                product=SUBJECTS["production"].label(lang, p),
                when=when,
                plan=plan_of(row),
                percent=figure(row, f"{p}_attainment"),
                actual=figure(row, f"{p}_actual"),
                target=figure(row, f"{p}_target"),
                gap=figure(row, f"{p}_difference", signed=False),
                side=say(lang, "short_of" if row[f"{p}_difference"] < 0 else "ahead_of"),
            )
            for p in products
            if row[f"{p}_actual"] is not None
        ]

    if not key:
        phrase = "attained_by" if params.wells or params.fields else "attained"
        return " ".join(sentence(text) for row in table.rows[: params.limit] for text in results(row, phrase))

    def member(row: dict[str, Any]) -> str:
        name = when_text(row[key], table.column(key).type, lang) if key in ("day", "month") else row[key]
        return f"{name} ({'; '.join(results(row, 'attained_short'))})"

    members = "; ".join(map(member, table.rows[: min(params.limit, NAMED_IN_HEADLINE)]))
    label = table.column(key).label
    if params.keep:
        kept = _kept(params, everything, products)
        counts = {"n": len({row[key] for row in kept}), "of": len({row[key] for row in everything})}
        text = say(lang, f"groups_{params.keep}", label=label, when=when, **counts)
        return sentence(f"{text}: {members}" if members else text)
    if params.rank or len(everything) <= NAMED_IN_HEADLINE:
        return sentence(say(lang, f"attainment_{params.rank or 'by'}", label=label, when=when, members=members))
    below = _kept(params.model_copy(update={"keep": "below", "rank": "worst"}), everything, products)
    counts = {"n": len({row[key] for row in below}), "of": len({row[key] for row in everything})}
    texts = [say(lang, "groups_below", label=label, when=when, **counts)]
    texts += [say(lang, "furthest_behind", member=member(below[0]))] if below else []
    return " ".join(map(sentence, texts))
