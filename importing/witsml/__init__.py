"""WITSML 1.4 daily drilling reports, as tables of activities."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from defusedxml import DefusedXmlException, ElementTree
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from core.phrases import first_of
from domains.keys import name_key
from domains.models import DrillingEvent, Import, Well
from domains.names import find_ids
from importing.files import File
from importing.grid import Column, Grid
from importing.layout import Layout, Source
from importing.options import Options
from importing.report import BadValue, Findings, ImportRefused
from importing.sheets import Row, Sheet
from importing.witsml.activities import depths, is_plan, start_and_end, type_and_cause
from importing.witsml.elements import text_of, time_of
from importing.witsml.versions import Version
from importing.witsml.wellbores import Wellbores

KIND = "drilling_events"
MAX_BYTES = 100 * 2**20
# An activity that starts outside its report's day is numbered from here, apart from the next report's own.
STRAY = 1000
_FIELDS = ("well_id", "start_time", "end_time", "event_type", "sub_cause", "description", "sequence")


@dataclass
class _Report:
    file: File
    well: str
    version: Version
    plans: int = 0  # activities that did not happen
    depth_unit: str = ""
    rows: list[tuple[datetime | None, dict[str, str]]] = field(default_factory=list)
    newer: list[Version] = field(default_factory=list)  # that have the say over some of its period

    def give_way_to(self, newer: Version) -> int:
        """Drop the activities that this version corrects, and count them."""
        count = len(self.rows)
        self.rows = [row for row in self.rows if not newer.corrects(self.version, row[0])]
        self.newer.append(newer)
        return count - len(self.rows)


def read_reports(files: list[File], options: Options, findings: Findings) -> tuple[list[Layout], int]:
    """Return a table for each report, and how many activities gave way to a later version, given or stored."""
    reports = _read_files(files, options, findings)
    wells = find_ids(Well, {report.well for report in reports})
    by_well: dict[str, list[_Report]] = defaultdict(list)
    for report in sorted(reports, key=lambda report: report.version.order):
        by_well[name_key(report.well)].append(report)
    findings.blank_reports += [(report.well, str(report.version)) for report in reports if not report.rows]
    stored = _stored_versions(set(wells.values()))
    replaced = sum(_settle_versions(own, stored[wells.get(own[0].well)]) for own in by_well.values())
    if older := dict.fromkeys(report.file.name for report in reports if report.newer):
        message = _("Left out where a newer version of the report, stored or given, covers the same time: %(files)s.")
        findings.note(message % {"files": first_of(older)})
    return [_layout(report, wells.get(report.well), options) for report in reports], replaced


def _read_files(files: list[File], options: Options, findings: Findings) -> list[_Report]:
    zone = ZoneInfo(options.tz) if options.tz else timezone.get_default_timezone()
    wellbores = Wellbores(options.set.get("well_id", ""), findings)
    reports, others, with_plans = [], [], []
    for file in files:
        elements = _reports_in(file)
        try:
            own = [_read(element, file, zone, wellbores) for element in elements if not is_plan(element)]
        except BadValue as error:
            raise ImportRefused(f"{file.name}: {error}") from None
        reports += own
        if not elements:
            others.append(file.name)
        elif len(own) < len(elements) or any(report.plans for report in own):
            with_plans.append(file.name)
    if others:
        findings.note(_("Left out, as they hold no WITSML drillReport: %(files)s.") % {"files": first_of(others)})
    if with_plans:
        findings.note(_("Activities that were only planned are left out: %(files)s.") % {"files": first_of(with_plans)})
    return reports


def _reports_in(file: File) -> list[Any]:
    if file.path.stat().st_size > MAX_BYTES:
        raise ImportRefused(_("%(file)s is larger than %(size)d MB.") % {"file": file.name, "size": MAX_BYTES // 2**20})
    try:
        root = ElementTree.parse(file.path).getroot()
    except (ElementTree.ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise ImportRefused(_("%(file)s is not sound XML: %(error)s.") % {"file": file.name, "error": error}) from None
    return [root] if root.tag.rpartition("}")[2] == "drillReport" else root.findall(".//{*}drillReport")


def _read(element: Any, file: File, zone: tzinfo, wellbores: Wellbores) -> _Report:
    well, uid, uwi = wellbores.identify(element)
    if not (version := Version.of_report(element, zone)):
        raise BadValue(_("A report needs a dTimStart, and a dTimEnd after it."))
    activities = element.findall("{*}activity")
    done = [activity for activity in activities if not is_plan(activity)]
    report = _Report(file, well, version, plans=len(activities) - len(done))
    shared = {
        "report_date": str(version.start.date()),
        "rig": text_of(element, "wellboreInfo/rigAlias/name", "wellboreInfo/rig"),
        "contractor": text_of(element, "wellboreInfo/drillContractor"),
        "report_version": str(version),
        "wellbore_uid": uid,
        "uwi": uwi,
    }
    sequences: Counter[tuple[Any, str]] = Counter()
    for activity in done:
        (start, end), (event_type, cause) = start_and_end(activity, zone), type_and_cause(activity)
        time = time_of(start, zone)
        sequence = sequences[time, name_key(event_type)] + (0 if version.covers(time) else STRAY)
        sequences[time, name_key(event_type)] += 1
        cells = (well, start, end, event_type, cause, text_of(activity, "comments"), str(sequence))
        row = dict(zip(_FIELDS, cells, strict=True)) | {name: text for name, text in shared.items() if text}
        report.rows.append((time, row))
    if found := depths(done):
        texts, report.depth_unit = found
        for (_time, row), text in zip(report.rows, texts, strict=True):
            row["depth"] = text
    return report


def _stored_versions(well_ids: set[int]) -> dict[int | None, list[Version]]:
    """By well. Events carry their report's version, and a report that has none leaves it with its import."""
    imports = Import.objects.filter(kind=KIND, state=Import.State.DONE)
    blanks = [pair for pairs in imports.values_list("report__blank_reports", flat=True) for pair in pairs or ()]
    ids = find_ids(Well, {name for name, _text in blanks})
    events = DrillingEvent.objects.filter(well__in=well_ids).order_by().values_list("well_id", "report_version")
    found: dict[int | None, list[Version]] = defaultdict(list)
    for well_id, text in [*events.distinct(), *((ids[name], text) for name, text in blanks if name in ids)]:
        if version := Version.parse(text):
            found[well_id].append(version)
    return found


