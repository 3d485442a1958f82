"""The pages on which an administrator sees what a user may read, and tries questions as them."""

from collections.abc import Iterator

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from chat import pipeline
from chat.pages.replies import present
from chat.pages.requests import Request, caller_of, page, page_lang
from core import viewing
from core.access import can
from core.limits import NO_LIMIT, limits_of
from core.models import User
from domains.catalog import SUBJECTS
from domains.limits import hidden_names
from domains.limits.gate import READ_BY_ALL
from mcp_router.planning import Asked


@page("GET", "HEAD", "POST")
def start(request: Request, pk: int) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    user = get_object_or_404(User, pk=pk, is_active=True)
    if request.method == "POST":
        viewing.start(request, user)
        return redirect("chat:viewing")
    return render(request, "chat/view_as.html", {"person": user, "rights": list(_rights(user))})


def _rights(user: User) -> Iterator[tuple[str, list[str], bool, list[str]]]:
    lang = page_lang()
    for subject in (subject for subject in SUBJECTS.values() if can(user, "view", subject.model)):
        hidden = sorted(subject.label(lang, name) for name in hidden_names(user, subject))
        limit = NO_LIMIT if subject.model in READ_BY_ALL else limits_of(user).on(subject.model)
        yield subject.label(lang), sorted(limit.fields or ()), limit.unassigned, hidden


@page()
def ask(request: Request) -> HttpResponse:
    """In place of the chat, which would save the question among the user's own."""
    if not viewing.viewer_of(request.user):
        return redirect("chat:home")
    caller, reply = caller_of(request), None
    if question := request.GET.get("q", "").strip():
        reply = present(pipeline.reply_to(Asked(pipeline.admit(question, request.user)), caller), caller, "tried")
    return render(request, "chat/viewing.html", {"question": question, "reply": reply})


@page("POST")
def stop(request: Request) -> HttpResponse:
    if not viewing.viewer_of(request.user):
        return redirect("chat:home")
    viewing.stop(request)
    return redirect("admin:core_user_change", request.user.pk)
