"""Webhooks: where alerts may go besides mail. Their addresses and secrets are written here, and never shown."""

import secrets
import uuid
from typing import Any

import httpx2
from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import Group
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminPasswordWidget

from chat.alerts import channels
from chat.alerts.models import Notice, Webhook
from chat.alerts.phrases import say
from chat.pages.requests import page_lang
from core.admin.base import GatedAdmin
from core.admin.navigation import Menu, Section
from core.encryption import encrypt

_UNSEEN = {"autocomplete": "new-password"}


class WebhookForm(forms.ModelForm):
    new_url = forms.CharField(
        label=_("Address"),
        max_length=2000,
        widget=UnfoldAdminPasswordWidget(_UNSEEN),
        help_text=_("It is never shown again."),
    )
    new_secret = forms.CharField(
        label=_("Signing secret"),
        required=False,
        min_length=16,
        max_length=200,
        widget=UnfoldAdminPasswordWidget(_UNSEEN),
        help_text=_("With it the receiver can check that a message comes from Sumur."),
    )
    groups = forms.ModelMultipleChoiceField(
        Group.objects.order_by("name"),
        label=_("Who may use it"),
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=_("Their alerts carry figures to whoever reads at this address. With no group, only administrators."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("new_url", "new_secret") if self.instance.pk else ():
            self.fields[name].required = False
            self.fields[name].widget.attrs["placeholder"] = _("Left blank, it stays as it is")

    def clean_new_url(self) -> str:
        if (url := self.cleaned_data["new_url"]) and not _is_a_web_address(url):
            raise forms.ValidationError(_("Give an address that starts with https:// or http://."))
        return url

    def save(self, commit: bool = True) -> Webhook:
        webhook, given = self.instance, self.cleaned_data
        webhook.url = encrypt(given["new_url"]) or webhook.url
        webhook.secret = encrypt(given["new_secret"]) or webhook.secret or encrypt(secrets.token_urlsafe())
        return super().save(commit)


def _is_a_web_address(text: str) -> bool:
    try:
        url = httpx2.URL(text)
    except (httpx2.InvalidURL, UnicodeError):
        return False
    return url.scheme in ("http", "https") and bool(url.host) and (url.port or 0) < 2**16 and " " not in text


@admin.register(Webhook)
class WebhookAdmin(GatedAdmin):
    menu = Menu(Section.SITE, "webhook", 45)
    form = WebhookForm
    fields = ["name", "new_url", "new_secret", "groups", "is_active"]
    list_display = ["name", "open_to", "is_active", "last_delivery"]
    actions = ["send_a_test"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        tried = Notice.objects.filter(alert__webhook=OuterRef("pk"), kind=Notice.Kind.CHANGE, attempts__gt=0)
        last = {f"last_{name}": Subquery(tried.values(name)[:1]) for name in ("state", "failure")}
        return super().get_queryset(request).prefetch_related("groups").annotate(**last)

    @display(description=_("who may use it"))
    def open_to(self, webhook: Webhook) -> str:
        return ", ".join(group.name for group in webhook.groups.all()) or str(_("Administrators"))

    @display(description=_("last delivery"))
    def last_delivery(self, webhook: Any) -> str | None:
        return webhook.last_state and str(webhook.last_failure or Notice.State(webhook.last_state).label)

    @admin.action(description=_("Send a test"), permissions=["change"])
    def send_a_test(self, request: HttpRequest, webhooks: QuerySet[Webhook]) -> None:
        lang = page_lang()
        payload = {"event": "test", "title": say(lang, "test"), "text": say(lang, "test")}
        for webhook in webhooks:
            try:
                channels.post(webhook, str(uuid.uuid4()), payload, lang)
            except channels.NotDelivered as failure:
                self.message_user(request, f"{webhook}: {failure}", messages.ERROR)
            else:
                self.message_user(request, _("%(name)s took the test.") % {"name": webhook}, messages.SUCCESS)
