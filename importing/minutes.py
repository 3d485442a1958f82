"""Hours that are written 23.30 for 23:30."""

import re
from collections.abc import Iterable

_SAYS_SO = re.compile(r"\b(?:hh?[.,:]mm|jj[.,:]mm|(?:jam|hours?|hrs?)[.,](?:menit|min(?:ute)?s?))\b", re.IGNORECASE)
_HOURS = re.compile(r"(\d+)[.,](\d+)")
_TELLING_FRACTIONS = 14  # of so many, one in decimal hours would be over .59
_ROUND_MINUTES = {f"{minutes:02}" for minutes in range(5, 60, 5)}


def names_minutes(header: str) -> bool:
    return bool(_SAYS_SO.search(header))


def as_clock(cell: str) -> str:
    """A spreadsheet keeps 23.30 as 23.3."""
    parts = _HOURS.fullmatch(cell)
    return f"{parts[1]}:{parts[2]:0<2}" if parts else cell


def look_like_minutes(cells: Iterable[str]) -> bool:
    """A quarter of an hour is .15 or .45 on the clock, and .25 or .75 as a fraction."""
    fractions = {parts[2].rstrip("0").ljust(2, "0") for cell in cells if (parts := _HOURS.fullmatch(cell.strip()))}
    fractions.discard("00")
    if any(len(fraction) > 2 or fraction > "59" for fraction in fractions):
        return False
    are_round = fractions <= _ROUND_MINUTES and len(fractions) > 2 and not fractions.isdisjoint({"15", "45"})
    return are_round or len(fractions) >= _TELLING_FRACTIONS
