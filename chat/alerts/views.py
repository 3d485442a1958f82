"""Watching an answer, and the page of a user's alerts."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from chat.alerts import checking, sending, wishes
from chat.alerts.forms import WatchForm
from chat.alerts.in_chat import watched_under
from chat.alerts.messages import condition_of
from chat.alerts.models import Alert, Notice
from chat.alerts.observing import parts_of
from chat.models import Turn
from chat.pages.requests import Request, caller_of, is_from_script, page, page_lang
from chat.pages.turns import Answered
from chat.threads import heading_of, thread_of
from core.access import visible
from core.refusals import Refusal
from mcp_router.plans import Source

NOTICES_SHOWN = 5


@dataclass(frozen=True)
class Listed:
    alert: Alert
    question: str
    condition: str
    notices: list[Notice]


@page("GET", "POST")
def watch(request: Request, pk: int) -> HttpResponse:
    """The form, filled in from what the turn wished for. A POST sets the alert."""
    turn = get_object_or_404(visible(request.user, Turn), pk=pk, state=Turn.State.DONE)
    wish = wishes.read(turn.question, turn.memory.get("lang", "en"))
    if not (watched := watched_under(turn, request.user)) or not (answered := Answered.of(watched, request)):
        raise Refusal(_("There is no answer here to watch. Ask the question again."))
    parts = parts_of(map(Source.model_validate, answered.saved["sources"]))
    form = WatchForm(request.POST if request.method == "POST" else None, parts, caller_of(request), wish)
    thread = thread_of(watched, answered.asker)
    context: dict[str, Any] = {"turn": turn, "form": form, "question": heading_of(thread)}
    if form.is_valid():
        try:
            alert = checking.start(form.alert(user=request.user, turn=watched, thread=thread, lang=answered.asker.lang))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            context |= {"alert": alert, "condition": condition_of(alert, page_lang())}
    if is_from_script(request):
        return render(request, "alerts/panel.html", context)
    return _to(context["alert"]) if "alert" in context else render(request, "alerts/watch.html", context)


@page()
def show(request: Request) -> HttpResponse:
    notices = Prefetch("notices", Notice.objects.defer("rows"))
    alerts = visible(request.user, Alert).select_related("webhook", "turn").prefetch_related(notices)
    listed = [
        Listed(alert, heading_of(alert.thread), condition_of(alert, page_lang()), _shown(list(alert.notices.all())))
        for alert in alerts.defer("turn__reply")
    ]
    return render(request, "alerts/page.html", {"alerts": listed, "limit": checking.MAX_ALERTS})


def _shown(notices: list[Notice]) -> list[Notice]:
    """The latest, and every one that has not arrived."""
    return [each for n, each in enumerate(notices) if n < NOTICES_SHOWN or each.state != Notice.State.SENT]


@page("POST")
def pause(request: Request, pk: int) -> HttpResponse:
    """Pause an alert or, without `paused`, let it go on."""
    alert = get_object_or_404(visible(request.user, Alert), pk=pk)
    Alert.objects.filter(pk=pk).update(is_paused="paused" in request.POST)
    return _to(alert)


@page("POST")
def delete(request: Request, pk: int) -> HttpResponse:
    visible(request.user, Alert).filter(pk=pk).delete()
    return redirect("chat:alerts")


@page("POST")
def send_again(request: Request, pk: int) -> HttpResponse:
    notice = get_object_or_404(visible(request.user, Notice), pk=pk)
    sending.send_again(Notice.objects.filter(pk=pk))
    return _to(notice.alert)


def _to(alert: Alert) -> HttpResponse:
    return redirect(f"{reverse('chat:alerts')}#alert-{alert.pk}")
