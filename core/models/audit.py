from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class AuditEntry(models.Model):
    """Who did what, with which credential, and how it ended."""

    class Action(models.TextChoices):
        QUESTION = "question", _("question")
        TOOL_CALL = "tool_call", _("tool call")
        EXPORT = "export", _("export")
        DOWNLOAD = "download", _("download")
        PAGE = "page", _("page viewed")
        REQUEST = "request", _("request")
        SIGN_IN = "sign_in", _("sign-in")
        SIGN_OUT = "sign_out", _("sign-out")
        RIGHTS = "rights", _("change of accounts or rights")
        TOKEN = "token", _("change of a token")
        FEED = "feed", _("change of a feed")
        SETTINGS = "settings", _("change of settings")
        RESTORE = "restore", _("restore of a backup")

    class Outcome(models.TextChoices):
        DONE = "done", _("done")
        REFUSED = "refused", _("refused")
        FAILED = "failed", _("failed")

    at = models.DateTimeField(_("time"), auto_now_add=True, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, verbose_name=_("user"))
    username = models.CharField(_("username"), max_length=150)  # outlives the account
    action = models.CharField(_("action"), max_length=20, choices=Action)
    target = models.TextField(_("what"))
    outcome = models.CharField(_("outcome"), max_length=10, choices=Outcome, blank=True)  # 0.1.0 kept none
    credential = models.CharField(_("credential"), max_length=200, blank=True)
    address = models.CharField(_("IP address"), max_length=45, blank=True)
    detail = models.JSONField(_("detail"), default=dict)
    trace_id = models.CharField(_("trace ID"), max_length=128, blank=True, db_index=True)

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit log")
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.username}: {self.action}"
