"""A subject, and what follows from its declaration."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from django.core.exceptions import FieldDoesNotExist
from django.db.models import Model

from core.formats import Lang
from domains.catalog.days_open import DAYS_OPEN, days_open
from domains.catalog.fields import Field, Ratio, column_of
from domains.catalog.kinds import Entity, Kind, Purpose, Role, Shape
from domains.catalog.registry import SUBJECTS
from domains.catalog.words import WORDS_DIR, read_words, split_words
from domains.models.base import Interval, Periodic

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
        object.__setattr__(self, "fields", (*self.fields, *_gained(self)))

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
        words = self.given_words or read_words(self.words_file or WORDS_DIR / f"{self.name}.toml")
        return {**words, "fields": {**words.get("fields", {}), **{f.name: f.words for f in self.fields if f.words}}}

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


def _gained(subject: Subject) -> list[Field]:
    """Rows have an age if they have a status, can be unfinished, and say when they were raised."""
    declared = {field.name: field for field in subject.fields}
    if DAYS_OPEN in declared or subject.field_with(Role.TIME_OPEN) or not subject.field_with(Role.STATUS):
        return []
    raised = subject.field_with(Role.START) or (declared.get(subject.time) if subject.shape == Shape.LOG else None)
    unfinished = subject.field_with(Role.UNFINISHED)
    return [days_open(raised, unfinished)] if raised and unfinished else []
