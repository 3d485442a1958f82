"""Where each field's values are in a table: in a column, in several, in an option or in the title."""

from dataclasses import dataclass, field

from django.db.models import Q
from django.utils.translation import gettext as _

from core.phrases import first_of
from domains.catalog import split_words
from importing import advice
from importing.grid import Column, Grid
from importing.headers import header_key
from importing.kinds import WORDS
from importing.options import Options

DATE_PARTS = {part: {header_key(w) for w in split_words(words)} for part, words in WORDS["date_parts"].items()}


@dataclass(frozen=True)
class Source:
    """The columns and fixed texts that are joined or added to give one field."""

    parts: tuple[Column | str, ...]
    is_guess: bool = False
    unit_hints: tuple[str, ...] | None = None  # where to look for its unit, if not in the column's header

    def __str__(self) -> str:
        return " + ".join(f"“{part}”" if isinstance(part, str) else str(part) for part in self.parts)

    @property
    def columns(self) -> list[Column]:
        return [part for part in self.parts if isinstance(part, Column)]


Sources = dict[str, Source]


@dataclass
class Layout:
    grid: Grid
    sources: Sources = field(default_factory=dict)
    options: Options = field(default_factory=Options)
    spreads: list[Sources] = field(default_factory=list)  # in a wide table, each makes its own record of a row
    totals: dict[Column, str] = field(default_factory=dict)  # of a wide table, each with the field that it adds up
    units: Column | None = None  # in a table with one reading a row, the column that gives its unit
    left_out: set[Column] = field(default_factory=set)  # by an option
    replaces: Q | None = None  # the stored rows of which this table is the whole truth
    is_of_rejects: bool = False
    needs_figures: bool = False  # its headers do not say which field its figures are
    holds_other_figures: bool = False
    passed_over: list[int] = field(default_factory=list)  # once it is read: the lines that are no records
    notes: list[str] = field(default_factory=list)

    problems: list[str] = field(default_factory=list)  # why it is not a table of this kind as it stands
    # It is such a table, but a person must settle these.
    questions: list[str] = field(default_factory=list)
    rivals: dict[str, list[Column]] = field(default_factory=dict)  # by field
    undecided: list[Column] = field(default_factory=list)  # may be wells
    unclear_sheets: list[str] = field(default_factory=list)  # may continue it

    @property
    def records(self) -> list[Sources]:
        return [self.sources | spread for spread in self.spreads] or [self.sources]

    @property
    def first_record(self) -> Sources:
        return self.sources | (self.spreads[0] if self.spreads else {})

    @property
    def used(self) -> list[Column]:
        found = {column for record in self.records for source in record.values() for column in source.columns}
        return sorted(found, key=lambda column: column.index)

    @property
    def unused(self) -> list[Column]:
        used = {*self.used, self.units}
        return [column for column in self.grid.columns if column.name and column not in used]

    @property
    def obstacles(self) -> list[str]:
        """Why it cannot be read yet."""
        found = [*self.problems, *self.questions]
        for name, columns in self.rivals.items():
            message = _("Several columns could be %(field)s: %(columns)s.")
            found.append(advice.COLUMN.after(message, field=name, columns=first_of(map(self.grid.reference, columns))))
        if self.undecided:
            message = _("These columns hold figures, but may not be wells: %(columns)s.")
            found.append(advice.WELL_OR_NOT.after(message, columns=first_of(map(self.grid.reference, self.undecided))))
        if self.unclear_sheets:
            message = _("These sheets resemble it, but may hold other figures or another version: %(sheets)s.")
            found.append(advice.SHEETS.after(message, sheets=first_of(self.unclear_sheets)))
        return found


def is_day_number(text: str) -> bool:
    return text.isdecimal() and 1 <= int(text) <= 31
