"""Subjects, declared once. Queries, tool schemas, the parser's words and import headers all derive from these."""

import tomllib
from collections.abc import Callable, ItemsView, Iterator, Mapping, ValuesView
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from django.core.exceptions import FieldDoesNotExist, ImproperlyConfigured
from django.db.models import Case, Model, Q, QuerySet, Value, When
from django.db.models.functions import Ceil
from django.utils import timezone

from core.formats import Lang
from domains.models.base import Interval, Periodic
from domains.models.own import OwnColumn
from domains.sql import hours_between
from domains.units import Quantity

WORDS_DIR = Path(__file__).parent / "words"


class Kind(StrEnum):
    NAME = "name"  # a well, vendor, location, asset, rig or tag, found through its aliases
    ID = "id"
    CATEGORY = "category"
    TEXT = "text"
    DATE = "date"
    TIME = "time"
    NUMBER = "number"
    FLAG = "flag"  # a rule such as "late", which holds of a row or does not


class Shape(StrEnum):
    """What a subject's rows are."""

    REGISTER = "register"  # things that stand, and change: wells, work orders
    LOG = "log"  # things that happened at a time: incidents, drilling events
    PERIODIC = "periodic"  # a figure for a day or a month
    SAMPLED = "sampled"  # a value at an instant


class Purpose(StrEnum):
    """What a subject is the record of, where analyses and defaults depend on it."""

    OUTPUT = "output"  # what wells made. A question that names no subject means this
    PLANS = "plans"  # what they were to make
    LOSSES = "losses"  # what they could not make


class Entity(StrEnum):
    """What a field's values name. Fields of one entity hold the same names in every subject."""

    WELL = "well"
    FIELD = "field"
    AREA = "area"
    LOCATION = "location"
    ASSET = "asset"
    RIG = "rig"
    VENDOR = "vendor"
    TAG = "tag"


class Role(StrEnum):
    """What a field says of its row, whatever it is called."""

    # Words
    STATUS = "status"
    KIND = "kind"
    CAUSE = "cause"
    SEVERITY = "severity"
    PARTY = "party"  # who: a vendor, a contractor
    CURRENCY = "currency"
    UNIT = "unit"
    PLAN = "plan"  # which of several plans a figure belongs to
    LEVEL = "level"  # whether a figure is a well's or a whole field's
    REFERENCE = "reference"  # the ID of another subject's row
    WELL_KIND = "well_kind"  # of the row's well
    WELL_STATUS = "well_status"
    ITEM_CODE = "item_code"
    FULL_NAME = "full_name"
    DESCRIPTION = "description"
    # Dates and times
    START = "start"
    END = "end"
    DUE_DATE = "due_date"
    DONE_DATE = "done_date"
    # Numbers
    PRODUCT = "product"  # a volume that a well produces
    INJECTION = "injection"  # a volume put into a well, which is never production
    COST = "cost"
    QUANTITY = "quantity"  # of an item, in the row's own unit
    PRICE = "price"  # of one unit of the item that the row describes
    DURATION = "duration"
    DEPTH = "depth"
    PRIORITY = "priority"
    TIME_ON = "time_on"
    TIME_OFF = "time_off"
    TIME_OVERDUE = "time_overdue"
    TIME_OPEN = "time_open"  # derived
    VALUE = "value"  # what was sampled
    QUALITY = "quality"
    # Flags
    UNFINISHED = "unfinished"
    FINISHED = "finished"
    OVERDUE = "overdue"
    DONE_LATE = "done_late"
    DONE_ON_TIME = "done_on_time"


