"""What can be imported. Every subject of the catalog is a kind; another app may register more."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.backends.base.operations import BaseDatabaseOperations
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from core.access import Person, can
from core.phrases import first_of
from domains.catalog import SUBJECTS, Agg, Field, Kind, Role, Subject, split_words, subject_of
from domains.models import Named, OwnColumn, Well
from domains.models.imports import OTHER_KINDS, can_import
from domains.units import Quantity
from importing.report import ImportRefused

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from importing.stores import Store

WORDS = tomllib.loads((Path(__file__).parent / "words.toml").read_text(encoding="utf-8"))
# The importer gives each of these a meaning in any kind, so no own column may be called so.
RESERVED_NAMES = frozenset(["aliases", "count", "grain", "key", "sequence", "table_id", "tag_unit", "uwi"])


@dataclass(frozen=True)
class ImportField:
    name: str
    kind: Kind
    label: "StrOrPromise" = ""
    words: tuple[str, ...] = ()  # its headers beside those in words.toml, best first
    column: str = ""  # in the model's table
    path: str = ""  # where it has no column: how an export finds it
    unit_column: str = ""  # holds the unit that the value arrived in
    max_length: int | None = None
    bounds: tuple[int, int] | None = None  # makes it a whole number
    quantity: Quantity | None = None
    is_rate: bool = False  # a volume for one day
    is_money: bool = False
    decimals: int = 2  # that are kept of money
    currency: str = ""  # where the field has only one
    adds: bool = False  # under --on-duplicate sum
    default: Any = None  # what a blank number or grain stands for
    currency_field: str = "currency"  # where it has none of its own: the field that holds each row's
    names: Any = None  # the model whose rows its values name
    unit: str = ""  # in which an own column is written where a file names none, and is shown
    own: OwnColumn | None = None

    @property
    def title(self) -> str:
        """Its name for people. The catalog's words start with the English label and the Indonesian."""
        return self.words[get_language() == "id"] if len(self.words) > 1 else str(self.label or self.name)

    @property
    def shipped_name(self) -> str:
        """The name by which the importer's rules know it. They do not know an own column, whatever it is called."""
        return "" if self.own else self.name

    @property
    def is_made(self) -> bool:
        """Whether it is an own column that no file brought, such as the IDs of a table with no key."""
        return bool(self.own and not self.own.headers)

    @property
    def holds_currencies(self) -> bool:
        return self.own.role == Role.CURRENCY if self.own else self.name == "currency"

    @property
    def is_text(self) -> bool:
        return self.kind not in (Kind.NUMBER, Kind.DATE, Kind.TIME)

    @property
    def is_number(self) -> bool:
        return self.kind == Kind.NUMBER

    @property
    def is_time(self) -> bool:
        return self.kind in (Kind.DATE, Kind.TIME)


@dataclass(frozen=True)
class ImportKind:
    name: str
    label: "StrOrPromise"
    model: Any  # its permissions decide who may import the kind
    fields: tuple[ImportField, ...]
    key: tuple[str, ...]
    required: tuple[str, ...] = ()  # may not be blank
    period: tuple[str, ...] = ()  # the first of these that a row has dates it
    store: "Store | None" = None
    other_figures: tuple[str, ...] = ()  # the names of those that are computed, and not stored

    @cached_property
    def by_name(self) -> dict[str, ImportField]:
        return {field.name: field for field in self.fields}

    @cached_property
    def rules(self) -> Mapping[str, Any]:
        return WORDS["kinds"].get(self.name, {})

    @property
    def id_field(self) -> str:
        """The key, if it is an id that can be made for a file that has none."""
        first = self.by_name[self.key[0]]
        return first.name if len(self.key) == 1 and first.kind == Kind.ID else ""

    @property
    def currency_field(self) -> str:
        return next((field.name for field in self.fields if field.holds_currencies), "")

    @property
    def is_periodic(self) -> bool:
        return "grain" in self.by_name

    @property
    def name_field(self) -> str:
        """The well, tag or location that a wide table has one column for."""
        names = [name for name in self.key if self.by_name[name].kind == Kind.NAME]
        return names[0] if names and (self.is_periodic or self.rules.get("wide")) else ""

    @property
    def shown_fields(self) -> list[ImportField]:
        """Those that people fill in. The rest only let an export come back unchanged."""
        hidden = ["grain", *self.rules.get("hidden", []), *self.rules.get("hidden_key", [])]
        return [field for field in self.fields if field.name not in hidden]

    @property
    def measures(self) -> list[ImportField]:
        """On a shipped kind, without the site's own: no wide table holds those, and no rule judges them."""
        fields = [field for field in self.fields if not field.own] or self.fields
        alongside = self.rules.get("alongside", [])
        return [field for field in fields if field.is_number and field.default is None and field.name not in alongside]

    def headers_of(self, field: ImportField) -> list[str]:
        if field.own:
            return [*field.own.headers, field.name, *field.own.labels.values()]
        own = split_words(self.rules.get("headers", {}).get(field.name, ""))
        common = split_words(WORDS["headers"].get(field.name, ""))
        unfit = split_words(WORDS["not_headers"])
        return [field.name, *own, *common, *(word for word in field.words if word not in unfit)]


