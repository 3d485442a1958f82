"""Checking a guess: whether a column whose header resembles a field has its unit and its sort of values."""

import re
from collections.abc import Callable, Iterable

from domains.catalog import Kind, split_words
from domains.numerals import split_number
from domains.units import Quantity
from importing.figure_names import QUALIFIERS
from importing.grid import Column, Grid
from importing.headers import header_key, names_other_figure, says_other_unit, words_of
from importing.kinds import WORDS, ImportField, ImportKind

_TITLE_WORDS = frozenset(split_words(WORDS["title_words"]))
_CODE_WORDS = frozenset(split_words(WORDS["code_words"]))
_PLANS, _OUTCOMES = (frozenset(split_words(WORDS[name])) for name in ("plans", "outcomes"))
_ACTUAL = frozenset(split_words(WORDS["marks"]["actual"]))
_THE_DAY = re.compile(r"\blast 24|\b24 ?jam terakhir", re.IGNORECASE)  # a daily report's own figures
_CODE = re.compile(r"[\d\s./-]+")
_ABBREVIATION = re.compile(r"[A-Z]{1,4}(?:[-./]?\d+)*")


def most(cells: Iterable[str], test: Callable[[str], object]) -> bool:
    results = [bool(test(cell)) for cell in list(cells)[:20]]
    return 2 * sum(results) > len(results)


def is_in_other_unit(grid: Grid, column: Column, target: ImportField, header: str) -> bool:
    """Days, money and percentages are no volumes, whether the header or the cells say so."""
    shows_percent = most(grid.sample_of(column), lambda cell: cell.endswith("%"))
    return target.is_number and says_other_unit(f"{header} (%)" if shows_percent else header, target)


def is_plausible(grid: Grid, column: Column, kind: ImportKind, target: ImportField) -> bool:
    """A header that only resembles a field's name must not be contradicted by its group or its cells."""
    if target.is_number and names_other_figure(f"{column.group} {column.header}", kind.headers_of(target)):
        return False
    cells = grid.sample_of(column)
    if header_key(column.name) == "id":  # row numbers start again in the next file, and would overwrite these rows
        return not most(cells, lambda cell: re.fullmatch(r"\d{1,6}", cell))
    if target.name == "uwi":  # API is also the gravity of oil
        return not most(cells, lambda cell: re.fullmatch(r"\d{1,2}(?:[.,]\d+)?\s*°?", cell))
    is_optional = not (target.is_text or target.unit_column or target.default or target.name in kind.required)
    if is_optional and cells and header_key(column.name) != header_key(target.name):
        worded = split_words(", ".join(WORDS["values"].get(target.name, {}).values()))  # such as SAP's X for yes
        return most(cells, lambda cell: any(map(str.isdigit, cell)) or cell.casefold() in worded)
    return True


def is_something_else(grid: Grid, column: Column, kind: ImportKind, target: ImportField) -> bool:
    """“Oil” under “Lifting” is no production, under “Actual” no target, and “Finish” under “Plan” has not happened."""
    others = set(_PLANS if target.name in _OUTCOMES else ())
    if target.quantity in (Quantity.LIQUID, Quantity.GAS):
        others |= set(split_words(kind.rules.get("other_sheets", "")))
        if more := kind.rules.get("other_groups"):
            others |= {*split_words(more), *QUALIFIERS}
    others = others.difference(*map(words_of, kind.headers_of(target)))
    name, group = (_THE_DAY.sub("", text) for text in (column.name, column.group.lower().replace("s/d", "sd")))
    if not others.isdisjoint(words_of(name)):
        return True
    if not _ACTUAL.isdisjoint(words_of(name)):  # a group's name also reaches the columns after it that have none
        others -= _PLANS
    return not (others.isdisjoint(words_of(group)) or _is_title(grid, column.group))


def _is_title(grid: Grid, group: str) -> bool:
    """One that is centred stands over all the figures, where a group stands over some."""
    figures = [column for column in grid.columns[1:] if most(grid.sample_of(column), split_number)]
    is_alone = not any(column.group not in ("", group, grid.columns[0].group) for column in grid.columns)
    return is_alone and any(group in title for title in grid.titles) and all(c.group == group for c in figures)


def takes_titles(target: ImportField) -> bool:
    """Whether people know its values by their words. A number is a fine name for an asset or a tag."""
    is_identifier = target.name.endswith("_id") and target.name != "well_id"
    return target.kind in (Kind.NAME, Kind.CATEGORY, Kind.TEXT) and not is_identifier


def holds_codes(grid: Grid, column: Column) -> bool:
    return most(grid.sample_of(column), _CODE.fullmatch) or not _CODE_WORDS.isdisjoint(words_of(column.name))


def may_have_title(grid: Grid, column: Column, target: ImportField) -> bool:
    """Wells and statuses are known by their short forms, such as K-1 and TECO."""
    is_short = target.name not in ("well_id", "status") and most(grid.sample_of(column), _ABBREVIATION.fullmatch)
    return takes_titles(target) and (is_short or holds_codes(grid, column))


def title_of(grid: Grid, code: Column, columns: Iterable[Column]) -> Column | None:
    """The column that spells out a column of codes, as “Cause text” does “Cause” or “Cause code”."""
    stem = set(words_of(code.name)) - _CODE_WORDS - {"of"}
    for column in columns:
        words = set(words_of(column.name)) - {"of"}
        if words - _TITLE_WORDS == stem != words and grid.sample_of(column) and not holds_codes(grid, column):
            return column
    return None


def without_code_word(header: str) -> str:
    return " ".join(word for word in words_of(header) if word not in _CODE_WORDS)
