"""Signing in, and changing one's password."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import REDIRECT_FIELD_NAME, views
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse, reverse_lazy
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from chat.pages import second_factor
from core.models import SignInRules
from core.refusals import Refusal
from core.signin import passwords


class PasswordForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        try:
            return super().clean()
        except passwords.SecondStep:
            raise
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class SignIn(views.LoginView):
    template_name = "registration/signin.html"
    form_class = PasswordForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().post(request, *args, **kwargs)
        except passwords.SecondStep as step:
            return second_factor.ask_for(request, step.user, self.get_success_url())

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        offered = {"has_provider": bool(settings.OIDC_ISSUER), "has_passwords": SignInRules.current().passwords}
        return super().get_context_data(**kwargs) | offered


def admin_sign_in(request: HttpRequest) -> HttpResponse:
    """The admin sends here whoever it does not admit."""
    if request.user.is_authenticated and not request.user.is_staff:
        raise PermissionDenied
    return views.redirect_to_login(_next_url(request) or reverse("admin:index"))


@require_GET  # a link: the content security policy would stop a form at its redirect to the provider
@never_cache
def to_the_provider(request: HttpRequest) -> HttpResponse:
    from core.signin import oidc

    return _sign_on_step(request, lambda: oidc.start(request, _next_url(request)))


@require_GET
@never_cache
def from_the_provider(request: HttpRequest) -> HttpResponse:
    from core.signin import oidc

    return _sign_on_step(request, lambda: oidc.finish(request))


def _sign_on_step(request: HttpRequest, step: Callable[[], HttpResponse]) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        return step()
    except Refusal as refusal:
        return render(request, "registration/refused.html", {"reason": refusal}, status=refusal.status)


def _next_url(request: HttpRequest) -> str:
    wanted = request.GET.get(REDIRECT_FIELD_NAME, "")
    return wanted if url_has_allowed_host_and_scheme(wanted, {request.get_host()}, request.is_secure()) else ""


class NewPasswordForm(PasswordChangeForm):
    def __init__(self, request: HttpRequest, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.request = request

    def clean_old_password(self) -> str:
        """Under the limits of a sign-in, or a session that was left open could guess it."""
        given = self.cleaned_data["old_password"]
        try:
            passwords.owner_of(self.request, self.user.get_username(), given, SignInRules.current())
        except passwords.WrongPassword:
            raise forms.ValidationError(self.error_messages["password_incorrect"]) from None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return given


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    form_class = NewPasswordForm
    template_name = "registration/password.html"
    success_url = reverse_lazy("chat:home")
    success_message = _("Your password is changed.")

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.user.is_authenticated and not passwords.are_allowed(request.user):
            return render(request, "chat/refused.html", {"reason": second_factor.NO_PASSWORD}, status=403)
        return super().dispatch(request, *args, **kwargs)
