from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from core.prepared import Prepared
from core.steady import once

_stored_settings = Prepared(lambda: SiteSettings.objects.filter(pk=1))


def _choices(*units: str) -> list[tuple[str, str]]:
    return [(unit, unit) for unit in units]


class SiteSettings(models.Model):
    """The one row of settings that staff change in the admin."""

    company_name = models.CharField(_("company name"), max_length=100, blank=True, help_text=_("It heads the reports."))
    currency = models.CharField(
        _("currency"),
        max_length=3,
        default="USD",
        validators=[RegexValidator("^[A-Z]{3}$", _("Use a three-letter code, such as USD or IDR."))],
        help_text=_("For amounts that name no currency."),
    )
    day_first = models.BooleanField(_("day first"), default=True, help_text=_("03/09/2025 is 3 September."))
    production_day_start = models.PositiveSmallIntegerField(
        _("production day starts at"),
        default=0,
        choices=[(hour, f"{hour:02}:00") for hour in range(24)],
        help_text=_("A production day is named for the date on which it starts. Stored dates do not change."),
    )
    liquid_unit = models.CharField(_("liquid unit"), max_length=10, default="bbl", choices=_choices("bbl", "Sm3"))
    gas_unit = models.CharField(_("gas unit"), max_length=10, default="MMSCF", choices=_choices("MMSCF", "MSCF", "Sm3"))
    pressure_unit = models.CharField(_("pressure unit"), max_length=10, default="psi", choices=_choices("psi", "bar"))
    length_unit = models.CharField(_("depth unit"), max_length=10, default="m", choices=_choices("m", "ft"))
    weekly_report_day = models.PositiveSmallIntegerField(
        _("day of the weekly report"),
        default=0,
        choices=WEEKDAYS,
        help_text=_("The day on which last week's report is mailed. A week runs from Monday to Sunday."),
    )
    monthly_report_day = models.PositiveSmallIntegerField(
        _("day of the monthly report"),
        default=2,
        validators=[MinValueValidator(1), MaxValueValidator(28)],
        help_text=_("The day of the month, 1 to 28, on which last month's report is mailed."),
    )
    audit_days = models.PositiveIntegerField(
        _("days to keep the audit log"),
        default=365,
        validators=[MaxValueValidator(36_500)],
        help_text=_("Older entries are deleted once a day. 0 keeps them all."),
    )
    is_demo = models.BooleanField(_("holds the demo company"), default=False, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("site settings")

    def __str__(self) -> str:
        return str(_("Site settings"))

    @classmethod
    def current(cls) -> "SiteSettings":
        """Return the stored row, or an unsaved one with the defaults."""
        return once(cls, lambda: (_stored_settings.instances() or [cls(pk=1)])[0])


class Generation(models.Model):
    """A mark that changes whenever what processes cache under this name is stale."""

    name = models.CharField(max_length=50, primary_key=True)
    mark = models.CharField(max_length=32)
    trail = models.JSONField(default=list)  # of the latest changes: the mark before each, and its writer's note

    def __str__(self) -> str:
        return self.name
