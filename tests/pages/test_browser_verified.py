"""From a question that is not understood to a verified one, in Chromium."""

from playwright.sync_api import expect

from domains import models
from tests.conftest import PASSWORD
from tests.pages.browsing import accessibility_faults, ask, drawn_chart, finished, policy_violations, question_box
from tests.sites import sign_in


def test_a_question_is_finished_by_clicking_verified_and_then_answered_for_another_well_and_month(
    site, field, engineer, data_clerk, page
):
    well = models.Well.objects.get(name="MERAK-2")
    models.Production.objects.bulk_create(
        models.Production(well=well, date=f"2025-04-0{day}", oil_sm3=111 * day, oil_unit="Sm3") for day in (1, 3, 2)
    )
    blocked = policy_violations(page)
    with site.serve() as server:
        sign_in(page, server, "engineer", PASSWORD)
        turn = ask(page, "What was the zest of MERAK-1 in March 2025?")
        expect(turn.locator("[data-outcome]")).not_to_have_attribute("data-outcome", "answered")
        turn.get_by_role("link", name="Finish it by hand").click()
        page.get_by_label("What it is about").select_option(label="Production")
        page.get_by_role("button", name="Apply").click()
        finished(page, 2).get_by_role("link", name="oil production").press("Enter")
        expect(page.get_by_label("Measure").last).to_be_focused()
        page.keyboard.press("Escape")
        page.keyboard.press("Enter")  # the part has the focus again
        page.get_by_role("combobox", name="Measure").select_option(label="Highest oil production")
        assert accessibility_faults(page) == []
        page.get_by_role("button", name="Apply").click()
        expect(finished(page, 3).locator(".answer-text")).to_contain_text("1,000 Sm³")
        expect(page.locator(".turn")).to_have_count(1)
        page.get_by_role("link", name="Propose as what this question means").click()
        expect(page.locator(".pattern")).to_have_text("What was the zest of {well} in {period}?")
        page.get_by_role("button", name="Propose it").click()
        expect(page.get_by_text("It is waiting for staff")).to_be_visible()

        page.context.clear_cookies()
        sign_in(page, server, "clerk", PASSWORD)
        page.goto(f"{server.url}/admin/chat/verifiedquestion/")
        page.get_by_role("link", name="What was the zest of {well}").click()
        page.get_by_role("button", name="Approve").click()
        expect(page.get_by_text("It applies at once")).to_be_visible()

        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(server.url)
        question_box(page).press_sequentially("zest merak-2 in April 2025")
        page.get_by_role("option", name="What was the zest of merak-2 in April 2025?").click()
        question_box(page).press("Enter")
        turn = finished(page, 1)
        expect(turn.locator(".answer-text")).to_contain_text("333 Sm³")
        expect(turn.locator(".verified")).to_have_text("Verified")

        turn.get_by_role("link", name="Open in Explore").click()
        page.get_by_role("link", name="MERAK-2", exact=True).click()
        page.get_by_role("checkbox", name="MERAK-1").check()
        expect(page.get_by_role("textbox", name="Value")).to_be_hidden()
        assert accessibility_faults(page) == []
        page.get_by_role("button", name="Apply").click()
        page.get_by_role("link", name="Add", exact=True).click()
        page.get_by_role("link", name="Grouping").click()
        page.get_by_label("Group by").select_option(label="Day")
        page.get_by_role("button", name="Apply").click()
        assert [value for _day, value in drawn_chart(page)["series"][0]["data"]] == [111, 222, 333]
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.get_by_role("link", name="All subjects and indicators").click()
        assert accessibility_faults(page) == []

        page.goto(f"{server.url}/admin/domains/production/")
        expect(page.get_by_role("button", name="CSV")).to_be_visible()
    assert blocked == []
