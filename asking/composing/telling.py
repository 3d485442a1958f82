"""The pieces that sentences about one query's result are made of."""

from pathlib import Path
from typing import Any

from core import formats
from core.caller import Caller
from core.phrases import Phrases, listed
from domains.analyses.common import local_day
from domains.catalog import Entity, Kind, Role
from domains.phrases import say as say_of_records
from domains.query import Column, Filter, Query, Table, describe
from domains.query.spec import COUNT, is_a_series

say = Phrases(Path(__file__).with_name("sentences.toml"))
Row = dict[str, Any]


def span_text(span: tuple[str, str], caller: Caller) -> str:
    return describe.days_text(local_day(span[0]), local_day(span[1]), caller.lang)


class Telling:
    def __init__(self, query: Query, table: Table, caller: Caller) -> None:
        self.query, self.table, self.caller = query, table, caller
        self.subject, self.lang = query.about, caller.lang

    @property
    def splits(self) -> list[str]:
        """The fields across which the figures are kept apart, but for the currency, which each amount shows."""
        return [name for name in self.table.summary["splits"] if self.subject.role_of(name) != Role.CURRENCY]

    def say(self, key: str, **values: Any) -> str:
        return say(self.lang, key, **values)

    def value(self, row: Row, column: Column | str, figure: float | None = None) -> str:
        """A cell as people read it; or another figure in that cell's unit."""
        column = self.table.column(column) if isinstance(column, str) else column
        cell = row.get(column.name) if figure is None else figure
        if cell is None:
            return say_of_records(self.lang, "blank") if column.type == "text" else self.say("no_value")
        if column.type == "number" and cell == int(cell) and self._is_ungrouped(column):
            return str(int(cell))
        if column.type == "number":
            return formats.amount(cell, row.get(column.unit_from, column.unit) or "", self.lang)
        if column.type == "text":
            return str(cell)
        return describe.when_text(str(cell), column.type, self.lang, column.name)

    def _is_ungrouped(self, column: Column) -> bool:
        """A year or a code has no mark between its thousands."""
        name = column.name.removeprefix("min_").removeprefix("max_")
        return bool(self.subject.words["fields"].get(name, {}).get("is_ungrouped"))

    def things(self, count: float = 2, when: bool = True, filters: list[Filter] | None = None) -> str:
        """What the rows are: "late purchase orders with Baker in May 2025"."""
        filters = self.query.filters if filters is None else filters
        noun, entries = self.subject.noun(self.lang, count), self.subject.words["fields"]
        flags = [f for f in filters if self._kind(f) == Kind.FLAG]
        plain = [f for f in flags if f.values == [True] and f.op == "in" and not f.alternatives]
        if named := next((f for f in plain if "noun" in entries[f.field]), None):
            forms = entries[named.field]["noun"][self.lang].split(", ")
            noun = forms[0] if count == 1 else forms[-1]
        labels = {self._flag_text(f): f in plain for f in flags if f is not named}
        before = [text for text, is_plain in labels.items() if is_plain and self.lang == "en" and " " not in text]
        after = [text for text in labels if text not in before]
        clause = self.say("that_are", flags=listed(after, self.lang)) if after else ""
        return " ".join(filter(None, [*before, noun, self.narrowing(filters), clause, self.when() if when else ""]))

    def _flag_text(self, condition: Filter) -> str:
        return describe.filter_text(self.subject, condition, self.lang)

    def narrowing(self, filters: list[Filter] | None = None, skip: tuple[str, ...] = (), prefix: str = "series") -> str:
        """The names and conditions, but not the flags. Those that the groups spell out are not said twice."""
        places, conditions, picks = [], [], []
        for condition in self.query.filters if filters is None else filters:
            is_spelt_out = (
                condition.field in self.query.group_by
                and condition.op == "in"
                and not condition.among
                and not self.query.limit
                and not self.query.rollup
                and not self.query.having
            )
            if self._kind(condition) == Kind.FLAG or condition.field in skip or is_spelt_out:
                continue
            field = self.subject.by_name[condition.field]
            is_a_place = describe.says_what_it_is(field, condition) or self._preposition(condition) in say.entries
            is_plain = all(each.among and condition.among for each in condition.alternatives)
            if is_plain and condition.among and (condition.op == "not_in" or not condition.among.is_ranking):
                picks.append(condition)
            elif is_a_place and condition.op in ("in", "not_in") and not condition.alternatives:
                places.append(self._place(condition, prefix))
            else:
                conditions.append(describe.filter_text(self.subject, condition, self.lang))
        if picks:
            name, which = picks[0].field, listed(map(self._picked_by, picks), self.lang)
            members = describe.groups_noun(self.subject, name, self.lang)
            places.append(which if self.subject.key == (name,) else self.say("of_those", members=members, which=which))
        return " ".join(
            [*places, *([self.say("having", conditions=listed(conditions, self.lang))] if conditions else [])]
        )

    def _place(self, condition: Filter, prefix: str) -> str:
        members = self.table.summary.get("members", {}).get(condition.field) if condition.among else None
        names = describe.values_text(
            condition.model_copy(update={"among": None, "values": members}) if members else condition, self.lang
        )
        if condition.op == "not_in":
            return self.say("other_than", names=names)
        is_a_wells_series = self.subject.is_periodic and self.subject.entity_of(condition.field) == Entity.WELL
        key = f"of_{prefix}" if is_a_wells_series else self._preposition(condition)
        is_own = self.subject.key == (condition.field,)
        return self.say(key if key in say.entries and not is_own else "of_other", names=names)

    def _picked_by(self, condition: Filter) -> str:
        """ "With no NPT events in May", for what a query of other records selects."""
        assert condition.among
        among = condition.among.but(period=None) if condition.among.period == self.query.period else condition.among
        inner = Telling(among, self.table.model_copy(update={"covers": None, "span": None}), self.caller)
        figures = listed((describe.having_text(inner.query, each, self.lang) for each in inner.query.having), self.lang)
        things = f"{figures} {inner.scope()}" if figures else inner.things()
        text = self.say("with_some" if condition.op == "in" else "with_not" if figures else "with_none", things=things)
        return listed([text, *map(self._picked_by, condition.alternatives)], self.lang, "or")

    def _preposition(self, condition: Filter) -> str:
        return f"of_{self.subject.entity_of(condition.field)}"

    def when(self) -> str:
        """The period; with none, what the records span."""
        period = self.query.period
        if self.query.compare_with:
            return ""
        if not (period and (period.start or period.end)):
            is_a_state = len(self.subject.key) == 1 and self.subject.time not in self.subject.required
            date = self.subject.by_name.get((period and period.field) or self.subject.time)
            has_several = sum(field.is_time and field.is_stored for field in self.subject.fields) > 1
            if date and date.is_stored and self.query.bucket and (period or (is_a_state and has_several)):
                return self.say("going_by", field=self.subject.label(self.lang, date.name))
            span = self.table.span if self.subject.is_series else self.table.covers
            return (
                self.say("spanning", span=span_text(span, self.caller))
                if span and not is_a_state and not (self.query.limit and not self.query.measures)
                else ""
            )
        text = describe.period_text(period, self.lang, with_preposition=True)
        name = period.field or self.subject.time
        if self.subject.is_own and is_a_series(self.subject) and name == self.subject.time:
            return text
        if self.subject.is_own and (label := self.subject.label(self.lang, name)).endswith("ed"):
            return f"{label} {text}"  # "issued in May"
        if len(self.subject.key) == 1 and name not in self.subject.required and self.subject.by_name[name].is_stored:
            return self.say("dated", field=self.subject.label(self.lang, name), when=text)
        return text

    def scope(self, skip: tuple[str, ...] = ()) -> str:
        """What follows a measure's label."""
        if self.subject.is_series and not any(self._kind(f) == Kind.FLAG for f in self.query.filters):
            return f"{self.narrowing(skip=skip)} {self.when()}".strip()
        return self.say("for_things", things=self.things())

    def what(self, name: str) -> str:
        """A measure with its scope: "gas production of A12 in May", "cost of NPT events on A12"."""
        if name == COUNT:
            return self.things()
        label = self.table.column(name).label
        if self.subject.is_series or self.subject.words["fields"].get(name, {}).get("stands_alone"):
            return f"{label} {self.narrowing()} {self.when()}".strip()
        return self.say("of_things", label=label, things=self.things())

    def days_since(self, moment: str) -> int:
        return (self.caller.today - local_day(moment)).days

    def _kind(self, condition: Filter) -> Kind:
        return self.subject.by_name[condition.field].kind
