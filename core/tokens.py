"""API tokens and the JWTs of /login. Each is checked against its account at every use."""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Any

import jwt
from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from core import audit, writing
from core.models import ApiToken, User

TOKEN_PREFIX = "sumur_"
JWT_LIFETIME = timedelta(hours=24)
_NOTE_USE_EVERY = timedelta(minutes=5)  # a write for each request would queue behind imports


def issue_token(user: User, label: str = "", expires_at: datetime | None = None, **more: Any) -> tuple[ApiToken, str]:
    """Return the new row, with any further fields, and its secret, which cannot be had again."""
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
    token = ApiToken.objects.create(
        user=user, label=label, expires_at=expires_at, prefix=secret[:12], digest=_digest(secret), **more
    )
    return token, secret


def issue_jwt(user: User) -> tuple[str, int]:
    """Return the JWT and when it expires, in seconds since the epoch."""
    expires = int((timezone.now() + JWT_LIFETIME).timestamp())
    claims = {"user": user.username, "role": role_of(user), "exp": expires, "auth": _session_mark(user)}
    return jwt.encode(claims, settings.ADMIN_JWT_SECRET, "HS256"), expires


def revoke(tokens: QuerySet[ApiToken]) -> list[ApiToken]:
    """Return those that were not revoked already."""
    live = list(tokens.filter(revoked_at=None))
    for token in live:  # one by one, for the audit log
        token.revoked_at = timezone.now()
        token.save(update_fields=["revoked_at"])
    return live


def sign_out(*users: User) -> None:
    """End their sessions and JWTs."""
    for user in users:
        User.objects.filter(pk=user.pk).update(sign_outs=F("sign_outs") + 1)
        user.refresh_from_db(fields=["sign_outs"])


def end_access(user: User) -> None:
    """End the user's sessions, JWTs and tokens for good: enabling the account again revives none of them."""
    sign_out(user)
    revoke(user.tokens.all())


def role_of(user: User) -> str:
    """For display only: rights always come from the account."""
    return "admin" if user.is_superuser else "user"


def user_with(credential: str) -> User | None:
    """Return the active user whose live API token or JWT this is."""
    user = _token_user(credential) if credential.startswith(TOKEN_PREFIX) else _jwt_user(credential)
    return user if user and user.is_active else None


def acts_for_people(credential: str | None) -> bool:
    return ApiToken.objects.filter(digest=_digest(credential or ""), acts_for_people=True).exists()


def _token_user(secret: str) -> User | None:
    now = timezone.now()
    token = ApiToken.objects.select_related("user").filter(digest=_digest(secret)).first()
    if token is None:
        return None
    audit.signed_with(f"API token {token} {token.label}".strip())
    if token.revoked_at or (token.expires_at and token.expires_at <= now):
        return None
    if token.last_used_at is None or now - token.last_used_at > _NOTE_USE_EVERY:
        writing.soon(lambda: ApiToken.objects.filter(pk=token.pk).update(last_used_at=now))
    return token.user


def _jwt_user(encoded: str) -> User | None:
    try:
        claims = jwt.decode(encoded, settings.ADMIN_JWT_SECRET, ["HS256"], options={"require": ["exp", "user", "auth"]})
    except jwt.InvalidTokenError:
        return None
    audit.signed_with("JWT")
    user = User.objects.filter(username=claims["user"]).first()
    return user if user and constant_time_compare(claims["auth"], _session_mark(user)) else None


def _session_mark(user: User) -> str:
    """Whatever ends the user's sessions, such as a new password, ends their JWTs too."""
    return salted_hmac("core.tokens", user.get_session_auth_hash(), algorithm="sha256").hexdigest()[:24]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
