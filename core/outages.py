"""What a user is told when the database or the disk fails a request."""

import errno
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from core import tracing

_NO_SPACE = {errno.ENOSPC, errno.EDQUOT}
_MYSQL_NO_SPACE = {1021, 1114}  # ER_DISK_FULL and ER_RECORD_FILE_FULL


def outage_message(error: BaseException | None) -> str | None:
    """Name the outage that this error shows. Any other error is the program's own fault."""
    if is_disk_full(error):
        return _("The server's disk is full. Try again once space has been freed.")
    if isinstance(error, OperationalError | InterfaceError):
        return _("The database is not available. Try again shortly.")
    return None


def is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OperationalError):
        sqlite_code = getattr(error.__cause__, "sqlite_errorname", "")
        return sqlite_code == "SQLITE_FULL" or any(code in _MYSQL_NO_SPACE for code in error.args[:1])
    return isinstance(error, OSError) and error.errno in _NO_SPACE


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's handler500. It uses neither the session nor the user, since the database may be what failed."""
    outage = outage_message(sys.exception())
    fault = _("Something went wrong on the server. The log has the cause, under trace %(id)s.")
    message, status = (outage, 503) if outage else (fault % {"id": tracing.trace_id()}, 500)
    if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
        return HttpResponse(render_to_string("server_error.html", {"message": message}), status=status)
    return JsonResponse({"detail": message}, status=status)
