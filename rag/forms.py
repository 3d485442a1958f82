"""The admin's forms for documents."""

from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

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


class OneFile(forms.FileInput):
    class Media:
        css = {"all": ["rag/file_input.css"]}

    def __init__(self) -> None:
        super().__init__({"class": "s-file", "accept": ",".join(extraction.READERS)})

    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        # The theme's script fails on a file input that has no text input beside it.
        return super().render(*args, **kwargs) + mark_safe('<input type="text" hidden>')


class SeveralFiles(OneFile):
    allow_multiple_selected = True


class UploadForm(forms.Form):
    # Not a FileField: each file is checked as it is added, so that a bad one fails alone.
    file = forms.Field(
        label=_("Files"), widget=SeveralFiles, help_text=_("A file with the name of an earlier one replaces it.")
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
        widget=OneFile,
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
