"""One subject as one caller sees it: the gate, and the expressions for its fields."""

from datetime import timedelta
from typing import Any

from django.db.models import F, FloatField, Model, Q, QuerySet, Value
from django.db.models.functions import Coalesce, NullIf

from core.access import can, visible
from core.caller import Caller
from core.limits import limits_of
from core.refusals import Forbidden, NotRecorded
from domains.catalog import Field, Kind, Subject, column_of
from domains.keys import name_key
from domains.limits import hidden_names, hidden_refusal, within
from domains.listings import listings
from domains.meanings import Meanings
from domains.models.base import Grain
from domains.phrases import say
from domains.query.spec import Period, owners_of
from domains.rollups import reading as rollups


class Scope:
    def __init__(self, subject: Subject, caller: Caller) -> None:
        if not can(caller.user, "view", subject.model):
            raise Forbidden(say(caller.lang, "forbidden", subject=subject.label(caller.lang)))
        self.subject, self.caller, self.lang, self.today = subject, caller, caller.lang, caller.today
        self.all: QuerySet[Any] = visible(caller.user, subject.model).order_by()
        self._whole_table = None if limits_of(caller.user) else self.all
        self.hidden = hidden_names(caller.user, subject)
        self.notes: list[str] = []
        self.period: Period | None = None  # of its rows' usual time, where one is known
        self.day_start = timedelta()  # how long after midnight the days of its times start
        self.counted: dict[str, Any] = {}  # stands in for a stored number where rows of two grains overlap
        self.consulted: dict[str, None] = {}  # the fields whose meanings a rule has asked for
        self._aliases: dict[str, Any] = {}
        self._values: dict[str, list[str]] = {}
        self._spellings: dict[str, dict[str, list[str]]] = {}

    def __getitem__(self, name: str) -> Any:
        field = self.subject.by_name[name]
        if name in self.hidden and field.kind == Kind.NUMBER:  # beside other measures it is blank, with a note
            return NullIf(Value(0.0), 0.0, output_field=FloatField())
        if field.compute:
            self.refuse_hidden(name)
            return field.compute(self)
        stored = self.counted[name] if name in self.counted else F(field.attr)
        if field.preferred:
            return Coalesce(field.preferred(self), stored)
        return NullIf(stored, 0.0) if field.zero_is_missing else stored

    def path(self, name: str) -> str:
        """What to call a field in a lookup on rows from `select`."""
        field = self.subject.by_name[name]
        if not (field.compute or field.preferred or field.zero_is_missing or name in self.counted):
            return field.attr
        self._aliases[f"computed_{name}"] = self[name]
        return f"computed_{name}"

    def shown(self, name: str) -> Any:
        """The expression for a field as people read it: a name rather than its row's id."""
        field = self.subject.by_name[name]
        return F(f"{field.attr}__name") if field.kind == Kind.NAME and field.attr != "name" else self[name]

    def refuse_hidden(self, *names: str) -> None:
        for name in names:
            if name in self.hidden:
                raise hidden_refusal(self.subject, name, self.lang)

    def select(self, *conditions: Q) -> QuerySet[Any]:
        return self.all.alias(**self._aliases).filter(*conditions)

    def present(self, name: str) -> Q:
        field, path = self.subject.by_name[name], self.path(name)
        is_text = field.kind in (Kind.ID, Kind.CATEGORY, Kind.TEXT)
        return Q(**{f"{path}__gt": ""}) if is_text else Q(**{f"{path}__isnull": False})

    def within_one_time(self) -> list[F]:
        """What orders rows of the same time. Given the id, MySQL would sort a tag's readings and not use its index."""
        subject = self.subject
        has_an_index = subject.trusted and subject.time in subject.key
        return [F(self.path(name)) for name in owners_of(subject)] if has_an_index else [F("pk")]

    def values(self, name: str) -> list[str]:
        """The words that a category holds."""
        return [] if name in self.hidden else self.values_at(self.path(name))

    def spelt(self, name: str, key: str) -> list[str]:
        """The category's words that have this key."""
        if name not in self._spellings:
            self._spellings[name] = {}
            for word in self.values(name):
                self._spellings[name].setdefault(name_key(word), []).append(word)
        return list(self._spellings[name].get(key, ()))

    def values_at(self, path: str) -> list[str]:
        if path not in self._values and self.all is self._whole_table and path not in self._aliases:
            self._values[path] = listings.get().values(column_of(self.subject.model, path))
        elif path not in self._values:
            rows, (relation, _, attr) = self.select(), path.partition("__")
            if attr:  # a well's field is read from the few wells, not through their million rows
                related: Any = self.subject.model._meta.get_field(relation).related_model
                rows = within(limits_of(self.caller.user).on(self.subject.model), related._default_manager.order_by())
            column = attr or self._aliases.get(path, path)
            self._values[path] = sorted(filter(None, rows.values_list(column, flat=True).distinct()))
        return self._values[path]

    def means(self, name: str, *meanings: str) -> Q:
        self.consulted[name] = None
        return Q(**{f"{self.path(name)}__in": [word for word, m in self.meanings(name).items() if m in meanings]})

    def is_mapped(self, name: str) -> Q:
        return Q(**{f"{self.path(name)}__in": list(self.meanings(name))})

    def meanings(self, name: str) -> dict[str, str]:
        """Map each of the field's words that has a meaning to it."""
        known = Meanings(self.subject.by_name[name].scale)
        return {word: meaning for word in self.values(name) if (meaning := known.of(word))}

    def is_recorded(self, name: str) -> bool:
        return self._first_missing(name) is None

    def may_have_months(self) -> bool:
        """Whether any row of a periodic subject is a month's. Most sites have only days, and need not look for one."""
        model = self.subject.model
        if self.all is not self._whole_table:
            return True
        return listings.get().kept(("has months", model), [model], lambda: self.all.filter(grain=Grain.MONTH).exists())

    def visible(self, model: type[Model]) -> QuerySet[Any]:
        return visible(self.caller.user, model).order_by()

    def require(self, name: str, even_if_empty: bool = False) -> None:
        """Refuse a field that no row has. With no rows at all there is no data, which is another matter."""
        self.refuse_hidden(name)
        if (missing := self._first_missing(name)) and (even_if_empty or self.all.exists()):
            raise NotRecorded(self.say("not_recorded", field=self.label(missing)))

    def label(self, name: str) -> str:
        return self.subject.label(self.lang, name)

    def say(self, key: str, **values: Any) -> str:
        return say(self.lang, key, subject=self.subject.label(self.lang), **values)

    def note(self, key: str, **values: Any) -> None:
        if (text := self.say(key, **values)) not in self.notes:
            self.notes.append(text)

    def _has_value(self, field: Field) -> bool:
        """Only a scan can tell that no row has one, unless a rollup does. So each process keeps what it has found."""
        model = self.subject.model

        def look() -> bool:
            valued = self.select(self.present(field.name))
            return valued.exists() if field.name in self.subject.key else rollups.exists(valued)  # the first row tells

        if self.all is not self._whole_table or not field.is_stored or field.preferred:
            return look()
        return listings.get().kept(("has a value", model, field.name), [model], look)

    def _first_missing(self, name: str) -> str | None:
        if name in self.hidden:
            return name
        if ratio := self.subject.ratio_by_name.get(name):
            needs = tuple(filter(None, (ratio.over, ratio.under, ratio.where)))
        elif (field := self.subject.by_name.get(name)) is None:
            return None
        elif field.compute:
            needs = field.needs
        elif field.kind == Kind.CATEGORY:
            return None if self.values(name) else name
        else:
            return None if self._has_value(field) else name
        for options in (need.split("|") for need in needs):
            if all(missing := [self._first_missing(option) for option in options]):
                return missing[0]
        return None