_registered: dict[str, ImportKind] = {}
# Columns that say how to read a row's others, and are not stored.
_READ_ALONGSIDE = {
    field.name: field
    for field in (
        ImportField("deleted", Kind.CATEGORY, gettext_lazy("deletion flag")),
        ImportField("price_unit", Kind.CATEGORY, gettext_lazy("units that the price is for")),
        ImportField("net_value", Kind.NUMBER, gettext_lazy("value, as a check"), is_money=True),
        ImportField(
            "liquid", Kind.NUMBER, gettext_lazy("gross liquid"), unit_column="liquid_unit", quantity=Quantity.LIQUID
        ),
        ImportField("water_cut", Kind.NUMBER, gettext_lazy("water cut")),
        ImportField("days_on", Kind.NUMBER, gettext_lazy("days on stream")),
    )
}


def register(kind: ImportKind) -> None:
    _registered[kind.name] = kind
    OTHER_KINDS[kind.name] = kind.model


def all_kinds() -> dict[str, ImportKind]:
    return {name: kind_of(subject) for name, subject in SUBJECTS.items()} | _registered


def find_kind(name: str) -> ImportKind:
    kinds = all_kinds()
    if name not in kinds:
        message = _("“%(name)s” is not a kind of record. Choose one of: %(kinds)s.")
        raise ImportRefused(message % {"name": name, "kinds": first_of(sorted(kinds), 50)})
    return kinds[name]


def kinds_for(user: Person, *actions: str) -> dict[str, ImportKind]:
    return {name: kind for name, kind in all_kinds().items() if all(can(user, a, kind.model) for a in actions)}


def importable_by(user: Person) -> dict[str, ImportKind]:
    return {name: kind for name, kind in all_kinds().items() if can_import(user, kind.model)}


@lru_cache(maxsize=500)
def kind_of(subject: Subject) -> ImportKind:
    meta = subject.model._meta
    rules = WORDS["kinds"].get(subject.name, {})
    fields = [_of_field(subject, field) for field in subject.fields if field.is_stored]
    hidden_key = ["grain"] * subject.is_periodic + rules.get("hidden_key", [])
    for name in [*hidden_key, *rules.get("hidden", [])]:
        if name not in {field.name for field in fields}:
            fields.append(_of_column(name, meta.get_field(name)))
    fields += [_of_linked(subject, name) for name in rules.get("linked", [])]
    alongside = [_READ_ALONGSIDE[name] for name in rules.get("alongside", []) if name not in {f.name for f in fields}]
    fields += [replace(field, is_rate=any(f.is_rate for f in fields) and bool(field.quantity)) for field in alongside]
    if rules.get("aliases"):
        fields.append(ImportField("aliases", Kind.TEXT, subject.model.alias_model()._meta.verbose_name_plural))  # type: ignore[attr-defined]
    if any(field.names is Well for field in fields) and not subject.is_own:
        uwi = replace(_of_column("uwi", Well._meta.get_field("uwi")), kind=Kind.TEXT)
        fields.append(uwi if subject.model is Well else replace(uwi, column=""))
    time = subject.by_name.get(subject.time)
    computed = [field.name for field in subject.fields if field.kind == Kind.NUMBER and not field.is_stored]
    return ImportKind(
        subject.name,
        meta.verbose_name_plural or subject.name,
        subject.model,
        tuple(fields),
        key=(*subject.key, *hidden_key),
        required=(*(name for name in subject.key if not _may_be_blank(subject, name)), *subject.required),
        period=() if time is None else (time.name,) if time.is_stored else tuple(time.needs[0].split("|")),
        other_figures=tuple(word for name in (*computed, *subject.ratio_by_name) for word in subject.words_for(name)),
    )


def _may_be_blank(subject: Subject, name: str) -> bool:
    if subject.is_own:
        return len(subject.key) > 1 and name != subject.time
    return bool(subject.model._meta.get_field(subject.by_name[name].attr).blank)  # type: ignore[union-attr]


def _of_field(subject: Subject, field: Field) -> ImportField:
    names: type[Named] | None = subject.named_model(field.name) if field.kind == Kind.NAME else None
    stored = _of_column(field.name, subject.model._meta.get_field(field.attr))
    return replace(
        stored,
        kind=field.kind,
        words=tuple(subject.words_for(field.name)),
        unit_column=field.unit_attr if field.quantity else "",
        max_length=names._meta.get_field("name").max_length if names else stored.max_length,
        quantity=field.quantity,
        is_rate=field.is_rate,
        is_money=field.is_money,
        currency=field.unit if field.is_money else "",
        currency_field=subject.name_of(Role.CURRENCY) or "currency",
        adds=field.kind == Kind.NUMBER and (field.aggregate == Agg.SUM or field.name in subject.summary),
        names=names,
        unit=field.unit if field.own and field.quantity else "",
        own=field.own,
    )


def _of_linked(subject: Subject, name: str) -> ImportField:
    """A field of another record that a row belongs to, as a line does to its order."""
    field = subject.by_name[name]
    relation, _, attr = field.attr.partition("__")
    other = subject_of(subject.model._meta.get_field(relation).related_model)  # type: ignore[arg-type]
    assert other is not None
    kind = kind_of(other)
    own = kind.by_name[attr]
    path = field.attr + "__name" * bool(own.names)
    return replace(own, column="", path=path, words=(*own.words[:2], *kind.headers_of(own)))


def _of_column(name: str, column: Any) -> ImportField:
    bounds = BaseDatabaseOperations.integer_field_ranges.get(column.get_internal_type())
    return ImportField(
        name,
        Kind.NUMBER if bounds else Kind.DATE if isinstance(column, models.DateField) else Kind.CATEGORY,
        column.verbose_name,
        column=column.column or column.attname,
        max_length=column.max_length,
        bounds=bounds,
        decimals=getattr(column, "decimal_places", 2),
        default=column.get_default() or 0 if bounds and not column.null else None,
    )
