"""A group's page, with the oil and gas fields that it is limited to and the columns that are hidden from it."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminSelectWidget, UnfoldBooleanWidget

from core.admin import accounts
from core.limits import Limit
from core.models import User
from domains.admin.columns import language
from domains.catalog import SUBJECTS
from domains.limits.columns import reference_to
from domains.limits.setting import columns_of, copy_limit, limit_of, paths_of, set_limit
from domains.limits.territory import fields_in_use, held_back

_OF_THE_LIMIT = ["oil_fields", "unassigned", "accepts_merged", "hidden"]


class GroupForm(forms.ModelForm):
    like = forms.ModelChoiceField(
        Group.objects.order_by("name"),
        label=_("Add the rights of"),
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text=_("They are copied once, when you save. A new group starts with that group's limit too."),
    )
    oil_fields = forms.MultipleChoiceField(
        label=_("Only these fields"),
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=_("With none ticked, it sees every field."),
    )
    unassigned = forms.BooleanField(
        label=_("Also the rows and documents of no field"), required=False, widget=UnfoldBooleanWidget
    )
    accepts_merged = forms.BooleanField(
        label=_("Take the fields as they are today"), required=False, widget=UnfoldBooleanWidget
    )
    hidden = forms.MultipleChoiceField(
        label=_("Hidden columns"),
        required=False,
        widget=FilteredSelectMultiple(_("columns"), is_stacked=False),
        help_text=_("Whatever is computed from them is hidden too. Hiding a computed column leaves its parts in view."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        limit, entries = limit_of(self.instance), dict[str, Any](self.fields)
        self.initial.update(oil_fields=limit.fields, unassigned=limit.unassigned, hidden=limit.hidden)
        in_use = fields_in_use()
        # What is gone stays on offer, or saving the page would lift that part of the limit.
        gone = [(name, _("%(field)s (no well is in it now)") % {"field": name}) for name in limit.fields]
        entries["oil_fields"].choices = list((dict(gone) | {name: name for name in in_use}).items())
        entries["hidden"].choices = _columns(limit.hidden)
        if former := limit.fields and held_back(Limit.of(limit)):
            text = _(
                "Merged, renamed or emptied since the limit was set, and held back until you tick this: %(fields)s."
            )
            entries["accepts_merged"].help_text = text % {"fields": ", ".join(sorted(former))}

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if like := given.get("like"):
            given["permissions"] = list({*given.get("permissions", ()), *like.permissions.all()})
            if not self.instance.pk:
                limit = limit_of(like)
                given["hidden"] = [*given.get("hidden", ()), *limit.hidden]
                if given.get("oil_fields") == []:
                    given["oil_fields"], given["unassigned"] = limit.fields, given["unassigned"] or limit.unassigned
        if (given.get("oil_fields") or given.get("hidden")) and not given.get("permissions"):
            text = _("A limit holds for this group's own rights, and takes nothing from other groups. Give it some.")
            self.add_error("like", text)


def _columns(stored: list[str]) -> list[tuple[str, str]]:
    """A stored reference keeps the name that its column had then."""
    lang, kept = language(), {paths_of([reference])[0]: reference for reference in stored}
    choices = {reference: path for path, reference in kept.items()} | {r: r for r in stored if r not in kept.values()}
    for subject in SUBJECTS.values():
        for each in columns_of(subject):
            reference = kept.get(f"{subject.name}.{each.name}", reference_to(subject, each))
            choices[reference] = f"{capfirst(subject.label(lang))}: {subject.label(lang, each.name)}"
    return sorted(choices.items(), key=lambda choice: choice[1])


admin.site.unregister(Group)


@admin.register(Group)
class GroupAdmin(accounts.GroupAdmin):
    form = GroupForm
    list_display = [*accounts.GroupAdmin.list_display, "oil_fields", "hidden"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("limit")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        may_edit = self.has_change_permission(request, obj) if obj else True
        limit = limit_of(obj or Group())
        is_held = may_edit and limit.fields and held_back(Limit.of(limit))
        entries = [name for name in _OF_THE_LIMIT if name != "accepts_merged" or is_held]
        return [(None, {"fields": ["name", *["like"] * may_edit, "permissions"]}), (_("Limits"), {"fields": entries})]

    def save_model(self, request: HttpRequest, obj: Group, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        given = form.cleaned_data
        if given["like"] and not change:
            copy_limit(given["like"], obj)
        set_limit(obj, given["oil_fields"], given["unassigned"], given["hidden"], given["accepts_merged"])

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """A member's own permissions would lose their limit, and reach every field."""
        *found, protected = super().get_deleted_objects(objs, request)
        limited = [group for group in objs if limit_of(group).pk]
        members = User.objects.filter(groups__in=limited, is_active=True).exclude(user_permissions=None).distinct()
        text = _("The permissions given directly to %(user)s, which this group limits")
        return *found, [*protected, *(text % {"user": member} for member in members)]

    @admin.display(description=_("only these fields"))
    def oil_fields(self, group: Any) -> str | None:
        return ", ".join(group.limit.fields) or None if hasattr(group, "limit") else None

    @admin.display(description=_("also the rows and documents of no field"), boolean=True)
    def unassigned(self, group: Any) -> bool:
        return hasattr(group, "limit") and group.limit.unassigned

    @admin.display(description=_("hidden columns"))
    def hidden(self, group: Any) -> str | None:
        return ", ".join(paths_of(group.limit.hidden)) or None if hasattr(group, "limit") else None
