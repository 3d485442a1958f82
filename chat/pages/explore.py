"""Explore: any plan in the controls of "Understood as", and the list of what there is to explore."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _

from asking.chosen.answering import understanding_of
from asking.chosen.plans import Chosen
from asking.composing import compose
from asking.memory import Memory
from chat.conversations import new_session_id
from chat.editing.editor import Editor, Panel, can_edit
from chat.pages import answering, guide
from chat.pages.links import chosen_in, explore_url, token_for
from chat.pages.replies import Reply, present
from chat.pages.requests import Request, caller_of, page, valid
from chat.threads import Step
from core import tracing
from core.caller import Caller
from core.refusals import Refusal
from domains.query.describe import period_text
from mcp_router.executor import execute_audited

MAX_TITLE = 200


class ExploreForm(forms.Form):
    plan = forms.CharField()
    part = forms.CharField(required=False, max_length=200)


class ChatForm(forms.Form):
    plan = forms.CharField()
    session = forms.CharField(max_length=190)


def _chosen(token: str, caller: Caller) -> Chosen:
    """A link keeps its dates, whenever it is opened."""
    chosen = chosen_in(token).as_dated(caller)
    if not can_edit(chosen.routes, caller):
        why = understanding_of(chosen.routes, caller.lang, caller).message
        raise Refusal(why or _("Your account may not use this indicator."))
    return chosen


@page("GET", "HEAD", "POST")
def show(request: Request) -> HttpResponse:
    caller = caller_of(request)
    if "plan" not in request.GET:
        return render(request, "chat/guide.html", guide.listing(caller))
    wanted = valid(ExploreForm(request.GET)).cleaned_data
    chosen = _chosen(wanted["plan"], caller)
    editor = Editor(chosen, caller, f"{explore_url(chosen)}&")
    key = wanted["part"] or editor.unfinished
    panel: Panel | None = editor.panel(key, request.POST if request.method == "POST" else None) if key else None
    if panel and panel.result:
        return redirect(explore_url(panel.result))
    context: dict[str, Any] = {
        "editor": editor,
        "panel": panel,
        "reply": _reply(chosen, caller),
        "token": token_for(chosen),
        "close_url": explore_url(chosen),
        "link": request.build_absolute_uri(explore_url(chosen)),
        "session": new_session_id(),
        "entry": guide.entry_for(editor.steps[0].tool, caller),
    }
    return render(request, "chat/explore.html", context)


def _reply(chosen: Chosen, caller: Caller) -> Reply:
    parsed = understanding_of(chosen.routes, caller.lang, caller)
    sources = execute_audited(parsed.plan, caller, via="explore")
    composed = compose(parsed, sources, caller)
    reply = {
        "outcome": composed.outcome,
        "lang": caller.lang,
        "answer": composed.text,
        "sources": [source.model_dump() for source in sources],
        "trace_id": tracing.trace_id(),
    }
    return present(reply, caller, "explored")


@page("POST")
def to_the_chat(request: Request) -> HttpResponse:
    """Start a conversation with this plan, to follow it up or pin it."""
    caller, wanted = caller_of(request), valid(ChatForm(request.POST)).cleaned_data
    chosen = _chosen(wanted["plan"], caller)
    parsed = understanding_of(chosen.routes, caller.lang, caller)
    if parsed.outcome:
        raise Refusal(parsed.message)
    question = parsed.understood
    for words, period in chosen.worded.items():
        question = question.replace(period_text(period, caller.lang), words)
    step = Step(
        question=capfirst(Truncator(question).chars(MAX_TITLE)),
        memory=Memory(lang=caller.lang).stored(),
        chosen=chosen.model_dump(mode="json", exclude_defaults=True),
    )
    return redirect(answering.answer_chosen(step, caller, wanted["session"]).conversation)
