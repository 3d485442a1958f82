from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from core.fields import ExactCharField
from domains.keys import NAME_LENGTH
from domains.models.base import (
    Alias,
    Extensible,
    Interval,
    Record,
    category_field,
    ends_after_start,
    money_field,
    number_field,
    unit_field,
)
from domains.models.places import PlacedInField, link_field
from domains.models.wells import Well


class Rig(PlacedInField):
    """A drilling rig, or a unit that works on wells."""

    moves = True

    class Meta:
        db_table = "rigs"
        verbose_name = _("rig")
        verbose_name_plural = _("rigs")
        ordering = ["name"]


class RigAlias(Alias):
    target = models.ForeignKey(Rig, models.CASCADE, related_name="aliases", verbose_name=_("rig"))

    class Meta(Alias.Meta):
        db_table = "rig_aliases"
        verbose_name = _("rig alias")
        verbose_name_plural = _("rig aliases")


class DrillingEvent(Interval, Extensible):
    """One activity or stoppage on a well. It belongs, whole, to the period in which it starts."""

    well = models.ForeignKey(Well, models.PROTECT, related_name="drilling_events", verbose_name=_("well"))
    event_type = ExactCharField(_("event type"), max_length=NAME_LENGTH)
    sub_cause = category_field(_("cause"))
    cost_usd = money_field(_("cost (USD)"))
    rig = link_field("domains.Rig", _("rig"), "drilling_events")
    contractor = category_field(_("contractor"))
    depth_m = number_field(_("depth (m)"))
    depth_unit = unit_field()
    description = models.TextField(_("description"), blank=True, default="")
    report_date = models.DateField(_("report date"), null=True, blank=True)
    sequence = models.PositiveSmallIntegerField(
        _("sequence"), default=0, help_text=_("Tells apart activities of one type that start at the same time.")
    )
    # From the WITSML report that gave the event. They stay with the row, so that an undo or a merge carries them.
    report_version = ExactCharField(_("report version"), max_length=NAME_LENGTH, blank=True, default="", editable=False)
    wellbore_uid = ExactCharField(
        _("wellbore uid"), max_length=NAME_LENGTH, blank=True, default="", editable=False, db_index=True
    )

    class Meta:
        db_table = "drilling_events"
        verbose_name = _("drilling event")
        verbose_name_plural = _("drilling events")
        ordering = ["-start_time", "-id"]
        constraints = [
            models.UniqueConstraint(fields=["well", "start_time", "event_type", "sequence"], name="one_drilling_event"),
            ends_after_start("drilling_event_ends_after_start"),
        ]
        indexes = [models.Index(fields=["end_time", "start_time"], name="events_by_end")]  # few are under way

    def __str__(self) -> str:
        return f"{self.well} {self.event_type} {self.sub_cause}".strip()


class DrillingJob(Record, Extensible):
    """The drilling of a well, or a workover, with its plan. Its events are the well's that start within its dates."""

    job_id = ExactCharField(pgettext_lazy("drilling", "job"), max_length=NAME_LENGTH, unique=True)
    well = models.ForeignKey(Well, models.PROTECT, related_name="drilling_jobs", verbose_name=_("well"))
    type = category_field(_("type"))
    rig = link_field("domains.Rig", _("rig"), "drilling_jobs")
    start_date = models.DateField(_("start"), null=True, blank=True, db_index=True)
    end_date = models.DateField(_("end"), null=True, blank=True, help_text=_("Leave it empty until the job is over."))
    planned_days = number_field(_("planned days"))
    planned_depth_m = number_field(_("planned depth (m)"))
    planned_depth_unit = unit_field()
    afe_usd = money_field(_("AFE (USD)"))

    class Meta:
        db_table = "drilling_jobs"
        verbose_name = _("drilling job")
        verbose_name_plural = _("drilling jobs")
        ordering = ["-start_date", "-job_id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(start_date__isnull=True) | Q(end_date__isnull=True) | Q(end_date__gte=F("start_date")),
                name="drilling_job_ends_after_start",
                violation_error_message=_("It cannot end before it starts."),
            )
        ]

    def __str__(self) -> str:
        return self.job_id
