from importlib import import_module
from io import StringIO
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from core.models import AuditEntry, SecondFactor, SignInRules, User
from core.tokens import issue_token
from tests.admin.pages import act, edit, url
from tests.conftest import PASSWORD
from tests.pages.conftest import client_of
from tests.signin.codes import code_for
from tests.signin.conftest import is_signed_in, sign_ins, sign_on, status_with


def login(username="engineer", **more):
    return Client().post("/login", {"username": username, "password": PASSWORD, **more})


def sign_in(client, username="engineer"):
    return client.post("/signin", {"username": username, "password": PASSWORD, "next": "/report"})


def set_rules(*options):
    call_command("sign_in_rules", *options, stdout=StringIO())


@pytest.fixture
def factor(engineer):
    """The key and the recovery codes of the engineer's second factor."""
    client = client_of(engineer)
    key = client.get("/second-factor").context["key"]
    codes = client.post("/second-factor", {"key": key, "code": code_for(key), "password": PASSWORD}).context["codes"]
    assert is_signed_in(client)
    engineer.refresh_from_db()
    return key, codes


def test_an_upgrade_signs_nobody_out(client, engineer):
    client.force_login(engineer, backend="core.rates.LimitedSignIn")
    import_module("core.migrations.0008_sign_in").keep_sessions(apps, SimpleNamespace(connection=connection))
    assert is_signed_in(client)


def test_the_admin_has_no_sign_in_page_of_its_own(client, engineer, outsider):
    assert client.get("/admin/core/user/", follow=True).redirect_chain[-1][0] == "/signin?next=/admin/core/user/"
    assert client.post("/admin/login/", {"username": "engineer", "password": PASSWORD}).url == "/signin?next=/admin/"
    assert not is_signed_in(client)
    assert client_of(outsider).get("/admin/", follow=True).status_code == 403
    assert client_of(engineer).get("/admin/password_change/").url == "/password"


def test_attempts_are_audited_but_no_typed_name_of_a_stranger(client, engineer, settings):
    settings.SIGN_IN_FAILURES = 1
    sign_in(client)
    client.post("/signout")
    login("my-secret")
    assert [login(password="guess").status_code for _ in range(3)] == [401, 429, 429]

    assert sign_ins() == [
        ("engineer", "password", "done", None),
        ("", "password", "refused", "wrong_password"),
        ("engineer", "password", "refused", "wrong_password"),
        ("engineer", "password", "refused", "locked_out"),
    ]
    assert AuditEntry.objects.get(action="sign_out").username == "engineer"
    assert "my-secret" not in str(list(AuditEntry.objects.values()))


def test_an_open_session_is_no_way_to_guess_the_password(engineer, settings):
    settings.SIGN_IN_FAILURES = 1
    client, new = client_of(engineer), dict.fromkeys(["new_password1", "new_password2"], "a wholly new phrase")
    assert "old password was entered incorrectly" in client.post("/password", new | {"old_password": "guess"}).text
    assert "Too many failed" in client.post("/password", new | {"old_password": PASSWORD}).text
    assert [reason for *_rest, reason in sign_ins()] == ["wrong_password", "locked_out"]


def test_with_passwords_off_only_the_rescue_administrators_works(provider, administrator, engineer, client):
    root, session = client_of(administrator), client_of(engineer)
    jwt, token = login().json()["token"], issue_token(engineer)[1]
    root.get(url(SignInRules))
    assert "Choose a rescue administrator" in edit(root, SignInRules.current(), passwords=False).text
    assert edit(root, SignInRules.current(), passwords=False, rescue=administrator.pk).status_code == 302

    assert (is_signed_in(root), is_signed_in(session), status_with(jwt), status_with(token)) == (True, False, 401, 200)
    assert 'name="password"' not in client.get("/signin").text
    assert 'name="password"' in client.get("/signin?rescue=1").text
    assert "Passwords are switched off" in sign_in(client).text
    assert login().json() == login(password="guess").json()
    assert [login(name).status_code for name in ("engineer", "administrator")] == [401, 200]
    assert sign_on(provider, "s-1", groups=["HSSE"]).status_code == 302

    set_rules("--passwords", "on")
    assert login().status_code == 200


def test_nobody_can_shut_the_last_door(administrator, engineer):
    with pytest.raises(CommandError, match="Set up single sign-on"):
        set_rules("--passwords", "off", "--rescue", "administrator")
    with pytest.raises(CommandError, match="no administrator"):
        set_rules("--rescue", "engineer")
    set_rules("--rescue", "administrator")
    other = client_of(User.objects.create_superuser("other"))
    act(other, User, "disable_selected", [administrator])
    edit(other, administrator, is_active=False, is_superuser=False)
    other.post(f"/admin/core/user/{administrator.pk}/password/", {"usable_password": "false", "unset-password": "1"})
    assert login("administrator").json()["role"] == "admin"


