"""The company's own words, as staff teach them."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.fields import ExactCharField
from domains.keys import NAME_LENGTH, name_key
from domains.models.base import KnownToParser


class Meaning(KnownToParser):
    """What one of the company's statuses or severities means to rules such as "late" and "recordable"."""

    class Scale(models.TextChoices):
        ORDER_STATUS = "order_status", _("purchase order status")
        WORK_STATUS = "work_status", _("work order status")
        INCIDENT_STATUS = "incident_status", _("incident status")
        TEST_STATUS = "test_status", _("well test status")
        OWN_STATUS = "own_status", _("status in an own table")
        INJURY = "injury", _("incident severity or category")
        ACTIVITY = "activity", _("drilling event type")

    OPTIONS: dict[str, tuple[str, ...]] = {
        Scale.ORDER_STATUS: (
            "created",
            "approved",
            "shipped",
            "in_transit",
            "open",
            "delivered",
            "closed",
            "cancelled",
        ),
        Scale.WORK_STATUS: ("open", "in_progress", "on_hold", "completed", "closed", "cancelled"),
        Scale.OWN_STATUS: ("open", "in_progress", "on_hold", "completed", "expired", "closed", "cancelled"),
        Scale.INCIDENT_STATUS: ("open", "closed"),
        Scale.TEST_STATUS: ("accepted", "rejected"),
        Scale.INJURY: (
            "fatality",
            "lti",
            "restricted_work",
            "medical_treatment",
            "first_aid",
            "near_miss",
            "no_injury",
        ),
        Scale.ACTIVITY: ("npt", "productive"),
    }

    # Their options are stages, in order.
    STATUSES = (Scale.ORDER_STATUS, Scale.WORK_STATUS, Scale.INCIDENT_STATUS, Scale.OWN_STATUS)
    NO_STAGE = "no_stage"  # of a code that only stands beside others, as NMAT does in "REL NMAT"

    LABELS = {
        "accepted": _("accepted"),
        "approved": _("approved"),
        "cancelled": _("cancelled"),
        "closed": _("closed"),
        "completed": _("completed"),
        "created": _("created"),
        "delivered": _("delivered"),
        "expired": _("expired"),
        "fatality": _("fatality"),
        "first_aid": _("first aid"),
        "in_progress": _("in progress"),
        "in_transit": _("in transit"),
        "lti": _("LTI"),
        "medical_treatment": _("medical treatment"),
        "near_miss": _("near miss"),
        "no_injury": _("no injury"),
        NO_STAGE: _("no stage (a code beside the status)"),
        "npt": _("NPT"),
        "on_hold": _("on hold"),
        "open": _("open"),
        "productive": _("productive"),
        "rejected": _("rejected"),
        "restricted_work": _("restricted work"),
        "shipped": _("shipped"),
    }

    scale = models.CharField(_("applies to"), max_length=20, choices=Scale)
    word = models.CharField(_("word"), max_length=NAME_LENGTH, help_text=_("As your files write it, such as TECO."))
    key = ExactCharField(max_length=NAME_LENGTH, editable=False)
    meaning = models.CharField(_("means"), max_length=20, choices=LABELS)

    class Meta:
        db_table = "meanings"
        verbose_name = _("status meaning")
        verbose_name_plural = _("status meanings")
        ordering = ["scale", "meaning", "word"]
        constraints = [models.UniqueConstraint(fields=["scale", "key"], name="one_meaning")]

    def __str__(self) -> str:
        return f"{self.word} = {self.meaning}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = name_key(self.word)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        options = self.OPTIONS.get(self.scale, ()) + ((self.NO_STAGE,) if self.scale in self.STATUSES else ())
        if options and self.meaning not in options:
            raise ValidationError({"meaning": _("Choose one of: %(options)s.") % {"options": ", ".join(options)}})
        if taken := Meaning.objects.filter(scale=self.scale, key=name_key(self.word)).exclude(pk=self.pk).first():
            raise ValidationError({"word": _("This word already has a meaning: %(taken)s.") % {"taken": taken}})


class GlossaryTerm(KnownToParser):
    """A word of the company's, and what to read in its place."""

    term = models.CharField(_("term"), max_length=NAME_LENGTH, unique=True, help_text=_("As people type it."))
    reads_as = models.CharField(
        _("reads as"),
        max_length=NAME_LENGTH,
        blank=True,
        help_text=_("Words that Sumur understands, such as “late purchase orders”. Leave empty to ignore the term."),
    )

    class Meta:
        db_table = "glossary"
        verbose_name = _("glossary term")
        verbose_name_plural = _("glossary")
        ordering = ["term"]

    def __str__(self) -> str:
        return self.term
