"""Taking an import back."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from core.limits import limits_of
from core.models import User
from core.refusals import Forbidden, Refusal
from domains.journal import undoing
from domains.journal.recording import take_turn
from domains.models import ChangeSet, Import
from importing.kinds import find_kind, kinds_for


def may_undo(user: Any, source: Import) -> bool:
    kind = kinds_for(user, "change", "delete").get(source.kind)
    return kind is not None and (source.is_owned_by(user) or not limits_of(user).on(kind.model, action="change"))


def why_not_undo(source: Import) -> str:
    """Return the reason that this import cannot be undone, if there is one."""
    if source.state != Import.State.DONE:
        return _("It is %(state)s.") % {"state": source.get_state_display()}
    if store := find_kind(source.kind).store:
        return store.why_not_undo(source)
    if not ChangeSet.objects.filter(source=source).exists():
        return _("It kept no record of what it changed. Delete its rows instead.")
    return ""


def undo(source: Import, user: User) -> list[str]:
    """Take back what only this import holds, or refuse with the reason. Says what went and what stays."""
    if not may_undo(user, source):
        raise Forbidden(_("You may not undo this import."))
    store = find_kind(source.kind).store
    try:
        with transaction.atomic():
            take_turn()
            source.refresh_from_db()
            if reason := why_not_undo(source):
                raise Refusal(reason)
            said = store.undo(source, user) if store else undoing.undo(source.change_set, user).sentences()
            source.state, source.undone_by_id, source.undone_at = Import.State.UNDONE, user.pk, timezone.now()
            source.report["undone"] = said
            source.save()
    except Forbidden:
        raise
    except Refusal as refusal:
        message = _("Import %(source)s cannot be undone. %(reason)s")
        raise Refusal(message % {"source": source, "reason": refusal}) from None
    return said
