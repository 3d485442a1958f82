"""Opening a file as what it is, whatever its name says: many systems call a text export or a web page .xls."""

import re

from django.utils.translation import gettext_lazy

from importing.files import WELL_LOG, File
from importing.report import ImportRefused
from importing.sheets import Sheet
from importing.text_files import text_sheet
from importing.workbooks import workbook_sheets

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NO_TABLES = {
    rb"<[?!\w].*urn:schemas-microsoft-com:office:spreadsheet": gettext_lazy(
        "%(file)s is an XML Spreadsheet 2003 (SpreadsheetML) file. Open it in a spreadsheet, and save it as XLSX."
    ),
    rb"(?:<[?!][^>]*>\s*)*<(?:html|head|body|meta|style|table|div)\b|MIME-Version:": gettext_lazy(
        "%(file)s is a web page (HTML), not a workbook. Open it in a spreadsheet, and save it as XLSX."
    ),
    rb"<\?xml": gettext_lazy("%(file)s is XML, not a table. If it is a WITSML report, end its name with .xml."),
    rb"%PDF-": gettext_lazy("%(file)s is a PDF, not a table. Add it to the documents."),
    rb"(?:#[^\r\n]*\s+)*+~V": WELL_LOG,
}


def open_sheets(file: File, encoding: str | None) -> list[Sheet]:
    with file.path.open("rb") as stream:
        start = stream.read(8192)
    if start.startswith(_WORKBOOK):
        return workbook_sheets(file)
    marks = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # ASCII, in UTF-8 or UTF-16
    for signature, message in _NO_TABLES.items():
        if re.match(signature, marks, re.DOTALL | re.IGNORECASE):
            raise ImportRefused(message % {"file": file.name})
    return [text_sheet(file, encoding or "utf-8")]
