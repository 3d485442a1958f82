"""Writing an entry."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from core import tracing
from core.audit import origins
from core.models import AuditEntry
from core.refusals import Refusal

Action = AuditEntry.Action
Outcome = AuditEntry.Outcome


def record(user: Any, action: Action, target: str, outcome: Outcome = Outcome.DONE, /, **detail: Any) -> None:
    """`user` is None or anonymous where nobody is known, as at a failed sign-in."""
    origin = origins.current()
    user_id = user.pk if user else None
    AuditEntry.objects.create(
        user_id=user_id,
        username=user.username if user else "",
        action=action,
        target=target,
        outcome=outcome,
        detail=detail,
        credential=(origin.credential or ("session" if user_id else ""))[:200],
        address=origin.address[:45],
        trace_id=tracing.trace_id(),
    )


@contextmanager
def recording(user: Any, action: Action, target: str, /, **detail: Any) -> Iterator[None]:
    """Record the block with the way in which it ends."""
    outcome = Outcome.FAILED
    try:
        yield
        outcome = Outcome.DONE
    except Refusal as refusal:
        outcome, detail["reason"] = outcome_of(refusal.status), refusal.reason
        raise
    finally:
        record(user, action, target, outcome, **detail)


def outcome_of(status: int) -> Outcome:
    return Outcome.FAILED if status >= 500 else Outcome.REFUSED if status >= 400 else Outcome.DONE
