"""The sentences of a status. Each is empty where there is nothing to tell, or the caller may not read it."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from core import formats
from core.formats import Lang
from core.phrases import listed
from domains.analyses import on_stream
from domains.analyses.change import ChangeParams, explain_change
from domains.analyses.status import rigs
from domains.analyses.status.scorecard import PRODUCTS, Attained, Line, attainment
from domains.analyses.status.view import UNAVAILABLE, View, days
from domains.analyses.status.wording import a_few, amount, say, signed
from domains.catalog import SUBJECTS
from domains.query import Order, Period
from domains.query.describe import period_text
from domains.units import BBL_PER_SM3, SCF_PER_BOE, SCF_PER_SM3, find_unit

Lines = dict[str, Line]


def when(period: Period, lang: Lang) -> str:
    return period_text(period, lang, with_preposition=True)


def of_plan(attained: Attained, lang: Lang) -> str:
    plan, percent = attained.plan or say(lang, "target"), amount(attained.percent, "%", lang)
    return say(lang, "of_plan" if attained.is_of_all else "of_part_of_plan", percent=percent, plan=plan)


def produced(lines: Lines, opening: str, lang: Lang) -> str:
    told = []
    for line in (lines[name] for name in PRODUCTS if name in lines):
        rate = lines.get(f"mean_{line.key}")
        facts = [*([amount(rate.value, rate.unit, lang)] if rate else []), *(of_plan(a, lang) for a in line.attained)]
        told.append(f"{line.label} {amount(line.value, line.unit, lang)}" + f" ({', '.join(facts)})" * bool(facts))
    return f"{opening}: {listed(told, lang)}" if told else ""


def _rates(lines: Lines) -> dict[str, Line]:
    found = {name: lines.get(f"mean_{name}") or lines.get(name) for name in PRODUCTS}
    return {name: line for name, line in found.items() if line and line.before}


def against_before(lines: Lines, baseline: Period, lang: Lang) -> str:
    told = [
        f"{lines[name].label} {signed(round(rate.change or 0, 2), '%', lang)}" for name, rate in _rates(lines).items()
    ]
    return say(lang, "against_before", when=period_text(baseline, lang), changes=listed(told, lang)) if told else ""


def moved(view: View, lines: Lines, period: Period, baseline: Period) -> list[str]:
    """Oil and gas, the larger change first, each with the well that moved it most."""
    rates, lang, told = _rates(lines), view.lang, []
    for name in sorted(rates.keys() - {"condensate"} or rates, key=lambda name: -_size_of_change(name, rates[name])):
        rate, change = rates[name], round(rates[name].change or 0, 2)
        figures = {"was": amount(rate.before or 0, rate.unit, lang), "now": amount(rate.value, rate.unit, lang)}
        key = "fell" if change < 0 else "rose" if change else "held"
        text = say(lang, key, product=lines[name].label, percent=amount(abs(change), "%", lang), **figures)
        told.append(text + _prime_mover(view, name, period, baseline) if change else text)
    return told


def _size_of_change(product: str, rate: Line) -> float:
    """In barrels of oil equivalent."""
    unit = find_unit(rate.unit)
    sm3 = abs(rate.value - (rate.before or 0)) * (unit.factor if unit else 1)
    return sm3 * (SCF_PER_SM3 / SCF_PER_BOE if product == "gas" else BBL_PER_SM3)


def _prime_mover(view: View, product: Any, period: Period, baseline: Period) -> str:
    wells = explain_change(ChangeParams(product=product, period=period, baseline=baseline, **view.names), view.caller)
    if wells.row_count < 2:
        return ""
    top, unit = wells.rows[0], wells.column("change").unit
    return say(view.lang, "led_by", well=top["well_id"], change=signed(top["change"], unit, view.lang))


def furthest_behind(view: View, period: Period) -> str:
    """For each product, the field with the largest shortfall in volume."""
    table = attainment(view, period, group_by="field")
    if not table or len({row["field"] for row in table.rows}) < 2:
        return ""
    shortfalls = []
    for product in (name for name in table.summary["products"] if name in (view.products or PRODUCTS)):
        planned = [row for row in table.rows if row[f"{product}_attainment"] is not None and row["field"]]
        row = min(planned, key=lambda row: row[f"{product}_difference"], default=None)
        if row and row[f"{product}_difference"] < 0:
            gap = amount(-row[f"{product}_difference"], table.column(f"{product}_difference").unit, view.lang)
            facts = {"field": row["field"], "product": SUBJECTS["production"].label(view.lang, product), "gap": gap}
            shortfalls.append(say(view.lang, "short_by", **facts))
    return say(view.lang, "furthest_behind", fields="; ".join(shortfalls)) if shortfalls else ""


def _down(view: View, period: Period) -> list[dict[str, Any]] | None:
    """On the period's last day."""
    day = Period.of_days(days(period)[1], days(period)[1])
    with suppress(*UNAVAILABLE):
        table = on_stream.wells_down(on_stream.DownParams(filters=view.filters, period=day), view.caller)
        view.note_read(*["deferments"] * any(row["cause"] for row in table.rows))
        return table.rows if table.headline else None
    return None


