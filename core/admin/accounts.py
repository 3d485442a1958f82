"""Users, groups and API tokens."""

import hashlib
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import LogEntry
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext, pgettext_lazy
from unfold.decorators import display
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from core import tokens
from core.admin import history
from core.admin.base import GatedAdmin
from core.admin.navigation import Menu, Section
from core.models import ApiToken, SignInRules, User
from core.signin import identities, second_factors

admin.site.unregister(Group)


RIGHTS = {
    "view": pgettext_lazy("permission", "view"),
    "add": pgettext_lazy("permission", "add"),
    "change": pgettext_lazy("permission", "change"),
    "delete": pgettext_lazy("permission", "delete"),
}


class PermissionsField(forms.ModelMultipleChoiceField):
    """The rights to the admin's pages, in the reader's language. Rights to other tables have no effect."""

    def __init__(self, queryset: QuerySet, **kwargs: Any) -> None:
        pages = admin.site._registry
        pageless = (model for page in pages.values() for model in getattr(page, "models_without_pages", ()))
        kinds = ContentType.objects.get_for_models(*pages, *pageless, for_concrete_models=False)
        self.models = {kind.pk: model for model, kind in kinds.items()}
        super().__init__(queryset.filter(content_type__in=self.models).select_related("content_type"), **kwargs)

    def label_from_instance(self, permission: Any) -> str:
        model = self.models[permission.content_type_id]
        right = RIGHTS.get(permission.codename.partition("_")[0], permission.name)
        rows = _("Edits by hand") if model is LogEntry else capfirst(model._meta.verbose_name_plural)
        return f"{rows}: {right}"


