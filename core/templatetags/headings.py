from typing import Any

from django import template
from django.http import HttpRequest
from django.utils.translation import gettext as _

register = template.Library()


@register.simple_tag
def trail(request: HttpRequest, parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The theme's heading in the sidebar's words. It would begin with a Django app, which staff see nowhere else."""
    match = request.resolver_match
    if match is None or len(parts) < 2 or match.url_name == "app_list":
        return parts
    _app, page, *row = parts
    menu = getattr(getattr(match.func, "model_admin", None), "menu", None)
    if menu and menu.title:
        page = {**page, "title": menu.title}
    if (match.url_name or "").endswith("_add"):
        return [page, {"title": _("New")}]
    is_only_row = row and str(row[0]["title"]).casefold() == str(page["title"]).casefold()  # the site's settings
    return row if is_only_row else [page, *row]
