"""The provider's access tokens, which MCP clients send. Only one that was issued for this site's /mcp is taken."""

import hashlib
import time

import jwt
from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest

from core import audit
from core.models import User
from core.refusals import Refusal
from core.signin import attempts, identities, provider
from core.signin.identities import Claims
from core.tokens import TOKEN_PREFIX

WAY = "provider's access token"
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_LEEWAY_SECONDS = 30
_INTROSPECTION_SECONDS = 60


class BadToken(Refusal):
    status = 401


def resource() -> str:
    return f"{settings.SITE_URL}/mcp"


def may_be_one(credential: str) -> bool:
    """Sumur's own credentials are never shown to the provider."""
    if not (settings.OIDC_ISSUER and credential) or credential.startswith(TOKEN_PREFIX):
        return False
    return (_header(credential) or {}).get("alg") != "HS256"


def user_with(token: str, request: HttpRequest) -> User:
    """Raise BadToken for the token, and Forbidden for its bearer."""
    audit.signed_with(WAY)
    header = _header(token)
    claims = _verified(token, header) if header else _introspected(token, request)
    _check(claims, is_marked=str((header or {}).get("typ")).lower().endswith("at+jwt"))
    client = claims.get("client_id") or claims.get("azp") or "an unnamed client"
    audit.signed_with(f"{WAY} of {claims['sub']}, for {client}")
    return identities.bearer_of(claims)


def _header(token: str) -> Claims | None:
    try:
        return jwt.get_unverified_header(token)
    except jwt.InvalidTokenError:
        return None


def _verified(token: str, header: Claims) -> Claims:
    if header.get("alg") not in _ALGORITHMS or not (key := provider.key_named(header.get("kid"))):
        raise BadToken("The token is not signed with a key of the provider.")
    try:
        return jwt.decode(
            token,
            jwt.PyJWK(key, key.get("alg", header["alg"])),
            _ALGORITHMS,
            options={"require": ["iss", "exp"], "verify_aud": False},  # `_check` does, for opaque tokens too
            leeway=_LEEWAY_SECONDS,
        )
    except jwt.PyJWTError as error:
        raise BadToken(f"The token is not valid: {error}.") from None


def _introspected(token: str, request: HttpRequest) -> Claims:
    name = f"oidc:token:{hashlib.sha256(token.encode()).hexdigest()}"
    if (claims := cache.get(name)) is None:
        with attempts.limited(None, WAY, attempts.from_address(request, WAY)):  # or anyone could flood the provider
            if (claims := provider.introspect(token)) is None:
                raise BadToken("The token is no JWT, and the provider offers no introspection to check it by.")
            if claims.get("active") is not True:
                raise BadToken("The token is wrong, expired or revoked.")
        cache.set(name, claims, _INTROSPECTION_SECONDS)
    if isinstance(expires := claims.get("exp"), int | float) and expires < time.time():
        raise BadToken("The token has expired.")
    return claims


def _check(claims: Claims, is_marked: bool) -> None:
    """`is_marked` says that the token's header calls it an access token (RFC 9068)."""
    named = claims.get("aud")
    audiences = named if isinstance(named, list) else [named]
    if claims.get("iss", settings.OIDC_ISSUER) != settings.OIDC_ISSUER:
        raise BadToken("The token is from another issuer.")
    if (wanted := settings.OIDC_MCP_AUDIENCE or resource()) not in audiences:
        raise BadToken(f"The token is for another audience than {wanted}.")
    if not is_marked and _is_of_another_kind(claims, audiences):
        raise BadToken("The token is no access token.")
    if "cnf" in claims:
        raise BadToken("The token is bound to a key, and only bearer tokens are taken.")
    if not identities.is_subject(claims.get("sub")):
        raise BadToken("The token names no subject.")


def _is_of_another_kind(claims: Claims, audiences: list[object]) -> bool:
    """An ID, refresh or logout token. Providers mark these in several ways, and some only by giving no scope."""
    if kinds := {str(claims[name]).lower() for name in ("typ", "token_use", "token_type") if name in claims}:
        return not kinds <= {"bearer", "access", "access_token"}
    if claims.keys() & {"nonce", "at_hash", "c_hash", "events"}:
        return True
    return settings.OIDC_CLIENT_ID in audiences and not claims.keys() & {"scope", "scp"}
