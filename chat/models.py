from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.fields import ExactCharField


class Conversation(models.Model):
    """One user's thread of questions. Those asked through manage.py have no user."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, verbose_name=_("user"))
    session_id = ExactCharField(_("session"), max_length=190)
    title = models.CharField(_("title"), max_length=200)
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    class Meta:
        ordering = ["-updated_at"]
        constraints = [models.UniqueConstraint(fields=["user", "session_id"], name="one_conversation")]

    def __str__(self) -> str:
        return self.title


class Turn(models.Model):
    """A question and, once it is finished, its reply."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    number = models.PositiveIntegerField(_("turn"))  # from 1
    question = models.TextField(_("question"))
    outcome = models.CharField(_("outcome"), max_length=10, blank=True)
    reply = models.JSONField(_("reply"), null=True)
    memory = models.JSONField(default=dict)  # what the parser needs to read a follow-up
    asked_at = models.DateTimeField(_("asked"), auto_now_add=True)

    class Meta:
        ordering = ["conversation_id", "number"]
        constraints = [models.UniqueConstraint(fields=["conversation", "number"], name="one_turn")]

    def __str__(self) -> str:
        return self.question
