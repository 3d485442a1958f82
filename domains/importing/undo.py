"""Taking an import back."""

from typing import Any

from django.db import IntegrityError, models, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core import generations
from core.models import User
from core.refusals import Forbidden, Refusal
from domains.importing.kinds import ImportKind, find_kind, kinds_for
from domains.importing.report import listed
from domains.importing.staging import restore
from domains.models import RECORDS, Import, Named

_PAGE = 2000


def may_undo(user: Any, source: Import) -> bool:
    return source.kind in kinds_for(user, "change", "delete")


def why_not_undo(source: Import) -> str:
    """Return the reason that this import cannot be undone, if there is one."""
    if source.state != Import.State.DONE:
        return _("It is %(state)s.") % {"state": source.get_state_display()}
    kind = find_kind(source.kind)
    if kind.store or not source.report:
        return _("It kept no record of what it changed. Delete its rows instead.")
    written = kind.model.objects.filter(last_import=source)
    # Every later write, by import, edit or merge, cuts a row's link to this import.
    if touched := source.report["created"] + source.report["updated"] - written.count():
        message = ngettext(
            "%(count)d of its rows has been changed or deleted since, by a later import, an edit or a merge.",
            "%(count)d of its rows have been changed or deleted since, by a later import, an edit or a merge.",
            touched,
        )
        later = Import.objects.filter(
            kind=source.kind, state=Import.State.DONE, created_at__gt=source.created_at, overwritten__isnull=False
        ).distinct()
        names = listed(later[:5])
        advice = _("Later imports that overwrote rows can be undone first: %(imports)s.") % {"imports": names}
        return f"{message % {'count': touched}} {advice if names else ''}".strip()
    created = _created(source, kind)
    for relation in kind.model._meta.related_objects:
        others = relation.related_model.objects.filter(**{f"{relation.field.name}__in": created})
        if others.exclude(last_import=source).exists():
            message = _("Some of the %(kind)s that it created now have %(others)s. Undo or delete those first.")
            return message % {"kind": kind.label, "others": relation.related_model._meta.verbose_name_plural}
    return ""


def undo(source: Import, user: User) -> None:
    """Delete what the import created and restore what it overwrote, or refuse with the reason."""
    if not may_undo(user, source):
        raise Forbidden(_("You may not undo this import."))
    kind = find_kind(source.kind)
    try:
        with transaction.atomic():
            generations.bump(RECORDS)  # first: on MySQL its row lock keeps imports and edits waiting
            source.refresh_from_db()
            if reason := why_not_undo(source):
                raise Refusal(
                    _("Import %(source)s cannot be undone. %(reason)s") % {"source": source, "reason": reason}
                )
            _created(source, kind).delete()
            last = -1
            while page := list(source.overwritten.filter(row_id__gt=last).order_by("row_id")[:_PAGE]):
                restore(kind.model, page)
                last = page[-1].row_id
            source.overwritten.all().delete()
            for model in {field.names for field in kind.fields if field.names}:
                _drop_unused_names(source, model)
            source.state, source.undone_by_id, source.undone_at = Import.State.UNDONE, user.pk, timezone.now()
            source.save()
    except IntegrityError:
        source.refresh_from_db()
        reason = _("A row that it replaced has been entered again, or names something since merged or deleted.")
        raise Refusal(
            _("Import %(source)s cannot be undone. %(reason)s") % {"source": source, "reason": reason}
        ) from None


def _created(source: Import, kind: ImportKind) -> QuerySet[Any]:
    return kind.model.objects.filter(last_import=source).exclude(pk__in=source.overwritten.values("row_id"))


def _drop_unused_names(source: Import, model: type[Named]) -> None:
    """Remove the aliases that the import added, and the wells, vendors or tags that only it named."""
    model.alias_model().objects.filter(last_import=source).delete()
    unused = model._default_manager.filter(last_import=source)
    for relation in model._meta.related_objects:
        users: models.Manager[Any] = relation.related_model._default_manager
        unused = unused.exclude(Exists(users.filter(**{relation.field.name: OuterRef("pk")})))
    unused.delete()
