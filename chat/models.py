from datetime import datetime, timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.alerts import models as alerts  # noqa: F401 (so that Django finds them)
from core.access import can
from core.fields import ExactCharField
from core.limits import limits_of
from core.models import User
from core.viewing import viewer_of

LEASE = timedelta(seconds=15)
# The turns that this process is answering. Their leases cannot be renewed while an import holds SQLite's lock.
ANSWERED_HERE: set[int] = set()


def lease_end() -> datetime:
    return timezone.now() + LEASE


class Conversation(models.Model):
    """One user's thread of questions. Those asked through manage.py have no user."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, verbose_name=_("user"))
    session_id = ExactCharField(_("session"), max_length=190)
    title = models.CharField(_("title"), max_length=200)
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    class Meta:
        ordering = ["-updated_at"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["user", "session_id"], name="one_conversation")]
        indexes = [models.Index(fields=["user", "updated_at"], name="conversation_history")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("chat:conversation", args=[self.pk])

    @classmethod
    def rows_for(cls, user: User) -> models.QuerySet["Conversation"]:
        return Conversation.objects.none() if viewer_of(user) else Conversation.objects.filter(user_id=user.pk)


class TurnQuerySet(models.QuerySet["Turn"]):
    def under_way(self) -> Self:
        is_alive = Q(alive_until__gt=timezone.now()) | Q(pk__in=ANSWERED_HERE.copy())
        return self.filter(is_alive, state=Turn.State.RUNNING)


class Turn(models.Model):
    """A question and, once it is finished, its reply."""

    class State(models.TextChoices):
        RUNNING = "running", _("running")
        DONE = "done", _("done")
        STOPPED = "stopped", _("stopped")
        FAILED = "failed", _("failed")

    class Rating(models.TextChoices):
        GOOD = "good", _("marked right")
        BAD = "bad", _("marked wrong")

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    number = models.PositiveIntegerField(_("turn"))  # from 1
    question = models.TextField(_("question"))
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.RUNNING)
    alive_until = models.DateTimeField(default=lease_end)  # if it is still running after this, its process has died
    outcome = models.CharField(_("outcome"), max_length=10, blank=True)
    reply = models.JSONField(_("reply"), null=True)
    memory = models.JSONField(default=dict)  # what the parser needs to read a follow-up
    limits = models.JSONField(default=dict)  # its asker's, when it was asked: see chat.limits
    thread = models.JSONField(default=list)  # where it asks a question again, that question's: see chat.threads
    replaces = models.PositiveIntegerField(null=True)  # the number of the turn that it corrects, and stands in for
    asked_at = models.DateTimeField(_("asked"), auto_now_add=True)
    rating = models.CharField(_("rating"), max_length=4, choices=Rating, blank=True)
    comment = models.TextField(_("comment"), blank=True)
    reviewed_at = models.DateTimeField(_("reviewed"), null=True, blank=True)

    objects = TurnQuerySet.as_manager()

    class Meta:
        ordering = ["conversation_id", "number"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["conversation", "number"], name="one_turn")]

    def __str__(self) -> str:
        return self.question

    @property
    def is_under_way(self) -> bool:
        return self.state == self.State.RUNNING and (self.pk in ANSWERED_HERE or self.alive_until > timezone.now())

    @property
    def is_corrected(self) -> bool:
        """Whether its plan was chosen by hand."""
        return bool(self.thread) and "chosen" in self.thread[-1]

    @classmethod
    def rows_for(cls, user: User) -> models.QuerySet["Turn"]:
        return Turn.objects.none() if viewer_of(user) else Turn.objects.filter(conversation__user_id=user.pk)


class ReviewManager(models.Manager["Review"]):
    NEEDS_ATTENTION = Q(outcome__in=["declined", "clarify"]) | Q(rating=Turn.Rating.BAD) | ~Q(comment="")

    def get_queryset(self) -> models.QuerySet["Review"]:
        return super().get_queryset().filter(self.NEEDS_ATTENTION | ~Q(rating=""))

    def waiting(self) -> models.QuerySet["Review"]:
        return self.filter(self.NEEDS_ATTENTION, reviewed_at=None)


class Review(Turn):
    """A question that was declined, needed clarifying or was rated: all that staff see of others' conversations."""

    objects = ReviewManager()  # type: ignore[misc]

    class Meta:
        proxy = True
        verbose_name = _("question to review")
        verbose_name_plural = _("questions to review")
        ordering = ["-id"]
        default_permissions = ("view", "change")

    @classmethod
    def rows_for(cls, user: User) -> models.QuerySet[Turn]:
        """By permission, not by ownership. Others' questions may name any field, so a limit leaves one's own."""
        rows = cls.objects.all() if can(user, "view", cls) else cls.objects.none()
        return rows.filter(conversation__user=user.pk) if limits_of(user).on(cls) else rows


