"""Which stored document, if any, an arriving file belongs to. A shared name alone never decides that."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from core.access import visible
from core.models import User
from core.refusals import Forbidden, Refusal
from rag import audiences
from rag.audiences import Limit
from rag.models import Document, readable_by

_NAMED = 5


def has_left_this_host(path: str) -> bool:
    """Only its feed can tell of a file on a server."""
    return "://" not in path and not Path(path).exists()


@dataclass
class Arrival:
    name: str
    checksum: str
    sender: User
    limit: Limit | None  # None if nobody chose one
    doc_id: str = ""
    path: str = ""
    replace: bool = False
    has_left: Callable[[str], bool] = has_left_this_host  # whether a file is no longer at a path

    def document(self) -> Document | None:
        if self.doc_id:
            return self._with_id()
        if self.path:
            return self._at_path() or self._moved()
        if self.replace and (namesake := self._only_namesake()):
            return namesake
        # A limited file is the same under any name: a second copy would have an audience of its own.
        copies = self._seen.filter(self._same_bytes).filter(Q(filename=self.name) | Q(audiences__isnull=False))
        return copies.first()

    def namesakes(self) -> str:
        """The IDs of the sender's documents that have this file's name."""
        ids = list(self._seen.filter(filename=self.name).values_list("doc_id", flat=True)[: _NAMED + 1])
        return ", ".join(ids[:_NAMED]) + (", …" if ids[_NAMED:] else "")

    def first_limit(self) -> tuple[Limit, list[str]]:
        """A new document's limit. If nobody chose one, that of the limited documents that it may be a version of."""
        if self.limit is not None:
            return self.limit, []
        limited = Document.with_deleted.filter(audiences__isnull=False).distinct().prefetch_related("groups")
        # A namesake that the sender knows nothing of must have no effect, or that would reveal it.
        known = Q(pk__in=Document.with_deleted.filter(readable_by(self.sender))) | Q(revised_by=self.sender.username)
        namesakes = limited.filter(known, filename=self.name)
        relatives = [
            one for one in namesakes if not self.path or one.path in ("", self.path) or self.has_left(one.path)
        ]
        relatives += limited.filter(self._same_bytes) | limited.filter(revisions__checksum=self.checksum)
        if not relatives:
            return {}, []
        first, *others = map(audiences.limit_of, relatives)
        limit = {pk: name for pk, name in first.items() if all(pk in other for other in others)}
        if not limit:
            raise Refusal(_("Say which groups may see this file."))
        shown = self._seen.filter(pk=relatives[0].pk).first()
        note = _("It is limited to %(groups)s, since it may be a version of %(doc_id)s.")
        return limit, [note % {"groups": audiences.told(limit), "doc_id": shown.doc_id}] if shown else []

    @property
    def _seen(self) -> QuerySet[Document]:
        return visible(self.sender, Document)

    @property
    def _same_bytes(self) -> Q:
        return Q(checksum=self.checksum) | Q(incoming_checksum=self.checksum)

    @cached_property
    def _copies(self) -> list[Document]:
        """Documents with these bytes, or whose file had them when a command last saw it. Deleted ones come last."""
        copies = Document.with_deleted.filter(self._same_bytes | Q(path_checksum=self.checksum)).order_by("pk")
        return sorted(copies, key=lambda one: bool(one.deleted_at))

    def _with_id(self) -> Document | None:
        document = self._seen.filter(doc_id=self.doc_id).first()
        if document is None and Document.with_deleted.filter(doc_id=self.doc_id).exists():
            raise Forbidden(_("You may not use the ID %(doc_id)s.") % {"doc_id": self.doc_id})
        return document

    def _only_namesake(self) -> Document | None:
        namesakes = list(self._seen.filter(filename=self.name)[:2])
        if len(namesakes) > 1:
            message = _("Several documents have this file name: %(documents)s. Add the revision to the one you mean.")
            raise Refusal(message % {"documents": self.namesakes()})
        return next(iter(namesakes), None)

    def _at_path(self) -> Document | None:
        """A deleted document counts only while its file is unchanged."""
        copy = next((one for one in self._copies if one.path == self.path), None)
        if copy and not copy.deleted_at:  # the usual case, which needs no search through all the paths
            return copy
        # Compared here too, since MySQL ignores case.
        return next((one for one in Document.objects.filter(path=self.path) if one.path == self.path), copy)

    def _moved(self) -> Document | None:
        """The same bytes, gone from where they were or uploaded under this name. Of several, the likest path."""
        uploaded = [one for one in self._copies if not (one.path or one.deleted_at) and one.filename == self.name]
        moved = [one for one in self._copies if one.path and self.has_left(one.path)]
        return max(
            moved + uploaded, key=lambda one: (not one.deleted_at, _shared_end(one.path, self.path)), default=None
        )


def _shared_end(path: str, other: str) -> int:
    pairs = list(zip(reversed(Path(path).parts), reversed(Path(other).parts), strict=False))
    return next((count for count, (one, two) in enumerate(pairs) if one != two), len(pairs))
