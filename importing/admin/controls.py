"""Controls that the import pages share."""

from typing import Any

from django import forms
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanWidget,
)

from core.access import Person, can
from core.phrases import first_of
from domains.catalog import SUBJECTS, Kind, Subject
from domains.models import Source
from importing.options import Options


def choice(label: Any, choices: Any = (), **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, required=False, widget=UnfoldAdminSelectWidget, **options)


def text(label: Any, max_length: int = 190, **options: Any) -> forms.CharField:
    options = {"widget": UnfoldAdminTextInputWidget, "required": False} | options
    return forms.CharField(label=label, max_length=max_length, **options)


def tick(label: Any, **options: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, widget=UnfoldBooleanWidget, **options)


def subjects_with_ids(user: Person) -> list[Subject]:
    """Those whose IDs a column may hold."""
    keyed = (s for s in SUBJECTS.values() if len(s.key) == 1 and s.by_name[s.key[0]].kind == Kind.ID)
    return [subject for subject in keyed if can(user, "view", subject.model)]


def describe_sources(control: forms.Field) -> None:
    sources = Source.ranked()
    hint = _("Whose figures these are: %(sources)s, or a new name.") % {"sources": first_of(sources)}
    control.help_text = escape(hint)
    control.widget.attrs["placeholder"] = next(source.name for source in sources if source.is_default)


class ReadingForm(forms.Form):
    """How the cells of any file are read."""

    source = text(_("Source"), 60)
    day_first = choice(
        _("Dates such as 03/09/2025"),
        [("", _("As the file shows")), ("day", _("3 September")), ("month", _("March 9"))],
    )
    decimal = choice(_("Decimal mark"), [("", _("As the file shows")), (".", "1,234.5"), (",", "1.234,5")])
    on_duplicate = choice(
        _("Rows with the same key"),
        [("error", _("Are bad rows")), ("last", _("The last one counts")), ("sum", _("Are added up"))],
    )
    encoding = text(_("Encoding"), help_text=_("UTF-8 if blank. Excel's plain CSV is often cp1252."))
    tz = text(_("Time zone"), help_text=_("The site's if blank."))
    null = text(
        _("Also means “missing”"),
        2000,
        widget=UnfoldAdminTextareaWidget(attrs={"rows": 2}),
        help_text=_("One text a line."),
    )
    skip_bad = tick(_("Leave out bad rows"))
    ignore_totals = tick(_("Do not check the file's totals"))

    def __init__(self, options: Options, data: Any, **initial: Any) -> None:
        order = {None: "", True: "day", False: "month"}[options.day_first]
        shown = {name: value for name, value in options.model_dump().items() if name in self.base_fields}
        super().__init__(data, initial=shown | {"day_first": order, "null": "\n".join(options.null)} | initial)
        self.options = options
        describe_sources(self.fields["source"])

    def option_values(self) -> dict[str, Any]:
        data, values = self.cleaned_data, self.options.model_dump()
        values |= {name: data[name] for name in ("source", "encoding", "tz", "skip_bad", "ignore_totals")}
        values["decimal"], values["on_duplicate"] = data["decimal"] or None, data["on_duplicate"] or "error"
        values["day_first"] = {"day": True, "month": False}.get(data["day_first"])
        values["null"] = [line.strip() for line in data["null"].splitlines() if line.strip()]
        return values
