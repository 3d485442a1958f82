"""Asking an alert's question now, and picking from the answer the rows that meet its condition."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from babel.numbers import is_currency
from pydantic import BaseModel

from asking.composing import compose
from chat.alerts.models import Alert
from chat.alerts.phrases import say
from chat.pages.rows import Rows
from chat.threads import asked_again
from core import llm
from core.caller import Caller
from core.formats import Lang, tidy
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Kind
from domains.names import find_ids
from domains.query import Column, Query, Table
from domains.query.showing import converted
from domains.units import find_unit
from mcp_router.executor import execute
from mcp_router.planning import plan_question
from mcp_router.plans import DOCUMENTS, Route, Source
from mcp_router.tools.queries import query_in
from rag.quotes import Quoted

MAX_ROWS = 5000
ROW_COUNT = "row_count"  # in place of a column

Row = dict[str, Any]


class Part(NamedTuple):
    route: Route
    table: Table


class Figure(BaseModel):
    """A number column of one of an answer's tables, in the unit that it was shown in."""

    part: int
    column: str
    label: str
    unit: str


@dataclass(frozen=True)
class Match:
    table: Table
    row: Row


@dataclass
class Observation:
    answer: str
    subjects: list[str]
    matches: dict[str, Match] = field(default_factory=dict)  # by a digest of what tells the row from others
    documents: list[str] = field(default_factory=list)  # that it quotes
    awaits_data: bool = False  # its period has no figures yet, which tells nothing either way
    came_back: set[str] | None = None  # where a row that is missing has only not arrived: those within the limit

    def still_told(self, told: set[str]) -> set[str]:
        """Those of the rows told of that it says nothing about."""
        if self.awaits_data:
            return told
        return set() if self.came_back is None else told - self.came_back


def parts_of(sources: Iterable[Source]) -> list[Part]:
    tables = (each for each in sources if isinstance(each.data, dict) and each.data.keys() >= {"columns", "matched"})
    return [Part(source.route, Table.model_validate(source.data)) for source in tables]


def figures_in(parts: list[Part], lang: Lang) -> list[Figure]:
    """Of each table, the one that it was asked for comes first. Of a plain list, that is how many rows it has."""
    figures = []
    for number, (route, table) in enumerate(parts):
        own = [
            Figure(part=number, column=column.name, label=column.label, unit=unit)
            for column in table.columns
            if column.type == "number"
            for unit in dict.fromkeys(_unit_of(row, column) for row in table.rows or [{}])
        ]
        query = query_in(route)
        if not query or not (query.is_ranking or _is_one_row(query)):
            own.append(Figure(part=number, column=ROW_COUNT, label=say(lang, "row_count"), unit=""))
        if query and not query.measures:
            asked = [*(measure.name for measure in query.show), query.order and query.order.by, ROW_COUNT]
            own.sort(key=lambda figure: asked.index(figure.column) if figure.column in asked else len(asked))
        elif not query or query.share:
            own = _results_first(own, table)
        figures += own
    return figures


def _results_first(figures: list[Figure], table: Table) -> list[Figure]:
    """In a table, a share or a rate stands after the figures that it is worked out from."""
    ends_in_a_share = [column.unit for column in table.columns if column.type == "number"][-1:] == ["%"]
    named = re.split(", | · ", table.understood)
    return sorted(figures, key=lambda each: (not (ends_in_a_share and each.unit == "%"), each.label not in named))


def _is_one_row(query: Query) -> bool:
    return bool(query.measures) and not query.result_keys


def in_unit(value: float, have: str, want: str) -> float | None:
    """None where the one cannot be turned into the other."""
    if have == want:
        return value
    source, target = find_unit(have), find_unit(want)
    if source and target and set(source.quantities) & set(target.quantities):
        return converted(source, target)(value)
    return None


