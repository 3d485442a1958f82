"""The form on which files are uploaded for an import."""

from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminSelectWidget,
)

from core.access import can, visible
from core.admin.widgets import SeveralFilesInput
from core.refusals import Refusal
from domains.models import ImportProfile, OwnTable
from domains.models.imports import NEW_TABLE
from domains.sources.naming import source_for_import
from importing.admin.controls import describe_sources, text
from importing.files import SUFFIXES
from importing.kinds import importable_by

MAX_UPLOAD_BYTES = 500 * 2**20


class SeveralFiles(forms.FileField):
    widget = SeveralFilesInput([*SUFFIXES, ".txt"])

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        files = [forms.FileField.clean(self, file) for file in data or [None]]
        if sum(file.size for file in files) > MAX_UPLOAD_BYTES:
            message = _("The files are larger than %(size)d MB. Zip them, or import them in parts.")
            raise forms.ValidationError(message % {"size": MAX_UPLOAD_BYTES // 2**20})
        return files


class ProfileChoice(forms.ModelChoiceField):
    def label_from_instance(self, profile: Any) -> str:
        return f"{profile.name} ({profile.kind})"


class UploadForm(forms.Form):
    kind = forms.ChoiceField(label=_("What the file holds"), widget=UnfoldAdminSelectWidget)
    tables = SeveralFiles(label=_("Files"), help_text=_("CSV, TSV, XLSX, XLS, ODS or WITSML, or a ZIP of them."))
    source = text(_("Source"), 60)
    profile = ProfileChoice(
        None, label=_("Profile"), required=False, widget=UnfoldAdminSelectWidget, help_text=_("Settings saved earlier.")
    )

    def __init__(self, user: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user, self.kinds = user, importable_by(user)
        describe_sources(self.fields["source"])
        labels = sorted((capfirst(str(kind.label)), name) for name, kind in self.kinds.items())
        fields: Any = self.fields
        new = [(NEW_TABLE, _("Something else: make a new table of it"))] * can(user, "add", OwnTable)
        fields["kind"].choices = [("", "---------"), *new, *((name, label) for label, name in labels)]
        fields["profile"].queryset = visible(user, ImportProfile).filter(kind__in=self.kinds)

    def clean_source(self) -> str:
        try:
            return self.cleaned_data["source"] and source_for_import(self.cleaned_data["source"], self.user).name
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean(self) -> None:
        kind, profile = self.cleaned_data.get("kind"), self.cleaned_data.get("profile")
        if kind and profile and profile.kind != kind:
            self.add_error("profile", _("This profile is for another kind of record."))
