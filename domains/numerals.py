"""A number as people write it, with either decimal mark and a unit or currency beside it."""

import re
import unicodedata
from dataclasses import dataclass

from domains.currencies import find_currency
from domains.units import find_unit

LARGEST = 1e100  # sums and squares of anything smaller stay finite

_NUMBER = re.compile(
    r"(?P<sign>[-+]?)\s*(?P<before>[^\d\s.,+()-]{1,4}\.?)?\s*(?P<sign2>-?)"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?|[.,]\d+)(?:[eE](?P<power>[-+]?\d{1,3}))?"
    r"(?:[.,]-|(?P<sign3>-)|\.)?\s*(?P<after>[A-Za-z%$€£].{0,15})?",
    re.ASCII,
)
_READINGS = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?P<by>[{other}' ])\d{{3}}(?:(?P=by)\d{{3}})*)(?:[{mark}]\d+)?")
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Written:
    """A number as it was written, before its decimal mark is known."""

    values: dict[str, str]  # what it comes to with each decimal mark that fits it
    label: str  # a unit or currency beside it

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1


def split_number(text: str) -> Written | None:
    text = unicodedata.normalize("NFKC", text).strip().translate({0x2212: "-", 0x2013: "-", 0x2019: "'"})
    in_brackets = text.startswith("(") and text.endswith(")")
    match = _NUMBER.fullmatch(text[1:-1].strip() if in_brackets else text)
    if not match or (match["before"] and match["after"]):
        return None
    label = (match["before"] or match["after"] or "").rstrip(".")
    if label and not (find_currency(label) or (match["after"] and (label == "%" or find_unit(label)))):
        return None
    signs = "-" * in_brackets + match["sign"] + match["sign2"] + (match["sign3"] or "")
    values = {}
    for mark, pattern in _READINGS.items():
        if (fit := pattern.fullmatch(match["digits"])) and not (fit["by"] and match["power"]):
            digits = match["digits"].replace(fit["by"] or " ", "").replace(mark, ".")
            values[mark] = signs + digits + (f"e{match['power']}" if match["power"] else "")
    return Written(values, label) if values and len(signs) < 2 else None
