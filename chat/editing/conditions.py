"""The form for a condition: on a column, on a group's figure, or on the rows of a share."""

from datetime import date, datetime, time
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.editing.forms import Choices, PartForm, as_choices
from chat.editing.values import offered_units
from domains.catalog import Kind
from domains.query import Filter
from domains.query.spec import COMPARISONS

MAX_TICKED = 300
MAX_TYPED = 12
_NEEDS_NO_VALUE = ("missing", "present")


def why_fixed(condition: Filter, kind: Kind) -> str:
    """Why the form cannot hold this condition, if it cannot."""
    if condition.among:
        return _("Its values come from another query's result.")
    if condition.than:
        return _("It compares with a figure from another query.")
    if condition.alternatives:
        return _("It is one of several conditions, any of which may hold.")
    if any(isinstance(value, str) and not set(value).isdisjoint("\r\n\0") for value in condition.values):
        return _("One of its values has a line break.")
    limit = MAX_TICKED if _is_ticked(kind, condition.op) else MAX_TYPED
    return _("It has more than %(count)d values.") % {"count": limit} if len(condition.values) > limit else ""


def _is_ticked(kind: Kind, op: str) -> bool:
    return kind in (Kind.NAME, Kind.ID, Kind.CATEGORY) and op in ("in", "not_in")


def _operators(kind: Kind, is_of_groups: bool) -> Choices:
    equal = [("in", _("is")), ("not_in", _("is not"))]
    recorded = [] if is_of_groups else [("missing", _("is empty")), ("present", _("is not empty"))]
    contains = [("contains", _("contains")), ("not_contains", _("does not contain"))]
    contains += [("like", _("fits a pattern such as PT*")), ("not_like", _("does not fit a pattern"))]
    if kind == Kind.NUMBER:
        more = [("gt", _("is above")), ("gte", _("is at least")), ("lt", _("is below")), ("lte", _("is at most"))]
        return [*more, *equal, *recorded]
    if kind in (Kind.DATE, Kind.TIME):
        later = [
            ("gte", _("is at or after")),
            ("gt", _("is after")),
            ("lt", _("is before")),
            ("lte", _("is at or before")),
        ]
        return [*later, *equal, *recorded, *[("time_of_day", _("is between two times of day"))] * (kind == Kind.TIME)]
    return [*contains, *equal, *recorded] if kind == Kind.TEXT else [*equal, *contains, *recorded]


class ConditionForm(PartForm):
    """The style sheet shows only the fields that the chosen comparison uses."""

    def build(self) -> None:
        held, subject = self.held or {}, self.step.subject
        self.name, is_of_groups = held.get("field") or self.place.field, self.place.name == "having"
        measures = self.step.query.measures if self.step.query and is_of_groups else []
        measured = next((measure.name for measure in measures if measure.column == self.name), self.name)
        declared = subject.by_name.get(measured) or subject.ratio_by_name.get(measured)
        self.kind = Kind.NUMBER if is_of_groups else subject.by_name[self.name].kind
        op, values = held.get("op", "in"), held.get("values", [])
        if self.kind == Kind.FLAG:
            holds = not held or (values == [True]) == (op == "in")
            return self.choose("holds", _("Holds"), [("True", _("Yes")), ("False", _("No"))], holds)
        self.choose("op", _("Comparison"), _operators(self.kind, is_of_groups), op if held else None)
        self.was_ticked = values if _is_ticked(self.kind, op) else []
        self.was_typed = [] if self.was_ticked or op == "time_of_day" else values
        if _is_ticked(self.kind, "in"):
            self.tick(subject, subject.by_name[self.name], self.was_ticked)
        for n, value in enumerate([*self.was_typed, None]):
            self.fields[f"typed_{n}"] = self._input(value, _("or") if n else _("Value"))
        if self.kind == Kind.TIME:
            self._add_times_of_day(values if op == "time_of_day" else [None, None])
        units = offered_units(subject, declared, self.step.caller) if self.kind == Kind.NUMBER else []
        if units or held.get("unit"):
            self.choose("unit", _("Unit"), as_choices(units), held.get("unit"), blank=_("As shown"))

    def _input(self, value: Any, label: str) -> forms.Field:
        options: dict[str, Any] = {"label": label, "required": False}
        if self.kind == Kind.NUMBER:
            is_exact = value is None or float(value) == value  # as the browser will send it back
            return forms.FloatField(initial=value if is_exact else float(value), **options)
        if self.kind not in (Kind.DATE, Kind.TIME):
            return forms.CharField(initial=None if value is None else str(value).strip(), **options)
        moment = datetime.fromisoformat(str(value)) if value else None
        if self.kind == Kind.DATE or (value and len(str(value)) <= len("2025-01-01")):
            return date_field(moment and moment.date(), **options)
        moment = timezone.make_aware(moment) if moment and not moment.tzinfo else moment  # as the field compares it
        widget = forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")
        return forms.DateTimeField(initial=moment and moment.replace(microsecond=0), widget=widget, **options)

    def _add_times_of_day(self, values: list[Any]) -> None:
        for name, label, value in zip(("clock_from", "clock_to"), (_("From"), _("Up to")), values, strict=True):
            self.fields[name] = time_field(value and time.fromisoformat(value), label=label, required=False)

    def value(self) -> Any:
        given, kept = self.cleaned_data, {"as_written": True} if (self.held or {}).get("as_written") else {}
        if self.kind == Kind.FLAG:
            return {"field": self.name, "values": [given["holds"] == "True"]}
        values = [] if given["op"] in _NEEDS_NO_VALUE else self._values(given["op"])
        unit = (given.get("unit") or None) if values else None
        condition = Filter(field=self.name, op=given["op"], values=values, unit=unit, **kept)
        return condition.model_dump(mode="json", exclude_defaults=True)

    def _values(self, op: str) -> list[Any]:
        given = self.cleaned_data
        if _is_ticked(self.kind, op):
            return self.ticked(self.was_ticked)
        if op == "time_of_day":
            values = [given["clock_from"], given["clock_to"]]
        else:
            typed = [f"typed_{n}" for n in range(len(self.was_typed) + 1)]
            as_held = {
                name: old for name, old in zip(typed, self.was_typed, strict=False) if name not in self.changed_data
            }
            values = [value for name in typed if (value := as_held.get(name, given[name])) not in (None, "")]
        if not values or None in values:
            raise forms.ValidationError(_("Give a value."))
        if op in COMPARISONS and values[1:]:
            raise forms.ValidationError(_("This comparison takes one value."))
        return [value.isoformat() if isinstance(value, date | time) else value for value in values]


def date_field(initial: date | None, **options: Any) -> forms.Field:
    return forms.DateField(initial=initial, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)


def time_field(initial: time | None, **options: Any) -> forms.Field:
    widget = forms.TimeInput({"type": "time", "step": 1 if initial and initial.second else 60}, "%H:%M:%S")
    return forms.TimeField(initial=initial and initial.replace(microsecond=0), widget=widget, **options)
