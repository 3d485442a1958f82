"""A table with a column for each well. Each column of figures is a well, a total or another figure, or it asks."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
from django.utils.translation import gettext as _

from core.phrases import first_of
from domains.catalog import split_words
from domains.names import find_ids
from domains.numerals import split_number
from importing import advice
from importing.cells import MISSING, TOTAL
from importing.figure_names import QUALIFIERS, mentions
from importing.fit import is_in_other_unit, most
from importing.forms import Form
from importing.grid import Column
from importing.headers import Matcher, is_unit, names_other_figure, split_unit
from importing.kinds import WORDS, ImportKind
from importing.layout import Layout, Source, Sources
from importing.numbers import NumberSurvey
from importing.sums import (
    TELLING_ROWS,
    Figures,
    columns_adding_up,
    figures_of,
    is_numbered,
    is_sum_label,
    letters_of,
    names_a_place,
    outsiders,
    rows_adding_up,
)
from importing.table_figures import measure_of_table

_ROWS_LOOKED_AT = 5000
_MOST_IN_DOUBT = 10  # each choice of them is tried against the total
_ROWS_ADDED = 200  # in looking for subtotals
_MOST_SUBTOTALS = 200
_CAPTION = re.compile(r"\s20[1-4]\d\b|\d[:.]\d\d\b|\d\s+[a-z]{4,}$")
_CAPTION_WORDS = {word for word in (*QUALIFIERS, *split_words(WORDS["period_words"])) if len(word) > 3}


@dataclass(eq=False)
class Heading:
    column: Column
    well: str
    measure: str  # if the header names one
    hint: str  # the text that may hold the unit


def spread_wells(layout: Layout, free: list[Column], kind: ImportKind, matcher: Matcher) -> None:
    measures = {field.name for field in kind.measures}
    figures = {name: source for name, source in layout.sources.items() if name in measures}
    if any(not (column.group and source.is_guess) for source in figures.values() for column in source.columns):
        return  # a plain Oil column: the table is about one well, or the column of wells was not recognised
    guessed = {name: source for name, source in figures.items() if source.is_guess}
    columns = sorted([*free, *(c for source in guessed.values() for c in source.columns)], key=lambda c: c.index)
    stored = find_ids(kind.by_name[kind.name_field].names, [split_unit(column.name)[0] for column in columns])
    table = _WellTable(layout, kind, matcher, [_split_header(column, matcher, stored) for column in columns])
    if not table.is_likely() or not (wells := table.wells()):
        return
    table.ask_about_unheaded(wells)
    spreads: dict[str, Sources] = defaultdict(dict)
    for heading in wells:
        if heading.measure in spreads[heading.well]:
            message = _("Several columns hold the %(field)s of %(name)s.")
            layout.questions.append(advice.WELL_OR_NOT.after(message, field=heading.measure, name=heading.well))
        source = Source((heading.column,), unit_hints=(heading.hint,))
        spreads[heading.well] |= {kind.name_field: Source((heading.well,)), heading.measure: source}
    layout.spreads = list(spreads.values())
    layout.sources = {name: source for name, source in layout.sources.items() if name not in guessed}
    layout.rivals = {name: columns for name, columns in layout.rivals.items() if name not in guessed}


class _WellTable:
    def __init__(self, layout: Layout, kind: ImportKind, matcher: Matcher, headings: list[Heading]) -> None:
        self.layout, self.grid, self.kind, self.matcher = layout, layout.grid, kind, matcher
        self.included = {column for text in layout.options.include for column in self.grid.named(text)}
        self.known = find_ids(kind.by_name[kind.name_field].names, [heading.well for heading in headings])
        self.own_headers = [text for field in kind.measures for text in kind.headers_of(field)]
        self.totals = [h for h in headings if TOTAL.search(h.well) and h.column not in self.included]
        self.headings = [h for h in headings if h not in self.totals and not self._is_other_figure(h)]
        self.outsiders = outsiders(heading.well for heading in self.headings)
        self.figures: dict[Column, Figures] = {}
        self.may_be_sums: set[Column] = set()  # in too few rows to tell

    def _is_other_figure(self, heading: Heading) -> bool:
        column = heading.column
        if column in self.included or (heading.well in self.known and not column.group):
            return False
        if names_other_figure(f"{column.group} {column.name}", self.own_headers):
            return True
        # WC-1 is a well, and “K-1 WC” its water cut.
        found = mentions(split_unit(column.name)[0], self.kind, self.matcher)
        return bool(found.others) and not (found.rest and all(map(str.isdecimal, found.rest)))

    def _is_sure(self, heading: Heading) -> bool:
        return heading.column in self.included or heading.well in self.known

    def is_likely(self) -> bool:
        """Rather than a plain table whose headers were not recognised."""
        numbered = sum(is_numbered(heading.well) for heading in self.headings)
        if numbered > 1 or any(map(self._is_sure, self.headings)):
            return True
        options = self.layout.options
        is_told = options.figures or any(field.name in options.unit for field in self.kind.measures)
        has_words = any(not re.search(r"^\W*\d", " ".join(self.grid.sample_of(h.column)) or "0") for h in self.headings)
        return not has_words and bool(numbered or is_told)

    def wells(self) -> list[Heading]:
        self._read_figures()
        headings = self._with_measures([h for h in self.headings if self._may_hold_figures(h)])
        wells = []
        for measure in dict.fromkeys(heading.measure for heading in headings):
            own = self._without_subtotals([heading for heading in headings if heading.measure == measure])
            totals = [h for h in self.totals if h.measure == measure and is_sum_label(h.column.name + " " + h.well)]
            totals = [h for h in totals if not self._is_in_other_unit(h) and self._shares_unit(h, own)]
            self.layout.totals |= {heading.column: measure for heading in totals}
            wells += self._settled(own, headings, totals)
        return sorted(wells, key=lambda heading: heading.column.index)

    def _read_figures(self) -> None:
        grid = self.grid
        rows = list(islice(grid.sheet.rows(), grid.start, grid.start + _ROWS_LOOKED_AT))
        cells = {
            column: [row[column.index] if column.index < len(row) else "" for row in rows]
            for column in (heading.column for heading in (*self.headings, *self.totals))
        }
        survey = NumberSurvey()
        for own in cells.values():
            survey.see(own, MISSING)
        form = survey.votes.decide(self.layout.options.decimal, [], "," if grid.sheet.delimiter == ";" else ".")
        self.figures = {column: figures_of(own, Form(form.choice)) for column, own in cells.items()}

    def _may_hold_figures(self, heading: Heading) -> bool:
        """A well's blank column still clears what is stored. One that is not a well must have figures to matter."""
        is_of_series = is_numbered(heading.well) and heading.well not in self.outsiders
        return self._has_figures(heading) or self._is_sure(heading) or is_of_series

    def _with_measures(self, headings: list[Heading]) -> list[Heading]:
        measured = {heading.well for heading in headings if heading.measure}
        if measured and len(self.kind.measures) > 1:  # beside “K-1 oil”, a bare “Choke” or “Tank level” is no well
            headings = [h for h in headings if h.measure or self._is_sure(h) or is_numbered(h.well)]
            headings = [h for h in headings if h.measure or h.column.group not in measured or self._is_sure(h)]
        plain = [heading for heading in headings if not heading.measure]
        usual = measure_of_table(self.layout, [h.column for h in plain], self.kind, self.matcher) if plain else ""
        if plain and not usual:
            return []
        only = {heading.measure or usual for heading in headings}
        for heading in plain:
            heading.measure = usual
        for total in self.totals:
            total.measure = total.measure or usual or (min(only) if len(only) == 1 else "")
        return [heading for heading in headings if not self._is_in_other_unit(heading)]

    def _is_in_other_unit(self, heading: Heading) -> bool:
        return is_in_other_unit(self.grid, heading.column, self.kind.by_name[heading.measure], heading.hint)

    def _shares_unit(self, total: Heading, wells: list[Heading]) -> bool:
        units = {split_unit(heading.hint.strip())[1].casefold() for heading in (total, *wells)}
        return len(units - {""}) < 2

    def _without_subtotals(self, headings: list[Heading]) -> list[Heading]:
        """A column is a subtotal if it is not named as the wells are, and is the sum of some of them."""
        odd = outsiders(heading.well for heading in headings)
        suspects = [h for h in headings if h.well in odd and h.column not in self.included][:_MOST_SUBTOTALS]
        table = np.nan_to_num([self.figures[heading.column][:_ROWS_ADDED] for heading in headings])
        for suspect in sorted(suspects, key=lambda heading: np.nansum(self.figures[heading.column])):
            at = headings.index(suspect)
            others, rest = headings[:at] + headings[at + 1 :], np.delete(table, at, axis=0)
            if not (parts := columns_adding_up(table[at], rest)):
                continue
            if len(set(table[at]) - {0}) >= TELLING_ROWS or names_a_place(suspect.well):
                message = _("“%(column)s” is left out, as it is the sum of %(wells)s.")
                wells = first_of(others[part].well for part in parts)
                self.layout.notes.append(message % {"column": suspect.column, "wells": wells})
                headings, table = others, rest
            elif at in (parts[0], parts[-1] + 1) and not any(others[part].well in odd for part in parts):
                self.may_be_sums.add(suspect.column)
        return headings

    def _in_doubt(self, own: list[Heading], headings: list[Heading]) -> list[Heading]:
        wells = {heading.well for heading in headings}
        odd, may_be_other = outsiders(wells), len(self.kind.measures) > 1
        has_plain_wells = any(is_numbered(well) or well in self.known for well in wells)

        def is_in_doubt(well: str) -> bool:
            if names_a_place(well) and may_be_other:
                return well in odd
            if not is_numbered(well):
                return may_be_other and has_plain_wells
            name, _space, word = well.rpartition(" ")
            if name in wells and word.isalpha() and len(word) > 3:  # “K-1 salinity”, beside K-1
                return True
            return may_be_other and well in odd and odd != wells and _is_like_a_caption(well)

        return [h for h in own if not self._is_sure(h) and (h.column in self.may_be_sums or is_in_doubt(h.well))]

    def ask_about_unheaded(self, wells: list[Heading]) -> None:
        """A column of figures between wells may be a well that has lost its name. A total would tell."""
        for column in [] if self.layout.totals else self.grid.columns[wells[0].column.index : wells[-1].column.index]:
            is_unheaded = not (column.name or column.group or column in self.layout.left_out)
            if is_unheaded and most(self.grid.sample_of(column), split_number):
                message = _("Column %(column)s holds figures, but has no header. Give it one, or remove the column.")
                self.layout.questions.append(message % {"column": column})

    def _settled(self, own: list[Heading], headings: list[Heading], totals: list[Heading]) -> list[Heading]:
        """The total tells which of the columns in doubt are wells."""
        doubted = self._in_doubt(own, headings)
        sure = [heading for heading in own if heading not in doubted]
        telling = [heading for heading in doubted if np.nansum(np.abs(self.figures[heading.column]))]
        counted = self._counted(sure, telling, totals[-1]) if telling and totals else None
        if counted is not None:
            for heading in (heading for heading in telling if heading not in counted):
                message = _("“%(column)s” is left out, as “%(total)s” does not count it.")
                self.layout.notes.append(message % {"column": heading.column, "total": totals[-1].column})
            sure, doubted = [*sure, *counted], [heading for heading in doubted if heading not in telling]
        self.layout.undecided += [heading.column for heading in doubted if self._has_figures(heading)]
        return sure

    def _has_figures(self, heading: Heading) -> bool:
        return not np.isnan(self.figures[heading.column]).all()

    def _counted(self, sure: list[Heading], doubted: list[Heading], total: Heading) -> list[Heading] | None:
        figures = self.figures[total.column]
        sizes = range(len(doubted), -1, -1) if len(doubted) <= _MOST_IN_DOUBT else (len(doubted), 0)
        choices = [list(choice) for size in sizes for choice in combinations(doubted, size)]

        def fit(choice: list[Heading]) -> tuple[int, float]:
            parts = [self.figures[heading.column] for heading in (*sure, *choice)]
            error = np.nansum(np.abs(figures - np.nansum([np.zeros_like(figures), *parts], axis=0)))
            return int(rows_adding_up(figures, parts).sum()), -round(float(error), 6)

        best = max(choices, key=fit)
        return best if 2 * fit(best)[0] > np.count_nonzero(~np.isnan(figures)) else None


