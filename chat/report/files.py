"""A report as a file that stands alone."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from chat.pages.replies import Result
from chat.pages.sheets import sheet_of
from chat.report.contents import Report
from chat.report.draft import Part
from chat.report.pictures import can_draw, picture_of
from domains.query import Table
from importing.writers import Page, write_xlsx

Source = Callable[[bytes], str]  # where a picture is to be found


def name_of(report: Report, extension: str) -> str:
    span = report.span
    name = {"daily": f"morning-report-{span.first}", "monthly": f"monthly-report-{span.first:%Y-%m}"}
    return f"{name.get(span.kind, f'weekly-report-{span.first}')}.{extension}"


def in_place(png: bytes) -> str:
    return f"data:image/png;base64,{b64encode(png).decode()}"


def document(report: Report, source: Source = in_place) -> dict[str, Any]:
    """What report/document.html takes: each part with its picture, where it is better drawn than listed."""

    def drawn(part: Part) -> dict[str, Any]:
        if not can_draw(part.shown.table):
            return {"part": part}
        picture = picture_of(part.shown.table, report.lang, part.is_half)
        return {"part": part, "picture": picture, "src": source(picture.png)}

    sections = [(section, _in_rows([drawn(part) for part in section.parts])) for section in report.sections]
    pinned = [(pin, reply, [drawn(Part("", result)) for result in reply.results]) for pin, reply in report.pinned]
    return {"report": report, "sections": sections, "pinned": pinned, "site": settings.SITE_URL}


def _in_rows(parts: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Two halves stand side by side."""
    rows: list[list[dict[str, Any]]] = []
    for each in parts:
        if each["part"].is_half and rows and len(rows[-1]) == 1 and rows[-1][0]["part"].is_half:
            rows[-1].append(each)
        else:
            rows.append([each])
    return rows


@cache
def _style(name: str) -> str:
    return Path(str(finders.find(f"sumur/css/{name}.css"))).read_text(encoding="utf-8")


def as_html(report: Report, source: Source = in_place) -> str:
    styles = [_style("document"), _style("paper")]
    return render_to_string("report/file.html", document(report, source) | {"styles": styles})


def as_workbook(report: Report) -> bytes:
    file = BytesIO()
    write_xlsx(_sheets(report), file)
    return file.getvalue()


def _sheets(report: Report) -> Iterator[Page]:
    parts = [(part.heading or section.title, part.result) for section in report.sections for part in section.parts]
    parts += [(pin.question, result) for pin, reply in report.pinned for result in reply.results]
    remarks = [(report.brief_title, sentence) for sentence in report.brief]
    remarks += [(section.title, remark) for section in report.sections for remark in section.remarks]
    summary: list[list[Any]] = [
        *([f.label, f.value, f.unit, f.comment] for f in report.figures),
        [],
        *([_("Warning"), None, None, warning] for warning in report.warnings),
        *([title, None, None, remark] for title, remark in remarks),
        *([pin.question, None, None, reply.text] for pin, reply in report.pinned),
        [],
        # A sheet's name holds only 31 characters, so here is what each one is.
        *([f"{n}. {heading}", None, None, _described(result.table)] for n, (heading, result) in enumerate(parts, 1)),
    ]
    yield Page(_("Summary"), [report.title, _("Value"), _("Unit"), _("Notes")], summary)
    for number, (heading, result) in enumerate(parts, 1):
        yield sheet_of(_uncut(result), f"{number}. {heading}")


def _described(table: Table) -> str:
    return " ".join([f"{table.understood}.", table.headline, *table.notes]).strip()


def _uncut(result: Result) -> Table:
    return result.all_rows.whole() if result.is_cut else result.table
