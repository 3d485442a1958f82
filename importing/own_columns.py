"""Finding the site's own columns in a file, and their units. No rule about a shipped field's name applies to them."""

import re
from collections.abc import Callable, Iterable

from django.utils.translation import gettext as _

from domains.catalog import Kind, split_words
from domains.currencies import find_currency
from domains.units import find_unit, spelling
from importing import advice
from importing.dates import zone_in
from importing.grid import Column
from importing.headers import header_key, is_unit, money_in, scale_in, split_unit, unit_in
from importing.kinds import WORDS, ImportField, ImportKind
from importing.layout import Layout, Source
from importing.report import ImportRefused

_OTHER_UNITS = frozenset(map(spelling, split_words(WORDS["other_units"])))
_ALSO_WORDS = frozenset(split_words(WORDS["units_that_are_words"]))
_PERCENT = re.compile(r"[\s_]*(?:%|(?<![a-z])(?:pct|percent|persen)$)[\s_]*", re.IGNORECASE)
SHEET_NAME = "(the sheet's name)"  # the header of an own column that holds this


def names_a_unit(text: str) -> bool:
    """Whether it is one that Sumur converts, another that is common, a currency or a scale."""
    first = re.split(r"/|\bper\b", text)[0]
    parts = [text, first, *first.split()]
    return is_unit(text) or any(spelling(p) in _OTHER_UNITS or money_in(p).currency or _is_scale(p) for p in parts)


def _is_scale(word: str) -> bool:
    return len(word) > 1 and scale_in([word.strip("'")]) > 1


def unwrapped(header: str) -> str:
    """Some systems put each header in square brackets."""
    return re.sub(r"^\[([^\]]+)\]$", r"\1", header)


def title_and_unit(header: str) -> tuple[str, str]:
    """Of a column of figures: “Price (USD/bbl)”, “Share %”, “oil_bbl” or “Nilai Rp juta”."""
    header = unwrapped(header)
    title, bracketed = split_unit(header)
    if title and bracketed and names_a_unit(bracketed):
        return title, "%" if _PERCENT.fullmatch(bracketed) else bracketed.strip()
    if _PERCENT.search(header):
        return _PERCENT.sub(" ", header).strip() or header, "%"
    words = re.split(r"[\s_]+", header)
    for start in range(max(len(words) - 3, 1), len(words)):
        unit = " ".join(words[start:])
        if words[start - 1].casefold() != "per" and _ends_a_header(words[start:]):
            return re.sub(r"[\s,]+(?:in|dalam)$|,$", "", " ".join(words[:start])), unit
    return (" ".join(words[1:]), words[0]) if words[1:] and find_currency(words[0]) else (header, "")


def _ends_a_header(words: list[str]) -> bool:
    """Outside brackets, a unit must be unmistakable."""
    first = words[0].split("/")[0]
    if first.casefold() in _ALSO_WORDS or not first:
        return False
    is_plain = find_unit(first) or spelling(first) in _OTHER_UNITS or money_in(first).currency or _is_scale(first)
    return bool(is_plain) and (len(words) == 1 or words[1].casefold() == "per" or all(map(names_a_unit, words)))


def spellings_of(column: Column) -> list[str]:
    """The headers under which it may have been kept."""
    if not column.name:
        return [f"{column.group} column {column.letters}".strip()]
    return [f"{column.group} {column.header}", column.header] if column.group else [column.header]


def _text(header: str) -> str:
    return " ".join(header.casefold().split())


def _key(header: str) -> str:
    return header_key(header.replace("%", " percent "))


def _as_exported(header: str) -> str:
    """A column's name may itself end in a unit."""
    name, unit = split_unit(header)
    return name if unit and names_a_unit(unit) else header


def _title_key(field: ImportField) -> Callable[[str], str]:
    if field.kind == Kind.TIME:
        return lambda header: header_key(re.sub(r"\(.*\)$", "", header) if zone_in(header) else header)
    return lambda header: header_key(title_and_unit(header)[0] if field.is_number else header)


def match_own(layout: Layout, kind: ImportKind) -> None:
    """Give each own field its column, once the shipped fields have theirs: the closest spellings choose first."""
    options = layout.options
    fields = [f for f in kind.fields if f.own and f.name not in options.map and f.name not in options.set]
    columns = [column for column in layout.grid.columns if column not in layout.left_out]
    used = set(layout.used)

    def assign(field: ImportField, headers: Iterable[str], same: Callable[[str], str], among: list[Column]) -> None:
        if field.name not in layout.sources:
            keys = {same(header) for header in headers} - {""}
            found = [c for depth in (1, 2) for c in among if not keys.isdisjoint(map(same, spellings_of(c)[:depth]))]
            if found:
                layout.sources[field.name] = Source((found[0],), is_guess=True)
                among.remove(found[0])

    free = [column for column in columns if column not in used]
    for field in fields:
        assign(field, _kept_headers(field), _text, free)
    for field in fields:
        assign(field, kind.headers_of(field), _key, free)
    for field in fields:
        assign(field, kind.headers_of(field), _title_key(field), free)
        assign(field, [field.name], _as_exported, free)
    for field in fields:  # a header that a shipped field has taken fills both
        assign(field, _kept_headers(field), _text, [column for column in columns if column in used])
        if SHEET_NAME in _kept_headers(field) and layout.grid.sheet.name:
            layout.sources.setdefault(field.name, Source((layout.grid.sheet.name,), is_guess=True))


def _kept_headers(field: ImportField) -> list[str]:
    return field.own.headers if field.own else []


def unit_written(field: ImportField, part: Column | str) -> tuple[str, bool]:
    """The unit in a column's header, and whether that header is the one that the field was kept from."""
    if isinstance(part, str):
        return "", False
    is_as_kept = not set(map(_text, _kept_headers(field))).isdisjoint(map(_text, spellings_of(part)))
    return unit_of(part), is_as_kept


def unit_of(column: Column) -> str:
    """From the row of units, the header, or the group above it."""
    return column.unit or title_and_unit(column.name)[1] or title_and_unit(column.group)[1]


def is_same_unit(one: str, other: str) -> bool:
    if find_unit(one) or find_unit(other):
        return find_unit(one) == find_unit(other)
    return _spelt(one) == _spelt(other)


def _spelt(unit: str) -> list[str]:
    return [find_currency(part) or str(find_unit(part) or spelling(part)) for part in re.split(r"/|\bper\b", unit)]


def check_convertible(field: ImportField, part: Column | str, written: str) -> None:
    """A figure in another unit must never be stored as if it were in the field's."""
    assert field.own is not None
    unit = unit_in(written, field.quantity) if field.quantity else None
    if not (unit and not unit.is_rate) and not is_same_unit(written, field.own.unit):
        message = _("“%(column)s” is in %(unit)s, which cannot be converted to the unit of %(field)s: %(own)s.")
        names = {"column": part, "unit": written, "field": field.name, "own": field.own.unit or _("none")}
        raise ImportRefused(advice.LEAVE_OUT.after(message, **names))
