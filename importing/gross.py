"""Figures that a file gives in place of stored ones: gross liquid with its water cut, and a month's days on stream."""

from typing import Any

from django.utils.translation import gettext as _

from domains.models.base import Grain, days_in_month
from importing.batch import Batch
from importing.layout import Layout

_PARTS = ("oil", "water")


def drop_needless(layout: Layout) -> None:
    """Such a column is read only where the file lacks what follows from it, unless it was chosen by hand."""
    sources = layout.sources
    splits = {"liquid", "water_cut"} <= sources.keys() and not sources.keys() >= set(_PARTS)
    counts_days = "hours_on" not in sources and not _shares_a_column(layout, "days_on")
    for name, is_needed in {"liquid": splits, "water_cut": splits, "days_on": counts_days}.items():
        if name in sources and sources[name].is_guess and not is_needed:
            del sources[name]


def _shares_a_column(layout: Layout, name: str) -> bool:
    """A header such as “Hari” may be the day of the month."""
    own = set(layout.sources[name].columns) if name in layout.sources else set()
    return any(own.intersection(source.columns) for other, source in layout.sources.items() if other != name)


def work_out(batch: Batch) -> None:
    if "liquid" in batch.values:
        _split_liquid(batch)
    for name in ("liquid", "liquid_unit", "water_cut"):
        batch.values.pop(name, None)
    if "days_on" in batch.values:
        _count_hours(batch)


def _split_liquid(batch: Batch) -> None:
    """A figure that the file states stays as it is, and the other is the rest of the liquid."""
    rows = batch.rows("liquid", "water_cut", "condensate", *_PARTS)
    split = [_oil_and_water(batch, *row) for row in rows]
    for place, name in enumerate(_PARTS):
        batch.values[name] = [both[place] for both in split]
        units = batch.rows(name, f"{name}_unit", "liquid_unit")
        batch.values[f"{name}_unit"] = ["" if value is None else own or its or "" for _at, value, own, its in units]


def _oil_and_water(batch: Batch, position: int, *figures: Any) -> tuple[float | None, float | None]:
    liquid, cut, condensate, oil, water = figures
    if cut is not None and not 0 <= cut <= 100:
        batch.reject(position, _("A water cut is between 0 and 100%."))
    if liquid is None or None not in (oil, water):
        return oil, water
    if liquid and (cut, oil, water) == (None, None, None):
        batch.reject(position, _("Its gross liquid needs a water cut, to tell oil from water."))
    rest = liquid - (condensate or 0)
    if water is None:
        water = liquid * (cut or 0) / 100 if oil is None else rest - oil
    oil = rest - water if oil is None else oil
    if min(oil, water) < -1e-3 * abs(liquid):
        batch.reject(position, _("Its oil, condensate and water are more than its gross liquid."))
    return max(oil, 0), max(water, 0)


def _count_hours(batch: Batch) -> None:
    """Beside a day's row, the days would be a running count."""
    hours = []
    for position, day, grain, days, stated in batch.rows("date", "grain", "days_on", "hours_on"):
        is_a_month = bool(day) and grain == Grain.MONTH
        if days is not None and not is_a_month:
            batch.warn(position, _("Days on stream are left out of a day's row"))
        elif days is not None and not 0 <= days <= days_in_month(day):
            message = _("%(days)s days on stream do not fit its month of %(most)d.")
            batch.reject(position, message % {"days": f"{days:g}", "most": days_in_month(day)})
        hours.append(24 * days if stated is None and days is not None and is_a_month else stated)
    del batch.values["days_on"]
    if Grain.MONTH in batch.values.get("grain", ()):
        batch.values["hours_on"] = hours
