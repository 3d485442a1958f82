"""The pages in Chromium, against a real server."""

import io

import openpyxl
from django.contrib.sessions.models import Session
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from chat.models import Review
from domains.models import Production
from rag.models import Chunk
from tests.conftest import PASSWORD
from tests.pages.browsing import (
    accessibility_faults,
    ask,
    drawn_chart,
    finished,
    policy_violations,
    question_box,
    saved,
    type_question,
)
from tests.pages.conftest import MARKUP
from tests.sites import sign_in, wait_for

DAILY_OIL = "Show the daily oil production of MERAK-2 in March 2025"
NOTE_STREAMED_TEXT = """new MutationObserver(() => {
    window.streamed = document.querySelector(".streaming")?.textContent || window.streamed;
}).observe(document.body, { childList: true, subtree: true })"""


def pdf_of(*pages):
    file = io.BytesIO()
    canvas = Canvas(file)
    for text in pages:
        canvas.drawString(72, 720, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def test_an_uploaded_pdf_is_cited_at_its_page(site, field, administrator, page):
    with site.serve() as server:
        sign_in(page, server, "administrator", PASSWORD)
        page.evaluate(NOTE_STREAMED_TEXT)
        turn = ask(page, DAILY_OIL)
        assert page.evaluate("streamed").split() == turn.locator(".answer-text").inner_text().split()
        chart = drawn_chart(turn)
        assert chart["yAxis"][0]["name"] == "Sm³"
        assert [value for _day, value in chart["series"][0]["data"]] == [250.5] * 9 + [None] + [250.5] * 10

        content = pdf_of(
            "Visitors sign the gate register.", "The flare pilot is inspected every 14 days by the operator."
        )
        page.goto(f"{server.url}/admin/rag/document/add/")
        page.set_input_files(
            "input[type=file]", {"name": "Site rules.pdf", "mimeType": "application/pdf", "buffer": content}
        )
        page.get_by_label("Everyone who may view documents").check()
        page.get_by_role("button", name="Upload").click()
        wait_for(Chunk.objects.exists, what="the worker to read the PDF")

        page.goto(server.url)
        turn = ask(page, "How often is the flare pilot inspected?")
        expect(turn.locator(".answer-text")).to_contain_text("every 14 days")
        turn.locator("a.marker").click()
        expect(turn.locator("mark")).to_be_visible()
        assert accessibility_faults(page) == []
        with page.expect_popup() as viewer:
            turn.get_by_role("link", name="Open page 2").click()
        expect(viewer.value.locator("main")).to_contain_text("Site rules")


def test_a_conversation(site, field, engineer, page):
    blocked = policy_violations(page)
    with site.serve(jobs=False) as server:
        sign_in(page, server, "engineer", PASSWORD)
        expect(page.locator(".example").first).to_be_visible()

        question_box(page).press_sequentially("How much oil did mer")
        expect(page.get_by_role("option")).to_have_text(["MERAK-1", "MERAK-2"])
        assert accessibility_faults(page) == []
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.keyboard.type("produce in March 2025?\n")
        expect(finished(page, 1)).to_contain_text("19,400 Sm³")
        expect(ask(page, "and MERAK-2?")).to_contain_text("4,759.5 Sm³")

        unclear = ask(page, "List the purchase orders from Sentosa")
        unclear.locator(".choices").get_by_role("button", name="Sentosa Pumps").click()
        orders = finished(page, 4)
        expect(orders.locator(".answer-text")).to_contain_text("115")
        orders.get_by_role("button", name="Value").click()
        expect(orders.locator("tbody tr:visible").first).to_contain_text("22,900")
        orders.get_by_role("button", name="Next page").click()
        expect(orders.locator("tbody tr:visible").first).to_contain_text("20,500")
        assert len(saved(page, orders.get_by_role("link", name="CSV")).splitlines()) == 1 + 115

        series = ask(page, "Show the daily oil and gas production of MERAK-2 in March 2025")
        assert [axis["name"] for axis in drawn_chart(series)["yAxis"]] == ["Sm³", "Sm³ gas"]
        series.locator("canvas").hover(position={"x": 250, "y": 150})
        expect(series.locator("[data-chart]")).to_contain_text("37,575 Sm³")
        assert saved(page, series.get_by_role("button", name="PNG")).startswith(b"\x89PNG")
        series.get_by_role("button", name="How it was computed").click()
        expect(series.locator(".method")).to_contain_text("1 Mar 2025 – 20 Mar 2025")
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        series.get_by_role("button", name="Copy the answer").click()
        assert "MERAK-2" in page.evaluate("navigator.clipboard.readText()")
        series.get_by_role("button", name="This is wrong").click()
        series.get_by_label("Add a comment").fill("A day is missing.")
        assert accessibility_faults(page) == []
        series.get_by_role("button", name="Send the comment").click()
        expect(series.locator(".thanks")).to_be_visible()
        assert Review.objects.waiting().get(rating="bad").comment == "A day is missing."
        series.get_by_role("button", name="This is wrong").click()
        expect(series.get_by_role("button", name="This is wrong")).to_have_attribute("aria-pressed", "false")
        expect(series.locator(".own-comment")).to_contain_text("A day is missing.")
        assert Review.objects.waiting().get(comment="A day is missing.").rating == ""

        expect(ask(page, "List the incidents of March 2025").locator(".figures")).to_contain_text(MARKUP)
        expect(ask(page, MARKUP).locator(".question")).to_have_text(MARKUP)
        page.get_by_role("button", name="Bahasa Indonesia").click()
        page.get_by_role("button", name="English").click()
        expect(page.get_by_role("link", name="Reports")).to_be_visible()
        expect(finished(page, 1).locator(".figures")).to_contain_text("19,400")
        expect(finished(page, 2).locator(".figures")).to_contain_text("4,759.5")
        expect(page.locator("main img")).to_have_count(0)

        page.locator(".history a").focus()
        for key in ("Tab", "Enter", *"Merak", "Enter"):
            page.keyboard.press(key)
        expect(page).to_have_title("Merak · Sumur")

        page.route("**/turns", lambda route: route.fulfill(status=403, json={"detail": "Not for you."}), times=1)
        type_question(page, "And the gas?")
        expect(page.locator("[data-trouble]:visible")).to_have_text("Not for you.")

        Session.objects.all().delete()
        type_question(page, "And the water?")
        page.get_by_role("link", name="Sign in again").click()
        assert accessibility_faults(page) == []
        page.get_by_label("Username").fill("engineer")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(question_box(page)).to_have_value("And the water?")
        expect(page.locator(".turn")).to_have_count(7)
    assert blocked == []


def test_ask_again_repeats_a_follow_up(site, field, engineer, page):
    with site.serve(jobs=False) as server:
        sign_in(page, server, "engineer", PASSWORD)
        ask(page, "How much oil did MERAK-1 produce on 21 March 2025?")
        ask(page, "and the day before?").get_by_role("button", name="Ask again").click()
        expect(finished(page, 3)).to_contain_text("400 Sm³")


def test_the_report_on_a_phone_in_the_dark(site, field, engineer, page):
    blocked = policy_violations(page)
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    with site.serve(jobs=False) as server:
        sign_in(page, server, "engineer", PASSWORD)
        turn = ask(page, "How much oil did MERAK-1 produce yesterday?")
        turn.get_by_role("button", name="Pin to my morning report").click()
        expect(turn.locator("[data-pin]")).to_have_attribute("aria-pressed", "true")

        page.get_by_role("button", name="Menu", exact=True).click()
        page.get_by_role("link", name="Reports").click()
        page.get_by_role("link", name="Open the last day that has production").click()
        expect(page.locator(".pinned")).to_contain_text("400 Sm³")
        actual, target = drawn_chart(page)["series"]
        assert (actual["data"][-1][1], target["data"][-1][1]) == (650.5, 1301)
        waterfall = drawn_chart(page.locator("section", has_text="Wells that moved most"))
        assert [bar["value"] for bar in waterfall["series"][1]["data"]] == [1250.5, 600, 650.5]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert accessibility_faults(page) == []

        workbook = openpyxl.load_workbook(io.BytesIO(saved(page, page.get_by_role("link", name="Workbook"))))
        assert workbook["Summary"]["B2"].value == 650.5
        page.locator(".tile", has_text="Late orders").click()
        expect(page.locator("tbody tr")).to_have_count(3)
        assert accessibility_faults(page) == []
    assert blocked == []


def test_a_chart_library_that_failed_to_load_is_fetched_again(server, field, engineer, page):
    sign_in(page, server, "engineer", PASSWORD)
    page.route("**/echarts*.js", lambda route: route.abort(), times=1)
    with page.expect_event("requestfailed", lambda request: "echarts" in request.url):
        ask(page, DAILY_OIL)
    assert drawn_chart(ask(page, DAILY_OIL))["series"]


def test_a_chart_rounds_a_figure_as_the_text_does(server, field, engineer, page):
    Production.objects.filter(well__name="MERAK-1").update(oil_sm3=98.125)
    sign_in(page, server, "engineer", PASSWORD)
    turn = ask(page, "Oil by well on 20 March 2025")
    expect(turn.locator("[data-outcome]")).to_contain_text("MERAK-1 98.12 Sm³")
    labels = turn.locator("[data-chart=drawn] [role=img]").evaluate(
        "(plot) => echarts.getInstanceByDom(plot).getZr().storage.getDisplayList(true).map((each) => each.style.text)"
    )
    assert "98.12" in labels
