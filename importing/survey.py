"""A first pass over the tables of one file: how each column is written, and what else only the whole file shows."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from importing.body import Body
from importing.cells import missing_words
from importing.dates import DateSurvey, is_date
from importing.fit import most
from importing.footers import Footers
from importing.grid import Column
from importing.kinds import ImportKind
from importing.layout import Layout
from importing.numbers import NumberSurvey
from importing.readers import joined
from importing.report import Findings, ImportRefused


class Survey:
    def __init__(self, layouts: list[Layout], kind: ImportKind, tables: list[str]) -> None:
        self.kind = kind
        # By header, so that the sheets of a workbook speak for each other.
        self.numbers: dict[str, NumberSurvey] = defaultdict(NumberSurvey)
        self.dates: dict[str, DateSurvey] = defaultdict(DateSurvey)
        self.well_ids: set[tuple[str, str]] = set()  # each name with each id that stands beside it
        self.bodies = [Body(layout, kind) for layout in layouts]
        self.names: list[set[str]] = []  # of each table
        self.footers: list[Footers] = []  # likewise
        self.hours_on: set[str] = set()
        self.row_count = 0
        for body in self.bodies:
            with naming_the_sheet(body.layout):
                self._see(body, Findings(tables))

    def of(self, part: Column | str) -> NumberSurvey:
        return self.numbers[part if isinstance(part, str) else f"{part.group} {part.name or part.letters}"]

    def _see(self, body: Body, findings: Findings) -> None:
        layout, by_name = body.layout, self.kind.by_name
        no_text, no_value = (missing_words(layout.options.null, is_text) for is_text in (True, False))
        sources = {(by_name[name], source) for record in layout.records for name, source in record.items()}
        # A column that is not imported may still show whether the day comes first.
        other_dates = [column for column in layout.unused if most(layout.grid.sample_of(column), _is_written_date)]
        names: set[str] = set()
        self.names.append(names)
        self.footers.append(footers := Footers(body))
        for block in body.blocks(findings, 0):
            self.row_count += len(block.lines)
            footers.see(block)
            for field, source in sources:
                if field.is_time:
                    self.dates[field.name].see(joined(block, source, field, no_value))
                for part in source.parts if field.is_number else ():
                    self.of(part).see(block.cells(part), no_value)
                    if field.shipped_name == "hours_on":
                        self.hours_on.update(block.cells(part))
            for column in other_dates:
                self.dates[f"${column.letters}"].see(block.cells(column))
            for index in body.wells[:1]:
                names.update(block.columns[index])
            if {"well_id", "uwi"} <= layout.sources.keys():
                pair = (joined(block, layout.sources[name], by_name[name], no_text) for name in ("well_id", "uwi"))
                self.well_ids.update(zip(*pair, strict=True))


def _is_written_date(cell: str) -> bool:
    return ("/" in cell or "-" in cell) and is_date(cell)


@contextmanager
def naming_the_sheet(layout: Layout) -> Iterator[None]:
    try:
        yield
    except ImportRefused as refusal:
        is_named = str(refusal).startswith(layout.grid.sheet.file.name)
        raise ImportRefused(str(refusal) if is_named else f"{layout.grid.sheet}: {refusal}") from None