class NewUserForm(UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["usable_password"].label = _("Password sign-in")
        # Django's own text offers single sign-on and LDAP.
        self.fields["usable_password"].help_text = _("Disable it for a script that uses only an API token.")


class SetPasswordForm(AdminPasswordChangeForm):
    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("usable_password") == "false" and self.user.pk == SignInRules.current().rescue_id:
            raise forms.ValidationError(_("The rescue administrator cannot do without a password."))
        return super().clean()


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, GatedAdmin):
    menu = Menu(Section.SITE, "person", 10)
    form = UserChangeForm
    add_form = NewUserForm
    change_password_form = SetPasswordForm
    list_display = ["username", "email", "group_names", "way_in", "is_active", "is_staff", "is_superuser", "last_login"]
    filter_horizontal = ["user_permissions"]
    actions = ["disable_selected", "reset_second_factors"]
    add_fieldsets = [
        (None, {"fields": ["username", "email", "usable_password", "password1", "password2"]}),
        (_("Access"), {"fields": ["groups", "is_staff"]}),
    ]
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email", "last_login"]}),
        (_("Access"), {"fields": ["is_active", "groups", "is_staff", "is_superuser"]}),
        (_("Permissions beyond the groups'"), {"fields": ["user_permissions"], "classes": ["collapse"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("identity", "second_factor").prefetch_related("groups")

    def view_only_rows(self, request: HttpRequest) -> QuerySet | None:
        return None if request.user.is_superuser else User.objects.filter(is_superuser=True)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Only an administrator hands out rights, and nobody locks out themselves or the rescue administrator."""
        fixed = ["view_as", "last_login"]
        if not request.user.is_superuser:
            fixed += ["groups", "is_superuser", "user_permissions"]
            if obj:  # reports and alerts go to the address, with their owner's rights
                fixed += ["username", "email", "is_staff", *["is_active"] * (not obj.is_active)]
        elif obj and identities.of(obj):
            fixed.append("groups")  # they follow the provider
        is_needed = obj and obj.pk in (request.user.pk, SignInRules.current().rescue_id)
        return [*fixed, "is_active", "is_staff", "is_superuser"] if is_needed else fixed

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        """Whoever sets an account's password has its rights."""
        if not request.user.is_superuser:
            raise PermissionDenied
        return super().user_change_password(request, id, form_url)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Deleting a user would delete the history of their edits. Disable them instead."""
        return False

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"is_staff": True}  # an answer links to its records in the admin

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "groups":
            return db_field.formfield(widget=UnfoldAdminCheckboxSelectMultipleWidget)
        return super().formfield_for_manytomany(db_field, request, form_class=PermissionsField, **kwargs)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "is_active" in form.changed_data and not obj.is_active:
            tokens.end_access(obj)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        parts = super().get_fieldsets(request, obj)
        if not request.user.is_superuser:
            return [(title, {**of, "fields": [f for f in of["fields"] if f != "password"]}) for title, of in parts]
        may_view_as = obj and obj.is_active and obj != request.user
        return [*parts, *[(None, {"fields": ["view_as"]})] * bool(may_view_as)]

    @admin.display(description=_("What they see"))
    def view_as(self, user: User) -> str:
        url = reverse("chat:view_as", args=[user.pk])
        return format_html('<a class="s-link" href="{}">{}</a>', url, _("See the site as this user…"))

    @admin.display(description=_("groups"))
    def group_names(self, user: User) -> str | None:
        return ", ".join(sorted(group.name for group in user.groups.all())) or None

    @admin.display(description=_("signs in with"))
    def way_in(self, user: User) -> Any:
        if identities.of(user):
            return _("single sign-on")
        if hasattr(user, "second_factor"):
            return _("password and second factor")
        return _("password") if user.has_usable_password() else None

    def has_reset_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    @admin.action(permissions=["reset"], description=_("Reset the second factor of the selected users"))
    def reset_second_factors(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        users = list(queryset.exclude(second_factor=None).exclude(pk=request.user.pk))
        if not users:
            self.message_user(request, _("No other selected user has a second factor."), messages.WARNING)
            return None
        text = _("%(users)s will be signed out, and will then need only the password to get in.")
        names = ", ".join(map(str, users))
        title = _("Reset the second factor")
        agreed = self.confirm(request, title=title, text=text % {"users": names}, button=title, about=names)
        if isinstance(agreed, HttpResponse):
            return agreed
        for user in users:
            second_factors.remove(user)
        self.message_user(request, _("The second factor is reset for %(users)s.") % {"users": names})
        return None

    @admin.action(permissions=["change"], description=_("Disable the selected users"))
    def disable_selected(self, request: HttpRequest, queryset: QuerySet) -> None:
        if queryset.filter(pk=request.user.pk).exists():
            self.message_user(request, _("You cannot disable yourself."), messages.WARNING)
        rescue = SignInRules.current().rescue_id or 0
        if queryset.filter(pk=rescue).exists():
            self.message_user(request, _("The rescue administrator cannot be disabled."), messages.WARNING)
        users = list(queryset.filter(is_active=True).exclude(pk__in=[request.user.pk, rescue]))
        for user in users:
            user.is_active = False
            user.save(update_fields=["is_active"])
            tokens.end_access(user)
            self.log_change(request, user, history.change_message("active", "True", "False"))
        text = ngettext("%d user is disabled and signed out.", "%d users are disabled and signed out.", len(users))
        self.message_user(request, text % len(users))


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, GatedAdmin):
    menu = Menu(Section.SITE, "group", 20)
    list_display = ["name", "members"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).annotate(member_count=Count("user", filter=Q(user__is_active=True)))

    def view_only_rows(self, request: HttpRequest) -> QuerySet | None:
        """Nobody widens their own rights. While groups are matched by name, a new name could make any theirs."""
        if request.user.is_superuser:
            return None
        groups = Group.objects.all()
        return groups if identities.matches_by_name() else groups.filter(user=request.user.pk)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser or (super().has_add_permission(request) and not identities.matches_by_name())

    def formfield_for_manytomany(self, db_field: Any, request: Any = None, **kwargs: Any) -> Any:
        return super().formfield_for_manytomany(db_field, request, form_class=PermissionsField, **kwargs)

    @admin.display(description=_("active members"), ordering="member_count")
    def members(self, group: Any) -> int:
        return group.member_count


class TokenForm(forms.ModelForm):
    def clean_expires_at(self) -> Any:
        expires = self.cleaned_data["expires_at"]
        if expires and expires <= timezone.now():
            raise forms.ValidationError(_("Choose a time in the future."))
        return expires

    @property
    def mark(self) -> str:
        """Tells a form that is sent again from a new one: Django masks the CSRF token afresh for each page."""
        sent = [self.data.get(name) for name in ("csrfmiddlewaretoken", "user", "label")]
        return hashlib.sha256(repr(sent).encode()).hexdigest()

    def clean(self) -> None:
        super().clean()
        if user := self.cleaned_data.get("user"):
            User.objects.select_for_update().get(pk=user.pk)  # the two halves of a double click take turns
            if made := user.tokens.filter(form_mark=self.mark).first():
                text = _(
                    "This form has already made the token %(token)s, which cannot be shown again. "
                    "If you did not copy it, revoke it. Saving now makes another."
                )
                raise forms.ValidationError(text % {"token": made})


@admin.register(ApiToken)
class ApiTokenAdmin(GatedAdmin):
    menu = Menu(Section.SITE, "key", 30)
    form = TokenForm
    list_display = ["__str__", "user", "label", "state", "created_at", "expires_at", "last_used_at"]
    list_select_related = ["user"]
    search_fields = ["user__username", "label", "prefix"]
    actions = ["revoke_selected"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        if obj:
            return ["label", *self.get_readonly_fields(request, obj)]
        return ["user", "label", "expires_at", *(["acts_for_people"] if request.user.is_superuser else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fixed = ["user", "prefix", "acts_for_people", "created_at", "expires_at", "last_used_at", "revoked_at"]
        return fixed if obj else []

    def view_only_rows(self, request: HttpRequest) -> QuerySet | None:
        return None if request.user.is_superuser else ApiToken.objects.exclude(user=request.user.pk)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # a revoked token stays on record

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        """A token has its user's rights, so only an administrator makes one for somebody else."""
        users = User.objects.filter(is_active=True)
        allowed = users if request.user.is_superuser else users.filter(username=request.user.get_username())
        return super().formfield_for_foreignkey(db_field, request, queryset=allowed, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["label"])
            return
        issued, obj.secret = tokens.issue_token(
            obj.user, obj.label, obj.expires_at, form_mark=form.mark, acts_for_people=obj.acts_for_people
        )
        obj.pk, obj.prefix = issued.pk, issued.prefix

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        """A page, not a message: messages pass through a cookie."""
        context = {**self.admin_site.each_context(request), "opts": self.opts, "title": _("New token"), "token": obj}
        return TemplateResponse(request, "admin/core/new_token.html", context)

    @display(description=_("state"), label={"live": "success", "revoked": "danger", "expired": "warning"})
    def state(self, token: ApiToken) -> tuple[str, Any]:
        if token.revoked_at:
            return "revoked", _("revoked")
        if token.expires_at and token.expires_at <= timezone.now():
            return "expired", _("expired")
        return "live", _("active")

    @admin.action(permissions=["change"], description=_("Revoke the selected tokens"))
    def revoke_selected(self, request: HttpRequest, queryset: QuerySet) -> None:
        live = tokens.revoke(queryset)
        for token in live:
            self.log_change(request, token, _("Revoked."))
        self.message_user(request, ngettext("Revoked %d token.", "Revoked %d tokens.", len(live)) % len(live))
