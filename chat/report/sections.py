"""The report's sections. One about a subject that the reader may not see, or that has no records, stays empty."""

from collections.abc import Iterator
from datetime import date

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from chat.pages.replies import Result
from chat.report import routes
from chat.report.draft import Detail, Draft, Figure, Part, Section
from core import formats
from domains.query import Period

PRODUCTS = ["oil", "gas", "condensate", "water"]
MAIN_PRODUCTS = ["oil", "gas"]
NAMED_IN_A_WARNING = 5


def production(draft: Draft) -> tuple[Section, list[list[Figure]]]:
    """The section, and a row of figures each for the day and the month."""
    section, volumes = Section(_("Production"), parts=_recent_days(draft)), []
    day = routes.days_to(draft.day)
    the_day = _("yesterday") if draft.day < draft.reader.today and not draft.is_old else _("on the day")
    for when, period in ((the_day, day), (_("month to date"), routes.month_to(draft.day))):
        total = draft.look_up("production", routes.measured("production", PRODUCTS, period))
        recorded = [name for name in PRODUCTS if total and total.table.rows[0].get(name) is not None]
        if total and period is day:
            if recorded:
                _warn_of_silence(draft, "production", "well_id", after_days=7)
            else:
                draft.production_ends = last_production(draft)
                _warn_of_absence(draft, "production", draft.production_ends)
        if not total or not recorded:
            continue
        against = draft.look_up("targets", routes.analysis("target_attainment", period))
        volumes.append([_volume(draft, name, when, total, against) for name in recorded])
        if against and against.table.rows:
            section.parts.append(Part(_("Against target, %(when)s") % {"when": when}, against))
    return section, volumes


def last_production(draft: Draft) -> date | None:
    found = filter(None, (draft.look_up("production", routes.last_day_of(name, draft.day)) for name in MAIN_PRODUCTS))
    return max(
        (date.fromisoformat(last) for result in found if (last := result.table.rows[0]["max_date"])), default=None
    )


def _volume(draft: Draft, product: str, when: str, total: Result, against: Result | None) -> Figure:
    value, details = total.table.rows[0][product], []
    for row in against.table.rows if against else ():
        if (share := row.get(f"{product}_attainment")) is None:
            continue
        is_of_all = abs(row[f"{product}_actual"] - value) <= 1e-6 * value
        text = (
            _("%(share)s of %(plan)s")
            if is_of_all
            else _("%(share)s of %(plan)s, for the wells and days that it covers")
        )
        words = {"share": formats.amount(share, "%", draft.lang), "plan": row["plan"] or _("target")}
        details.append(Detail(text % words, "short" if share < 100 else "met"))
    label = f"{draft.label('production', product)}, {when}"
    return Figure(label, value, total.table.column(product).unit, total.records_url, details)


def _recent_days(draft: Draft) -> list[Part]:
    parts = []
    for product, daily in over_time(draft, MAIN_PRODUCTS, routes.days_to(draft.day, routes.CHARTED_DAYS), "day"):
        words = {"product": draft.label("production", product), "count": routes.CHARTED_DAYS}
        parts.append(Part(_("%(product)s, the last %(count)d days") % words, daily))
    return parts


def over_time(draft: Draft, products: list[str], period: Period, by: str) -> Iterator[tuple[str, Result]]:
    """Each product's chart, with its target. A plan for only some wells or days would draw less than was produced."""
    total = draft.look_up("production", routes.measured("production", products, period)) if products else None
    for product in products:
        if not total or (made := total.table.rows[0][product]) is None:
            continue
        route = routes.analysis("target_attainment", period, products=[product], group_by=by)
        result = draft.look_up("targets", route)
        rows = result.table.rows if result else []
        if not sum(row[f"{product}_actual"] for row in rows if row["plan"] == rows[0]["plan"]) >= 0.999 * made > 0:
            result = draft.look_up("production", routes.measured("production", [product], period, group_by=[by]))
        if result and result.has_chart:
            yield product, result


def movers(draft: Draft) -> Section:
    section, day = Section(_("Wells that moved most")), routes.days_to(draft.day)
    for product in MAIN_PRODUCTS:
        change = draft.look_up("production", routes.analysis("explain_change", day, product=product))
        if change and change.table.rows:
            heading = _("%(product)s, against the day before") % {"product": draft.label("production", product)}
            section.parts.append(Part(heading, change, change.table.headline))
    if deferments := draft.look_up("deferments", routes.deferments_during(draft.day)):
        section.add(_("Deferments during the day"), deferments, _("No deferment is recorded for the day."))
    return section


