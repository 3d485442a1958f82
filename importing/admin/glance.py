"""How a draft's files would be read with its options, for the page on which a person checks that."""

from dataclasses import dataclass, field

from domains.models import Import
from importing import advice
from importing.files import XML, unpacked
from importing.kinds import ImportKind
from importing.layout import Layout
from importing.options import Options
from importing.report import Findings, ImportRefused
from importing.sheets import Row
from importing.tables import choose_tables
from importing.uploads import local_copies

_MOST_FILES = 12
_MOST_TABLES = 6
_FIRST_ROWS = 6


@dataclass
class Glance:
    """Of the first file that needs a person's answer, or else of the first file."""

    layouts: list[Layout] = field(default_factory=list)
    others: dict[str, list[Row]] = field(default_factory=dict)  # the sheets left out, with their first rows
    problems: list[str] = field(default_factory=list)

    @classmethod
    def at(cls, source: Import, kind: ImportKind) -> "Glance":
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
                    if problems:
                        return glance
                    first = first or glance
        except ImportRefused as refusal:
            return cls(problems=[str(refusal)])
        return first or cls()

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
