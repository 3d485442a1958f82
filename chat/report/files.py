"""The report as a file that stands alone."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from chat.pages.replies import Result
from chat.pages.sheets import sheet_of
from chat.report.contents import Report
from domains.query import Table
from importing.writers import Page, write_xlsx


def name_of(report: Report, extension: str) -> str:
    return f"morning-report-{report.day}.{extension}"


def as_html(report: Report) -> str:
    return render_to_string("report/file.html", {"report": report, "site": settings.SITE_URL})


def as_workbook(report: Report) -> bytes:
    file = BytesIO()
    write_xlsx(_sheets(report), file)
    return file.getvalue()


def _sheets(report: Report) -> Iterator[Page]:
    parts = [(part.heading, part.result) for section in report.sections for part in section.parts]
    parts += [(pin.question, result) for pin, reply in report.pinned for result in reply.results]
    remarks = [(section.title, remark) for section in report.sections for remark in section.remarks]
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
    title = _("Morning report for %(day)s") % {"day": report.written_day}
    yield Page(_("Summary"), [title, _("Value"), _("Unit"), _("Notes")], summary)
    for number, (heading, result) in enumerate(parts, 1):
        yield sheet_of(_uncut(result), f"{number}. {heading}")


def _described(table: Table) -> str:
    return " ".join([f"{table.understood}.", table.headline, *table.notes]).strip()


def _uncut(result: Result) -> Table:
    return result.all_rows.whole() if result.is_cut else result.table
