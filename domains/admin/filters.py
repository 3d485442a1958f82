"""A list's filters, derived from its subject."""

from collections.abc import Collection
from datetime import date, timedelta
from typing import Any

from django.contrib import messages
from django.contrib.admin.views.main import ERROR_FLAG
from django.db.models import DateTimeField, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.contrib.filters.admin import AutocompleteSelectFilter, DropdownFilter, RangeDateFilter

from core.access import can
from core.admin.base import GatedList
from core.refusals import Refusal
from domains import query
from domains.admin.columns import caller_of, label
from domains.catalog import Field, Kind, Subject
from domains.query.scope import Scope
from domains.query.spec import midnight

ROWS = "rows"
MAX_CHOICES = 300


class RecordList(GatedList):
    """Honours `?rows=<token>`, the link from an answer to the records behind it."""

    def get_filters_params(self, params: Any = None) -> dict[str, Any]:
        return {name: value for name, value in super().get_filters_params(params).items() if name != ROWS}

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet:
        rows = super().get_queryset(request, exclude_parameters)
        if fault := self._unapplied(request):
            messages.error(request, fault)
            return rows.none()
        if ROWS not in request.GET:
            return rows
        if not hasattr(self, "behind"):  # an action asks a second time
            try:
                self.behind = query.records_behind(request.GET[ROWS], caller_of(request).user, self.model)
            except Refusal as refusal:
                messages.error(request, str(refusal))
                self.behind = rows.none()
        return rows.filter(pk__in=self.behind.order_by().values("pk"))

    def apply_select_related(self, rows: QuerySet) -> QuerySet:
        """Names are fetched apart. With a join, MySQL starts from the few wells and then sorts all their rows."""
        return rows

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        self.result_list: Any = self.result_list.prefetch_related(*self.list_select_related)

    def _unapplied(self, request: HttpRequest) -> str:
        """Why the address asks for something that the list would not apply. Django would show every row."""
        if ERROR_FLAG in request.GET:
            return gettext("A filter in the address could not be read, so no rows are shown. Choose it again.")
        if twice := next((name for name, values in request.GET.lists() if len(set(values)) > 1), ""):
            return gettext("The address gives “%(name)s” twice. A filter takes one value.") % {"name": twice}
        if self.query and not self.search_fields:
            return gettext("This list cannot be searched. Use its filters.")
        return ""


class DaysFilter(RangeDateFilter):
    """Whole local days, both included. The theme's own ignores a date that it cannot read, and so shows every row."""

    def queryset(self, request: HttpRequest, rows: QuerySet) -> QuerySet:
        for end, lookup, days_after in (("from", "gte", 0), ("to", "lt", 1)):
            if typed := self.used_parameters.get(f"{self.field_path}_{end}"):
                try:
                    day = date.fromisoformat(typed.strip()) + timedelta(days=days_after)
                except (ValueError, OverflowError):
                    messages.error(request, _("“%(typed)s” is not a date. Type it as 2025-09-03.") % {"typed": typed})
                    return rows.none()
                edge = midnight(day) if isinstance(self.field, DateTimeField) else day
                rows = rows.filter(Q((f"{self.field_path}__{lookup}", edge)))
        return rows


def filters_for(subject: Subject, hidden: Collection[str] = ()) -> list[Any]:
    filters: list[Any] = []
    fields = [f for f in subject.fields if f.name not in hidden]
    if rules := [f.name for f in fields if f.kind == Kind.FLAG]:
        filters.append(_rule_filter(subject, rules))
    for f in fields:
        if f.kind == Kind.NAME and f.attr != "name":
            filters.append((f.attr, AutocompleteSelectFilter))
        elif f.kind == Kind.CATEGORY and not f.compute and f.name not in ("wo_id", "well_type", "well_status"):
            filters.append(_category_filter(subject, f))
    dates = [f for f in fields if f.is_time and f.is_stored and f.name != "end_time"]
    return filters + [(f.attr, DaysFilter) for f in dates]


def _category_filter(subject: Subject, field: Field) -> type[DropdownFilter]:
    class CategoryFilter(DropdownFilter):
        title = label(subject, field.name, capital=False)
        parameter_name = field.name

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            may_read = can(request.user, "view", subject.model)  # the right to change is enough for the list
            used = Scope(subject, caller_of(request)).values(field.name) if may_read else []
            # A filter with no choices is dropped, and would then narrow nothing.
            return [(word, word) for word in dict.fromkeys([*used[:MAX_CHOICES], self.value()]) if word]

        def queryset(self, request: HttpRequest, rows: QuerySet) -> QuerySet:
            return rows.filter(Q((field.attr, self.value()))) if self.value() else rows

    return CategoryFilter


def _rule_filter(subject: Subject, rules: list[str]) -> type[DropdownFilter]:
    """Rules such as "late" and "recordable", decided by the engine that answers questions."""

    class RuleFilter(DropdownFilter):
        title = _("rule")
        parameter_name = "rule"

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(name, label(subject, name)) for name in rules]

        def queryset(self, request: HttpRequest, rows: QuerySet) -> QuerySet:
            if not self.value():
                return rows
            if self.value() not in rules:
                return rows.none()
            asked = query.Query(subject=subject.name, filters=[query.Filter(field=self.value(), values=[True])])
            try:
                matching = query.records(asked, caller_of(request))
            except Refusal as refusal:
                messages.warning(request, str(refusal))
                return rows.none()
            return rows.filter(pk__in=matching.order_by().values("pk"))

    return RuleFilter
