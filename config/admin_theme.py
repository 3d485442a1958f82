"""How the admin looks."""

from typing import Any

from django.templatetags.static import static
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "Sumur",
    "SITE_HEADER": "Sumur",
    "SITE_SUBHEADER": _("Records and documents"),
    "SITE_ICON": lambda request: static("sumur/logo.svg"),
    "SHOW_VIEW_ON_SITE": False,
    "SHOW_LANGUAGES": True,
    "LANGUAGES": {"action": reverse_lazy("chat:language")},
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": lambda request: static("sumur/logo.svg")}],
    "ENVIRONMENT": "core.admin.site.demo_label",
    "DASHBOARD_CALLBACK": "core.admin.panels.home",
    "SIDEBAR": {"navigation": "core.admin.navigation.sidebar"},
    "STYLES": [lambda request: static("admin/sumur.css")],
    "COLORS": {
        "primary": {
            "50": "#f0fdfa",
            "100": "#ccfbf1",
            "200": "#99f6e4",
            "300": "#5eead4",
            "400": "#2dd4bf",
            "500": "#14b8a6",
            "600": "#0f766e",
            "700": "#115e59",
            "800": "#134e4a",
            "900": "#0b3b38",
            "950": "#042f2e",
        }
    },
}
