"""From definitions to the subject that they declare."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from domains.catalog import Agg, Entity, Field, Kind, Role, Subject
from domains.models import Meaning, OwnColumn, OwnTable
from domains.own.tables import model_for
from domains.units import Quantity, Unit, find_unit

Type = OwnColumn.Type

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(OwnColumn.LINKS, Kind.NAME),
    **dict.fromkeys((Type.NUMBER, Type.MONEY), Kind.NUMBER),
    **{Type.TEXT: Kind.TEXT, Type.ID: Kind.ID, Type.DATE: Kind.DATE, Type.TIME: Kind.TIME},
}
_ENTITIES: dict[str, Entity] = {Type.FIELD: Entity.FIELD, Type.AREA: Entity.AREA}


def table_subject(table: OwnTable, columns: Sequence[OwnColumn]) -> Subject:
    words = {
        **table.labels,
        "noun": table.labels,
        "about": table.about or f"The company's own table of {table.label_en}.",
        "hints": f"{table.name.replace('_', ' ')}, {table.words}",
        "fields": {column.name: _words_of(column) for column in columns},
    }
    return Subject(
        table.name,
        model_for(table.name),
        tuple(_field_of(column, columns) for column in columns),
        key=tuple(column.name for column in columns if column.is_key),
        time=next((column.name for column in columns if column.is_time), ""),
        given_words=words,
    )


def extended(shipped: Subject, columns: Sequence[OwnColumn]) -> Subject:
    """A shipped subject with the site's own columns."""
    fields = (_field_of(column, columns) for column in columns)
    entries = {**shipped.words["fields"], **{column.name: _words_of(column) for column in columns}}
    return replace(shipped, fields=(*shipped.fields, *fields), given_words={**shipped.words, "fields": entries})


def convertible_unit(column: OwnColumn) -> Unit | None:
    """Its values are stored as a shipped field's are, in Sm³, bar, metres or hours. A rate is kept as it is written."""
    unit = find_unit(column.unit) if column.type == Type.NUMBER else None
    return unit if unit and not unit.is_rate and Quantity.EQUIVALENT not in unit.quantities else None


def _field_of(column: OwnColumn, others: Sequence[OwnColumn]) -> Field:
    unit, role = convertible_unit(column), Role(column.role) if column.role else None
    currency = next((other.attr for other in others if other.role == Role.CURRENCY), "currency")
    return Field(
        column.name,
        _KINDS.get(column.type, Kind.CATEGORY),
        column.attr,
        quantity=unit.quantities[0] if unit else None,
        unit=unit.symbol if unit else column.unit,
        unit_attr=currency if column.type == Type.MONEY and not column.unit else "",
        is_money=column.type == Type.MONEY,
        aggregate=Agg.MEAN if column.is_level else Agg.SUM,
        scale=Meaning.Scale.OWN_STATUS if role == Role.STATUS else "",
        entity=_ENTITIES.get(column.type),
        role=role,
        refers_to=column.refers_to,
        own=column,
    )


def _words_of(column: OwnColumn) -> dict[str, Any]:
    return {**column.labels, "words": column.words}
