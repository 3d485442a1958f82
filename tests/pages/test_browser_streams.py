"""An answer that is caught halfway: its model holds the last sentence back until the test lets it go."""

import json
import threading

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from chat.models import Turn
from tests.api.stubs import Stub, says
from tests.conftest import PASSWORD
from tests.pages.browsing import finished, question_box, type_question
from tests.sites import sign_in

QUESTION = "How much oil did MERAK-1 produce on 20 March 2025?"


@pytest.fixture
def model():
    """It repeats the draft answer, and adds a sentence that it ends only once `released` is set."""

    def hesitate(handler):
        draft = json.loads(handler.body["messages"][-1]["content"])["draft"]
        says(f"{draft} That", lambda: stub.released.wait(60), " is all.")(handler)

    with Stub() as stub:
        stub.otherwise, stub.released = hesitate, threading.Event()
        yield stub
        stub.released.set()


def text_so_far(page):
    expect(page.locator(".streaming")).to_contain_text("400 Sm³")
    return page.locator(".streaming").text_content()


def test_a_reload_a_second_tab_and_a_dropped_connection_lose_and_repeat_nothing(site, field, engineer, model, page):
    with site.serve(jobs=False, OPENAI_BASE_URL=model.url) as server:
        sign_in(page, server, "engineer", PASSWORD)
        type_question(page, QUESTION)
        begun = text_so_far(page)
        steps = ["Reading the question", "Looking up the records: production", "Writing the answer"]
        expect(page.locator(".steps li")).to_have_text(steps)

        page.reload()
        second_tab = page.context.new_page()
        second_tab.goto(page.url)
        assert text_so_far(page) == text_so_far(second_tab) == begun
        expect(page.locator(".steps li")).to_have_text(steps)

        page.context.set_offline(True)
        expect(page.get_by_text("The connection dropped.")).to_be_visible()
        model.released.set()
        page.context.set_offline(False)
        for tab in (page, second_tab):
            expect(finished(tab, 1).locator(".answer-text")).to_have_text(f"{begun} That is all.")
            expect(tab.locator(".turn")).to_have_count(1)
        expect(page.get_by_text("The connection dropped.")).to_be_hidden()


def test_an_answer_that_is_stopped_or_loses_its_server_can_be_tried_again(site, field, engineer, model, page):
    with site.serve(jobs=False, OPENAI_BASE_URL=model.url) as server:
        sign_in(page, server, "engineer", PASSWORD)
        type_question(page, QUESTION)
        text_so_far(page)
        page.get_by_role("button", name="Stop").click()
        expect(page.locator(".turn")).to_contain_text("You stopped this answer.")
        page.get_by_role("button", name="Try again").click()
        text_so_far(page)
        server.kill()

    Turn.objects.update(alive_until=timezone.now())  # rather than wait for its lease to end
    with site.serve(jobs=False, port=server.port):
        expect(page.locator(".turn")).to_contain_text("The server stopped before it finished")
        page.get_by_role("button", name="Try again").click()
        expect(finished(page, 1)).to_contain_text("400 Sm³")
    assert Turn.objects.count() == 1

    type_question(page, "And the day before?")
    expect(page.get_by_text("Sumur cannot be reached.")).to_be_visible()
    expect(question_box(page)).to_have_value("And the day before?")