def npt(draft: Draft) -> Section:
    section, subject = Section(_("Non-productive time")), "drilling_events"
    day, month = routes.days_to(draft.day), routes.month_to(draft.day)
    if events := draft.look_up(subject, routes.listed(subject, filters=routes.NPT, period=day)):
        section.add(_("NPT that began on the day"), events, _("No NPT is recorded as beginning on the day."))
    hours = draft.look_up(subject, routes.measured(subject, ["hours"], day, filters=routes.NPT))
    by_cause = routes.measured(subject, ["hours", "count"], month, filters=routes.NPT, group_by=["sub_cause"])
    if hours and (causes := draft.look_up(subject, by_cause)):
        unit = hours.table.column("hours").unit
        details = [_so_far(draft, subject, causes.table.summary["total"], unit), *map(Detail, hours.table.notes)]
        if (lost := hours.table.rows[0]["hours"]) is not None:  # events that have not ended are not 0 hours
            section.figures.append(Figure(_("NPT"), lost, unit, hours.records_url, details))
        if causes.table.rows:
            section.parts.append(Part(_("NPT by cause, month to date"), causes))
    return section


def incidents(draft: Draft) -> Section:
    section, subject = Section(_("Incidents")), "hsse_incidents"
    day = draft.look_up(subject, routes.listed(subject, period=routes.days_to(draft.day)))
    month = draft.look_up(subject, routes.listed(subject, period=routes.month_to(draft.day)))
    if day and month:
        details = [_so_far(draft, subject, month.table.matched, "")]
        section.figures.append(Figure(section.title, day.table.matched, "", day.records_url, details))
        section.add(_("Incidents on the day"), day, _("No incident is recorded for the day."))
        if month.table.matched > day.table.matched:
            section.parts.append(Part(_("Incidents, month to date"), month))
    return section


def _so_far(draft: Draft, subject: str, total: float, unit: str) -> Detail:
    """A zero may only mean that the register stops early."""
    if (last := draft.last_days[subject]) < draft.day.replace(day=1):
        return Detail(_("Last record: %(day)s") % {"day": draft.written(last)})
    return Detail(_("Month to date: %(total)s") % {"total": formats.amount(round(total, 2), unit, draft.lang)})


def late_orders(draft: Draft) -> Section:
    late = draft.look_up("purchase_orders", routes.late_orders(), as_of_now=True)
    return _standing(draft, _("Late orders"), _("Open, and past their ETA"), late, _("No order is late."))


def urgent_work(draft: Draft) -> Section:
    urgent = draft.look_up("work_orders", routes.urgent_work(), as_of_now=True)
    rule = _("Unfinished, of priority 1")
    return _standing(draft, _("Urgent work orders"), rule, urgent, _("No urgent work order is unfinished."))


def _standing(draft: Draft, title: str, rule: str, result: Result | None, if_empty: str) -> Section:
    """Earlier statuses are not kept, so an old report can only tell how these stand today."""
    section = Section(_("%(title)s today") % {"title": title} if draft.is_old else title)
    if result:
        section.figures.append(Figure(section.title, result.table.matched, "", result.records_url, [Detail(rule)]))
        section.add(rule, result, if_empty)
    return section


def anomalies(draft: Draft) -> Section:
    section = Section(_("Sensor anomalies"))
    if found := draft.look_up("readings", routes.analysis("find_anomalies", routes.days_to(draft.day))):
        if not found.table.matched:
            _warn_of_absence(draft, "readings", draft.last_days["readings"])
        else:
            _warn_of_silence(draft, "readings", "tag_id", after_days=1)
            section.figures.append(Figure(section.title, found.table.row_count, "", found.all_rows_url))
            section.add(_("Spikes, shifts, gaps and frozen values"), found, _("None was found in the day's readings."))
    return section


def arrivals(draft: Draft) -> Section:
    section = Section(_("What has arrived"), parts=list(draft.not_arrived))
    if draft.coverage and (dated := [row for row in draft.coverage.table.rows if row["last"]]):
        rows = [row | {"record": capfirst(row["record"])} for row in dated]
        table = draft.coverage.table.model_copy(update={"rows": rows, "row_count": len(rows)})
        result = Result(table, draft.coverage.route, draft.caller)
        section.parts.append(Part(_("The first and last record of each subject"), result))
    return section


def _warn_of_absence(draft: Draft, subject: str, last: date | None) -> None:
    """For subjects that are due every day. A day with no incident is not missing data."""
    words = {"subject": draft.label(subject), "day": draft.written(draft.day)}
    if last and last < draft.day:
        text = _("%(subject)s: nothing has arrived for %(day)s. The last record is of %(last)s.")
        draft.warnings.append(text % (words | {"last": draft.written(last)}))
    else:
        draft.warnings.append(_("%(subject)s: nothing has arrived for %(day)s.") % words)


def _warn_of_silence(draft: Draft, subject: str, member: str, after_days: int) -> None:
    words = {"subject": draft.label(subject), "day": draft.written(draft.day)}
    silent = draft.look_up(subject, routes.gone_silent(subject, member, draft.day, after_days))
    if silent and silent.table.rows:
        names = [row[member] for row in silent.table.rows[:NAMED_IN_A_WARNING]]
        words["names"] = ", ".join(names if silent.table.row_count == len(names) else [*names, "…"])
        draft.warnings.append(_("%(subject)s: nothing has arrived for %(day)s from %(names)s.") % words)
        draft.not_arrived.append(Part(_("%(subject)s: not arrived") % words, silent))
