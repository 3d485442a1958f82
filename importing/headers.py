"""What a header says: which field it names, and in which unit or currency."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from domains.catalog import split_words
from domains.currencies import find_currency
from domains.units import Quantity, Unit, find_unit
from importing.kinds import WORDS, ImportField, ImportKind

BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_TRAILING_BRACKETS = re.compile(r"(.*?)\s*[(\[]([^()\[\]]{1,15})[)\]]")
_PERCENT = re.compile(r"%|\b(?:per ?cent(?:age)?|persen(?:tase)?|pct|fraction)\b", re.IGNORECASE)
_QUALITY = re.compile(r"°|\b(?:api|ppm|mg/l)\b", re.IGNORECASE)
_ABSOLUTE = {"abs", "absolute", "absolut"}
_VOLUMES = {Quantity.LIQUID, Quantity.GAS}
_FILLERS = frozenset(split_words(WORDS["fillers"]))
OTHER_FIGURES = frozenset(split_words(WORDS["other_figures"]))
_SCALES = {word: float(factor) for factor, words in WORDS["scales"].items() for word in split_words(words)}
_PER_MONTH = re.compile(r"\s*(?:/|\bper\b)\s*(?:month|mo|mth|bulan|bln|m[eê]s)\b", re.IGNORECASE)
_ZONES = frozenset(["utc", "gmt", "wib", "wita", "wit", "local"])
_NOT_FIRST = 1000  # added to the rank of a match that had to overlook something


def words_of(header: str) -> list[str]:
    text = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).replace("#", " no "))
    return re.findall(r"[^\W_]+", "".join(c for c in text if not unicodedata.combining(c)).casefold())


def header_key(header: str) -> str:
    return "".join(words_of(header))


def names_other_figure(header: str, own_headers: list[str]) -> bool:
    """Whether it is a running total, a target or the like."""
    words = OTHER_FIGURES.intersection(words_of(header))
    return bool(words and words.difference(*map(words_of, own_headers)))


def _tokens(header: str) -> list[str]:
    """Like the words, but keeping the marks that units and currencies are written with."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", _PER_MONTH.sub("", unicodedata.normalize("NFKC", header)))
    return re.findall(r"(?:[^\W_]|[$€£^&])+|/", re.sub(r"(?<=\d)[.,](?=000)", "", text))


def _unit_spans(tokens: list[str], quantity: Quantity | None) -> Iterator[tuple[int, int, Unit]]:
    """Runs of tokens that spell a unit, the longest and then the last first."""
    for length in range(min(5, len(tokens)), 0, -1):
        for start in range(len(tokens) - length, -1, -1):
            run = tokens[start : start + length]
            # Headers such as oil_bbl_day cannot hold a slash.
            unit = find_unit(" ".join(run), quantity) or find_unit(f"{' '.join(run[:-1])}/{run[-1]}", quantity)
            if unit:
                yield start, start + length, unit


def split_unit(header: str) -> tuple[str, str]:
    """A header without the brackets at its end, and what they hold."""
    match = _TRAILING_BRACKETS.fullmatch(header)
    return (match[1], match[2]) if match else (header, "")


def says_other_unit(header: str, field: ImportField) -> bool:
    """Whether the header gives a unit that cannot measure the field. A unit that is merely unknown may."""
    if not (field.quantity or field.is_money or field.bounds):
        return False
    if _PERCENT.search(" ".join([header, *words_of(header)])):
        return True
    if field.quantity in _VOLUMES and _QUALITY.search(header):
        return True
    tokens = _tokens(header)
    if field.bounds or (field.quantity and any(map(find_currency, tokens))):
        return not field.bounds
    spans = [
        (end - start, unit)
        for start, end, unit in _unit_spans(tokens, None)
        # Not the day of “t/day”, the hours of “24 hours”, or an M that may mean thousands.
        if not re.fullmatch(r"/|per|\d+", "".join(tokens[:start][-1:])) and len("".join(tokens[start:end])) > 1
    ]
    longest = [unit for length, unit in spans if length == spans[0][0]]
    own = _VOLUMES if field.quantity in _VOLUMES else {field.quantity}
    return bool(longest) and all(own.isdisjoint(unit.quantities) for unit in longest)


def scale_in(tokens: list[str]) -> float:
    """What "thousand" or "juta" multiplies by: 1 without such a word, and 0 if it is unclear."""
    factors = [_SCALES.get(token.casefold(), 0 if re.match(r"10\^|1e\d", token) else 1) for token in tokens]
    scales = [factor for factor in factors if factor != 1]
    return 1 if not scales else scales[0] if len(scales) == 1 else 0


def unit_in(header: str, quantity: Quantity) -> Unit | None:
    """The unit that a header names, if it plainly names one."""
    header = unicodedata.normalize("NFKC", header)
    if quantity == Quantity.PRESSURE:
        return _pressure_unit_in(header)
    # A unit in brackets stands before any word outside them that happens to spell one.
    for text in [*reversed(BRACKETS.findall(header)), header]:
        tokens = _tokens(text)
        for start, end, unit in _unit_spans(tokens, quantity):
            if quantity == Quantity.DURATION and tokens[start - 1 : start] in (["per"], ["/"]):
                continue
            if tokens[end : end + 1] in (["/"], ["per"]) and quantity != Quantity.DURATION:
                return None  # per hour, per well, ...
            if "".join(tokens[start:end]).casefold() == "bph":
                return None  # an hour's in English, and a day's in Indonesian
            rest = [token for token in _tokens(header) if token not in tokens[start:end]]
            scale = scale_in(rest)
            daily = re.search(r"\bper (?:day|hari)\b", " ".join(rest), re.IGNORECASE)
            return replace(unit.per_day(unit.is_rate or bool(daily)), factor=unit.factor * scale) if scale else None
    return None


