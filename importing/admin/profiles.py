import shlex
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from core.admin.base import GatedAdmin
from core.admin.navigation import Menu, Section
from domains.models import ImportProfile
from domains.models.imports import NEW_TABLE
from importing.kinds import all_kinds, importable_by
from importing.options import Options


def kind_label(name: str) -> str:
    if name == NEW_TABLE:
        return str(_("A new table"))
    kind = all_kinds().get(name)
    return capfirst(str(kind.label)) if kind else name


def as_command_line(options: dict[str, Any]) -> str:
    return shlex.join(Options(**options).as_arguments())


@admin.register(ImportProfile)
class ProfileAdmin(GatedAdmin):
    """Profiles are saved from an import. Here they are read and deleted, by whoever may import their kind."""

    menu = Menu(Section.DATA, "bookmark", 20)
    list_display = ["name", "records", "updated_at"]
    search_fields = ["name", "kind"]
    fields = ["name", "records", "saved_options", "updated_at"]
    readonly_fields = fields
    actions = None

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(importable_by(request.user))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is not None and obj.kind in importable_by(request.user)

    @admin.display(description=_("kind"), ordering="kind")
    def records(self, profile: ImportProfile) -> str:
        return kind_label(profile.kind)

    @admin.display(description=_("options"))
    def saved_options(self, profile: ImportProfile) -> str:
        return format_html('<code class="s-code">{}</code>', as_command_line(profile.options) or "–")
