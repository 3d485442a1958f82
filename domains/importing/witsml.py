"""WITSML 1.4 daily drilling reports, as tables of activities."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from defusedxml import DefusedXmlException, ElementTree
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from domains.importing.files import File
from domains.importing.grid import Column, Grid
from domains.importing.layout import Layout, Source
from domains.importing.options import Options
from domains.importing.report import Findings, ImportRefused, listed
from domains.importing.sheets import Exact, Row, Sheet
from domains.keys import name_key
from domains.models import Well
from domains.names import find_ids
from domains.units import Quantity, find_unit

KIND = "drilling_events"
MAX_BYTES = 100 * 2**20
# An activity that starts outside its report's day is numbered from here, apart from the next report's own.
STRAY = 1000
_FIELDS = ("well_id", "start_time", "end_time", "event_type", "sub_cause", "description", "report_date", "sequence")


@dataclass
class _Report:
    file: File
    well: str
    start: datetime
    end: datetime
    created: datetime
    depth_unit: str
    rows: list[tuple[datetime | None, dict[str, str]]] = field(default_factory=list)

    def covers(self, time: datetime | None) -> bool:
        return time is not None and self.start <= time < self.end

    def corrects(self, other: "_Report", time: datetime | None) -> bool:
        return self.covers(time) if other.covers(time) else self.start == other.start


def read_reports(files: list[File], options: Options, findings: Findings) -> tuple[list[Layout], int]:
    """Return a table for each report, and how many activities a later version among them replaced."""
    zone = ZoneInfo(options.tz) if options.tz else timezone.get_default_timezone()
    found = {file: [_read(report, file, zone, options) for report in _reports_in(file)] for file in files}
    if others := [file.name for file, reports in found.items() if not reports]:
        findings.note(_("Left out, as they hold no WITSML drillReport: %(files)s.") % {"files": listed(others)})
    by_well: dict[str, list[_Report]] = {}
    replaced = 0
    for report in sorted((report for reports in found.values() for report in reports), key=lambda r: r.created):
        earlier = by_well.setdefault(name_key(report.well), [])
        for old in earlier:
            if old.start < report.end and report.start < old.end:
                kept = [row for row in old.rows if not report.corrects(old, row[0])]
                replaced += len(old.rows) - len(kept)
                old.rows = kept
        earlier.append(report)
    reports = [report for reports in found.values() for report in reports]
    wells = find_ids(Well, {report.well for report in reports})
    return [_layout(report, wells.get(report.well), options) for report in reports], replaced


def _reports_in(file: File) -> list[Any]:
    if file.path.stat().st_size > MAX_BYTES:
        raise ImportRefused(_("%(file)s is larger than %(size)d MB.") % {"file": file.name, "size": MAX_BYTES // 2**20})
    try:
        root = ElementTree.parse(file.path).getroot()
    except (ElementTree.ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise ImportRefused(_("%(file)s is not sound XML: %(error)s.") % {"file": file.name, "error": error}) from None
    return [root] if root.tag.rpartition("}")[2] == "drillReport" else root.findall(".//{*}drillReport")


def _text(element: Any, path: str) -> str:
    return (element.findtext("/".join("{*}" + step for step in path.split("/"))) or "").strip()


def _time(text: str, zone: tzinfo) -> datetime | None:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or zone)


def _read(element: Any, file: File, zone: tzinfo, options: Options) -> _Report:
    well = options.set.get("well_id") or _text(element, "nameWellbore")
    start, end = (_time(_text(element, name), zone) for name in ("dTimStart", "dTimEnd"))
    if not (well and start and end):
        raise ImportRefused(_("%(file)s: a report needs nameWellbore, dTimStart and dTimEnd.") % {"file": file.name})
    depths = element.findall("{*}activity/{*}md")
    units = {uom: find_unit(uom or "", Quantity.LENGTH) for uom in (depth.get("uom") for depth in depths)}
    created = _time(_text(element, "createDate"), zone) or datetime.min.replace(tzinfo=UTC)
    is_mixed = len(units) > 1 and all(units.values())
    report = _Report(file, well, start, end, created, "m" if is_mixed else "/".join(map(str, units)))
    shared = {
        "rig": _text(element, "wellboreInfo/rigAlias/name"),
        "contractor": _text(element, "wellboreInfo/drillContractor"),
    }
    sequences: Counter[tuple[Any, str]] = Counter()
    for activity in element.iterfind("{*}activity"):
        main, _dashes, sub = (part.strip() for part in _text(activity, "proprietaryCode").partition("--"))
        event_type = "NPT" if main.casefold() == "interruption" else main
        time = _time(_text(activity, "dTimStart"), zone)
        sequence = sequences[time, event_type] + (0 if report.covers(time) else STRAY)
        sequences[time, event_type] += 1
        times = (_text(activity, "dTimStart"), _text(activity, "dTimEnd"))
        cells = (well, *times, event_type, sub, _text(activity, "comments"), str(start.date()), str(sequence))
        row = dict(zip(_FIELDS, cells, strict=True)) | {name: text for name, text in shared.items() if text}
        if depths:
            row["depth"] = _depth(activity.find("{*}md"), units if is_mixed else {})
        report.rows.append((time, row))
    return report


def _depth(md: Any, to_metres: dict[str, Any]) -> str:
    text = "" if md is None else (md.text or "").strip()
    try:
        value = float(text)
    except ValueError:
        return text
    if to_metres and value != -999.99:
        value *= to_metres[md.get("uom")].factor
    return Exact(value)


def _layout(report: _Report, well_id: int | None, options: Options) -> Layout:
    names = list(report.rows[0][1]) if report.rows else list(_FIELDS)
    rows: list[Row] = [list(cells.values()) for _time, cells in report.rows]
    columns = [Column(i, name, unit=report.depth_unit if name == "depth" else "") for i, name in enumerate(names)]
    layout = Layout(Grid(Sheet(report.file, lambda: iter(rows)), [], columns, 0))
    layout.sources = {column.name: Source((column,)) for column in columns if options.map.get(column.name) != ""}
    layout.sources |= {name: Source((text,)) for name, text in options.set.items()}
    if well_id:
        inside = Q(start_time__gte=report.start, start_time__lt=report.end, sequence__lt=STRAY)
        layout.replaces = Q(well=well_id) & (inside | Q(report_date=report.start.date(), sequence__gte=STRAY))
    return layout
