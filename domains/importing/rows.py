"""Reading the tables of one file: first a survey of how each column is written, then the records."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext as _

from core.models import SiteSettings
from domains.importing.batch import TAG_UNIT, Batch
from domains.importing.body import Block, Body
from domains.importing.cells import missing_words
from domains.importing.dates import MONTH_OR_DAY, DateSurvey, zone_in
from domains.importing.forms import Form
from domains.importing.grid import Column
from domains.importing.headers import words_of
from domains.importing.kinds import WORDS, ImportField, ImportKind
from domains.importing.layout import Layout, Source, Sources
from domains.importing.measures import Measure, measure_of
from domains.importing.numbers import NumberSurvey
from domains.importing.options import Options
from domains.importing.readers import DateReader, NumberReader, TextReader, joined
from domains.importing.report import Findings, ImportRefused
from domains.models.base import Grain, days_in_month

Reader = Callable[[Block, Batch], dict[str, Sequence[Any]]]


@dataclass
class _Record:
    """How to read one record from each row."""

    readers: list[Reader]
    cells: list[Column]  # of a wide table: a row in which these are blank holds no such record
    tag_unit: Column | str = ""


class FileReader:
    def __init__(
        self, layouts: list[Layout], kind: ImportKind, options: Options, site: SiteSettings, findings: Findings
    ) -> None:
        self.kind, self.options, self.site, self.findings = kind, options, site, findings
        self.no_text = missing_words(options.null, is_text=True)
        self.no_value = missing_words(options.null, is_text=False)
        # By header, so that the sheets of a workbook speak for each other.
        self.numbers: dict[str, NumberSurvey] = defaultdict(NumberSurvey)
        self.dates: dict[str, DateSurvey] = defaultdict(DateSurvey)
        self.row_count = self.rows_done = 0
        for layout in layouts:
            with _naming_the_sheet(layout):
                self.row_count += self._survey(layout)

    def _survey(self, layout: Layout) -> int:
        count = 0
        sources = {(self.kind.by_name[name], source) for record in layout.records for name, source in record.items()}
        for block in Body(layout, self.kind).blocks(Findings(self.findings.tables), 0):
            count += len(block.lines)
            for field, source in sources:
                if field.is_time:
                    self.dates[field.name].see(joined(block, source, field, self.no_value))
                for part in source.parts if field.is_number else ():
                    self.numbers[_survey_key(part)].see(block.cells(part), self.no_value)
        return count

    def batches(self, layout: Layout, table: int) -> Iterator[Batch]:
        with _naming_the_sheet(layout):
            yield from self._batches(layout, table)

    def _batches(self, layout: Layout, table: int) -> Iterator[Batch]:
        layout.spreads = [spread for spread in layout.spreads if self._holds_figures(spread)] or layout.spreads[:1]
        body = Body(layout, self.kind)
        records = [self._record(layout, dict(sources)) for sources in layout.records]
        for block in body.blocks(self.findings, table):
            self.rows_done += len(block.lines)
            for record in records:
                own = self._filled(block, record.cells) if record.cells else block
                if own.lines:
                    batch = Batch(self.findings, table, own.lines)
                    if record.tag_unit:
                        batch.values[TAG_UNIT] = own.cells(record.tag_unit)
                    for reader in record.readers:
                        batch.values |= reader(own, batch)
                    yield batch

    def _holds_figures(self, spread: Sources) -> bool:
        columns = [c for name, s in spread.items() for c in s.columns if self.kind.by_name[name].is_number]
        surveys = [self.numbers[_survey_key(column)] for column in columns]
        numbers, others = sum(s.numbers for s in surveys), sum(s.others for s in surveys)
        if others > numbers:
            self.findings.note(_("“%(column)s” is left out, as it holds mostly text.") % {"column": columns[0]})
        return numbers >= max(others, 1)

    def _filled(self, block: Block, cells: list[Column]) -> Block:
        columns = [block.cells(column) for column in cells]
        blank = {cell for column in columns for cell in set(column) if cell.strip().casefold() in self.no_value}
        if not blank:
            return block
        kept = [not blank.issuperset(row) for row in zip(*columns, strict=True)]
        return Block(list(compress(block.lines, kept)), block.columns, kept)

    def _record(self, layout: Layout, sources: Sources) -> _Record:
        record = _Record([], [])
        # Text, then dates, then figures: a date needs a given grain, a rate the date, and an amount the currency.
        for field in sorted((self.kind.by_name[name] for name in sources), key=lambda f: (f.is_number, f.is_time)):
            name, source = field.name, sources[field.name]
            if field.is_text:
                record.readers.append(TextReader(field, source, self.no_text))
            elif field.is_time:
                record.readers.append(self._date_reader(layout, field, source))
            elif parts := self._number_readers(layout, field, source):
                record.readers.append(partial(self._figures, field, parts))
                record.cells += source.columns if name not in layout.sources else []
                if self.kind.rules.get("wide") and field in self.kind.measures:
                    given = (source.unit_hints or [self.options.unit.get(name, "")])[0]
                    record.tag_unit = given or layout.units or ""
            else:
                layout.sources.pop(name, None)
        return record

    def _date_reader(self, layout: Layout, field: ImportField, source: Source) -> DateReader:
        survey = self.dates[field.name]
        if layout.grid.sheet.name and self.options.day_first is None and survey.looks_swapped():
            message = _(
                "In “%(column)s” the spreadsheet seems to have swapped day and month wherever it could: only days "
                "after the 12th are still text. Repair the column or, if its dates are right, say --day-first or "
                "--month-first."
            )
            raise ImportRefused(message % {"column": source})
        if survey.looks_year_first():
            message = _("“%(column)s” seems to start with a two-digit year. Write its years with four digits.")
            raise ImportRefused(message % {"column": source})
        if survey.looks_yearless():
            message = _("“%(column)s” seems to hold days with no year. Write its years with four digits.")
            raise ImportRefused(message % {"column": source})
        day_first = survey.votes.decide(self.options.day_first, (s.votes for s in self.dates.values()), True)
        named = next(filter(None, (zone_in(column.header) for column in source.columns)), None)
        zone = named or (ZoneInfo(self.options.tz) if self.options.tz else timezone.get_default_timezone())
        reader = DateReader(field, source, self.no_value, day_first, zone)
        if field.name == "date" and self.kind.is_periodic:
            reader.sets_grain = True
            reader.is_monthly = "grain" not in layout.sources and self._is_monthly(layout, source, survey, day_first)
        elif text := min(filter(MONTH_OR_DAY.fullmatch, survey.distinct), default=""):
            message = _("In “%(column)s”, “%(text)s” is read as a month and a year, not as a day.")
            self.findings.note(message % {"column": source, "text": text})
        return reader

    def _is_monthly(self, layout: Layout, source: Source, survey: DateSurvey, day_first: Form[bool]) -> bool:
        """A spreadsheet keeps "Sep-25" as 1 September."""
        days = survey.month_edges(day_first)
        if not days or (len(source.parts) > 1):
            return False
        words = {word for column in source.columns for word in words_of(column.name)}
        if words & set(WORDS["month_headers"]) or (source.columns and layout.grid.shows_months(source.columns[0])):
            return True
        if len(days) > 1:
            message = _(
                "Each date is the first or last day of its month, and is read as that one day. "
                "If the figures are for whole months, import with --set grain=month."
            )
            self.findings.note(message)
        return False

    def _number_readers(self, layout: Layout, field: ImportField, source: Source) -> list[NumberReader]:
        readers = []
        for part in source.parts:
            survey = self.numbers[_survey_key(part)]
            given = self.options.unit.get(field.name, "")
            is_empty = not (survey.numbers or survey.others)
            measure = Measure() if is_empty else measure_of(field, layout, source, part, given, survey.labels)
            if measure is None:
                message = _("“%(column)s” is left out, as its unit is not known. Give it with --unit %(field)s=UNIT.")
                self.findings.note(message % {"column": part, "field": field.name})
                return []
            self._check_measure(field, source, measure, survey)
            # An amount is hardly written with three decimals, unless it is in thousands or millions.
            decimal = self._decimal(layout, part, survey, may_assume=not field.is_money or measure.factor != 1)
            readers.append(NumberReader(field, part, self.no_value, decimal, measure))
        return readers

    def _check_measure(self, field: ImportField, source: Source, measure: Measure, survey: NumberSurvey) -> None:
        names = {"column": source, "field": field.name, "currency": field.currency, "site": self.site.currency}
        if measure.unit and measure.unit.is_rate and not self.kind.is_periodic:
            message = _("“%(column)s” is a daily rate, but %(field)s is a volume. If it is one, say so with --unit.")
            raise ImportRefused(message % names)
        is_unnamed = source.is_guess and survey.numbers and not (measure.currency or survey.labels)
        if is_unnamed and field.currency not in ("", self.site.currency):
            message = _(
                "“%(column)s” names no currency, and the site's is %(site)s. If it is in %(currency)s, "
                "say --unit %(field)s=%(currency)s. If not, leave it out with --map %(field)s=."
            )
            raise ImportRefused(message % names)

    def _decimal(self, layout: Layout, part: Column | str, survey: NumberSurvey, may_assume: bool) -> Form[str]:
        form = survey.votes.decide(self.options.decimal, (other.votes for other in self.numbers.values()), ".")
        if form.is_settled or not survey.votes.has_ambiguous:
            return Form(form.choice)
        has_commas = any("," in other.votes.counts for other in self.numbers.values())
        if may_assume and layout.grid.sheet.delimiter == "," and not has_commas:
            # Programs that write a decimal comma separate their cells with semicolons.
            message = _("“%(column)s” is read with a decimal point, as commas part the cells. If not, say --decimal ,")
            self.findings.note(message % {"column": part})
            return Form(".")
        return form

    def _figures(self, field: ImportField, parts: list[NumberReader], block: Block, batch: Batch) -> dict[str, Any]:
        columns = [_for_period(part(block, batch), part.measure, batch) for part in parts]
        values = columns[0] if len(parts) == 1 else [add(row) for row in zip(*columns, strict=True)]
        found = {field.name: values}
        if field.unit_column:
            symbol = next((part.measure.unit.symbol for part in parts if part.measure.unit), "")
            found[field.unit_column] = ["" if value is None else symbol for value in values]
        names_currency = any(part.measure.currency or self.numbers[_survey_key(part.part)].labels for part in parts)
        if field.is_money and not field.currency and names_currency:
            found["currency"] = _currencies([part.currencies(block) for part in parts], batch)
        return found


@contextmanager
def _naming_the_sheet(layout: Layout) -> Iterator[None]:
    try:
        yield
    except ImportRefused as refusal:
        is_named = str(refusal).startswith(layout.grid.sheet.file.name)
        raise ImportRefused(str(refusal) if is_named else f"{layout.grid.sheet}: {refusal}") from None


def _survey_key(part: Column | str) -> str:
    return part if isinstance(part, str) else f"{part.group} {part.name or part.letters}"


def add(values: Sequence[Any]) -> Any:
    """A sum that is missing only where all its parts are."""
    present = [value for value in values if value is not None]
    return sum(present) if present else None


def _for_period(values: list[Any], measure: Measure, batch: Batch) -> list[Any]:
    for position, grain in batch.rows("grain") if measure.may_be_rate else ():
        if grain == Grain.MONTH:
            message = _("Its header suggests a daily rate, and its unit the month's volume. Say which with --unit.")
            batch.reject(position, message)
    if not (measure.unit and measure.unit.is_rate):
        return values
    return [
        value * days_in_month(day) if value and day and grain == Grain.MONTH else value
        for value, (_position, day, grain) in zip(values, batch.rows("date", "grain"), strict=True)
    ]


def _currencies(named: list[list[str]], batch: Batch) -> list[str]:
    found = []
    for (position, stated), *others in zip(batch.rows("currency"), *named, strict=True):
        codes = {stated, *others} - {None, ""}
        if len(codes) > 1:
            batch.reject(
                position,
                _("It names several currencies: %(codes)s. To ignore its currency column, say --map currency=.")
                % {"codes": ", ".join(sorted(codes))},
            )
        found.append(min(codes, default=""))
    return found
