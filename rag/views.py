"""The library, and the viewer. A document that the user may not see is answered like one that does not exist."""

import io
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from core import audit
from core.access import visible
from core.models import User
from rag import extraction, library, revisions
from rag.models import Chunk, Content, Document, Revision, Tag

_PICTURE_SIDE = 2000  # pixels; enough for a drilling report's small print
_DOCUMENTS_A_PAGE = 30
_PASSAGES_SHOWN = 200  # a sheet or a web page can be one very long page


@dataclass
class Line:
    text: str
    boxes: list[list[float]]
    marked: bool


@require_safe
@login_required
@cache_control(private=True, no_cache=True)
def library_page(request: HttpRequest) -> HttpResponse:
    user, filters = cast(User, request.user), library.Filters(request.GET)
    context: dict[str, Any] = {"filters": filters, "wells": library.well_names(user)}
    if filters.is_valid():
        wells = Prefetch("tags", Tag.objects.filter(kind=Tag.Kind.WELL), to_attr="wells")
        pages = Paginator(filters.documents(user).prefetch_related(wells), _DOCUMENTS_A_PAGE)
        context |= {"page": pages.get_page(request.GET.get("page")), "passages": filters.passages(user)}
    return render(request, "rag/library.html", context)


@require_safe
@login_required
@cache_control(private=True, no_cache=True)
def viewer(request: HttpRequest, pk: int) -> HttpResponse:
    readable = library.readable(cast(User, request.user))
    document = readable.filter(pk=pk).first()
    if document is None:
        return _elsewhere(request, pk)
    cited_revision = _revision(request, document)
    shown = cited_revision or document
    page_no = min(max(_number(request, "page", 1), 1), shown.page_count)
    marked = _marked_lines(request) if cited_revision else {}
    position = min(marked, default=-1)

    on_page = shown.chunks.filter(page_no=page_no).values(*revisions.TEXT_FIELDS)
    chunks = [Chunk(**text) for text in on_page.filter(position__gt=position - _PASSAGES_SHOWN // 2)[:_PASSAGES_SHOWN]]
    passages = [_lines(chunk, marked.get(chunk.position)) for chunk in chunks]
    cited = [line for lines in passages for line in lines if line.marked]
    pictured = bool(shown.file) and extraction.has_pictures(shown.file.name or "")
    context = {
        "document": document,
        "shown": shown,
        "is_lost": cited_revision is None,
        "page_no": page_no,
        "previous": document.viewer_url(page=page_no - 1, revision=shown.revision) if page_no > 1 else "",
        "next": document.viewer_url(page=page_no + 1, revision=shown.revision) if page_no < shown.page_count else "",
        "passages": passages,
        "shortened": on_page.count() > len(chunks),
        "pictured": pictured,
        "marks": [_mark(*box) for line in cited for box in line.boxes],
        "needs_ocr": page_no in shown.unread_pages,
        "source_url": shown.source_url if shown.source_url.lower().startswith(("http://", "https://")) else "",
        "revisions": [document, *document.revisions.all()],
        "successor": readable.filter(may_revise=document).first(),
    }
    return render(request, "rag/viewer.html", context | _found(request, document, shown, position))


def _marked_lines(request: HttpRequest) -> dict[int, list[str]]:
    """Each cited passage's position, and the numbers of its lines to mark: all of them, if none is given."""
    pairs = zip_longest(request.GET.getlist("passage"), request.GET.getlist("lines"), fillvalue="")
    return {int(passage): lines.replace(",", " ").split() for passage, lines in pairs if _is_number(passage)}


def _found(request: HttpRequest, document: Document, shown: Document | Revision, position: int) -> dict[str, Any]:
    query = request.GET.get("q", "").strip()[: library.QUERY_LENGTH]
    found = library.matches_in(shown, query)
    matches = found[: library.MOST_MATCHES]
    addresses = [
        document.viewer_url(
            page=one.page_no,
            revision=shown.revision,
            passage=one.position,
            lines=",".join(map(str, one.lines)),
            q=query,
        )
        for one in matches
    ]
    number = next((number for number, one in enumerate(matches, 1) if one.position == position), 0)
    return {
        "query": query,
        "matches": list(zip(matches, addresses, strict=True)),
        "more_matches": len(found) > len(matches),
        "match_number": number,
        "next_match": addresses[number] if 0 < number < len(addresses) else "",
    }


@require_safe
@login_required
@cache_control(private=True, no_cache=True)
def page_picture(request: HttpRequest, pk: int, page_no: int) -> HttpResponse:
    _document, shown = _with_file(request, pk)
    if not extraction.has_pictures(shown.file.name or "") or not 1 <= page_no <= shown.page_count:
        raise Http404
    with _opened(shown) as file:
        picture = extraction.render(shown.file.name or "", file.read(), page_no, _PICTURE_SIDE)
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=85, subsampling=0)
    return HttpResponse(encoded.getvalue(), content_type="image/jpeg")


@require_safe
@login_required
@cache_control(private=True, no_cache=True)
def download(request: HttpRequest, pk: int) -> FileResponse:
    document, shown = _with_file(request, pk)
    audit.record(cast(User, request.user), audit.Action.DOWNLOAD, document.doc_id, revision=shown.revision)
    # Always an attachment: an uploaded web page must never run as one of this site's.
    with _opened(shown) as file:
        return FileResponse(io.BytesIO(file.read()), as_attachment=True, filename=shown.filename)


def _elsewhere(request: HttpRequest, pk: int) -> HttpResponse:
    """A citation of a document that has become another's revision leads there."""
    joined = Document.with_deleted.filter(pk=pk, joined_to__isnull=False).first()
    if joined is None or not visible(request.user, Document).filter(pk=joined.joined_to_id or 0).exists():
        return render(request, "rag/gone.html", status=404)
    place = request.GET.copy()
    place["revision"] = str(joined.joined_after + _number(request, "revision", joined.revision))
    return redirect(f"{reverse('rag:viewer', args=[joined.joined_to_id])}?{place.urlencode()}")


def _revision(request: HttpRequest, document: Document) -> Document | Revision | None:
    """The revision that the address asks for, if it is still kept."""
    number = _number(request, "revision", document.revision)
    return document if number == document.revision else document.revisions.filter(revision=number).first()


def _with_file(request: HttpRequest, pk: int) -> tuple[Document, Content]:
    document = get_object_or_404(visible(request.user, Document), pk=pk)
    shown = _revision(request, document)
    if shown is None or not shown.file:
        raise Http404
    return document, shown


def _opened(shown: Content) -> Any:
    try:
        return shown.file.open()
    except FileNotFoundError as error:
        raise Http404 from error


def _number(request: HttpRequest, name: str, default: int) -> int:
    value = request.GET.get(name, "")
    return int(value) if _is_number(value) else default


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _lines(chunk: Chunk, numbers: list[str] | None) -> list[Line]:
    cited = numbers is not None
    return [
        Line(text, chunk.boxes[number] if chunk.boxes else [], cited and (not numbers or str(number) in numbers))
        for number, text in enumerate(chunk.snippet.split("\n"))
    ]


def _mark(left: float, top: float, right: float, bottom: float) -> dict[str, str]:
    edges = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    return {name: f"{fraction:.2%}" for name, fraction in edges.items()}
