"""Two sources' figures for the same records."""

from functools import cached_property
from typing import Any

from core.caller import Caller
from core.phrases import listed, sentence
from core.refusals import NotRecorded
from domains.catalog import Agg, Field, Kind
from domains.limits.columns import read_by
from domains.models import Source
from domains.query import Measure, Query, Table
from domains.query.measuring import measure
from domains.query.nesting import resolved
from domains.query.selection import Selection
from domains.query.spec import MAX_ROWS
from domains.query.versions import given_by
from domains.sources.disputes import Dispute, disputes_in, given_by_all, open_fields
from domains.sources.telling import Pair, paired, say


class Comparison:
    """Of the rows that both gave or, where one keeps by the month what the other keeps by the day, of their totals."""

    def __init__(self, query: Query, sources: list[Source], caller: Caller) -> None:
        self.sources, self.caller, self.lang = sources, caller, caller.lang
        self.subject, self.query = query.about, resolved(query, caller)
        self.listing = query.but(measures=[], group_by=[])
        self.selection = Selection(resolved(self.listing, caller), caller)
        self.both = self.selection.rows.filter(given_by_all(sources, self.subject.model))
        self.shared = self.both.count()
        self.notes: list[str] = []

    def say(self, key: str, **values: Any) -> str:
        return say(self.lang, key, one=self.sources[0], other=self.sources[1], **values)

    def label(self, name: str) -> str:
        return self.subject.label(self.lang, name)

    @cached_property
    def counts(self) -> list[int]:
        """How many of the rows each source gave."""
        return [self.selection.rows.filter(given_by(source, self.subject.model)).count() for source in self.sources]

    @property
    def is_possible(self) -> bool:
        period = self.query.period
        return bool(
            self.shared or (self.subject.is_periodic and period and period.start and period.end and all(self.counts))
        )

    @cached_property
    def _given(self) -> dict[str, Field]:
        """By column, the fields that both sources gave."""
        model, rows = self.subject.model, self.selection.rows
        fields = open_fields(self.subject, self.caller.user).items()
        if not self.shared:
            return {column: field for column, field in fields if self._is_recorded_by_both(field.name)}
        return {c: field for c, field in fields if rows.filter(given_by_all(self.sources, model, c)).exists()}

    def _columns_of(self, name: str) -> list[str]:
        return [column for column, field in self._given.items() if field.name in read_by(self.subject).get(name, ())]

    def _is_recorded_by_both(self, name: str) -> bool:
        queries = (self.selection.query.but(source=source.name) for source in self.sources)
        return all(Selection(query, self.caller).scope.is_recorded(name) for query in queries)

    @cached_property
    def measures(self) -> list[Measure]:
        """Those asked for that both sources gave. A figure that is computed must be each source's own throughout."""
        asked = [each for each in self.query.measures if each.name in read_by(self.subject)]
        for each in asked:
            self.selection.scope.require(each.name)
        if lacking := [m for m in asked if not (self._columns_of(m.name) and self._is_recorded_by_both(m.name))]:
            fields = listed((self.label(each.name) for each in lacking), self.lang)
            self.notes.append(sentence(self.say("not_from_both", fields=fields)))
            if lacking == asked:
                raise NotRecorded(self.notes[-1])
        return [each for each in asked if each not in lacking]

    @cached_property
    def disputes(self) -> list[Dispute]:
        asked = {column for each in self.measures for column in self._columns_of(each.name)}
        fields = {column: field for column, field in self._given.items() if column in asked or not self.measures}
        order = [
            self.selection.scope[name]
            for name in (self.subject.time, *self.subject.key)
            if name in self.subject.by_name
        ]
        return list(disputes_in(self.both.order_by(*order), self.sources, fields))

    def figures(self, group_by: list[str]) -> list[Pair]:
        """Those asked for, or else those that differ."""
        fields = dict.fromkeys((each.field for each in self.disputes) if self.shared else self._given.values())
        wanted = self.measures or [Measure(name=field.name) for field in fields if field.kind == Kind.NUMBER]
        queries = (
            self.query.but(measures=[m], group_by=group_by, limit=MAX_ROWS) for m in wanted if m.agg != Agg.COUNT
        )
        return [
            pair for query in queries for pair in paired(*(self._row_by_row if self.shared else self._apart)(query))
        ]

    def _row_by_row(self, query: Query) -> list[Table]:
        """Over the rows in which both gave the figure, and in the unit of the values in use."""
        own = [column for column, field in self._given.items() if field.name == query.measures[0].name]
        only = given_by_all(self.sources, self.subject.model, *own)
        return [measure(Selection(query.but(source=s.name, fills_in=True), self.caller, only)) for s in self.sources]

    def _apart(self, query: Query) -> list[Table]:
        ours, [asked] = measure(Selection(query.but(source=self.sources[0].name), self.caller)), query.measures
        field = self.subject.by_name.get(asked.name)
        alike = (
            asked.model_copy(update={"unit": ours.column(asked.column).unit}) if field and field.unit_attr else asked
        )
        return [ours, measure(Selection(query.but(source=self.sources[1].name, measures=[alike]), self.caller))]
