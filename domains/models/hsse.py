from django.db import models
from django.utils.translation import gettext_lazy as _

from core.fields import ExactCharField
from domains.keys import NAME_LENGTH
from domains.models.base import (
    Alias,
    Extensible,
    Periodic,
    Record,
    category_field,
    money_field,
    number_field,
    unit_field,
)
from domains.models.places import PlacedInField, link_field


class Location(PlacedInField):
    """A place where people work: a rig, a well pad, a warehouse."""

    rig = link_field("domains.Rig", _("rig"))

    class Meta:
        db_table = "locations"
        verbose_name = _("location")
        verbose_name_plural = _("locations")
        ordering = ["name"]


class LocationAlias(Alias):
    target = models.ForeignKey(Location, models.CASCADE, related_name="aliases", verbose_name=_("location"))

    class Meta(Alias.Meta):
        db_table = "location_aliases"
        verbose_name = _("location alias")
        verbose_name_plural = _("location aliases")


class Incident(Record, Extensible):
    """A health, safety, security or environmental event."""

    incident_id = ExactCharField(_("incident ID"), max_length=NAME_LENGTH, unique=True)
    event_time = models.DateTimeField(_("time"), db_index=True)
    category = category_field(_("category"))
    location = models.ForeignKey(Location, models.PROTECT, null=True, blank=True, verbose_name=_("location"))
    description = models.TextField(_("description"), blank=True, default="")
    severity = category_field(_("severity"))
    status = category_field(_("status"))
    cause = category_field(_("cause"))
    injuries = models.IntegerField(_("injuries"), null=True, blank=True)
    fatalities = models.IntegerField(_("fatalities"), null=True, blank=True)
    lost_days = number_field(_("lost days"))
    spill_volume_sm3 = number_field(_("spill volume (Sm³)"))
    spill_volume_unit = unit_field()
    cost_usd = money_field(_("cost (USD)"))

    class Meta:
        db_table = "hsse_incidents"
        verbose_name = _("HSSE incident")
        verbose_name_plural = _("HSSE incidents")
        ordering = ["-event_time", "-id"]

    def __str__(self) -> str:
        return self.incident_id


class ExposureHours(Periodic, Extensible):
    """Hours worked at a location: the base of TRIR and LTIF."""

    location = models.ForeignKey(Location, models.PROTECT, verbose_name=_("location"))
    hours = number_field(_("hours"))

    class Meta:
        db_table = "exposure_hours"
        verbose_name = verbose_name_plural = _("exposure hours")
        ordering = ["-date", "-id"]
        constraints = [models.UniqueConstraint(fields=["location", "date", "grain"], name="one_exposure_row")]

    def __str__(self) -> str:
        return f"{self.location} {self.date}"
