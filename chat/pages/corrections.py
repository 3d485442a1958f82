"""Correcting an answer in the chat, and proposing the correction as what its wording means."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from asking.chosen import starting
from asking.chosen.answering import say
from asking.chosen.parameters import is_a_query
from asking.chosen.plans import Chosen
from asking.memory import Memory
from asking.verified.wordings import wording_for
from chat import verified
from chat.editing.editor import Editor
from chat.editing.forms import offered_tools
from chat.models import Turn
from chat.pages import answering
from chat.pages.requests import Request, is_from_script, page, valid
from chat.pages.turns import Answered, shown
from chat.threads import Step, thread_of
from core.access import visible
from core.caller import Caller
from core.refusals import Forbidden, Refusal
from mcp_router.plans import Plan, Route
from mcp_router.tools.queries import PREFIX

MAX_OTHERS = 3


class EditForm(forms.Form):
    part = forms.CharField(required=False, max_length=200)
    reading = forms.IntegerField(required=False, min_value=0)
    after = forms.IntegerField(required=False, min_value=0, max_value=10**9)  # the last turn that the page has


def _answered(request: Request, pk: int) -> Answered:
    turn = get_object_or_404(visible(request.user, Turn), pk=pk, state=Turn.State.DONE)
    if answered := Answered.of(turn, request):
        return answered
    raise Refusal(_("This answer is hidden, and so cannot be corrected. Ask it again."))


@page("GET", "POST")
def edit(request: Request, pk: int) -> HttpResponse:
    """A part's panel. Once its form makes a plan, or another reading is picked, the turns that the page lacks."""
    answered, wanted = _answered(request, pk), valid(EditForm(request.GET)).cleaned_data
    caller, thread = replace(answered.asker, now=timezone.now()), thread_of(answered.turn, answered.asker)
    if request.method == "GET" and not is_from_script(request):
        return _back_to(answered.turn)
    if request.method == "POST" and wanted["reading"] is not None:
        if not (plans := answered.other_plans[wanted["reading"] :]):
            raise Refusal(_("This answer has no such part."))
        return _corrected(request, answered, thread, _worded(plans[0].routes, answered, thread).on(caller), caller)
    editor = _editor(answered, thread, caller)
    panel = editor.panel(wanted["part"], request.POST if request.method == "POST" else None)
    if panel.result is None:
        return render(request, "chat/part.html", {"editor": editor, "panel": panel})
    if panel.result == editor.chosen and answered.routes:
        return HttpResponse(status=204)
    return _corrected(request, answered, thread, panel.result, caller)


def _editor(answered: Answered, thread: list[Step], caller: Caller) -> Editor:
    """Its periods count from now, as they do when a question is asked again."""
    if answered.routes:
        return Editor(_worded(answered.routes, answered, thread).on(caller), caller, answered.edit_url)
    question = thread[-1]["question"]
    offered = [tool.name for tool in offered_tools(caller) if is_a_query(tool.name)]
    if not offered:
        raise Forbidden(_("There are no records or documents for your account yet."))
    likeliest = PREFIX + starting.likeliest_subject(question, caller).name
    guess = Chosen(routes=[Route(tool=likeliest if likeliest in offered else offered[0])])
    return Editor(guess, caller, answered.edit_url, question)


def _worded(routes: list[Route], answered: Answered, thread: list[Step]) -> Chosen:
    """The routes, with the words that their periods were typed or chosen in."""
    typed = [step["question"] for step in thread if "chosen" not in step]
    picked = [words for step in thread if "chosen" in step for words in step["chosen"].get("worded", ())]
    return Chosen.asked_with(routes, [*picked, *typed], answered.asker)


def _corrected(
    request: Request, answered: Answered, thread: list[Step], chosen: Chosen, caller: Caller
) -> HttpResponse:
    turn = answered.turn
    # The first reading and its rivals stay on offer. The steps of a correction do not.
    first = [] if turn.is_corrected else [Plan(routes=answered.routes)]
    others = [plan for plan in (*first, *answered.other_plans) if plan.routes not in ([], chosen.routes)]
    step = Step(
        question=thread[-1]["question"],
        memory=Memory(lang=caller.lang).stored(),
        chosen=chosen.model_dump(mode="json", exclude_defaults=True),
        others=[plan.model_dump(mode="json", exclude_none=True) for plan in others[:MAX_OTHERS]],
        is_own_wording=len(thread) == 1 and thread[0].get("is_own_wording", "chosen" not in thread[0]),
    )
    new = answering.answer_chosen(step, caller, turn.conversation.session_id, corrects=turn)
    if not is_from_script(request):
        return _back_to(new)
    after = min(valid(EditForm(request.POST)).cleaned_data["after"] or turn.number, new.number - 1)
    return render(request, "chat/turns.html", shown(request, turn.conversation.turns.filter(number__gt=after)))


def _back_to(turn: Turn) -> HttpResponse:
    return redirect(f"{turn.conversation.get_absolute_url()}#turn-{turn.pk}")


@page("GET", "POST")
def propose(request: Request, pk: int) -> HttpResponse:
    """What would be proposed, or why nothing can be. A POST proposes it."""
    answered = _answered(request, pk)
    if not answered.can_be_proposed:
        raise Refusal(_("Only a corrected answer can be proposed."))
    turn, asker, step = answered.turn, answered.asker, answered.turn.thread[-1]
    context: dict[str, Any] = {"answered": answered}
    try:
        if not step.get("is_own_wording"):
            raise Refusal(say(asker.lang, "follows_on"))
        wording = wording_for(step["question"], _worded(answered.routes, answered, [step]), asker)
        context |= {"pattern": wording.pattern(asker.lang), "has_slots": bool(wording.slots)}
        if request.method == "POST":
            context["proposal"] = verified.propose(turn, step["question"], wording, asker)
    except Refusal as refusal:
        context["why_not"] = str(refusal)
    return render(request, "chat/proposal.html", context) if is_from_script(request) else _back_to(turn)
