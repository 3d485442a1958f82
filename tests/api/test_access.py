from datetime import timedelta
from io import StringIO

import jwt
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from rest_framework.test import APIClient

from chat.api import urls as chat_urls
from core import tokens
from core import urls as core_urls
from core.models import ApiToken, User
from mcp_router import urls as tool_urls
from tests.api.conftest import OIL, client_for, post
from tests.conftest import PASSWORD

OPEN = {"healthz", "readyz", "health", "login", "api/healthz", "api/readyz", "api/login"}


@pytest.fixture
def visitor(db):
    return APIClient()


def status_with(credential):
    return APIClient().get("/api/po/status", HTTP_X_API_KEY=credential).status_code


def jwt_for(visitor, user):
    return post(visitor, "/login", {"username": user.username, "password": PASSWORD})["token"]


def test_every_route_but_the_probes_and_login_wants_a_credential_and_none_redirects(visitor):
    for url in (*core_urls.urlpatterns, *tool_urls.urlpatterns, *chat_urls.urlpatterns):
        route = str(url.pattern).replace("<str:name>", "ask")
        if route.rstrip("/") not in OPEN | {"api/docs"} and not route.startswith(".well-known/"):
            response = visitor.post(f"/{route}")
            assert (route, response.status_code, response["WWW-Authenticate"][:6]) == (route, 401, "Bearer")
            assert response.json()["detail"]
    assert [visitor.get(path).json()["status"] for path in ("/health", "/healthz/", "/api/readyz")] == ["ok"] * 3
    assert visitor.get("/api/docs").url == "/signin?next=/api/docs"


def test_login_gives_a_days_jwt(visitor, engineer, settings):
    signed_in = post(visitor, "/login", {"username": "engineer", "password": PASSWORD})
    claims = jwt.decode(signed_in["token"], settings.ADMIN_JWT_SECRET, ["HS256"])
    assert (claims["user"], claims["role"], claims["exp"]) == ("engineer", "user", signed_in["expires_at"])
    assert signed_in["expires_at"] == pytest.approx(timezone.now().timestamp() + 86_400, abs=60)
    assert visitor.get("/api/po/status", HTTP_AUTHORIZATION=f"bearer {signed_in['token']}").status_code == 200
    post(visitor, "/login", {"username": "engineer", "password": "guess"}, 401)


def test_a_jwt_must_be_ours_and_current_and_its_role_grants_nothing(visitor, buyer, settings):
    claims = jwt.decode(jwt_for(visitor, buyer), settings.ADMIN_JWT_SECRET, ["HS256"])
    assert status_with(jwt.encode(claims, "another secret, and long enough to sign with")) == 401
    assert status_with(jwt.encode(claims, None, "none")) == 401
    assert status_with(jwt.encode(claims | {"exp": 1}, settings.ADMIN_JWT_SECRET)) == 401
    promoted = jwt.encode(claims | {"role": "admin"}, settings.ADMIN_JWT_SECRET)
    assert (status_with(promoted), visitor.get("/api/production", HTTP_X_API_KEY=promoted).status_code) == (200, 403)


def test_a_disabled_users_credentials_stop_at_once(visitor, engineer):
    credentials = [jwt_for(visitor, engineer), tokens.issue_token(engineer)[1]]
    assert list(map(status_with, credentials)) == [200, 200]
    User.objects.filter(pk=engineer.pk).update(is_active=False)
    assert list(map(status_with, credentials)) == [401, 401]


def test_ended_access_stays_ended(visitor, engineer):
    credentials = [jwt_for(visitor, engineer), tokens.issue_token(engineer)[1]]
    visitor.force_login(engineer)
    assert visitor.get("/api/po/status").status_code == 200
    tokens.end_access(engineer)
    assert [*map(status_with, credentials), visitor.get("/api/po/status").status_code] == [401] * 3
    assert status_with(jwt_for(visitor, engineer)) == 200


def test_a_new_password_ends_jwts(visitor, engineer):
    token = jwt_for(visitor, engineer)
    engineer.set_password("something else entirely")
    engineer.save()
    assert status_with(token) == 401


def test_tokens_are_stored_hashed_and_can_expire_or_be_revoked(engineer):
    token, secret = tokens.issue_token(engineer)
    assert secret[12:] not in str(ApiToken.objects.values().get())
    assert (status_with(secret), status_with(secret[:-1])) == (200, 401)
    assert ApiToken.objects.get().last_used_at
    tokens.revoke(ApiToken.objects.filter(pk=token.pk))
    _, expired = tokens.issue_token(engineer, expires_at=timezone.now() - timedelta(seconds=1))
    assert (status_with(secret), status_with(expired)) == (401, 401)


def test_a_session_needs_a_csrf_token_to_post(engineer):
    browser = APIClient(enforce_csrf_checks=True)
    browser.force_login(engineer)
    assert (browser.get("/api/po/status").status_code, browser.post("/api/po/status").status_code) == (200, 403)


def test_wrong_passwords_are_limited_on_every_way_in_but_only_from_that_address(visitor, engineer, settings):
    settings.SIGN_IN_FAILURES = 2
    right, wrong = ({"username": "engineer", "password": password} for password in (PASSWORD, "guess"))
    attempts = [visitor.post("/login", body) for body in (right, right, right, wrong, wrong, right)]
    assert [response.status_code for response in attempts] == [200, 200, 200, 401, 401, 429]
    assert 0 < int(attempts[-1]["Retry-After"]) <= 300
    assert b"Too many failed sign-ins" in visitor.post("/signin", right).content
    assert visitor.post("/login", right, REMOTE_ADDR="192.0.2.7").status_code == 200


def test_questions_are_limited_for_each_user_across_all_routes(company, engineer, buyer, settings):
    settings.QUESTIONS_PER_MINUTE = 2
    client = client_for(engineer)
    post(client, "/api/ask", {"question": OIL})
    post(client, "/orchestrate", {"text": OIL, "user_id": "a"})
    for path in ("/api/ask", "/chat/stream", "/mcp/route", "/api/tools/ask", "/api/answer-with-docs"):
        assert "2 questions a minute" in post(client, path, {"question": OIL}, 429)["detail"]
    post(client_for(buyer), "/api/ask", {"question": OIL})


def test_cors_is_for_listed_origins_only(visitor, settings):
    settings.CORS_ALLOWED_ORIGINS = ["https://board.example"]
    for path in ("/mcp", "/rag/search_v2", "/admin/docs"):
        allowed, other = (
            visitor.options(path, HTTP_ORIGIN=origin, HTTP_ACCESS_CONTROL_REQUEST_METHOD="POST")
            for origin in ("https://board.example", "https://other.example")
        )
        assert (allowed.status_code, "x-api-key" in allowed["Access-Control-Allow-Headers"]) == (200, True)
        assert "Access-Control-Allow-Origin" not in other


def test_create_token_prints_only_a_working_token(db):
    call_command(
        "create_token", "board", "--create-user", "--group", "procurement", "--days", "7", stdout=(out := StringIO())
    )
    (secret,) = out.getvalue().splitlines()
    assert status_with(secret) == 200
    assert not User.objects.get(username="board").has_usable_password()
    assert (ApiToken.objects.get().expires_at - timezone.now()).days == 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nobody"], "--create-user"),
        (["bot", "--create-user", "--group", "Pilots"], "Engineers"),
        (["a b", "--create-user"], "username"),
    ],
)
def test_create_token_leaves_nothing_behind_when_it_fails(db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("create_token", *arguments)
    assert not User.objects.exists()
