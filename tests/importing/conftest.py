from datetime import UTC, datetime

import pytest
from openpyxl import Workbook

from core.access import operator
from domains.models import Production
from domains.units import find_unit
from importing.options import Options
from importing.report import ImportRefused
from importing.run import import_files


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def counts(report):
    """The counts that are not zero, which must add up to the rows read."""
    found = {name: getattr(report, name) for name in ("created", "updated", "unchanged", "merged", "rejected")}
    assert sum(found.values()) == report.read
    return {name: count for name, count in found.items() if count}


def produced(measure="oil", unit="bbl"):
    """Each stored production row as (date, well): its figure."""
    rows = Production.objects.values_list("date", "grain", "well__name", f"{measure}_sm3")
    return {
        (f"{day:%Y-%m}" if grain == "month" else str(day), well): value and round(value / find_unit(unit).factor, 6)
        for day, grain, well, value in rows
    }


def save_workbook(path, sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.fixture
def file_of(tmp_path):
    """Text or bytes make a CSV file, and a dict of sheets a workbook."""

    def make(content, name=""):
        if isinstance(content, dict):
            return save_workbook(tmp_path / (name or "book.xlsx"), content)
        path = tmp_path / (name or "table.csv")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return make


@pytest.fixture
def load(db, file_of):
    def run(kind, content, dry_run=False, **options):
        paths = content if isinstance(content, list) else [file_of(content)]
        return import_files(kind, paths, Options(**options), operator(), dry_run=dry_run)

    return run


@pytest.fixture
def refused(load):
    """Return the message with which an import is refused."""

    def run(*args, **options):
        with pytest.raises(ImportRefused) as refusal:
            load(*args, **options)
        return str(refusal.value)

    return run
