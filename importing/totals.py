"""A file's own totals must add up. Where they do not, a subtotal has been taken for a record, or a record is lost."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from core.formats import tidy
from core.phrases import first_of
from importing import advice
from importing.body import Body, TotalRow
from importing.cells import MISSING_VALUE, TOTAL
from importing.footers import Footers, Labelled
from importing.grid import Column
from importing.headers import header_key
from importing.kinds import ImportKind
from importing.readers import NumberReader
from importing.report import Findings, ImportRefused
from importing.subtotal_rows import Rows, may_be_subtotals, subtotal_names
from importing.sums import (
    TELLING_ROWS,
    Figures,
    figures_of,
    is_plain_total,
    is_sum_label,
    last_place,
    outsiders,
    rows_adding_up,
    slack,
)

Mask = NDArray[np.bool_]
_CLOSE = 0.002  # where no label vouches for a sum, small figures are within rounding by chance
_MOST_PARTS = 1000  # rows of a subtotal


@dataclass
class Verdict:
    subtotals: set[int] = field(default_factory=set)  # the lines of rows that are sums of others, and not called so
    no_totals: set[int] = field(default_factory=set)  # the lines of rows that are called so, and are none
    unbalanced: dict[int, str] = field(default_factory=dict)  # by line: why the row's figures make it a bad one


def check_labels(footers: Footers, kind: ImportKind, readers: list[NumberReader]) -> Verdict:
    """Find the totals that no word calls so, and the records that are named like totals."""
    body, verdict = footers.body, Verdict()
    foot, named = footers.at_the_foot(), footers.named_like_totals()
    if readers and (foot or named):
        table = _Table(Body(body.layout, kind), readers, [one.row for one in named])
        _judge_names(named, table, verdict)
        _judge_foot(foot, table, body, verdict)
    return verdict


def _judge_names(named: list[Labelled], table: "_Table", verdict: Verdict) -> None:
    """One row may add up by chance, or hold a slip, so the rows of one name are judged together."""
    sums = table.sums_among([one.row for one in named])
    for label in {one.row.label for one in named}:
        own = [one for one in named if one.row.label == label]
        for one in own if 2 * sum(one.row.line in sums for one in own) < len(own) else ():
            is_last = not (table.lines > one.row.line).any() and not table.layout.is_of_rejects
            if one.blanks > 1 and is_last:
                continue  # a total of something else
            verdict.no_totals.add(one.row.line)
            if one.blanks or (is_last and one.is_alone):
                message = _(
                    "“%(label)s” is no sum. Remove it or, if it is a record, fill it in and put it among the others."
                )
                verdict.unbalanced[one.row.line] = message % {"label": label}


def _judge_foot(foot: list[Labelled], table: "_Table", body: Body, verdict: Verdict) -> None:
    totals = [row for row in body.totals if is_sum_label(row.label) and row.line not in verdict.no_totals]
    last_record = table.lines[~np.isin(table.lines, [one.row.line for one in foot])].max(initial=0)
    for one in foot:
        line, label = one.row.line, one.row.label
        parts = table.count_of_parts(one.row, verdict.subtotals)
        if parts and table.counts_in([row for row in totals if row.line > line], verdict.subtotals):
            parts = 0
        # A well may have no number where the others have one.
        signs = one.blanks + (one.is_odd and not body.is_periodic)
        is_under_a_total = bool(verdict.subtotals) or any(last_record < row.line < line for row in totals)
        if (parts > 1 and (signs or is_sum_label(label))) or (parts >= TELLING_ROWS and one.is_odd):
            verdict.subtotals.add(line)
        elif parts >= TELLING_ROWS and not body.layout.options.ignore_totals:
            message = _("“%(label)s” is the sum of the rows above it. If it is a total, call it “Total”.")
            verdict.unbalanced[line] = message % {"label": label}
        elif (signs and (is_under_a_total or one.names_a_rate)) or (signs > 1 and one.is_odd == one.is_key):
            message = _("“%(label)s” seems to be a footer. Fill in its other cells, or remove it.")
            verdict.unbalanced[line] = message % {"label": label}


def check_totals(body: Body, kind: ImportKind, readers: list[NumberReader], names: set[str], verdict: Verdict) -> None:
    """`body` has been read once. `readers` read the figures that can be added, and `names` are the rows' wells."""
    layout = body.layout
    rows = [row for row in body.totals if is_sum_label(row.label) and row.line not in verdict.no_totals]
    suspects = may_be_subtotals(names, are_wells="well_id" in layout.sources)
    if layout.options.ignore_totals or not readers or not (rows or suspects or layout.totals or body.unlabelled):
        return
    table = _Table(Body(layout, kind, verdict.subtotals, verdict.no_totals), readers, rows)
    verdict.subtotals |= table.check_rows(rows, suspects) | table.unlabelled_totals()
    for total, measure in layout.totals.items():
        verdict.unbalanced |= table.check_column(total, measure)


