"""Finding the rows that bear a station's or a field's name, and are the sums of the wells beside them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from importing.sums import EVERYTHING, TELLING_ROWS, Figures, is_numbered, letters_of, names_a_place, outsiders

Numbers = NDArray[np.intp]
_MOSTLY = 0.8  # a few rows may hold a slip


@dataclass
class Rows:
    sizes: Figures  # the sum of each row's figures
    names: Numbers
    sections: Numbers  # a heading, a total or a blank row starts the next

    def __getitem__(self, which: slice | NDArray[np.bool_]) -> "Rows":
        return Rows(self.sizes[which], self.names[which], self.sections[which])

    def with_figures(self) -> "Rows":
        return self[self.sizes > 0]


def may_be_subtotals(names: set[str], are_wells: bool) -> set[str]:
    """Among wells, the names that are like places, or have no number where most have."""
    if not are_wells:
        return {name for name in names if not EVERYTHING.isdisjoint(letters_of(name))}
    are_numbered = 2 * sum(map(is_numbered, names)) >= len(names)
    return {name for name in outsiders(names) if names_a_place(name) or (are_numbered and not is_numbered(name))}


def subtotal_names(rows: Rows, suspects: dict[int, str], margin: float, is_strict: bool) -> list[int]:
    """Among many wells some run adds up by chance. So unless a total will confirm it, the run must be a group."""
    places = [code for code, name in suspects.items() if names_a_place(name)]
    is_place = np.isin(rows.names, places)
    theirs, others = rows.sizes[is_place].sum(), rows.sizes[~is_place].sum()
    if len(places) > 1 and abs(theirs - others) < min(margin * np.sqrt(len(is_place)), 0.001 * others) + 1e-9 * others:
        return places  # together they hold all the wells, wherever they stand
    found = []
    for way in (rows, rows[::-1]) if len(rows.sizes) else ():
        starts = _starts_of_parts(way.sizes, margin)
        opens_group = (way.names == way.names[0]) | (way.sections != np.roll(way.sections, 1))
        opens_group |= np.roll(np.isin(way.names, list(suspects)), 1)
        ends_section = np.diff(way.sections, append=-1) != 0
        order = np.argsort(way.names, kind="stable")
        bounds = np.searchsorted(way.names[order], [(code, code + 1) for code in suspects])
        for (code, name), (first, last) in zip(suspects.items(), bounds, strict=True):
            own = order[first:last]
            sums, needed = own[starts[own] >= 0], _MOSTLY * len(own)
            if len(sums) <= needed:
                continue
            is_group = names_a_place(name) and (opens_group[starts[sums]] | ends_section[sums]).sum() > needed
            has_same_parts = np.unique(way.names[starts[sums]], return_counts=True)[1].max() > needed
            if not is_strict or is_group or (has_same_parts and len(set(way.sizes[sums])) >= TELLING_ROWS):
                found.append(code)
    return found


def _starts_of_parts(sizes: Figures, margin: float) -> Numbers:
    """For each row, the first of the two or more rows just before it of which it is the sum, or else -1."""
    running = np.concatenate([[0], sizes.cumsum()])
    margins = np.minimum(margin, 0.01 * sizes) + 1e-9 * sizes
    start = np.searchsorted(running, running[:-1] - sizes - margins)
    fits = np.abs(running[:-1] - running[start] - sizes) <= margins
    return np.where(fits & (np.arange(len(sizes)) - start > 1), start, -1)
