"""Hidden columns, and all that is computed from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

from django.db.models import Case, F, Model, Q, QuerySet, When, sql
from django.db.models.expressions import Col
from django.db.models.functions import Coalesce

from core.access import Person
from core.limits import Limit, limits_of
from domains.catalog import SUBJECTS, Entity, Field, Ratio, Role, Subject
from domains.formulas.calculated import CalculatedRatio, formula_of
from domains.models import OwnColumn, OwnRow

Measure = Field | Ratio


def measures_of(subject: Subject) -> list[Measure]:
    return [*subject.fields, *subject.ratios]


def reference_to(subject: Subject, declared: Measure) -> str:
    """How a limit stores a column. One of the site's own is known by its id too, which outlasts its name."""
    if formula := formula_of(declared):
        return f"{subject.name}.{declared.name}#f{formula.pk}"
    own = declared.own if isinstance(declared, Field) else None
    return f"{subject.name}.{declared.name}" + (f"#c{own.pk}" if own else "")


def declared_as(reference: str) -> list[tuple[Subject, Measure]]:
    """What a stored reference means today: nothing while its column is retired."""
    path, _, own = reference.partition("#")
    table, _, name = path.partition(".")
    if (subject := SUBJECTS.get(table)) is None:
        return []
    declared = measures_of(subject)
    return [(subject, d) for d in declared if d.name == name or (own and reference_to(subject, d).endswith(f"#{own}"))]


def may_be_hidden(subject: Subject, declared: Measure) -> bool:
    """Not what tells rows apart, dates them or says where they belong, nor a column that another table holds."""
    if not isinstance(declared, Field):
        return True
    dating = read_by(subject)[subject.time] if subject.time else frozenset()
    is_link = declared.entity not in (None, Entity.VENDOR) or declared.refers_to or declared.role == Role.REFERENCE
    is_needed = declared.name in (*subject.key, subject.time, subject.trusted, *subject.never_mixed)
    is_unit = any(other.unit_attr == declared.attr for other in subject.fields)
    dates_rows = declared.is_stored and not dating.isdisjoint(read_by(subject)[declared.name])
    return not (is_link or is_needed or is_unit or dates_rows or "__" in declared.attr)


class _AnyRow:
    """A `catalog.Row` that takes every branch, to learn what a computed field may read."""

    today = date(2000, 1, 1)

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.used: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        self.used.add(name)
        field = self.subject.by_name[name]
        if field.compute:
            return field.compute(self)
        return Coalesce(field.preferred(self), field.attr) if field.preferred else F(field.attr)

    def means(self, name: str, *meanings: str) -> Q:
        return self.is_mapped(name)

    def is_mapped(self, name: str) -> Q:
        self.used.add(name)
        return Q((self.subject.by_name[name].attr, ""))

    def is_recorded(self, name: str) -> bool:
        return True

    def visible(self, model: type[Model]) -> QuerySet[Any]:
        return model._default_manager.order_by()


def _columns_in(node: Any) -> Iterator[Any]:
    if isinstance(node, Col):
        yield node.target
    elif isinstance(node, sql.Query):
        yield from _columns_in([node.where, *node.annotations.values(), *node.select])
    elif isinstance(node, list | tuple):
        for part in node:
            yield from _columns_in(part)
    elif hasattr(node, "get_source_expressions"):
        yield from _columns_in(node.get_source_expressions())


@lru_cache(maxsize=500)
def read_by(subject: Subject) -> dict[str, frozenset[Any]]:
    """For each field and ratio, the names of the subject's fields that it uses, and the model fields that they read."""
    found: dict[str, frozenset[Any]] = {}
    for declared in measures_of(subject):
        row = _AnyRow(subject)
        if isinstance(declared, Field):
            parts = [row[declared.name]]
        else:
            names = (declared.over, declared.under, declared.where, declared.given, declared.within)
            parts = [row[name] for name in names if name in subject.by_name]
            parts += [declared.compute(row)] if isinstance(declared, CalculatedRatio) else []
        query = subject.model._default_manager.all().query
        values = (Case(When(part, then=1)) if isinstance(part, Q) else part for part in parts)
        read = _columns_in([value.resolve_expression(query) for value in values])
        found[declared.name] = frozenset([declared.name, *row.used, *read, *_links_followed(subject, row.used)])
    return found


def _links_followed(subject: Subject, names: set[str]) -> Iterator[Any]:
    """A join is no part of an expression."""
    for attr in (subject.by_name[name].attr for name in names if not subject.by_name[name].compute):
        model: Any = subject.model
        for step in attr.split("__"):
            yield (field := model._meta.get_field(step))
            model = field.related_model


@dataclass(frozen=True)
class _Hidden:
    names: frozenset[tuple[str, str]]  # with their subjects'
    stored: frozenset[tuple[Any, Any]]  # model fields, with their models

    def stored_for(self, model: Any) -> list[Any]:
        """Own tables share their model's columns, so one table's are none of another's."""
        return [field for owner, field in self.stored if owner is model or not issubclass(owner, OwnRow)]


@lru_cache(maxsize=100)
def _resolve(references: frozenset[str], _catalog: tuple[Subject, ...]) -> _Hidden:
    """The catalog is part of the cache's key: its subjects are made anew when a definition changes."""
    declared = [pair for reference in references for pair in declared_as(reference)]
    stored = set(_own_fields(references))
    for subject, field in declared:
        if isinstance(field, Field) and field.is_stored:
            stored.add((subject.model, subject.model._meta.get_field(field.attr)))
            stored.update(_prices_behind(subject, field) if field.preferred else ())
    return _Hidden(frozenset((subject.name, each.name) for subject, each in declared), frozenset(stored))


def _prices_behind(subject: Subject, field: Field) -> Iterator[tuple[Any, Any]]:
    """An order's amount is the sum of its lines, so hiding it hides their prices."""
    for other in SUBJECTS.values():
        for price in (f for f in other.fields if f.is_money and f.is_stored and other is not subject):
            if (stored := other.model._meta.get_field(price.attr)) in read_by(subject)[field.name]:
                yield other.model, stored


def _own_fields(references: frozenset[str]) -> Iterator[tuple[Any, Any]]:
    """A retired column keeps its values, and so does a column's former self after a change of type."""
    ids = [int(pk) for reference in references if (pk := reference.partition("#c")[2])]
    tables = OwnColumn.objects.filter(pk__in=ids).values("subject")
    for column in OwnColumn.objects.filter(Q(pk__in=ids) | Q(subject__in=tables, state=OwnColumn.State.FORMER)):
        if subject := SUBJECTS.get(column.subject):
            yield from ((subject.model, f) for f in subject.model._meta.get_fields() if f.name == column.attr)


def _hidden(limit: Limit) -> _Hidden:
    return _resolve(limit.hidden, tuple(SUBJECTS.values()))


def masked_fields(limit: Limit, model: Any) -> list[Any]:
    """The hidden model fields that a query of this model could reach, its own and other models'."""
    return _hidden(limit).stored_for(model) if limit.hidden else []


def names_hidden_by(limit: Limit, subject: Subject) -> frozenset[str]:
    if not limit.hidden:
        return frozenset()
    hidden = _hidden(limit)
    sources = {*hidden.stored_for(subject.model), *(name for table, name in hidden.names if table == subject.name)}
    return frozenset(name for name, reads in read_by(subject).items() if not reads.isdisjoint(sources))


def hidden_names(user: Person, subject: Subject) -> frozenset[str]:
    """The subject's fields and ratios that are hidden from this user, or computed from what is."""
    return names_hidden_by(limits_of(user).on(subject.model), subject)
