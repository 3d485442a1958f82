"""Subjects, declared once. Queries, tool schemas, the parser's words and import headers all derive from these."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from django.db.models import Model, Q

from core.formats import Lang
from domains.models.base import Periodic
from domains.units import Quantity

WORDS_DIR = Path(__file__).parent / "words"


class Kind(StrEnum):
    NAME = "name"  # a well, vendor, location or tag, found through its aliases
    ID = "id"
    CATEGORY = "category"
    TEXT = "text"
    DATE = "date"
    TIME = "time"
    NUMBER = "number"
    FLAG = "flag"  # a rule such as "late", which holds of a row or does not


class Agg(StrEnum):
    COUNT = "count"
    DISTINCT = "distinct"
    SUM = "sum"
    MEAN = "mean"
    MIN = "min"
    MAX = "max"
    STDDEV = "stddev"
    MEDIAN = "median"
    LATEST = "latest"


class Row(Protocol):
    """What a computed field or a rule may use."""

    today: date

    def __getitem__(self, name: str) -> Any:
        """The expression for another field of the subject."""

    def means(self, name: str, *meanings: str) -> Q:
        """Rows whose status or severity in this field has one of these meanings."""

    def is_mapped(self, name: str) -> Q:
        """Rows whose word in this field has a meaning at all."""

    def is_recorded(self, name: str) -> bool:
        """Whether any row has a value in this field."""


@dataclass(frozen=True)
class Field:
    """A column, under the name that imports, queries and tools use for it."""

    name: str
    kind: Kind
    attr: str = ""  # the model's attribute, or a path through a relation; by default the name
    quantity: Quantity | None = None  # makes the unit convertible
    unit: str = ""  # a fixed unit
    unit_attr: str = ""  # the attribute that holds each row's unit or currency
    is_money: bool = False
    aggregate: Agg = Agg.SUM  # how its values combine when a question does not say
    zero_is_missing: bool = False
    scale: str = ""  # the Meaning.Scale that gives its words their meanings
    compute: Callable[[Row], Any] | None = None  # an expression, or for a flag a Q
    needs: tuple[str, ...] = ()  # what `compute` uses: each must be recorded, where "a|b" is either

    def __post_init__(self) -> None:
        object.__setattr__(self, "attr", self.attr or self.name)

    @property
    def is_stored(self) -> bool:
        """Whether the subject's own table holds it, so that it can be imported."""
        return self.compute is None and "__" not in self.attr

    @property
    def is_time(self) -> bool:
        return self.kind in (Kind.DATE, Kind.TIME)

    @property
    def is_dimension(self) -> bool:
        return self.kind in (Kind.NAME, Kind.ID, Kind.CATEGORY)


@dataclass(frozen=True)
class Ratio:
    """One sum over another, from the same rows. Either may be "count"."""

    name: str
    over: str
    under: str
    where: str = ""  # a flag that only the numerator's rows must have
    given: str = ""  # a field without which the ratio means nothing
    within: str = ""  # a flag that the rows of both must have
    unit: str = "%"
    quantity: Quantity | None = None


@dataclass(frozen=True, eq=False)
class Subject:
    """One kind of record. Its labels and words are in `words/<name>.toml`, unless `words_file` says otherwise."""

    name: str
    model: type[Model]
    fields: tuple[Field, ...]
    key: tuple[str, ...]
    required: tuple[str, ...] = ()  # beside the key
    time: str = ""  # the field to which a period applies
    ratios: tuple[Ratio, ...] = ()
    summary: tuple[str, ...] = ("count",)  # the measures that describe it when a question names none
    never_mixed: tuple[str, ...] = ()  # values are never added or averaged across these fields
    trusted: str = ""  # a flag without which a row is left out of statistics
    exceptions: str = ""  # a flag; where some rows lack it the table is a full log, so no rows means no data, not 0
    mention: str = ""  # a flag whose rows a total owns up to holding
    spread_months: bool = False  # a month's row may be divided over its days
    words_file: Path | None = None

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {f.name: f for f in self.fields}

    @cached_property
    def ratio_by_name(self) -> dict[str, Ratio]:
        return {r.name: r for r in self.ratios}

    @cached_property
    def words(self) -> Mapping[str, Any]:
        return tomllib.loads((self.words_file or WORDS_DIR / f"{self.name}.toml").read_text(encoding="utf-8"))

    @property
    def is_periodic(self) -> bool:
        """Whether a row is a figure for a day or a month, rather than a thing to count."""
        return issubclass(self.model, Periodic)

    @property
    def is_series(self) -> bool:
        """Whether its rows measure something that goes on, so that no row means no data rather than none."""
        return self.is_periodic or bool(self.trusted)

    def label(self, lang: Lang, name: str = "") -> str:
        """The subject's label, or that of one of its fields or ratios."""
        return str((self.words["fields"][name] if name else self.words)[lang])

    def noun(self, lang: Lang, count: float = 2) -> str:
        """What its rows are called."""
        forms = split_words(self.words["noun"][lang])
        return forms[0] if count == 1 else forms[-1]

    def words_for(self, name: str) -> list[str]:
        """Every way to name a field or ratio, in both languages."""
        entry = self.words["fields"][name]
        return [entry["en"], entry["id"], *split_words(entry.get("words", ""))]

    def named_model(self, name: str) -> Any:
        """The model that a NAME field's values are rows of."""
        attr = self.by_name[name].attr
        return self.model if attr == "name" else self.model._meta.get_field(attr).related_model


SUBJECTS: dict[str, Subject] = {}


def register(subject: Subject) -> Subject:
    SUBJECTS[subject.name] = subject
    return subject


def subject_of(model: type[Model]) -> Subject | None:
    return next((s for s in SUBJECTS.values() if s.model is model), None)


def split_words(text: str) -> list[str]:
    return [word for part in text.split(",") if (word := " ".join(part.split()))]


def measured(name: str, quantity: Quantity, **options: Any) -> Field:
    """A quantity stored in `<name>_sm3`, `_bar` or `_m`, with the unit that it arrived in beside it."""
    suffix = {Quantity.PRESSURE: "bar", Quantity.LENGTH: "m"}.get(quantity, "sm3")
    return Field(name, Kind.NUMBER, f"{name}_{suffix}", quantity, unit_attr=f"{name}_unit", **options)


def flag(name: str, rule: Callable[[Row], Q], *needs: str) -> Field:
    return Field(name, Kind.FLAG, compute=rule, needs=needs)
