"""What a report is made of, and the means to look it up."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from chat.pages.replies import Result
from chat.report.spans import Span
from core import formats
from core.caller import Caller
from core.phrases import Phrases, listed
from domains.catalog import SUBJECTS
from domains.query import Column, Table
from domains.query.spec import midnight
from importing.freshness import caveats_for_all
from mcp_router.executor import execute
from mcp_router.plans import Plan, Route

PRINTED_ROWS = 31
say = Phrases(Path(__file__).with_name("phrases.toml"))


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
    columns: Sequence[str] = ()  # those to show, as a table of round figures; a workbook has them all
    limit: int | None = None  # of the rows shown
    is_half: bool = False  # of the page's width
    is_annotated: bool = True  # with its caveats, which the report may give once for several parts

    @cached_property
    def shown(self) -> Result:
        table = self.result.table
        changes: dict[str, Any] = {"rows": table.rows[: self.limit], "notes": table.notes * self.is_annotated}
        if self.columns:
            columns = [column for name in self.columns for column in table.columns if column.name == name]
            changes |= {"columns": columns, "rows": _rounded(changes["rows"], columns), "chart": None}
        return replace(self.result, table=table.model_copy(update=changes))

    @property
    def printed_rows(self) -> list[Any]:
        return self.shown.grid.rows[:PRINTED_ROWS]

    @property
    def cut(self) -> str:
        if not self.is_annotated:
            return ""
        lang, shown, total = self.result.caller.lang, len(self.printed_rows), self.result.table.row_count
        return say(lang, "first_rows", shown=shown, total=formats.number(total, lang)) if shown < total else ""


def _rounded(rows: list[dict[str, Any]], columns: list[Column]) -> list[dict[str, Any]]:
    """Figures in one unit keep four digits of the largest, and percentages one decimal."""
    rows, alike = [dict(row) for row in rows], defaultdict(list)
    for row, column in product(rows, columns):
        if column.type == "number" and isinstance(row.get(column.name), int | float):
            alike[row.get(column.unit_from) or column.unit or column.name].append((row, column.name))
    for unit, cells in alike.items():
        digits = len(str(int(max(abs(row[name]) for row, name in cells))))
        for row, name in cells:
            row[name] = round(row[name], 1 if unit == "%" else min(2, max(0, 4 - digits)))
    return rows


@dataclass
class Section:
    title: str
    figures: list[Figure] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    highlight: str = ""  # for the report's opening

    def add(self, heading: str, result: Result, if_empty: str) -> None:
        if result.table.rows:
            self.parts.append(Part(heading, result))
        else:
            self.remarks.append(if_empty)


class Draft:
    """Calls tools for one span and one reader, and collects the warnings on the way."""

    def __init__(self, reader: Caller, span: Span) -> None:
        self.reader, self.span, self.day, self.lang = reader, span, span.until, reader.lang
        morning = midnight(self.day + timedelta(days=1))
        self.is_old = morning.date() < reader.today
        self.caller = replace(reader, now=morning) if self.is_old else reader  # for whom "yesterday" is the day
        self.warnings = caveats_for_all(reader, until=morning)
        self.not_arrived: list[Part] = []
        self.production_ends: date | None = None  # if it does before the day
        self.coverage = self.call(Route(tool="data_coverage"), self.caller, _("The list of subjects"))
        rows = self.coverage.table.rows if self.coverage else []
        self.last_days = {row["subject"]: row["last"] and date.fromisoformat(row["last"]) for row in rows}
        self.first_days = {row["subject"]: date.fromisoformat(row["first"]) for row in rows if row["first"]}

    def has_records_by(self, subject: str) -> bool:
        """Before a subject's first record, that nothing is recorded does not mean that nothing happened."""
        return self.first_days.get(subject, date.max) <= self.day

    def look_up(self, subject: str, route: Route, as_of_now: bool = False) -> Result | None:
        """None if the reader may not read the subject, it has no records, or it does not record what is asked."""
        if subject not in self.last_days:
            return None
        return self.call(route, self.reader if as_of_now else self.caller, self.label(subject))

    def label(self, subject: str, name: str = "") -> str:
        return capfirst(SUBJECTS[subject].label(self.lang, name))

    def product(self, name: str) -> str:
        return SUBJECTS["production"].label(self.lang, name)

    def say(self, key: str, **values: Any) -> str:
        return say(self.lang, key, **values)

    def listed(self, texts: Iterable[str]) -> str:
        return listed(texts, self.lang)

    def column(self, name: str, type: Any = "text", **units: str) -> Column:
        return Column(name=name, label=self.say(f"column_{name}"), type=type, **units)

    def written(self, day: date) -> str:
        return formats.day(day, self.lang)

    def call(self, route: Route, caller: Caller, what: str) -> Result | None:
        [source] = execute(Plan(routes=[route]), caller)
        if not source.error:
            table = Table.model_validate(source.data)
            of_feeds = source.data.get("feed_notes", ())  # which the report gives once, at its head
            table.notes = [note for note in table.notes if note not in of_feeds]
            return Result(table, route, caller)
        warning = _("%(what)s is incomplete in this report: %(why)s") % {"what": what, "why": source.error}
        if source.reason not in ("forbidden", "not_recorded") and warning not in self.warnings:
            self.warnings.append(warning)
        return None
