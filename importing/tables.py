"""Choosing the sheets of a file to read, and laying each out."""

from dataclasses import replace

from django.utils.translation import gettext as _

from core.phrases import first_of
from importing import advice, rejects, wide
from importing.continuing import Relation, is_named_for_other_figures, relation
from importing.files import File
from importing.grid import find_grid
from importing.headers import Matcher, header_key
from importing.kinds import ImportKind
from importing.layout import Layout
from importing.matching import match_columns
from importing.opening import open_sheets
from importing.options import Options
from importing.report import ImportRefused
from importing.sheets import Sheet
from importing.title_dates import complete_day_numbers, date_from_title, is_of_months


def choose_tables(file: File, kind: ImportKind, options: Options) -> tuple[list[Layout], list[Sheet]]:
    """Return the tables to read, and the sheets left out. A table that cannot be read yet has obstacles."""
    sheets, candidates = sheets_to_try(file, options)
    matcher = Matcher(kind)
    if len(sheets) == 1 and (parts := rejects.parts_of(sheets[0], options)):
        return [replace(_lay_out(sheet, kind, matcher, own), is_of_rejects=True) for sheet, own in parts], []
    are_named = options.sheet and sheets[0].name
    layouts = [_lay_out(sheet, kind, matcher, options, len(sheets) > 1) for sheet in candidates]
    chosen = layouts if are_named else _one_table(layouts, kind, matcher)
    others = [sheet for sheet in sheets if all(sheet is not layout.grid.sheet for layout in chosen)]
    return chosen, [sheet for sheet in others if are_named or any(map(any, sheet.head))]


def sheets_to_try(file: File, options: Options) -> tuple[list[Sheet], list[Sheet]]:
    """All the sheets of a file, and those that are named, or else may hold a table."""
    sheets = open_sheets(file, options.encoding)
    named = _named(sheets, options.sheet, file) if options.sheet and sheets and sheets[0].name else []
    filled = [sheet for sheet in named or sheets if any(map(any, sheet.head))]
    if not filled:
        raise ImportRefused(_("%(file)s is empty.") % {"file": first_of(named) or file.name})
    return sheets, named or [sheet for sheet in filled if not sheet.is_hidden] or filled


def _named(sheets: list[Sheet], names: list[str], file: File) -> list[Sheet]:
    by_name = {sheet.name.strip().casefold(): sheet for sheet in sheets}
    for name in names:
        if name.strip().casefold() not in by_name:
            message = _("%(file)s has no sheet “%(name)s”. Its sheets are: %(sheets)s.")
            others = first_of((sheet.name for sheet in sheets), 40)
            raise ImportRefused(message % {"file": file.name, "name": name, "sheets": others})
    return [by_name[key] for key in dict.fromkeys(name.strip().casefold() for name in names)]


def _one_table(layouts: list[Layout], kind: ImportKind, matcher: Matcher) -> list[Layout]:
    """The sheet that fits best, and those that plainly continue it."""
    layouts = [layout for layout in layouts if not is_named_for_other_figures(layout, kind)] or layouts
    best = max(layouts, key=_fit)
    related = [(layout, relation(layout, best, kind, matcher)) for layout in layouts]
    best.unclear_sheets = [layout.grid.sheet.name for layout, how in related if how == Relation.UNCLEAR]
    return [layout for layout, how in related if how == Relation.CONTINUES]


def _fit(layout: Layout) -> tuple[int, ...]:
    # A month's summary beside its days repeats their figures.
    has_rows = bool(layout.grid.sample)
    return (
        not layout.holds_other_figures,
        not layout.problems,
        has_rows,
        not is_of_months(layout),
        len(layout.first_record),
    )


def _lay_out(
    sheet: Sheet, kind: ImportKind, matcher: Matcher, options: Options, is_one_of_many: bool = False
) -> Layout:
    layout = match_columns(find_grid(sheet, matcher, options.map.values()), kind, matcher, options)
    if _is_transposed(layout, matcher):
        message = _("The names of the fields run down the first column. Transpose it, so that each row is one record.")
        layout.problems, layout.rivals = [message], {}
        return layout
    if kind.is_periodic and "date" in layout.sources:
        complete_day_numbers(layout)
    if kind.name_field:
        wide.spread_columns(layout, kind, matcher)
    if kind.is_periodic and "date" not in layout.first_record and "date" not in options.map and not layout.problems:
        date_from_title(layout, is_one_of_many)
    if not (layout.problems or layout.undecided):
        layout.problems = _lacking(layout, kind)
    return layout


def _is_transposed(layout: Layout, matcher: Matcher) -> bool:
    grid = layout.grid
    rows = [row for row in grid.sheet.head[max(grid.start - 1, 0) :] if row]
    mapped = {header_key(text): name for name, text in layout.options.map.items() if text}
    down = {mapped.get(header_key(row[0])) or matcher.field_of(row[0]) for row in rows} - {""}
    return len(down) > max(2, len(layout.used))


def _lacking(layout: Layout, kind: ImportKind) -> list[str]:
    has = layout.first_record
    makes_ids = kind.id_field and kind.id_field not in has
    # A file with ids may correct a few fields of stored rows, so only its key is needed.
    needed = [name for name in kind.required if name != kind.id_field and (makes_ids or name in kind.key)]
    lacking = [name for name in needed if name not in has]
    if (either := kind.rules.get("either")) and not has.keys() & set(either):
        lacking.append(either[0])
    names = first_of((column.name for column in layout.grid.columns if column.name), 40)
    columns = _("The columns are: %(columns)s.") % {"columns": names}
    if lacking:
        message = advice.COLUMN_OR_VALUE.after(
            _("No column holds %(fields)s."), fields=first_of(lacking), field=lacking[0]
        )
        return [f"{message} {columns}"]
    is_bare = kind.name_field and has.keys() <= {*kind.key, "uwi"}
    if is_bare or (makes_ids and len(layout.used) < 2 and all(source.is_guess for source in has.values())):
        message = advice.COLUMNS.after(_("Too few columns are known as %(kind)s."), kind=kind.label)
        return [" ".join([message, *layout.notes, columns])]
    return []
