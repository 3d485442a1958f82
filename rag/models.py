from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from core.access import can
from core.fields import ExactCharField
from core.models import Job, User
from domains.keys import NAME_LENGTH

TITLE_LENGTH = 500


def _readable_by(user: User, document: str) -> Q:
    """Documents limited to one of the user's groups and, with the view permission, those with no limit."""
    if user.is_superuser:
        return Q()
    limited = Audience.objects.values("document_id")
    addressed = Q((f"{document}__in", limited.filter(group__user=user)))
    return addressed | ~Q((f"{document}__in", limited)) if can(user, "view", Document) else addressed


class Document(models.Model):
    """A file, or imported text, whose current revision can be searched and cited."""

    class State(models.TextChoices):
        QUEUED = "queued", _("queued")
        READING = "reading", _("being read")
        READY = "ready", _("ready")
        FAILED = "failed", _("failed")

    doc_id = ExactCharField(_("document ID"), max_length=NAME_LENGTH, unique=True)
    title = models.CharField(_("title"), max_length=TITLE_LENGTH)
    title_is_fixed = models.BooleanField(default=False, editable=False)  # else each revision brings its own
    filename = ExactCharField(_("file name"), max_length=255, blank=True, db_index=True)
    path = models.TextField(_("read from"), blank=True)
    source_url = models.TextField(_("source address"), blank=True)
    groups = models.ManyToManyField(Group, through="Audience", related_name="+", verbose_name=_("limited to"))

    # The revision that is served. It is 0 until a first file has been read.
    revision = models.PositiveIntegerField(_("revision"), default=0)
    file = models.FileField(_("file"), blank=True)
    checksum = models.CharField(max_length=64, blank=True)
    size = models.PositiveBigIntegerField(_("bytes"), default=0)
    page_count = models.PositiveIntegerField(_("pages"), default=0)
    unread_pages = models.JSONField(_("pages that need OCR"), default=list, blank=True)
    language = models.CharField(_("language"), max_length=2, blank=True)
    abbreviations = models.JSONField(default=dict, blank=True)  # as the document itself spells them out
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    # The file that is to become the next revision.
    incoming = models.FileField(blank=True)
    incoming_name = models.CharField(max_length=255, blank=True)
    problem = models.TextField(_("problem"), blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        db_table = "documents"
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return self.viewer_url()

    def viewer_url(self, **place: Any) -> str:
        return reverse("rag:viewer", args=[self.pk]) + (f"?{urlencode(place, safe=',')}" if place else "")

    @classmethod
    def rows_for(cls, user: User) -> QuerySet["Document"]:
        return cls.objects.filter(_readable_by(user, "pk"))

    @property
    def state(self) -> State:
        if not self.incoming:
            return self.State.READY
        underway = {Job.State.QUEUED.value: self.State.QUEUED, Job.State.RUNNING.value: self.State.READING}
        return underway.get(self.job.state if self.job else "", self.State.FAILED)

    @property
    def failure(self) -> str:
        """Why the latest file was not taken in."""
        return self.problem or (self.job.message if self.job and self.state == self.State.FAILED else "")


class Audience(models.Model):
    """A group to which a document is limited."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="audiences")
    # Protected, or deleting the group would open its documents to everyone.
    group = models.ForeignKey(Group, models.PROTECT, related_name="+")

    class Meta:
        db_table = "doc_audiences"
        verbose_name = _("document limit")
        verbose_name_plural = _("document limits")
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["document", "group"], name="one_audience")]

    def __str__(self) -> str:
        return str(self.group)


class Chunk(models.Model):
    """A passage from one page of a document's current revision."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="chunks")
    position = models.PositiveIntegerField()
    page_no = models.PositiveIntegerField(_("page"))
    heading = models.TextField(_("heading"), blank=True)
    snippet = models.TextField(_("text"))  # one sentence or table row a line
    boxes = models.JSONField(default=list, blank=True)  # for each line: [left, top, right, bottom] as page fractions
    encoder = ExactCharField(max_length=NAME_LENGTH, blank=True, default="", db_index=True)
    width = models.PositiveSmallIntegerField(default=0)
    vectors = models.BinaryField(default=b"")  # float16: `width` values for each window of the text

    class Meta:
        db_table = "doc_chunks"
        verbose_name = _("passage")
        verbose_name_plural = _("passages")
        default_permissions = ()
        ordering = ["document_id", "position"]
        constraints = [
            models.UniqueConstraint(fields=["document", "position"], name="one_chunk"),
            models.CheckConstraint(condition=Q(page_no__gte=1), name="chunk_page_from_one"),
        ]

    def __str__(self) -> str:
        return f"{self.document.doc_id}#p{self.page_no}"

    @classmethod
    def rows_for(cls, user: User) -> QuerySet["Chunk"]:
        return cls.objects.filter(_readable_by(user, "document_id"))


class Tag(models.Model):
    """A well or a day that a document mentions."""

    class Kind(models.TextChoices):
        WELL = "well", _("well")
        DATE = "date", _("date")

    document = models.ForeignKey(Document, models.CASCADE, related_name="tags")
    kind = models.CharField(max_length=4, choices=Kind)
    key = ExactCharField(max_length=NAME_LENGTH)  # a well's key, or an ISO date
    label = models.CharField(max_length=NAME_LENGTH)

    class Meta:
        db_table = "doc_tags"
        default_permissions = ()
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["kind", "key", "document"], name="one_tag")]

    def __str__(self) -> str:
        return self.label


class Change(models.Model):
    """A note that a document's chunks have changed, from which every search index catches up."""

    document_pk = models.BigIntegerField()  # no foreign key: deletions are noted too
    mark = models.CharField(max_length=32)  # tells this row from one that gets its id after a restore

    class Meta:
        db_table = "doc_changes"
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.pk}:{self.mark}"
