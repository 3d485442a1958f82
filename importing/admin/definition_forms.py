"""The forms that change a table, a column or a formula. Each turns what was typed into edits."""

import json
from itertools import count
from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.db.models import Max
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from core.access import Person
from core.admin.stale import OPENED
from domains.admin.columns import language
from domains.catalog import Subject
from domains.currencies import find_currency
from domains.formulas.syntax import MAX_LENGTH, BadFormula, as_shown, as_stored
from domains.models import OwnColumn, OwnFormula, OwnTable
from domains.own.formulas import is_derived
from domains.query.spec import is_reserved
from domains.units import find_unit
from importing.admin.controls import subjects_with_ids
from importing.guessing.labels import slug
from importing.guessing.roles import ROLE_TITLES, ROLES
from importing.kinds import RESERVED_NAMES
from importing.redefining.converting import MOMENTS, NUMBERS, can_convert
from importing.redefining.edits import AUDIENCE, Edit, Reading, edit, values_of

Type, State = OwnColumn.Type, OwnColumn.State
NONE = ("", "–")


def _text(model: Any, name: str, **options: Any) -> forms.CharField:
    stored = model._meta.get_field(name)
    usual = {"label": capfirst(stored.verbose_name), "help_text": stored.help_text, "required": not stored.blank}
    usual |= {"max_length": stored.max_length or 2000, "widget": widgets.UnfoldAdminTextInputWidget}
    return forms.CharField(**usual | options)


def _choice(label: Any, choices: Any = (), **options: Any) -> forms.TypedChoiceField:
    options = {"required": False, "widget": widgets.UnfoldAdminSelectWidget} | options
    return forms.TypedChoiceField(label=label, choices=choices, **options)


def _either(label: Any, unsaid: Any, yes: Any, no: Any, **options: Any) -> forms.TypedChoiceField:
    choices = [("", unsaid), ("True", yes), ("False", no)]
    return _choice(label, choices, coerce=lambda text: text == "True", empty_value=None, **options)


def _ticks(label: Any, help_text: Any = "", required: bool = False) -> forms.TypedMultipleChoiceField:
    widget = widgets.UnfoldAdminCheckboxSelectMultipleWidget
    return forms.TypedMultipleChoiceField(
        label=label, help_text=help_text, required=required, coerce=int, widget=widget
    )


class DefinitionForm(forms.Form):
    """If what it was opened on has changed, it comes back unsaved: the new values, under what the person typed."""

    label_en = _text(OwnColumn, "label_en")
    label_id = _text(OwnColumn, "label_id")
    words = _text(OwnColumn, "words", widget=widgets.UnfoldAdminTextareaWidget({"rows": 2}))

    def __init__(self, subject: Subject, definition: Any, user: Person, posted: Any = None) -> None:
        self.subject, self.definition, self.user = subject, definition, user
        stored = self.stored()
        self.opened = json.dumps(stored)
        self.is_stale = posted is not None and posted.get(OPENED) != self.opened
        super().__init__(None if self.is_stale else posted, initial=stored)
        self.offer_choices()
        if self.is_stale:
            self.initial = stored | self._typed(posted)

    def _typed(self, posted: Any) -> dict[str, Any]:
        try:
            opened = dict(json.loads(posted.get(OPENED, "")))
        except (ValueError, TypeError):
            return {}
        sent = {name: field.widget.value_from_datadict(posted, {}, name) for name, field in self.fields.items()}
        return {name: value for name, value in sent.items() if self.fields[name].has_changed(opened.get(name), value)}

    def stored(self) -> dict[str, Any]:
        return values_of(self.definition, ("label_en", "label_id", "words"))

    def offer_choices(self) -> None:
        pass

    def edits(self) -> list[Edit]:
        raise NotImplementedError

    def given(self, *names: str) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("label_en", "label_id", "words", *names)}

    def naming(self) -> dict[str, str]:
        """Of something new. A retired one keeps its name, so that no saved answer comes to mean another."""
        if self.definition.pk:
            return {}
        stored = (model.objects.filter(subject=self.subject.name) for model in (OwnColumn, OwnFormula))
        taken = {*RESERVED_NAMES, *self.subject.words["fields"], *(each.name for rows in stored for each in rows)}
        stem = self.definition.name or slug(self.cleaned_data["label_en"])
        stem = f"own_{stem}" if is_reserved(stem) else stem
        names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        return {"subject": self.subject.name, "name": next(name for name in names if name not in taken)}


