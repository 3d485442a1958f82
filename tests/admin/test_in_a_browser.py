from datetime import date

from playwright.sync_api import expect

from demo.loading import load_records
from domains.models import Production, Well
from tests.conftest import PASSWORD
from tests.pages.browsing import drawn_chart
from tests.sites import sign_in


def test_a_clerk_filters_edits_and_merges(server, page, data_clerk):
    load_records(date(2025, 8, 3))
    Well.objects.create(name="Bangau Twelve")
    sign_in(page, server, "clerk", PASSWORD)

    page.goto(f"{server.url}/admin/")
    page.get_by_role("link", name="Oil · August 2025").click()
    expect(page.get_by_text("These are the records behind an answer.")).to_be_visible()
    page.locator("a", has_text="Filters").first.click()
    page.select_option("select[name=field]", "Bangau", force=True)
    page.get_by_role("button", name="Apply Filters").click()
    expect(page.locator("#result_list tbody tr")).to_have_count(15)
    expect(page.get_by_text("These are the records behind an answer.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 1 + 15

    page.locator("#result_list tbody tr", has_text="WELL_A12").first.get_by_role("link").click()
    page.fill("[name=gas_sm3]", "11.5")
    page.click("[name=_continue]")
    page.get_by_role("link", name="Entered or edited by hand").click()
    expect(page.locator("ins")).to_have_text("11.5")

    page.goto(f"{server.url}/admin/domains/well/")
    for name in ("Bangau Twelve", "WELL_A12"):
        page.locator("#result_list tr", has_text=name).get_by_role("checkbox").check()
    page.select_option("select[name=action]", "merge_selected")
    page.click("[name=index]")
    page.get_by_label("WELL_A12").check()
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("#result_list tr", has_text="WELL_A12")).to_contain_text("Bangau Twelve")

    page.get_by_role("link", name="WELL_A12").click()
    expect(page.locator("[data-chart] :is(canvas, svg)").first).to_be_visible()


def test_a_wells_charts_follow_the_switch_to_dark(server, page, data_clerk):
    load_records(date(2025, 8, 3))
    sign_in(page, server, "clerk", PASSWORD)
    page.goto(f"{server.url}/admin/domains/well/{Well.objects.get(name='WELL_A12').pk}/change/")
    in_light = drawn_chart(page)["legend"][0]["textStyle"]["color"]
    page.get_by_text("clerk", exact=True).click()
    page.get_by_text("Dark", exact=True).click()
    expect(page.locator("html.dark")).to_be_attached()
    assert drawn_chart(page)["legend"][0]["textStyle"]["color"] != in_light


def test_the_permissions_of_a_group_fit_the_window(server, page, administrator):
    sign_in(page, server, "administrator", PASSWORD)
    page.goto(f"{server.url}/admin/auth/group/add/")
    box = page.locator("#id_permissions_selector_chosen").bounding_box()
    assert box["x"] + box["width"] <= page.viewport_size["width"]


def test_two_people_edit_one_record_and_one_takes_theirs_back(server, page, data_clerk, administrator):
    well = Well.objects.create(name="NORTH-7")
    row = Production.objects.create(well=well, date=date(2025, 3, 1), oil_sm3=100, oil_unit="Sm3")
    with page.context.browser.new_context() as elsewhere:
        colleague = elsewhere.new_page()
        for person, name in ((page, "clerk"), (colleague, "administrator")):
            sign_in(person, server, name, PASSWORD)
            person.goto(f"{server.url}/admin/domains/production/{row.pk}/change/")
        colleague.fill("[name=oil_sm3]", "1250,50")
        colleague.click("[name=_continue]")
        expect(colleague.locator("[name=oil_sm3]")).to_have_value("1250.5")

    page.fill("[name=hours_on]", "18")
    page.click("[name=_continue]")
    expect(page.get_by_role("alert").filter(has_text="Nothing was saved")).to_contain_text("Oil: 100.0 → 1250.5")
    page.click("[name=_continue]")
    page.get_by_role("link", name="Entered or edited by hand").click()
    assert Production.objects.values_list("oil_sm3", "hours_on").get() == (1250.5, 18)

    page.locator("tr", has_text="1250.5").get_by_role("link", name="Undo").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone by clerk")).to_be_visible()
    assert Production.objects.values_list("oil_sm3", "hours_on").get() == (100, 18)
