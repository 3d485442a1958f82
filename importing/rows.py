"""Reading the tables of one file as batches of records."""

from collections.abc import Iterator

from core.models import SiteSettings
from domains.units import Quantity
from importing.batch import Batch
from importing.blanks import with_records
from importing.body import Body
from importing.cells import missing_words
from importing.figures import FigureReader
from importing.grid import Column
from importing.kinds import ImportKind
from importing.layout import Layout
from importing.readers import NumberReader
from importing.records import Record, RecordMaker
from importing.report import Findings
from importing.survey import Survey, naming_the_sheet
from importing.totals import check_labels, check_totals


class FileReader:
    def __init__(
        self, layouts: list[Layout], kind: ImportKind, site: SiteSettings, findings: Findings, has_other_days: bool
    ) -> None:
        self.layouts, self.kind, self.findings = layouts, kind, findings
        self.survey = Survey(layouts, kind, findings.tables)
        self.rows_done = 0
        self.records: list[list[Record]] = []  # of each table
        for layout in layouts:
            with naming_the_sheet(layout):
                self.records.append(RecordMaker(layout, self.survey, site, findings, has_other_days).records())

    def batches(self, number: int, table: int) -> Iterator[Batch]:
        """Read the file's table of this number, which is the import's `table`."""
        layout, records = self.layouts[number], self.records[number]
        with naming_the_sheet(layout):
            verdict = check_labels(self.survey.footers[number], self.kind, self._figures(number))
            check_totals(
                self.survey.bodies[number], self.kind, self._addable(number), self.survey.names[number], verdict
            )
            no_value = missing_words(layout.options.null, is_text=False)
            body = Body(layout, self.kind, verdict.subtotals, verdict.no_totals)
            layout.passed_over = body.breaks
            for block in body.blocks(self.findings, table):
                self.rows_done += len(block.lines)
                for place, record in enumerate(records):
                    own = with_records(block, record, self.kind, no_value) if record.cells else block
                    if own.lines:
                        batch = record.read(own, Batch(self.findings, table, own.lines, record=place))
                        for position, line in enumerate(own.lines) if verdict.unbalanced else ():
                            if line in verdict.unbalanced:
                                batch.reject(position, verdict.unbalanced[line])
                        yield batch

    def _figures(self, number: int) -> list[NumberReader]:
        readers = (reader for record in self.records[number] for reader in record.readers)
        parts = (part for reader in readers if isinstance(reader, FigureReader) for part in reader.parts)
        return [part for part in parts if isinstance(part.part, Column)]

    def _addable(self, number: int) -> list[NumberReader]:
        """The readers of the columns of which a total can only be the sum."""
        addable = []
        layout = self.layouts[number]
        currencies = {c for s in [layout.sources.get(self.kind.currency_field)] if s for c in s.columns}
        is_mixed = any(len(set(layout.grid.sample_of(column))) > 1 for column in currencies)
        for reader in (reader for record in self.records[number] for reader in record.readers):
            field = reader.field
            is_uptime = field.quantity == Quantity.DURATION and len(self.kind.measures) > 1
            for part in reader.parts if isinstance(reader, FigureReader) and field.adds and not is_uptime else ():
                has_currencies = field.is_money and (is_mixed or len(self.survey.of(part.part).labels) > 1)
                if isinstance(part.part, Column) and not has_currencies:
                    addable.append(part)
        return addable
