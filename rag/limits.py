"""The documents that a user whose groups are limited to oil and gas fields may read."""

from django.db.models import Q, QuerySet

from core.access import can
from core.limits import NO_LIMIT, Limit, limits_of
from core.models import GroupLimit, User
from domains.limits.rows import among
from domains.limits.territory import Side
from rag.models import Audience, Document
from rag.placing import documents_on


def readable_within_limits(user: User, document: str) -> Q:
    """Limiting a document of no field to a group grants it to that group. One of another field stays closed."""
    addressed, readable = Audience.objects.values("document_id"), Q(pk__in=[])
    limits = {stored.group_id: Limit.of(stored) for stored in GroupLimit.objects.filter(group__user=user)}
    for group in user.groups.values_list("pk", flat=True):
        its_own = Q((f"{document}__in", addressed.filter(group=group)))
        readable |= its_own & _within(limits.get(group, NO_LIMIT), document, unassigned=True)
    if can(user, "view", Document):
        limit = limits_of(user).on(Document)
        readable |= ~Q((f"{document}__in", addressed)) & _within(limit, document, limit.unassigned)
    return readable


def beyond_editing(user: User) -> QuerySet[Document]:
    """Those that another group may let the user read, and that their right to change documents does not reach."""
    limit = limits_of(user).on(Document, action="change")
    granted = Audience.objects.filter(group__user=user, group__limit__isnull=False).values("document_id")
    reached = _within(limit, "pk", limit.unassigned) | Q(pk__in=granted) & _within(limit, "pk", unassigned=True)
    return Document.objects.none() if limit.fields is None else Document.objects.exclude(reached)


def _within(limit: Limit, document: str, unassigned: bool) -> Q:
    if limit.fields is None:
        return Q()
    return among(document, documents_on(limit, Side.INSIDE, *[Side.UNASSIGNED] * unassigned))
