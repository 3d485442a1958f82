import io

from PIL import Image
from playwright.sync_api import expect

from rag.models import Document
from tests.conftest import PASSWORD
from tests.pages.browsing import accessibility_faults, policy_violations
from tests.rag.files import add, pdf, write
from tests.sites import sign_in, wait_for

POINTS = [
    "Lifting with the deck crane stops when the wind exceeds 22 knots.",
    "Every wire sling is inspected twice a year by the rigger.",
    "A damaged shackle is cut up so that nobody can use it.",
]


def sheet(number):
    def draw(canvas):
        if number == 0:
            write(canvas, ["Rigging Handbook"], size=18, font="Helvetica-Bold")
        write(canvas, ["Notes"], top=200)
        write(canvas, [POINTS[number]], top=300 + 150 * number)

    return draw


def ask(page, question):
    answers = page.locator(".answer-text[data-outcome]")
    before = answers.count()
    page.fill("[name=question]", question)
    page.press("[name=question]", "Enter")
    expect(answers).to_have_count(before + 1)


def yellow_middle(viewer):
    """How far down the page's picture its highlight is painted."""
    viewer.wait_for_function("() => document.querySelector('.viewer-page img').naturalWidth > 0")
    shot = Image.open(io.BytesIO(viewer.locator(".viewer-page").screenshot())).convert("HSV")
    _, top, _, bottom = shot.getchannel("S").point(lambda saturation: 255 * (saturation > 120)).getbbox()
    return (top + bottom) / 2 / shot.height


def test_an_uploaded_pdf_is_cited_and_each_citation_opens_its_own_passage(page, server, data_clerk):
    sign_in(page, server, data_clerk.username, PASSWORD)
    page.goto(f"{server.url}/admin/rag/document/add/")
    file = {"name": "rigging.pdf", "mimeType": "application/pdf", "buffer": pdf(*map(sheet, range(3)))}
    page.set_input_files("[name=file]", [file, {"name": "empty.txt", "mimeType": "text/plain", "buffer": b""}])
    page.get_by_label("Everyone who may view documents").check()
    page.get_by_role("button", name="Upload").click()
    wait_for(Document.objects.filter(revision=1).exists, what="the file to be read")
    expect(page.locator("#result_list")).to_contain_text("Rigging Handbook")
    expect(page.get_by_text("empty.txt: The file is empty.")).to_be_visible()  # it outlasts the list's refresh

    page.goto(server.url)
    ask(page, "Rigging Handbook")
    ask(page, "What does the Rigging Handbook say about a damaged shackle?")
    page.reload()
    first, second = page.locator(".answer-text ~ .passages").all()
    expect(second.locator(".passage")).to_have_count(1)
    expect(second).to_contain_text(POINTS[2])

    for number, point in enumerate(POINTS):
        page.locator(".answer-text").first.locator("a.marker").nth(number).click()
        passage = first.locator(".passage").nth(number)
        expect(passage.locator("mark")).to_be_visible()
        expect(passage.locator("mark")).to_have_text(point)
        with page.expect_popup() as opened:
            passage.get_by_role("link").click()
        viewer = opened.value
        expect(viewer.locator(".viewer-place")).to_have_text(f"Page {number + 1} of 3")
        expect(viewer.locator("mark")).to_have_text(point)
        assert abs(yellow_middle(viewer) - (297 + 150 * number) / 800) < 0.01
        viewer.close()


def test_a_document_is_found_in_the_library_and_a_closest_passage_opens_at_its_words(page, server, engineer):
    add("rigging.pdf", pdf(*map(sheet, range(3))))
    add("menu.md", "# Canteen Menu\n\nSoup is served at noon.")
    blocked = policy_violations(page)
    sign_in(page, server, engineer.username, PASSWORD)
    page.get_by_role("link", name="Library").click()
    expect(page.locator(".documents > li")).to_have_count(2)

    page.set_viewport_size({"width": 375, "height": 700})
    page.get_by_label("Title or words").fill("rigging")
    page.keyboard.press("Enter")
    expect(page.locator(".documents > li > a")).to_have_text(["Rigging Handbook"])
    assert (accessibility_faults(page), page.evaluate("document.documentElement.scrollWidth")) == ([], 375)
    page.locator(".documents > li > a").press("Enter")
    page.get_by_label("Go to page").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator(".viewer-text")).to_contain_text(POINTS[1])
    page.get_by_role("searchbox", name="Search this document").fill("shackle")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Page 3").press("Enter")
    expect(page.locator("mark")).to_have_text(POINTS[2])
    assert (accessibility_faults(page), page.evaluate("document.documentElement.scrollWidth")) == ([], 375)

    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(server.url)
    ask(page, "According to the documents, what does a wire sling inspection cost?")
    expect(page.locator(".answer-text")).to_have_attribute("data-outcome", "declined")
    with page.expect_popup() as opened:
        page.locator(".closest a").first.click()
    expect(opened.value.locator("mark")).to_have_text(POINTS[1])
    assert abs(yellow_middle(opened.value) - 447 / 800) < 0.01
    assert blocked == []