def test_setting_up_needs_the_password_and_a_code_and_ends_other_sessions(engineer):
    client, other, jwt = client_of(engineer), client_of(engineer), login().json()["token"]
    key = client.get("/second-factor").context["key"]
    right = {"key": key, "code": code_for(key), "password": PASSWORD}
    for wrong in ({"password": "guess"}, {"code": code_for(key, 5)}, {"key": "short"}):
        assert "codes" not in client.post("/second-factor", right | wrong).context

    codes = client.post("/second-factor", right).context["codes"]
    assert (len(set(codes)), is_signed_in(other), status_with(jwt)) == (10, False, 401)
    assert "already has a second factor" in client.post("/second-factor", right).text
    stored = str([*SecondFactor.objects.values(), *AuditEntry.objects.values()])
    assert key not in stored and codes[0] not in stored
    assert AuditEntry.objects.filter(target="second factor engineer").count() == 1


def test_the_page_asks_for_the_code_before_anything_opens(factor, client):
    key, _codes = factor
    assert (sign_in(client).url, is_signed_in(client)) == ("/signin/code", False)
    assert "code is wrong" in client.post("/signin/code", {"code": code_for(key, 5)}).text
    assert client.post("/signin/code", {"code": code_for(key, 1)}).url == "/report"
    assert is_signed_in(client)
    assert sign_ins() == [
        ("engineer", "password, awaiting the second factor", "done", None),
        ("engineer", "second factor", "refused", "wrong_code"),
        ("engineer", "password and code", "done", None),
    ]
    assert Client().post("/signin/code", {"code": code_for(key, 1)}).url == "/signin?next=/"


def test_login_needs_the_code_and_takes_each_once(factor):
    key, (recovery, *_others) = factor
    code = code_for(key, 1)
    assert (login().status_code, login().json()["reason"]) == (401, "code_needed")
    assert login(code=code, password="guess").json()["reason"] == "wrong_password"
    assert [login(code=each).status_code for each in (code, code, recovery.upper(), recovery)] == [200, 401, 200, 401]


def test_wrong_codes_lock_the_account_from_every_address(factor, settings):
    settings.SIGN_IN_FAILURES = 2
    body = {"username": "engineer", "password": PASSWORD, "code": "١٢٣"}
    assert [Client().post("/login", body, REMOTE_ADDR=f"192.0.2.{n}").status_code for n in (1, 2)] == [401, 401]
    assert login(code=code_for(factor[0], 1)).status_code == 429


def test_a_required_second_factor_is_set_up_at_the_next_sign_in(engineer, client):
    session = client_of(engineer)
    set_rules("--second-factor", "required")
    assert (is_signed_in(session), login().status_code, login().json()["reason"]) == (
        False,
        403,
        "second_factor_needed",
    )

    key = client.get(sign_in(client).url).context["key"]
    assert not is_signed_in(client)
    codes = client.post("/signin/code", {"key": key, "code": code_for(key)}).context["codes"]
    assert is_signed_in(client)

    client.post("/second-factor", {"do": "remove", "code": codes[0]})  # for a new phone
    assert (is_signed_in(client), login().json()["reason"]) == (False, "second_factor_needed")
    assert client.get(sign_in(client).url).context["key"] != key


def test_its_owner_renews_the_recovery_codes_and_removes_it(factor, engineer):
    client, old = client_of(engineer), factor[1]
    new = client.post("/second-factor", {"do": "renew", "code": old[0]}).context["codes"]
    assert "code is wrong" in client.post("/second-factor", {"do": "remove", "code": old[1]}).text
    client.post("/second-factor", {"do": "remove", "code": new[0]})
    assert (is_signed_in(client), login().status_code) == (True, 200)


def test_an_administrator_resets_it(factor, engineer, administrator):
    root, session = client_of(administrator), client_of(engineer)
    assert "engineer will be signed out" in act(root, User, "reset_second_factors", [engineer]).text
    act(root, User, "reset_second_factors", [engineer], confirmed=1)
    assert (is_signed_in(session), login().status_code) == (False, 200)
    entry = AuditEntry.objects.get(target="second factor engineer", detail__has_key="deleted")
    assert (entry.username, entry.detail) == ("administrator", {"deleted": {"user": "engineer"}})


def test_under_another_secret_key_a_recovery_code_or_the_command_gets_in(factor, settings):
    settings.SECRET_KEY = "another key, as after a restore on another host"
    assert "only a recovery code works" in login(code=code_for(factor[0], 1)).json()["detail"]
    assert login(code=factor[1][0]).status_code == 200
    call_command("reset_second_factor", "engineer", stdout=StringIO())
    assert login().status_code == 200
