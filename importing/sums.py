"""Telling whether figures add up, within what rounding them allows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from domains.catalog import split_words
from domains.numerals import LARGEST
from importing.cells import TOTAL, TOTAL_WORDS
from importing.forms import Form
from importing.grid import Grid
from importing.headers import OTHER_FIGURES, is_unit, words_of
from importing.kinds import WORDS
from importing.numbers import plain_floats, read_number
from importing.report import BadValue

Figures = NDArray[np.float64]

_AVERAGES = frozenset(split_words(WORDS["averages"]))
_WHOLE = frozenset(word for text in (*TOTAL_WORDS, *split_words(WORDS["whole"])) for word in words_of(text))
EVERYTHING = frozenset(split_words(WORDS["everything"]))
PLACE_WORDS = frozenset(split_words(WORDS["places"])) | EVERYTHING
_USUAL_PARTS = 50  # wells in a station, whose roundings may add up
TELLING_ROWS = 3  # fewer may add up by chance


def figures_of(cells: Sequence[str], form: Form[str]) -> Figures:
    """A cell that holds no number is NaN."""
    if form.choice == "." and (values := plain_floats(cells)):
        return np.array(values)
    known = {(type(cell), cell): _figure(cell, form) for _type, cell in {(type(cell), cell) for cell in cells}}
    return np.array([known[type(cell), cell] for cell in cells], dtype=float)


def _figure(cell: str, form: Form[str]) -> float:
    try:
        value = float(read_number(cell, form)[0])
    except BadValue:
        return np.nan
    return value if abs(value) < LARGEST else np.nan


def last_place(figures: Figures | float) -> float:
    """What the last digit of these figures is worth: 0.1 for 12.5 and 7."""
    known = np.nan_to_num(np.asarray(figures))
    return next((10.0**-n for n in range(7) if np.allclose(known, known.round(n), rtol=1e-12, atol=0)), 0)


def slack(total: Figures | float, count: Figures | int, place: float) -> Figures:
    """How far a total may be from the sum of this many figures, each rounded to this place."""
    return (last_place(total) + place * np.minimum(count, 3 * np.sqrt(count))) / 2 + 1e-9 * np.abs(total)


def rows_adding_up(total: Figures, parts: Sequence[Figures], may_be_mean: bool = False) -> NDArray[np.bool_]:
    """For each row, whether its total is the sum of its parts. A spreadsheet's sum passes over text."""
    table = np.array(parts).reshape(len(parts), len(total))
    sums, counts = np.nansum(table, axis=0), np.count_nonzero(np.nan_to_num(table), axis=0)
    holds = np.abs(total - sums) <= slack(total, counts, last_place(table))
    if may_be_mean:
        holds |= np.abs(total * (~np.isnan(table)).sum(axis=0) - sums) <= 0.01 * np.abs(sums)
    return holds


def columns_adding_up(total: Figures, columns: Figures) -> list[int]:
    """Which columns, two or more, this is the sum of in nearly every row. Blanks are zeros."""
    rows = total != 0
    if not rows.any() or len(columns) < 2:
        return []
    total, columns = total[rows], columns[:, rows]
    for choice in _likely_parts(total, columns):
        parts = columns[choice]
        if parts.any(axis=1).sum() > 1 and rows_adding_up(total, list(parts)).mean() >= 0.8:
            return choice
    return []


def _likely_parts(total: Figures, columns: Figures) -> Iterator[list[int]]:
    """Runs of neighbours that nearly add up in two of three rows, and then what least squares points to."""
    probes = [0, len(total) // 2, len(total) - 1]  # one of them may hold a slip
    sizes, wanted = np.abs(columns[:, probes]), np.abs(total[probes])
    running = np.vstack([np.zeros(3), sizes.cumsum(axis=0)])
    margins = slack(wanted, min(len(columns), _USUAL_PARTS), last_place(sizes))
    for row, others in ((0, [1, 2]), (1, [2])):
        own = running[:, row]
        firsts, lasts = (np.searchsorted(own, own + wanted[row] + way * margins[row]) for way in (-1, 1))
        firsts = np.maximum(firsts, np.arange(len(own)) + 2)
        for more in range(min((lasts - firsts).max(), _USUAL_PARTS)):
            starts = np.flatnonzero(firsts + more < lasts)
            ends = firsts[starts] + more
            fits = (np.abs(running[ends] - running[starts] - wanted) <= margins)[:, others].any(axis=1)
            yield from (list(range(start, end)) for start, end in zip(starts[fits], ends[fits], strict=True))
    if len(columns) < len(total):
        yield np.flatnonzero(np.linalg.lstsq(columns.T, total)[0] > 0.5).tolist()


def is_sum_label(text: str) -> bool:
    words = words_of(text)
    return bool(TOTAL.search(text)) and _AVERAGES.isdisjoint(words) and OTHER_FIGURES.isdisjoint(words)


def is_plain_total(label: str, grid: Grid) -> bool:
    """Whether it can only be a total of this table. “Total exported” may be of anything."""
    wells = (column.name for column in grid.columns if is_numbered(column.name) and not TOTAL.search(column.name))
    own = {word for text in (*grid.titles, grid.sheet.name, *map(series_of, wells)) for word in words_of(text)}
    return all(word in _WHOLE or word in own or is_unit(word) for word in words_of(label))


def series_of(name: str) -> str:
    """What the names of one field's wells share: “knr” of KNR-01, which “KNR station 1” does not share."""
    return " ".join(letters_of(name))


def letters_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.casefold())


def is_numbered(name: str) -> bool:
    return any(map(str.isdigit, name))


def outsiders(names: Iterable[str]) -> set[str]:
    """The names that are not of the commonest series."""
    names = set(names)
    counts = Counter(series_of(name) for name in sorted(names) if PLACE_WORDS.isdisjoint(letters_of(name)[:1]))
    usual = [series for series, count in counts.most_common(1) if count > 1]
    is_all_places = not counts
    return set() if is_all_places else {name for name in names if series_of(name) not in usual}


def names_a_place(name: str) -> bool:
    """Such as “Station 1” or “North field”, which gathers wells."""
    return not PLACE_WORDS.isdisjoint(letters_of(name))
