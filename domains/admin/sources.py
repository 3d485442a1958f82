"""The page on which sources are named and ranked."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from core.access import visible
from core.admin.base import GatedAdmin
from core.admin.navigation import Menu, Section
from core.limits import limits_of
from core.refusals import Refusal
from domains.keys import name_key
from domains.models import Difference, Source
from domains.sources import ranks


class SourceForm(forms.ModelForm):
    place = forms.TypedChoiceField(
        label=_("Rank"),
        coerce=int,
        widget=UnfoldAdminSelectWidget,
        help_text=_("Where sources differ, answers use the value of the one with the lowest number."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        sources = Source.ranked()
        last = len(sources) + (self.instance.pk is None)
        place: Any = self.fields["place"]
        place.choices = [(number, number) for number in range(1, last + 1)]
        self.initial["place"] = sources.index(self.instance) + 1 if self.instance.pk else last

    def clean(self) -> None:
        """A former name stays, since profiles, feeds and saved questions may use it."""
        data, former = self.cleaned_data, self.initial.get("name", "")
        names = [data.get("name", ""), *data.get("words", "").split(",")]
        if former and not self.errors and name_key(former) not in map(name_key, names):
            data["words"] = ", ".join(filter(None, [data["words"], former]))
        super().clean()


@admin.register(Source)
class SourceAdmin(GatedAdmin):
    """A source's rank decides values in every field, so a user with limits only reads these."""

    menu = Menu(Section.DATA, "low_priority", 16)
    form = SourceForm
    list_display = ["name", "rank", "is_default", "tolerance", "open_differences"]
    actions = None

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        is_editable = obj is None or self.has_change_permission(request, obj)
        return ["name", "words", "place" if is_editable else "rank", "tolerance"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not limits_of(request.user)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not limits_of(request.user)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        is_free = not (limits_of(request.user) or (obj and ranks.is_in_use(obj)))
        return super().has_delete_permission(request, obj) and is_free

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if self.has_view_permission(request):
            Source.store_default()
        return super().changelist_view(request, extra_context)

    def list_context(self, request: HttpRequest, changelist: Any) -> dict[str, Any]:
        differences: QuerySet[Any] = visible(request.user, Difference).order_by().values_list("source")
        counts = dict(differences.annotate(n=Count("pk", filter=Q(settled_by=None))))
        for source in changelist.result_list:
            source.unsettled = counts.get(source.pk, 0)
        return {}

    @admin.display(description=_("open differences"))
    def open_differences(self, source: Any) -> str:
        url = f"{reverse('admin:domains_difference_changelist')}?source__id__exact={source.pk}"
        return format_html('<a class="s-link" href="{}">{}</a>', url, source.unsettled) if source.unsettled else "0"

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            super().save_model(request, obj, form, change)
        else:
            ranks.add(obj)
        if "place" in form.changed_data:
            try:
                ranks.move(obj, form.cleaned_data["place"])
            except Refusal as refusal:
                self.message_user(request, f"{_('Its rank is as it was.')} {refusal}", messages.ERROR)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Its imports are undone, and stay on record."""
        return [str(source) for source in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        ranks.remove(obj)
