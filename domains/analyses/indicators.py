"""What the operator's indicators share: they take a query's filters and period, and tell their result."""

from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from core.caller import Caller
from core.phrases import Phrases, listed, sentence
from domains.analyses.common import Headings, scope_text
from domains.query import Column, Filter, Measure, Period, Query, Table, run
from domains.query.describe import filter_text
from domains.query.spec import COUNT, DEFAULT_ROWS, Strict

NAMED_IN_HEADLINE = 8
say = Phrases(Path(__file__).with_suffix(".toml"))
heading = Headings(say)


class IndicatorParams(Strict):
    subject: ClassVar[str]

    filters: list[Filter] = Field([], max_length=20, description="As in this subject's query tool.")
    period: Period | None = None

    @model_validator(mode="after")
    def _fits_its_subject(self) -> Self:
        self.query(period=self.period)
        return self

    def query(self, **parts: Any) -> Query:
        return Query.model_validate({"subject": self.subject, "filters": self.filters} | parts)

    def narrowing(self, caller: Caller) -> list[str]:
        return [filter_text(self.query().about, condition, caller.lang) for condition in self.filters]

    def where(self, caller: Caller) -> str:
        """The filters, in brackets, for a headline."""
        return f"({', '.join(self.narrowing(caller))})" if self.filters else ""


def begun(params: IndicatorParams, name: str, period: Period | None, caller: Caller) -> Table:
    """An indicator's table, still empty, with the count, the dates and the link of the records behind it."""
    table = run(params.query(measures=[Measure(name=COUNT)], period=period), caller)
    table.understood = scope_text(caller, say(caller.lang, name), *params.narrowing(caller), period=period)
    table.method = say(caller.lang, f"method_{name}")
    table.columns, table.rows, table.row_count, table.chart = [], [], 0, None
    table.summary = {"has_data": table.summary["has_data"]}
    return table


def finished(table: Table, columns: list[Column], rows: list[dict[str, Any]], *sentences: str) -> Table:
    table.columns, table.rows, table.row_count = columns, rows, len(rows)
    table.headline = " ".join(map(sentence, filter(None, sentences)))
    return table


def cut(table: Table, caller: Caller) -> None:
    """An indicator has no `limit`, so its caller says whether the first rows will do."""
    if not caller.wants_all_rows:
        table.rows = table.rows[:DEFAULT_ROWS]


def some_of(texts: list[str], caller: Caller) -> str:
    more = [say(caller.lang, "more", n=len(texts) - NAMED_IN_HEADLINE)] * (len(texts) > NAMED_IN_HEADLINE)
    return listed([*texts[:NAMED_IN_HEADLINE], *more], caller.lang)
