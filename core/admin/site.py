"""The site's settings: one row, so one page and no list."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from core.admin.base import GatedAdmin
from core.admin.navigation import Menu, Section
from core.models import SiteSettings


def demo_label(request: HttpRequest) -> list[Any] | None:
    return [_("Demo data"), "warning"] if SiteSettings.current().is_demo else None


@admin.register(SiteSettings)
class SiteSettingsAdmin(GatedAdmin):
    menu = Menu(Section.SITE, "settings", 70)
    readonly_fields = ["time_zone"]
    fieldsets = [
        (None, {"fields": ["company_name", "currency", "day_first", "time_zone", "production_day_start"]}),
        (
            _("Units"),
            {
                "fields": ["liquid_unit", "gas_unit", "pressure_unit", "length_unit"],
                "description": _("Figures keep the unit that they were imported in. These apply where rows differ."),
            },
        ),
        (_("Reports"), {"fields": ["weekly_report_day", "monthly_report_day"]}),
        (_("Audit log"), {"fields": ["audit_days"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        site, _created = SiteSettings.objects.get_or_create(pk=1)
        return redirect("admin:core_sitesettings_change", site.pk)

    @admin.display(description=_("time zone"))
    def time_zone(self, site: SiteSettings) -> str:
        return _("%(zone)s (change it with the TIME_ZONE setting)") % {"zone": settings.TIME_ZONE}
