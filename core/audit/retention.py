"""Old entries are deleted once a day."""

from datetime import timedelta

from django.utils import timezone

from core import jobs
from core.models import AuditEntry, Job, SiteSettings


@jobs.handler("prune_audit_log", every=timedelta(days=1))
def prune(job: Job) -> dict[str, int]:
    days = SiteSettings.current().audit_days
    deleted = AuditEntry.objects.filter(at__lt=timezone.now() - timedelta(days=days)).delete()[0] if days else 0
    return {"deleted": deleted}
