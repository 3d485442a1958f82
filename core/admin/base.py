"""The class that every admin page is built on."""

from collections.abc import Callable
from copy import copy
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin import helpers
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import unquote
from django.contrib.admin.views.main import ORDER_VAR
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy, ngettext
from unfold.admin import ModelAdmin
from unfold.views import ChangeList

from core.access import closed_fields, is_site_wide_for, visible
from core.admin import history, stale
from core.admin.drilldown import date_links
from core.admin.navigation import Menu

_WRITING = {"change", "delete"}
_CHANGED_SINCE = gettext_lazy(
    "Nothing was done: these rows changed after you opened this page. Check them, and try again."
)


class GatedList(ChangeList):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        try:
            super().__init__(*args, **kwargs)
        except (ValueError, OverflowError) as error:  # a year or an id in the address that is out of range
            raise IncorrectLookupParameters from error

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        if not self.params.keys() - {ORDER_VAR}:  # or the heading offers to "show all" of a list that is whole
            self.full_result_count = self.result_count


class GatedAdmin(ModelAdmin):
    """Takes its rows from the access gate, keeps the old and new values of every edit, and saves no stale form."""

    menu: Menu | None = None
    change_list_template: Any = "admin/gated_list.html"
    object_history_template: Any = "admin/gated_history.html"
    change_form_before_template = "admin/parts/opened.html"
    list_per_page = 50
    list_fullwidth = True
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    warn_unsaved_form = True

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = visible(request.user, self.model)
        return rows.order_by(*ordering) if (ordering := self.get_ordering(request)) else rows

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> Any:
        return GatedList

    def lookup_allowed(self, lookup: str, value: str, request: Any) -> bool:
        closed = [name for field in closed_fields(request.user, self.model) for name in (field.name, field.attname)]
        return lookup.partition("__")[0] not in closed and super().lookup_allowed(lookup, value, request)

    def view_only_rows(self, request: HttpRequest) -> QuerySet | None:
        """Rows that this user sees but may not change or delete, whatever their permissions. Bulk actions skip them."""
        return None

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_view_permission(request, obj) and not is_site_wide_for(request.user, "view", self.model)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not is_site_wide_for(request.user, "add", self.model)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not self._is_view_only(request, "change", obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not self._is_view_only(request, "delete", obj)

    def _is_view_only(self, request: HttpRequest, action: str, obj: Any) -> bool:
        if is_site_wide_for(request.user, action, self.model):
            return True
        rows = None if obj is None else self.view_only_rows(request)
        return rows is not None and rows.filter(pk=obj.pk).exists()

    def response_action(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        view_only = self.view_only_rows(request)
        actions = self.get_actions(request)
        chosen = [actions[name][0] for name in request.POST.getlist("action") if name in actions]
        if view_only is None or not any(_WRITING & set(getattr(a, "allowed_permissions", ())) for a in chosen):
            return super().response_action(request, queryset)
        # As a list: MySQL cannot update a table through a subquery on itself.
        kept = list(view_only.values_list("pk", flat=True))
        skipped = queryset.filter(pk__in=kept)
        if request.POST.get("select_across") != "1":
            ticked = set(request.POST.getlist(helpers.ACTION_CHECKBOX_NAME))
            skipped = skipped.filter(pk__in=[pk for pk in kept if str(pk) in ticked])
        if count := skipped.count():
            text = ngettext(
                "%d row is left out: you may only view it.", "%d rows are left out: you may only view them.", count
            )
            self.message_user(request, text % count, messages.WARNING)
        return super().response_action(request, queryset.exclude(pk__in=kept))

    def confirm(
        self,
        request: HttpRequest,
        *,
        title: str | Promise,
        text: str | Promise,
        button: str | Promise,
        form: Callable[[Any], forms.Form] = forms.Form,
        danger: bool = False,
        about: object = None,
    ) -> forms.Form | HttpResponse:
        """Ask before a bulk action. Returns the page to show, or the valid form once the user has agreed.

        `about` is the values that the user agrees to change. If its `repr` differs by then, the page asks again.
        """
        answered = form(request.POST if "confirmed" in request.POST else None)
        mark = stale.mark(about)
        if answered.is_valid() and request.POST.get(stale.OPENED, mark) != mark:
            answered.add_error(None, str(_CHANGED_SINCE))
        if answered.is_valid():
            return answered
        kept = ("action", "select_across", helpers.ACTION_CHECKBOX_NAME)
        context = {
            **self.admin_site.each_context(request),
            **{"opts": self.opts, "title": title, "text": text, "button": button, "form": answered},
            "variant": "danger" if danger else "primary",
            "opened": mark,
            "selection": [(name, value) for name in kept for value in request.POST.getlist(name)],
        }
        return TemplateResponse(request, "admin/confirm_action.html", context)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> Any:
        arguments = (object_id, form_url, extra_context)
        if object_id is None or request.method != "POST" or stale.OPENED not in request.POST:
            return self._form_page(request, *arguments)[0]
        with transaction.atomic():
            row = self.get_object(request, unquote(object_id))
            if row is None or not self.has_change_permission(request, row):
                return super().changeform_view(request, *arguments)
            self.model._base_manager.select_for_update().filter(pk=row.pk).first()  # two saves take turns
            reopening = copy(request)
            reopening.method, reopening.POST = "GET", QueryDict()
            page, form = self._form_page(reopening, *arguments)
            opened = stale.parse(request.POST[stale.OPENED])
            if form and (changes := form.changes_since(opened)):
                form.keep_typed(opened, request.POST)
                page.context_data["changed_since"] = changes
                return page
            return self._form_page(request, *arguments)[0]

    def _form_page(self, request: HttpRequest, *arguments: Any) -> tuple[Any, stale.OpenForm | None]:
        page = super().changeform_view(request, *arguments)
        context = getattr(page, "context_data", None) or {}
        if "adminform" not in context or not (context["change"] and context["has_change_permission"]):
            return page, None
        if request.method == "POST":
            context["opened"] = request.POST.get(stale.OPENED)
            return page, None
        form = stale.OpenForm(context)
        context["opened"] = str(form)
        return page, form

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        if request.method != "POST" or stale.OPENED not in request.POST:
            return super().delete_view(request, object_id, extra_context)
        with transaction.atomic():
            if (row := self.get_object(request, unquote(object_id))) and self.has_delete_permission(request, row):
                row = self.model._base_manager.select_for_update().filter(pk=row.pk).first()
                if row and request.POST[stale.OPENED] != self._deletion_mark(request, row):
                    self.message_user(request, _CHANGED_SINCE, messages.ERROR)
                    return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", row.pk)
            return super().delete_view(request, object_id, extra_context)

    def render_delete_form(self, request: HttpRequest, context: dict[str, Any]) -> Any:
        return super().render_delete_form(
            request, context | {"opened": self._deletion_mark(request, context["object"])}
        )

    def _deletion_mark(self, request: HttpRequest, row: Any) -> str:
        """Of the row's values, and of how many others would go with it."""
        counts = self.get_deleted_objects([row], request)[1]
        return stale.mark([[getattr(row, field.attname) for field in self.opts.concrete_fields], [*counts.values()]])

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        response = super().changelist_view(request, extra_context)
        if changelist := (getattr(response, "context_data", None) or {}).get("cl"):
            response.context_data.update(self.list_context(request, changelist))
        return response

    def list_context(self, request: HttpRequest, changelist: Any) -> dict[str, Any]:
        """What the list's template shows beside the rows."""
        if not self.date_hierarchy:
            return {}
        return {"date_links": date_links(changelist, *self.date_span(changelist.queryset))}

    def date_span(self, rows: QuerySet) -> tuple[Any, Any]:
        """The first and last value of the drill-down's field. Two queries, since each then needs one index seek."""
        values = rows.filter(**{f"{self.date_hierarchy}__isnull": False}).values_list(self.date_hierarchy, flat=True)
        return values.order_by(self.date_hierarchy).first(), values.order_by(f"-{self.date_hierarchy}").first()

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        message = super().construct_change_message(request, form, formsets, add)
        if not add and form.changed_data:
            message[0]["changed"]["values"] = history.edited_values(form)
        return message

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        response = super().history_view(request, object_id, extra_context)
        if context := getattr(response, "context_data", None):
            context["entries"] = [(entry, history.described(entry, request.user)) for entry in context["action_list"]]
        return response


class ReadOnlyAdmin(GatedAdmin):
    """For rows that only the program writes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
