import time

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.test import Client

from core.models import AuditEntry, User
from core.tokens import issue_jwt, issue_token
from tests.api.test_mcp_server import HEADERS, request
from tests.signin.conftest import groups_of, last_seen, sign_on
from tests.signin.provider import CLIENT_ID

pytestmark = pytest.mark.any_database

RESOURCE = "https://sumur.example/mcp"
BUYER = {"sub": "s-1", "aud": RESOURCE, "groups": ["Procurement"]}


@pytest.fixture(autouse=True)
def _at_its_address(settings):
    settings.SITE_URL = RESOURCE.removesuffix("/mcp")


def call(token, tool="get_po_status"):
    headers = HEADERS | ({"Authorization": f"Bearer {token}"} if token else {})
    return Client().post("/mcp", request("tools/call", name=tool, arguments={}), "application/json", headers=headers)


def test_a_client_is_told_where_to_get_a_token(provider, client):
    address = "/.well-known/oauth-protected-resource/mcp"
    challenge = (
        f'Bearer realm="sumur", resource_metadata="https://sumur.example{address}", scope="openid profile email"'
    )
    assert call(None)["WWW-Authenticate"] == client.get("/mcp")["WWW-Authenticate"] == challenge
    assert call("sumur_wrong")["WWW-Authenticate"] == f'{challenge}, error="invalid_token"'
    for path in (address, address.removesuffix("/mcp")):
        metadata = client.get(path).json()
        assert (metadata["resource"], metadata["authorization_servers"]) == (RESOURCE, [provider.url])


def test_a_token_acts_as_its_person_on_mcp_alone(provider, client):
    token = provider.signed(BUYER | {"preferred_username": "purchasing", "client_id": "assistant"})
    assert not call(token).json()["result"].get("isError")
    assert "counts" not in call(token, "search_hsse_incidents").text
    assert client.get("/api/tools", headers={"Authorization": f"Bearer {token}"}).status_code == 401

    entry = AuditEntry.objects.get(action="tool_call", outcome="done")
    assert (entry.username, entry.credential) == ("purchasing", "provider's access token of s-1, for assistant")
    assert provider.asked.count("/jwks") == 1


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"aud": "https://other.example/mcp"}, "another audience"),
        ({"aud": f"{RESOURCE}/more"}, "another audience"),
        ({"aud": None}, "another audience"),
        ({"iss": "https://other.example"}, "another issuer"),
        ({"iss": None}, "iss"),
        ({"exp": 1000}, "expired"),
        ({"exp": None}, "exp"),
        ({"sub": None}, "no subject"),
        ({"nonce": "n"}, "no access token"),
        ({"typ": "Refresh"}, "no access token"),
        ({"aud": [RESOURCE, CLIENT_ID]}, "no access token"),
        ({"cnf": {"jkt": "k"}}, "bound to a key"),
    ],
)
def test_a_token_that_is_not_for_this_server_is_refused(provider, claims, cause):
    refused = call(provider.signed(BUYER | claims))
    assert (refused.status_code, User.objects.count()) == (401, 0)
    assert cause in refused.json()["detail"]


def test_a_token_signed_with_another_key_is_refused(provider):
    refused = call(provider.signed(BUYER, key=rsa.generate_private_key(65537, 2048)))
    assert (refused.status_code, "Signature" in refused.text) == (401, True)


def test_an_id_token_is_refused_even_where_the_audience_is_the_client(provider, settings):
    settings.OIDC_MCP_AUDIENCE = CLIENT_ID
    provider.knows("s-1", groups=["Procurement"])
    issued = provider.tokens("s-1", CLIENT_ID, resource=CLIENT_ID)
    assert [call(issued[kind]).status_code for kind in ("id_token", "access_token")] == [401, 200]


def test_an_opaque_token_is_introspected_and_sumurs_own_never_are(provider, buyer):
    provider.opaque = {"good": BUYER | {"active": True}, "other": BUYER | {"active": True, "aud": "other"}}
    own = [issue_token(buyer)[1], issue_jwt(buyer)[0]]
    statuses = [call(token).status_code for token in ("good", "good", "other", "unknown", *own)]
    assert (statuses, provider.asked.count("/introspect")) == ([200, 200, 401, 401, 200, 200], 3)


def test_an_unmapped_or_disabled_bearer_is_forbidden(provider):
    assert call(provider.signed(BUYER | {"groups": ["Canteen"]})).json()["reason"] == "unmapped"
    assert call(provider.signed(BUYER)).status_code == 200
    User.objects.update(is_active=False)
    assert call(provider.signed(BUYER)).json()["reason"] == "disabled"


def test_a_token_without_groups_has_those_of_the_last_sign_in_while_it_holds(provider):
    token = provider.signed(BUYER | {"groups": None})
    assert (call(token).status_code, call(token).json()["reason"]) == (403, "unconfirmed")
    sign_on(provider, "s-1", groups=["Procurement"])
    assert call(token).status_code == 200
    last_seen(days=31)
    assert call(token).json()["reason"] == "unconfirmed"


@pytest.mark.parametrize("number", [int, float])
def test_an_older_token_brings_back_no_group(provider, number):
    older = provider.signed(BUYER | {"iat": number(time.time()) - 100})
    for token in (older, provider.signed(BUYER | {"groups": ["HSSE"]}), older):
        call(token)
    assert groups_of("s-1") == ["HSSE"]
