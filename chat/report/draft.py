"""What a report is made of, and the means to look it up."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from chat.pages.replies import Result
from core import formats
from core.caller import Caller
from domains.catalog import SUBJECTS
from domains.query import Table
from domains.query.spec import midnight
from mcp_router.executor import execute
from mcp_router.plans import Plan, Route


@dataclass(frozen=True)
class Detail:
    text: str
    tone: str = ""  # "met" or "short", of a target


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str
    url: str  # of its records
    details: list[Detail] = field(default_factory=list)

    @property
    def comment(self) -> str:
        return "; ".join(detail.text for detail in self.details)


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

    def add(self, heading: str, result: Result, if_empty: str) -> None:
        if result.table.rows:
            self.parts.append(Part(heading, result))
        else:
            self.remarks.append(if_empty)


class Draft:
    """Calls tools for one day and one reader, and collects the warnings on the way."""

    def __init__(self, reader: Caller, day: date) -> None:
        self.reader, self.day, self.lang = reader, day, reader.lang
        morning = midnight(day + timedelta(days=1))
        self.is_old = morning.date() < reader.today
        self.caller = replace(reader, now=morning) if self.is_old else reader  # for whom "yesterday" is the day
        self.warnings: list[str] = []
        self.not_arrived: list[Part] = []
        self.production_ends: date | None = None  # if it does before the day
        self.coverage = self._call(Route(tool="data_coverage"), self.caller, _("The list of subjects"))
        rows = self.coverage.table.rows if self.coverage else []
        self.last_days = {row["subject"]: row["last"] and date.fromisoformat(row["last"]) for row in rows}

    def look_up(self, subject: str, route: Route, as_of_now: bool = False) -> Result | None:
        """None if the reader may not read the subject, it has no records, or it does not record what is asked."""
        if subject not in self.last_days:
            return None
        return self._call(route, self.reader if as_of_now else self.caller, self.label(subject))

    def label(self, subject: str, name: str = "") -> str:
        return capfirst(SUBJECTS[subject].label(self.lang, name))

    def written(self, day: date) -> str:
        return formats.day(day, self.lang)

    def _call(self, route: Route, caller: Caller, what: str) -> Result | None:
        [source] = execute(Plan(routes=[route]), caller)
        if not source.error:
            return Result(Table.model_validate(source.data), route, caller)
        warning = _("%(what)s is incomplete in this report: %(why)s") % {"what": what, "why": source.error}
        if source.reason not in ("forbidden", "not_recorded") and warning not in self.warnings:
            self.warnings.append(warning)
        return None
