"""What the browser tests share."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def question_box(page):
    return page.get_by_role("textbox", name="Your question")


def type_question(page, question):
    question_box(page).fill(question)
    question_box(page).press("Enter")


def finished(page, number):
    turn = page.locator(f".turn[data-number='{number}']")
    expect(turn.locator("[data-outcome]")).to_be_visible()
    return turn


def ask(page, question):
    number = page.locator(".turn").count() + 1
    type_question(page, question)
    return finished(page, number)


def drawn_chart(within):
    """The options that the chart library is drawing."""
    return within.locator("[data-chart=drawn] [role=img]").first.evaluate(
        "(plot) => JSON.parse(JSON.stringify(echarts.getInstanceByDom(plot).getOption()))"
    )


def saved(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def accessibility_faults(page):
    # Text that is still fading in has too little contrast.
    page.wait_for_function("() => document.getAnimations().every((each) => each.playState !== 'running')")
    found = Axe().run(page).response["violations"]
    return [(v["id"], [n["html"] for n in v["nodes"]]) for v in found if v["impact"] in ("serious", "critical")]


def policy_violations(page):
    """A list that fills with whatever the content security policy blocks from now on."""
    blocked = []
    page.on("console", lambda message: "Content Security Policy" in message.text and blocked.append(message.text))
    return blocked
