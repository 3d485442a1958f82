from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.core import checks
from django.test import Client
from django.utils import timezone

from core import jobs
from core.models import AuditEntry, GroupMapping, Identity, SignInRules, User
from core.signin.identities import current_users
from core.tokens import issue_token
from tests.admin.pages import edit, listed, url
from tests.conftest import PASSWORD
from tests.pages.conftest import client_of
from tests.signin.conftest import account, groups_of, is_signed_in, last_seen, sign_ins, sign_on, status_with
from tests.sites import free_port


def test_the_first_sign_in_makes_an_account_with_the_claimed_groups(provider, client):
    profile = {"preferred_username": "field op", "email": "op@example.com", "given_name": "Field", "family_name": "Op"}
    back = sign_on(provider, "s-1", client, then="/report", groups=["Engineers", "Canteen"], **profile)

    user = account("s-1")
    assert (back.url, is_signed_in(client), groups_of("s-1")) == ("/report", True, ["Engineers"])
    assert (user.username, user.email, user.get_full_name()) == ("field-op", "op@example.com", "Field Op")
    assert not (user.has_usable_password() or user.is_superuser)
    assert client.session.get_expiry_date() < timezone.now() + timedelta(hours=12)
    assert sign_ins() == [("field-op", "single sign-on", "done", None)]
    assert [client.get(page).status_code for page in ("/password", "/second-factor")] == [403, 403]


def test_groups_follow_the_claim_and_the_change_is_audited(provider):
    sign_on(provider, "s-1", groups=["Engineers", "HSSE"])
    sign_on(provider, "s-1", groups="HSSE", preferred_username="renamed")

    assert (groups_of("s-1"), User.objects.count()) == (["HSSE"], 1)
    entry = AuditEntry.objects.get(detail__removed__groups=["Engineers"])
    assert (entry.target, entry.credential, entry.address) == ("user s-1", "provider's claims", "127.0.0.1")


@pytest.mark.parametrize("claims", [{}, {"groups": []}, {"groups": ["Canteen", "engineers"]}])
def test_an_unmapped_person_gets_no_account_and_is_told_so(provider, client, claims):
    refused = sign_on(provider, "s-9", client, **claims)

    assert (refused.status_code, is_signed_in(client), User.objects.count()) == (403, False, 0)
    assert "none of your groups has access" in refused.text and "s-9" in refused.text
    assert sign_ins() == [("", "single sign-on", "refused", "unmapped")]


def test_the_id_that_a_refused_person_is_given_finds_their_entry(provider, administrator):
    sign_on(provider, "s-9", groups=["Canteen"])
    assert listed(client_of(administrator), AuditEntry, q="s-9").get(action="sign_in").detail["claimed"] == ["Canteen"]


def test_shortening_sessions_ends_those_that_were_given_longer(provider, administrator, client):
    root = client_of(administrator)
    root.get(url(SignInRules))
    sign_on(provider, "s-1", client, groups=["HSSE"])
    edit(root, SignInRules.current(), session_hours=24)
    assert is_signed_in(client)
    edit(root, SignInRules.current(), session_hours=1)
    assert (is_signed_in(client), is_signed_in(root)) == (False, True)


def test_losing_every_group_stops_sessions_and_tokens_even_for_an_administrator(provider, client):
    sign_on(provider, "s-1", client, groups=["Engineers"])
    User.objects.update(is_superuser=True)
    token = issue_token(account("s-1"))[1]

    assert sign_on(provider, "s-1").status_code == 403
    assert (groups_of("s-1"), is_signed_in(client), status_with(token)) == ([], False, 401)
    sign_on(provider, "s-1", groups=["HSSE"])
    assert status_with(token) == 200


