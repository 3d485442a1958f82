"""How a draft's files would be read with its options, for the page on which a person checks that."""

from dataclasses import dataclass, field

from core.models import User
from domains.catalog import SUBJECTS
from domains.models import Import
from domains.models.own import MAX_COLUMNS
from importing import advice
from importing.files import XML, unpacked
from importing.grid import Column, Grid
from importing.guessing.drafting import can_keep, keepable, kept_in
from importing.guessing.proposal import Proposal, propose_columns
from importing.kinds import ImportKind
from importing.layout import Layout
from importing.options import Options
from importing.report import Findings, ImportRefused
from importing.sheets import Row
from importing.tables import choose_tables
from importing.uploads import local_copies

GLANCED_ROWS = 3000  # from which a page guesses. The preview reads them all
_MOST_FILES = 12
_MOST_TABLES = 6
_FIRST_ROWS = 6


@dataclass
class Glance:
    """Of the first file that needs a person's answer, or else of the first file."""

    layouts: list[Layout] = field(default_factory=list)
    others: dict[str, list[Row]] = field(default_factory=dict)  # the sheets left out, with their first rows
    problems: list[str] = field(default_factory=list)
    proposal: Proposal | None = None  # for the columns that are to be kept

    @classmethod
    def at(cls, source: Import, kind: ImportKind, user: User) -> "Glance":
        options, first = Options(**source.options), None
        try:
            with advice.on_a_page(), local_copies(source) as given, unpacked(given, Findings()) as files:
                options.check()
                for file in [file for file in files if file.suffix not in XML][:_MOST_FILES]:
                    layouts, others = choose_tables(file, kind, options)
                    names = [f"{layout.grid.sheet}: " * (len(layouts) + len(files) > 2) for layout in layouts]
                    problems = [n + text for n, each in zip(names, layouts, strict=True) for text in each.obstacles]
                    heads = {sheet.name: [row[:12] for row in sheet.head if any(row)][:_FIRST_ROWS] for sheet in others}
                    glance = cls(layouts, heads, problems[:_MOST_TABLES])
                    if options.defines and (problems or not first):
                        glance._propose(kind, options, user)
                    if problems:
                        return glance
                    first = first or glance
        except ImportRefused as refusal:
            return cls(problems=[str(refusal)])
        return first or cls()

    def _propose(self, kind: ImportKind, options: Options, user: User) -> None:
        try:
            if (contents := kept_in(self.layouts, options, GLANCED_ROWS)).columns and can_keep(user, kind):
                self.proposal = propose_columns(SUBJECTS[kind.name], contents, options, user)
        except ImportRefused as refusal:
            self.problems.append(str(refusal))

    @property
    def keepable(self) -> list[tuple[Grid, Column]]:
        found: dict[str, tuple[Grid, Column]] = {}
        for layout in self.layouts:
            for column in keepable(layout):
                found.setdefault(layout.grid.reference(column), (layout.grid, column))
        return list(found.values())[:MAX_COLUMNS]

    @property
    def layout(self) -> Layout | None:
        return next(iter(self.tables), None)

    @property
    def tables(self) -> list[Layout]:
        """One for each set of columns, with those that need an answer first."""
        distinct: dict[tuple[str, ...], Layout] = {}
        for layout in sorted(self.layouts, key=lambda layout: not layout.obstacles):
            distinct.setdefault((*(column.header for column in layout.grid.columns), *layout.records[0]), layout)
        return list(distinct.values())[:_MOST_TABLES]

    @property
    def sheets(self) -> dict[str, Layout | None]:
        """Each sheet of a workbook, with its table if it is read."""
        read: dict[str, Layout | None] = {each.grid.sheet.name: each for each in self.layouts if each.grid.sheet.name}
        return read | dict.fromkeys(self.others)

    @property
    def unclear_sheets(self) -> list[str]:
        return [name for layout in self.layouts for name in layout.unclear_sheets]
