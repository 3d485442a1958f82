import uuid
from typing import Self

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import User
from core.signin.identities import current_users
from core.viewing import viewer_of


class Webhook(models.Model):
    """An address to which alerts may be posted. Whoever reads there sees what the alerts' owners may."""

    name = models.CharField(_("name"), max_length=100, unique=True, help_text=_("Users choose it by this name."))
    url = models.TextField(_("address"), editable=False)  # encrypted, since chat services put their token in it
    secret = models.TextField(_("signing secret"), editable=False)  # encrypted
    groups = models.ManyToManyField(Group, blank=True, related_name="+", verbose_name=_("who may use it"))
    is_active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("webhook")
        verbose_name_plural = _("webhooks")
        ordering = ["name"]
        default_permissions = ()  # for administrators alone

    def __str__(self) -> str:
        return self.name

    @classmethod
    def rows_for(cls, user: User) -> models.QuerySet["Webhook"]:
        hooks = cls.objects.all()
        return hooks if user.is_superuser else hooks.filter(groups__user=user.pk, is_active=True).distinct()


class AlertQuerySet(models.QuerySet["Alert"]):
    def running(self) -> Self:
        return self.filter(is_paused=False, user__in=current_users())


class Alert(models.Model):
    """A question that is asked again after new data, and the change in its answer that its owner wants to hear of."""

    class Condition(models.TextChoices):
        ROWS = "rows", _("it has new rows")
        ABOVE = "above", _("it goes above")
        BELOW = "below", _("it goes below")

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="alerts")
    turn = models.ForeignKey("chat.Turn", models.SET_NULL, null=True, related_name="+")  # under which it was set
    thread = models.JSONField()  # the question after those that it builds on: see chat.threads
    lang = models.CharField(max_length=2, choices=settings.LANGUAGES)
    subjects = models.JSONField(default=list)  # that its answer was about; one about others answers another question
    condition = models.CharField(max_length=5, choices=Condition)
    figure = models.JSONField(null=True)  # that is compared with the limit: see chat.alerts.observing.Figure
    limit = models.FloatField(null=True)
    by_mail = models.BooleanField(default=True)
    webhook = models.ForeignKey(Webhook, models.SET_NULL, null=True, related_name="+")
    is_paused = models.BooleanField(default=False)

    seen = models.JSONField(default=list)  # digests of the rows that met the condition at the last check
    problem = models.TextField(blank=True)  # why the last check gave no result
    checks = models.PositiveIntegerField(default=0)  # a check counts only if no other has ended since it began
    checked_at = models.DateTimeField(default=timezone.now)
    checked_mark = models.CharField(max_length=32, blank=True)  # of the data that the last check saw
    noticed_mark = models.CharField(max_length=32, blank=True)  # of newer data, which may still be arriving
    noticed_at = models.DateTimeField(null=True)

    objects = AlertQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        default_permissions = ()
        constraints = [
            models.CheckConstraint(
                condition=models.Q(condition="rows") | models.Q(limit__isnull=False), name="alert_has_its_limit"
            )
        ]

    def __str__(self) -> str:
        return f"alert {self.pk}"

    @classmethod
    def rows_for(cls, user: User) -> models.QuerySet["Alert"]:
        return Alert.objects.none() if viewer_of(user) else Alert.objects.filter(user_id=user.pk)


class Notice(models.Model):
    """One message of an alert, and how its delivery went."""

    class Kind(models.TextChoices):
        CHANGE = "change", _("A change")
        PROBLEM = "problem", _("That it no longer works")

    class State(models.TextChoices):
        WAITING = "waiting", _("waiting")
        SENDING = "sending", _("being sent")
        SENT = "sent", _("sent")
        FAILED = "failed", _("not delivered")

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="notices")
    uuid = models.UUIDField(default=uuid.uuid4, unique=True)  # the same at each attempt, so a receiver can tell
    kind = models.CharField(max_length=10, choices=Kind)
    message = models.JSONField()  # see chat.alerts.messages.Message
    rows = models.JSONField(default=list)  # digests of those that it tells of
    rights = models.CharField(max_length=32)  # a digest of its owner's, when it was written
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)  # while it is being sent: when its sender counts as dead
    failure = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        default_permissions = ()
        indexes = [models.Index(fields=["state", "due_at"], name="notice_due")]

    def __str__(self) -> str:
        return str(self.uuid)

    @classmethod
    def rows_for(cls, user: User) -> models.QuerySet["Notice"]:
        return Notice.objects.filter(alert__in=Alert.rows_for(user))
