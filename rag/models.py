from typing import Any, ClassVar
from urllib.parse import urlencode

from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access import can
from core.fields import ExactCharField
from core.limits import limits_of
from core.models import Job, User
from domains.keys import NAME_LENGTH

READ_JOB = "read_document"
TITLE_LENGTH = 500
_USERNAME_LENGTH = 150


def readable_by(user: User, document: str = "pk") -> Q:
    """Documents limited to one of the user's groups and, with the view permission, those with no limit."""
    if user.is_superuser:
        return Q()
    if limits_of(user):
        from rag.limits import readable_within_limits  # which reads these models

        return readable_within_limits(user, document)
    limited = Audience.objects.values("document_id")
    addressed = Q((f"{document}__in", limited.filter(group__user=user)))
    return addressed | ~Q((f"{document}__in", limited)) if can(user, "view", Document) else addressed


class Content(models.Model):
    """What one revision of a document consists of, apart from its passages."""

    class Origin(models.TextChoices):
        FILE = "file", _("file added")
        READ_AGAIN = "read again", _("same file, read differently")
        IMPORT = "import", _("text imported")
        UNDO = "undo", _("import undone")
        RESTORE = "restore", _("earlier revision restored")

    revision = models.PositiveIntegerField(_("revision"), default=0)  # 0 until a first file has been read
    title = models.CharField(_("title"), max_length=TITLE_LENGTH)
    filename = ExactCharField(_("file name"), max_length=255, blank=True, db_index=True)
    source_url = models.TextField(_("source address"), blank=True)
    file = models.FileField(_("file"), blank=True)  # revisions with the same bytes may share one
    checksum = models.CharField(max_length=64, blank=True, db_index=True)
    size = models.PositiveBigIntegerField(_("bytes"), default=0)
    page_count = models.PositiveIntegerField(_("pages"), default=0)
    unread_pages = models.JSONField(_("pages that need OCR"), default=list, blank=True)
    language = models.CharField(_("language"), max_length=2, blank=True)
    dated = models.DateField(_("date"), null=True, blank=True)  # the document's own
    reader = models.PositiveSmallIntegerField(default=0)  # the version of rag.extraction that read the file
    origin = models.CharField(max_length=10, choices=Origin, blank=True)
    revised_at = models.DateTimeField(_("revised"), default=timezone.now)
    revised_by = models.CharField(max_length=_USERNAME_LENGTH, blank=True)

    class Meta:
        abstract = True

    @property
    def is_unread(self) -> bool:
        """Tell whether every page is a scan that awaits OCR."""
        return 0 < self.page_count == len(self.unread_pages)


class DocumentManager(models.Manager["Document"]):
    def __init__(self, deleted: bool = False) -> None:
        super().__init__()
        self.deleted = deleted

    def get_queryset(self) -> QuerySet["Document"]:
        return super().get_queryset().filter(deleted_at__isnull=not self.deleted)


