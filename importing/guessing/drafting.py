"""From files to the definitions that an import brings: a new table, or the columns that it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import Group
from django.utils.translation import gettext as _

from core.access import can
from core.models import User
from core.phrases import first_of
from core.refusals import Forbidden
from domains.catalog import SUBJECTS, Subject
from domains.models import OwnColumn, OwnTable
from domains.models.base import Extensible
from domains.own import defining, tables
from importing import advice
from importing.files import XML, File
from importing.grid import Column, Grid
from importing.guessing.contents import Contents, tables_in
from importing.guessing.proposal import Proposal, find, propose_columns, propose_table
from importing.kinds import ImportKind, find_kind
from importing.layout import Layout
from importing.options import NewTable, Options
from importing.report import ImportRefused
from importing.tables import choose_tables


@dataclass
class Draft:
    subject: Subject
    proposal: Proposal
    options: Options  # as the import now takes them


def draft(name: str, files: Sequence[File], options: Options, user: User) -> Draft | None:
    """None, if there is nothing to define. The caller publishes it or discards it."""
    proposal = propose(name, files, options, user)
    if not proposal.guesses:
        return None
    subject = defining.draft(name, proposal.columns, proposal.table)
    fields = {} if options.table else find_kind(name).by_name
    units = {
        text if text in fields else find(proposal.guesses, text).column.name: u for text, u in options.unit.items()
    }
    return Draft(subject, proposal, options.model_copy(update={"unit": units}))


def propose(name: str, files: Sequence[File], options: Options, user: User) -> Proposal:
    if xml := next((file for file in files if file.suffix in XML), None):
        raise ImportRefused(_("%(file)s is XML, which has no columns to keep.") % {"file": xml.name})
    if options.table:
        defining.check_name(name)
        audience_of(options.table)
        grids = [grid for file in files for grid in tables_in(file, options)]
        contents = Contents([(grid, _not_left_out(grid, options)) for grid in grids], options)
        if not contents.row_count:
            raise ImportRefused(_("There are no rows to import."))
        return propose_table(name, contents, options, user)
    kind = find_kind(name)
    if not can_keep(user, kind):
        raise Forbidden(_("You may not add columns to %(kind)s.") % {"kind": kind.label})
    layouts = [layout for file in files for layout in choose_tables(file, kind, options)[0]]
    _check_kept(layouts, kind, options)
    kept = [(layout.grid, columns) for layout in layouts if (columns := _kept(layout, kind, options))]
    contents = Contents(kept, options)
    if options.keep_rest:  # nothing can be told of a column with no values
        named = {column for grid, _columns in kept for text in options.keep for column in grid.named(text)}
        contents.columns = [cells for cells in contents.columns if not cells.is_empty or cells.column in named]
    return propose_columns(SUBJECTS[name], contents, options, user)


def can_keep(user: User, kind: ImportKind) -> bool:
    return kind.name in SUBJECTS and issubclass(kind.model, Extensible) and can(user, "add", OwnColumn)


def keepable(layout: Layout) -> list[Column]:
    """Where a row holds several records, a column belongs to none of them."""
    return [] if layout.spreads or layout.is_of_rejects else [c for c in layout.unused if c not in layout.left_out]


def _not_left_out(grid: Grid, options: Options) -> list[Column]:
    left_out = {column for name, text in options.map.items() if not text for column in grid.named(name)}
    return [column for column in grid.columns if column not in left_out]


def _kept(layout: Layout, kind: ImportKind, options: Options) -> list[Column]:
    named = {column for text in options.keep for column in layout.grid.named(text)}
    return [column for column in keepable(layout) if options.keep_rest or column in named]


def _check_kept(layouts: list[Layout], kind: ImportKind, options: Options) -> None:
    """A column that was kept before may be named again, as a profile does."""
    for layout in layouts:
        if obstacles := layout.obstacles:
            raise ImportRefused(f"{layout.grid.sheet}: {' '.join(obstacles)}")
    for text in options.keep:
        found = [(layout, column) for layout in layouts for column in layout.grid.named(text)]
        if not found:
            names = first_of((column.name for column in layouts[0].grid.columns if column.name), 40)
            message = _("There is no column “%(column)s” to keep. The columns are: %(columns)s.")
            raise ImportRefused(message % {"column": text, "columns": names})
        layout, column = found[0]
        if layout.spreads:
            raise ImportRefused(_("“%(column)s” cannot be kept, as each row holds several records.") % {"column": text})
        fields = [kind.by_name[name] for name, source in layout.sources.items() if column in source.columns]
        if fields and len(layout.grid.named(text)) == 1 and not any(field.own for field in fields):
            message = _("“%(column)s” is read as %(field)s, so there is no need to keep it.")
            raise ImportRefused(advice.LEAVE_OUT.after(message, column=text, field=fields[0].name))


def audience_of(table: NewTable) -> tuple[list[Group], list[Group]]:
    """The groups that read it, and those that also edit it."""
    groups = {group.name.casefold(): group for group in Group.objects.order_by("name")}
    if unknown := [name for name in (*table.readers, *table.editors) if name.casefold() not in groups]:
        message = _("There is no group “%(name)s”. The groups are: %(groups)s.")
        raise ImportRefused(message % {"name": unknown[0], "groups": first_of(groups.values(), 30)})
    return [groups[name.casefold()] for name in table.readers], [groups[name.casefold()] for name in table.editors]


def open_to_audience(name: str, given: NewTable, maker: User) -> None:
    """In the transaction that publishes a table. Whoever made it can always see to it."""
    table = OwnTable.objects.get(name=name)
    tables.set_audience(table, *audience_of(given))
    if maker.pk and not maker.is_superuser:
        maker.user_permissions.add(*tables.rights_to(table).values())
