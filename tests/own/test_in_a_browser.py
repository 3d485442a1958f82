"""A table's first month, from a messy workbook to an answer, and its second, loaded and taken back."""

from datetime import date

from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.importing.test_in_a_browser import confirm
from tests.pages.browsing import accessibility_faults, ask
from tests.sites import sign_in


def workbook(month, hires):
    rows = [[f"CH-{month}{n}", date(2025, month, 3 + n), *hire] for n, hire in enumerate(hires)]
    totals = ["Total", None, None, None, *(sum(hire[at] for hire in hires) for at in (2, 3))]
    header = [
        ["Hire No", "Start Date", "Contractor", "Gate", "Cost", None],
        [None, None, None, None, "Hire", "Fuel"],
        [None, None, None, None, "USD", "USD"],
    ]
    return {"Notes": [["Kept by the yard"]], "Hires": [["Crane hires"], [], *header, *rows, totals]}


SEPTEMBER = workbook(9, [["Rimba", 12, 1000, 110], ["Sawah", 14, 2000, 220], ["Rimba", 12, 400, 40]])
OCTOBER = workbook(10, [["Sawah", 14, 500, 55], ["Rimba", 12, 700, 70]])


def test_make_a_table_add_a_formula_ask_about_it_load_the_next_month_and_undo_that(data_clerk, server, page, file_of):
    def total_outlay():
        page.goto(server.url)
        return ask(page, "berapa total biaya gabungan sewa derek?")

    sign_in(page, server, data_clerk.username, PASSWORD)
    page.goto(f"{server.url}/admin/domains/import/new-table/")
    page.set_input_files("[name=tables]", file_of(SEPTEMBER, "Crane hires Sep 2025.xlsx"))
    page.click("[name=upload]")
    expect(page.locator("[name=label_en]")).to_have_value("crane hires")
    expect(page.get_by_label("Hire No: Part of the key")).to_be_checked()
    expect(page.get_by_label("Gate: Type")).to_have_value("number")
    assert not accessibility_faults(page)
    page.get_by_label("Gate: Type").select_option("category")
    page.fill("[name=label_id]", "sewa derek")
    page.check("[name=readers][value=Engineers]")
    page.click("[name=preview]")
    expect(page.locator("#new-columns tr", has_text="Gate")).to_contain_text("Category", timeout=60_000)
    confirm(page, 3)

    page.goto(f"{server.url}/admin/domains/owntable/")
    page.locator("#content").get_by_role("link", name="Crane hires").click()
    page.get_by_role("link", name="Add a formula").click()
    page.fill("[name=label_en]", "combined cost")
    page.fill("[name=label_id]", "biaya gabungan")
    page.fill("[name=text]", "Cost Hire + Cost Fuel")
    page.get_by_role("button", name="Preview").click()
    page.click("[name=agreed]")
    expect(page.get_by_text("biaya gabungan").first).to_be_visible()
    expect(total_outlay()).to_contain_text("3.770")

    page.goto(f"{server.url}/admin/domains/import/add/?kind=crane_hires")
    page.set_input_files("[name=tables]", file_of(OCTOBER))
    page.click("[name=upload]")
    page.click("[name=preview]")
    confirm(page, 2)
    october = page.url
    expect(total_outlay()).to_contain_text("5.095")

    page.goto(october)
    page.click("[name=undo]")
    page.click("[name=confirmed]")
    expect(page.get_by_text("The import is undone.")).to_be_visible()
    expect(total_outlay()).to_contain_text("3.770")
