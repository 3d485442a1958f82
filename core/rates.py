"""Rate limits, counted in the cache that all processes share."""

import hashlib
import math
import time
from dataclasses import dataclass

from django.conf import settings
from django.core.cache import cache
from django.utils.translation import gettext as _

from core.models import User
from core.refusals import Refusal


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
