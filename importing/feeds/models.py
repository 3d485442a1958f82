"""A feed, its runs, and what each run brought."""

from typing import Any, Self

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access import can, visible
from core.fields import ExactCharField
from core.limits import limits_of
from domains.models import Import, ImportProfile

DOCUMENTS = "documents"  # the kind of a feed whose files are documents
MINUTES_IN_A_YEAR = 366 * 24 * 60


class Feed(models.Model):
    """A saved import that runs on a schedule. Runs write their columns with `update`, so that no edit is lost."""

    class Type(models.TextChoices):
        FOLDER = "folder", _("folder")
        SQL = "sql", _("database query")
        OPCUA = "opcua", _("historian (OPC UA)")

    name = models.CharField(_("name"), max_length=100, unique=True)
    kind = models.CharField(_("kind"), max_length=50)
    type = models.CharField(_("reads from"), max_length=10, choices=Type, default=Type.FOLDER)
    address = models.CharField(_("address"), max_length=1000)  # with a mask in place of each secret
    secrets = models.TextField(_("secrets"), blank=True, editable=False)  # encrypted
    is_confined = models.BooleanField(default=True, editable=False)  # to FEED_ROOTS, unless a command set the address
    host_key = models.TextField(_("host key"), blank=True)
    pattern = models.CharField(_("file pattern"), max_length=200, blank=True)
    audience = models.JSONField(_("limit documents to"), default=list, blank=True)  # ids, which outlast their groups
    query = models.TextField(_("query"), blank=True)
    since = models.CharField(_("resume by column"), max_length=128, blank=True)
    nodes = models.JSONField(_("tags"), default=dict, blank=True)  # each one's node ID
    first_day = models.DateField(_("read history from"), null=True, blank=True)
    look_back_hours = models.PositiveSmallIntegerField(
        _("look back (hours)"), default=6, validators=[MaxValueValidator(168)]
    )
    profile = models.ForeignKey(ImportProfile, models.PROTECT, null=True, blank=True, verbose_name=_("import profile"))
    source = models.CharField(_("source"), max_length=100, blank=True)

    is_active = models.BooleanField(_("runs on its schedule"), default=True)
    every_minutes = models.PositiveIntegerField(
        _("every (minutes)"), default=15, validators=[MinValueValidator(1), MaxValueValidator(MINUTES_IN_A_YEAR)]
    )
    late_after_hours = models.PositiveSmallIntegerField(
        _("late after (hours)"), null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(10_000)]
    )
    most_changes = models.PositiveIntegerField(_("most rows changed unasked"), null=True, blank=True)

    position = models.JSONField(default=dict, editable=False)  # how far a query or a historian has been read
    job = models.ForeignKey("core.Job", models.SET_NULL, null=True, editable=False, related_name="+")
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    last_run_at = models.DateTimeField(_("last run"), null=True, editable=False)
    last_success_at = models.DateTimeField(_("last success"), null=True, editable=False)
    last_data_at = models.DateTimeField(_("last new data"), null=True, editable=False)
    last_failure_at = models.DateTimeField(_("last failure"), null=True, editable=False)
    failure = models.TextField(_("failure"), blank=True, editable=False)  # blank once it is mended
    waiting_since = models.DateTimeField(_("waiting since"), null=True, editable=False)

    class Meta:
        db_table = "feeds"
        verbose_name = _("feed")
        verbose_name_plural = _("feeds")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def rows_for(cls, user: Any) -> models.QuerySet["Feed"]:
        """A feed's messages quote any row or file name, so they are for those who may see all of its kind."""
        from domains.catalog import SUBJECTS  # which is built from the models

        feeds = cls._default_manager.all()
        if user.is_superuser:
            return feeds
        if not can(user, "view", cls) or limits_of(user):
            return feeds.none()
        return feeds.filter(kind__in=[name for name, subject in SUBJECTS.items() if can(user, "view", subject.model)])

    @property
    def resumes(self) -> bool:
        """Whether it reads on from a position, where others read whole files or results."""
        return self.type == self.Type.OPCUA or bool(self.since)

    @property
    def is_busy(self) -> bool:
        return self.job is not None and self.job.state in (self.job.State.QUEUED, self.job.State.RUNNING)


class OfFeed(models.Model):
    """Seen by those who see its feed."""

    feed = models.ForeignKey(Feed, models.CASCADE, verbose_name=_("feed"))

    class Meta:
        abstract = True

    @classmethod
    def rows_for(cls, user: Any) -> models.QuerySet[Self]:
        return cls._default_manager.filter(feed__in=visible(user, Feed))


class FeedRun(OfFeed):
    """One look at a feed's address."""

    class State(models.TextChoices):
        RUNNING = "running", _("running")
        DONE = "done", _("done")
        WAITING = "waiting", _("waits for a person")
        FAILED = "failed", _("failed")
        INTERRUPTED = "interrupted", _("interrupted")

    state = models.CharField(_("state"), max_length=12, choices=State, default=State.RUNNING)
    message = models.TextField(_("message"), blank=True)
    started_at = models.DateTimeField(_("started"), default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        db_table = "feed_runs"
        verbose_name = _("feed run")
        verbose_name_plural = _("feed runs")
        ordering = ["-id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.feed} #{self.pk}"


class Delivery(OfFeed):
    """One version of a file, or one stretch of rows, and what became of it. These are a feed's memory."""

    class State(models.TextChoices):
        STORED = "stored", _("stored")
        KNOWN = "known", _("read before")
        WAITING = "waiting", _("waits for a person")
        ACCEPTED = "accepted", _("accepted")
        REFUSED = "refused", _("refused")
        SKIPPED = "skipped", _("skipped")
        REPLACED = "replaced", _("replaced or withdrawn")

    OPEN = (State.WAITING, State.ACCEPTED, State.REFUSED)

    run = models.ForeignKey(FeedRun, models.CASCADE, related_name="deliveries", verbose_name=_("feed run"))
    name = ExactCharField(_("name"), max_length=1000)  # of a file: its path within the folder
    state = models.CharField(_("state"), max_length=10, choices=State)
    message = models.TextField(_("message"), blank=True)
    report = models.JSONField(_("report"), default=dict)
    stored_as = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+", verbose_name=_("import"))
    copy = models.FileField(upload_to="feeds", blank=True)  # while it is open: what a person decides on
    stamp = models.CharField(max_length=200, blank=True)  # the file's size and time, which save fetching it again
    checksum = models.CharField(max_length=64, blank=True)  # with the stamp, blanked to have it read again
    columns = models.JSONField(default=list)
    position_before = models.JSONField(null=True)
    position_after = models.JSONField(null=True)
    created_at = models.DateTimeField(_("time"), default=timezone.now)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", verbose_name=_("decided by")
    )

    class Meta:
        db_table = "feed_deliveries"
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")
        ordering = ["-id"]
        default_permissions = ()
        indexes = [models.Index(fields=["feed", "state"], name="delivery_state")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_unfetched(self) -> bool:
        """Whether it was refused before its content was seen."""
        return self.state == self.State.REFUSED and not self.checksum
