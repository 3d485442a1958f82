"""Charts that fit their rows, refusals in people's words, and a search in any alphabet."""

import pytest

from chat import pipeline
from chat.models import Conversation
from domains import models
from tests.pages.conftest import client_of, save_turn
from tests.pages.editing import SCRIPT
from tests.pages.markup import document, link, table_rows, text_of, texts


def chart_of(question, user):
    return pipeline.ask(question, user)["sources"][0]["data"]["chart"]


def test_the_best_of_each_period_has_a_bar_for_each_and_two_measures_are_both_drawn(field, engineer):
    well = models.Well.objects.get(name="MERAK-1")
    models.Production.objects.create(well=well, date="2025-04-01", oil_sm3=7, oil_unit="Sm3")
    chart = chart_of("Which well made the most oil in each month of 2025?", engineer)
    bars = [(point[chart["x"]], point["oil"]) for point in chart["points"]]
    assert (bars, chart["series"]) == ([("March 2025 · MERAK-1", 19_400), ("April 2025 · MERAK-1", 7)], "")
    assert chart_of("oil and gas by well in March 2025", engineer)["y"] == ["oil", "gas"]


def test_a_question_from_a_tab_whose_conversation_was_deleted_is_refused(engineer):
    sent = {"question": "and gas?", "session": "gone", "after": 2}
    response = client_of(engineer).post("/turns", sent, headers=SCRIPT)
    assert "has been deleted" in response.json()["detail"]
    assert not Conversation.objects.exists()


def test_a_refusal_names_the_records_and_not_the_tool(field, engineer, buyer):
    turn = save_turn(engineer, "Oil", ("query_production", {}))
    url = link(document(client_of(engineer).get(turn.conversation.get_absolute_url())), "CSV")
    assert "Your account may not see production." in client_of(buyer).get(url).content.decode()


def test_the_chat_says_when_the_language_model_failed(engineer):
    turn = save_turn(engineer, warnings=["It answered 503: <busy>."])
    notices = texts(document(client_of(engineer).get(turn.conversation.get_absolute_url())), "warning")
    assert "The language model failed, so this answer was made without it. It answered 503: <busy>." in notices


@pytest.mark.parametrize("where", ["question", "answer"])
def test_the_search_of_conversations_ignores_the_case_of_accented_letters(engineer, where):
    save_turn(engineer, "Other")
    save_turn(engineer, **{"question": "Who?", where: "Émile (chef)"})
    found = document(client_of(engineer).get("/c", {"find": "émile"}))
    assert [text_of(a) for a in found.iter("a")] == ["Émile (chef)" if where == "question" else "Who?"]


def test_so_does_the_admin_s(buyer):
    models.Vendor.objects.bulk_create(models.Vendor(name=name, key=name) for name in ("Émile & Fils", "Other"))
    [row] = table_rows(document(client_of(buyer).get("/admin/domains/vendor/", {"q": "émile"})))
    assert "Émile & Fils" in row
