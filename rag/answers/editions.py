"""The revision and the date that a document gives itself."""

import re

from rag import tags
from rag.models import Document

_REVISION = re.compile(r"(?<![^\W_])(?:revision|revisi|rev)\.?[ :_-]*(?:\d{1,3}|(?-i:[A-Z]))(?![^\W_])", re.I)
_DATE = rf"{tags.DAY} {tags.MONTH} \d{{4}}|[a-z]+ \d\d?, \d{{4}}|\d{{4}}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-]\d{{4}}"
_DATED = re.compile(
    rf"(?:\b(?:effective|issued?|berlaku|diterbitkan|dated|report|rpt)(?: date| on| sejak)?|(?:^|; )(?:date|tanggal))"
    rf"[ :]+(?P<date>{_DATE})",
    re.I | re.M,
)


def edition_of(document: Document, opening: str, has_a_lookalike: bool) -> str:
    """In the document's own words, less what its title already says."""
    revision = _REVISION.search(opening) or _REVISION.search(document.filename)
    stated = _DATED.search(opening)
    day = stated["date"] if stated else str(document.dated or "")
    parts = [
        revision[0] if revision and not _REVISION.search(document.title) else "",
        "" if tags.dates_in(document.title) else day,
        document.filename if has_a_lookalike else "",
    ]
    return ", ".join(filter(None, parts))
