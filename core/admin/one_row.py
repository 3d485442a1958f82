"""Settings that are one row, and so have one page and no list."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.admin.base import GatedAdmin


class OneRowAdmin(GatedAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if not self.model.objects.exists():  # in bulk, since storing the defaults is no change to audit
            self.model.objects.bulk_create([self.model(pk=1)], ignore_conflicts=True)
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", 1)
