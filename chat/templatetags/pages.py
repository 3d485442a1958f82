from typing import Any

from django import template
from django.templatetags.static import static
from django.utils.html import format_html

from chat.pages.history import listing
from chat.pages.requests import page_lang
from core import formats
from core.models import SiteSettings
from core.signin import passwords

register = template.Library()
register.filter("uses_a_password", passwords.are_allowed)


@register.simple_tag
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("sumur/icons.svg"), name
    )


@register.simple_tag
def named(label: str) -> str:
    """The attributes that name a control which shows only an icon."""
    return format_html('aria-label="{0}" title="{0}"', label)


@register.filter
def figure(value: float) -> str:
    return formats.number(value, page_lang())


@register.filter
def rounded(value: float) -> str:
    """For a glance: whole from a thousand up."""
    return formats.number(round(value) if abs(value) >= 1000 else value, page_lang(), digits=4)


@register.filter
def unit(symbol: str) -> str:
    return symbol.replace("m3", "m³")


@register.simple_tag
def site_is_demo() -> bool:
    return SiteSettings.current().is_demo


@register.inclusion_tag("parts/history.html", takes_context=True)
def history(context: template.Context) -> dict[str, Any]:
    return listing(context["request"], context["request"].path)
