"""Attempts to sign in: how many may fail, and what the audit log keeps of them."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import gettext as _

from core import audit, jobs
from core.models import Job, User
from core.rates import Allowance, TooMany
from core.refusals import Refusal
from core.viewing import viewer_of

WINDOW_SECONDS = 300


def address_of(request: HttpRequest | None) -> str:
    return request.META.get("REMOTE_ADDR", "") if request else ""


def from_address(request: HttpRequest | None, way: str) -> Allowance:
    """Many people may share an address, so it may fail more often than an account."""
    return Allowance(f"{way}:{address_of(request)}", settings.SIGN_IN_FAILURES * 10, WINDOW_SECONDS)


def spend(user: User | None, way: str, allowance: Allowance) -> None:
    """Raise TooMany if the allowance is used up. Each lock-out is recorded once."""
    if wait := allowance.spend():
        if cache.add(f"locked:{hashlib.sha256(allowance.name.encode()).hexdigest()}", True, wait):
            record(user, way, audit.Outcome.REFUSED, reason="locked_out", seconds=wait)
        raise TooMany(_("Too many failed sign-ins. Try again in %(wait)d seconds.") % {"wait": wait}, wait)


@contextmanager
def limited(user: User | None, way: str, *allowances: Allowance) -> Iterator[None]:
    """Count the block as a failure if it raises."""
    for allowance in allowances:  # beforehand, or parallel guesses would all pass
        spend(user, way, allowance)
    yield
    for allowance in allowances:
        allowance.spend(-1)


def refused(user: User | None, way: str, refusal: Refusal, **detail: Any) -> Refusal:
    """Record the refusal, and return it to be raised."""
    record(user, way, audit.outcome_of(refusal.status), **{"reason": refusal.reason, **detail})
    return refusal


def record(user: User | None, way: str, outcome: audit.Outcome = audit.Outcome.DONE, **detail: Any) -> None:
    audit.signed_with(way)
    audit.record(user, audit.Action.SIGN_IN, way, outcome, **detail)


def record_sign_out(user: User | None, **_: Any) -> None:
    if user:
        audit.record(viewer_of(user) or user, audit.Action.SIGN_OUT, "session")


@jobs.handler("forget_sessions", every=timedelta(days=1))
def forget_sessions(job: Job) -> None:
    """Each one that runs out leaves its row behind, as does each sign-in that is given up."""
    SessionStore.clear_expired()
