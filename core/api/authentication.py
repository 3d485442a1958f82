from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from core.models import User
from core.signin import identities
from core.tokens import user_with


def bearer_in(request: Request) -> str | None:
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    return bearer.strip() if scheme.lower() == "bearer" else None


class CredentialAuthentication(BaseAuthentication):
    """An API token or a JWT, as `Authorization: Bearer` or `X-API-Key`. No session makes up for a bad one."""

    def authenticate(self, request: Request) -> tuple[User, str] | None:
        bearer = bearer_in(request)
        credential = request.headers.get("X-API-Key") if bearer is None else bearer
        if credential is None:
            return None
        if not (user := user_with(credential.strip())):
            raise AuthenticationFailed("The token is wrong, expired or revoked, or its account is disabled.")
        if not identities.is_current(user):
            raise AuthenticationFailed("The token is paused until its owner signs in to Sumur again.")
        return user, credential.strip()

    def authenticate_header(self, request: Request) -> str:
        return 'Bearer realm="sumur"'