# A column that holds an entity's names, by its model's label. A field that reads one need not declare its entity.
_ENTITY_COLUMNS = {
    ("domains.well", "name"): Entity.WELL,
    ("domains.well", "field"): Entity.FIELD,
    ("domains.well", "area"): Entity.AREA,
    ("domains.location", "name"): Entity.LOCATION,
    ("domains.asset", "name"): Entity.ASSET,
    ("domains.rig", "name"): Entity.RIG,
    ("domains.vendor", "name"): Entity.VENDOR,
    ("domains.signal", "name"): Entity.TAG,
}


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

    def visible(self, model: type[Model]) -> QuerySet[Any]:
        """The rows of another model that the caller may see, for a subquery."""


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
    is_rate: bool = False  # a volume that is stored, and shown, for one day
    scale: str = ""  # the Meaning.Scale that gives its words their meanings
    compute: Callable[[Row], Any] | None = None  # an expression, or for a flag a Q
    preferred: Callable[[Row], Any] | None = None  # an expression that outranks the stored value, where it has one
    needs: tuple[str, ...] = ()  # what `compute` uses: each must be recorded, where "a|b" is either
    entity: Entity | None = None  # derived where `attr` leads to one
    role: Role | None = None  # derived for a status with a scale, a currency, a cost, and an interval's ends
    higher_is_better: bool | None = None  # None where "best" and "worst" mean nothing
    refers_to: str = ""  # the subject whose IDs it holds
    own: OwnColumn | None = None  # its definition, if it is one of the site's own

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
    higher_is_better: bool | None = None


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
    also_listed: tuple[str, ...] = ()  # fields that it does not store, and that a list of its rows has
    never_mixed: tuple[str, ...] = ()  # values are never added or averaged across these fields
    trusted: str = ""  # a flag without which a row is left out of statistics
    exceptions: str = ""  # a flag; where some rows lack it the table is a full log, so no rows means no data, not 0
    left_out: str = ""  # a flag whose rows count only where it, or their status, is asked about
    mention: str = ""  # a flag whose rows a total owns up to holding
    spread_months: bool = False  # a month's row may be divided over its days
    words_file: Path | None = None
    given_words: Mapping[str, Any] | None = None  # what a words file would hold
    shape: Shape | None = None  # derived from the model, the time and `trusted`
    purpose: Purpose | None = None

    def __post_init__(self) -> None:
        fields = (replace(f, entity=f.entity or _entity_of(self, f)) for f in self.fields)
        object.__setattr__(self, "fields", tuple(replace(f, role=f.role or _role_of(self, f)) for f in fields))
        object.__setattr__(self, "shape", self.shape or _shape_of(self))
        object.__setattr__(self, "fields", (*self.fields, *_days_open(self)))

    def field_for(self, entity: Entity) -> Field | None:
        """The field that names this entity, such as the row's well."""
        return next((f for f in self.fields if f.entity == entity), None)

    def field_with(self, *roles: Role) -> Field | None:
        """The first field with one of these roles, which are tried in order."""
        return next(iter(self.fields_with(*roles)), None)

    def fields_with(self, *roles: Role) -> list[Field]:
        return [f for role in roles for f in self.fields if f.role == role]

    def name_of(self, what: Entity | Role) -> str:
        """The name of the field for an entity or with a role, or "" if there is none."""
        field = self.field_for(what) if isinstance(what, Entity) else self.field_with(what)
        return field.name if field else ""

    def entity_of(self, name: str | None) -> Entity | None:
        return self.by_name[name].entity if name in self.by_name else None

    def is_top_first(self, name: str, descending: bool) -> bool:
        """Whether this order starts with the highest. The highest priority is the lowest number."""
        return descending != ("urgent" in self.words["fields"].get(name, {}))

    def role_of(self, name: str | None) -> Role | None:
        return self.by_name[name].role if name in self.by_name else None

    def higher_is_better(self, name: str) -> bool | None:
        """For a field or a ratio. None where neither more nor less is better."""
        measure = self.by_name.get(name) or self.ratio_by_name.get(name)
        return measure.higher_is_better if measure else None

    @property
    def lists(self) -> Entity | None:
        """The entity of which it is the register, with a row for each."""
        return next((f.entity for f in self.fields if f.kind == Kind.NAME and f.attr == "name"), None)

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {f.name: f for f in self.fields}

    @cached_property
    def ratio_by_name(self) -> dict[str, Ratio]:
        return {r.name: r for r in self.ratios}

    @cached_property
    def words(self) -> Mapping[str, Any]:
        path = self.words_file or WORDS_DIR / f"{self.name}.toml"
        words = self.given_words or tomllib.loads(path.read_text(encoding="utf-8"))
        if name := self.name_of(Role.TIME_OPEN):
            entry = tomllib.loads((WORDS_DIR / "days_open.toml").read_text(encoding="utf-8"))
            entry["implies"] = self.name_of(Role.UNFINISHED)
            return {**words, "fields": {**words.get("fields", {})} | {name: entry}}
        return words

    @property
    def is_own(self) -> bool:
        """Whether it is one of the site's own tables."""
        return self.name not in SUBJECTS.declared

    @property
    def is_periodic(self) -> bool:
        """Whether a row is a figure for a day or a month, rather than a thing to count."""
        return self.shape == Shape.PERIODIC

    @property
    def is_series(self) -> bool:
        """Whether its rows measure something that goes on, so that no row means no data rather than none."""
        return self.shape in (Shape.PERIODIC, Shape.SAMPLED)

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
        return column_of(self.model, self.by_name[name].attr)[0]


def column_of(model: Any, attr: str) -> tuple[Any, str]:
    """The model and column to which a path leads. One that ends in a relation leads to that row's name."""
    *relations, last = attr.split("__")
    for step in relations:
        model = model._meta.get_field(step).related_model
        if model is None:
            raise FieldDoesNotExist(step)
    related = model._meta.get_field(last).related_model
    return (related, "name") if related else (model, last)


