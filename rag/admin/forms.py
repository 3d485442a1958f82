"""The admin's forms for documents."""

from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminRadioSelectWidget

from core.admin.widgets import OneFileInput, SeveralFilesInput
from core.refusals import Refusal
from rag import extraction, ingest
from rag.models import Document

EVERYONE, GROUPS = "everyone", "groups"


def audience_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[(EVERYONE, _("Everyone who may view documents")), (GROUPS, _("Only the groups ticked below"))],
        required=False,  # a ticked group is a choice too
        label=_("Who sees it"),
        widget=UnfoldAdminRadioSelectWidget,
    )


def groups_field() -> forms.ModelMultipleChoiceField:
    return forms.ModelMultipleChoiceField(
        Group.objects.order_by("name"),
        required=False,
        label=_("Limited to"),
        help_text=_("Superusers see every document. Whoever sees one can open its earlier revisions too."),
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )


def initial_audience(groups: list[Group], name: str) -> dict[str, Any]:
    return {"audience": GROUPS if groups else EVERYONE, name: groups}


class AudienceForm(forms.Form):
    """Leaving everything blank never means everyone."""

    groups_name = "groups"

    def clean(self) -> dict[str, Any]:
        chosen, groups = self.cleaned_data.get("audience"), self.cleaned_data.get(self.groups_name)
        # Ticking a group on an open document is enough to limit it.
        if chosen == EVERYONE and groups and self.initial.get("audience") != EVERYONE:
            self.add_error("audience", _("Untick the groups to open it to everyone, or choose only those groups."))
        elif chosen != EVERYONE and not groups:
            self.add_error("audience", _("Choose everyone, or tick at least one group."))
        return self.cleaned_data


class LimitForm(AudienceForm):
    audience = audience_field()
    groups = groups_field()


class UploadForm(LimitForm):
    # Not a FileField: each file is checked as it is added, so that a bad one fails alone.
    file = forms.Field(label=_("Files"), widget=SeveralFilesInput([*extraction.READERS, *extraction.TABLES_ONLY]))
    namesake = forms.ChoiceField(
        choices=[("keep", _("Keep both, as two documents")), ("revise", _("The file is its next revision"))],
        initial="keep",
        required=False,
        label=_("If a document has the same file name"),
        help_text=_("A revised document keeps its audience and its earlier revisions."),
        widget=UnfoldAdminRadioSelectWidget,
    )
    field_order = ["file"]


class DocumentForm(AudienceForm, forms.ModelForm):
    groups_name = "limited_to"

    audience = audience_field()
    limited_to = groups_field()
    new_revision = forms.FileField(
        required=False,
        label=_("New revision"),
        help_text=_("The current revision is served until this file has been read, and is then kept."),
        widget=OneFileInput(extraction.READERS),
    )

    class Meta:
        model = Document
        fields = ["title", "kind", "dated"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {**self.initial, **initial_audience(list(self.instance.groups.all()), self.groups_name)}

    def clean_new_revision(self) -> Any:
        if file := self.cleaned_data["new_revision"]:
            try:
                ingest.check_file(file.name, file.size)
                ingest.check_not_reading(self.instance)
            except Refusal as refusal:
                raise forms.ValidationError(str(refusal)) from refusal
        return file
