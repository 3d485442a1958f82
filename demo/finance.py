"""A second source: the oil that Finance booked for a few wells in September 2025, which is not always Operations'."""

import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from core.access import operator
from demo.basics import dice
from domains.models import Production
from domains.units import BBL_PER_SM3
from importing.options import Options
from importing.run import import_files

SOURCE = "Finance"
_WELLS = ("WELL_B07", "WELL_D01", "WELL_D02")
_DAYS = (date(2025, 9, 1), date(2025, 9, 30))
_SHARE_IN_DISPUTE = 0.15


def _lines() -> Iterator[str]:
    """Finance books whole barrels, and on some days less than was allocated."""
    rows = Production.objects.filter(well__name__in=_WELLS, date__range=_DAYS, oil_sm3__gt=0).order_by("date", "well")
    for day, well, oil in rows.values_list("date", "well__name", "oil_sm3"):
        roll = dice("booked", well, day)
        share = roll.uniform(0.9, 0.97) if roll.random() < _SHARE_IN_DISPUTE else 1
        yield f"{day},{well},{round(oil * BBL_PER_SM3 * share)}"


def book_oil() -> None:
    if lines := list(_lines()):
        with tempfile.TemporaryDirectory(prefix="sumur-demo-") as folder:
            path = Path(folder, "booked_oil.csv")
            path.write_text("\n".join(["date,well_id,oil (bbl)", *lines]), encoding="utf-8")
            import_files("production", [path], Options(source=SOURCE), operator())
