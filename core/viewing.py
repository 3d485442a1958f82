"""An administrator sees the site as another user would. Nothing can be changed meanwhile, and all of it is audited."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from core import audit
from core.models import User

_KEY = "viewing_as"
_WAYS_OUT = ("stop_viewing", "signout", "language")  # the names of the routes that may still be posted to
_PERSONAL = ("signin", "password", "second-factor")  # these show or make credentials, even when only opened


def start(request: Any, user: User) -> None:
    request.session[_KEY] = user.pk
    audit.record(request.user, audit.Action.RIGHTS, f"Began to see the site as {user}")


def stop(request: Any) -> None:
    if request.session.pop(_KEY, None) and (viewer := viewer_of(request.user)):
        audit.record(viewer, audit.Action.RIGHTS, f"Ceased to see the site as {request.user}")


def viewer_of(user: Any) -> User | None:
    """The administrator who is looking through this user's eyes, if one is."""
    return getattr(user, "viewer", None)


class ViewingMiddleware(MiddlewareMixin):
    def process_view(self, request: Any, *_view: Any) -> HttpResponse | None:
        if _has_no_session(request) or _KEY not in request.session:
            return None
        user: Any = User.objects.filter(pk=request.session[_KEY], is_active=True).first()
        if user is None or not request.user.is_superuser:
            del request.session[_KEY]
            return None
        audit.signed_with(f"session of {request.user}, seeing the site as this user")
        user.viewer, request.user = request.user, user
        route = request.resolver_match
        if route.url_name in _WAYS_OUT or (request.method in ("GET", "HEAD") and not route.route.startswith(_PERSONAL)):
            return None
        return render(request, "chat/viewing_only.html", status=403)


def _has_no_session(request: HttpRequest) -> bool:
    """Reading one would make the response vary by cookie."""
    return request.session.session_key is None
