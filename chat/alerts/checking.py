"""Setting an alert, and finding what has changed in its answer since it was last checked."""

import logging
from typing import Any

from django.db import DatabaseError, transaction
from django.db.models import F
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from chat.alerts import messages
from chat.alerts.channels import obstacle_to
from chat.alerts.models import Alert, Notice
from chat.alerts.observing import Observation, digest, observe
from chat.alerts.phrases import say
from chat.limits import stored_limits
from core.access import visible
from core.caller import Caller
from core.models import User
from core.refusals import Refusal

logger = logging.getLogger(__name__)

MAX_ALERTS = 50  # of one user
NOTICES_KEPT = 20  # of one alert, beside those still to be sent
_SETTINGS = ("thread", "condition", "figure", "limit", "by_mail", "webhook_id")


def start(alert: Alert) -> Alert:
    """Save a new alert, which takes what its answer holds now as told. The same one set twice is one alert."""
    caller = _owner_of(alert)
    found = observe(alert, caller)
    alert.subjects, alert.seen = found.subjects, list(found.matches)
    with transaction.atomic():
        User.objects.select_for_update().get(pk=alert.user_id)  # two tabs take turns
        own = list(visible(alert.user, Alert))
        for other in own:
            if all(getattr(other, name) == getattr(alert, name) for name in _SETTINGS):
                other.is_paused, other.turn = False, alert.turn
                other.save(update_fields=["is_paused", "turn"])
                return other
        if len(own) >= MAX_ALERTS:
            raise Refusal(_("You have %(count)d alerts. Delete one first.") % {"count": MAX_ALERTS})
        alert.save()
    return alert


def check(alert: Alert, mark: str) -> None:
    """Ask its question, and leave a notice if there is news. `mark` is that of the data, taken before asking."""
    caller = _owner_of(alert)
    with translation.override(caller.lang):
        try:
            if obstacle := obstacle_to(alert, caller.lang):
                raise Refusal(obstacle)
            changes, notice = _compared(alert, observe(alert, caller), caller)
        except Refusal as refusal:
            changes, notice = _broken(alert, str(refusal), caller)
        except DatabaseError:
            raise  # no fault of the alert: the job is tried again
        except Exception:
            logger.exception("Checking %s failed", alert)
            changes, notice = _broken(alert, say(caller.lang, "check_failed"), caller)
    changes |= {"checks": F("checks") + 1, "checked_at": caller.now, "checked_mark": mark, "noticed_at": None}
    with transaction.atomic():
        # It matches nothing if another worker has told of this change, or the owner has paused the alert meanwhile.
        if Alert.objects.filter(pk=alert.pk, checks=alert.checks, is_paused=False).update(**changes) and notice:
            notice.rights = rights_of(alert.user)
            notice.save()
            older = list(alert.notices.values_list("pk", flat=True))[NOTICES_KEPT:]
            Notice.objects.filter(pk__in=older, state__in=[Notice.State.SENT, Notice.State.FAILED]).delete()


def take_back(notice: Notice) -> None:
    """Count what a notice holds as not told, so that the next check tells what is still true of it."""
    with transaction.atomic():
        for alert in Alert.objects.select_for_update().filter(pk=notice.alert_id):
            alert.seen = sorted(set(alert.seen) - set(notice.rows))
            alert.problem, alert.checked_mark, alert.checks = "", "", alert.checks + 1
            alert.save()


def rights_of(user: User) -> str:
    """A digest that changes with what the user may read."""
    groups = sorted(user.groups.values_list("pk", flat=True))
    return digest([user.is_superuser or sorted(user.get_all_permissions()), groups, stored_limits(user)])


def _owner_of(alert: Alert) -> Caller:
    return Caller(alert.user, timezone.now(), "id" if alert.lang == "id" else "en")


def _compared(alert: Alert, found: Observation, caller: Caller) -> tuple[dict[str, Any], Notice | None]:
    told = set(alert.seen)
    new = {key: match for key, match in found.matches.items() if key not in told}
    changes = {"seen": sorted(found.matches.keys() | found.still_told(told)), "problem": ""}
    if not new:
        return changes, None
    message = messages.of_change(alert, found, list(new.values()), caller.lang)
    return changes, Notice(alert=alert, kind=Notice.Kind.CHANGE, message=message.model_dump(), rows=list(new))


def _broken(alert: Alert, problem: str, caller: Caller) -> tuple[dict[str, Any], Notice | None]:
    """The owner is told once, however long it lasts."""
    if alert.problem:
        return {"problem": problem}, None
    message = messages.of_problem(alert, problem, caller.lang)
    return {"problem": problem}, Notice(alert=alert, kind=Notice.Kind.PROBLEM, message=message.model_dump())