class Document(Content):
    """A file, or imported text, whose current revision can be searched and cited."""

    class State(models.TextChoices):
        QUEUED = "queued", _("queued")
        READING = "reading", _("being read")
        READY = "ready", _("ready")
        FAILED = "failed", _("failed")

    class Kind(models.TextChoices):
        REPORT = "report", _("report")
        PROCEDURE = "procedure", _("procedure")
        REGULATION = "regulation", _("regulation")
        PLAN = "plan", _("plan")
        MINUTES = "minutes", _("meeting minutes")
        NOTICE = "notice", _("notice")
        CONTRACT = "contract", _("contract")
        FORM = "form", _("form or permit")
        SLIDES = "slides", _("slides")
        RECORDS = "records", _("sheet of records")
        OTHER = "other", _("other")

    kind = models.CharField(_("kind"), max_length=10, choices=Kind, blank=True)
    doc_id = ExactCharField(_("document ID"), max_length=NAME_LENGTH, unique=True)
    title_is_fixed = models.BooleanField(default=False, editable=False)  # else each revision brings its own
    groups = models.ManyToManyField(Group, through="Audience", related_name="+", verbose_name=_("limited to"))
    abbreviations = models.JSONField(default=dict, blank=True)  # as the document itself spells them out
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    # Where a command last found the file, and what it held: the admin may have revised the document since.
    path = models.TextField(_("read from"), blank=True)
    path_checksum = models.CharField(max_length=64, blank=True, db_index=True)

    # The file that is to become the next revision.
    incoming = models.FileField(blank=True)
    incoming_name = models.CharField(max_length=255, blank=True)
    incoming_checksum = models.CharField(max_length=64, blank=True, db_index=True)
    problem = models.TextField(_("problem"), blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")

    deleted_at = models.DateTimeField(_("deleted"), null=True, blank=True)
    deleted_by = models.CharField(_("deleted by"), max_length=_USERNAME_LENGTH, blank=True)  # blank: its file left
    # The document whose later revisions this one turned out to be, and how many that had before.
    joined_to = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    joined_after = models.PositiveIntegerField(default=0)
    # The document of which this one looks like the next revision, until someone says whether it is.
    may_revise = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")

    objects: ClassVar[models.Manager["Document"]] = DocumentManager()
    with_deleted: ClassVar[models.Manager["Document"]] = models.Manager()

    class Meta:
        db_table = "documents"
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title if self.title == self.doc_id else f"{self.title} ({self.doc_id})"  # titles may be shared

    def get_absolute_url(self) -> str:
        return self.viewer_url()

    def viewer_url(self, **place: Any) -> str:
        return reverse("rag:viewer", args=[self.pk]) + (f"?{urlencode(place, safe=',')}" if place else "")

    @classmethod
    def rows_for(cls, user: User) -> QuerySet["Document"]:
        return cls.objects.filter(readable_by(user))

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


class DeletedDocument(Document):
    """A document that is served nowhere, and is kept until someone restores or erases it."""

    objects: ClassVar[models.Manager["Document"]] = DocumentManager(deleted=True)

    class Meta:
        proxy = True
        verbose_name = _("deleted document")
        verbose_name_plural = _("deleted documents")
        default_permissions = ()
        ordering = ["-deleted_at", "-id"]

    @classmethod
    def rows_for(cls, user: User) -> QuerySet[Document]:
        return super().rows_for(user) if can(user, "delete", Document) else cls.objects.none()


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
        """As the refusal to delete its group lists it."""
        return str(self.document)


class AudienceChange(models.Model):
    """Who changed a document's limit, and how. Changes that were made together share a batch."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="audience_changes")
    batch = models.UUIDField(db_index=True)
    before = models.JSONField()  # each group's name by its id, for it may be renamed or deleted; empty for no limit
    after = models.JSONField()
    made_at = models.DateTimeField(default=timezone.now)
    made_by = models.CharField(max_length=_USERNAME_LENGTH, blank=True)

    class Meta:
        db_table = "doc_audience_changes"
        default_permissions = ()
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.before} → {self.after}"


class Text(models.Model):
    """A passage, and where it stands."""

    position = models.PositiveIntegerField()
    page_no = models.PositiveIntegerField(_("page"))
    heading = models.TextField(_("heading"), blank=True)
    snippet = models.TextField(_("text"))  # one sentence or table row a line
    boxes = models.JSONField(default=list, blank=True)  # for each line: [left, top, right, bottom] as page fractions

    class Meta:
        abstract = True


class Chunk(Text):
    """A passage from one page of a document's current revision. A deleted document has none."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="chunks")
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
        return cls.objects.filter(readable_by(user, "document_id"))


class Revision(Content):
    """A revision that is not searched: an earlier one, or the last of a deleted document."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="revisions")

    class Meta:
        db_table = "doc_revisions"
        default_permissions = ()
        ordering = ["-revision"]
        constraints = [models.UniqueConstraint(fields=["document", "revision"], name="one_revision")]

    def __str__(self) -> str:
        return f"{self.document.doc_id} r{self.revision}"


class KeptChunk(Text):
    """A passage of a revision that is not searched."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="chunks")

    class Meta:
        db_table = "doc_kept_chunks"
        default_permissions = ()
        ordering = ["revision_id", "position"]

    def __str__(self) -> str:
        return f"{self.revision}#p{self.page_no}"


class ImportedPart(models.Model):
    """A page, title or address that an import holds, changed or not, and what stood there before it."""

    source = models.ForeignKey("domains.Import", models.CASCADE, related_name="+")
    document = models.ForeignKey(Document, models.CASCADE, related_name="imported_parts")
    part = models.CharField(max_length=10)  # a page's number, or a field's name
    before = models.JSONField()  # a page's snippets, or a field's value alone in a list
    after = models.JSONField()

    class Meta:
        db_table = "doc_imported_parts"
        default_permissions = ()
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.document.doc_id} {self.part}"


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
