from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class AuditEntry(models.Model):
    """Who asked, called, exported or downloaded what."""

    class Action(models.TextChoices):
        QUESTION = "question", _("question")
        TOOL_CALL = "tool_call", _("tool call")
        EXPORT = "export", _("export")
        DOWNLOAD = "download", _("download")

    at = models.DateTimeField(_("time"), auto_now_add=True, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, verbose_name=_("user"))
    username = models.CharField(_("username"), max_length=150)  # outlives the account
    action = models.CharField(_("action"), max_length=20, choices=Action)
    target = models.TextField(_("what"))
    detail = models.JSONField(_("detail"), default=dict)
    trace_id = models.CharField(_("trace ID"), max_length=128, blank=True, db_index=True)

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit log")
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.username}: {self.action}"