def _pressure_unit_in(header: str) -> Unit | None:
    """“Absolute” may stand anywhere in the header, and an A in brackets after the unit."""
    tokens = _tokens(header)
    for start, end, unit in _unit_spans(tokens, Quantity.PRESSURE):
        if tokens[end : end + 1] in (["/"], ["per"]) or not (scale := scale_in(tokens[:start] + tokens[end:])):
            return None
        if not _ABSOLUTE.isdisjoint(words_of(header)):
            unit = find_unit(f"{unit.symbol}abs") or unit
        return replace(unit, factor=unit.factor * scale)
    return None


@dataclass(frozen=True)
class Money:
    currency: str = ""
    scale: float = 1


def money_in(header: str) -> Money:
    tokens = [part for token in _tokens(header) for part in _scale_apart(token)]
    return Money(next((code for token in tokens if (code := find_currency(token))), ""), scale_in(tokens))


def _scale_apart(token: str) -> list[str]:
    """K$, MNOK and Rp000 are a scale and a currency in one word."""
    for cut in range(1, 0 if find_currency(token) else len(token)):
        for scale, currency in ((token[:cut], token[cut:]), (token[cut:], token[:cut])):
            if scale.casefold() in _SCALES and find_currency(currency):
                return [scale, currency]
    return [token]


def is_unit(text: str) -> bool:
    text = text.strip("()[] ")
    return bool(
        text == "%" or find_currency(text) or find_unit(text) or any(unit_in(text, quantity) for quantity in Quantity)
    )


class Matcher:
    """Finds the field of one kind that a header names."""

    def __init__(self, kind: ImportKind) -> None:
        self._kind = kind
        self._exact: dict[str, tuple[str, int]] = {}
        self._loose: dict[tuple[str, ...], tuple[str, int]] = {}
        # A shipped kind's own columns have only the headers that its fields leave, and are matched apart.
        fields = [field for field in kind.fields if not field.own] or kind.fields
        ranked = [(rank, text, f.name) for f in fields for rank, text in enumerate(kind.headers_of(f))]
        ranked += [(_NOT_FIRST, split_unit(text)[0], f.name) for f in fields if f.own for text in f.own.headers]
        for rank, text, name in sorted(ranked):
            self._exact.setdefault(header_key(text), (name, rank))
            self._loose.setdefault(_essence(words_of(text)), (name, rank + _NOT_FIRST))
        self._loose.pop((), None)
        shipped = {field.shipped_name for field in fields}
        self._implied = {unit: name for unit, name in WORDS["implied"].items() if name in shipped}
        self.match = lru_cache(maxsize=10_000)(self._match)

    def field_of(self, header: str) -> str:
        return found[0] if (found := self.match(header)) else ""

    def exactly(self, text: str) -> str:
        return self._exact.get(header_key(text), ("", 0))[0]

    def is_measure(self, name: str) -> bool:
        return any(field.name == name for field in self._kind.measures)

    def is_key(self, name: str) -> bool:
        return name in self._kind.required

    def _match(self, header: str) -> tuple[str, int] | None:
        """Return the field and how well the header fits it: lower is better."""
        header = unicodedata.normalize("NFKC", header[:200])
        outside = BRACKETS.sub(lambda match: "" if _is_aside(match[1]) else match[0], header)
        for text in (header, outside, _without_unit(outside)):
            if found := self._exact.get(header_key(text)):
                return found
        for text in (header, outside, _without_unit(outside)):
            if found := self._loose.get(_essence(words_of(text))):
                return found
        essence = _essence([word for word in words_of(header) if word not in ("net", "nett")])
        name = self._implied.get(essence[0]) if len(essence) == 1 else None
        return (name, 2 * _NOT_FIRST) if name else None


def _essence(words: list[str]) -> tuple[str, ...]:
    return tuple(sorted(word for word in words if word not in _FILLERS))


def _is_aside(text: str) -> bool:
    """Whether bracketed text is a unit, a format or a zone, rather than part of the name: "Oil (target)" is not oil."""
    plain_words = re.fullmatch(r"[A-Za-z ]{3,}", text) and not set(text.casefold().split()) <= _ZONES | _SCALES.keys()
    return (
        not plain_words
        or is_unit(text)
        or header_key(text) in ("optional", "required", "opsional", "wajib", "yyyymmdd")
    )


def _without_unit(header: str) -> str:
    parts = (part for token in _tokens(header) for part in _scale_apart(token))
    tokens = [t for t in parts if not (find_currency(t) or t.casefold() in _ZONES)]
    for start, end, _unit in _unit_spans(tokens, None):
        if end == len(tokens) and start:
            tokens = tokens[:start]
            break
    return " ".join(token for token in tokens if token.casefold() not in _SCALES)
