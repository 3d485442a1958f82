from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from domains.keys import NAME_LENGTH
from domains.models.base import Alias, Extensible, Record, category_field, number_field
from domains.models.places import Placed, link_field


class Signal(Placed, Extensible):
    """A sensor tag. Its readings and alarm limits stay in its own unit."""

    asset = link_field("domains.Asset", _("asset"))
    long_name = models.CharField(_("full name"), max_length=NAME_LENGTH, blank=True, default="")
    unit = category_field(_("unit"))
    description = models.TextField(_("description"), blank=True, default="")
    low_limit = number_field(_("low alarm limit"))
    high_limit = number_field(_("high alarm limit"))

    class Meta:
        db_table = "ts_signal"
        verbose_name = _("sensor tag")
        verbose_name_plural = _("sensor tags")
        ordering = ["name"]


class SignalAlias(Alias):
    target = models.ForeignKey(Signal, models.CASCADE, related_name="aliases", verbose_name=_("tag"))

    class Meta(Alias.Meta):
        db_table = "signal_aliases"
        verbose_name = _("tag alias")
        verbose_name_plural = _("tag aliases")


class Reading(Record, Extensible):
    """One value of one tag."""

    # The unique constraint is this key's index.
    signal = models.ForeignKey(Signal, models.PROTECT, related_name="readings", db_index=False, verbose_name=_("tag"))
    ts_utc = models.DateTimeField(_("time"))
    value = number_field(_("value"))
    quality = models.SmallIntegerField(_("quality"), default=1, help_text=_("0 is bad, and left out of statistics."))

    class Meta:
        db_table = "ts_value"
        verbose_name = _("reading")
        verbose_name_plural = _("readings")
        constraints = [models.UniqueConstraint(fields=["signal", "ts_utc"], name="one_reading")]

    def __str__(self) -> str:
        return f"{self.signal} {timezone.localtime(self.ts_utc):%Y-%m-%d %H:%M:%S}"
