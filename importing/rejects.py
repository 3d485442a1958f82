"""The file of rejected rows, which stands alone: once mended, it imports with no option and means what they meant.

Whatever a title, a sheet's name, a wide table's header or an option said of a record is written in its row. Headers
name their units. Dates and numbers that could be read are written so that they can be read in only one way.
"""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _
from pydantic import ValidationError

from domains.keys import name_key
from domains.numerals import split_number
from importing.cells import DITTO, guarded, unguarded
from importing.headers import header_key, split_unit
from importing.kinds import ImportKind
from importing.layout import Layout
from importing.options import Options
from importing.report import Findings, ImportRefused
from importing.restating import Restater
from importing.sheets import Row, Sheet

if TYPE_CHECKING:
    from importing.records import Record

# In any language, so that an import knows them.
ADDED_COLUMNS = ["source_table", "source_row", "rejected_because"]
READ_WITH = "read_with"  # the options that a mended cell may need, as JSON
UNUSED = "unused: "  # before a header, so that a column that was not read is not read now
_MOST_PARTS = 1000


@dataclass
class _Rejected:
    place: list[str]
    cells: dict[str, str]  # by header
    fields: dict[str, str]  # each field's header
    options: dict[str, Any]
    unread: set[str]  # the fields whose cells are blank or bad
    surplus: Row  # cells beyond the header


def rejects_csv(layouts: list[Layout], records: list[list["Record"]], kind: ImportKind, findings: Findings) -> bytes:
    restaters = [[Restater(record) for record in own] for own in records]
    tables = sorted({table for table, _line in findings.bad})
    found = [row for table in tables for row in _rejected(layouts[table], restaters[table], table, findings)]
    found += _added_to_them(found, layouts, restaters, kind, findings)
    headers = list(dict.fromkeys(header for row in found for header in row.cells))
    fields = {header: name for row in found for name, header in row.fields.items()}
    for row in found:
        if len(row.fields) < len(fields):  # a blank under another table's header must clear nothing
            row.options["map"] = dict.fromkeys(fields.values(), "") | row.fields
    added = [*ADDED_COLUMNS, *[READ_WITH] * any(row.options for row in found)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=layouts[tables[0]].grid.sheet.delimiter or ",")
    writer.writerow(map(guarded, [*added, *headers]))
    for row in found:
        place = [*row.place, json.dumps(row.options, ensure_ascii=False)][: len(added)]
        cells = [*place, *(row.cells.get(header, "") for header in headers), *row.surplus]
        writer.writerow(cell if _is_plain_number(cell) or DITTO.fullmatch(cell) else guarded(cell) for cell in cells)
    return text.getvalue().encode("utf-8-sig")


def _rows_of(layout: Layout) -> Iterator[tuple[int, Row]]:
    grid = layout.grid
    for line, row in enumerate(islice(grid.sheet.rows(), grid.start, None), grid.start + 1):
        yield line, row + [""] * (len(grid.columns) - len(row))


def _rejected(layout: Layout, restaters: list[Restater], table: int, findings: Findings) -> Iterator[_Rejected]:
    for line, row in _rows_of(layout):
        reasons = findings.records.get((table, line), {})
        for number, restater in enumerate(restaters) if reasons else ():
            if reason := reasons.get(number) or (restater.is_in(row) and reasons.get(None)):
                yield _restated(layout, restater, row, [findings.tables[table], str(line), reason])


def _restated(layout: Layout, restater: Restater, row: Row, place: list[str]) -> _Rejected:
    columns = restater.columns(row)
    own = {*ADDED_COLUMNS, READ_WITH} if layout.is_of_rejects else ()
    unused = [] if layout.spreads else [column for column in layout.unused if column.name not in own]
    cells = [(c.position, c.header, c.text) for c in columns]
    cells += [
        (c.index, UNUSED + layout.grid.reference(c).removeprefix(UNUSED), unguarded(row[c.index])) for c in unused
    ]
    options = restater.options()
    if layout.options.on_duplicate != "error":
        options["on_duplicate"] = layout.options.on_duplicate
    surplus = row[len(layout.grid.columns) :]
    return _Rejected(
        place,
        {header: text for _position, header, text in sorted(cells, key=lambda cell: cell[0])},
        {column.field: column.header for column in columns if column.field},
        options,
        {column.field for column in columns if not column.is_read},
        surplus if any(surplus) else [],
    )


def _added_to_them(
    rejected: list[_Rejected],
    layouts: list[Layout],
    restaters: list[list[Restater]],
    kind: ImportKind,
    findings: Findings,
) -> list[_Rejected]:
    """Where rows are added up, a mended row needs the others of its key, or it would replace their sum."""
    names = [name for name in kind.key if name in kind.required]
    keys: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)  # by the fields of the key that could be read
    for row in rejected:
        if row.options.get("on_duplicate") == "sum" and row.fields.keys() >= set(names):
            sound = tuple(name for name in names if name not in row.unread)
            keys[sound].add(_key(row, sound))
    found = []
    reason = _("It is sound, and is here as it may be added to a rejected row.")
    for table, layout in enumerate(layouts) if keys else ():
        passed = set(layout.passed_over)
        for line, cells in _rows_of(layout):
            reasons = findings.records.get((table, line), {})
            for number, restater in enumerate(restaters[table]):
                if number not in reasons and None not in reasons and restater.is_in(cells) and line not in passed:
                    row = _restated(layout, restater, cells, [findings.tables[table], str(line), reason])
                    found += [row] * any(_key(row, sound) in wanted for sound, wanted in keys.items())
    return found


def _key(row: _Rejected, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name_key(row.cells.get(row.fields.get(name, ""), "")) for name in names)


def _is_plain_number(cell: str) -> bool:
    written = split_number(cell)
    return (written is not None and not written.label) or cell.strip("- ") == ""


def parts_of(sheet: Sheet, given: Options) -> list[tuple[Sheet, Options]]:
    """If this is a file of rejected rows, its rows that are read alike, with their options."""
    header = sheet.head[0] if sheet.head else []
    if ADDED_COLUMNS[-1] not in header:
        return []
    # The original's profile may be given again, but its columns are gone.
    present = {header_key(split_unit(name)[0]) for name in header}
    kept = {f: text for f, text in given.map.items() if header_key(f) not in present and text in header}
    given = given.model_copy(update={"map": kept})
    if READ_WITH not in header:
        return [(sheet, given)]
    at = header.index(READ_WITH)

    def options_in(row: Row) -> str:
        return "".join(row[at : at + 1]).strip()

    def part(text: str) -> Sheet:
        def rows() -> Iterator[Row]:
            return (row if not number or options_in(row) == text else [] for number, row in enumerate(sheet.rows()))

        return replace(sheet, rows=rows)

    texts = dict.fromkeys(options_in(row) for row in islice(sheet.rows(), 1, None) if any(row))
    try:
        if len(texts) > _MOST_PARTS:
            raise ValueError(len(texts))
        return [(part(text), _over(Options.model_validate_json(text or "{}"), given)) for text in texts or [""]]
    except (ValidationError, ValueError):
        message = _("%(file)s: a cell under “%(column)s” has been changed. Leave that column as it was.")
        raise ImportRefused(message % {"file": sheet.file.name, "column": READ_WITH}) from None


def _over(own: Options, given: Options) -> Options:
    """What the person says now goes before what the original was read with."""
    return Options(**own.stored() | given.stored() | {"map": own.map | given.map})
