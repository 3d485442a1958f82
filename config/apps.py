from typing import Any

from django.contrib import admin
from django.contrib.admin import sites
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from unfold.apps import BasicAppConfig
from unfold.sites import UnfoldAdminSite


class AdminSite(UnfoldAdminSite):
    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> Any:
        """Every page asks for this list, which takes long to make, and hardly any shows it."""
        make = super().get_app_list
        return SimpleLazyObject(lambda: make(request, app_label))


class ThemeConfig(BasicAppConfig):
    def ready(self) -> None:
        admin.site = sites.site = AdminSite()