def may_read_all(user: User, subjects: list[str]) -> bool:
    """A retired table is no subject any longer, and keeps its audience."""
    from domains.own.loading import model_of  # which needs every model to be loaded

    return all(can(user, "view", model) and not limits_of(user).on(model) for model in map(model_of, subjects))


class VerifiedQuestion(models.Model):
    """A wording and what a user says that it means. Once it is approved, it is answered so for everyone."""

    class State(models.TextChoices):
        PROPOSED = "proposed", _("proposed")
        APPROVED = "approved", _("approved")
        REJECTED = "rejected", _("not in use")

    class Verdict(models.TextChoices):
        SAME = "same", _("the same answer")
        OTHER_FIGURES = "figures", _("the same reading, another answer")
        OTHER_READING = "reading", _("read differently")
        UNANSWERED = "unanswered", _("no longer answered")

    question = models.TextField(_("question"))
    lang = models.CharField(max_length=2, choices=settings.LANGUAGES)
    wording = models.JSONField()  # with its slots and its plan: see asking.verified
    key = models.CharField(max_length=64, db_index=True)  # the same for wordings that match the same questions
    subjects = models.JSONField(default=list)  # those that its plan reads
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PROPOSED)
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, related_name="+")
    asked_at = models.DateTimeField(_("asked"))
    proposed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", verbose_name=_("proposed by")
    )
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    approved_answer = models.JSONField(null=True)  # see chat.verified.Answer
    rerun_answer = models.JSONField(null=True)
    rerun_at = models.DateTimeField(_("rerun"), null=True)
    verdict = models.CharField(_("last rerun"), max_length=10, choices=Verdict, blank=True)

    class Meta:
        verbose_name = _("verified question")
        verbose_name_plural = _("verified questions")
        ordering = ["-id"]
        default_permissions = ("view", "change", "delete")

    def __str__(self) -> str:
        return self.question

    @classmethod
    def rows_for(cls, user: User) -> models.QuerySet["VerifiedQuestion"]:
        """Its plan and answers hold names and figures, so it shows only to those who may read its subjects whole."""
        if not can(user, "view", cls):
            return cls.objects.none()
        rows = cls.objects.values_list("pk", "subjects")
        return cls.objects.exclude(pk__in=[pk for pk, subjects in rows if not may_read_all(user, subjects)])


class Pin(models.Model):
    """A question that is asked afresh in its user's morning report."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="pins")
    turn = models.OneToOneField(Turn, models.SET_NULL, null=True, related_name="+")  # under which it was pinned
    question = models.TextField()
    thread = models.JSONField(default=list)  # the question after those that it builds on: see chat.threads

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return self.question

    @classmethod
    def rows_for(cls, user: User) -> models.QuerySet["Pin"]:
        return Pin.objects.filter(user_id=user.pk)


class Mailing(models.Model):
    """A user's wish to have the daily, the weekly or the monthly report mailed."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="mailings")
    kind = models.CharField(max_length=10, default="daily")
    lang = models.CharField(max_length=2, choices=settings.LANGUAGES)
    last_queued_on = models.DateField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["user", "kind"], name="one_mailing")]

    def __str__(self) -> str:
        return str(self.user)
