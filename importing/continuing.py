"""Whether a sheet is more of the same table as another: another day, field or product of it."""

import re
from enum import Enum, auto

from domains.catalog import split_words
from domains.keys import name_key
from importing.dates import MONTHS
from importing.figure_names import QUALIFIERS, mentions
from importing.fit import most
from importing.headers import OTHER_FIGURES, Matcher, header_key, is_unit, words_of
from importing.kinds import WORDS, ImportKind
from importing.layout import DATE_PARTS, Layout
from importing.sums import is_numbered, names_a_place
from importing.title_dates import is_of_months

_VERSIONS = frozenset(split_words(WORDS["versions"]))
_PERIOD_WORDS = {*MONTHS, *split_words(WORDS["period_words"])}.union(*DATE_PARTS.values())
_FILLERS = frozenset(split_words(WORDS["fillers"]))


class Relation(Enum):
    CONTINUES = auto()
    UNCLEAR = auto()
    OTHER = auto()


def is_named_for_other_figures(layout: Layout, kind: ImportKind) -> bool:
    """A forecast has the same columns as the actuals beside it."""
    return not _other_sheets(kind).isdisjoint(words_of(layout.grid.sheet.name))


def _other_sheets(kind: ImportKind) -> set[str]:
    return set(split_words(kind.rules.get("other_sheets", "")))


def relation(layout: Layout, best: Layout, kind: ImportKind, matcher: Matcher) -> Relation:
    if layout is best:
        return Relation.CONTINUES
    if best.problems or layout.holds_other_figures or not layout.grid.sample:
        return Relation.OTHER
    if layout.problems:  # a slip in one month's header must not lose that month
        own, bests = (_headers(each) for each in (layout, best))
        return Relation.UNCLEAR if len(own & bests) >= max(2, len(bests) / 2) else Relation.OTHER
    if is_of_months(layout) != is_of_months(best) or _key(layout, kind) != _key(best, kind):
        return Relation.OTHER  # a summary
    if _qualifiers(layout, kind) != _qualifiers(best, kind) or bool(layout.spreads) != bool(best.spreads):
        return Relation.UNCLEAR
    names, best_names = _names(layout, kind), _names(best, kind)
    has_other_wells = names and names.isdisjoint(best_names)
    if has_other_wells and kind.name_field == "well_id" and _are_like_wells(names) != _are_like_wells(best_names):
        return Relation.UNCLEAR  # one may sum up the other by station or by field
    is_series = _series(layout, kind, matcher) == _series(best, kind, matcher)
    if is_series or has_other_wells or _dated_apart(layout, best) or all(map(_is_named_for_its_rows, (layout, best))):
        return Relation.CONTINUES
    return Relation.UNCLEAR


def _headers(layout: Layout) -> set[str]:
    return {header_key(column.name) for column in layout.grid.columns if column.name}


def _key(layout: Layout, kind: ImportKind) -> set[str]:
    return {name for name in kind.key if name in kind.required} & layout.first_record.keys()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", " ".join(words_of(text)))


def _qualifiers(layout: Layout, kind: ImportKind) -> set[str]:
    """The words that make it a forecast, a test or a draft, with a version's number."""
    name = layout.grid.sheet.name
    words = set(_words(" ".join([name, *layout.grid.titles])))
    found = words & (QUALIFIERS | OTHER_FIGURES | _VERSIONS | _other_sheets(kind))
    is_version = not _VERSIONS.isdisjoint(_words(name)) or re.search(r"\(\d\)$", name)  # as a copied sheet is named
    return found | {name} if is_version else found


def _series(layout: Layout, kind: ImportKind, matcher: Matcher) -> list[str]:
    """What is left of a sheet's name without its numbers, period, product and unit."""
    rest = _words(" ".join(mentions(layout.grid.sheet.name, kind, matcher).rest))
    return [word for word in rest if not (word in _PERIOD_WORDS or word in _FILLERS or is_unit(word))]


def names_only_a_period(sheet: str) -> bool:
    return _PERIOD_WORDS.issuperset(_words(sheet))


def _dated_apart(*layouts: Layout) -> bool:
    """Whether each takes its own date from its title."""
    sources = [layout.sources.get("date") for layout in layouts]
    return all(source and not source.columns for source in sources) and sources[0] != sources[1]


def _names(layout: Layout, kind: ImportKind) -> set[str]:
    """The keys of the wells, locations or tags in its first rows."""
    parts = [record[kind.name_field].parts[0] for record in layout.records if kind.name_field in record]
    return {name_key(text) for p in set(parts) for text in ([p] if isinstance(p, str) else layout.grid.sample_of(p))}


def _are_like_wells(names: set[str]) -> bool:
    return most(sorted(names), lambda name: is_numbered(name) and not names_a_place(name))


def _is_named_for_its_rows(layout: Layout) -> bool:
    """As a sheet called Open, in which every row has that status."""
    name = {header_key(layout.grid.sheet.name)}
    return any({header_key(cell) for cell in layout.grid.sample_of(c)} == name for c in layout.grid.columns)
