"""Deciding how to read each field of a table, from its headers, the survey of its file and the options."""

import re
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext as _

from core.models import SiteSettings
from importing import advice
from importing.batch import TAG_UNIT, Batch
from importing.body import Block
from importing.cells import missing_words
from importing.dates import MONTH_OR_DAY, zone_in
from importing.figures import FigureReader
from importing.forms import Form
from importing.grain import is_monthly
from importing.grid import Column
from importing.kinds import ImportField
from importing.layout import Layout, Source, Sources
from importing.measures import Measure, measure_of
from importing.minutes import look_like_minutes, names_minutes
from importing.numbers import NumberSurvey
from importing.readers import DateReader, NumberReader, TextReader
from importing.report import Findings, ImportRefused
from importing.survey import Survey


@dataclass
class Record:
    """How to read one record from each row."""

    readers: list[TextReader | DateReader | FigureReader] = field(default_factory=list)
    cells: list[Column] = field(default_factory=list)  # of a wide table: where these are blank there is no such record
    tag_unit: Column | str = ""

    def read(self, block: Block, batch: Batch) -> Batch:
        if self.tag_unit:
            batch.values[TAG_UNIT] = block.cells(self.tag_unit)
        for reader in self.readers:
            batch.values |= reader(block, batch)
        return batch


