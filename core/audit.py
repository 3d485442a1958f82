from typing import Any

from core import tracing
from core.models import AuditEntry, User


def record(user: User, action: AuditEntry.Action, target: str, **detail: Any) -> None:
    AuditEntry.objects.create(
        user_id=user.pk,
        username=user.username,
        action=action,
        target=target,
        detail=detail,
        trace_id=tracing.trace_id(),
    )
