from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from domains.models.base import (
    Extensible,
    Interval,
    Periodic,
    category_field,
    ends_after_start,
    number_field,
    unit_field,
)
from domains.models.wells import Well


class Production(Periodic, Extensible):
    """What one well produced and injected in a day or a month. A missing volume is not zero."""

    well = models.ForeignKey(Well, models.PROTECT, related_name="production", verbose_name=_("well"))
    oil_sm3 = number_field(_("oil (Sm³)"))
    oil_unit = unit_field()
    condensate_sm3 = number_field(_("condensate (Sm³)"))
    condensate_unit = unit_field()
    gas_sm3 = number_field(_("gas (Sm³)"))
    gas_unit = unit_field()
    water_sm3 = number_field(_("water (Sm³)"))
    water_unit = unit_field()
    water_injection_sm3 = number_field(_("water injection (Sm³)"))
    water_injection_unit = unit_field()
    gas_injection_sm3 = number_field(_("gas injection (Sm³)"))
    gas_injection_unit = unit_field()
    hours_on = number_field(_("hours on stream"))
    wellhead_pressure_bar = number_field(_("wellhead pressure (bar)"))
    wellhead_pressure_unit = unit_field()
    downhole_pressure_bar = number_field(_("downhole pressure (bar)"))
    downhole_pressure_unit = unit_field()
    choke = number_field(_("choke"))
    remarks = models.TextField(_("remarks"), blank=True, default="")

    class Meta:
        db_table = "prod_allocation_daily"
        verbose_name = _("production row")
        verbose_name_plural = _("production")
        ordering = ["-date", "-id"]
        constraints = [models.UniqueConstraint(fields=["well", "date", "grain"], name="one_production_row")]
        indexes = [models.Index(fields=["grain", "date"], name="production_grain")]

    def __str__(self) -> str:
        return f"{self.well} {self.date}"


class Target(Periodic, Extensible):
    """The volume that a plan expects of one well, or of a whole field."""

    well = models.ForeignKey(Well, models.PROTECT, null=True, blank=True, verbose_name=_("well"))
    field = category_field(_("field"))
    plan = category_field(_("plan"))
    oil_sm3 = number_field(_("oil (Sm³)"))
    oil_unit = unit_field()
    gas_sm3 = number_field(_("gas (Sm³)"))
    gas_unit = unit_field()
    # NULLs never collide in a unique index, and MySQL has no conditional ones.
    well_or_zero = models.GeneratedField(
        expression=Coalesce("well_id", 0, output_field=models.BigIntegerField()),
        output_field=models.BigIntegerField(),
        db_persist=True,
    )

    class Meta:
        db_table = "production_targets"
        verbose_name = _("target")
        verbose_name_plural = _("targets")
        ordering = ["-date", "-id"]
        constraints = [
            models.UniqueConstraint(fields=["well_or_zero", "field", "plan", "date", "grain"], name="one_target"),
            models.CheckConstraint(
                condition=Q(well__isnull=False, field="") | Q(well__isnull=True) & ~Q(field=""),
                name="target_of_well_or_field",
                violation_error_message=_("A target is for a well or for a field."),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.well or self.field} {self.date}"

    def clean(self) -> None:
        super().clean()
        # Forms skip a constraint on a generated column.
        twins = Target.objects.filter(well=self.well, field=self.field, plan=self.plan, grain=self.grain)
        if self.date and twins.filter(date=self.date).exclude(pk=self.pk).exists():
            raise ValidationError(_("This plan already has a target for that date."), "unique")


class Deferment(Interval, Extensible):
    """Production that a well lost or postponed, and why. Also called LPO."""

    well = models.ForeignKey(Well, models.PROTECT, related_name="deferments", verbose_name=_("well"))
    cause = category_field(_("cause"))
    oil_sm3 = number_field(_("oil (Sm³)"))
    oil_unit = unit_field()
    gas_sm3 = number_field(_("gas (Sm³)"))
    gas_unit = unit_field()

    class Meta:
        db_table = "deferments"
        verbose_name = _("deferment")
        verbose_name_plural = _("deferments")
        ordering = ["-start_time", "-id"]
        constraints = [
            models.UniqueConstraint(fields=["well", "start_time"], name="one_deferment"),
            ends_after_start("deferment_ends_after_start"),
        ]
        indexes = [models.Index(fields=["end_time", "start_time"], name="deferments_by_end")]  # few are under way

    def __str__(self) -> str:
        return f"{self.well} {self.cause}"
