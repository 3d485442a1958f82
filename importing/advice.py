"""What settles a refusal: an option for whoever runs the command, and a control for whoever uses the admin."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

from domains.units import unit_symbols

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from importing.kinds import ImportField

_is_on_page = ContextVar("is_on_page", default=False)


@contextmanager
def on_a_page() -> Iterator[None]:
    """Within this, advice names the admin's controls."""
    token = _is_on_page.set(True)
    try:
        yield
    finally:
        _is_on_page.reset(token)


@dataclass(frozen=True)
class Advice:
    by_command: "StrOrPromise"
    on_page: "StrOrPromise"

    def after(self, cause: str, **names: object) -> str:
        """The cause and then its remedy, with these names filled into both."""
        remedy = self.on_page if _is_on_page.get() else self.by_command
        return f"{cause} {remedy}".strip() % names


COLUMN = Advice(_("Name its column with --map %(field)s=COLUMN."), _("Choose the column of %(field)s."))
COLUMN_OR_VALUE = Advice(
    _("Name it with --map %(field)s=COLUMN, or give it with --set %(field)s=VALUE."),
    _("Choose the column of %(field)s, or give one value for every row."),
)
VALUE = Advice(_("Choose with --set %(field)s=VALUE."), _("Give one value of %(field)s for every row."))
COLUMNS = Advice(_("Name them with --map."), _("Choose the column of each field."))
DATE_AND_TIME = Advice(
    _("Map the date column too, as in --map FIELD=Date+Time."), _("Choose the date's column, joined with this one.")
)
LEAVE_OUT = Advice(_("Or leave it out with --map %(field)s=."), _("Or choose “Leave out” for %(field)s."))
WELL_OR_NOT = Advice(
    _("To read a column as one, say --include COLUMN; to leave it out, say --map COLUMN=."),
    _("Say under each such column whether to read it or leave it out."),
)
FIGURES = Advice(
    _("Say what its figures are, as in --unit oil=bbl or --figures oil."), _("Choose what its figures are.")
)
OTHER_FIGURES = Advice(
    _("If that is wrong, say what its figures are with --figures."), _("If that is wrong, choose what its figures are.")
)
UNIT = Advice(_("Give it with --unit %(field)s=UNIT, one of: %(units)s."), _("Choose the unit of %(field)s."))
RATE_OR_VOLUME = Advice(_("Say which with --unit %(field)s=UNIT."), _("Choose the unit of %(field)s."))
CURRENCY = Advice(
    _("Give it as in --unit %(field)s=USD or --unit %(field)s='1000 USD'."),
    _("Type the unit of %(field)s, such as “USD” or “1000 USD”."),
)
SHEETS = Advice(_("Name each sheet to read with --sheet."), _("Say of each sheet whether to read it."))
DATE_ORDER = Advice(_("Say --day-first or --month-first."), _("Choose how to read dates such as 03/09/2025."))
DECIMAL = Advice(_("Name the decimal mark with --decimal."), _("Choose the decimal mark."))
GRAIN = Advice(_("Say --set grain=month or --set grain=day."), _("Choose what each row is for."))
NULL = Advice(
    _("If it means “missing”, name it with --null."), _("If it means “missing”, add it to the texts that do.")
)
DUPLICATES = Advice(
    _("If that is meant, say --on-duplicate last or sum."),
    _("If that is meant, choose what to do with rows that have the same key."),
)
TOTALS = Advice(
    _("Mend the file or, if only its totals are wrong, say --ignore-totals."),
    _("Mend the file or, if only its totals are wrong, tick “Do not check the file's totals”."),
)
TYPE = Advice(
    _("If those are slips, say --type '%(column)s=%(type)s' to have them listed."),
    _("If those are slips, choose its type to have them listed."),
)
SKIP_BAD = Advice(_("Mend them, or store the rest with --skip-bad."), _("Mend them, or leave out the bad rows."))


def unit_of(field: "ImportField", cause: str, **names: object) -> str:
    units = ", ".join(unit_symbols(field.quantity)) if field.quantity else ""
    return UNIT.after(cause, field=field.name, units=units, **names)
