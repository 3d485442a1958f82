"""Old and new values, kept inside the change messages of the admin's own log."""

import json
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from django import forms
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.text import capfirst

from core.access import Person, closed_fields, hidden_fields
from core.limits import NO_LIMIT, limits_of

HIDDEN = "•••"

Edit = tuple[str, str, str]  # label, old, new


def edited_values(form: forms.BaseForm) -> list[Edit]:
    """Labels are kept in English, and translated when they are shown."""
    with translation.override(None):
        return [
            (
                str(field.label or name),
                shown(field, form.get_initial_for_field(field, name)),
                shown(field, form.cleaned_data.get(name)),
            )
            for name in form.changed_data
            if (field := form.fields.get(name)) and not isinstance(field.widget, forms.PasswordInput)
        ]


def change_message(label: object, old: str, new: str) -> str:
    """The log message for an edit that no form made."""
    return message([changed([(label, old, new)])])


def changed(values: Sequence[tuple[object, str, str]]) -> dict[str, Any]:
    """The part of a message that holds old and new values."""
    with translation.override(None):
        edits = [(str(label), old, new) for label, old, new in values]
    return {"changed": {"fields": [label for label, _old, _new in edits], "values": edits}}


def undo_link(url: str) -> dict[str, Any]:
    """The part of a message that leads to the page on which the change is undone."""
    return {"undo": url}


def message(parts: list[Any]) -> str:
    return json.dumps(parts)


def values_in(entry: LogEntry, reader: Person) -> list[Edit]:
    """The old and new values, with those that the reader may not read hidden."""
    model = ContentType.objects.get_for_id(entry.content_type_id).model_class() if entry.content_type_id else None
    with translation.override(None):
        closed = {str(field.verbose_name).casefold() for field in closed_fields(reader, model)}
    # An entry keeps labels, which may have changed since, and the values of a time when the row lay elsewhere.
    limit = limits_of(reader).on(model) if model else NO_LIMIT
    hides_all = bool(hidden_fields(reader, model)) or (limit.fields is not None and entry.user_id != reader.pk)
    return [
        (
            _translated(label),
            *((old and HIDDEN, new and HIDDEN) if hides_all or label.casefold() in closed else (old, new)),
        )
        for part in _parts(entry)
        for label, old, new in _values(part)
    ]


def described(entry: LogEntry, reader: Person) -> str:
    """The old and new values, and Django's sentence for whatever has none, such as an added alias."""
    values = values_in(entry, reader)
    rest = [part for part in _parts(entry) if not _values(part) and "undo" not in part]
    undo = next((part["undo"] for part in _parts(entry) if "undo" in part), "")
    if values:
        summary = LogEntry(change_message=json.dumps(rest)).get_change_message() if rest else ""
    elif limits_of(reader) and not _parts(entry):  # free text, which may name any row
        summary = entry.get_action_flag_display()
    else:
        summary = entry.get_change_message() or entry.get_action_flag_display()
    return render_to_string("admin/parts/edit.html", {"summary": summary, "values": values, "undo": undo})


def _parts(entry: LogEntry) -> list[dict[str, Any]]:
    return json.loads(entry.change_message) if entry.change_message.startswith("[") else []


def _values(part: dict[str, Any]) -> list[Edit]:
    return part.get("changed", {}).get("values", [])


def _translated(label: str) -> str:
    """A form capitalises the model's label, which is the one that has a translation."""
    of_model = label[:1].lower() + label[1:]
    text = translation.gettext(of_model)
    return str(capfirst(text if text != of_model else translation.gettext(label)))


def shown(field: forms.Field, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(field, forms.ModelMultipleChoiceField):
        return ", ".join(sorted(map(str, value)))
    if isinstance(field, forms.ModelChoiceField) and not isinstance(value, Model):
        return str(field.queryset.filter(pk=value).first() or value) if field.queryset is not None else str(value)
    if isinstance(value, datetime):
        return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S}"
    return value.isoformat() if isinstance(value, date) else str(value)
