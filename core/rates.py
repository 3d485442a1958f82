"""Rate limits, counted in the cache that all processes share."""

import hashlib
import math
import time
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _

from core.models import User
from core.refusals import Refusal

SIGN_IN_WINDOW_SECONDS = 300


class TooMany(Refusal):
    reason = "rate_limited"
    status = 429

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Allowance:
    """So many uses in a window that opens with the first of them."""

    name: str
    uses: int
    seconds: int

    def spend(self, uses: int = 1) -> int:
        """Count a use. Return 0 if it is within the allowance, else the seconds until the next one will be."""
        key = "rate:" + hashlib.sha256(self.name.encode()).hexdigest()
        if cache.add(key, 0, self.seconds):
            cache.set(f"{key}:until", time.time() + self.seconds, self.seconds)
        try:
            spent = cache.incr(key, uses)
        except ValueError:  # the window closed just now
            return 0
        return max(1, math.ceil(cache.get(f"{key}:until", 0) - time.time())) if spent > self.uses else 0


def count_question(user: User) -> None:
    """Raise TooMany if the user is asking too fast. Whoever runs manage.py is not limited."""
    limit = settings.QUESTIONS_PER_MINUTE
    if user.pk and limit and (wait := Allowance(f"questions:{user.pk}", limit, 60).spend()):
        message = _("The limit is %(limit)d questions a minute. Try again in %(wait)d seconds.")
        raise TooMany(message % {"limit": limit, "wait": wait}, wait)


class LimitedSignIn(ModelBackend):
    """Limits wrong passwords on every way to sign in. A stranger elsewhere cannot lock an account's owner out."""

    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **kwargs: Any
    ) -> User | None:
        address = request.META.get("REMOTE_ADDR", "") if request else ""
        limit = settings.SIGN_IN_FAILURES
        allowances = [
            Allowance(f"sign-in:{address}:{(username or '').casefold()}", limit, SIGN_IN_WINDOW_SECONDS),
            Allowance(f"sign-in:{address}", limit * 10, SIGN_IN_WINDOW_SECONDS),
        ]
        for allowance in allowances:  # spent beforehand, or parallel guesses would all pass
            if wait := allowance.spend():
                message = _("Too many failed sign-ins. Try again in %(wait)d seconds.")
                raise ValidationError(message, code=TooMany.reason, params={"wait": wait})
        user = super().authenticate(request, username, password, **kwargs)
        if user:
            for allowance in allowances:
                allowance.spend(-1)
        return user
