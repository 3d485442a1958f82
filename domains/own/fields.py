"""Model fields whose values lie in the row's `own` JSON. Filters, aggregates and forms take them like any other.

They have no column, so `QuerySet.update` sets one through `own_with`.
"""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.models.expressions import Col, RawSQL

from core.fields import ExactCharField
from domains.keys import NAME_LENGTH
from domains.models.own import OwnColumn

PAIRS_AT_ONCE = 40  # a function takes at most 100 arguments in some builds of SQLite


class _Value(Col):
    def as_sql(self, compiler: Any, connection: Any) -> Any:
        table = f"{compiler.quote_name_unless_alias(self.alias)}." if self.alias else ""
        return self.target.reading(f"{table}own"), []  # type: ignore[attr-defined]


class _Attribute:
    def __init__(self, field: "InJson") -> None:
        self.field = field

    def __get__(self, row: Any, model: Any = None) -> Any:
        return self if row is None else self.field.from_json((row.own or {}).get(self.field.name))

    def __set__(self, row: Any, value: Any) -> None:
        row.own = with_values(row.own, {self.field: value})


class InJson(models.Field):
    """A blank value has no key in the JSON."""

    sqlite = "JSON_EXTRACT({own}, {path})"
    mysql = ""

    def get_attname_column(self) -> Any:
        return self.name, None

    def get_col(self, alias: Any, output_field: Any = None) -> Col:
        return _Value(alias, self, output_field)

    def bind(self, model: Any, name: str) -> None:
        """All that `contribute_to_class` does but to list it, which `tables.attach` does for all at once."""
        self.set_attributes_from_name(name)
        self.model = model
        setattr(model, name, _Attribute(self))

    def reading(self, own: str) -> str:
        """The SQL for its value in this JSON column."""
        return getattr(self, connection.vendor).format(own=own, path=f"'$.{self.name}'")

    def writing(self, value: str) -> str:
        """The SQL for what the JSON holds of this value."""
        return value

    def from_json(self, held: Any) -> Any:
        return self.get_default() if held is None else self.to_python(held)

    def to_json(self, value: Any) -> Any:
        return self.to_python(value)


class _Words(InJson):
    sqlite = "COALESCE(JSON_EXTRACT({own}, {path}), '')"
    mysql = "(CONVERT(COALESCE(JSON_UNQUOTE(JSON_EXTRACT({own}, {path})), '') USING utf8mb4) COLLATE utf8mb4_bin)"

    def writing(self, value: str) -> str:
        return f"NULLIF({value}, '')"


class Word(_Words, ExactCharField):
    pass


class Text(_Words, models.TextField):
    class_lookups = ExactCharField.class_lookups


class Number(InJson, models.FloatField):
    sqlite = "CAST(JSON_EXTRACT({own}, {path}) AS REAL)"
    mysql = "(JSON_VALUE({own}, {path}) + 0e0)"

    def writing(self, value: str) -> str:
        # SQLite would write 15 digits, and QUOTE gives them all.
        return f"JSON(NULLIF(QUOTE({value}), 'NULL'))" if connection.vendor == "sqlite" else value


class Date(InJson, models.DateField):
    mysql = "CAST(JSON_VALUE({own}, {path}) AS DATE)"

    def writing(self, value: str) -> str:
        return f"CAST({value} AS CHAR)"

    def to_json(self, value: date) -> str:
        return self.to_python(value).isoformat()


class Time(InJson, models.DateTimeField):
    """In UTC, written as SQLite writes a time, so that it compares as text."""

    mysql = "CAST(JSON_VALUE({own}, {path}) AS DATETIME(6))"

    def writing(self, value: str) -> str:
        return f"REPLACE(CAST({value} AS CHAR), '.000000', '')"

    def from_json(self, held: Any) -> datetime | None:
        return held and datetime.fromisoformat(held).replace(tzinfo=UTC)

    def to_json(self, value: datetime) -> str:
        return str(self.to_python(value).astimezone(UTC).replace(tzinfo=None))


def field_for(column: OwnColumn, **options: Any) -> InJson:
    options["blank"] = not column.is_key
    match column.type:
        case OwnColumn.Type.NUMBER | OwnColumn.Type.MONEY:
            return Number(null=True, **options)
        case OwnColumn.Type.DATE:
            return Date(null=True, **options)
        case OwnColumn.Type.TIME:
            return Time(null=True, **options)
        case OwnColumn.Type.TEXT:
            return Text(default="", **options)
    return Word(max_length=NAME_LENGTH, default="", **options)


def with_values(own: dict[str, Any] | None, values: Mapping[Any, Any]) -> dict[str, Any] | None:
    """A row's JSON, with these fields set."""
    given = {field.name: None if value in (None, "") else field.to_json(value) for field, value in values.items()}
    return {name: held for name, held in ((own or {}) | given).items() if held is not None} or None


def sql_with_values(own: str, values: Mapping[Any, str]) -> str:
    """As `with_values`, where the JSON and each value are SQL."""
    patch = "JSON_MERGE_PATCH" if connection.vendor == "mysql" else "JSON_PATCH"
    pairs = (f"'{field.name}', {field.writing(value)}" for field, value in values.items())
    own = f"COALESCE({own}, '{{}}')"
    while some := list(islice(pairs, PAIRS_AT_ONCE)):
        own = f"{patch}({own}, JSON_OBJECT({', '.join(some)}))"
    return own


def own_with(field: InJson, word: str) -> RawSQL:
    """What `own` is updated to, to give each row this word."""
    return RawSQL(sql_with_values("own", {field: "%s"}), [word])


def stored_fields(model: Any) -> dict[str, Any]:
    """By attribute, each field that holds a value of the row's: its real columns, and those in its JSON."""
    real = (f for f in model._meta.concrete_fields if not (f.primary_key or f.generated or f.name == "own"))
    return {field.attname: field for field in (*real, *getattr(model, "own_fields", ()))}


def sql_of(field: Any, table: str) -> str:
    """The SQL for a field's value in the table with this alias."""
    is_own = isinstance(field, InJson)
    return field.reading(f"{table}.own") if is_own else f"{table}.{connection.ops.quote_name(field.column)}"