class RecordMaker:
    def __init__(
        self, layout: Layout, survey: Survey, site: SiteSettings, findings: Findings, has_other_days: bool
    ) -> None:
        self.layout, self.survey, self.site, self.findings = layout, survey, site, findings
        self.kind, self.options, self.has_other_days = survey.kind, layout.options, has_other_days
        self.no_text, self.no_value = (missing_words(self.options.null, is_text) for is_text in (True, False))
        self._is_monthly: bool | None = None

    def records(self) -> list[Record]:
        layout = self.layout
        layout.spreads = [spread for spread in layout.spreads if self._holds_figures(spread)] or layout.spreads[:1]
        return [self._record(dict(sources)) for sources in layout.records]

    def _holds_figures(self, spread: Sources) -> bool:
        """Beside tags, a column of words is a comment or a state."""
        if self.kind.is_periodic:
            return True
        columns = [c for name, s in spread.items() for c in s.columns if self.kind.by_name[name].is_number]
        surveys = [self.survey.of(column) for column in columns]
        numbers, others = sum(s.numbers for s in surveys), sum(s.others for s in surveys)
        is_sure = any(map(str.isdigit, columns[0].name))
        is_included = any(self.layout.grid.named(text) == columns for text in self.options.include)
        if others > numbers and not (is_included or (numbers and is_sure)):
            self.findings.note(_("“%(column)s” is left out, as it holds mostly text.") % {"column": columns[0]})
            return False
        return bool(numbers or is_sure or is_included)

    def _record(self, sources: Sources) -> Record:
        layout, record = self.layout, Record()
        # Text, then dates, then figures: a date needs a given grain, a rate the date, and an amount the currency.
        for target in sorted(
            (self.kind.by_name[name] for name in sources), key=lambda f: (f.is_number, f.is_time, f.is_rate)
        ):
            name, source = target.name, sources[target.name]
            if target.is_text:
                record.readers.append(TextReader(target, source, self.no_text))
            elif target.is_time:
                record.readers.append(self._date_reader(target, source))
            elif parts := self._number_readers(target, source):
                names_currency = any(part.measure.currency or self.survey.of(part.part).labels for part in parts)
                record.readers.append(FigureReader(target, source, parts, names_currency))
                record.cells += source.columns if name not in layout.sources else []
                if self.kind.rules.get("wide") and target in self.kind.measures:
                    given = (source.unit_hints or [self.options.unit.get(name, "")])[0]
                    record.tag_unit = given or layout.units or ""
            else:
                layout.sources.pop(name, None)
        return record

    def _date_reader(self, target: ImportField, source: Source) -> DateReader:
        layout, options, survey = self.layout, self.options, self.survey.dates[target.name]
        if layout.grid.sheet.name and options.day_first is None and survey.looks_swapped():
            message = _(
                "In “%(column)s” the spreadsheet seems to have swapped day and month wherever it could: only days "
                "after the 12th are still text. Repair the column, unless its dates are right."
            )
            raise ImportRefused(advice.DATE_ORDER.after(message, column=source))
        is_of_a_period = target.name == "date" and self.kind.is_periodic
        if is_of_a_period and layout.grid.sheet.name and options.day_first is None and survey.looks_wholly_swapped():
            message = _(
                "“%(column)s” holds one day of each month, so the spreadsheet may have swapped day and month. "
                "Repair the column, unless its dates are right."
            )
            raise ImportRefused(advice.DATE_ORDER.after(message, column=source))
        if survey.looks_year_first():
            message = _("“%(column)s” seems to start with a two-digit year. Write its years with four digits.")
            raise ImportRefused(message % {"column": source})
        if survey.looks_yearless():
            message = _("“%(column)s” seems to hold days with no year. Write its years with four digits.")
            raise ImportRefused(message % {"column": source})
        day_first = survey.votes.decide(options.day_first, (s.votes for s in self.survey.dates.values()), True)
        named = next(filter(None, (zone_in(column.header) for column in source.columns)), None)
        zone = named or (ZoneInfo(options.tz) if options.tz else timezone.get_default_timezone())
        reader = DateReader(target, source, self.no_value, day_first, zone)
        start = layout.sources.get("start_time") if target.shipped_name == "end_time" else None
        if start and not set(start.parts).isdisjoint(source.parts):
            reader.clock = next((column for column in source.columns if column not in start.parts), None)
        if is_of_a_period:
            if self._is_monthly is None:
                is_open = "grain" not in layout.sources and len(source.parts) == 1 and not layout.is_of_rejects
                days = is_open and survey.month_edges(day_first)
                if is_open and not days and (stray := survey.stray_day(day_first)):
                    message = _("Nearly every date is the first of a month, as in rows for months, but %(day)s is not.")
                    raise ImportRefused(advice.GRAIN.after(message, day=stray))
                self._is_monthly = bool(days and is_monthly(layout, self.kind, days, self.has_other_days))
                if self._is_monthly:
                    self.findings.note(_("Each row is read as the whole month of its date."))
            reader.sets_grain, reader.is_monthly = True, self._is_monthly
        elif text := min(filter(MONTH_OR_DAY.fullmatch, survey.distinct), default=""):
            message = _("In “%(column)s”, “%(text)s” is read as a month and a year, not as a day.")
            self.findings.note(message % {"column": source, "text": text})
        return reader

    def _number_readers(self, target: ImportField, source: Source) -> list[NumberReader]:
        readers = []
        for part in source.parts:
            survey = self.survey.of(part)
            is_empty = not (survey.numbers or survey.others)
            measure = Measure() if is_empty else measure_of(target, self.layout, source, part, survey.labels)
            if measure is None:
                message = _("“%(column)s” is left out, as its unit is not known.")
                self.findings.note(advice.unit_of(target, message, column=part))
                return []
            self._check_measure(target, source, measure, survey)
            # An amount is hardly written with three decimals, unless it is in thousands or millions.
            decimal = self._decimal(part, survey, may_assume=not target.is_money or measure.factor != 1)
            readers.append(NumberReader(target, part, self.no_value, decimal, measure, self._has_minutes(target, part)))
        return readers

    def _has_minutes(self, target: ImportField, part: Column | str) -> bool:
        if target.shipped_name != "hours_on" or not isinstance(part, Column):
            return False
        if names_minutes(part.header):
            return True
        is_settled = target.name in self.options.unit or "grain" in self.layout.sources or self.layout.is_of_rejects
        if not is_settled and look_like_minutes(self.survey.hours_on):
            message = _(
                "“%(column)s” seems to hold hours and minutes, as in 23.30 for 23:30. "
                "If so, add “(hh.mm)” to its header. Or are they decimal hours?"
            )
            raise ImportRefused(advice.unit_of(target, message, column=part))
        return False

    def _check_measure(self, target: ImportField, source: Source, measure: Measure, survey: NumberSurvey) -> None:
        names = {"column": source, "field": target.name, "site": self.site.currency, "currency": target.currency}
        if measure.unit and measure.unit.is_rate and not (self.kind.is_periodic or target.is_rate):
            message = _("“%(column)s” is a daily rate, but %(field)s is a volume. Or is it one after all?")
            raise ImportRefused(advice.RATE_OR_VOLUME.after(message, **names))
        if target.is_rate and measure.is_a_volume and target.name not in self.options.unit and self._has_part_days():
            message = _(
                "“%(column)s” is a volume, but %(field)s is a daily rate. Is it one, or the volume of the test?"
            )
            raise ImportRefused(advice.RATE_OR_VOLUME.after(message, **names))
        is_unnamed = source.is_guess and survey.numbers and not (measure.currency or survey.labels)
        if is_unnamed and target.currency not in ("", self.site.currency):
            message = _(
                "“%(column)s” names no currency. The site's is %(site)s, but %(field)s holds only %(currency)s."
            )
            raise ImportRefused(f"{advice.CURRENCY.after(message, **names)} {advice.LEAVE_OUT.after('', **names)}")

    def _has_part_days(self) -> bool:
        """Over 24 hours, a volume and a daily rate are the same."""
        columns = self.layout.sources["hours"].columns if "hours" in self.layout.sources else []
        return any(not re.fullmatch(r"24(?:[.,:]0+)?", cell) for c in columns for cell in self.layout.grid.sample_of(c))

    def _decimal(self, part: Column | str, survey: NumberSurvey, may_assume: bool) -> Form[str]:
        others = [other.votes for other in self.survey.numbers.values()]
        form = survey.votes.decide(self.options.decimal, others, ".")
        if form.is_settled or not survey.votes.has_ambiguous:
            return Form(form.choice)
        if may_assume and self.layout.grid.sheet.delimiter == "," and not any("," in votes.counts for votes in others):
            # Programs that write a decimal comma separate their cells with semicolons.
            message = _("“%(column)s” is read with a decimal point, as commas part the cells. Is that wrong?")
            self.findings.note(advice.DECIMAL.after(message, column=part))
            return Form(".")
        return form
