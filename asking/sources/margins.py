"""Reading the "by more than 5 bbl" of a question about differences."""

import re

from core.formats import Lang
from domains.currencies import find_currency
from domains.numerals import split_number
from domains.sources.margins import Margin
from domains.units import Quantity, find_unit

_MORE_THAN = re.compile(
    r"\s*\b(?:(?P<by>by|of|sebesar)\s+)?"
    r"(?:(?:more|greater|larger|bigger) than|over|above|exceeding|lebih (?:besar )?dari|di ?atas|melebihi)\s+"
    r"(?P<figure>(?:[^\s?!]*[^\s?!.,;](?:\s+|$|(?=[?!.,;]))){1,3})",
    re.I,
)
_AFTER_A_BARE_NUMBER = re.compile(r"\s*(?:$|[?!.,;]|(?:in|on|for|at|during|since|this|last)\b)", re.I)  # not "thousand"
_PER_CENT = re.compile(r"per ?cent|persen", re.I)


def find_margin(text: str, ends: set[int], lang: Lang) -> tuple[Margin, int, int] | None:
    """With its start and end. It follows "by", or one of the `ends` of words for a difference.

    Elsewhere, as in "on days with oil over 100 bbl", it limits the figure itself.
    """
    for found in _MORE_THAN.finditer(text):
        says_by = (found["by"] or "").lower() == "by"
        for word in reversed(list(re.finditer(r"\S+", found["figure"])) if says_by or found.start() in ends else []):
            margin, end = _margin(found["figure"][: word.end()], lang), found.start("figure") + word.end()
            if margin and (margin.unit or _AFTER_A_BARE_NUMBER.match(text, end)) and (says_by or _is_no_period(margin)):
                return margin, found.start(), end
    return None


def _margin(text: str, lang: Lang) -> Margin | None:
    if not (written := split_number(_PER_CENT.sub("%", text))):
        return None
    value = float(written.values.get("," if lang == "id" else ".") or next(iter(written.values.values())))
    unit = find_currency(written.label) or str(find_unit(written.label) or written.label)
    return Margin(value=value, unit=unit) if 0 <= value < float("inf") else None


def _is_no_period(margin: Margin) -> bool:
    """As are "differences over 2025" and "over 30 days"."""
    unit = find_unit(margin.unit)
    return bool(margin.unit) and not (unit and Quantity.DURATION in unit.quantities)
