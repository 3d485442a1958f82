"""From files to the definitions that an import brings: a new table, or the columns that it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import Group
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from core.access import can
from core.formats import Lang
from core.models import User
from core.phrases import first_of
from core.refusals import Forbidden
from domains.catalog import SUBJECTS, Subject
from domains.formulas.syntax import as_shown
from domains.models import OwnColumn, OwnFormula, OwnTable
from domains.models.base import Extensible
from domains.models.own import MAX_ROWS
from domains.own import defining, tables
from domains.own.proposals import propose_formulas
from importing import advice
from importing.files import XML, File
from importing.grid import Column, Grid
from importing.guessing.contents import Contents, tables_in
from importing.guessing.labels import describe, slug
from importing.guessing.proposal import Proposal, find, propose_columns, propose_table
from importing.guessing.suggestions import suggest
from importing.kinds import ImportKind, find_kind
from importing.layout import Layout
from importing.options import NewTable, Options
from importing.report import ImportRefused, NewColumn, Report
from importing.tables import choose_tables


@dataclass
class Draft:
    """Its import publishes it with the rows, or else discards it."""

    subject: Subject
    proposal: Proposal
    options: Options  # as the import now takes them
    formulas: list[OwnFormula]

    def describe(self, report: Report) -> None:
        lang: Lang = "id" if get_language() == "id" else "en"
        report.new_columns = [
            NewColumn(name=c.name, label=c.labels[lang], header="".join(c.headers), traits=describe(c))
            for c in self.proposal.columns
        ]
        report.formulas = {f.name: f"{f.labels[lang]} = {as_shown(f.text, self.subject, lang)}" for f in self.formulas}
        if table := self.options.table:
            groups = [*dict.fromkeys([*table.readers, *table.editors]), _("whoever makes it"), _("administrators")]
            report.audience = ", ".join(groups)

    def finish(self, maker: User) -> None:
        """In the transaction that publishes it. Whoever makes a table does not lose sight of it."""
        for formula in self.formulas:
            formula.save()
        if self.options.table:
            table, (readers, editors) = OwnTable.objects.get(name=self.subject.name), _audience(self.options.table)
            tables.set_audience(table, readers, editors)
            if not (maker.is_superuser or maker.groups.filter(pk__in=[group.pk for group in editors]).exists()):
                maker.user_permissions.add(*tables.rights_to(table).values())


def draft(name: str, files: Sequence[File], options: Options, user: User) -> Draft | None:
    """None, if there is nothing to define."""
    if options.table:
        defining.check_name(name)
        _audience(options.table)
        contents = _contents_of_table(files, options)
    else:
        contents = _contents_to_keep(find_kind(name), files, options, user)
    if not contents.columns:
        return None
    options = with_suggestions(options, name, contents)
    if options.table:
        proposal = propose_table(name, contents, options, user)
    else:
        proposal = propose_columns(SUBJECTS[name], contents, options, user)
    fields = {} if options.table else find_kind(name).by_name
    subject = defining.draft(name, proposal.columns, proposal.table)
    units = {
        text if text in fields else find(proposal.guesses, text).column.name: u for text, u in options.unit.items()
    }
    formulas = [f for f in propose_formulas(subject) if options.formulas is None or f.name in options.formulas]
    return Draft(subject, proposal, options.model_copy(update={"unit": units}), formulas)


def name_of(table: NewTable) -> str:
    return table.name or slug(table.label_en, "table")


def with_suggestions(options: Options, name: str, contents: Contents) -> Options:
    if options.suggested is not None:
        return options
    label = (options.table and options.table.label_en) or name.replace("_", " ")
    return options.model_copy(update={"suggested": suggest(label, [cells.header for cells in contents.columns])})


def propose_table_in(files: Sequence[File], options: Options, user: User, most_rows: int) -> Proposal:
    """From the first rows, and with nothing drafted."""
    assert options.table is not None
    return propose_table(name_of(options.table), _contents_of_table(files, options, most_rows), options, user)


def _contents_of_table(files: Sequence[File], options: Options, most_rows: int = MAX_ROWS) -> Contents:
    if xml := next((file for file in files if file.suffix in XML), None):
        raise ImportRefused(_("%(file)s is XML, not a table.") % {"file": xml.name})
    grids = [grid for file in files for grid in tables_in(file, options)]
    contents = Contents([(grid, _not_left_out(grid, options)) for grid in grids], options, most_rows)
    if len(contents.columns) < 2:
        raise ImportRefused(_("A table needs at least two columns."))
    if not contents.row_count:
        raise ImportRefused(_("There are no rows to import."))
    if contents.row_count > MAX_ROWS:
        raise ImportRefused(_("An own table holds at most %(most)d rows, and this file has more.") % {"most": MAX_ROWS})
    return contents


def _contents_to_keep(kind: ImportKind, files: Sequence[File], options: Options, user: User) -> Contents:
    layouts = [layout for file in files if file.suffix not in XML for layout in choose_tables(file, kind, options)[0]]
    _check_kept(layouts, kind, options)
    contents = kept_in(layouts, options)
    if contents.columns and not can_keep(user, kind):
        raise Forbidden(_("You may not add columns to %(kind)s.") % {"kind": kind.label})
    return contents


def kept_in(layouts: Sequence[Layout], options: Options, most_rows: int = MAX_ROWS) -> Contents:
    """Nothing can be told of a column with no values, so it is kept only by name."""
    named = {column for layout in layouts for text in options.keep for column in layout.grid.named(text)}
    kept = [(layout.grid, [c for c in keepable(layout) if options.keep_rest or c in named]) for layout in layouts]
    contents = Contents([(grid, columns) for grid, columns in kept if columns], options, most_rows)
    contents.columns = [cells for cells in contents.columns if not cells.is_empty or cells.column in named]
    return contents


def can_keep(user: User, kind: ImportKind) -> bool:
    return kind.name in SUBJECTS and issubclass(kind.model, Extensible) and can(user, "add", OwnColumn)


def keepable(layout: Layout) -> list[Column]:
    """Where a row holds several records, a column belongs to none of them."""
    return [] if layout.spreads or layout.is_of_rejects else [c for c in layout.unused if c not in layout.left_out]


def _not_left_out(grid: Grid, options: Options) -> list[Column]:
    left_out = {column for name, text in options.map.items() if not text for column in grid.named(name)}
    return [column for column in grid.columns if column not in left_out]


def _check_kept(layouts: list[Layout], kind: ImportKind, options: Options) -> None:
    """A column that was kept before may be named again, as a profile does."""
    for layout in layouts:
        if obstacles := layout.obstacles:
            raise ImportRefused(f"{layout.grid.sheet}: {' '.join(obstacles)}")
    for text in options.keep:
        found = [(layout, column) for layout in layouts for column in layout.grid.named(text)]
        if not found:
            names = first_of(
                (column.name for layout in layouts[:1] for column in layout.grid.columns if column.name), 40
            )
            message = _("There is no column “%(column)s” to keep. The columns are: %(columns)s.")
            raise ImportRefused(message % {"column": text, "columns": names})
        layout, column = found[0]
        if layout.spreads:
            raise ImportRefused(_("“%(column)s” cannot be kept, as each row holds several records.") % {"column": text})
        fields = [kind.by_name[name] for name, source in layout.sources.items() if column in source.columns]
        if fields and len(layout.grid.named(text)) == 1 and not any(field.own for field in fields):
            message = _("“%(column)s” is read as %(field)s, so there is no need to keep it.")
            raise ImportRefused(advice.LEAVE_OUT.after(message, column=text, field=fields[0].name))


def _audience(table: NewTable) -> tuple[list[Group], list[Group]]:
    """The groups that read it, and those that also edit it."""
    groups = {group.name.casefold(): group for group in Group.objects.order_by("name")}
    if unknown := [name for name in (*table.readers, *table.editors) if name.casefold() not in groups]:
        message = _("There is no group “%(name)s”. The groups are: %(groups)s.")
        raise ImportRefused(message % {"name": unknown[0], "groups": first_of(groups.values(), 30)})
    return [groups[name.casefold()] for name in table.readers], [groups[name.casefold()] for name in table.editors]
