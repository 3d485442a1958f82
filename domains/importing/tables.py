"""Choosing the sheets of a file to read, and laying each out."""

from django.utils.translation import gettext as _

from domains.catalog import split_words
from domains.importing import wide
from domains.importing.files import WORKBOOKS, File
from domains.importing.grid import find_grid
from domains.importing.headers import Matcher, header_key, words_of
from domains.importing.kinds import ImportKind
from domains.importing.layout import Layout, complete_day_numbers, date_from_title, is_of_month, match_columns
from domains.importing.options import Options
from domains.importing.report import ImportRefused, listed
from domains.importing.sheets import Sheet
from domains.importing.text_files import text_sheet
from domains.importing.workbooks import workbook_sheets


def choose_tables(file: File, kind: ImportKind, options: Options) -> tuple[list[Layout], list[Sheet]]:
    """Return the tables to read, and the sheets left out. A table that cannot be read lists its problems."""
    sheets = workbook_sheets(file) if file.suffix in WORKBOOKS else [text_sheet(file, options.encoding or "utf-8")]
    matcher = Matcher(kind)
    named = _named(sheets, options.sheet, file) if options.sheet and sheets and sheets[0].name else []
    filled = [sheet for sheet in named or sheets if any(map(any, sheet.head))]
    if not filled:
        raise ImportRefused(_("%(file)s is empty.") % {"file": listed(named) or file.name})
    candidates = named or [sheet for sheet in filled if not sheet.is_hidden] or filled
    layouts = [_lay_out(sheet, kind, matcher, options, len(sheets) > 1) for sheet in candidates]
    if named:
        return layouts, []
    layouts = [layout for layout in layouts if not _holds_other_figures(layout.grid.sheet, kind)] or layouts
    best = max(layouts, key=_fit)
    chosen = [layout for layout in layouts if layout is best or _continues(layout, best)]
    return chosen, [sheet for sheet in filled if all(sheet is not layout.grid.sheet for layout in chosen)]


def _named(sheets: list[Sheet], names: list[str], file: File) -> list[Sheet]:
    by_name = {sheet.name.strip().casefold(): sheet for sheet in sheets}
    for name in names:
        if name.strip().casefold() not in by_name:
            message = _("%(file)s has no sheet “%(name)s”. Its sheets are: %(sheets)s.")
            others = listed((sheet.name for sheet in sheets), 40)
            raise ImportRefused(message % {"file": file.name, "name": name, "sheets": others})
    return [by_name[key] for key in dict.fromkeys(name.strip().casefold() for name in names)]


def _holds_other_figures(sheet: Sheet, kind: ImportKind) -> bool:
    """A forecast has the same columns as the actuals beside it."""
    return not set(split_words(kind.rules.get("other_sheets", ""))).isdisjoint(words_of(sheet.name))


def _fit(layout: Layout) -> tuple[int, ...]:
    # A month's summary beside its days repeats their figures.
    return not layout.problems, bool(layout.grid.sample), not is_of_month(layout), len(layout.records[0])


def _continues(layout: Layout, best: Layout) -> bool:
    """Whether a sheet is more of the same table: another day or month of it, or another product."""
    if layout.problems or best.problems or bool(layout.spreads) != bool(best.spreads):
        return False
    if layout.spreads:
        return True
    own, bests = ({header_key(column.name) for column in each.used} for each in (layout, best))
    return own <= bests and 2 * len(own) > len(bests) and is_of_month(layout) == is_of_month(best)


def _lay_out(sheet: Sheet, kind: ImportKind, matcher: Matcher, options: Options, is_one_of_many: bool) -> Layout:
    layout = match_columns(find_grid(sheet, matcher, options.map.values()), kind, matcher, options)
    if _is_transposed(layout, matcher, options):
        message = _("The names of the fields run down the first column. Transpose it, so that each row is one record.")
        layout.problems = [message]
        return layout
    if kind.is_periodic and "date" in layout.sources:
        complete_day_numbers(layout)
    if kind.name_field:
        wide.spread_columns(layout, kind, matcher, options)
    if kind.is_periodic and "date" not in layout.records[0] and "date" not in options.map:
        date_from_title(layout, is_one_of_many)
    if not layout.problems:
        layout.problems = _lacking(layout, kind)
    return layout


def _is_transposed(layout: Layout, matcher: Matcher, options: Options) -> bool:
    grid = layout.grid
    rows = [row for row in grid.sheet.head[max(grid.start - 1, 0) :] if row]
    mapped = {header_key(text): name for name, text in options.map.items() if text}
    down = {mapped.get(header_key(row[0])) or matcher.field_of(row[0]) for row in rows} - {""}
    return len(down) > max(2, len(layout.used))


def _lacking(layout: Layout, kind: ImportKind) -> list[str]:
    has = layout.records[0]
    makes_ids = kind.id_field and kind.id_field not in has
    # A file with ids may correct a few fields of stored rows, so only its key is needed.
    needed = [name for name in kind.required if name != kind.id_field and (makes_ids or name in kind.key)]
    lacking = [name for name in needed if name not in has]
    if (either := kind.rules.get("either")) and not has.keys() & set(either):
        lacking.append(either[0])
    columns = listed((column.name for column in layout.grid.columns if column.name), 40)
    if lacking:
        message = _(
            "No column holds %(fields)s. Name it with --map %(field)s=COLUMN, or give it with --set. "
            "The columns are: %(columns)s."
        )
        return [message % {"fields": listed(lacking), "field": lacking[0], "columns": columns}]
    is_bare = kind.name_field and has.keys() <= set(kind.key)
    if is_bare or (makes_ids and len(layout.used) < 2 and all(source.is_guess for source in has.values())):
        message = _("Too few columns are known as %(kind)s. Name them with --map. The columns are: %(columns)s.")
        return [message % {"kind": kind.label, "columns": columns}]
    return []
