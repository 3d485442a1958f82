"""The sidebar, built from the registered pages that the user may open."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import escape
from django.utils.module_loading import import_string
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _


class Section(Enum):
    DATA = _("Files")
    OPERATIONS = _("Wells and production")
    SAFETY = _("HSSE")
    SUPPLY = _("Purchasing and maintenance")
    SENSORS = _("Sensors")
    OWN = _("Own tables")
    WORDS = _("Questions and words")
    SITE = _("Site")


@dataclass(frozen=True)
class Menu:
    """A page's place in the sidebar. The icon is the name of a Material Symbol."""

    section: Section
    icon: str
    position: int = 50
    badge: str = ""  # the dotted path of a function that takes the request, and returns a count to show
    title: Any = ""  # by default the model's name
    page: str = ""  # the name of its URL; by default the model's list


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    pages = [
        (menu, page.opts)
        for page in admin.site._registry.values()
        for menu in (getattr(page, "menu", None), *getattr(page, "more_menus", ()))
        if menu and page.has_view_or_change_permission(request)
    ]
    pages.sort(key=lambda pair: pair[0].position)
    top = [
        {"title": _("Overview"), "icon": "space_dashboard", "link": reverse("admin:index")},
        {"title": _("Ask a question"), "icon": "forum", "link": "/", "active": False},
        {"title": _("Reports"), "icon": "wb_twilight", "link": "/report"},
    ]
    groups: list[dict[str, Any]] = [{"items": top}]
    for section in Section:
        items = [
            {
                "title": escape(menu.title or capfirst(opts.verbose_name_plural)),  # the theme prints it as HTML
                "icon": menu.icon,
                "link": reverse(menu.page or f"admin:{opts.app_label}_{opts.model_name}_changelist"),
                **_badge(menu, request),
            }
            for menu, opts in pages
            if menu.section is section
        ]
        groups.append({"title": section.value, "items": items})
    return groups


def _badge(menu: Menu, request: HttpRequest) -> dict[str, Any]:
    count = import_string(menu.badge)(request) if menu.badge else None
    return {"badge": count} if count else {}
