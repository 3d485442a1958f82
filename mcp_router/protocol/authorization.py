"""/mcp as an OAuth protected resource (RFC 9728): how a client finds the sign-on provider, and uses its tokens."""

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from core.api.authentication import CredentialAuthentication, bearer_in
from core.models import User
from core.signin import access_tokens

METADATA = ".well-known/oauth-protected-resource"


class McpAuthentication(CredentialAuthentication):
    """Sumur's own credentials, and the provider's access tokens."""

    def authenticate(self, request: Request) -> tuple[User, str] | None:
        token = bearer_in(request) or ""
        if not access_tokens.may_be_one(token):
            return super().authenticate(request)
        try:
            return access_tokens.user_with(token, request._request), token
        except access_tokens.BadToken as refusal:
            raise AuthenticationFailed(str(refusal)) from None

    def authenticate_header(self, request: Request) -> str:
        parts = [super().authenticate_header(request)]
        if settings.OIDC_ISSUER:
            parts.append(f'resource_metadata="{settings.SITE_URL}/{METADATA}/mcp"')
            parts.append(f'scope="{" ".join(settings.OIDC_MCP_SCOPES)}"')
            if bearer_in(request):
                parts.append('error="invalid_token"')
        return ", ".join(parts)


@require_safe
def metadata(request: HttpRequest) -> JsonResponse:
    if not settings.OIDC_ISSUER:
        return JsonResponse({"detail": "This site has no sign-on provider. Use an API token."}, status=404)
    return JsonResponse(
        {
            "resource": access_tokens.resource(),
            "resource_name": "Sumur",
            "authorization_servers": [settings.OIDC_ISSUER],
            "scopes_supported": settings.OIDC_MCP_SCOPES,
            "bearer_methods_supported": ["header"],
        }
    )
