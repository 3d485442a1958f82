"""What Sumur asks the sign-on provider for: its configuration, its keys, and the meaning of an opaque token."""

import logging
from typing import Any
from urllib.parse import quote

import requests
from django.conf import settings
from django.core.cache import cache
from django.utils.translation import gettext as _

from core.refusals import Refusal

logger = logging.getLogger(__name__)

_KEPT_SECONDS = 3600
_REFETCH_SECONDS = 10
_ADDRESSES = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "introspection_endpoint", "jwks_uri")


class ProviderFailure(Refusal):
    """Its cause goes to the log, and never to the client."""

    reason = "provider_failed"
    status = 503

    def __init__(self, cause: object) -> None:
        logger.warning("Single sign-on failed: %s", cause)
        super().__init__(_("Single sign-on failed. Try again, or ask your administrator: the log has the cause."))


def configuration() -> dict[str, Any]:
    return cache.get_or_set(f"oidc:configuration:{settings.OIDC_ISSUER}", _discover, _KEPT_SECONDS) or {}


def key_named(key_id: str | None) -> dict[str, Any] | None:
    """Keys are fetched again for a new name, but not so often that made-up names could flood the provider."""
    name = f"oidc:keys:{settings.OIDC_ISSUER}"
    keys = cache.get(name)
    if keys is None or (not _among(keys, key_id) and cache.add(f"{name}:refetched", True, _REFETCH_SECONDS)):
        keys = _fetch("GET", configuration()["jwks_uri"]).get("keys", [])
        cache.set(name, keys, _KEPT_SECONDS)
    return _among(keys, key_id)


def introspect(token: str) -> dict[str, Any] | None:
    """The provider's word on the token (RFC 7662), or None if it offers none."""
    if not (address := configuration().get("introspection_endpoint")):
        return None
    client = (for_basic_auth(settings.OIDC_CLIENT_ID), for_basic_auth(settings.OIDC_CLIENT_SECRET))
    return _fetch("POST", address, auth=client, data={"token": token, "token_type_hint": "access_token"})


def for_basic_auth(credential: str) -> str:
    """The provider decodes it as a form's value (RFC 6749, 2.3.1), so a "+" would become a space."""
    return quote(credential, safe="")


def _discover() -> dict[str, Any]:
    found = _fetch("GET", f"{settings.OIDC_ISSUER.rstrip('/')}/.well-known/openid-configuration")
    if found.get("issuer") != settings.OIDC_ISSUER:
        raise ProviderFailure(f"OIDC_ISSUER is {settings.OIDC_ISSUER}, but the provider's is {found.get('issuer')}")
    if missing := {"authorization_endpoint", "token_endpoint", "jwks_uri"} - found.keys():
        raise ProviderFailure(f"the provider's configuration has no {min(missing)}")
    for name in _ADDRESSES if settings.OIDC_ISSUER.startswith("https:") else ():
        if found.get(name) and not str(found[name]).startswith("https:"):  # only TLS vouches for an ID token
            raise ProviderFailure(f"the provider's {name} is not https")
    return found


def _among(keys: list[dict[str, Any]], key_id: str | None) -> dict[str, Any] | None:
    signing = (key for key in keys if key.get("use", "sig") == "sig")
    return next((key for key in signing if key_id in (None, key.get("kid"))), None)


def _fetch(method: str, address: str, **options: Any) -> dict[str, Any]:
    try:
        response = requests.request(method, address, timeout=settings.SOCIALACCOUNT_REQUESTS_TIMEOUT, **options)
        response.raise_for_status()
        found = response.json()
    except requests.RequestException as error:
        raise ProviderFailure(error) from None
    if not isinstance(found, dict):
        raise ProviderFailure(f"{address} gave no JSON object")
    return found