def _is_like_a_caption(name: str) -> bool:
    """Such as “Budget 2025”, “Stock 06:00” or “T-4 level”, whose number is not a well's."""
    return bool(_CAPTION.search(name)) or not _CAPTION_WORDS.isdisjoint(letters_of(name))


def _split_header(column: Column, matcher: Matcher, stored: Container[str]) -> Heading:
    def measure_in(text: str) -> str:
        return name if matcher.is_measure(name := matcher.field_of(text)) else ""

    unit = f" ({column.unit})" if column.unit else ""
    for well, text in ((column.group, column.name), (column.name, column.group)):
        if well and text and (measure := measure_in(text + unit)):
            return Heading(column, well, measure, text + unit)
    name, bracketed = split_unit(column.name)
    name, unit = (name, f" ({bracketed})") if is_unit(bracketed) else (column.name, unit)
    # A well may be called “Air Hitam 2” or “Gas Draw 1”.
    cuts = [] if name in stored else list(re.finditer(r"[\s_:]+(?:-\s+)?", name))
    splits = [(name[: cut.start()], name[cut.end() :]) for cut in cuts]
    for well, text in [*splits, *((right, left) for left, right in reversed(splits))]:
        if measure := measure_in(text + unit):
            return Heading(column, well, measure, text + unit)
    return Heading(column, name, "", unit or column.group)
