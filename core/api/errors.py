"""Every failure of an API becomes JSON with a `detail`."""

import logging
from typing import Any

from django.core.exceptions import SuspiciousOperation
from pydantic import BaseModel
from rest_framework.response import Response
from rest_framework.views import exception_handler

from core import tracing
from core.outages import outage_message
from core.rates import TooMany
from core.refusals import Refusal

logger = logging.getLogger(__name__)


class Problem(BaseModel):
    detail: str
    reason: str | None = None


class Failure(Refusal):
    """The program's own fault. Its cause goes to the log, and never to the client."""

    reason = "failed"
    status = 500


class Unavailable(Failure):
    reason = "unavailable"
    status = 503


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, SuspiciousOperation):  # such as too many fields
        return Refusal(str(error))
    logger.error("A request failed", exc_info=error)
    if message := outage_message(error):
        return Unavailable(message)
    return Failure(f"Something went wrong on the server. The log has the cause, under trace {tracing.trace_id()}.")


def retry_headers(refusal: Refusal) -> dict[str, str]:
    return {"Retry-After": str(refusal.retry_after)} if isinstance(refusal, TooMany) else {}


def as_response(error: Exception, context: dict[str, Any]) -> Response:
    if response := exception_handler(error, context):
        return response
    refusal = as_refusal(error)
    return Response({"detail": str(refusal), "reason": refusal.reason}, refusal.status, headers=retry_headers(refusal))
