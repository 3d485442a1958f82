"""Shipped fields that are declared by formula, as the site's own are."""

from dataclasses import dataclass, replace
from typing import Any

from domains.catalog import Field, Kind, Subject, register
from domains.formulas.declaring import calculate


@dataclass(frozen=True, kw_only=True)
class _Unread(Field):
    text: str
    options: dict[str, Any]


def formula(name: str, text: str, unit: str = "", **options: Any) -> Field:
    """For `register_calculated`. The options are a field's, and outrank what the text implies."""
    return _Unread(name, Kind.NUMBER, unit=unit, text=text, options=options)


def register_calculated(subject: Subject) -> Subject:
    """Each formula may use the fields before it, by their names: labels change."""
    known = replace(subject, given_words={"fields": {}})
    for each in subject.fields:
        if isinstance(each, _Unread):
            field: Any = replace(calculate(known, each.name, each.text, each.unit).declared, **each.options)
            known = replace(known, fields=tuple((known.by_name | {each.name: field}).values()))
    return register(replace(subject, fields=known.fields))
