"""Streamable HTTP as an ordinary view, so that hosts, CORS, credentials, traces and metrics work as everywhere."""

from typing import Any
from urllib.parse import urlsplit

from asgiref.sync import async_to_sync
from django.conf import settings
from django.http import HttpResponse
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request

from core.api.parsing import read_body
from core.api.views import ApiView
from core.models import User
from core.refusals import Forbidden
from mcp_router.protocol.authorization import McpAuthentication


class McpView(ApiView):
    """Keeps no session, so any process can serve any request."""

    authentication_classes = (McpAuthentication, SessionAuthentication)

    def post(self, request: Request) -> HttpResponse:
        origin = request.headers.get("Origin")
        if origin and origin not in settings.CORS_ALLOWED_ORIGINS and urlsplit(origin).netloc != request.get_host():
            raise Forbidden(
                "Origin: pages from there may not use this server. CORS_ALLOWED_ORIGINS lists those that may."
            )
        headers = [(name.lower().encode("latin-1"), v.encode("latin-1")) for name, v in request.headers.items()]
        scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b"", "headers": headers}
        return async_to_sync(_exchange)(self.caller.user, scope, read_body(request.stream))


async def _exchange(user: User, scope: dict[str, Any], body: bytes) -> HttpResponse:
    """Hand the request to the SDK's transport, which speaks ASGI."""
    import anyio
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    from mcp_router.protocol.server import server_for

    response = HttpResponse()
    unread = [{"type": "http.request", "body": body}]

    async def receive() -> Any:
        return unread.pop() if unread else await anyio.sleep_forever()

    async def send(message: Any) -> None:
        response.status_code = message.get("status", response.status_code)
        for name, value in message.get("headers", ()):
            response[name.decode()] = value.decode()
        response.write(message.get("body", b""))

    manager = StreamableHTTPSessionManager(server_for(lambda: user), stateless=True, json_response=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
    return response
