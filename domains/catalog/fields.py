"""The fields and ratios of which a subject is made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol

from django.core.exceptions import FieldDoesNotExist
from django.db.models import Model, Q, QuerySet

from domains.catalog.kinds import Agg, Entity, Kind, Role
from domains.models.own import OwnColumn
from domains.units import Quantity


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
    words: Mapping[str, str] | None = field(default=None, compare=False)  # its entry, where no words file has one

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


def measured(name: str, quantity: Quantity, **options: Any) -> Field:
    """A quantity stored in `<name>_sm3`, `_bar` or `_m`, with the unit that it arrived in beside it."""
    suffix = {Quantity.PRESSURE: "bar", Quantity.LENGTH: "m"}.get(quantity, "sm3")
    return Field(name, Kind.NUMBER, f"{name}_{suffix}", quantity, unit_attr=f"{name}_unit", **options)


def flag(name: str, rule: Callable[[Row], Q], *needs: str, **options: Any) -> Field:
    return Field(name, Kind.FLAG, compute=rule, needs=needs, **options)


def column_of(model: Any, attr: str) -> tuple[Any, str]:
    """The model and column to which a path leads. One that ends in a relation leads to that row's name."""
    *relations, last = attr.split("__")
    for step in relations:
        model = model._meta.get_field(step).related_model
        if model is None:
            raise FieldDoesNotExist(step)
    related = model._meta.get_field(last).related_model
    return (related, "name") if related else (model, last)
