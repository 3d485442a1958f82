from django.db import models
from django.utils.translation import gettext_lazy as _

from domains.keys import NAME_LENGTH
from domains.models.base import Alias, Extensible, Named, category_field, number_field, unit_field


class Well(Named, Extensible):
    """A wellbore. A sidetrack is a well of its own."""

    long_name = models.CharField(_("full name"), max_length=NAME_LENGTH, blank=True, default="")
    uwi = models.CharField(
        _("API number or UWI"),
        max_length=NAME_LENGTH,
        blank=True,
        default="",
        help_text=_("Tells two wells of one name apart when they are imported."),
    )
    field = category_field(_("field"))
    area = category_field(_("area"))
    type = category_field(_("type"))
    status = category_field(_("status"))
    spud_date = models.DateField(_("spud date"), null=True, blank=True)
    total_depth_m = number_field(_("total depth (m)"))
    total_depth_unit = unit_field()

    class Meta:
        db_table = "wells"
        verbose_name = _("well")
        verbose_name_plural = _("wells")
        ordering = ["name"]


class WellAlias(Alias):
    target = models.ForeignKey(Well, models.CASCADE, related_name="aliases", verbose_name=_("well"))

    class Meta(Alias.Meta):
        db_table = "well_aliases"
        verbose_name = _("well alias")
        verbose_name_plural = _("well aliases")
