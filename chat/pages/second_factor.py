"""The second step of a sign-in, and the page on which people set up and manage their second factor."""

import base64
import time
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import auth, messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from chat.pages.requests import Request, page
from core.models import SecondFactor, SignInRules, User
from core.refusals import Forbidden, Refusal
from core.signin import attempts, passwords, second_factors

NO_PASSWORD = _("Your account signs in through your organisation, which keeps its password and second factor.")
_WAITING = "second_step"
_WAITING_SECONDS = 600


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code"),
        max_length=40,
        help_text=_("From your authenticator app, or one of your recovery codes."),
        widget=forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "none", "autofocus": True}),
    )


class SetUpForm(forms.Form):
    """It carries the new key, so that nothing is stored until an app has it, and each tab has its own."""

    key = forms.RegexField(second_factors.KEY_PATTERN, widget=forms.HiddenInput, initial=second_factors.new_key)
    code = forms.CharField(
        label=_("Code that the app shows"),
        max_length=40,
        widget=forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric"}),
    )


class SetUpWithPasswordForm(SetUpForm):
    password = forms.CharField(
        label=_("Your password"), strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )


def ask_for(request: HttpRequest, user: User, next_url: str) -> HttpResponse:
    """Remember whose password was right. Nobody is signed in yet."""
    request.session.cycle_key()
    until = time.time() + _WAITING_SECONDS
    request.session[_WAITING] = {
        "user": user.pk,
        "mark": user.get_session_auth_hash(),
        "until": until,
        "next": next_url,
    }
    return redirect("chat:second_step")


@require_http_methods(["GET", "POST"])
@sensitive_post_parameters()
@never_cache
def second_step(request: HttpRequest) -> HttpResponse:
    waiting = request.session.get(_WAITING, {})
    user = User.objects.filter(pk=waiting.get("user"), is_active=True).first()
    if user is None or waiting["until"] < time.time() or waiting["mark"] != user.get_session_auth_hash():
        return redirect_to_login(waiting.get("next", "/"))

    def sign_in(kind: str) -> None:
        del request.session[_WAITING]
        auth.login(request, user)
        attempts.record(user, f"{passwords.WAY} and {kind}")

    def check(code: str) -> HttpResponse:
        sign_in(second_factors.check(user, code))
        return HttpResponseRedirect(waiting["next"])

    def set_up(key: str, code: str) -> HttpResponse:
        codes = second_factors.set_up(user, key, code)
        sign_in("code")
        return _recovery_codes(request, codes, waiting["next"])

    if hasattr(user, "second_factor"):
        return _form_page(request, CodeForm, check, "registration/second_step.html", user)
    return _form_page(request, SetUpForm, set_up, "registration/second_step.html", user)


@page("GET", "POST")
@sensitive_post_parameters()
def manage(request: Request) -> HttpResponse:
    user, rules, here = request.user, SignInRules.current(), reverse("chat:second_factor")
    if not passwords.are_allowed(user, rules):
        raise Forbidden(NO_PASSWORD)

    def set_up(key: str, code: str, password: str) -> HttpResponse:
        passwords.owner_of(request, user.username, password, rules)
        codes = second_factors.set_up(user, key, code)
        auth.update_session_auth_hash(request, user)
        return _recovery_codes(request, codes, here)

    def change(code: str) -> HttpResponse:
        wanted = request.POST.get("do")
        if wanted not in ("renew", "remove"):  # the set-up's form, sent again
            raise Refusal(_("This account already has a second factor."))
        second_factors.check(user, code)
        if wanted == "renew":
            return _recovery_codes(request, second_factors.renew_recovery_codes(user), here)
        second_factors.remove(user)
        if rules.second_factor:  # the next sign-in sets another up
            auth.logout(request)
            return redirect_to_login(here)
        auth.update_session_auth_hash(request, user)
        messages.success(request, _("Your second factor is removed."))
        return redirect(here)

    template = "registration/second_factor.html"
    if factor := SecondFactor.objects.filter(user=user).first():
        left = len(factor.recovery_digests)
        return _form_page(request, CodeForm, change, template, user, codes_left=left, is_required=rules.second_factor)
    return _form_page(request, SetUpWithPasswordForm, set_up, template, user)


def _form_page(
    request: HttpRequest,
    kind: type[forms.Form],
    act: Callable[..., HttpResponse],
    template: str,
    user: User,
    **shown: Any,
) -> HttpResponse:
    form = kind(request.POST or None)
    if form.has_error("key"):  # another form's answer, from before the second factor was removed
        form = kind()
    if form.is_valid():
        try:
            return act(**form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    if isinstance(form, SetUpForm):
        key = form["key"].value()
        shown |= {"key": key, "qr_code": _qr_code(second_factors.app_address(user, key))}
    return render(request, template, {"form": form, **shown})


def _recovery_codes(request: HttpRequest, codes: list[str], next_url: str) -> HttpResponse:
    return render(request, "registration/recovery_codes.html", {"codes": codes, "next": next_url})


def _qr_code(text: str) -> str:
    """As the address of an image."""
    import qrcode
    from qrcode.image.svg import SvgPathFillImage

    drawing = qrcode.make(text, image_factory=SvgPathFillImage).to_string()
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}"