class TableForm(DefinitionForm):
    about = _text(OwnTable, "about")
    key = _ticks(_("Key"), _("What tells one row from another. An import updates the row that has its key."), True)
    time = _choice(_("Dates the rows"), coerce=int, empty_value=None, help_text=_("A question's period applies to it."))
    readers = _ticks(_("Groups that may read it"))
    editors = _ticks(_("Groups that may also edit it and import into it"))

    def stored(self) -> dict[str, Any]:
        self.columns = list(OwnColumn.objects.filter(subject=self.subject.name, state=State.IN_USE))
        key, time = [c.pk for c in self.columns if c.is_key], next((c.pk for c in self.columns if c.is_time), None)
        return super().stored() | values_of(self.definition, ("about", *AUDIENCE)) | {"key": key, "time": time}

    def offer_choices(self) -> None:
        fields: Any = self.fields
        fields["key"].choices = [(c.pk, c.labels[language()]) for c in self.columns if c.type != Type.TEXT]
        fields["time"].choices = [NONE, *((c.pk, c.labels[language()]) for c in self.columns if c.type in MOMENTS)]
        fields["readers"].choices = fields["editors"].choices = list(
            Group.objects.order_by("name").values_list("pk", "name")
        )

    def edits(self) -> list[Edit]:
        data = self.cleaned_data
        audience = {"readers": sorted({*data["readers"]} - {*data["editors"]}), "editors": sorted(data["editors"])}
        columns = (edit(c, is_key=c.pk in data["key"], is_time=c.pk == data["time"]) for c in self.columns)
        return [edit(self.definition, None, **self.given("about"), **audience), *columns]


