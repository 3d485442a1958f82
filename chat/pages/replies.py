"""A reply, taken apart for the templates: its text, its tables and its passages."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from chat.pages.grids import Grid, grid_of, when
from chat.pages.rows import Rows
from core.caller import Caller
from core.formats import Lang
from domains.catalog import SUBJECTS
from domains.models import Import
from domains.query import Table
from domains.query.spec import is_bucket
from mcp_router.llm.claims import sentences
from mcp_router.plans import Route, Source
from rag.quotes import Hit, Quoted

LONG_PARAGRAPH = 260  # characters
GROUPING_ANALYSES = ("explain_change", "target_attainment")
_MARKED_PLACE = re.compile(r"&passage=\d+&lines=[\d,]+$")
_MARKER = re.compile(r"\s?\[([^\[\]\n]+)\]")


@dataclass(frozen=True)
class Result:
    """A table, with the route that can fetch all of its rows again."""

    table: Table
    route: Route
    caller: Caller
    said: str = ""  # the answer's text
    has_files: bool = True  # not where a report has made the table from others, which its route would not give again

    @cached_property
    def grid(self) -> Grid:
        if not self.has_values:
            return Grid([], [])
        return grid_of(self.table, self.caller.lang, self._group_urls())

    @property
    def has_values(self) -> bool:
        return any(value is not None for row in self.table.rows for value in row.values())

    def _group_urls(self) -> list[str]:
        """For each row that stands for a group of records, the link to them."""
        if any("admin_url" in row for row in self.table.rows):  # its rows rest on different subjects
            own = (self.table.model_copy(update={"admin_url": row.get("admin_url", "")}) for row in self.table.rows)
            return [records.url if (records := Rows.behind(table, self.caller)) else "" for table in own]
        params = self.route.params
        is_grouped = self.route.tool in GROUPING_ANALYSES or (self.all_rows.subject and params.get("group_by"))
        if not is_grouped or not self.records or params.get("rollup") or params.get("compare_with"):
            return []
        subject = SUBJECTS[self.records.subject]
        asked = params["group_by"] + self.table.summary.get("splits", []) if self.all_rows.subject else None
        keys = [
            name for name in asked or (c.name for c in self.table.columns) if name in subject.by_name or is_bucket(name)
        ]
        if not keys or subject.spread_months:
            return []
        groups = (json.dumps({key: row.get(key) for key in keys}) for row in self.table.rows)
        return [f"{self.records_url}&{urlencode({'only': group})}" for group in groups]

    @property
    def dumped(self) -> dict[str, Any]:
        return self.table.model_dump(mode="json")

    @property
    def has_chart(self) -> bool:
        chart = self.table.chart
        return chart is not None and (len(chart.points or self.table.rows) > 1 or chart.kind == "waterfall")

    @property
    def is_cut(self) -> bool:
        return self.table.row_count > len(self.table.rows)

    @property
    def sort_url(self) -> str:
        """Sorting the first rows of a longer list would pass for the order of them all. A top five sorts in place."""
        return self.all_rows_url if self.is_cut and not self.all_rows.is_ranking else ""

    @property
    def unranked_url(self) -> str:
        return self.all_rows.unranked.url

    @property
    def new_notes(self) -> list[str]:
        return [note for note in self.table.notes if note not in self.said]

    @property
    def units(self) -> str:
        return ", ".join(dict.fromkeys(cell.unit for row in self.grid.rows for _heading, cell in row if cell.unit))

    @property
    def span(self) -> list[str]:
        return [when(edge, self.caller.lang) for edge in self.table.span or ()]

    @property
    def covers(self) -> list[str]:
        return [when(edge, self.caller.lang) for edge in self.table.covers or ()]

    @property
    def newest(self) -> str:
        """The date of the newest record. Due dates and targets run ahead of today, and say nothing of freshness."""
        is_past = self.table.covers and self.table.covers[1][:10] <= self.caller.today.isoformat()
        return self.covers[1] if is_past else ""

    @cached_property
    def loaded(self) -> str:
        """When its subject had last been imported."""
        imports = Import.objects.filter(kind=self.table.subject, state=Import.State.DONE)
        time = imports.filter(created_at__lte=self.caller.now).values_list("created_at", flat=True).first()
        return when(timezone.localtime(time).isoformat(timespec="minutes"), self.caller.lang) if time else ""

    @cached_property
    def records(self) -> Rows | None:
        return Rows.behind(self.table, self.caller)

    @cached_property
    def all_rows(self) -> Rows:
        """A trend's rows are its first readings: the rest are among its records."""
        is_trend = self.route.tool == "sensor_trend"
        return self.records if is_trend and self.records else Rows(self.route, self.caller)

    @cached_property
    def all_rows_url(self) -> str:
        return self.all_rows.url

    @cached_property
    def records_url(self) -> str:
        return self.records.url if self.records else ""


@dataclass(frozen=True)
class Passage:
    hit: Hit
    anchor: str
    number: int | None = None  # as the text cites it
    quotes: tuple[str, ...] = ()

    @property
    def url(self) -> str:
        return self.hit.url if self.hit.url.startswith(("/", "https://", "http://")) else ""

    @property
    def html(self) -> SafeString:
        """The passage, with what the answer quotes from it marked."""
        if not self.quotes:
            return escape(self.hit.snippet)
        loosely = "|".join(r"\s+".join(map(re.escape, quote.split())) for quote in self.quotes)
        pieces = re.split(f"({loosely})", self.hit.snippet)
        return _joined(format_html("<mark>{}</mark>", p) if odd % 2 else escape(p) for odd, p in enumerate(pieces))


