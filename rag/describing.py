"""What kind of document a text is, and which day it is of. Staff can correct both."""

import re
from collections import Counter
from datetime import date
from pathlib import PurePath

from rag import tags
from rag.language import language_of
from rag.models import Document

Kind = Document.Kind

_OPENING_LINES = 12
_LINE_WORDS = 25
_FEWEST_RECORDS = 8
_KIND_WORDS = {
    Kind.MINUTES: "minutes|mom|notulen|notula|risalah|berita acara",
    Kind.NOTICE: "alert|notice|bulletin|memo|memorandum|circular|ntl|edaran|pengumuman|nota dinas",
    Kind.REPORT: "reports?|laporan|ddr|investigation|investigasi|evaluation|evaluasi|study|kajian|review|survey|audit",
    Kind.REGULATION: "regulations?|cfr|undang|uu|peraturan|permen|kepmen|keputusan",
    Kind.PROCEDURE: "procedures?|prosedur|sop|tko|tki|manual|handbook|guides?|guidelines?|pedoman|panduan|instructions?"
    "|instruksi|standards?|standar|policy|kebijakan|how to",
    Kind.PLAN: "plan|program|programme|rencana|proposal|usulan",
    Kind.CONTRACT: "contract|agreement|kontrak|perjanjian",
    Kind.FORM: "form|formulir|permit|izin|certificate|sertifikat|checklist",
}
_KIND_PATTERNS = {kind: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.I) for kind, words in _KIND_WORDS.items()}
_KIND_OF_FORMAT = {".pptx": Kind.SLIDES}
_ANOTHER_DAY = re.compile(r"(?i)spud|tajak|expir|until|sampai|next|last|due|supersed|birth|lahir")
_ISSUED = re.compile(r"(?i)\b(?:effective|issued|dated|held|berlaku|diterbitkan|diadakan|tertanggal)\b([^.;]{8,40})")
_ENACTED = re.compile(r"(?i)\b(?:ditetapkan|disahkan|diundangkan) di \w+,?\spada tanggal,? (.{8,20})")


def kind_of(title: str, filename: str, snippets: list[str]) -> str:
    """By the title, else the file's name, else the opening lines. Blank if none tells."""
    suffix = PurePath(filename).suffix.lower()
    if suffix == ".xlsx" and _are_records(snippets):
        return Kind.RECORDS
    for text in (title, filename, *_opening(snippets)[:3]):
        found = [(match.start(), kind) for kind, words in _KIND_PATTERNS.items() if (match := words.search(text))]
        if found and suffix not in _KIND_OF_FORMAT:
            # English names the kind last ("Audit Procedure"), and Indonesian first ("Prosedur Audit").
            return (min if language_of(f"{text} {' '.join(snippets[:3])}") == "id" else max)(found)[1]
    return _KIND_OF_FORMAT.get(suffix, "")


def date_of(title: str, filename: str, snippets: list[str]) -> date | None:
    """The day that the title, the file's name or the opening lines give, or on which a regulation was signed."""
    text = "\n".join(snippets)
    opening = [part for line in _opening(snippets) for part in line.split(";") if not _ANOTHER_DAY.search(part)]
    stated = _ISSUED.findall("\n".join(snippets[:1])) + _ENACTED.findall(text)[:1]
    for line in (title, PurePath(filename).stem, *opening, *stated):
        if written := tags.dates_as_written(line):
            days = tags.dates_in(written[-1])  # of a period, its end
            days = days if len(days) < 2 else [day for day in tags.dates_in(text) if day in days]
            if len(days) == 1:
                return days[0]
    return None


def _opening(snippets: list[str]) -> list[str]:
    """The first lines that are neither sentences nor a table's rows."""
    lines = "\n".join(snippets[:_OPENING_LINES]).split("\n")[:_OPENING_LINES]
    labels = Counter(map(_label, lines))
    return [one for one in lines if len(one.split()) <= _LINE_WORDS and one[-1:] != "." and labels[_label(one)] == 1]


def _are_records(snippets: list[str]) -> bool:
    lines = "\n".join(snippets).split("\n")
    rows = Counter(_label(line) for line in lines if "; " in line)
    many = [count for count in rows.values() if count >= _FEWEST_RECORDS]
    return 2 * sum(many) > len(lines)


def _label(line: str) -> str:
    return line.partition(":")[0]
