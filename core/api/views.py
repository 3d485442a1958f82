"""The base of every API view, and the views that belong to no one app."""

from typing import Any, cast

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import URLPattern, path
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.renderers import OpenApiJsonRenderer2, OpenApiYamlRenderer2
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field
from rest_framework.exceptions import NotAuthenticated
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core import metrics, tokens, tracing
from core.api.parsing import arguments_of
from core.caller import Caller
from core.models import User
from core.refusals import Refusal
from core.signin.passwords import Passwords
from core.validation import Params, validated


def paths(view: Any, *routes: str) -> list[URLPattern]:
    """Serve each route with and without a trailing slash: a redirect would lose a POST's body."""
    return [path(route + slash, view) for route in routes for slash in ("", "/")]


class WhateverIsAccepted(DefaultContentNegotiation):
    """Each route has one format, and its errors are JSON, even for a client that asked for a stream."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class ApiView(APIView):
    """`params` and `output` are pydantic types, from which the OpenAPI description is made."""

    content_negotiation_class = WhateverIsAccepted
    params: type[BaseModel] = Params
    output: Any = Any
    output_media_type = "application/json"
    invalid: type[Refusal] = Refusal
    tag = ""

    @property
    def caller(self) -> Caller:
        user = self.request.user  # a session's is a lazy proxy, through which each of hundreds of look-ups is slow
        return Caller(cast(User, getattr(user, "_wrapped", user) if user.is_authenticated else user))

    def given(self) -> Any:
        try:
            arguments = arguments_of(self.request, self.params)
        except Refusal as refusal:
            raise (self.invalid(*refusal.args) if type(refusal) is Refusal else refusal) from None
        return validated(self.params, arguments, self.invalid)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response[tracing.HEADER] = tracing.trace_id()  # which the body may have given
        return super().finalize_response(request, response, *args, **kwargs)


class Credentials(Params):
    username: str = Field(max_length=150)
    password: str = Field(max_length=4096)
    code: str = Field("", max_length=40, description="With a second factor: the app's code, or a recovery code.")


class SignedIn(BaseModel):
    token: str
    expires_at: int = Field(description="Seconds since the epoch.")
    user: str
    role: str


class Login(ApiView):
    """Exchange a username and a password for a JWT that lasts 24 hours."""

    authentication_classes = permission_classes = ()
    params, output, tag = Credentials, SignedIn, "access"

    def post(self, request: Request) -> Response:
        for secret in ("password", "code"):
            if secret in request.query_params:
                raise Refusal(f"{secret}: send it in the body, which no proxy logs")
        given = self.given()
        user = Passwords().authenticate(request._request, given.username, given.password, code=given.code)
        token, expires_at = tokens.issue_jwt(user)
        signed_in = SignedIn(token=token, expires_at=expires_at, user=user.username, role=tokens.role_of(user))
        return Response(signed_in.model_dump(), headers={"Cache-Control": "no-store"})


class Metrics(ApiView):
    """Prometheus metrics. Any account may read them."""

    output, output_media_type, tag = str, "text/plain", "operations"

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(metrics.exposition(self.caller.user), content_type=CONTENT_TYPE_PLAIN_0_0_4)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "There is no such route. /api/docs lists them."}, status=404)


class OpenApi(SpectacularAPIView):
    renderer_classes = [OpenApiJsonRenderer2, OpenApiYamlRenderer2]
    serve_public = False  # each reader gets the routes that they may use


class OpenApiPage(SpectacularSwaggerView):
    url = "/api/schema"

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, NotAuthenticated):  # a page, so it leads to the sign-in
            return redirect_to_login(self.request.path)
        return super().handle_exception(exc)