class ColumnForm(DefinitionForm):
    type = _choice(_("Type"), required=True)
    unit = _text(OwnColumn, "unit", help_text=_("Of a number or of money, such as bbl, USD, USD/bbl or %."))
    is_level = forms.BooleanField(
        label=_("A level"),
        required=False,
        help_text=OwnColumn._meta.get_field("is_level").help_text,
        widget=widgets.UnfoldBooleanWidget,
    )
    role = _choice(_("Role"), help_text=_("What it says of its row. Rules such as “overdue” follow from roles."))
    refers_to = _choice(_("Holds the IDs of"))
    headers = forms.CharField(
        label=_("Other headers"),
        required=False,
        max_length=2000,
        help_text=_("By which imports find it, beside its names and its first header. One a line."),
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 2}),
    )
    position = forms.IntegerField(
        label=_("Position"), min_value=0, max_value=9999, widget=widgets.UnfoldAdminIntegerFieldWidget
    )
    converts = _either(
        _("If the unit changes"),
        "–",
        _("Convert the figures"),
        _("Keep the figures: they were in the new unit all along"),
    )
    day_first = _either(
        _("If text becomes dates"), _("As the values show"), _("Day first: 31/01/2025"), _("Month first: 01/31/2025")
    )
    decimal = _choice(
        _("If text becomes numbers"),
        [("", _("As the values show")), (".", "1,234.5"), (",", "1.234,5")],
        empty_value=None,
    )

    _DEFINING = ("type", "unit", "is_level", "role", "refers_to", "position")

    def stored(self) -> dict[str, Any]:
        values = super().stored() | values_of(self.definition, self._DEFINING)
        if not self.definition.pk:
            last = OwnColumn.objects.filter(subject=self.subject.name).aggregate(last=Max("position"))["last"]
            values |= {"type": Type.CATEGORY, "position": (last or 0) + 1}
        return values | {"headers": "\n".join(self.definition.headers[1:])}

    def offer_choices(self) -> None:
        fields: Any = self.fields
        is_own = self.subject.is_own
        fields["type"].choices = [each for each in Type.choices if is_own or each[0] not in OwnColumn.LINKS]
        # A shipped kind's rules stay its own.
        roles = {
            role: title for role, title in ROLE_TITLES.items() if is_own or role in ("currency", self.definition.role)
        }
        fields["role"].choices = [NONE, *roles.items()]
        known = {s.name: capfirst(s.label(language())) for s in subjects_with_ids(self.user)}
        fields["refers_to"].choices = list(
            ({"": "–"} | known | dict.fromkeys({self.definition.refers_to} - {"", *known}, "•••")).items()
        )
        for name in Reading.model_fields if not self.definition.pk else ():
            del fields[name]

    def clean_headers(self) -> list[str]:
        """The first stays as it is, since the IDs that are made for rows depend on it."""
        stored, lines = self.definition.headers, self.cleaned_data["headers"].splitlines()
        if lines == self.initial["headers"].splitlines() and self.definition.pk:
            return list(stored)
        first = stored[:1] or [self.definition.name or self.cleaned_data.get("label_en", "")]
        return [*first, *filter(None, map(str.strip, lines))]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if data["type"] not in NUMBERS:
            data |= {"unit": "", "is_level": False}
        if data["type"] not in (Type.ID, Type.CATEGORY):
            data["refers_to"] = ""
        if {"role", "type"} & set(self.changed_data) and data["role"] not in ("", *ROLES.get(data["type"], ())):
            if "role" in self.changed_data:
                self.add_error("role", _("This role does not suit that type."))
            data["role"] = ""
        if {"unit", "type"} & set(self.changed_data):
            self._clean_unit(data)
        return data

    def _clean_unit(self, data: dict[str, Any]) -> None:
        currency, known = find_currency(data["unit"]), find_unit(data["unit"])
        data["unit"] = currency or (str(known) if known else data["unit"])
        if currency:
            data["type"] = Type.MONEY
        is_open = data.get("converts") is None and known != find_unit(self.definition.unit)
        if data["type"] == Type.MONEY and data["unit"] and not currency:
            self.add_error("unit", _("Use a three-letter code, such as USD or IDR."))
        elif is_open and can_convert(self.definition, OwnColumn(unit=data["unit"])):
            self.add_error("converts", _("Say what is to become of the figures."))

    def edits(self) -> list[Edit]:
        given = {
            name: self.cleaned_data[name] for name in Reading.model_fields if self.cleaned_data.get(name) is not None
        }
        return [edit(self.definition, Reading(**given), **self.given(*self._DEFINING, "headers"), **self.naming())]


class FormulaForm(DefinitionForm):
    text = _text(OwnFormula, "text", max_length=MAX_LENGTH, widget=widgets.UnfoldAdminTextareaWidget({"rows": 2}))
    unit = _text(OwnFormula, "unit", help_text=_("Leave it empty to take the unit that the formula comes out in."))
    is_level = _either(_("Over several rows"), _("As the formula suggests"), _("Averaged, as a level"), _("Added up"))

    field_order = ["label_en", "label_id", "text", "unit", "is_level", "words"]

    def stored(self) -> dict[str, Any]:
        text = as_shown(self.definition.text, self.subject, language())
        return super().stored() | values_of(self.definition, ("unit", "is_level")) | {"text": text}

    def clean_text(self) -> str:
        try:
            return as_stored(self.cleaned_data["text"].replace("\r\n", "\n"), self.subject)
        except BadFormula as fault:
            raise forms.ValidationError(str(fault)) from None

    def naming(self) -> dict[str, str]:
        """Called what a rule of Sumur's is called, it takes that rule's place."""
        naming, label = super().naming(), self.cleaned_data["label_en"].casefold()
        called = (name for name in self.subject.by_name if label in (name, self.subject.label("en", name).casefold()))
        usual = next((name for name in called if is_derived(self.subject, name)), "")
        return naming | {"name": usual} if naming and usual else naming

    def edits(self) -> list[Edit]:
        role = self.definition.role if self.cleaned_data["text"] == self.definition.text else ""
        return [edit(self.definition, None, **self.given("text", "unit", "is_level"), role=role, **self.naming())]
