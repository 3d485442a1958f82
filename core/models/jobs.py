from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

PRIVATE_KINDS: set[str] = set()  # whose input and message quote what not all staff may read


class Job(models.Model):
    """Background work. This row is the queue; a Celery message only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued", _("queued")
        RUNNING = "running", _("running")
        DONE = "done", _("done")
        FAILED = "failed", _("failed")

    kind = models.CharField(_("kind"), max_length=50)
    payload = models.JSONField(_("input"), default=dict)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(_("progress"), default=0)
    message = models.TextField(_("message"), blank=True)
    result = models.JSONField(_("result"), null=True, blank=True)
    attempts = models.PositiveSmallIntegerField(_("attempts"), default=0)
    due_at = models.DateTimeField(_("due"), default=timezone.now)  # while running: when the lease ends
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, verbose_name=_("started by")
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    trace_id = models.CharField(_("trace ID"), max_length=128, blank=True)

    class Meta:
        verbose_name = _("job")
        verbose_name_plural = _("jobs")
        ordering = ["-id"]
        indexes = [models.Index(fields=["state", "due_at"], name="job_due")]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @classmethod
    def rows_for(cls, user: Any) -> models.QuerySet["Job"]:
        from core.limits import limits_of  # which reads these models

        rows = cls.objects.all() if user.has_perm("core.view_job") else cls.objects.none()
        if limits_of(user).on(cls):  # any job's input and message may name another field
            return rows.filter(created_by=user)
        return rows if user.is_superuser else rows.filter(~models.Q(kind__in=PRIVATE_KINDS) | models.Q(created_by=user))
