"""The site's settings."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from core import llm, model_check
from core.admin.navigation import Menu, Section
from core.admin.one_row import OneRowAdmin
from core.models import SiteSettings


def demo_label(request: HttpRequest) -> list[Any] | None:
    return [_("Demo data"), "warning"] if SiteSettings.current().is_demo else None


def _models() -> list[str]:
    return [name for name in (settings.OPENAI_MODEL * llm.is_configured(), settings.OPENAI_EMBED_MODEL) if name]


@admin.register(SiteSettings)
class SiteSettingsAdmin(OneRowAdmin):
    menu = Menu(Section.SITE, "settings", 70)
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
        (_("Language model"), {"fields": ["language_model"]}),
        (_("Audit log"), {"fields": ["audit_days"]}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Whoever may shorten the audit log's life may erase their own tracks."""
        return ["time_zone", "language_model", *([] if request.user.is_superuser else ["audit_days"])]

    def get_urls(self) -> list[Any]:
        return [path("model/", self.admin_site.admin_view(self.test_model), name="test_model"), *super().get_urls()]

    def test_model(self, request: HttpRequest) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        context = {
            **self.admin_site.each_context(request),
            "title": _("Language model"),
            "models": _models(),
            "findings": list(model_check.findings()) if request.method == "POST" else [],
        }
        return TemplateResponse(request, "admin/core/model_test.html", context)

    @admin.display(description=_("model"))
    def language_model(self, site: SiteSettings) -> str:
        link = '{} · <a class="s-link" href="{}">{}</a>'
        return format_html(link, ", ".join(_models()) or _("none"), reverse("admin:test_model"), _("Test the model"))

    @admin.display(description=_("time zone"))
    def time_zone(self, site: SiteSettings) -> str:
        return _("%(zone)s (change it with the TIME_ZONE setting)") % {"zone": settings.TIME_ZONE}
