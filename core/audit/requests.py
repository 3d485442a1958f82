"""Pages viewed, and requests turned away before any tool could record them."""

import hashlib
import logging

from django.core.cache import cache
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from core import writing
from core.audit import origins
from core.audit.entries import Action, outcome_of, record

logger = logging.getLogger(__name__)

_TURNED_AWAY = (401, 403, 429)
_REPEAT_SECONDS = 60  # pages that show progress reload themselves, and a script may retry without end
_KEPT_CHARACTERS = 2000


class AuditMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        origins.enter_request(request)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        try:
            _record(request, response)
        except DatabaseError:  # the page that explains an outage must still be sent
            logger.exception("A request could not be audited")
        return response


def _record(request: HttpRequest, response: HttpResponseBase) -> None:
    status = response.status_code
    is_page = request.method == "GET" and response.get("Content-Type", "").startswith("text/html")
    if is_page and not 300 <= status < 400 and request.user.is_authenticated:
        action, target = Action.PAGE, request.get_full_path()
    elif status in _TURNED_AWAY:
        # Without the query, which may hold a password. A stranger's is kept by its route, of which there are few.
        match = request.resolver_match
        path = request.path if request.user.is_authenticated else f"/{match.route if match else ''}"
        action, target = Action.REQUEST, f"{request.method} {path}"
    else:
        return
    origin = origins.current()
    seen = repr([request.user.pk, origin.credential, origin.address, target, status])
    if cache.add(f"audited:{hashlib.sha256(seen.encode()).hexdigest()}", True, _REPEAT_SECONDS):
        writing.soon(lambda: record(request.user, action, target[:_KEPT_CHARACTERS], outcome_of(status), status=status))
