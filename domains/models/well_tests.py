from django.db import models
from django.utils.translation import gettext_lazy as _

from domains.models.base import Extensible, Record, category_field, number_field, unit_field
from domains.models.wells import Well


class WellTest(Record, Extensible):
    """The rates a day at which one well flowed through a test separator. They are never production."""

    well = models.ForeignKey(Well, models.PROTECT, related_name="tests", verbose_name=_("well"))
    test_date = models.DateField(_("test date"), db_index=True)
    hours = number_field(_("hours tested"))
    oil_sm3 = number_field(_("oil (Sm³ a day)"))
    oil_unit = unit_field()
    gas_sm3 = number_field(_("gas (Sm³ a day)"))
    gas_unit = unit_field()
    water_sm3 = number_field(_("water (Sm³ a day)"))
    water_unit = unit_field()
    choke = number_field(_("choke"))
    wellhead_pressure_bar = number_field(_("wellhead pressure (bar)"))
    wellhead_pressure_unit = unit_field()
    status = category_field(_("status"))
    remarks = models.TextField(_("remarks"), blank=True, default="")

    class Meta:
        db_table = "well_tests"
        verbose_name = _("well test")
        verbose_name_plural = _("well tests")
        ordering = ["-test_date", "-id"]
        constraints = [models.UniqueConstraint(fields=["well", "test_date"], name="one_well_test")]

    def __str__(self) -> str:
        return f"{self.well} {self.test_date}"
