"""Signing in at the provider. django-allauth runs the code flow with PKCE, and `identities` finds the account."""

import secrets
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.translation import gettext as _

from core.models import SignInRules
from core.refusals import Forbidden, Refusal
from core.signin import attempts, identities, provider

WAY = "single sign-on"
_MOST_VALUES_AUDITED = 50


class Stale(Refusal):
    reason = "stale"


class Denied(Forbidden):
    reason = "denied"


def start(request: HttpRequest, next_url: str) -> HttpResponse:
    """Send the browser to the provider. Each start stores a session, so it counts as a failure until it ends well."""
    attempts.spend(None, WAY, attempts.from_address(request, WAY))
    nonce = secrets.token_urlsafe(16)
    client = _Exchange(request, "oidc").get_provider()
    return client.redirect(request, "login", next_url, data=nonce, auth_params={"nonce": nonce})


def finish(request: HttpRequest) -> HttpResponse:
    """Sign in the person whom the provider sends back, or raise the Refusal that says why not."""
    return OAuth2CallbackView.adapter_view(_Exchange(request, "oidc"))(request)


class Hooks(DefaultSocialAccountAdapter):
    """Both hooks end allauth's flow, so its own accounts, pages and tables are never used."""

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        claims = _claims(sociallogin.account.extra_data, nonce=sociallogin.state["data"])
        try:
            user = identities.sign_in(claims)
        except Refusal as refusal:
            auth.logout(request)
            known, claimed = identities.named_by(claims), identities.groups_claim(claims) or []
            detail = {"subject": claims["sub"], "claimed": claimed[:_MOST_VALUES_AUDITED]}
            raise attempts.refused(known.user if known else None, WAY, refusal, **detail) from None
        auth.login(request, user)
        request.session.set_expiry(timezone.now() + SignInRules.current().session_length)
        attempts.from_address(request, WAY).spend(-1)
        attempts.record(user, WAY, subject=claims["sub"])
        raise ImmediateHttpResponse(HttpResponseRedirect(sociallogin.state.get("next") or settings.LOGIN_REDIRECT_URL))

    def on_authentication_error(
        self, request: HttpRequest, client: Any, error: Any = None, exception: Any = None, extra_context: Any = None
    ) -> None:
        if "state" not in extra_context:  # anyone can send this, so it is not audited
            raise Stale(_("This sign-in has expired, or was already used. Start again."))
        if request.GET.get("error") == "access_denied":
            raise attempts.refused(None, WAY, Denied(_("The sign-in was cancelled, or the provider refused it.")))
        raise _failure(exception or f"the provider answered {request.GET.get('error', '')[:100]!r}")


def _claims(received: dict[str, Any], nonce: str) -> identities.Claims:
    """allauth has checked the ID token's issuer, audience and expiry, if there was one."""
    signed, more = received.get("id_token") or {}, received.get("userinfo") or {}
    if not identities.is_subject(signed.get("sub")) or signed.get("nonce") != nonce:
        raise _failure("the provider sent no ID token for this sign-in")
    if more.get("sub", signed["sub"]) != signed["sub"]:
        raise _failure("the provider's userinfo is of another subject than its ID token")
    return more | signed


def _failure(cause: object) -> Refusal:
    return attempts.refused(None, WAY, provider.ProviderFailure(cause))


class _Exchange(OpenIDConnectOAuth2Adapter):
    """Takes the client from Sumur's settings, and the provider's configuration from the cache."""

    @property
    def openid_config(self) -> dict[str, Any]:
        return provider.configuration()

    @property
    def basic_auth(self) -> bool:
        offered = self.openid_config.get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
        return bool(settings.OIDC_CLIENT_SECRET) and "client_secret_basic" in offered

    def get_provider(self) -> "_Client":
        options = {
            "oauth_pkce_enabled": True,
            "scope": ["openid", *settings.OIDC_SCOPES],
            "fetch_userinfo": "userinfo_endpoint" in self.openid_config,
        }
        secret = settings.OIDC_CLIENT_SECRET  # allauth sends it as it is given
        client = {
            "client_id": settings.OIDC_CLIENT_ID,
            "secret": provider.for_basic_auth(secret) if self.basic_auth else secret,
        }
        return _Client(self.request, SocialApp(provider_id=self.provider_id, settings=options, **client))

    def get_callback_url(self, request: HttpRequest, app: Any) -> str:
        return request.build_absolute_uri("/signin/sso/callback")


class _Client(OpenIDConnectProvider):
    oauth2_adapter_class = _Exchange