def _with_its_cause(row: dict[str, Any], lang: Lang) -> str:
    return f"{row['well_id']} ({', '.join(filter(None, [say(lang, 'n_days', n=row['days_down']), row['cause']]))})"


def wells_down(view: View, period: Period) -> str:
    rows, lang = _down(view, period), view.lang
    if rows is None:
        return ""
    wells, day = a_few([_with_its_cause(row, lang) for row in rows], lang), formats.day(days(period)[1], lang)
    return say(lang, "n_down", n=len(rows), day=day, wells=wells) if rows else say(lang, "none_down", day=day)


def stopped_and_restarted(view: View, period: Period, baseline: Period) -> list[str]:
    now, then, lang = _down(view, period), _down(view, baseline), view.lang
    if now is None or then is None:
        return []
    were_down, are_down = ({row["well_id"] for row in rows} for rows in (then, now))
    groups = {
        "went_down": [_with_its_cause(row, lang) for row in now if row["well_id"] not in were_down],
        "still_down": [_with_its_cause(row, lang) for row in now if row["well_id"] in were_down],
        "no_longer_down": sorted(were_down - are_down),
    }
    return [say(lang, key, wells=a_few(wells, lang)) for key, wells in groups.items() if wells]


def not_reported(view: View, period: Period) -> str:
    with suppress(*UNAVAILABLE):
        params = on_stream.StreamParams(filters=view.filters, period=period)
        if wells := [row["well_id"] for row in on_stream.wells_not_reported(params, view.caller).rows]:
            return say(view.lang, "not_reported", wells=a_few(wells, view.lang))
    return ""


def _main_cause(view: View, subject: str, measure: str, cause: str, period: Period, flag: str = "") -> str:
    order = Order(by=measure, descending=True)
    table = view.run(subject, measure, flag=flag, period=period, group_by=[cause], order=order)
    if not table or not table.rows or not (top := table.rows[0])[cause] or not top[measure]:
        return ""
    figure = amount(top[measure], table.column(measure).unit, view.lang)
    return say(view.lang, "main_cause" if table.rows[1:] else "only_cause", cause=top[cause], figure=figure)


def deferred(view: View, lines: Lines, period: Period) -> str:
    lang, lost = view.lang, {name: line for name in PRODUCTS if (line := lines.get(f"deferred_{name}")) and line.value}
    if not lost:
        return ""
    told = [
        f"{SUBJECTS['production'].label(lang, n)} {amount(line.value, line.unit, lang)}" for n, line in lost.items()
    ]
    cause = _main_cause(view, "deferments", next(iter(lost)), "cause", period)
    return say(lang, "deferred", volumes=listed(told, lang)) + cause


def npt(view: View, lines: Lines, period: Period) -> str:
    if not (line := lines.get("npt")) or not line.value:
        return ""
    cause = _main_cause(view, "drilling_events", "hours", "sub_cause", period, "npt")
    return say(view.lang, "npt_was", hours=amount(line.value, line.unit, view.lang)) + cause


def rigs_at_work(view: View, period: Period) -> str:
    """Those that reported on the period's last day or the day before."""
    with suppress(*UNAVAILABLE):
        last = days(period)[1]
        recent = Period.of_days(last - timedelta(days=1), last)
        if not view.products and (working := rigs.last_reports(view.filters, recent, view.caller)):
            view.note_read("drilling_events")
            return "; ".join(rigs.whereabouts(report, view.lang) for report in working)
    return ""


def incidents(lines: Lines, period: Period, lang: Lang) -> str:
    if not (line := lines.get("incidents")):
        return ""
    text = say(lang, "n_incidents", n=line.value, when=when(period, lang))
    recordable, lost_time = lines.get("recordable"), lines.get("lost_time")
    if not (recordable and line.value):
        return text
    worst = say(lang, "n_lost_time", n=lost_time.value) if lost_time and lost_time.value else ""
    return text + say(lang, "n_recordable", n=recordable.value, worst=worst)


def other_changes(lines: Lines, lang: Lang) -> str:
    changed = [line for key, line in lines.items() if key in ("deferred_oil", "npt", "incidents", "breakdowns")]
    told = [
        say(
            lang, "from_to", what=line.label, was=amount(line.before, "", lang), now=amount(line.value, line.unit, lang)
        )
        for line in changed
        if line.before is not None and line.before != line.value
    ]
    return "; ".join(told)


def overdue(lines: Iterable[Line], key: str, lang: Lang) -> str:
    told = [f"{formats.number(line.value, lang)} {SUBJECTS[line.key].noun(lang, line.value)}" for line in lines]
    return say(lang, key, things=listed(told, lang)) if told else ""