def _settle_versions(reports: list[_Report], stored: list[Version]) -> int:
    """`reports` are one well's, oldest first. Count the activities that give way."""
    replaced = 0
    for number, report in enumerate(reports, 1):
        own = report.version
        newer = [later.version for later in reports[number:]] + [other for other in stored if other.outranks(own)]
        replaced += sum(report.give_way_to(other) for other in newer if other.overlaps(own))
    return replaced


def _layout(report: _Report, well_id: int | None, options: Options) -> Layout:
    names = list(report.rows[0][1]) if report.rows else list(_FIELDS)
    rows: list[Row] = [list(cells.values()) for _time, cells in report.rows]
    columns = [Column(i, name, unit=report.depth_unit if name == "depth" else "") for i, name in enumerate(names)]
    layout = Layout(Grid(Sheet(report.file, lambda: iter(rows)), [], columns, 0))
    layout.sources = {column.name: Source((column,)) for column in columns if options.map.get(column.name) != ""}
    layout.sources |= {name: Source((text,)) for name, text in options.set.items()}
    if well_id:
        layout.replaces = Q(well=well_id) & _events_of(report.version)
        for newer in report.newer:
            layout.replaces &= ~_events_of(newer)
    return layout


def _events_of(version: Version) -> Q:
    """The stored events of a well that a report of this period has the say over."""
    inside = Q(start_time__gte=version.start, start_time__lt=version.end, sequence__lt=STRAY)
    # Another report of the same date, such as the night shift's, keeps its own strays.
    same_start = Q(report_version="") | Q(report_version__startswith=f"{version.start.isoformat()}/")
    return inside | (Q(report_date=version.start.date(), sequence__gte=STRAY) & same_start)
