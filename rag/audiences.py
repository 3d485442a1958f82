"""Who sees a document. Every change of that is made here, and is recorded so that it can be taken back."""

import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from core import audit, generations
from core.access import visible
from core.models import User
from rag.index import changes
from rag.models import AudienceChange, Document

Limit = dict[str, str]  # each group's name by its id; empty for everyone

SECOND_THOUGHTS = timedelta(hours=1)


class TakenBack(NamedTuple):
    changed: list[AudienceChange]
    kept: list[Document]


def limit_to(groups: Iterable[Group]) -> Limit:
    return {str(group.pk): group.name for group in groups}


def limit_of(document: Document) -> Limit:
    return limit_to(document.groups.all())


def told(limit: Limit) -> str:
    return ", ".join(sorted(limit.values())) or _("everyone")


def is_within(limit: Limit, other: Limit) -> bool:
    """Tell whether all who see by the one limit see by the other too."""
    return not other or (bool(limit) and limit.keys() <= other.keys())


def lock() -> None:
    """Keep every document's limit as it is until this transaction ends."""
    generations.bump(changes.DOCUMENTS)


@transaction.atomic
def change(
    documents: Iterable[Document], limit: Limit, user: User, batch: uuid.UUID | None = None
) -> list[AudienceChange]:
    lock()
    batch, made = batch or uuid.uuid4(), []
    for document in documents:
        before = limit_to(audience.group for audience in document.audiences.select_related("group"))
        if before.keys() != limit.keys():
            document.groups.set([int(pk) for pk in limit])
            seen_by = [sorted(each.values()) for each in (before, limit)]
            audit.record(user, audit.Action.RIGHTS, f"document {document.doc_id}", changed={"limited_to": seen_by})
            made.append(
                document.audience_changes.create(batch=batch, before=before, after=limit, made_by=user.username)
            )
    return made


def changes_in(batch: uuid.UUID, user: User) -> QuerySet[AudienceChange]:
    """Those that the user may take back. Whoever has just shut themselves out may, if nothing was added since."""
    own = Q(made_by=user.username, made_at__gt=timezone.now() - SECOND_THOUGHTS)
    as_it_was = Q(document__revised_at__lte=F("made_at"), document__incoming="", document__deleted_at=None)
    reachable = Q(document__in=visible(user, Document)) | (own & as_it_was)
    return AudienceChange.objects.filter(reachable, batch=batch).select_related("document").order_by("pk")


@transaction.atomic
def take_back(batch: uuid.UUID, user: User) -> TakenBack:
    """A later change stands. So does a limit whose earlier groups are all deleted, or it would open to everyone."""
    lock()
    result, new_batch = TakenBack([], []), uuid.uuid4()
    for made in changes_in(batch, user):
        before = limit_to(Group.objects.filter(pk__in=made.before))
        if made.document.audience_changes.filter(pk__gt=made.pk).exists() or (made.before and not before):
            result.kept.append(made.document)
        else:
            result.changed.extend(change([made.document], before, user, new_batch))
    return result