def test_access_lapses_when_the_provider_has_not_been_heard_from(provider, buyer):
    sign_on(provider, "s-1", groups=["Engineers"])
    token = issue_token(account("s-1"))[1]
    last_seen(days=29)
    assert status_with(token) == 200

    last_seen(days=31)
    assert status_with(token) == 401
    assert list(current_users()) == [buyer]  # who alone gets mail and alerts
    sign_on(provider, "s-1", groups=["Engineers"])
    assert (status_with(token), groups_of("s-1")) == (200, ["Engineers"])


def test_expired_sessions_are_forgotten(provider, client):
    sign_on(provider, "s-1", groups=["HSSE"])
    Session.objects.update(expire_date=timezone.now())
    sign_on(provider, "s-1", client, groups=["HSSE"])
    jobs.run_now("forget_sessions")
    assert Session.objects.get().pk == client.session.session_key


def test_neither_a_name_nor_an_address_nor_another_issuers_subject_opens_an_account(provider, administrator, buyer):
    Identity.objects.create(issuer="https://former.example", subject="s-1", user=buyer)
    profile = {"preferred_username": "Administrator", "email": administrator.email, "email_verified": True}
    for subject in ("s-1", "S-1"):
        sign_on(provider, subject, groups=["HSSE"], **profile)

    made = Identity.objects.filter(issuer=provider.url).order_by("pk")
    assert [identity.user.username for identity in made] == ["Administrator-2", "Administrator-3"]


def test_a_disabled_user_stays_out(provider, client):
    sign_on(provider, "s-1", groups=["Engineers"])
    User.objects.update(is_active=False)

    assert "Your account is disabled" in sign_on(provider, "s-1", client, groups=["Engineers"]).text
    assert not (is_signed_in(client) or account("s-1").is_active)


def test_mappings_are_edited_in_the_admin_and_apply_at_once(provider, administrator, settings):
    settings.OIDC_GROUPS_CLAIM = "realm.roles"
    root = client_of(administrator)
    sign_on(provider, "s-1", realm={"roles": ["HSSE", "og-buyers"]})

    root.post(url(GroupMapping, "add"), {"value": "OG-Buyers", "group": Group.objects.get(name="Procurement").pk})
    assert groups_of("s-1") == ["HSSE", "Procurement"]
    root.post(url(GroupMapping, "delete", GroupMapping.objects.get(value="HSSE").pk), {"post": "yes"})
    assert groups_of("s-1") == ["Procurement"]
    root.post(url(GroupMapping, "delete", GroupMapping.objects.get().pk), {"post": "yes"})
    assert groups_of("s-1") == []


def test_the_first_mapping_ends_matching_by_name_and_keeps_the_names_in_use(provider, administrator):
    root, partners = client_of(administrator), Group.objects.create(name="Partners")
    sign_on(provider, "s-1", groups=["HSSE"])

    added = root.post(url(GroupMapping, "add"), {"value": "jv-staff", "group": partners.pk}, follow=True)
    assert "should not be: HSSE → HSSE." in added.text
    sign_on(provider, "s-2", groups=["jv-staff", "Engineers"])
    assert (groups_of("s-1"), groups_of("s-2")) == (["HSSE"], ["Partners"])
    assert AuditEntry.objects.get(action="settings").detail["added"]["groups_by_name"] == "False"

    edit(root, SignInRules.current(), groups_by_name=True)
    assert groups_of("s-2") == ["Engineers", "Partners"]


def test_matching_by_name_can_be_ended_before_the_provider_is_connected(provider, administrator, settings):
    settings.OIDC_ISSUER, root = "", client_of(administrator)
    assert url(GroupMapping) in root.get(url(SignInRules), follow=True).text
    edit(root, SignInRules.current(), groups_by_name=False)
    settings.OIDC_ISSUER = provider.url
    assert sign_on(provider, "s-1", groups=["Engineers"]).status_code == 403


