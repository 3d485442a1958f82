"""The chat page, and what its script asks of the server."""

import re

from django import forms
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django_eventstream.views import events

from asking.completion import complete_name
from asking.composing import example_questions
from asking.verified.suggesting import suggested
from chat.access import reply_for
from chat.conversations import new_session_id
from chat.models import Conversation, Turn
from chat.pages import answering, streams
from chat.pages.requests import Request, caller_of, is_from_script, page, valid
from chat.pages.turns import MAX_COMMENT_LENGTH, shown
from core.access import visible
from core.models import User
from core.refusals import Refusal
from domains.keys import name_key
from importing.freshness import caveats_for_all

TURNS_A_PAGE = 30
MAX_NAME_WORDS = 3
MAX_COMPLETED = 200  # characters


class PlaceForm(forms.Form):
    """Which conversation a page shows, and the number of its last turn."""

    session = forms.CharField(max_length=190, strip=False)
    after = forms.IntegerField(min_value=0, max_value=10**9)


class QuestionForm(PlaceForm):
    question = forms.CharField(label=_("Question"))
    again = forms.IntegerField(min_value=1, max_value=10**9, required=False)  # the number of the turn that it repeats


class FeedbackForm(forms.Form):
    rating = forms.ChoiceField(choices=Turn.Rating, required=False)
    comment = forms.CharField(label=_("Comment"), max_length=MAX_COMMENT_LENGTH, required=False)


@page()
def home(request: Request) -> HttpResponse:
    examples = example_questions(caller_of(request))
    context = {"session": new_session_id(), "examples": examples, "draft": request.GET.get("q", "")}
    return render(request, "chat/chat.html", context | {"feed_notes": caveats_for_all(caller_of(request))})


@page()
def show(request: Request, pk: int) -> HttpResponse:
    conversation = get_object_or_404(visible(request.user, Conversation), pk=pk)
    count = conversation.turns.count()
    skipped = 0 if "all" in request.GET else max(0, count - TURNS_A_PAGE)
    context = {"conversation": conversation, "session": conversation.session_id, "count": count, "skipped": skipped}
    return render(request, "chat/chat.html", context | shown(request, conversation.turns.filter(number__gt=skipped)))


@page("GET", "POST")
def turns(request: Request) -> HttpResponse:
    """The turns that a page does not have yet. A POST first asks a question."""
    is_asking = request.method == "POST"
    place = valid(QuestionForm(request.POST) if is_asking else PlaceForm(request.GET)).cleaned_data
    own = visible(request.user, Turn).filter(conversation__session_id=place["session"])
    newer = own.filter(number__gt=place["after"])
    if not is_asking:
        return render(request, "chat/turns.html", shown(request, newer))
    again = get_object_or_404(own, number=place["again"], state=Turn.State.DONE) if place["again"] else None
    question = again.question if again else place["question"]
    turn = answering.ask(question, caller_of(request), place["session"], place["after"], again)
    if not is_from_script(request):
        return redirect(f"{turn.conversation.get_absolute_url()}#turn-{turn.pk}")
    return render(request, "chat/turns.html", shown(request, [*newer.filter(number__lt=turn.number), turn]))


@page()
def stream(request: Request, pk: int) -> HttpResponseBase:
    """The turn's events, from the first or from where a dropped connection left off."""
    turn = get_object_or_404(visible(request.user, Turn), pk=pk)
    channel = streams.channel_of(turn.pk)
    last_id = request.META.setdefault("HTTP_LAST_EVENT_ID", f"{channel}:0")
    if request.GET or not re.fullmatch(rf"{channel}:[0-9]{{1,9}}", last_id):
        raise Refusal(f"This stream takes no parameters, and a Last-Event-ID such as {channel}:0.")
    if not turn.is_under_way and not reply_for(request.user, turn):  # its stored events hold the answer's text
        return HttpResponse('event: end\ndata: ""\n\n', content_type="text/event-stream")
    return events(request, channels=[channel])


@page("POST")
def stop(request: Request, pk: int) -> HttpResponse:
    answering.stop(get_object_or_404(visible(request.user, Turn), pk=pk))
    return HttpResponse(status=204)


@page("POST")
def rate(request: Request, pk: int) -> HttpResponse:
    turn = get_object_or_404(visible(request.user, Turn), pk=pk, state=Turn.State.DONE)
    feedback = valid(FeedbackForm(request.POST)).cleaned_data
    sent = {name: value for name, value in feedback.items() if name in request.POST}  # a rating keeps the comment
    if any(getattr(turn, name) != value for name, value in sent.items()):
        Turn.objects.filter(pk=turn.pk).update(**sent, reviewed_at=None)
    return HttpResponse(status=204)


@page()
def names(request: Request) -> JsonResponse:
    """Names that complete the last words of `text`, the words that they would replace, and verified questions."""
    text = request.GET.get("text", "")[-MAX_COMPLETED:].replace("\0", "")
    questions = suggested(text, caller_of(request))
    for word in list(re.finditer(r"[^\s,;?(]+", text))[-MAX_NAME_WORDS:]:
        typed = text[word.start() :]
        found = _names_beginning(typed, request.user)
        if found and found != [typed]:
            return JsonResponse({"typed": typed, "names": found, "questions": questions})
    return JsonResponse({"typed": "", "names": [], "questions": questions})


def _names_beginning(typed: str, user: User) -> list[str]:
    """Only from the start of a word in the name, and not for "in" or "di": the list must not open at every key."""
    if len(typed) < (3 if typed.isalpha() else 2):
        return []
    key = name_key(typed)
    return [
        name
        for name in complete_name(typed, user)
        if any(name_key(name[part.start() :]).startswith(key) for part in re.finditer(r"[^\W_]+", name))
    ]
