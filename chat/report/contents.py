"""One report for one reader."""

from dataclasses import dataclass, field
from datetime import date

from django.utils.translation import gettext as _

from asking.chosen.parameters import nodes_in
from chat import pipeline
from chat.models import Pin
from chat.pages.replies import Reply, present
from chat.report import key_figures, periodic, routes, sections
from chat.report.draft import Draft, Figure, Section, say
from chat.report.spans import Kind, Span
from chat.threads import asked_again, heading_of, needed
from core import formats
from core.access import can, visible
from core.caller import Caller
from core.formats import Lang
from core.limits import limits_of
from core.models import SiteSettings
from core.steady import steady
from domains.analyses.status.view import like_for_like
from domains.catalog import SUBJECTS, Role
from domains.catalog.days_open import DAYS_OPEN
from domains.limits import coverage_note
from domains.query.describe import days_text, period_text
from mcp_router.plans import Plan


@dataclass(frozen=True)
class Pinned:
    pk: int
    question: str  # after those that it builds on


@dataclass
class Report:
    span: Span
    today: date
    lang: Lang
    company: str
    warnings: list[str] = field(default_factory=list)
    brief: list[str] = field(default_factory=list)  # what matters most, a sentence each
    figure_rows: list[list[Figure]] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    pinned: list[tuple[Pinned, Reply]] = field(default_factory=list)
    basis: str = ""  # how its figures are to be read
    production_ends: date | None = None  # if it does before the report's days

    @property
    def figures(self) -> list[Figure]:
        return [figure for row in self.figure_rows for figure in row]

    @property
    def name(self) -> str:
        return name_of(self.span.kind, self.lang)

    @property
    def when(self) -> str:
        span = self.span
        when, until = days_text(span.first, span.last, self.lang), formats.day(span.until, self.lang)
        return when if span.until == span.last else say(self.lang, "so_far", when=when, day=until)

    @property
    def title(self) -> str:
        if self.span.kind == "daily":
            return _("Morning report for %(day)s") % {"day": self.when}
        return say(self.lang, "title", name=self.name, when=self.when)

    @property
    def prepared(self) -> str:
        return say(self.lang, "prepared", day=formats.day(self.today, self.lang))

    @property
    def brief_title(self) -> str:
        return say(self.lang, "in_brief")


def name_of(kind: Kind, lang: Lang) -> str:
    return _("Morning report") if kind == "daily" else say(lang, kind)


@steady()
def build_report(reader: Caller, day: date | None = None, kind: Kind = "daily") -> Report:
    """Call it with the reader's language active. It tells of the day, week or month that holds `day`."""
    draft = Draft(reader, Span.holding(kind, day, reader.today))
    report = Report(draft.span, reader.today, reader.lang, SiteSettings.current().company_name)
    found = _of_a_day(report, draft) if kind == "daily" else _of_a_period(report, draft)
    report.sections = [section for section in found if section.parts or section.remarks]
    report.brief = [*report.brief, *(section.highlight for section in found if section.highlight)]
    report.warnings, report.production_ends = draft.warnings, draft.production_ends
    readable = (subject.model for subject in SUBJECTS.values() if can(reader.user, "view", subject.model))
    if limits_of(reader.user) and (note := coverage_note(reader.user, readable, reader.lang)):
        report.warnings.insert(0, note)
    return report


def _of_a_day(report: Report, draft: Draft) -> list[Section]:
    production, volumes = sections.production(draft)
    rest = [
        sections.movers(draft),
        sections.npt(draft),
        sections.incidents(draft),
        sections.late_orders(draft),
        sections.urgent_work(draft),
        sections.anomalies(draft),
        sections.arrivals(draft),
    ]
    report.figure_rows = [*volumes, [figure for section in rest for figure in section.figures]]
    report.pinned = [_answer(pin, draft) for pin in visible(draft.reader.user, Pin)]
    return [production, *rest]


def _of_a_period(report: Report, draft: Draft) -> list[Section]:
    period = draft.span.period
    status = draft.call(routes.analysis("operations_status", period, exact=True), draft.reader, report.brief_title)
    baseline, compliance = like_for_like(period), periodic.pm_compliance(draft)
    key_figures.warn_of_gaps(draft, status)
    report.brief = status.table.summary["sentences"] if status else []
    report.figure_rows = key_figures.tiles(draft, status, compliance)
    report.basis = draft.say("basis", baseline=period_text(baseline, draft.lang))
    if draft.day.replace(month=1, day=1) < (first := draft.first_days.get("production", date.min)) <= draft.day:
        report.basis += " " + draft.say("records_begin", day=draft.written(first))
    return [
        periodic.production(draft, status),
        periodic.outlook(draft),
        periodic.wells(draft, baseline),
        periodic.drilling(draft),
        periodic.safety(draft),
        periodic.maintenance(draft, compliance),
        periodic.purchasing(draft),
        periodic.open_items(draft),
    ]


def _answer(pin: Pin, draft: Draft) -> tuple[Pinned, Reply]:
    caller, thread = draft.caller, needed(pin.thread, draft.caller)
    reply = pipeline.reply_to(asked_again(thread, caller, draft.day), caller)
    if draft.is_old and _counts_days_open(Plan.model_validate(reply["plan"])):
        # Earlier statuses are not kept. Today's, with the dates of an earlier day, would be true of neither.
        caller, asked = draft.reader, asked_again(thread, draft.reader, draft.day)
        asked.notes.append(say(reply["lang"], "as_of_today", day=formats.day(caller.today, reply["lang"])))
        reply = pipeline.reply_to(asked, caller)
    return Pinned(pin.pk, heading_of(thread)), present(reply, caller, f"pin-{pin.pk}")


def _counts_days_open(plan: Plan) -> bool:
    """Whether it asks what is overdue, or how long something has been open."""
    named = (
        subject.by_name.get(node.get("field") or node.get("name") or node.get("by") or "")
        for node, subject in nodes_in(plan.routes)
        if subject
    )
    return any(route.tool == "open_items" for route in plan.routes) or any(
        each.role in (Role.OVERDUE, Role.TIME_OVERDUE) or each.name == DAYS_OPEN for each in named if each
    )
