"""Pages for what is found by name, for its aliases, and for merging duplicates."""

from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline

from core.admin import history
from core.admin.navigation import Menu, Section
from core.admin.panels import Panels
from core.refusals import Refusal
from domains.admin.forms import MergeForm
from domains.admin.records import SourcedAdmin
from domains.merging import merge
from domains.models import AssetAlias, LocationAlias, Named, RigAlias, SignalAlias, Vendor, VendorAlias, WellAlias

MAX_MERGED = 20


class AliasInline(TabularInline):
    fields = ["name"]
    extra = 0
    hide_title = True
    verbose_name = _("alias")
    verbose_name_plural = _("aliases")


class NamedAdmin(SourcedAdmin):
    actions: list[Any] = ["merge_selected", "delete_selected"]
    change_form_template = "admin/domains/named_page.html"
    panels = Panels()  # the boxes above its form

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if context["original"] and not context["is_popup"] and not context["errors"]:
            context["panels"] = self.panels.render(request, context["original"])
        return super().render_change_form(request, context, *args, **kwargs)

    def get_inlines(self, request: HttpRequest, obj: Any) -> list[Any]:
        return [type("AliasInline", (AliasInline,), {"model": self.model.alias_model()})] if obj else []

    def list_context(self, request: HttpRequest, changelist: Any) -> dict[str, Any]:
        prefetch_related_objects(changelist.result_list, "aliases")  # for this page only: an export streams its rows
        return super().list_context(request, changelist)

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return [*super().get_list_display(request), "other_names"]

    @admin.display(description=_("aliases"))
    def other_names(self, row: Any) -> str | None:
        return ", ".join(alias.name for alias in row.aliases.all()) or None

    @admin.action(permissions=["delete"], description=_("Merge the selected duplicates"))
    def merge_selected(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        rows: list[Named] = self.selection(request, queryset, "delete", MAX_MERGED)
        if len(rows) == 1:
            self.message_user(request, _("Select two or more to merge."), messages.WARNING)
        if len(rows) < 2:
            return None
        answer = self.confirm(
            request,
            title=_("Merge duplicates"),
            text=_("All records move to the one you keep, and the other names become its aliases."),
            button=_("Merge"),
            form=partial(MergeForm, rows=rows),
            about=self.values_of(rows),
        )
        if isinstance(answer, HttpResponse):
            return answer
        kept = next(row for row in rows if row.pk == answer.cleaned_data["keep"])
        duplicates = [row for row in rows if row is not kept]
        names = {"names": ", ".join(row.name for row in duplicates), "kept": kept.name}
        try:
            change = merge(kept, duplicates, request.user)
        except Refusal as refusal:
            self.message_user(request, _("Nothing was merged. %(reason)s") % {"reason": refusal}, messages.ERROR)
        else:
            self.log_rows(request, change, [(kept, [history.changed([(_("Merged"), names["names"], kept.name)])])])
            self.offer_undo(request, _("Merged %(names)s into %(kept)s.") % names, change)
        return None


class PlainNamedAdmin(NamedAdmin):
    """For a name that is not a subject of its own."""

    list_display = ["name"]
    search_fields = ["name", "aliases__name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [self.source_for(request)] if obj else []


@admin.register(Vendor)
class VendorAdmin(PlainNamedAdmin):
    menu = Menu(Section.SUPPLY, "storefront", 30)


class AliasAdmin(SourcedAdmin):
    list_display = ["name", "target"]
    list_select_related = autocomplete_fields = ["target"]
    search_fields = ["name", "target__name"]
    change_list_template = "admin/domains/alias_list.html"

    def list_context(self, request: HttpRequest, changelist: Any) -> dict[str, Any]:
        pages = [page for page in self.admin_site._registry.values() if isinstance(page, AliasAdmin)]
        allowed = [page.opts for page in pages if page.has_view_permission(request)]
        kinds = [(opts.get_field("target").related_model._meta.verbose_name_plural, opts) for opts in allowed]
        return {"kinds": kinds}


admin.site.register(WellAlias, AliasAdmin, menu=Menu(Section.WORDS, "label", 60, title=_("Aliases")))
admin.site.register([VendorAlias, LocationAlias, AssetAlias, RigAlias, SignalAlias], AliasAdmin)
