"""Whose figures the records are, and what each source said of a row that several gave."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from core.access import can, closed_fields, visible
from core.fields import ExactCharField
from core.prepared import Prepared
from domains.keys import NAME_LENGTH, name_key

FIRST_SOURCE = "Operations"

_sources = Prepared(lambda: Source.objects.all())


class Source(models.Model):
    """A department or a system that gives records. A table holds the highest-ranked value that any of them gave."""

    name = models.CharField(_("name"), max_length=60)
    key = ExactCharField(max_length=NAME_LENGTH, unique=True, editable=False)
    words = models.CharField(
        _("other names"), max_length=200, blank=True, help_text=_("For questions and imports, with commas between.")
    )
    rank = models.PositiveIntegerField(_("rank"), editable=False)  # 1 is the highest
    is_default = models.BooleanField(_("takes imports that name no source"), default=False, editable=False)
    tolerance = models.FloatField(
        _("tolerance (%)"),
        default=0.1,
        validators=[MinValueValidator(0), MaxValueValidator(99)],
        help_text=_("A figure of this source's that is this near to the one in use is no difference."),
    )

    class Meta:
        db_table = "sources"
        verbose_name = _("source")
        verbose_name_plural = _("sources")
        ordering = ["rank", "id"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = name_key(self.name)
        if self.rank is None:
            self.rank = 1 if self.is_default else Source.ranked()[-1].rank + 1
            if not self.is_default:
                Source.store_default()
        super().save(*args, **kwargs)

    @classmethod
    def rows_for(cls, user: Any) -> models.QuerySet["Source"]:
        """Whoever reads a figure may know whose it is."""
        return cls._default_manager.all()

    @classmethod
    def ranked(cls) -> list["Source"]:
        """The highest first. A site's first source is stored only once it has a second, or is renamed."""
        return _sources.instances() or [Source(name=FIRST_SOURCE, rank=1, is_default=True)]

    @classmethod
    def store_default(cls) -> None:
        Source.objects.get_or_create(is_default=True, defaults={"name": FIRST_SOURCE})

    @classmethod
    def called(cls, name: str) -> "Source | None":
        return next((source for source in cls.ranked() if name_key(name) in map(name_key, source.names)), None)

    @property
    def names(self) -> list[str]:
        return [self.name, *filter(None, map(str.strip, self.words.split(",")))]

    def clean(self) -> None:
        for name in self.names:
            if (other := Source.called(name)) and (other.pk or 0) != self.pk:
                raise ValidationError(_("“%(name)s” already stands for %(other)s.") % {"name": name, "other": other})


class Claim(models.Model):
    """One source's version of a row that another source, or an edit by hand, also has a part in.

    Claims and differences are worked out from the row's layers whenever those are written, so that SQL can read them.
    """

    model = models.CharField(max_length=100)  # its label, such as domains.well
    row_id = models.BigIntegerField()
    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    content = models.JSONField()  # by column, as its table would hold it

    class Meta:
        db_table = "source_claims"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["model", "row_id", "source"], name="one_claim")]

    def __str__(self) -> str:
        return f"{self.model} {self.row_id}"


class Difference(models.Model):
    """A source's value that is not the one in use."""

    model = models.CharField(_("kind"), max_length=100)
    row_id = models.BigIntegerField()
    column = models.CharField(pgettext_lazy("of a record", "field"), max_length=100)
    source = models.ForeignKey(Source, models.CASCADE, related_name="+", verbose_name=_("source"))
    gap = models.FloatField(_("gap (%)"))  # of the larger figure; 100 for what is no figure
    day = models.DateField(_("date"), null=True)  # the row's
    settled_by = models.ForeignKey("domains.ChangeSet", models.SET_NULL, null=True, related_name="+")

    class Meta:
        db_table = "source_differences"
        verbose_name = _("difference")
        verbose_name_plural = _("differences")
        default_permissions = ()  # the rights to the records decide
        constraints = [models.UniqueConstraint(fields=["model", "row_id", "column", "source"], name="one_difference")]

    def __str__(self) -> str:
        return f"{self.model} {self.row_id} {self.column}"

    @classmethod
    def rows_for(cls, user: Any) -> models.QuerySet["Difference"]:
        from domains.catalog import SUBJECTS  # which is built from the models

        seen = models.Q(pk__in=[])
        for model in (subject.model for subject in SUBJECTS.values() if can(user, "view", subject.model)):
            seen |= cls.within(visible(user, model), user)
        return cls._default_manager.filter(seen)

    @staticmethod
    def within(rows: models.QuerySet[Any], user: Any) -> models.Q:
        """Those beyond the tolerance in these rows, which have come through the gate, and in no closed column."""
        closed = [field.attname for field in closed_fields(user, rows.model)]
        closed += [field.attname for field in getattr(rows.model, "own_fields", ()) if not field.editable]  # retired
        return models.Q(
            models.Q(model=rows.model._meta.label_lower, gap__gt=models.F("source__tolerance")),
            ~models.Q(column__in=closed),
            models.Exists(rows.filter(pk=models.OuterRef("row_id"))),
        )
