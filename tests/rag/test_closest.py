import json

import pytest

from chat.models import Conversation
from chat.pages.replies import present
from chat.pipeline import ask
from core.access import operator
from core.caller import Caller
from rag.answers import evidence
from tests.api.conftest import model  # noqa: F401
from tests.api.stubs import says, status
from tests.rag.conftest import answer
from tests.rag.files import add

pytestmark = pytest.mark.django_db

SLINGS = """Crews meet at dawn. A sling is inspected before use.\fA worn sling is cut up.\fEach sling has a tag.
\fA sling hangs in the store.\fDo not shorten a chain with a knot."""
UNCLEAR = "What is the price of a sling?"
PARAPHRASED = "Is tying links together OK?"


@pytest.fixture(autouse=True)
def handbook(settings):
    settings.ROUTE_TIMEOUT_SECONDS = 300  # the first call also loads the model's client
    return add("slings.txt", SLINGS, doc_id="RIG-1", title="Rigging Handbook")


def replies(**content):
    return says(json.dumps(content))


def chooses(text):
    """Name the passage that has the chain in it, whatever its number."""

    def reply(handler):
        passages = json.loads(handler.body["messages"][1]["content"])["passages"]
        number = next(one["passage"] for one in passages if "chain" in one["text"])
        replies(quotes=[{"passage": number, "text": text}])(handler)

    return reply


def test_where_none_is_sure_the_closest_three_come_first_with_their_words_marked():
    reply = ask(UNCLEAR, operator())
    data = reply["sources"][-1]["data"]
    assert (reply["outcome"], reply["citations"]) == ("declined", [])
    assert "The closest passages are in “Rigging Handbook”." in reply["answer"]
    assert [near["url"] for near in data["closest"]] == [hit["url"] for hit in data["retrieved_chunks"][:3]]
    assert all("sling" in near["text"] and "&lines=" in near["url"] for near in data["closest"])


def test_what_a_thing_costs_is_answered_only_with_a_sum():
    assert answer("What does it cost to have a worn sling cut up?").quotes == []
    assert answer("What does a worn sling that is cut up cost?").quotes == []


def test_nothing_is_found_only_where_nothing_is_near():
    reply = ask("Who is the best goalkeeper?", operator())
    assert reply["answer"].startswith("I found nothing on that")
    assert reply["sources"][-1]["data"]["closest"] == []


def test_a_name_that_no_document_has_still_gets_the_closest_passages():
    quoted = answer("Is a worn sling cut up on ZQ-9?")
    assert (quoted.quotes, quoted.closest[0].text) == ([], "A worn sling is cut up.")


def test_a_passage_that_the_search_is_sure_of_is_shown_however_weak_its_lines(monkeypatch):
    monkeypatch.setitem(evidence._WEIGHTS["by_keyword"], "near", 99)
    monkeypatch.setitem(evidence._WEIGHTS["reranked"], "near", 99)
    quoted = answer("Is a worn sling cut up on ZQ-9?")
    assert (quoted.quotes, quoted.closest[0].text) == ([], "A worn sling is cut up.")
    assert answer("Who is the best goalkeeper for a sling?").closest == []


def test_the_chat_shows_them_open(client, engineer):
    ask(UNCLEAR, engineer)
    client.force_login(engineer)
    page = client.get(f"/c/{Conversation.objects.get().pk}").text
    assert (page.count("<details open>"), page.count("<mark>")) == (3, 3)


@pytest.mark.parametrize(
    ("question", "beside"),
    [
        ("Is the canvas hose flushed with fresh water after a drill?", ["HOSE-1#p2"]),
        ("What is the fire hose flushed with?", []),
    ],
)
def test_what_came_close_is_shown_beside_a_quotation_unless_that_is_nearly_certain(engineer, question, beside):
    pages = [
        "The fire hose is flushed with fresh water after a drill.",
        "The fire hose hangs on a reel.",
        "Tea is free.",
    ]
    add("hoses.txt", "\f".join(pages), doc_id="HOSE-1")
    reply = ask(question, engineer)
    shown = present(reply, Caller(engineer), "turn")
    assert (reply["citations"], [near.hit.citation for near in shown.closest]) == (["HOSE-1#p1"], beside)


def test_two_quotations_from_one_page_are_both_marked_in_the_viewer(engineer):
    filler = "Nothing of note came up in the long talks that the crews held about other matters that week. " * 6
    add("hoses.txt", f"A hose is flushed every week.\n\n{filler}\n\nA hose is flushed every week in the rains too.")
    reply = ask("How often is a hose flushed?", engineer)
    (cited,) = present(reply, Caller(engineer), "turn").cited
    assert cited.url.count("&passage=") == cited.url.count("&lines=") == 2


def test_a_model_finds_and_chooses_what_shares_no_word_and_the_whole_sentence_is_quoted(model):  # noqa: F811
    model.will(replies(queries=["chain knot"]), chooses("shorten a  chain with a knot"))
    quoted = answer(PARAPHRASED)
    assert [(one.text, one.citation) for one in quoted.quotes] == [("Do not shorten a chain with a knot.", "RIG-1#p5")]
    assert quoted.usage == {"prompt_tokens": 200, "completion_tokens": 14}


@pytest.mark.parametrize("fault", [chooses("Shorten a chain as you like."), replies(quotes="none"), status(500)])
def test_a_models_fault_leaves_the_answer_that_there_would_be_without_it(model, fault):  # noqa: F811
    model.will(replies(queries=["chain knot"]), fault)
    quoted = answer("Is a worn sling cut up?")
    assert quoted.quotes[0].text == "A worn sling is cut up."
    assert "chosen without it" in quoted.notes[-1]


def test_where_the_model_chooses_nothing_the_closest_are_shown(model):  # noqa: F811
    model.will(replies(queries=[]), replies(quotes=[]))
    quoted = answer("Is a worn sling cut up?")
    assert (quoted.quotes, quoted.closest[0].text) == ([], "A worn sling is cut up.")


def test_a_models_choice_must_have_the_form_asked_for(model):  # noqa: F811
    model.will(replies(queries=["chain"]), chooses("a chain"))
    assert answer("What is the price of a chain?").quotes == []


def test_the_chance_is_higher_where_no_other_document_comes_near():
    question = "Is a worn sling cut up?"
    alone = answer(question).chance
    add("canteen.txt", "Lunch is served at noon.")
    ahead = answer(question).chance
    add("yard.txt", "A worn sling is cut up by the storeman.")
    assert ahead > max(alone, answer(question).chance)


def test_a_line_answers_for_the_matter_that_the_line_before_it_names():
    add("tests.txt", "The hydrant was tested for flow.\nIt held 12 bar.\n\fThe boiler held 9 bar.")
    assert "12 bar" in answer("How many bar did the hydrant hold?").quotes[0].text


def test_a_document_that_says_the_very_same_is_no_rival():
    add("yard.txt", "Gates close at dusk.\fA worn sling is cut up.")
    assert answer("Is a worn sling cut up?").chance > 0.95
