"""One day's report for one user. A subject that they may not read, or that has no records, is left out."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from chat import pipeline
from chat.models import Pin
from chat.pages.replies import Reply, Result, present
from chat.report import routes
from core import formats
from core.access import visible
from core.caller import Caller
from core.refusals import Refusal
from domains.catalog import SUBJECTS
from domains.query import Table
from domains.query.spec import midnight
from mcp_router.executor import execute
from mcp_router.plans import Plan, Route

EARLIEST_DAY = date(1900, 1, 1)
PRODUCTS = ["oil", "gas", "condensate", "water"]
WITH_TARGETS = ["oil", "gas"]


@dataclass(frozen=True)
class Detail:
    text: str
    tone: str = ""  # "met" or "short", of a target

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str
    url: str  # of its records
    details: list[Detail] = field(default_factory=list)


@dataclass(frozen=True)
class Part:
    heading: str
    result: Result
    text: str = ""


@dataclass
class Section:
    title: str
    figures: list[Figure] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class Report:
    """Build it with the caller's language active. `day` is the day that it tells of: yesterday, unless given."""

    def __init__(self, caller: Caller, day: date | None = None) -> None:
        self.day = day or caller.today - timedelta(days=1)
        if not EARLIEST_DAY <= self.day <= caller.today:
            raise Refusal(_("A report is for a day from 1900 up to today."))
        # An older report judges "late" and "yesterday" as of the morning after its day.
        morning = midnight(self.day + timedelta(days=1))
        self.is_old = morning.date() < caller.today
        self.caller = replace(caller, now=morning) if self.is_old else caller
        self.date = formats.day(self.day, caller.lang)
        self.warnings: list[str] = []
        self.silent: list[Part] = []
        self.volumes: list[list[Figure]] = []  # the day's, then the month's
        self.coverage = self._result(Route(tool="data_coverage"), _("Data"))
        rows = self.coverage.table.rows if self.coverage else []
        self.last_days = {row["subject"]: date.fromisoformat(row["last"] or "0001-01-01") for row in rows}

        production, movers = self._production(), self._movers()
        others = [self._npt(), self._incidents(), self._orders(), self._work(), self._sensors()]
        self.counts = [figure for section in others for figure in section.figures]
        self.sections = [s for s in (production, movers, *others, self._arrivals()) if s.parts or s.remarks]
        self.pinned = [(pin, self._answer(pin)) for pin in visible(caller.user, Pin)]

    @property
    def figures(self) -> list[Figure]:
        return [figure for row in (*self.volumes, self.counts) for figure in row]

    @property
    def last_production_day(self) -> date | None:
        """If the report is for a later one."""
        last = self.last_days.get("production")
        return last if last and last < self.day else None

    def _result(self, route: Route, what: str) -> Result | None:
        [source] = execute(Plan(routes=[route]), self.caller)
        if not source.error:
            return Result(Table.model_validate(source.data), route, self.caller)
        if source.reason not in ("forbidden", "not_recorded"):
            self.warnings.append(
                _("%(what)s is missing from this report: %(why)s") % {"what": what, "why": source.error}
            )
        return None

    def _about(self, subject: str, route: Route) -> Result | None:
        return self._result(route, self._label(subject)) if subject in self.last_days else None

    def _label(self, subject: str, name: str = "") -> str:
        return capfirst(SUBJECTS[subject].label(self.caller.lang, name))

    def _production(self) -> Section:
        section = Section(_("Production"))
        the_day = _("yesterday") if self.day < self.caller.today and not self.is_old else self.date
        periods = {the_day: routes.days_to(self.day), _("month to date"): routes.month_to(self.day)}
        for when, period in periods.items():
            total = self._about("production", routes.measured("production", PRODUCTS, period))
            if total and total.table.matched:
                against = self._about("targets", routes.analysis("target_attainment", period))
                present = [name for name in PRODUCTS if total.table.rows[0].get(name) is not None]
                self.volumes.append([self._volume(name, when, total, against) for name in present])
                if against and against.table.rows:
                    section.parts.append(Part(_("Against target, %(when)s") % {"when": when}, against))
            if when == the_day:
                self._note_arrival("production", "well_id", total, 7)

        recent = routes.days_to(self.day, routes.CHARTED_DAYS)
        charts = []
        for product in WITH_TARGETS:
            daily = self._about(
                "targets", routes.analysis("target_attainment", recent, products=[product], group_by="day")
            )
            if not daily or not daily.has_chart:
                daily = self._about("production", routes.measured("production", [product], recent, group_by=["day"]))
            if daily and daily.has_chart:
                words = {"product": self._label("production", product), "count": routes.CHARTED_DAYS}
                charts.append(Part(_("%(product)s, the last %(count)d days") % words, daily))
        section.parts[:0] = charts
        return section

    def _volume(self, product: str, when: str, total: Result, against: Result | None) -> Figure:
        value, lang = total.table.rows[0][product], self.caller.lang
        plans = [row for row in against.table.rows if row.get(f"{product}_attainment") is not None] if against else []
        details = []
        for row in plans:
            words = {
                "share": formats.amount(row[f"{product}_attainment"], "%", lang),
                "plan": row["plan"] or _("target"),
            }
            is_whole = abs(row[f"{product}_actual"] - value) <= 1e-6 * value
            text = _("%(share)s of %(plan)s") if is_whole else _("%(share)s of %(plan)s, where there is one")
            details.append(Detail(text % words, "short" if row[f"{product}_attainment"] < 100 else "met"))
        label = f"{self._label('production', product)}, {when}"
        return Figure(label, value, total.table.column(product).unit, total.records_url, details)

    def _movers(self) -> Section:
        section = Section(_("Wells that moved most"))
        for product in WITH_TARGETS:
            change = self._about(
                "production", routes.analysis("explain_change", routes.days_to(self.day), product=product)
            )
            if change and change.table.rows:
                heading = _("%(product)s, against the day before") % {"product": self._label("production", product)}
                section.parts.append(Part(heading, change, change.table.headline))
        if deferments := self._about("deferments", routes.deferments_during(self.day)):
            self._add(section, _("Deferments during the day"), deferments, _("No deferment is recorded for the day."))
        return section

    def _npt(self) -> Section:
        section, day, month = Section(_("Non-productive time")), routes.days_to(self.day), routes.month_to(self.day)
        if events := self._about("drilling_events", routes.listed("drilling_events", filters=[routes.NPT], period=day)):
            self._add(section, _("NPT that began on the day"), events, _("No NPT is recorded as beginning on the day."))
        hours, so_far = (
            self._about("drilling_events", routes.measured("drilling_events", ["hours"], period, filters=[routes.NPT]))
            for period in (day, month)
        )
        if hours and so_far:
            unit, (today, total) = (
                hours.table.column("hours").unit,
                (r.table.rows[0]["hours"] or 0 for r in (hours, so_far)),
            )
            section.figures.append(
                Figure(_("NPT"), today, unit, hours.records_url, self._so_far("drilling_events", total, unit))
            )
        by_cause = routes.measured(
            "drilling_events", ["hours", "count"], month, filters=[routes.NPT], group_by=["sub_cause"]
        )
        if (causes := self._about("drilling_events", by_cause)) and causes.table.matched:
            section.parts.append(Part(_("NPT by cause, month to date"), causes))
        return section

    def _incidents(self) -> Section:
        section = Section(_("Incidents"))
        day = self._about("hsse_incidents", routes.listed("hsse_incidents", period=routes.days_to(self.day)))
        month = self._about("hsse_incidents", routes.listed("hsse_incidents", period=routes.month_to(self.day)))
        if day and month:
            details = self._so_far("hsse_incidents", month.table.matched, "")
            section.figures.append(Figure(_("Incidents"), day.table.matched, "", day.records_url, details))
            self._add(section, _("Incidents on the day"), day, _("No incident is recorded for the day."))
            if month.table.matched > day.table.matched:
                section.parts.append(Part(_("Incidents, month to date"), month))
        return section

    def _orders(self) -> Section:
        late = self._about("purchase_orders", routes.late_orders())
        return self._standing(_("Late orders"), _("Open, and past their ETA"), late, _("No order is late."))

    def _work(self) -> Section:
        urgent = self._about("work_orders", routes.urgent_work())
        rule = _("Unfinished, of priority 1")
        return self._standing(_("Urgent work orders"), rule, urgent, _("No urgent work order is unfinished."))

    def _standing(self, title: str, rule: str, result: Result | None, if_none: str) -> Section:
        section = Section(title)
        if result:
            section.figures.append(Figure(title, result.table.matched, "", result.records_url, [Detail(rule)]))
            self._add(section, rule, result, if_none)
            if self.is_old:
                section.remarks.append(_("Statuses are today's: earlier ones are not kept."))
        return section

    def _sensors(self) -> Section:
        section = Section(_("Sensor anomalies"))
        found = self._about("readings", routes.analysis("find_anomalies", routes.days_to(self.day)))
        self._note_arrival("readings", "tag_id", found, 1)
        if found and found.table.matched:
            section.figures.append(Figure(section.title, found.table.row_count, "", found.all_rows_url))
            self._add(
                section,
                _("Spikes, shifts, gaps and frozen values"),
                found,
                _("No anomaly was found in the day's readings."),
            )
        return section

    def _arrivals(self) -> Section:
        section = Section(_("What has arrived"), parts=self.silent)
        if self.coverage and (dated := [row for row in self.coverage.table.rows if row["last"]]):
            self.coverage.table.rows = [row | {"record": capfirst(row["record"])} for row in dated]
            self.coverage.table.row_count = len(dated)
            section.parts.append(Part(_("The first and last record of each subject"), self.coverage))
        return section

    def _note_arrival(self, subject: str, member: str, of_the_day: Result | None, after_days: int) -> None:
        """For subjects that are due every day. A day with no incident is not missing data."""
        words = {"subject": self._label(subject), "day": self.date}
        if of_the_day is None:
            return
        if not of_the_day.table.matched:
            words["last"] = formats.day(self.last_days[subject], self.caller.lang)
            self.warnings.append(
                _("%(subject)s: nothing has arrived for %(day)s. The last record is of %(last)s.") % words
            )
        elif (
            silent := self._about(subject, routes.gone_silent(subject, member, self.day, after_days))
        ) and silent.table.rows:
            names = [row[member] for row in silent.table.rows[:5]]
            words["names"] = ", ".join(names) + (" …" if silent.table.row_count > len(names) else "")
            self.warnings.append(_("%(subject)s: nothing has arrived for %(day)s from %(names)s.") % words)
            silent.table.chart = None
            self.silent.append(Part(_("%(subject)s: not arrived") % words, silent))

    def _so_far(self, subject: str, total: float, unit: str) -> list[Detail]:
        if self.last_days[subject] < self.day.replace(day=1):
            return [Detail(_("Last record: %(day)s") % {"day": formats.day(self.last_days[subject], self.caller.lang)})]
        amount = formats.amount(round(total, 2), unit, self.caller.lang)
        return [Detail(_("Month to date: %(total)s") % {"total": amount})]

    def _add(self, section: Section, heading: str, result: Result, if_none: str) -> None:
        if result.table.rows:
            section.parts.append(Part(heading, result))
        else:
            section.remarks.append(if_none)

    def _answer(self, pin: Pin) -> Reply:
        return present(pipeline.reply_to(pin.question, self.caller, pin.memory), self.caller, f"pin-{pin.pk}")
