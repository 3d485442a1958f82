"""Where the work under way came from: a request, a job or, failing those, the command line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from core.models import User


@dataclass
class Origin:
    user: Callable[[], Any]  # a request's user is known only once its view has read the credential
    credential: str
    address: str = ""


_origin: ContextVar[Origin | None] = ContextVar("audit_origin", default=None)


def current() -> Origin:
    return _origin.get() or Origin(lambda: User(username="manage.py"), "command line")


def signed_with(credential: str) -> None:
    """Name the credential of this request, in words that give none of its secret."""
    current().credential = credential


@contextmanager
def acting_as(user: User | None, credential: str) -> Iterator[None]:
    token = _origin.set(Origin(lambda: user, credential, current().address))
    try:
        yield
    finally:
        _origin.reset(token)


def enter_request(request: HttpRequest) -> None:
    """It holds until the response is closed, since a stream is made after the middleware has returned."""
    _origin.set(Origin(lambda: request.user, "", request.META.get("REMOTE_ADDR", "")))


def leave_request(**_: Any) -> None:
    _origin.set(None)
