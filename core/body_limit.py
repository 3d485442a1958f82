"""Django spools a whole request body to disk before any view can ask who sent it, so the limit comes before Django."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from core.outages import is_disk_full, outage_message

MB = 1024 * 1024
MAX_BODY_BYTES = 10 * MB
MAX_UPLOAD_BYTES = 520 * MB  # the largest import, and its form
MAX_PUSH_BYTES = 100 * MB  # imported while its sender waits
LIMITS_UNDER = {"/admin/": MAX_UPLOAD_BYTES, "/api/import/": MAX_PUSH_BYTES}

Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]
App = Callable[[Any, Receive, Send], Awaitable[None]]


def too_large(limit: int) -> str:
    return f"body: larger than {limit // MB} MB"


def with_body_limit(app: App) -> App:
    async def limited(scope: Any, receive: Receive, send: Send) -> None:
        limit = next((most for path, most in LIMITS_UNDER.items() if scope["path"].startswith(path)), MAX_BODY_BYTES)
        refusal = {"detail": too_large(limit), "reason": "too_large"}
        received = 0

        async def counting() -> Any:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
            await _refuse(send, 413, refusal)
            return {"type": "http.disconnect"}  # at which Django drops what it has

        if int(dict(scope["headers"]).get(b"content-length", 0)) > limit:
            return await _refuse(send, 413, refusal)
        try:
            await app(scope, counting, send)
        except OSError as error:  # Django's own error pages begin only once it has the body
            if not is_disk_full(error):
                raise
            await _refuse(send, 503, {"detail": outage_message(error)})

    return limited


async def _refuse(send: Send, status: int, problem: dict[str, Any]) -> None:
    body = json.dumps(problem).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