def test_an_administrator_links_an_account_whose_password_then_stops(provider, administrator, engineer, client):
    root, earlier = client_of(administrator), client_of(engineer)
    assert root.post(url(Identity, "add"), {"subject": "s-0", "user": administrator.pk}).status_code == 200
    assert root.post(url(Identity, "add"), {"subject": "s-1", "user": engineer.pk}).status_code == 302

    assert not is_signed_in(earlier)
    assert client.post("/login", {"username": "engineer", "password": PASSWORD}).status_code == 401
    sign_on(provider, "s-1", groups=["HSSE"])
    assert (Identity.objects.get().user, groups_of("s-1")) == (engineer, ["HSSE"])


def test_moving_a_link_leaves_the_former_account_nothing(provider, administrator, engineer, client):
    sign_on(provider, "s-1", client, groups=["HSSE"])
    former = account("s-1")
    token = issue_token(former)[1]

    edit(client_of(administrator), former.identity, user=engineer.pk)
    assert (account("s-1"), former.groups.count()) == (engineer, 0)
    assert (is_signed_in(client), status_with(token)) == (False, 401)


def test_only_an_administrator_reaches_the_pages_of_sign_on(provider, data_clerk):
    clerk = client_of(data_clerk)
    assert {clerk.get(url(model)).status_code for model in (SignInRules, Identity, GroupMapping)} == {403}


def test_a_return_works_once_and_only_in_the_browser_that_started_it(provider, client):
    provider.knows("s-1", groups=["HSSE"])
    there = client.get("/signin/sso", {"next": "https://elsewhere.example/"}).url
    back, other = provider.approve(there, "s-1"), Client()

    assert parse_qs(urlsplit(there).query)["code_challenge_method"] == ["S256"]
    assert (other.get(back).status_code, is_signed_in(other)) == (400, False)
    assert client.get(back).url == "/"
    assert "already used" in client.get(back).text


def test_an_id_token_of_another_sign_in_is_refused(provider, client):
    provider.knows("s-1", groups=["HSSE"])
    there = client.get("/signin/sso").url.replace("nonce=", "nonce=other")
    assert (client.get(provider.approve(there, "s-1")).status_code, User.objects.count()) == (503, 0)


def test_a_cancelled_sign_in_and_a_provider_that_fails_are_explained(provider, client, settings):
    state = parse_qs(urlsplit(client.get("/signin/sso").url).query)["state"][0]
    assert "was cancelled" in client.get("/signin/sso/callback", {"state": state, "error": "access_denied"}).text

    for issuer in (f"{provider.url}/", f"http://127.0.0.1:{free_port()}"):
        settings.OIDC_ISSUER = issuer
        assert "Single sign-on failed" in client.get("/signin/sso").text
    assert client.get("/signin").status_code == 200


def test_a_secret_reaches_the_provider_whole(provider, settings):
    settings.OIDC_CLIENT_SECRET = "a+b%2F="
    sign_on(provider, "s-1", groups=["HSSE"])
    assert provider.secret_sent == "a+b%2F="


def test_an_encrypted_issuer_with_a_plain_token_endpoint_is_refused(db, client, settings, monkeypatch):
    issuer = settings.OIDC_ISSUER = "https://sso.example"
    found = {"issuer": issuer, "authorization_endpoint": issuer, "jwks_uri": issuer}
    monkeypatch.setattr("core.signin.provider._fetch", lambda *_: found | {"token_endpoint": "http://sso.example"})
    assert client.get("/signin/sso").status_code == 503


def test_a_site_without_a_provider_offers_none_and_nobody_signs_up(db, client):
    pages = ["/signin/sso", "/signin/sso/callback", "/accounts/signup/", "/.well-known/oauth-protected-resource"]
    assert {client.get(page).status_code for page in pages} == {404}
    assert "single sign-on" not in client.get("/signin").text


def test_half_or_unencrypted_settings_are_refused(settings):
    settings.OIDC_ISSUER = "http://sso.example"
    assert [fault.id for fault in checks.run_checks(tags=["sumur"])] == ["sumur.E020", "sumur.E021"]
