"""What an import did or would do, and why it refused."""

from collections import Counter
from dataclasses import dataclass, field

from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from pydantic import BaseModel

from core.refusals import Refusal

MAX_BAD_ROWS = 100_000
SHOWN = 50  # changes and bad rows in a report


class Change(BaseModel):
    record: str
    field: str
    old: str
    new: str


class NewColumn(BaseModel):
    name: str
    label: str
    header: str  # none, if the importer fills it
    traits: str  # what it is taken for


class Report(BaseModel):
    """`created`, `updated`, `unchanged`, `merged` and `rejected` add up to `read`."""

    read: int = 0
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    merged: int = 0
    rejected: int = 0
    removed: int = 0  # stored rows that a corrected report or --replace took away
    source: str = ""  # whose figures they are, on a site that has several sources
    differing: int = 0  # values that differ from another source's, or from an edit by hand
    outranked: int = 0  # those of them that are kept beside the row, and not used
    warnings: list[str] = []
    tables: list[str] = []
    columns: dict[str, str] = {}  # field: where it was taken from
    ignored_columns: list[str] = []
    keepable_columns: list[str] = []  # those of them that could become the site's own
    new_columns: list[NewColumn] = []
    formulas: dict[str, str] = {}  # that come with them, by name
    audience: str = ""  # of a new table
    new_names: dict[str, list[str]] = {}
    changes: list[Change] = []
    new_rows: list[dict[str, str]] = []  # the first, by field, as they would be stored
    overwrites: str = ""  # a digest of the stored values that it would change or remove
    bad_rows: list[str] = []
    blank_reports: list[tuple[str, str]] = []  # the well and version of each WITSML report that has no event
    rejects_file: str = ""
    import_id: int | None = None
    error: str = ""

    @property
    def is_mostly_bad(self) -> bool:
        return 2 * self.rejected > self.read

    def count_unchanged(self) -> None:
        self.unchanged = self.read - self.created - self.updated - self.merged - self.rejected


class ImportRefused(Refusal):
    """Nothing was stored. The message names the cause and, where there is one, the option that settles it."""


class NoRows(ImportRefused):
    """A sound header with nothing below it, and nothing left out."""


class BadValue(ValueError):
    """A cell that cannot be read. The message follows the cell's text: “12 or so” is not a number."""


class Ambiguous(BadValue):
    """A sound cell that can be read in two ways."""


@dataclass
class Findings:
    """Bad rows and warnings, gathered as the tables are read. A row is a table's number and a line in it."""

    tables: list[str] = field(default_factory=list)
    bad: dict[tuple[int, int], str] = field(default_factory=dict)
    records: dict[tuple[int, int], dict[int | None, str]] = field(default_factory=dict)  # of a bad row; None is all
    rejected: int = 0  # a wide row holds several records
    notes: dict[str, None] = field(default_factory=dict)
    blank_reports: list[tuple[str, str]] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)
    _firsts: dict[str, str] = field(default_factory=dict)

    def place(self, table: int, line: int) -> str:
        row = _("row %(line)d") % {"line": line}
        return f"{self.tables[table]}, {row}" if len(self.tables) > 1 else row

    def reject(self, table: int, line: int, reason: str, record: int | None = None) -> None:
        self.rejected += 1
        self.records.setdefault((table, line), {})[record] = reason
        earlier = self.bad.setdefault((table, line), reason)
        if reason not in earlier:
            self.bad[table, line] = f"{earlier} {reason}"
        if len(self.bad) > MAX_BAD_ROWS:
            message = _("More than %(count)d rows are bad, so nothing was stored.") % {"count": MAX_BAD_ROWS}
            raise ImportRefused("\n".join([message, *self.bad_rows(3)]))

    def note(self, text: str) -> None:
        self.notes[text] = None

    def warn(self, table: int, line: int, text: str) -> None:
        """Count one more row of which this is true."""
        if text not in self._counts:
            self._firsts[text] = self.place(table, line)
        self._counts[text] += 1

    def warnings(self) -> list[str]:
        return list(self.notes) + [
            ngettext("%(text)s: %(place)s.", "%(text)s: %(count)d rows, first at %(place)s.", count)
            % {"text": text, "count": count, "place": self._firsts[text]}
            for text, count in self._counts.items()
        ]

    def bad_rows(self, limit: int = SHOWN) -> list[str]:
        return [f"{self.place(*row)}: {self.bad[row]}" for row in sorted(self.bad)[:limit]]
