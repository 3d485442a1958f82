"""What the views share: who is asking, and how they are refused."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any, TypeVar

from django import forms
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils import timezone, translation
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from core.caller import Caller
from core.formats import Lang
from core.models import User
from core.refusals import Refusal

View = Callable[..., HttpResponseBase]
F = TypeVar("F", bound=forms.BaseForm)


class Request(HttpRequest):
    """A request that has passed `page`."""

    user: User


def is_from_script(request: HttpRequest) -> bool:
    return request.headers.get("X-Requested-With") == "fetch"


def page(*methods: str) -> Callable[[View], View]:
    """For signed-in users only. The page's own script gets statuses and JSON, where a person gets pages."""

    def decorate(view: View) -> View:
        @wraps(view)
        @require_http_methods(list(methods or ("GET", "HEAD")))
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                if is_from_script(request) or not request.accepts("text/html"):
                    return JsonResponse({"detail": "Sign in first."}, status=401)
                return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")
            try:
                response = view(request, **arguments)
            except Http404:
                if not is_from_script(request):
                    raise
                return JsonResponse({"detail": _("This is no longer there. It may have been deleted.")}, status=404)
            except Refusal as refusal:
                if is_from_script(request):
                    return JsonResponse({"detail": str(refusal)}, status=refusal.status)
                response = render(request, "chat/refused.html", {"reason": refusal}, status=refusal.status)
            add_never_cache_headers(response)  # nothing may show again after signing out
            return response

        return guarded

    return decorate


def valid(form: F) -> F:
    if not form.is_valid():
        raise Refusal(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    return form


def page_lang() -> Lang:
    return "id" if translation.get_language() == "id" else "en"


def caller_of(request: Request, now: datetime | None = None) -> Caller:
    return Caller(request.user, now or timezone.now(), page_lang())
