"""Sheets that are far larger than what they say."""

import io

import openpyxl
import pytest
from openpyxl.styles import Font

from rag.extraction import limits, workbook
from rag.extraction.blocks import Unreadable, text_of

pytestmark = pytest.mark.any_database


def saved(rows, formatted=0):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for number in range(1, formatted + 1):
        book.active.cell(number, 5).font = Font(italic=True)
    for number, row in rows.items():
        for column, value in enumerate(row, 1):
            book.active.cell(number, column, value)
    book.save(content)
    return content.getvalue()


def lines(content):
    return [text_of(block.words) for page in workbook.read(content, print) for block in page.blocks]


def test_empty_formatted_rows_never_reach_the_parser(monkeypatch):
    rows = {1: ["Pump", "Hours", "Starts"], 2: ["P-1", 40, 3], 900: ["Checked by the night shift"]}
    expected, parsed, parse_row = lines(saved(rows)), [], workbook.WorkSheetParser.parse_row
    monkeypatch.setattr(workbook.WorkSheetParser, "parse_row", lambda *args: parsed.append(1) or parse_row(*args))
    assert lines(saved(rows, formatted=1000)) == expected
    assert "Pump: P-1; Hours: 40; Starts: 3" in expected
    assert len(parsed) == len(rows)


def test_a_sheet_is_read_up_to_the_limit_of_columns_and_refused_past_it():
    def sheet(width):
        return saved({1: [f"Gauge {n}" for n in range(width)], 2: range(width)})

    assert lines(sheet(limits.MOST_COLUMNS))[-1].endswith("Gauge 999: 999")
    with pytest.raises(Unreadable, match="more than 1000 filled columns"):
        lines(sheet(limits.MOST_COLUMNS + 1))
