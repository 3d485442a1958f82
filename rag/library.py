"""Finding documents by title, well, kind and date, and finding words within one."""

import re
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import DateField, Q, QuerySet
from django.db.models.functions import Cast, Coalesce, Lower
from django.utils.translation import gettext_lazy as _

from core.access import visible
from core.models import User
from rag import search, tags
from rag.models import Document, Revision, Tag
from rag.quotes import Hit

QUERY_LENGTH = 200
MOST_MATCHES = 200
_MOST_WORDS = 12
_WELLS_OFFERED = 1000
_PASSAGES = 5
_ORDERS: dict[str, Any] = {
    # TruncDate gives nothing on a MySQL that has no time zone tables.
    "": Coalesce("dated", Cast("revised_at", DateField())).desc(),
    "added": "-revised_at",
    "title": Lower("title"),
}


def _day_field(label: Any) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class Filters(forms.Form):
    q = forms.CharField(label=_("Title or words"), required=False, max_length=QUERY_LENGTH, widget=forms.SearchInput)
    well = forms.CharField(
        label=_("Well"), required=False, max_length=QUERY_LENGTH, widget=forms.TextInput({"list": "wells"})
    )
    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=[("", _("all kinds")), *Document.Kind.choices])
    start = _day_field(_("From"))
    end = _day_field(_("To"))
    order = forms.ChoiceField(
        label=_("Order"), required=False, choices=[("", _("newest")), ("added", _("last added")), ("title", _("title"))]
    )

    def clean(self) -> None:
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start and end and start > end:
            self.add_error("end", _("The period ends before it starts."))

    def narrowed(self, user: User) -> QuerySet[Document]:
        """The user's documents of this well, kind and period."""
        documents, chosen = readable(user), self.cleaned_data
        if chosen["well"]:
            documents = documents.filter(_mentions_well(chosen["well"]))
        if chosen["kind"]:
            documents = documents.filter(kind__in=[chosen["kind"], *[""] * (chosen["kind"] == Document.Kind.OTHER)])
        for_dated = {lookup: chosen[name] for name, lookup in (("start", "gte"), ("end", "lte")) if chosen[name]}
        if for_dated:
            days = Tag.objects.filter(kind=Tag.Kind.DATE, **{f"key__{how}": str(day) for how, day in for_dated.items()})
            dated = Q(**{f"dated__{how}": day for how, day in for_dated.items()})
            documents = documents.filter(dated | Q(dated=None, pk__in=days.values("document")))
        return documents

    def documents(self, user: User) -> QuerySet[Document]:
        query, named = self.cleaned_data["q"], Q()
        for word in _words(query):
            named &= Q(title__icontains=word) | Q(filename__icontains=word) | Q(doc_id__iexact=word)
        documents = self.narrowed(user).filter(named | _mentions_well(query) if query else named)
        return documents.order_by(_ORDERS[self.cleaned_data["order"]], "-pk")

    def passages(self, user: User) -> list[Hit]:
        """The best passages with the query's words: what one remembers is often not in the title."""
        if not (query := self.cleaned_data["q"]):
            return []
        hits = search.search(query, user, top_k=search.MOST_HITS, alpha=1)
        fitting = self.narrowed(user).filter(doc_id__in={hit.doc_id for hit in hits})
        doc_ids = set(fitting.values_list("doc_id", flat=True))
        return [hit for hit in hits if hit.doc_id in doc_ids][:_PASSAGES]


def readable(user: User) -> QuerySet[Document]:
    return visible(user, Document).filter(revision__gt=0)


def wells_of(documents: Any) -> QuerySet[Tag]:
    return Tag.objects.filter(kind=Tag.Kind.WELL, document__in=documents)


def well_names(user: User) -> list[str]:
    return list(wells_of(readable(user)).order_by("label").values_list("label", flat=True).distinct()[:_WELLS_OFFERED])


def _mentions_well(name: str) -> Q:
    keys = tags.well_keys([name, *tags.wells_in(name).values()])
    return Q(pk__in=Tag.objects.filter(kind=Tag.Kind.WELL, key__in=keys).values("document"))


def _words(query: str) -> list[str]:
    """Words in quotation marks count as one."""
    return [phrase or word for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', query)][:_MOST_WORDS]


@dataclass
class Match:
    page_no: int
    position: int
    lines: list[int]
    parts: list[str]  # its text, cut so that every second part is a word that was looked for


def matches_in(revision: Document | Revision, query: str) -> list[Match]:
    """The passages that hold every word, in order. It stops at one more than MOST_MATCHES."""
    words = _words(query.replace("\0", ""))
    if not words:
        return []
    patterns = [re.compile(re.escape(word), re.I) for word in words]
    any_word = re.compile(f"({'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})", re.I)
    # SQLite folds the case of ASCII letters only.
    chunks = revision.chunks.filter(*(Q(snippet__icontains=word) for word in words if word.isascii()))
    found: list[Match] = []
    for page_no, position, snippet in chunks.values_list("page_no", "position", "snippet").iterator():
        if all(pattern.search(snippet) for pattern in patterns):
            lines = snippet.split("\n")
            counts = [sum(bool(pattern.search(line)) for pattern in patterns) for line in lines]
            best = [number for number, count in enumerate(counts) if count == len(words)]
            best = best or [number for number, count in enumerate(counts) if count]
            found.append(Match(page_no, position, best, any_word.split(" … ".join(lines[number] for number in best))))
        if len(found) > MOST_MATCHES:
            break
    return found