def observe(alert: Alert, caller: Caller) -> Observation:
    """Raises the Refusal that says why the question no longer works."""
    understanding = plan_question(asked_again(alert.thread, caller), caller, llm.Usage()).understanding
    if understanding.outcome:
        raise Refusal(understanding.message)
    sources = execute(understanding.plan, caller)
    composed = compose(understanding, sources, caller)
    of_records = [source for source in sources if source.route.kind != "rag"]
    if failed := next((source for source in of_records or sources if source.error), None):
        raise Refusal(failed.error)
    parts = parts_of(of_records)
    if of_records and not parts:
        raise Refusal(say(caller.lang, "not_a_table"))
    found = Observation(composed.text, sorted({table.subject for _route, table in parts}) or [DOCUMENTS])
    if alert.subjects and found.subjects != alert.subjects:
        raise Refusal(say(caller.lang, "other_subject"))

    found.awaits_data = any(_awaits_data(table) for _route, table in parts)
    if alert.figure:
        found.matches, found.came_back = _past_the_limit(alert, parts, caller)
    elif parts:
        for number, (route, table) in enumerate(parts):
            found.matches |= _rows(number, route, table, caller)
    else:
        found.matches = dict(_quotations(sources, composed.citations))
    found.documents = sorted({citation.rpartition("#p")[0] for citation in composed.citations})
    return found


def _awaits_data(table: Table) -> bool:
    """No row of a series means that it has not arrived. No row of a log means that nothing happened."""
    is_series = table.subject in SUBJECTS and SUBJECTS[table.subject].is_series
    return is_series and not table.summary.get("has_data", table.matched)


def _rows(part: int, route: Route, table: Table, caller: Caller) -> dict[str, Match]:
    """A total or a count always has one row, so its rows are the records that it rests on."""
    query = query_in(route)
    if query and _is_one_row(query):
        if not (records := Rows.behind(table, caller)):
            return {}
        route, table = records.route, records.whole(limit=MAX_ROWS)
    table = _whole(route, table, caller)
    return _matches(part, table, _identity(query_in(route), table), table.rows)


def _past_the_limit(alert: Alert, parts: list[Part], caller: Caller) -> tuple[dict[str, Match], set[str] | None]:
    figure = Figure.model_validate(alert.figure)
    gone = Refusal(say(caller.lang, "no_figure", figure=figure.label))
    if figure.part >= len(parts):
        raise gone
    route, table = parts[figure.part]
    if figure.column == ROW_COUNT:
        counted = table.model_copy(update={"columns": [Column(name=ROW_COUNT, label=figure.label, type="number")]})
        is_past = not _awaits_data(table) and _passes(alert, table.row_count)
        return _matches(figure.part, counted, [], [{ROW_COUNT: table.row_count}] * is_past), None
    query, table = query_in(route), _whole(route, table, caller)
    if not table.summary.get("has_data", True) or not table.rows:
        return {}, None
    if not (column := next((column for column in table.columns if column.name == figure.column), None)):
        if query and not query.measures and figure.column in query.about.by_name:
            return {}, None  # a list leaves out a column that is blank in all its rows
        raise gone
    identity = _without_moving_time(_identity(query, table), query, table)
    values = [(row, value) for row in table.rows if (value := _value(row, column, figure, caller)) is not None]
    past = _matches(figure.part, table, identity, [row for row, value in values if _passes(alert, value)])
    if not (query and _has_a_row_for_each_arrival(query)):
        return past, None
    return past, _matches(figure.part, table, identity, [row for row, _value in values]).keys() - past.keys()


def _has_a_row_for_each_arrival(query: Query) -> bool:
    """As oil by well has, whose fields may report hours apart. Nothing but a lack of data takes a row out of it."""
    fields = query.about.by_name
    is_cut = (
        query.having or query.is_ranking or any(fields[f.field].kind in (Kind.NUMBER, Kind.FLAG) for f in query.filters)
    )
    return bool(query.about.is_series and query.measures and not (query.bucket or query.compare_with or is_cut))


