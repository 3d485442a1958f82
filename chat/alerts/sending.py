"""Delivering notices: each by one worker, and again only after an attempt that is known to have failed."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from chat.alerts import channels
from chat.alerts.checking import rights_of, take_back
from chat.alerts.messages import Message
from chat.alerts.models import Notice
from chat.alerts.phrases import say
from core import audit
from core.access import visible
from core.formats import Lang
from rag.models import Document

State = Notice.State
RETRY_AFTER = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 360)]
LEASE = timedelta(minutes=5)  # far above the time limits of mail and webhooks


def send(notice: Notice) -> None:
    lang: Lang = "id" if notice.alert.lang == "id" else "en"
    as_found = Notice.objects.filter(pk=notice.pk, state=notice.state, attempts=notice.attempts)
    if notice.state == State.SENDING:  # its sender died, perhaps after it had gone out
        as_found.update(state=State.FAILED, failure=say(lang, "interrupted"))
    elif not _is_still_open(notice):
        with transaction.atomic():
            if as_found.update(state=State.FAILED, failure=say(lang, "withdrawn"), message={}):
                take_back(notice)
    elif as_found.update(state=State.SENDING, attempts=F("attempts") + 1, due_at=timezone.now() + LEASE):
        _attempt(notice, lang)


def send_again(notices: QuerySet[Notice]) -> None:
    """One more attempt, now, for those that are waiting for one or have had their last."""
    undelivered = notices.filter(state__in=[State.WAITING, State.FAILED]).exclude(message={})
    undelivered.update(state=State.WAITING, due_at=timezone.now())


def _is_still_open(notice: Notice) -> bool:
    """Hours may pass between attempts, and the message repeats what its owner could read before them."""
    user, quoted = notice.alert.user, notice.message["documents"]
    has_documents = not quoted or visible(user, Document).filter(doc_id__in=quoted).count() == len(quoted)
    return has_documents and notice.rights == rights_of(user)


def _attempt(notice: Notice, lang: Lang) -> None:
    held = Notice.objects.filter(pk=notice.pk, attempts=notice.attempts + 1)
    try:
        destination = _deliver(notice, lang)
    except channels.NotDelivered as failure:
        if notice.attempts < len(RETRY_AFTER):
            held.update(state=State.WAITING, failure=str(failure), due_at=timezone.now() + RETRY_AFTER[notice.attempts])
        else:
            held.update(state=State.FAILED, failure=str(failure))
    else:
        held.update(state=State.SENT, failure="")
        audit.record(notice.alert.user, audit.Action.EXPORT, str(notice.alert), **destination)


def _deliver(notice: Notice, lang: Lang) -> dict[str, str]:
    """A problem is for the owner alone, and so goes by mail wherever the alert's news goes. Returns where it went."""
    alert, message = notice.alert, Message.model_validate(notice.message)
    by_mail = alert.by_mail or notice.kind == Notice.Kind.PROBLEM
    if obstacle := channels.obstacle_to_mail(alert.user, lang) if by_mail else channels.obstacle_to(alert, lang):
        raise channels.NotDelivered(obstacle)
    if by_mail:
        channels.send_mail(alert.user, str(notice.uuid), message.title, message.text, lang)
        return {"mailed_to": alert.user.email}
    assert alert.webhook
    about = {
        "event": alert.condition,
        "alert": alert.pk,
        "owner": alert.user.username,
        "time": notice.created_at.isoformat(timespec="seconds"),
        "figure": alert.figure and alert.figure["column"],
        "limit": alert.limit,
        "unit": alert.figure and alert.figure["unit"],
    }
    channels.post(alert.webhook, str(notice.uuid), about | message.model_dump(), lang)
    return {"webhook": alert.webhook.name}
