"""Actual production against target, over the same wells and days."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import chain
from typing import Any, Literal, NamedTuple

from django.db.models import QuerySet
from pydantic import Field

from core import formats
from core.caller import Caller
from core.formats import Lang
from core.phrases import listed, sentence
from core.refusals import NotRecorded, Refusal
from core.steady import once
from domains.analyses.common import Limit, column, only, scope_text
from domains.analyses.runs import Place, Run, Runs
from domains.catalog import SUBJECTS, Entity
from domains.models.base import Grain, days_in_month
from domains.phrases import say
from domains.query import Chart, Column, Filter, Measure, Period, Query, Table, records, shaping
from domains.query.describe import days_text, group_label, when_text
from domains.query.grains import days_of
from domains.query.links import admin_url
from domains.query.showing import Shown, display_unit, rounded
from domains.query.spec import DEFAULT_ROWS, Strict
from domains.units import find_unit

Product = Literal["oil", "gas"]
Owner = tuple[str, int | str]  # a plan, and a well's id or a field's name
Counted = list[tuple[Run, frozenset[date]]]  # each with the dates of its rows that count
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


class Volume(NamedTuple):
    owner: Any
    day: date
    grain: str
    value: float


@dataclass
class _Pair:
    actual: float = 0
    target: float = 0
    days: set[date] = field(default_factory=set)


def target_attainment(params: AttainmentParams, caller: Caller) -> Table:
    lang, period = caller.lang, params.period
    quantities = [SUBJECTS["production"].by_name[product].quantity for product in params.products or ("oil", "gas")]
    if params.unit and not any(find_unit(params.unit, quantity) for quantity in quantities):
        raise Refusal(f"unit: {params.unit!r} is not a unit of {' or '.join(params.products or ('oil', 'gas'))}")
    if not records(Query(subject="targets"), caller).exists():
        raise NotRecorded(say(lang, "no_targets"))
    if period and not period.is_whole_days:
        raise NotRecorded(say(lang, "only_daily", subject=SUBJECTS["production"].label(lang)))
    rows: dict[tuple[str, Any], dict[str, Any]] = {}
    columns, days = [column("plan", lang)], set[date]()
    if key := params.group_by:
        kind: Any = {"day": "date", "month": "month"}.get(key, "text")
        columns.append(Column(name=key, label=group_label(SUBJECTS["production"], key, lang), type=kind))
    products, paired = [], {}
    for product in params.products or ("oil", "gas"):
        pairing = _Pairing(params, product, caller)
        if not (pairs := pairing.pairs):
            continue
        products.append(product)
        paired[product] = pairing
        declared = SUBJECTS["production"].by_name[product]
        unit = display_unit(
            declared, params.unit if find_unit(params.unit or "", declared.quantity) else None, pairing.runs.units
        )
        label = SUBJECTS["production"].label(lang, product)
        for part in ("actual", "target", "difference", "attainment"):
            its_unit = "%" if part == "attainment" else str(unit)
            its_label = say(lang, f"column_{part}_of", product=label)
            columns.append(Column(name=f"{product}_{part}", label=its_label, type="number", unit=its_unit))
        for (plan, member), pair in pairs.items():
            shown = Shown(factor=unit.factor * (len(pair.days) if unit.is_rate else 1))
            rows.setdefault((plan, member), {"plan": plan or None} | ({key: member} if key else {})).update(
                {
                    f"{product}_actual": shown(pair.actual),
                    f"{product}_target": shown(pair.target),
                    f"{product}_difference": shown(rounded(pair.actual) - rounded(pair.target)),
                    f"{product}_attainment": shaping.percent(pair.actual, pair.target),
                }
            )
            days |= pair.days

    everything = [{c.name: rows[k].get(c.name) for c in columns} for k in sorted(rows)]
    kept = _kept(params, everything, products)
    names = (*params.wells, *params.fields, params.plan or "")
    if params.except_wells:
        names += (say(lang, "except", values=listed(params.except_wells, lang)),)
    targets = records(Query(subject="targets"), caller).order_by("date").values_list("date", "grain")
    listed_keys = {(row["plan"] or "", row.get(key or "")) for row in (kept[: params.limit] if params.rank else kept)}
    counted = {product: pairing.counted_in(listed_keys) for product, pairing in paired.items()}
    parts = [query for p in products for query in _only_these(counted[p], paired[p].runs.all, params, p)]
    behind = Query(subject="production", behind=parts, period=period)
    table = Table(
        subject="targets",
        columns=columns,
        rows=kept[: params.limit],
        row_count=len(kept),
        matched=_count(counted.values()),
        understood=scope_text(caller, say(lang, "attainment"), *names, period=period),
        method=say(lang, "method_attainment"),
        summary={"products": products, "has_data": bool(everything)},
        span=(min(days).isoformat(), max(days).isoformat()) if days else None,
        covers=(targets[0][0].isoformat(), days_of(*targets.reverse()[0])[-1].isoformat()),
        admin_url=admin_url(behind, caller) if parts else "",
    )
    if days:
        table.headline = _headline(table, params, everything, days_text(min(days), max(days), lang), lang)
        if key and not params.keep and not params.rank and key != "well_id":
            overall = target_attainment(params.model_copy(update={"group_by": None}), caller)
            table.headline = f"{overall.headline} {table.headline}"
        if period and period.last_day and max(days) < period.last_day:
            table.notes.append(say(lang, "target_prorated", day=formats.day(max(days), lang)))
    if key and len(kept) > 1:
        kind = "line" if key in ("day", "month") and not params.keep and not params.rank else "bar"
        series = "plan" if len({row["plan"] for row in kept}) > 1 else ""
        drawn = [f"{product}_{part}" for part in ("actual", "target") for product in products]
        table.chart = Chart(kind=kind, x=key, y=drawn, series=series)
    return table


def _kept(params: AttainmentParams, rows: list[dict[str, Any]], products: list[Product]) -> list[dict[str, Any]]:
    def lowest(row: dict[str, Any]) -> float:
        return min((row[f"{p}_attainment"] for p in products if row[f"{p}_attainment"] is not None), default=100)

    if params.keep:
        rows = [row for row in rows if (lowest(row) < 100) == (params.keep == "below")]
    return sorted(rows, key=lowest, reverse=params.rank == "best") if params.rank else rows


def _actuals(params: AttainmentParams) -> Query:
    filters = only("well_id", params.wells, params.except_wells) + only("field", params.fields)
    return Query(subject="production", filters=filters)


def _count(counted: Iterable[Counted]) -> int:
    """A record that has both products is one record."""
    dates: dict[tuple[str, str], list[frozenset[date]]] = defaultdict(list)
    for run, its in chain.from_iterable(counted):
        dates[run.well.name, run.grain].append(its)
    alike = Counter(map(frozenset, dates.values()))
    return sum(wells * len(frozenset().union(*sets)) for sets, wells in alike.items())


def _only_these(counted: Counted, runs: list[Run], params: AttainmentParams, product: Product) -> Iterator[Query]:
    """Queries that together select the counted records among these. Wells that share their dates share one."""
    asked = _actuals(params)
    valued = [*asked.filters, Filter(field=product, op="present")]
    asked = asked.but(filters=valued, measures=[Measure(name=product)], period=params.period)
    dates: dict[str, tuple[list[frozenset[date]], list[frozenset[date]]]] = defaultdict(lambda: ([], []))
    for run in (run for run in runs if run.grain == Grain.DAY or run.month in run.days):
        dates[run.well.name][0].append(run.dates)
    for run, its in counted:
        dates[run.well.name][1].append(its)
    alike: dict[tuple[Any, frozenset[date]], list[str]] = defaultdict(list)
    for well, (stored, kept) in sorted(dates.items()):
        if kept:
            alike[("not_in", frozenset()) if kept == stored else _the_fewer(stored, kept)].append(well)
    for (op, days), wells in alike.items():
        others = sorted(dates.keys() - wells)
        of_wells = only("well_id", wells) if len(wells) < len(others) else only("well_id", [], others)
        on_days = [Filter(field="date", op=op, values=[day.isoformat() for day in sorted(days)])] if days else []
        yield asked.but(filters=[*valued, *of_wells, *on_days])


def _the_fewer(stored: list[frozenset[date]], counted: list[frozenset[date]]) -> tuple[str, frozenset[date]]:
    kept = frozenset().union(*counted)
    left_out = frozenset().union(*stored) - kept
    return ("in", kept) if len(kept) < len(left_out) else ("not_in", left_out)


def _whole_months(period: Period | None) -> dict[str, date]:
    """Whether daily rows cover a month cannot be told from a part of it."""
    bounds = {}
    if period and period.first_day:
        bounds["date__gte"] = period.first_day.replace(day=1)
    if period and period.last_day:
        bounds["date__lte"] = period.last_day.replace(day=days_in_month(period.last_day))
    return bounds


def counted_once(volumes: Iterable[Volume], needs_days: Callable[[date], bool]) -> Iterator[Volume]:
    """An owner's daily rows stand for their month if they cover it, it has no row, or only days will do."""
    months: dict[tuple[Any, date], list[Volume]] = defaultdict(list)
    for volume in volumes:
        months[volume.owner, volume.day.replace(day=1)].append(volume)
    for (_, month), rows in months.items():
        if len(rows) == 1:
            yield rows[0]
            continue
        daily = [row for row in rows if row.grain == Grain.DAY]
        monthly = [row for row in rows if row.grain == Grain.MONTH]
        days_win = not monthly or len(daily) == days_in_month(month) or any(needs_days(row.day) for row in daily)
        yield from daily if days_win else monthly


