"""Noticing that a new document may be another revision of one that is there. Only a person joins them."""

import re
from pathlib import PurePath

from django.db.models import Q

from rag.models import Document

_CANDIDATES = 300
_COMPARED = 5
_MOSTLY, _PARTLY = 0.6, 0.2  # shares of the shorter text's lines that the other has too
_NUMBER = r"(?:rev(?:ision|isi)?|ver(?:sion|si)?|edisi|edition|[rv](?=\d))[ ._-]*(\d+(?:\.\d+)*|[a-h])"
_WORD = r"final|draft|updated?|new|baru|terbaru|old|lama|copy|salinan|revised|revisi|rev"
_EDITION = re.compile(rf"(?i)(?<![a-z])(?:{_NUMBER}|{_WORD})(?![a-z\d])|\(\d\)")
_EARLIER = re.compile(r"(?i)(?<![a-z])(?:draft|old|lama)(?![a-z])")


def note(document: Document) -> None:
    """Mark the later of this document and the one that it most resembles."""
    others = Document.objects.filter(revision__gt=0).exclude(pk=document.pk)
    first_word = "".join(_bare(_stem(document)).split()[:1]) or document.filename
    named = others.filter(Q(title=document.title) | Q(filename__icontains=first_word))[:_CANDIDATES]
    suspects = [(other, share) for other in named if (share := _share_needed(document, other)) is not None]
    suspects.sort(key=lambda suspect: _edition(suspect[0]), reverse=True)
    lines = _lines(document) if suspects else set()
    for other, share in suspects[:_COMPARED]:
        theirs = _lines(other)
        if len(lines & theirs) >= share * min(len(lines), len(theirs)):
            earlier, later = sorted((document, other), key=_edition)
            Document.objects.filter(pk=later.pk).update(may_revise=earlier)
            return


def _share_needed(one: Document, other: Document) -> float | None:
    """How much text the two must share, given their names. None where those rule it out."""
    same_name, same_title = _bare(_stem(one)) == _bare(_stem(other)), _bare(one.title) == _bare(other.title)
    if _marks(one) != _marks(other):
        return 0 if same_name and same_title else _PARTLY if same_name else _MOSTLY if same_title else None
    # Each day's report has the same title and most of the same lines.
    figures = [re.findall(r"\d+", _stem(document)) for document in (one, other)]
    return _MOSTLY if (same_name or same_title) and one.dated == other.dated and figures[0] == figures[1] else None


def _stem(document: Document) -> str:
    return PurePath(document.filename).stem


def _bare(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _EDITION.sub(" ", name).casefold()))


def _marks(document: Document) -> list[str]:
    return [mark[0].casefold() for mark in _EDITION.finditer(f"{_stem(document)} {document.title}")]


def _edition(document: Document) -> tuple[list[int], bool, int]:
    """Sorts the later revision last."""
    name = f"{_stem(document)} {document.title}"
    number = next((mark[1] for mark in _EDITION.finditer(name) if mark[1]), "").lower()
    parts = [ord(number) - ord("z")] if number.isalpha() else [int(part) for part in number.split(".") if part]
    return parts, not _EARLIER.search(name), document.pk


def _lines(document: Document) -> set[str]:
    return {line for snippet in document.chunks.values_list("snippet", flat=True) for line in snippet.split("\n")}
