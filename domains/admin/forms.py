"""Forms that take each quantity in the unit that staff choose, and check it as an import would."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminRadioSelectWidget, UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from core.access import Person
from core.formats import tidy
from core.models import SiteSettings
from domains.admin.columns import is_measured, label, site_unit, unit_of
from domains.catalog import Field, Kind, Subject, subject_of
from domains.keys import NAME_LENGTH
from domains.limits import known_ids
from domains.models import Named
from domains.own.defining import are_unchanged
from domains.units import unit_symbols

CHECKS: list[Callable[["RecordForm"], None]] = []  # each adds its errors and warnings to a changed form


class MultilineField(forms.CharField):
    """Browsers send line ends as CRLF, which is no edit."""

    def to_python(self, value: Any) -> str | None:
        return super().to_python(value.replace("\r\n", "\n") if isinstance(value, str) else value)


class RecordForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        subject = subject_of(type(self.instance))
        assert subject is not None
        self.subject = subject
        self.warnings: list[str] = []
        site = SiteSettings.current()
        self._measured = [f for f in subject.fields if is_measured(f) and f.attr in self.fields]
        for field in self._measured:
            self._show_in_own_unit(subject, field, site)
        self._own = [f for f in subject.fields if f.own and f.attr in self.fields]
        for field in self._own:
            self._show_own_column(field)
        if "currency" in self.fields and not self.instance.pk:
            self.initial.setdefault("currency", site.currency)

    def _show_in_own_unit(self, subject: Subject, field: Field, site: SiteSettings) -> None:
        value, symbol = getattr(self.instance, field.attr), getattr(self.instance, field.unit_attr)
        unit = site_unit(field, site) if value is None else unit_of(field, symbol)
        self.initial[field.attr] = None if value is None else tidy(unit.from_stored(value))
        self.initial[field.unit_attr] = unit.symbol
        self.fields[field.attr].label = label(subject, field.name)
        assert field.quantity is not None
        units = [(symbol, str(unit_of(field, symbol))) for symbol in unit_symbols(field.quantity)]
        self.fields[field.unit_attr] = forms.ChoiceField(label=_("Unit"), choices=units, widget=UnfoldAdminSelectWidget)

    def _show_own_column(self, field: Field) -> None:
        entry, value = self.fields[field.attr], getattr(self.instance, field.attr)
        entry.label = label(self.subject, field.name) + (f" ({field.unit})" if field.unit else "")
        entry.required = self.subject.key == (field.name,) or field.name == self.subject.time in self.subject.key
        if field.quantity and value is not None:
            self.initial[field.attr] = tidy(unit_of(field, field.unit).from_stored(value))

    def clean_currency(self) -> str:
        code = self.cleaned_data["currency"].upper()
        if not (len(code) == 3 and code.isascii() and code.isalpha()):
            raise ValidationError(_("Use a three-letter code, such as USD or IDR."))
        return code

    def _post_clean(self) -> None:
        """Convert on the instance alone, so that the history shows what was typed."""
        before = {f.attr: (getattr(self.instance, f.attr), getattr(self.instance, f.unit_attr)) for f in self._measured}
        own = {f: getattr(self.instance, f.attr) for f in self._own if f.quantity}
        super()._post_clean()  # type: ignore[misc]
        for field, value in own.items():
            if field.attr in self.changed_data:
                value = unit_of(field, field.unit).to_stored(self.cleaned_data.get(field.attr))  # type: ignore[arg-type]
            setattr(self.instance, field.attr, value)
        for field in self._measured:
            value, symbol = self.cleaned_data.get(field.attr), self.cleaned_data.get(field.unit_attr, "")
            if not {field.attr, field.unit_attr} & set(self.changed_data):
                value, symbol = before[field.attr]
            elif value is None:
                symbol = ""
            else:
                value = unit_of(field, symbol).to_stored(value)
            setattr(self.instance, field.attr, value)
            setattr(self.instance, field.unit_attr, symbol)
        if not self.errors and self.has_changed():
            for check in (_check_own_columns, _check_own_key, *CHECKS):
                check(self)


def _check_own_columns(form: "RecordForm | BulkEditForm") -> None:
    own = [field.own for field in form.subject.fields if field.own]
    if not are_unchanged(own):
        form.add_error(None, _("The columns of this table were changed meanwhile. Start again."))


def _check_own_key(form: RecordForm) -> None:
    """No constraint guards an own table's key."""
    row = form.instance
    key = {attr: getattr(row, attr) for attr in getattr(row, "key_attrs", ())}
    if key and type(row).objects.filter(**key).exclude(pk=row.pk).exists():
        names = ", ".join(str(label(form.subject, name)) for name in form.subject.key)
        form.add_error(None, ValidationError(_("Another row has the same %(key)s.") % {"key": names}, "unique"))


class BulkEditForm(forms.Form):
    field = forms.ChoiceField(label=_("Column"), widget=UnfoldAdminSelectWidget)
    value = forms.CharField(
        label=_("New value"),
        max_length=NAME_LENGTH,
        required=False,
        help_text=_("Leave empty to clear it."),
        widget=UnfoldAdminTextInputWidget,
    )

    def __init__(self, data: Any, subject: Subject, fields: list[Field], user: Person) -> None:
        super().__init__(data, initial={"field": "status"})
        self.subject, self.user = subject, user
        self.fields["field"].choices = [(f.attr, label(subject, f.name)) for f in fields]  # type: ignore[attr-defined]
        self._named = {f.attr: subject.named_model(f.name) for f in fields if f.kind == Kind.NAME}

    def clean(self) -> None:
        _check_own_columns(self)

    def title_of(self, attr: str) -> Any:
        return dict(self.fields["field"].choices)[attr]  # type: ignore[attr-defined]

    def clean_value(self) -> Any:
        """For a column of names, the row that has this one."""
        text, model = self.cleaned_data["value"], self._named.get(self.cleaned_data.get("field", ""))
        if model is None:
            return text
        row = model.objects.filter(pk=known_ids(self.user, model, [text]).get(text)).first()
        if text and not row:
            message = _("No %(kind)s is called “%(name)s”. Add it first.")
            raise ValidationError(message % {"kind": model._meta.verbose_name, "name": text})
        return row


class MergeForm(forms.Form):
    def __init__(self, data: Any, rows: list[Named]) -> None:
        super().__init__(data)
        self.fields["keep"] = forms.TypedChoiceField(
            label=_("Keep"),
            choices=[(row.pk, row.name) for row in rows],
            coerce=int,
            widget=UnfoldAdminRadioSelectWidget,
        )
