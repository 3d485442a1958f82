"""A model's columns, as the journal needs to know them."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from django.db import models

from domains.models import Named, OwnRow, Record
from domains.own.fields import stored_fields

LAST_IMPORT = "last_import_id"

Values = dict[str, Any]


def is_blank(value: Any) -> bool:
    return value is None or value == ""


def _is_link(field: Any) -> bool:
    return field.is_relation and issubclass(field.related_model, Record)


class Columns:
    def __init__(self, model: Any) -> None:
        meta = model._meta
        self.model, self.label, self.is_named = model, meta.label_lower, issubclass(model, Named)
        self.fields = stored_fields(model)
        self.links = {c: f.related_model for c, f in self.fields.items() if _is_link(f)}
        self.defaults = {column: field.get_default() for column, field in self.fields.items()}
        unique = [["table", *model.key_attrs]] if issubclass(model, OwnRow) else []
        unique += [[column] for column, field in self.fields.items() if field.unique]
        unique += [constraint.fields for constraint in meta.total_unique_constraints]
        # A target's constraint names its well through a generated column.
        self.key = [meta.get_field(name.removesuffix("_or_zero")).attname for name in next(iter(unique), ["id"])]
        needed = {c for c, f in self.fields.items() if not (f.null or f.blank or f.has_default())}
        self.required = needed | set(self.key) | ({"unit"} & self.fields.keys())  # its readings are in it
        self.units = {column for column in self.fields if column.endswith("_unit") or column == "currency"}
        self.identity = {*self.key, *(["name"] if self.is_named else ())}
        self.unranked = self.identity | self.units | {LAST_IMPORT}
        self._partners = {column: self._partners_of(column) for column in self.fields}

    def _partners_of(self, column: str) -> set[str]:
        """A figure means nothing without its unit or currency, nor a name without its key."""
        money = {c for c, f in self.fields.items() if isinstance(f, models.DecimalField)} | {"currency"}
        if "currency" in self.fields and column in money:
            return money
        if "key" in self.fields and column in ("name", "key"):
            return {"name", "key"} & self.fields.keys()
        stem = column.rpartition("_")[0]
        figures = {c for c, f in self.fields.items() if isinstance(f, models.FloatField)}
        pair = {c for c in figures if c.rpartition("_")[0] == stem} | {f"{stem}_unit"}
        return pair if column in pair and f"{stem}_unit" in self.fields else {column}

    def with_partners(self, columns: Iterable[str]) -> set[str]:
        return {partner for column in columns for partner in self._partners[column]}

    def units_of(self, columns: Iterable[str]) -> set[str]:
        """The columns that hold the units and currencies of these."""
        return self.with_partners(columns) & self.units

    def key_of(self, values: Mapping[str, Any]) -> tuple[Any, ...]:
        return tuple(values.get(column) for column in self.key)

    def parse(self, content: Mapping[str, Any]) -> Values:
        """NULL in a column that cannot hold it stands for a value that was not given."""
        given = ((column, text, self.fields.get(column)) for column, text in content.items())
        return {c: parsed(field, text) for c, text, field in given if field and (text is not None or field.null)}

    @staticmethod
    def spell(values: Values) -> dict[str, str | None]:
        return {column: None if value is None else str(value) for column, value in values.items()}


def parsed(field: Any, text: Any) -> Any:
    value = field.to_python(text)
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) and value.tzinfo is None else value


def columns_of(model: Any) -> Columns:
    return _columns_of(model, getattr(model, "own_fields", ()), getattr(model, "key_attrs", ()))


@lru_cache(maxsize=500)
def _columns_of(model: Any, *defined: Any) -> Columns:
    return Columns(model)
