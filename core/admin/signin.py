"""The sign-in rules, and the links from the provider's people and groups, and from bots' users, to this site's."""

from typing import Any

from allauth.account.admin import EmailAddress
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from core.admin.base import GatedAdmin
from core.admin.navigation import Menu, Section
from core.admin.one_row import OneRowAdmin
from core.models import BotUser, GroupMapping, Identity, SignInRules, User
from core.signin import identities, rules

admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])  # allauth's tables stay empty


@admin.register(SignInRules)
class SignInRulesAdmin(OneRowAdmin):
    menu = Menu(Section.SITE, "lock", 32)
    readonly_fields = ["provider"]
    fieldsets = [
        (_("Passwords"), {"fields": ["passwords", "rescue", "second_factor"]}),
        (_("Single sign-on"), {"fields": ["provider", "groups_by_name", "session_hours", "lapse_days"]}),
    ]

    def save_model(self, request: HttpRequest, obj: SignInRules, form: Any, change: bool) -> None:
        rules.adopt(obj)

    @admin.display(description=_("provider"))
    def provider(self, row: SignInRules) -> Any:
        return settings.OIDC_ISSUER or _("none (set it with the OIDC_ISSUER setting)")


@admin.register(GroupMapping)
class GroupMappingAdmin(GatedAdmin):
    """A change applies at once, to the values that each person had at their last sign-in."""

    menu = Menu(Section.SITE, "conversion_path", 34)  # also with no provider yet, so that nobody gets in first
    list_display = ["value", "group"]
    list_select_related = ["group"]
    search_fields = ["value", "group__name"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        # Whoever starts to say which values count does not expect a provider's group to get in by its name alone.
        if not change and SignInRules.current().groups_by_name and GroupMapping.objects.count() == 1:
            kept = rules.end_matching_by_name()
            self.message_user(request, _("From now on only mapped values give groups."), messages.WARNING)
            if kept:
                text = _("These were in use by their names, and are now mapped. Delete any that should not be: %s.")
                self.message_user(request, text % ", ".join(map(str, kept)), messages.WARNING)
        identities.regroup_all()

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        super().delete_model(request, obj)
        identities.regroup_all()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        super().delete_queryset(request, queryset)
        identities.regroup_all()


class IdentityForm(forms.ModelForm):
    def clean_subject(self) -> str:
        subject = self.cleaned_data["subject"]
        if (other := identities.named_by({"sub": subject})) and other.pk != self.instance.pk:
            text = _("This subject is linked to %(user)s. Open that identity, and change its user.")
            raise forms.ValidationError(text % {"user": other.user})
        return subject


@admin.register(Identity)
class IdentityAdmin(GatedAdmin):
    menu = Menu(Section.SITE, "badge", 35) if settings.OIDC_ISSUER else None
    form = IdentityForm
    list_display = ["subject", "user", "claimed_values", "confirmed_at"]
    list_select_related = ["user"]
    search_fields = ["subject", "user__username", "user__email"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["issuer", "claimed_values", "confirmed_at"] if obj else []

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(settings.OIDC_ISSUER) and super().has_add_permission(request)

    def view_only_rows(self, request: HttpRequest) -> QuerySet:
        return Identity.objects.filter(user__in=_kept_from(request))

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        text = _(
            "The account is signed out, and its password stops working. "
            "Only the rescue administrator can link their own."
        )
        others = User.objects.exclude(pk__in=_kept_from(request))
        return super().formfield_for_foreignkey(db_field, request, queryset=others, help_text=text, **kwargs)

    def save_model(self, request: HttpRequest, obj: Identity, form: Any, change: bool) -> None:
        identities.link(obj)

    def delete_model(self, request: HttpRequest, obj: Identity) -> None:
        identities.unlink(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        for identity in queryset:
            identities.unlink(identity)

    @admin.display(description=_("values in the claim"))
    def claimed_values(self, identity: Identity) -> str | None:
        return ", ".join(identity.claimed or ()) or None


def _kept_from(request: HttpRequest) -> list[Any]:
    """Nobody locks themselves out by a slip in their own link."""
    return [] if request.user.pk == SignInRules.current().rescue_id else [request.user.pk]


@admin.register(BotUser)
class BotUserAdmin(GatedAdmin):
    menu = Menu(Section.SITE, "smart_toy", 36)
    list_display = ["sender", "channel", "bot", "user"]
    list_select_related = ["bot", "user"]
    search_fields = ["sender", "channel", "bot__username", "user__username"]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "bot":
            kwargs["queryset"] = User.objects.filter(tokens__acts_for_people=True).distinct()
            kwargs["help_text"] = _("An account with an API token that may act for people.")
        return super().formfield_for_foreignkey(db_field, request, **kwargs)
