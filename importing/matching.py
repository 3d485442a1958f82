"""Matching a table's columns to fields: by the options first, and then by their headers."""

import re
from collections import defaultdict

from django.utils.translation import gettext as _

from core.phrases import first_of
from domains.catalog import Kind
from importing.dates import is_clock, is_date, is_day
from importing.fit import (
    holds_codes,
    is_in_other_unit,
    is_plausible,
    is_something_else,
    may_have_title,
    most,
    takes_titles,
    title_of,
    without_code_word,
)
from importing.grid import Column, Grid
from importing.gross import drop_needless
from importing.headers import Matcher, header_key
from importing.kinds import ImportField, ImportKind
from importing.layout import DATE_PARTS, Layout, Source, is_day_number
from importing.options import Options
from importing.own_columns import match_own

Ranked = list[tuple[tuple[bool, int], Column]]  # lower is better


def match_columns(grid: Grid, kind: ImportKind, matcher: Matcher, options: Options) -> Layout:
    layout = Layout(grid, {name: Source((text,)) for name, text in options.set.items()}, options)
    for name, text in options.map.items():
        if text and name in kind.by_name and (columns := _mapped(layout, name, text)):
            layout.sources[name] = Source(tuple(columns))
    layout.left_out = {c for name in options.map if name not in kind.by_name for c in grid.named(name)}
    free = [column for column in layout.unused if column not in layout.left_out]
    shipped = [field for field in kind.fields if not field.own]
    candidates = _candidates(layout, free if shipped else [], kind, matcher)
    for target in shipped:
        if target.name not in options.map and target.name not in options.set:
            ranked = sorted(candidates[target.name], key=lambda candidate: candidate[0])
            if parts := _choose(layout, target, ranked, free, kind):
                layout.sources[target.name] = Source(tuple(parts), is_guess=True)
    if kind.rules.get("gross"):
        drop_needless(layout)
    if "uwi" in kind.by_name:
        _pair_well_with_id(layout, [column for _rank, column in candidates["well_id"]])
    match_own(layout, kind)
    return layout


def _pair_well_with_id(layout: Layout, candidates: list[Column]) -> None:
    """An id names the well where nothing else does, and a code that yielded to the name is its id."""
    sources, settled = layout.sources, {*layout.sources, *layout.options.map}
    if "well_id" not in settled and "uwi" in sources:
        sources["well_id"] = sources["uwi"]
    codes = [column for column in candidates if column in layout.unused and holds_codes(layout.grid, column)]
    if "uwi" not in settled and len(codes) == 1:
        sources["uwi"] = Source((codes[0],), is_guess=True)


def _candidates(layout: Layout, free: list[Column], kind: ImportKind, matcher: Matcher) -> dict[str, Ranked]:
    grid = layout.grid
    candidates: dict[str, Ranked] = defaultdict(list)
    titles: dict[Column, tuple[str, int]] = {}
    spelt_out: set[Column] = set()
    for column in free:
        found = matcher.match(column.name) or matcher.match(without_code_word(column.name))
        if found and may_have_title(grid, column, kind.by_name[found[0]]) and (title := title_of(grid, column, free)):
            titles[title] = found
            spelt_out.add(column)
    for column in free:
        grouped = matcher.match(f"{column.group} {column.header}") if column.group else None
        found = titles.get(column) or grouped or matcher.match(column.name) or matcher.match(column.header)
        if not found or not is_plausible(grid, column, kind, target := kind.by_name[found[0]]):
            continue
        if is_something_else(grid, column, kind, target):
            message = _("“%(column)s” is left out, as it seems to be something other than %(field)s.")
            layout.notes.append(message % {"column": f"{column.group} {column.name}".strip(), "field": target.name})
        elif not is_in_other_unit(grid, column, target, column.header):
            is_code = column in spelt_out or (takes_titles(target) and holds_codes(grid, column))
            candidates[target.name].append(((is_code, found[1]), column))
        elif not column.group:
            message = _("“%(column)s” is left out, as its unit is not one of %(field)s.")
            layout.notes.append(message % {"column": column.header, "field": target.name})
    return candidates


def _choose(layout: Layout, target: ImportField, ranked: Ranked, free: list[Column], kind: ImportKind) -> list[Column]:
    columns = [column for _rank, column in ranked]
    if target.kind == Kind.TIME and (parts := _date_and_time(layout.grid, columns, free)):
        return parts
    if target.name == "date" and kind.is_periodic and (parts := _year_month_day(layout.grid, free, columns)):
        return parts
    best = [column for rank, column in ranked if rank == ranked[0][0]]
    if target.kind == Kind.TEXT and not target.max_length:
        return best
    if len(best) > 1:
        layout.rivals[target.name] = best
    return best[:1]


def _mapped(layout: Layout, name: str, text: str) -> list[Column]:
    grid = layout.grid
    pieces = [text] if any(c.name == text for c in grid.columns) else _split(grid, text) or [text]
    columns = []
    for piece in pieces:
        found = grid.named(piece.strip())
        if len(found) == 1:
            columns += found
        elif found:
            message = _("Several columns are named “%(column)s”, which is to hold %(field)s. Use one of: %(columns)s.")
            others = first_of(grid.reference(column) for column in found)
            layout.problems.append(message % {"field": name, "column": piece, "columns": others})
        else:
            message = _("There is no column “%(column)s” to hold %(field)s. The columns are: %(columns)s.")
            others = first_of((column.name for column in grid.columns if column.name), 40)
            layout.problems.append(message % {"field": name, "column": piece, "columns": others})
    return columns


def _split(grid: Grid, text: str) -> list[str]:
    """Cut A+B into the names of columns, any of which may hold a plus sign itself."""
    for plus in re.finditer(r"\+", text):
        first, rest = text[: plus.start()].strip(), text[plus.end() :].strip()
        if grid.named(first):
            return [first, *(_split(grid, rest) or [rest])]
    return []


def _date_and_time(grid: Grid, matched: list[Column], free: list[Column]) -> list[Column]:
    """Pair a column of times of day with its column of dates."""
    clocks = [column for column in matched if most(grid.sample_of(column), is_clock)]
    if not clocks:
        return []
    plain = [column for column in free if header_key(column.name) in DATE_PARTS["day"]]
    dates = [c for c in [*matched, *plain] if c not in clocks and most(grid.sample_of(c), is_date)]
    return [dates[0], clocks[0]] if dates else []


def _year_month_day(grid: Grid, free: list[Column], matched: list[Column]) -> list[Column]:
    if days := [column for column in matched if most(grid.sample_of(column), is_day)]:
        return days if len(days) == 1 else []
    year, month, day = (next((c for c in free if header_key(c.name) in DATE_PARTS[p]), None) for p in DATE_PARTS)
    day = day if day and most(grid.sample_of(day), is_day_number) else None
    if month and most(grid.sample_of(month), is_date):
        return [day, month] if day else []
    return [year, month, *filter(None, [day])] if year and month else []
