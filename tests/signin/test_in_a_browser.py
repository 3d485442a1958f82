"""A real server and a real provider, with Chromium and with the official MCP client."""

from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from mcp import Client
from mcp.client.oauth import BearerAuth
from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.pages.browsing import accessibility_faults, policy_violations
from tests.signin.codes import code_for
from tests.sites import sign_in

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def server(new_site, running_provider):
    with new_site(ADMIN_PASSWORD=PASSWORD, **running_provider.settings).serve(jobs=False) as running:
        yield running


def sign_on(page, server, subject):
    page.goto(f"{server.url}/admin/")
    page.get_by_role("link", name="Continue with single sign-on").click()
    page.fill("input[name=sub]", subject)
    page.press("input[name=sub]", "Enter")
    page.wait_for_url(f"{server.url}/**")


def test_a_person_signs_on_and_loses_a_group_when_the_claim_changes(server, running_provider, page):
    blocked = policy_violations(page)
    page.route(lambda address: "//127.0.0.1:" not in address, lambda route: route.abort())  # the provider's styles

    def opens():
        lists = ("production", "purchaseorder")
        return [page.request.get(f"{server.url}/admin/domains/{name}/").status for name in lists]

    running_provider.knows("s-1", groups=["Engineers", "Procurement"])
    sign_on(page, server, "s-1")
    assert (page.url, opens()) == (f"{server.url}/admin/", [200, 200])

    page.goto(server.url)
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/signin")
    running_provider.knows("s-1", groups=["Procurement"])
    sign_on(page, server, "s-1")
    assert opens() == [403, 200]

    page.context.clear_cookies()
    running_provider.knows("s-1", groups=[])
    sign_on(page, server, "s-1")
    expect(page.get_by_role("alert")).to_contain_text("none of your groups has access")
    assert blocked == []


def test_a_second_factor_is_set_up_and_then_asked_for(server, page):
    blocked = policy_violations(page)
    sign_in(page, server, "admin", PASSWORD)
    page.get_by_role("link", name="Second factor").click()
    key = page.inner_text("#key")
    assert page.get_by_alt_text("QR code").evaluate("(image) => image.decode().then(() => image.naturalWidth)") > 0
    assert accessibility_faults(page) == []
    page.fill("[name=password]", PASSWORD)
    page.fill("[name=code]", code_for(key))
    page.press("[name=code]", "Enter")
    assert len(page.inner_text("#codes").split()) == 10

    page.context.clear_cookies()
    page.goto(f"{server.url}/signin")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.fill("[name=code]", code_for(key, 1))
    page.press("[name=code]", "Enter")
    page.wait_for_url(f"{server.url}/")
    assert blocked == []


def test_the_official_mcp_client_connects_with_the_providers_token_for_this_audience(server, running_provider):
    async def tools_with(token):
        async with Client(f"{server.url}/mcp", auth=BearerAuth(token), read_timeout_seconds=60) as client:
            return {tool.name for tool in (await client.list_tools()).tools}

    running_provider.knows("s-2", groups=["Procurement"])
    with server.client() as http:
        resource = http.get("/.well-known/oauth-protected-resource/mcp").json()["resource"]
    ours, other = (running_provider.tokens("s-2", resource=each)["access_token"] for each in (resource, "urn:other"))

    with ThreadPoolExecutor(1) as thread:  # Playwright has this thread's event loop
        tools = thread.submit(anyio.run, tools_with, ours).result()
        assert thread.submit(anyio.run, tools_with, other).exception()
    assert ("query_purchase_orders" in tools, "query_production" in tools) == (True, False)
    with server.client(other) as http:
        refused = http.post("/mcp")
    assert (refused.status_code, refused.json()["detail"]) == (
        401,
        f"The token is for another audience than {resource}.",
    )
