"""The admin's forms for documents."""

from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from core.admin.widgets import OneFileInput, SeveralFilesInput
from core.refusals import Refusal
from rag import extraction, ingest
from rag.models import Document


def groups_field() -> forms.ModelMultipleChoiceField:
    return forms.ModelMultipleChoiceField(
        Group.objects.order_by("name"),
        required=False,
        label=_("Limited to"),
        help_text=_("Only these groups and superusers will see it. With none ticked, every group does."),
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )


class UploadForm(forms.Form):
    # Not a FileField: each file is checked as it is added, so that a bad one fails alone.
    file = forms.Field(
        label=_("Files"),
        widget=SeveralFilesInput(extraction.READERS),
        help_text=_("A file with the name of an earlier one replaces it."),
    )
    groups = groups_field()


class LimitForm(forms.Form):
    groups = groups_field()


class DocumentForm(forms.ModelForm):
    limited_to = groups_field()
    new_revision = forms.FileField(
        required=False,
        label=_("New revision"),
        help_text=_("The current revision is served until this file has been read."),
        widget=OneFileInput(extraction.READERS),
    )

    class Meta:
        model = Document
        fields = ["title"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["limited_to"] = list(self.instance.groups.all())

    def clean_new_revision(self) -> Any:
        if file := self.cleaned_data["new_revision"]:
            try:
                ingest.check_file(file.name, file.size)
            except Refusal as refusal:
                raise forms.ValidationError(str(refusal)) from refusal
        return file