@dataclass
class Reply:
    outcome: str
    lang: Lang
    text: str
    understood: list[str]
    suggestions: list[str]
    trace_id: str
    warnings: list[str]  # why a language model's work was set aside
    results: list[Result] = field(default_factory=list)
    cited: list[Passage] = field(default_factory=list)
    closest: list[Passage] = field(default_factory=list)  # where no passage clearly answers, or others came close
    uncited: list[Passage] = field(default_factory=list)
    failures: list[Source] = field(default_factory=list)
    others: list[tuple[str, str]] = field(default_factory=list)  # a tool's name and its JSON

    @property
    def paragraphs(self) -> list[SafeString]:
        first, *rest = re.split(r"\n\s*\n", self.text.strip())
        # The first sentence gives the result, so a long answer sets it apart. A quotation stays whole.
        result = next(sentences([first]), "")
        parts = [result, first.removeprefix(result)] if len(first) > LONG_PARAGRAPH and "“" not in result else [first]
        return [self._with_markers(text.strip()) for text in (*parts, *rest) if text.strip()]

    def _with_markers(self, text: str) -> SafeString:
        passages = {passage.hit.citation: passage for passage in self.cited}
        pieces, done = [], 0
        for marker in _MARKER.finditer(text):
            if passage := passages.get(marker[1]):
                link = '<a class="marker" href="#{}" title="{} · {}">{}</a>'
                pieces.append(escape(text[done : marker.start()]))
                pieces.append(format_html(link, passage.anchor, passage.hit.title, marker[1], passage.number))
                done = marker.end()
        return _joined([*pieces, escape(text[done:])])


def present(reply: dict[str, Any], asker: Caller, anchor: str) -> Reply:
    """`asker` is who asked and when. Figures are written in the reply's own language, like its text."""
    caller = Caller(asker.user, asker.now, reply["lang"])
    shown = Reply(
        outcome=reply["outcome"],
        lang=reply["lang"],
        text=reply["answer"],
        understood=[part for part in re.split(r" · |; ", reply.get("understood") or "") if part],
        suggestions=reply.get("suggestions", []),
        trace_id=reply.get("trace_id", ""),
        warnings=reply.get("warnings", []),
    )
    found = Quoted()
    for source in map(Source.model_validate, reply["sources"]):
        keys = source.data.keys() if isinstance(source.data, dict) else set()
        if source.error:
            if source.reason in ("timeout", "failed"):  # a refusal is the answer itself
                shown.failures.append(source)
        elif keys >= {"columns", "rows", "matched", "understood"}:
            shown.results.append(Result(Table.model_validate(source.data), source.route, caller, shown.text))
        elif "retrieved_chunks" in keys:
            quoted = Quoted.model_validate(source.data)
            found.retrieved_chunks += quoted.retrieved_chunks
            found.quotes += quoted.quotes
            if reply.get("citations"):
                found.closest += quoted.closest if quoted.quotes else []
            elif quoted.nearest or reply["outcome"] in ("declined", "clarify"):
                found.closest += quoted.quotes or quoted.closest  # a quotation may not have fitted the question
        else:
            shown.others.append((source.route.tool or "", json.dumps(source.data, indent=2, ensure_ascii=False)))
    # An empty result adds nothing beside a full one. Alone, it still tells how it was looked for.
    shown.results = [result for result in shown.results if result.has_values] or shown.results[:1]
    shown.cited, shown.uncited = _passages(found, reply, anchor)
    hits = {hit.url: hit for hit in found.retrieved_chunks}
    shown.closest = [
        Passage(hits[near.url], f"{anchor}-closest-{index}", quotes=tuple(near.lines))
        for index, near in enumerate(found.closest)
        if near.url in hits
    ]
    shown.uncited = [other for other in shown.uncited if all(other.hit != near.hit for near in shown.closest)]
    return shown


def _passages(found: Quoted, reply: dict[str, Any], anchor: str) -> tuple[list[Passage], list[Passage]]:
    cited: list[Passage] = []
    for citation in dict.fromkeys([*_MARKER.findall(reply["answer"]), *reply.get("citations", [])]):
        lines = (line for quote in found.quotes if quote.citation == citation for line in quote.lines or [quote.text])
        quotes = tuple(filter(str.strip, lines))
        if hits := [hit for hit in found.retrieved_chunks if hit.citation == citation]:
            # A page has several passages: show those that are quoted.
            quoted = [hit for hit in hits if any(_squeezed(quote) in _squeezed(hit.snippet) for quote in quotes)]
            snippet = "\n\n".join(dict.fromkeys(hit.snippet for hit in quoted or hits[:1]))
            first, *others = quoted or hits[:1]
            marks = (place[0] for other in others if (place := _MARKED_PLACE.search(other.url)))
            hit = first.model_copy(update={"snippet": snippet, "url": first.url + "".join(marks)})
            cited.append(Passage(hit, f"{anchor}-source-{len(cited) + 1}", len(cited) + 1, quotes))
    pages = {passage.hit.citation for passage in cited}
    rest = {hit.citation: hit for hit in reversed(found.retrieved_chunks) if hit.citation not in pages}
    best_first = sorted(rest.values(), key=lambda hit: -hit.score)
    return cited, [Passage(hit, f"{anchor}-other-{index}") for index, hit in enumerate(best_first)]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _joined(pieces: Any) -> SafeString:
    return mark_safe("".join(pieces))
