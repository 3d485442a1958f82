"""The file of rejected rows: each as it was, with its row number and the reason, ready to mend and import."""

import csv
import io
from itertools import groupby

from domains.importing.cells import guarded
from domains.importing.layout import Layout
from domains.importing.numbers import split_number
from domains.importing.report import Findings

ADDED_COLUMNS = ("source_table", "source_row", "rejected_because")  # in any language, so that an import skips them


def rejects_csv(layouts: list[Layout], findings: Findings) -> bytes:
    text = io.StringIO()
    # The delimiter is part of how the numbers are read.
    writer = csv.writer(text, delimiter=layouts[min(findings.bad)[0]].grid.sheet.delimiter or ",")
    written: list[str] = []
    for table, rows in groupby(sorted(findings.bad), lambda row: row[0]):
        grid, lines = layouts[table].grid, {line for _table, line in rows}
        header = [*ADDED_COLUMNS, *(c.header for c in grid.columns)]
        if header != written:
            writer.writerow(map(guarded, written := header))
        for line, row in enumerate(grid.sheet.rows(), 1):
            if line in lines:
                cells = [findings.tables[table], str(line), findings.bad[table, line], *row]
                writer.writerow(cell if _is_plain_number(cell) else guarded(cell) for cell in cells)
    return text.getvalue().encode("utf-8-sig")


def _is_plain_number(cell: str) -> bool:
    written = split_number(cell)
    return (written is not None and not written.label) or cell.strip("- ") == ""
