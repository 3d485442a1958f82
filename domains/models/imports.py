"""Where rows came from, and the options to read next month's file with."""

from typing import Any, Self

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.access import can
from core.limits import limits_of
from domains.models.own import OwnTable

NEW_TABLE = "+"  # the kind of an upload from which a table is yet to be made
OTHER_KINDS: dict[str, Any] = {}  # the models of what can be imported beside the subjects, by the kind's name


def can_import(user: Any, model: Any) -> bool:
    return can(user, "add", model) and can(user, "change", model)


class OfKind(models.Model):
    """Something about one kind of record, seen by those who may read that kind."""

    kind = models.CharField(_("kind"), max_length=50)

    class Meta:
        abstract = True

    @classmethod
    def rows_for(cls, user: Any) -> models.QuerySet[Self]:
        from domains.catalog import SUBJECTS  # which is built from the models

        kinds = {name: subject.model for name, subject in SUBJECTS.items()} | OTHER_KINDS
        readable = [name for name, model in kinds.items() if can(user, "view", model)]
        limited = [name for name in readable if limits_of(user).on(kinds[name])]
        rows = cls._default_manager.filter(kind__in=readable)
        return rows.filter(~models.Q(kind__in=limited) | cls.made_by(user)) if limited else rows

    @classmethod
    def made_by(cls, user: Any) -> models.Q:
        """What a limit leaves of a kind's: others' files and options may name any field, and hold any column."""
        return models.Q(pk__in=[])


class Import(OfKind):
    """One load of one kind of record: where every row that links to it came from."""

    class State(models.TextChoices):
        DRAFT = "draft", _("not yet imported")
        DONE = "done", _("imported")
        UNDONE = "undone", _("undone")

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.DONE)
    # None while the site has one source: the import is then the default source's, and replaces edits by hand.
    given_by = models.ForeignKey(
        "domains.Source", models.PROTECT, null=True, editable=False, related_name="imports", verbose_name=_("source")
    )
    files = models.JSONField(_("files"), default=list, blank=True)
    uploads = models.JSONField(default=list, editable=False)  # in the file storage; a command keeps none
    options = models.JSONField(_("options"), default=dict, blank=True)
    report = models.JSONField(_("report"), default=dict, blank=True)
    rejects = models.FileField(_("rejected rows"), upload_to="imports/rejects", blank=True)
    job = models.ForeignKey("core.Job", models.SET_NULL, null=True, editable=False, related_name="+")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, verbose_name=_("imported by")
    )
    created_at = models.DateTimeField(_("time"), auto_now_add=True)
    undone_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("undone by")
    )
    undone_at = models.DateTimeField(_("undone at"), null=True, blank=True)

    class Meta:
        db_table = "imports"
        verbose_name = _("import")
        verbose_name_plural = _("imports")
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"#{self.pk} {self.files[0] if self.files else self.kind}"

    @classmethod
    def rows_for(cls, user: Any) -> models.QuerySet[Self]:
        rows: Any = super().rows_for(user)
        if can(user, "add", OwnTable):
            rows |= cls._default_manager.filter(kind=NEW_TABLE)
        return rows if user.is_superuser else rows.filter(~models.Q(state=cls.State.DRAFT) | models.Q(created_by=user))

    @classmethod
    def made_by(cls, user: Any) -> models.Q:
        return models.Q(created_by=user)

    def is_owned_by(self, user: Any) -> bool:
        """Its files may hold other sheets and columns than its kind's, so only their owner sees them."""
        return bool(user.is_superuser or self.created_by_id == user.pk)

    @property
    def is_stored(self) -> bool:
        return self.state == self.State.DONE

    @property
    def is_busy(self) -> bool:
        job = self.job if self.state == self.State.DRAFT else None
        return job is not None and job.state in (job.State.QUEUED, job.State.RUNNING)


class ImportProfile(OfKind):
    """Options kept under a name, for a file that comes again in the same form."""

    name = models.CharField(_("name"), max_length=100)
    options = models.JSONField(_("options"), default=dict)
    updated_at = models.DateTimeField(_("saved"), auto_now=True)

    class Meta:
        db_table = "import_profiles"
        verbose_name = _("import profile")
        verbose_name_plural = _("import profiles")
        ordering = ["kind", "name"]
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="one_import_profile")]

    def __str__(self) -> str:
        return self.name