def daily_targets(params: AttainmentParams, product: Product, caller: Caller) -> dict[Owner, dict[date, float]]:
    plans = only("plan", [params.plan] if params.plan else [])
    targets = _valued(Query(subject="targets", filters=plans), product, params.period, caller)
    if _is_of_wells(params):
        targets = targets.filter(well__isnull=False)
    stored = targets.values_list("plan", "well_id", "field", "date", "grain", f"{product}_sm3")
    volumes = (Volume((plan, well or its_field), *rest) for plan, well, its_field, *rest in stored)
    per_day: dict[Owner, dict[date, float]] = defaultdict(dict)
    days_in = cache(days_of)
    for owner, start, grain, value in counted_once(volumes, needs_days=lambda day: False):
        days = days_in(start, grain)
        per_day[owner] |= dict.fromkeys(days, value / len(days))
    return per_day


def _is_of_wells(params: AttainmentParams) -> bool:
    return bool(params.wells or params.except_wells or params.group_by == "well_id")


def _valued(query: Query, product: Product, period: Period | None, caller: Caller) -> QuerySet[Any]:
    return records(query, caller).filter(**_whole_months(period), **{f"{product}_sm3__isnull": False})


class _Pairing:
    """One product's actual and target, for each plan and group."""

    def __init__(self, params: AttainmentParams, product: Product, caller: Caller) -> None:
        self.group_by, self.period, self.lang = params.group_by, params.period, caller.lang
        # A report, or a status, sets the same production against the same targets in several ways.
        whose = (caller.user.pk, product, params.plan, _is_of_wells(params), *_whole_months(self.period).items())
        self.targets = once((daily_targets, *whose), lambda: daily_targets(params, product, caller))
        self.plans = {plan for plan, _ in self.targets}
        actuals = _actuals(params)
        key = (Runs, caller.user.pk, actuals.model_dump_json(), product, repr(self.period))
        self.runs = once(key, lambda: Runs(records(actuals, caller), product, self.period))
        runs = self.runs.split(self._counted_once(self.runs.all), self._has_one_owner)
        self.matched = {plan: list(self._with_owners(plan, runs)) for plan in self.plans}
        self.pairs: dict[tuple[str, Any], _Pair] = defaultdict(_Pair)
        for plan, matched in self.matched.items():
            (self._pair_by_day if self.group_by == "day" else self._pair)(plan, matched)

    def counted_in(self, groups: set[tuple[str, Any]]) -> Counted:
        found: Counted = []
        for plan, matched in self.matched.items():
            if self.group_by == "day":
                days = {date.fromisoformat(day) for its, day in groups if its == plan}
                within = cache(frozenset(days).intersection)
                found += ((run, its) for run, _owner in matched if (its := within(run.dates)))
            else:
                found += ((run, run.dates) for run, _owner in matched if (plan, self._member(run)) in groups)
        return found

    def _needs_days(self, month: date) -> bool:
        return self.group_by == "day" or len(days_of(month, Grain.MONTH, self.period)) < days_in_month(month)

    def _counted_once(self, runs: list[Run]) -> list[Run]:
        """A well's daily rows stand for their month if they cover it, it has no row, or only days will do."""
        monthly = {(run.well, run.month) for run in runs if run.grain == Grain.MONTH}
        daily = Counter[tuple[Place, date]]()
        for run in (run for run in runs if monthly and run.grain == Grain.DAY and (run.well, run.month) in monthly):
            daily[run.well, run.month] += len(run.days)
        outranked = {
            (well, month, Grain.MONTH if days == days_in_month(month) or self._needs_days(month) else Grain.DAY)
            for (well, month), days in daily.items()
        }
        return [run for run in runs if (run.well, run.month, run.grain) not in outranked] if outranked else runs

    def _owners(self, plan: str, run: Run) -> list[Owner]:
        """A field's target stands for its wells' own, which would count the same barrels again."""
        return [owner for owner in ((plan, run.well.field), (plan, run.well.id)) if owner in self.targets]

    def _has_one_owner(self, run: Run) -> bool:
        """Or none. Otherwise a target begins or ends within it."""
        planned = (self.targets[owner].keys() for plan in self.plans for owner in self._owners(plan, run))
        return all(days >= run.days or days.isdisjoint(run.days) for days in planned)

    def _with_owners(self, plan: str, runs: list[Run]) -> Iterator[tuple[Run, Owner]]:
        for run in runs:
            if owners := [owner for owner in self._owners(plan, run) if self.targets[owner].keys() >= run.days]:
                if run.grain == Grain.MONTH and self._needs_days(run.month):
                    raise NotRecorded(say(self.lang, "only_monthly", subject=SUBJECTS["production"].label(self.lang)))
                yield run, owners[0]

    def _member(self, run: Run) -> str | None:
        if self.group_by == "month":
            return run.month.isoformat()
        return {"well_id": run.well.name, "field": run.well.field}[self.group_by] if self.group_by else None

    def _pair(self, plan: str, matched: list[tuple[Run, Owner]]) -> None:
        charged: dict[tuple[Any, Owner], frozenset[date]] = {}
        for run, owner in matched:
            key = self._member(run), owner
            self.pairs[plan, key[0]].actual += run.value
            charged[key] = charged[key] | run.days if key in charged else run.days
        for (member, owner), days in charged.items():
            pair = self.pairs[plan, member]
            pair.target += math.fsum(map(self.targets[owner].__getitem__, days))
            pair.days |= days

    def _pair_by_day(self, plan: str, matched: list[tuple[Run, Owner]]) -> None:
        charged: dict[Owner, set[date]] = defaultdict(set)
        for run, owner in matched:
            charged[owner] |= run.days
        for day, actual in self.runs.by_day([run for run, _owner in matched]).items():
            target = math.fsum(self.targets[owner][day] for owner, days in charged.items() if day in days)
            self.pairs[plan, day.isoformat()] = _Pair(actual, target, {day})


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
        return " ".join(sentence(text) for row in table.rows for text in results(row, phrase))

    def member(row: dict[str, Any]) -> str:
        name = when_text(row[key], table.column(key).type, lang) if key in ("day", "month") else row[key]
        return f"{name} ({'; '.join(results(row, 'attained_short'))})"

    members = "; ".join(map(member, table.rows[:NAMED_IN_HEADLINE]))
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
