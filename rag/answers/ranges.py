"""An amount in a question, and the ranges of a table of thresholds that it may fall in."""

import math
import re
from dataclasses import dataclass, replace

from rag import language

_SCALES = {"k": 1e3, "thousand": 1e3, "ribu": 1e3, "rb": 1e3, "million": 1e6, "juta": 1e6, "jt": 1e6}
_SCALES |= {"billion": 1e9, "miliar": 1e9, "milyar": 1e9}
_SPELLINGS = {
    "usd": "$ us$ usd dollar dollars dolar",
    "idr": "rp idr rupiah",
    "bbl": "bbl bbls barrel barrels barel",
    "l": "l litre litres liter liters",
    "m": "m metre metres meter meters",
    "ft": "ft foot feet kaki",
    "t": "t mt ton tons tonne tonnes",
    "kg": "kg kilo kilogram kilograms",
    "h": "h hr hrs hour hours jam",
    "day": "day days hari",
    "knot": "knot knots",
    **{unit: unit for unit in ("psi", "bar", "ppm", "m3", "mm/s", "m/s", "kv")},
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_AMOUNT = re.compile(
    r"(?<![\w/.,])(?<![^\W\d]-)(?:(us\$|\$|usd|idr|rp)\.? ?)?(\d+(?:[.,]\d+)*)"
    rf"(?: ?({'|'.join(_SCALES)})\b)?(?: ?({'|'.join(map(re.escape, _UNITS))})(?![\w/]))?",
    re.I,
)
_BOUND = re.compile(
    r"(?:\b(?:(?P<over>above|over|more than|greater than|exceeds?|exceeding|di ?atas|lebih dari|melebihi)"
    r"|(?P<under>below|under|less than|di ?bawah|kurang dari)|(?P<least>at least|minimal|paling sedikit)"
    r"|(?P<most>up to|at most|sampai(?: dengan)?|hingga|maksimal|paling banyak))"
    r"|(?P<gt>>)|(?P<lt><)|(?P<ge>≥)|(?P<le>≤)) ?$",
    re.I,
)
_TO = re.compile(r" ?(?:[-–]|(?:and )?(?:up )?to|sampai(?: dengan)?|hingga|s[./]d\.?) ?", re.I)


@dataclass(frozen=True)
class Range:
    """Both ends are in it. A plain amount starts where it ends."""

    low: float
    high: float
    unit: str
    written: str

    @property
    def edge(self) -> "Range":
        """Of all the ranges above an amount, it is the first that is asked about."""
        end = self.low if math.isfinite(self.low) else self.high
        return replace(self, low=end, high=end)

    def overlaps(self, other: "Range") -> bool:
        return self.unit == other.unit and self.low <= other.high and other.low <= self.high


def amounts_in(text: str) -> list[Range]:
    """The amounts that have a unit, each with the words that bound it."""
    found, matches = [], list(_AMOUNT.finditer(text))
    while matches:
        first = last = matches.pop(0)
        if matches and _TO.fullmatch(text[first.end() : matches[0].start()]):
            last = matches.pop(0)
        bound = _BOUND.search(text[: first.start()])
        low, high = _ends(_value(first), bound.lastgroup if bound else None)
        if unit := last[1] or last[4] or first[1] or first[4]:
            written = text[(bound or first).start() : last.end()]
            found.append(Range(low, high if last is first else _value(last), _UNITS[unit.lower()], written))
    return [one for one in found if one.low <= one.high]


def ranges_in(text: str, unit: str) -> list[Range]:
    return [one for one in amounts_in(text) if one.unit == unit and one.low < one.high]


def range_with(amount: Range, text: str) -> Range | None:
    return next(filter(amount.overlaps, ranges_in(text, amount.unit)), None)


def _value(amount: re.Match[str]) -> float:
    """NaN, which is in no range, for digits that are no number."""
    digits = language.stem(re.sub(r",00$", "", amount[2]), "en")
    return float(digits) * _SCALES.get((amount[3] or "").lower(), 1) if digits.count(".") < 2 else math.nan


def _ends(value: float, bound: str | None) -> tuple[float, float]:
    match bound:
        case "over" | "gt":
            return math.nextafter(value, math.inf), math.inf
        case "under" | "lt":
            return -math.inf, math.nextafter(value, -math.inf)
        case "least" | "ge":
            return value, math.inf
        case "most" | "le":
            return -math.inf, value
    return value, value