class _Table:
    """The figures of a table's records, and what may group them."""

    def __init__(self, body: Body, readers: list[NumberReader], totals: list[TotalRow]) -> None:
        self.body, self.layout = body, body.layout
        self.forms = forms = {r.part: r.decimal for r in readers if isinstance(r.part, Column)}
        self.rates = {r.part for r in readers if r.measure.unit and r.measure.unit.is_rate}
        usual = next(iter(forms.values()))
        beside = [*self.layout.totals, *self.layout.left_out] if self.layout.totals else []
        read = dict.fromkeys(beside, usual) | forms
        wanted = {text for row in totals for text in _groups_of(row)}
        self.codes = {text: code for code, text in enumerate(wanted, 1)}
        self.names: dict[str, int] = {}
        figures: dict[Column, list[Figures]] = {column: [np.empty(0)] for column in read}
        groups: dict[int, list[int]] = {c.index: [] for c in self.layout.grid.columns if wanted and c not in read}
        lines: list[int] = []
        names: list[int] = []
        self.unreadable: dict[Column, set[int]] = {column: set() for column in read}
        for block in body.blocks(Findings([""]), 0):
            lines += block.lines
            for column, form in read.items():
                figures[column].append(values := figures_of(cells := block.cells(column), form))
                odd = (at for at in np.flatnonzero(np.isnan(values)).tolist() if _may_be_figure(cells[at]))
                self.unreadable[column].update(block.lines[at] for at in odd)
            for index, codes in groups.items():
                known = {cell: self.codes.get(header_key(cell), 0) for cell in set(block.columns[index])}
                codes += map(known.__getitem__, block.columns[index])
            for index in body.wells[:1]:
                names += (self.names.setdefault(cell, len(self.names)) for cell in block.columns[index])
        self.lines, self.name_codes = np.array(lines, dtype=int), np.array(names, dtype=int)
        self.figures = {column: np.concatenate(parts) for column, parts in figures.items()}
        self.groups = [np.array(codes) for codes in groups.values() if any(codes)]

    def check_column(self, total: Column, measure: str) -> dict[int, str]:
        """Return the rows that do not add up across, or refuse if most do not."""
        parts = [c for spread in self.layout.spreads if measure in spread for c in spread[measure].columns]
        if not parts or not all(column in self.forms for column in parts):
            return {}
        figures = self.figures[total]
        given = ~np.isnan(figures)
        is_dated_across = "date" not in self.layout.sources

        def holding(choice: list[Column]) -> Mask:
            own = [self.figures[column] for column in choice]
            holds = rows_adding_up(figures, own, is_dated_across)
            if is_dated_across and self.rates:
                holds |= _is_volume_of(figures, np.nansum(own, axis=0))
            return holds

        choice = max(self._possible_parts(total, parts), key=lambda choice: holding(choice).sum())
        unread = set().union(*(self.unreadable[column] for column in choice))
        given &= ~np.isin(self.lines, list(unread))  # such a row is rejected for that cell
        sums = np.nansum([self.figures[column] for column in choice], axis=0)
        message = _("“%(total)s” is %(figure)s, but %(columns)s add up to %(sum)s.")
        wrong = {
            int(self.lines[at]): message
            % {"total": total, "figure": _shown(figures[at]), "columns": first_of(choice, 6), "sum": _shown(sums[at])}
            for at in np.flatnonzero(given & ~holding(choice))
        }
        if 2 * len(wrong) < given.sum() or not wrong:
            return wrong
        if not is_plain_total(total.name, self.layout.grid):
            return {}
        line, reason = next(iter(wrong.items()))
        raise self._refusal(line, reason)

    def _possible_parts(self, total: Column, parts: list[Column]) -> list[list[Column]]:
        """All the columns, with or without those that were left out, or the ones that it stands beside."""
        edges = [-1, *sorted(column.index for column in self.layout.totals), len(self.layout.grid.columns)]
        sides = [pair for pair in pairwise(edges) if total.index in pair] if len(self.layout.totals) > 1 else []
        beside = [[column for column in parts if left < column.index < right] for left, right in sides]
        grouped = [column for column in parts if column.group == total.group]
        left_out = list(self.layout.left_out - self.layout.totals.keys())
        choices = [parts, *beside, grouped]
        choices += [[*choice, *more] for choice in choices for more in (left_out, *([c] for c in left_out))]
        return [choice for choice in choices if choice]

    def check_rows(self, totals: list[TotalRow], likely: set[str]) -> set[int]:
        """Return the lines of subtotals that bear no such label, or refuse if a total does not add up."""
        records = self._records()
        kept = records & ~self._sums_of_others(records, likely, is_strict=True)
        if failed := self._failures(totals, kept):
            # The totals may show that no row is a subtotal after all, or that others are.
            for suspects in (set(), likely, outsiders(self.names), set(self.names)):
                other = records & ~self._sums_of_others(records, suspects)
                if (other != kept).any() and not self._failures(totals, other):
                    return set(self.lines[records & ~other].tolist())
            for row, reason in failed:
                if is_plain_total(row.label, self.layout.grid):
                    raise self._refusal(row.line, reason)
        return set(self.lines[records & ~kept].tolist())

    def _figure(self, row: TotalRow, column: Column) -> float:
        return float(figures_of([row.cells[column.index]], self.forms[column])[0])

    def _records(self) -> Mask:
        return ~np.isin(self.lines, [row.line for row in self.body.unlabelled])

    def unlabelled_totals(self) -> set[int]:
        """The lines of the rows of figures alone that add up. The others are bad rows."""
        rows = [row for row in self.body.unlabelled if any(self._figure(row, column) > 0 for column in self.forms)]
        if not rows or any(self.unreadable.values()):
            return set()
        failed = self._failures(rows, self._records(), may_be_mean=False)
        return {row.line for row in rows} - {row.line for row, _reason in failed}

    def count_of_parts(self, row: TotalRow, left_out: set[int]) -> int:
        """Of how many records it is the sum in most of its figures: all those above it, or those since a gap."""
        above = self._records() & (self.lines < row.line) & ~np.isin(self.lines, list(left_out))
        starts = np.searchsorted(self.lines[above], [0, *self.body.breaks])
        counts = []
        for column in self.forms:
            if (total := self._figure(row, column)) and not np.isnan(total):
                values = np.nan_to_num(self.figures[column][above])
                sums, nonzero = (np.append(v[::-1].cumsum()[::-1], 0)[starts] for v in (values, values != 0))
                margins = np.minimum(slack(total, nonzero, last_place(values)), _CLOSE * abs(total))
                counts.append(int(nonzero[np.abs(total - sums) <= margins].max(initial=0)))
        return max(counts) if 2 * np.count_nonzero(counts) > len(counts) else 0

    def counts_in(self, totals: list[TotalRow], left_out: set[int]) -> bool:
        """Whether there are such totals, and they count every other row as a record."""
        return bool(totals) and not self._failures(totals, self._records() & ~np.isin(self.lines, list(left_out)))

    def sums_among(self, rows: list[TotalRow]) -> set[int]:
        """The lines of those that are, in some column, the sum of a group or of any rows just above or below."""
        found: set[int] = set()
        for column in self.forms if rows else ():
            values = np.nan_to_num(self.figures[column])
            running, place = np.append(0, values.cumsum()), last_place(values)
            for row in rows:
                if (total := self._figure(row, column)) and not np.isnan(total):
                    at = int(np.searchsorted(self.lines, row.line))
                    near = running[max(at - _MOST_PARTS, 0) : at + _MOST_PARTS]
                    own = [self.codes[text] for text in _groups_of(row) if text in self.codes]
                    grouped = [values[group == code].sum() for group in self.groups for code in own]
                    sums = np.abs([*(near - running[at]), running[at], running[-1], *grouped])
                    margin = min(slack(total, len(values), place), _CLOSE * abs(total))
                    found |= {row.line} if (np.abs(sums - abs(total)) <= margin).any() else set()
        return found

    def _failures(self, totals: list[TotalRow], kept: Mask, may_be_mean: bool = True) -> list[tuple[TotalRow, str]]:
        failed = []
        breaks = [0, *self.body.breaks, *(row.line for row in totals), np.iinfo(int).max]
        edges = np.unique(np.searchsorted(self.lines, breaks))
        for column in self.forms if totals else ():
            if self.unreadable[column]:
                continue  # its row is rejected, and the rest cannot be checked without it
            figures = np.where(kept, self.figures[column], np.nan)
            values, place = np.nan_to_num(figures), last_place(figures)
            weights = np.array([values, ~np.isnan(figures), values != 0], dtype=float)
            running = np.concatenate([np.zeros((3, 1)), weights.cumsum(axis=1)], axis=1)
            grouped = [np.array([np.bincount(g, w, len(self.codes) + 1) for w in weights]) for g in self.groups]
            for row in totals:
                if np.isnan(total := self._figure(row, column)):
                    continue
                at = np.searchsorted(self.lines, row.line)
                runs = (running[:, edges] - running[:, [at]]) * np.where(edges < at, -1, 1)
                own = [self.codes[text] for text in _groups_of(row) if text in self.codes]
                sums, counts, nonzero = np.hstack([runs, running[:, -1:], *(sums[:, own] for sums in grouped)])
                is_sum = np.abs(total - sums) <= slack(total, nonzero, place)
                is_mean = [may_be_mean & (np.abs(total * n - sums) <= 0.01 * np.abs(sums)) for n in (counts, nonzero)]
                is_volume = (column in self.rates) & _is_volume_of(total, sums)
                if not ((is_sum | is_mean[0] | is_mean[1] | is_volume) & ((counts > 0) | (total == 0))).any():
                    above = running[0, at] - running[0, edges[edges < at][-1]] if at else running[0, -1]
                    message = _("The total of “%(column)s” is %(figure)s, but its rows add up to %(sum)s.")
                    failed.append((row, message % {"column": column, "figure": _shown(total), "sum": _shown(above)}))
        return failed

    def _sums_of_others(self, kept: Mask, suspects: set[str], is_strict: bool = False) -> Mask:
        """The rows of each suspected name that is, wherever it stands, the sum of some rows just above or below."""
        found = np.zeros(len(kept), dtype=bool)
        if not suspects or not len(self.name_codes):
            return found
        figures = np.abs(np.nan_to_num([self.figures[column] for column in self.forms]))
        margin = len(self.forms) * 3 * last_place(figures)
        sections = np.searchsorted(self.body.breaks, self.lines)
        names = {self.names[name]: name for name in suspects if name in self.names}
        for _level in ("stations", "fields"):
            sizes = np.where(kept & ~found, figures.sum(axis=0), 0)
            rows = Rows(sizes, self.name_codes, sections).with_figures()
            found |= np.isin(self.name_codes, subtotal_names(rows, names, margin, is_strict))
        return found

    def _refusal(self, line: int, reason: str) -> ImportRefused:
        message = _("The file's own totals do not add up. Row %(line)d: %(reason)s")
        return ImportRefused(advice.TOTALS.after(message, line=line, reason=reason))


def _is_volume_of(total: Figures | float, rates: Figures) -> Mask:
    """Months of daily rates may be totalled as a volume."""
    return (28 * rates <= total) & (total <= 31 * rates)


def _groups_of(row: TotalRow) -> set[str]:
    """What the rows of a total may have in common: a cell of its own, or the rest of its label."""
    return {header_key(text) for text in (*row.cells, TOTAL.sub("", row.label)) if text != row.label} - {""}


def _may_be_figure(cell: str) -> bool:
    """A mistyped figure or an error, rather than a word that a spreadsheet's sum would pass over."""
    return cell.strip().casefold() not in MISSING_VALUE and (cell.startswith("#") or any(map(str.isdigit, cell)))


def _shown(figure: float) -> str:
    return f"{tidy(float(figure)):.12g}"
