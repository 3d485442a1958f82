"""One import, from files to the commit."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import groupby
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core import generations
from core.access import can
from core.models import SiteSettings, User
from core.phrases import first_of
from core.refusals import Forbidden, Refusal
from domains.catalog import SUBJECTS, Subject
from domains.models import Import, OrderLine, OwnTable, PurchaseOrder, Source, Well
from domains.models.imports import can_import
from domains.own import defining
from domains.sources.naming import source_for_import
from importing import advice, witsml
from importing.commit import commit
from importing.destinations import Destination, TableDestination
from importing.duplicates import Folder
from importing.files import XML, File, unpacked
from importing.grain import holds_ordinary_days
from importing.guessing import drafting
from importing.kinds import ImportKind, find_kind, kind_of
from importing.layout import Layout
from importing.limits import Guard, is_limited
from importing.options import Options
from importing.orders import FlaggedDestination, LineDestination
from importing.overlap import Periods, rival_rows, stale_rows
from importing.records import Record
from importing.rejects import rejects_csv
from importing.report import Findings, ImportRefused, NoRows, Report
from importing.rows import FileReader
from importing.rules import IdMaker, apply_rules
from importing.stores import StoreDestination
from importing.tables import choose_tables
from importing.well_ids import WellIds

Progress = Callable[[float], Any]


def import_files(
    kind: str,
    files: Iterable[File | Path | str],
    options: Options,
    user: User,
    *,
    dry_run: bool = False,
    progress: Progress = lambda fraction: None,
    drafted: Subject | None = None,
) -> Report:
    """Store all the rows of these files, or none and raise ImportRefused."""
    given = [file if isinstance(file, File) else File(Path(file).name, Path(file)) for file in files]
    source = Import(kind=kind, files=[file.name for file in given])
    return Run(source, options, user, progress, drafted).perform(given, dry_run)


class Run:
    """Reads files for `source`, which is saved with the rows. `rejects` is then the file of bad rows, if any."""

    def __init__(
        self, source: Import, options: Options, user: User, progress: Progress, drafted: Subject | None = None
    ) -> None:
        """`drafted` is the subject with a new table or new columns, which are published with the rows."""
        self.source, self.options, self.user, self.progress = source, options, user, progress
        self.drafted = drafted
        self.draft: drafting.Draft | None = None  # where the options bring that
        self.given_by: Source | None = None  # on a site with several sources
        self.site = SiteSettings.current()
        self.report = Report()
        self.findings = Findings()
        self.records: list[list[Record]] = []  # of each table
        self.rejects = b""

    def perform(
        self,
        given: list[File],
        dry_run: bool,
        previewed: Report | None = None,
        around_commit: AbstractContextManager[object] | None = None,
    ) -> Report:
        """`around_commit` is entered once the report is ready. It may still refuse, or write along with the rows."""
        try:
            self._check_rights()
            self.options.check()
            self._find_source()
            with unpacked(given, self.findings) as files, self._defining(files):
                self._begin(kind_of(self.drafted) if self.drafted else find_kind(self.source.kind))
                with closing(self._destination()) as destination:
                    self._validate(self._layouts(files), destination)
                    if not dry_run:
                        with around_commit or nullcontext():
                            self._commit(destination, previewed)
        except ImportRefused as refusal:
            self.report.created = self.report.updated = self.report.unchanged = self.report.removed = 0
            self.report.error = str(refusal)
            raise
        if self.kind.store and not dry_run:
            self.kind.store.finish()
        self.progress(1)
        return self.report

    def _check_rights(self) -> None:
        name = self.source.kind
        if self.options.table or (self.drafted and name not in SUBJECTS):
            if not can(self.user, "add", OwnTable):
                raise Forbidden(_("You may not make tables."))
        elif not can_import(self.user, (kind := find_kind(name)).model):
            raise Forbidden(_("You may not import %(kind)s.") % {"kind": kind.label})
        elif (self.options.defines or self.drafted) and is_limited(self.user, kind.model):
            raise Forbidden(_("You may not change the definitions of this table."))
        if self.site.is_demo:
            message = _(
                "This is the demo site, whose made-up records must not mix with real ones. Start without --demo."
            )
            raise ImportRefused(message)

    def _find_source(self) -> None:
        try:
            source = source_for_import(self.options.source, self.user)
        except Refusal as refusal:
            raise ImportRefused(str(refusal)) from None
        if not source.is_default or Source.ranked()[1:]:
            self.given_by, self.report.source = source, source.name
        if self.given_by and not source.pk:
            self.findings.note(_("%(name)s is a new source, and ranks last.") % {"name": source})

    @contextmanager
    def _defining(self, files: list[File]) -> Iterator[None]:
        """Draft the table or columns that the options ask for. They last only if the rows are stored."""
        if self.options.defines:
            self.draft = drafting.draft(self.source.kind, files, self.options, self.user)
        if draft := self.draft:
            self.drafted, self.options = draft.subject, draft.options
            draft.describe(self.report)
            for note in draft.proposal.notes:
                self.findings.note(note)
        try:
            yield
        finally:
            if draft:
                defining.discard(draft.subject)
            if self.drafted:
                generations.catch_up()

    def _commit(self, destination: Destination, previewed: Report | None) -> None:
        self.source.options, self.source.created_by_id = self.options.stored(), self.user.pk
        with transaction.atomic():
            commit(self.source, self.given_by, destination, self.report, self.rejects, previewed)
            if self.guard:
                self.guard.check_stored(self.source)
            if self.drafted:
                defining.publish(self.drafted)
            if self.draft:
                self.draft.finish(self.user)
            if self.well_ids and self.kind.model is not Well:  # whose ids are a column like any other
                self.well_ids.store(self.source)

    def _begin(self, kind: ImportKind) -> None:
        self.kind, self.folder, self.periods = kind, Folder(kind, self.findings), Periods(kind)
        self.well_ids = WellIds(self.findings, self.user) if "uwi" in kind.by_name else None
        self.guard = Guard(kind, self.user) if not kind.store and is_limited(self.user, kind.model) else None
        options = self.options
        # In a wide or a new table a column's name may stand for a field: to leave it out, or to give its unit.
        takes_columns = kind.name_field or options.defines
        names = [*options.set, *(name for name, text in options.map.items() if text or not takes_columns)]
        for name in names + ([] if kind.rules.get("wide") else list(options.unit)):
            if name not in kind.by_name:
                message = _("“%(name)s” is not a field of %(kind)s. Its fields are: %(fields)s.")
                raise ImportRefused(message % {"name": name, "kind": kind.name, "fields": first_of(kind.by_name, 40)})
        if unknown := set(options.figures.values()) - {field.name for field in kind.measures}:
            message = _("“%(name)s” is not a figure of %(kind)s. Its figures are: %(fields)s.")
            figures = first_of((field.name for field in kind.measures), 40)
            raise ImportRefused(message % {"name": min(unknown), "kind": kind.name, "fields": figures})

    def _destination(self) -> Destination:
        if self.kind.store:
            if self.given_by and not self.given_by.is_default:
                raise ImportRefused(_("Only records have sources, and %(kind)s do not.") % {"kind": self.kind.label})
            return StoreDestination(self.kind, self.kind.store, self.user)
        if self.kind.model is OrderLine:
            return LineDestination(self.kind, self.site.currency, self.given_by, self.user)
        if self.kind.model is PurchaseOrder:
            return FlaggedDestination(self.kind, self.site.currency, self.given_by)
        return TableDestination(self.kind, self.site.currency, self.given_by)

    def _layouts(self, files: list[File]) -> list[Layout]:
        layouts: list[Layout] = []
        if xml := [file for file in files if file.suffix in XML]:
            if self.kind.name != witsml.KIND:
                message = _("%(file)s: XML is read only as WITSML drilling reports, for %(kind)s.")
                raise ImportRefused(message % {"file": xml[0].name, "kind": witsml.KIND})
            if self.guard:  # they are matched with every stored wellbore, and replace whole reports
                raise Forbidden(_("An account with limits cannot import WITSML reports."))
            layouts, self.folder.merged = witsml.read_reports(xml, self.options, self.findings)
            self.report.read, self.report.blank_reports = self.folder.merged, self.findings.blank_reports
            for layout in layouts:
                layout.options = self.options
        for file in (file for file in files if file.suffix not in XML):
            chosen, left_out = choose_tables(file, self.kind, self.options)
            for layout in chosen:
                if obstacles := layout.obstacles:
                    raise ImportRefused(f"{layout.grid.sheet}: {' '.join(obstacles)}")
                for note in layout.notes:
                    self.findings.note(note)
            if left_out and not self.options.sheet:
                message = _("Sheets of %(file)s left out: %(sheets)s.")
                sheets = first_of(sheet.name for sheet in left_out)
                self.findings.note(advice.SHEETS.after(message, file=file.name, sheets=sheets))
            layouts += chosen
        self.findings.tables += [str(layout.grid.sheet) for layout in layouts]
        self.folder.layouts = layouts
        return layouts

    def _validate(self, layouts: list[Layout], destination: Destination) -> None:
        report, findings = self.report, self.findings
        report.read += self._read(layouts, destination) + findings.rejected
        destination.settle(self.folder)
        report.merged, report.rejected = self.folder.merged, findings.rejected
        report.warnings, report.bad_rows = findings.warnings(), findings.bad_rows()
        self._describe(layouts)
        if findings.bad:
            self.rejects = rejects_csv(layouts, self.records, self.kind, findings)
            if not self.options.skip_bad or report.rejected == report.read:
                raise self._refuse_bad_rows()
        scopes = [layout.replaces for layout in layouts if layout.replaces]
        if not report.read and not scopes:
            refusal = ImportRefused if report.warnings else NoRows
            raise refusal(" ".join([_("There are no rows to import."), *report.warnings]))
        if isinstance(destination, TableDestination):
            if self.guard:
                self.guard.check_matches(destination.staging)
            own = self.guard.own_rows if self.guard else Q()
            destination.stale = stale_rows(
                destination, scopes, self.periods, self.options.overlap, report.rejected, own
            )
            report.warnings += rival_rows(destination, self.periods, own)
        destination.preview(report)
        report.count_unchanged()
        self.progress(0.85)

    def _read(self, layouts: list[Layout], destination: Destination) -> int:
        """Stage the good rows, and count them."""
        count = done = 0
        files = [list(own) for _file, own in groupby(layouts, lambda layout: layout.grid.sheet.file.whole)]
        has_other_days = len(files) > 1 and self.kind.is_periodic and any(map(holds_ordinary_days, layouts))
        for number, own in enumerate(files):
            reader = FileReader(own, self.kind, self.site, self.findings, has_other_days)
            self.records += reader.records
            make_ids = IdMaker(self.kind)
            if self.well_ids:
                self.well_ids.expect(reader.survey.well_ids)
            for place, layout in enumerate(own):
                for batch in reader.batches(place, done + place):
                    if self.well_ids:
                        self.well_ids.name_wells(batch, keeps_ids=bool(self.kind.by_name["uwi"].column))
                    if lacks_ids := self.kind.id_field and self.kind.id_field not in batch.values:
                        make_ids(batch)
                    if self.guard:
                        self.guard.check(batch)
                    apply_rules(batch, self.kind, self.site.currency)
                    if self.guard:  # a rule may work one column out from others
                        self.guard.check_columns(batch.values)
                    batch.drop_bad()
                    if lacks_ids and not layout.is_of_rejects:  # which only ever add to their period
                        self.periods.see(number, batch)
                    destination.add(batch)
                    count += len(batch)
                    self.progress(0.8 * (done + len(own) * reader.rows_done / reader.survey.row_count) / len(layouts))
            done += len(own)
        return count

    def _describe(self, layouts: list[Layout]) -> None:
        report = self.report
        report.tables = list(dict.fromkeys(self.findings.tables))[:100]
        for layout in layouts[:1]:
            report.columns = {name: str(source) for name, source in layout.sources.items()}
            for name in dict.fromkeys(name for spread in layout.spreads for name in spread):
                report.columns[name] = first_of(spread[name] for spread in layout.spreads if name in spread)
        unused = (column.name for layout in layouts for column in layout.unused if not layout.is_of_rejects)
        report.ignored_columns = list(dict.fromkeys(unused))
        keepable = (layout.grid.reference(column) for layout in layouts for column in drafting.keepable(layout))
        report.keepable_columns = list(dict.fromkeys(keepable)) if drafting.can_keep(self.user, self.kind) else []
        report.warnings += [f"{layout.grid.sheet}: {doubt}" for layout in layouts for doubt in layout.grid.doubts]
        if self.periods.spans and not self.kind.by_name[self.kind.id_field].is_made:
            message = _("No column holds %(field)s, so each row got an id from its content.")
            report.warnings.append(message % {"field": self.kind.id_field})

    def _refuse_bad_rows(self) -> ImportRefused:
        report = self.report
        counts = {
            "count": report.rejected,
            "read": report.read,
            "tables": first_of(dict.fromkeys(self.source.files), 3),
        }
        head = ngettext(
            "%(tables)s: %(count)d of %(read)d records is bad, so nothing was stored.",
            "%(tables)s: %(count)d of %(read)d records are bad, so nothing was stored.",
            report.rejected,
        )
        lines = [head % counts, *(f"  {row}" for row in report.bad_rows[:5])]
        if not report.is_mostly_bad:
            lines.append(advice.SKIP_BAD.after(""))
        elif report.rejected < report.read:
            lines.append(_("The file may be damaged, and its other rows may be wrong too."))
        return ImportRefused("\n".join(lines))
