"""The viewer that a citation opens. A document that the user may not see is answered like one that does not exist."""

import io
from dataclasses import dataclass
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from core import audit
from core.access import visible
from core.models import AuditEntry, User
from rag import extraction
from rag.models import Chunk, Document

_PICTURE_SIDE = 2000  # pixels; enough for a drilling report's small print
_PASSAGES_SHOWN = 200  # a sheet or a web page can be one very long page


@dataclass
class Line:
    text: str
    boxes: list[list[float]]
    marked: bool


@require_safe
@login_required
@cache_control(private=True, no_cache=True)
def viewer(request: HttpRequest, pk: int) -> HttpResponse:
    document = visible(request.user, Document).filter(pk=pk, revision__gt=0).first()
    if document is None:
        return render(request, "rag/gone.html", status=404)
    superseded = _number(request, "revision", document.revision) != document.revision
    page_no = min(max(_number(request, "page", 1), 1), document.page_count)
    position = -1 if superseded else _number(request, "passage", -1)
    numbers = request.GET.get("lines", "").replace(",", " ").split()

    on_page = document.chunks.filter(page_no=page_no).defer("vectors")
    chunks = list(on_page.filter(position__gt=position - _PASSAGES_SHOWN // 2)[:_PASSAGES_SHOWN])
    passages = [_lines(chunk, chunk.position == position, numbers) for chunk in chunks]
    cited = [line for lines in passages for line in lines if line.marked]
    pictured = bool(document.file) and extraction.has_pictures(document.file.name or "")
    context = {
        "document": document,
        "superseded": superseded,
        "page_no": page_no,
        "previous": document.viewer_url(page=page_no - 1) if page_no > 1 else "",
        "next": document.viewer_url(page=page_no + 1) if page_no < document.page_count else "",
        "passages": passages,
        "shortened": on_page.count() > len(chunks),
        "pictured": pictured,
        "marks": [_mark(*box) for line in cited for box in line.boxes],
        "needs_ocr": page_no in document.unread_pages,
        "source_url": document.source_url if document.source_url.lower().startswith(("http://", "https://")) else "",
    }
    return render(request, "rag/viewer.html", context)


@require_safe
@login_required
@cache_control(private=True, no_cache=True)
def page_picture(request: HttpRequest, pk: int, page_no: int) -> HttpResponse:
    document = _with_file(request, pk)
    if not extraction.has_pictures(document.file.name or "") or not 1 <= page_no <= document.page_count:
        raise Http404
    with _opened(document) as file:
        picture = extraction.render(document.file.name or "", file.read(), page_no, _PICTURE_SIDE)
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=85, subsampling=0)
    return HttpResponse(encoded.getvalue(), content_type="image/jpeg")


@require_safe
@login_required
@cache_control(private=True, no_cache=True)
def download(request: HttpRequest, pk: int) -> FileResponse:
    document = _with_file(request, pk)
    audit.record(cast(User, request.user), AuditEntry.Action.DOWNLOAD, document.doc_id, revision=document.revision)
    # Always an attachment: an uploaded web page must never run as one of this site's.
    with _opened(document) as file:
        return FileResponse(io.BytesIO(file.read()), as_attachment=True, filename=document.filename)


def _with_file(request: HttpRequest, pk: int) -> Document:
    return get_object_or_404(visible(request.user, Document).exclude(file=""), pk=pk)


def _opened(document: Document) -> Any:
    try:
        return document.file.open()
    except FileNotFoundError as error:
        raise Http404 from error


def _number(request: HttpRequest, name: str, default: int) -> int:
    value = request.GET.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _lines(chunk: Chunk, cited: bool, numbers: list[str]) -> list[Line]:
    return [
        Line(text, chunk.boxes[number] if chunk.boxes else [], cited and (not numbers or str(number) in numbers))
        for number, text in enumerate(chunk.snippet.split("\n"))
    ]


def _mark(left: float, top: float, right: float, bottom: float) -> dict[str, str]:
    edges = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    return {name: f"{fraction:.2%}" for name, fraction in edges.items()}