def _value(row: Row, column: Column, figure: Figure, caller: Caller) -> float | None:
    """The row's figure in the limit's unit. A row in another currency, or with a unit of its own, has none."""
    if not isinstance(value := row.get(column.name), int | float):
        return None
    unit = _unit_of(row, column)
    value = in_unit(value, unit, figure.unit)
    if value is None and not column.unit_from and not (is_currency(unit) and is_currency(figure.unit)):
        raise Refusal(say(caller.lang, "other_unit", figure=figure.label, unit=unit or "–"))
    return value


def _passes(alert: Alert, value: float | None) -> bool:
    if value is None or alert.limit is None:
        return False
    return tidy(value) > alert.limit if alert.condition == Alert.Condition.ABOVE else tidy(value) < alert.limit


def _unit_of(row: Row, column: Column) -> str:
    return row.get(column.unit_from) or column.unit


def _whole(route: Route, table: Table, caller: Caller) -> Table:
    """An answer shows the first rows of a long list. A top five is whole as it is."""
    rows = Rows(route, caller)
    if table.row_count <= len(table.rows) or rows.is_ranking:
        return table
    if table.row_count > MAX_ROWS:
        raise Refusal(say(caller.lang, "too_many_rows", n=MAX_ROWS))
    return rows.whole(limit=MAX_ROWS)


def _identity(query: Query | None, table: Table) -> list[str]:
    """The columns that tell a row from the others, and that stay as they are while its figures change."""
    if query and query.measures:
        return [*query.result_keys, *table.summary.get("splits", ()), "period"]
    if query and {column.name for column in table.columns} & set(query.about.key):
        return list(query.about.key)
    names = [column.name for column in takewhile(lambda column: column.type == "text", table.columns)]
    times = [column.name for column in table.columns if column.type in ("date", "month", "time")]
    return (names or [column.name for column in table.columns if column.type == "text"][:1]) + times[:1]


def _without_moving_time(identity: list[str], query: Query | None, table: Table) -> list[str]:
    """The latest reading is another row each time, and yet it crosses a limit once."""
    if query and (query.measures or not query.is_ranking):
        return identity
    names = [c.name for c in table.columns if c.name in identity and c.type == "text" and c.name != "period"]
    are_enough = len({tuple(row.get(name) for name in names) for row in table.rows}) == len(table.rows)
    return names if are_enough else identity


def _matches(part: int, table: Table, identity: list[str], rows: list[Row]) -> dict[str, Match]:
    matches, counts = {}, Counter[str]()
    ids = {name: _ids_of_names(table, name, rows) for name in identity}
    for row in rows:
        key = json.dumps([ids[name].get(row[name], row[name]) for name in identity if row.get(name) is not None])
        counts[key] += 1
        matches[digest([part, key, counts[key]])] = Match(table, row)
    return matches


def _ids_of_names(table: Table, column: str, rows: list[Row]) -> dict[str, int]:
    """A well that is renamed brings no new rows."""
    subject = SUBJECTS.get(table.subject)
    if not (subject and column in subject.by_name and subject.by_name[column].kind == Kind.NAME):
        return {}
    return find_ids(subject.named_model(column), {row[column] for row in rows if isinstance(row.get(column), str)})


def _quotations(sources: list[Source], cited: list[str]) -> Iterator[tuple[str, Match]]:
    """The rows of an answer from the documents are what it quotes."""
    columns = [Column(name="document", label=""), Column(name="quote", label="")]
    table = Table(subject=DOCUMENTS, columns=columns, rows=[], row_count=0, matched=0, understood="")
    for quote in (quote for source in sources for quote in Quoted.model_validate(source.data).quotes):
        if quote.citation in cited:
            yield digest(quote.text), Match(table, {"document": quote.source, "quote": f"“{quote.text}”"})


def digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=8).hexdigest()
