"""What the forms of all parts share, and the forms for a tool's plain parameters."""

from collections.abc import Iterable, Sequence
from datetime import date
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from pydantic_core import to_jsonable_python

from asking.chosen.parameters import Json, field_selected_by, is_a_query, label_of
from chat.editing.phrases import say
from chat.editing.places import Place, Step
from chat.editing.values import offered_values
from core.access import can
from core.caller import Caller
from domains.catalog import SUBJECTS, Field, Kind, Subject
from domains.models import Source
from domains.query import Period
from domains.query.describe import group_label
from domains.query.spec import is_bucket
from mcp_router.registry import Tool, tools_for

Choices = list[tuple[str, Any]]


class PartForm(forms.Form):
    def __init__(self, place: Place, data: Any = None) -> None:
        super().__init__(data, auto_id="part-%s", label_suffix="")
        self.place, self.step, self.held = place, place.step, place.held
        self.worded: dict[str, Period] = {}  # the words for a period that it sets
        self.build()

    def build(self) -> None:
        """Add the fields, with what the part holds as their initial values."""

    def value(self) -> Any:
        """What the part is to hold."""
        return True

    def params(self) -> Json:
        return self.place.holding(self.value())

    @property
    def is_as_it_was(self) -> bool:
        return self.held is not None and not set(self.changed_data) - {"find"}

    def choose(self, name: str, label: str, choices: Choices, initial: Any, blank: str = "") -> None:
        """Whatever the part holds is among the choices, so that it can stay as it is."""
        initial = "" if initial is None else str(initial)
        flat = [key for key, text in choices for key, _text in (text if isinstance(text, list) else [(key, text)])]
        choices = [*([("", blank)] if blank else []), *choices, *[(initial, initial)] * (initial not in ("", *flat))]
        self.fields[name] = forms.ChoiceField(label=label, choices=choices, initial=initial, required=not blank)

    def tick(self, subject: Subject, field: Field, held: Sequence[Any]) -> None:
        """A list of the field's values, with a search where they are many. What is ticked stays through a search."""
        wanted = self.data.get("find", "").replace("\0", "").strip()
        offered, has_more = offered_values(subject, field, self.step.caller, wanted)
        sent = forms.SelectMultiple().value_from_datadict(self.data, self.files, "values")
        ticked = [*map(str, held), *(sent or ())]
        if has_more or wanted or not offered:
            self.fields["find"] = forms.CharField(
                label=_("Find"),
                required=False,
                max_length=190,
                widget=forms.TextInput({"type": "search"}),
                help_text=_("Only the first are listed.") if has_more else "" if offered else _("Nothing was found."),
            )
        self.fields["values"] = forms.MultipleChoiceField(
            label=capfirst(subject.label(self.step.caller.lang, field.name)),
            choices=[(value, value) for value in dict.fromkeys([*ticked, *offered])],
            initial=list(dict.fromkeys(map(str, held))),
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def ticked(self, held: Sequence[Any]) -> list[Any]:
        if not self.cleaned_data["values"]:
            raise forms.ValidationError(_("Tick at least one."))
        as_held = {str(value): value for value in held}
        return [as_held.get(value, value) for value in self.cleaned_data["values"]]


def as_choices(values: Iterable[str]) -> Choices:
    return [(value, value) for value in values]


def offered_tools(caller: Caller) -> list[Tool]:
    return [tool for tool in tools_for(caller.user).values() if tool.plannable and tool.read_only]


class ToolForm(PartForm):
    """Which records, or which indicator."""

    def build(self) -> None:
        labels = sorted(
            (
                (tool.name, capfirst(label_of(tool.name, self.step.caller.lang)))
                for tool in offered_tools(self.step.caller)
            ),
            key=lambda choice: choice[1].casefold(),
        )
        groups = [
            (_("Records"), [choice for choice in labels if is_a_query(choice[0])]),
            (_("Indicators"), [choice for choice in labels if not is_a_query(choice[0])]),
        ]
        self.choose("tool", _("What it is about"), groups, self.step.tool)


def plain_type(annotation: Any) -> Any:
    """Without its None and its constraints."""
    if get_origin(annotation) is Annotated:
        return plain_type(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        kinds = [kind for kind in get_args(annotation) if kind is not NoneType]
        return plain_type(kinds[0]) if len(kinds) == 1 else annotation
    return annotation


def item_type(step: Step, name: str) -> tuple[Any, bool]:
    """The type of a parameter or of its items, and whether it is a list."""
    kind = plain_type(step.declared[name].annotation)
    return (plain_type(get_args(kind)[0]), True) if get_origin(kind) is list else (kind, False)


def option_label(step: Step, value: Any) -> str:
    """An analysis's option is often the name of a column or of a span of time."""
    if isinstance(value, str) and value in SUBJECTS:
        return SUBJECTS[value].label(step.caller.lang)
    if isinstance(value, str) and step.fields and (is_bucket(value) or value in step.subject.words["fields"]):
        return group_label(step.subject, value, step.caller.lang)
    return (
        say(step.caller.lang, f"option_{value}") if f"option_{value}" in say.entries else str(value).replace("_", " ")
    )


def parameter_label(step: Step, name: str) -> str:
    return say(step.caller.lang, f"parameter_{name}") if f"parameter_{name}" in say.entries else name.replace("_", " ")


class NamesForm(PartForm):
    """The wells, fields or tags that an analysis is about."""

    def build(self) -> None:
        selected = field_selected_by(self.step.tool, self.place.name)
        assert selected
        self.names = self.held if isinstance(self.held, list) else [self.held] * bool(self.held)
        self.tick(*selected, self.names)

    def value(self) -> Any:
        names = self.ticked(self.names)
        if item_type(self.step, self.place.name)[1]:
            return names
        if names[1:]:
            raise forms.ValidationError(_("Tick only one."))
        return names[0]


class OptionForm(PartForm):
    """A parameter of an analysis, by its declared type."""

    TYPED: dict[Any, Any] = {
        int: forms.IntegerField,
        float: forms.FloatField,
        str: forms.CharField,
        date: forms.DateField,
    }

    @classmethod
    def suits(cls, step: Step, name: str) -> bool:
        kind, is_a_list = item_type(step, name)
        return bool(_options(step, name)) or (not is_a_list and kind in (bool, *cls.TYPED))

    def build(self) -> None:
        name = self.place.name
        label, (kind, is_a_list) = capfirst(parameter_label(self.step, name)), item_type(self.step, name)
        choices = [(str(value), capfirst(option_label(self.step, value))) for value in _options(self.step, name)]
        if choices and is_a_list:
            self.fields["value"] = forms.MultipleChoiceField(
                label=label, choices=choices, initial=self.held, widget=forms.CheckboxSelectMultiple
            )
        elif choices:
            self.choose("value", label, choices, self.held)
        elif kind is not bool:
            self.fields["value"] = self.TYPED[kind](label=label, initial=self.held)
            if kind is date:
                self.fields["value"].widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")

    def value(self) -> Any:
        if "value" not in self.fields:
            return not self.step.declared[self.place.name].default if self.held is None else self.held
        options, value = {str(each): each for each in _options(self.step, self.place.name)}, self.cleaned_data["value"]
        return (
            [options[each] for each in value]
            if isinstance(value, list)
            else to_jsonable_python(options.get(value, value))
        )


def _options(step: Step, name: str) -> list[Any]:
    kind = item_type(step, name)[0]
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    if isinstance(kind, type) and issubclass(kind, Enum):
        return [each.value for each in kind]
    if name == "subject" and kind is str:
        return [subject.name for subject in SUBJECTS.values() if can(step.caller.user, "view", subject.model)]
    if name in ("source", "sources"):
        return [source.name for source in Source.ranked()]
    if name == "measures" and kind is str and step.fields:
        return [*(f.name for f in step.subject.fields if f.kind == Kind.NUMBER), *step.subject.ratio_by_name]
    return []
