"""The audit log: who asked, called, exported or downloaded what."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from core import jobs, tracing
from core.models import AuditEntry, Job, SiteSettings, User


def record(user: User, action: AuditEntry.Action, target: str, **detail: Any) -> None:
    AuditEntry.objects.create(
        user_id=user.pk,
        username=user.username,
        action=action,
        target=target,
        detail=detail,
        trace_id=tracing.trace_id(),
    )


@jobs.handler("prune_audit_log", every=timedelta(days=1))
def prune(job: Job) -> dict[str, int]:
    days = SiteSettings.current().audit_days
    deleted = AuditEntry.objects.filter(at__lt=timezone.now() - timedelta(days=days)).delete()[0] if days else 0
    return {"deleted": deleted}