def _entity_of(subject: Subject, field: Field) -> Entity | None:
    try:
        model, column = column_of(subject.model, field.attr)
    except FieldDoesNotExist:  # computed, or a fault that `register` reports
        return None
    return _ENTITY_COLUMNS.get((model._meta.label_lower, column))


def _role_of(subject: Subject, field: Field) -> Role | None:
    if field.scale.endswith("status"):
        return Role.STATUS
    if field.is_money:
        return Role.COST
    if field.entity == Entity.VENDOR:
        return Role.PARTY
    if any(other.is_money and other.unit_attr == field.attr for other in subject.fields):
        return Role.CURRENCY
    if issubclass(subject.model, Interval):
        return {"start_time": Role.START, "end_time": Role.END}.get(field.attr)
    return None


def _shape_of(subject: Subject) -> Shape:
    if issubclass(subject.model, Periodic):
        return Shape.PERIODIC
    if subject.trusted:
        return Shape.SAMPLED
    is_dated = subject.time and not subject.lists and not subject.field_with(Role.DUE_DATE)
    return Shape.LOG if is_dated else Shape.REGISTER


def _days_open(subject: Subject) -> list[Field]:
    """The age of an unfinished row, in the site's calendar days."""
    unfinished, name = subject.name_of(Role.UNFINISHED), "days_open"
    raised = subject.name_of(Role.START) or (subject.time if subject.shape == Shape.LOG else "")
    declared = {field.name: field for field in subject.fields}
    has_one = name in declared or subject.name_of(Role.TIME_OPEN)
    if has_one or not (unfinished and raised in declared and subject.name_of(Role.STATUS)):
        return []

    def hours(row: Row) -> Case:
        midnight = timezone.make_aware(datetime.combine(row.today, time.min))
        today = Value(row.today if declared[raised].kind == Kind.DATE else midnight)
        return Case(When(row[unfinished], then=Ceil(hours_between(row[raised], today) / 24.0) * 24.0))

    age = Field(name, Kind.NUMBER, quantity=Quantity.DURATION, unit="days", aggregate=Agg.MEAN, role=Role.TIME_OPEN)
    return [replace(age, compute=hours, needs=(raised, *declared[unfinished].needs), higher_is_better=False)]


class Catalog(Mapping[str, Subject]):
    """The subjects that code declares, under those that the site's own definitions make or extend.

    Each change makes a new dictionary, since other threads may be going through the last.
    """

    def __init__(self) -> None:
        self.declared: dict[str, Subject] = {}
        self.own: dict[str, Subject] = {}
        self._all: dict[str, Subject] = {}

    def set_declared(self, subjects: dict[str, Subject]) -> None:
        self.declared, self._all = subjects, subjects | self.own

    def set_own(self, subjects: dict[str, Subject]) -> None:
        self.own, self._all = subjects, self.declared | subjects

    def __getitem__(self, name: str) -> Subject:
        return self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def values(self) -> ValuesView[Subject]:
        return self._all.values()

    def items(self) -> ItemsView[str, Subject]:
        return self._all.items()


SUBJECTS = Catalog()


def register(subject: Subject) -> Subject:
    from domains.validation import faults_of  # which reads this module's types

    if faults := faults_of(subject):
        raise ImproperlyConfigured(f"The subject {subject.name!r} cannot be registered: {'; '.join(faults)}.")
    SUBJECTS.set_declared(SUBJECTS.declared | {subject.name: subject})
    return subject


def register_of(entity: Entity) -> Subject:
    """The subject that has a row for each well, or each tag."""
    return next(s for s in SUBJECTS.values() if s.lists == entity)


def subject_of(model: type[Model]) -> Subject | None:
    return next((s for s in SUBJECTS.values() if s.model is model), None)


def split_words(text: str) -> list[str]:
    return [word for part in text.split(",") if (word := " ".join(part.split()))]


def measured(name: str, quantity: Quantity, **options: Any) -> Field:
    """A quantity stored in `<name>_sm3`, `_bar` or `_m`, with the unit that it arrived in beside it."""
    suffix = {Quantity.PRESSURE: "bar", Quantity.LENGTH: "m"}.get(quantity, "sm3")
    return Field(name, Kind.NUMBER, f"{name}_{suffix}", quantity, unit_attr=f"{name}_unit", **options)


def flag(name: str, rule: Callable[[Row], Q], *needs: str, **options: Any) -> Field:
    return Field(name, Kind.FLAG, compute=rule, needs=needs, **options)
