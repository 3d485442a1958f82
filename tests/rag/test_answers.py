from datetime import date

import pytest

from core.access import operator
from core.caller import Caller
from rag.answers import related_passage, titles_in
from rag.quotes import Hit
from tests.rag.conftest import answer
from tests.rag.files import add, pdf, table, write

pytestmark = pytest.mark.django_db

LIFTING = """Lifting stops when the wind exceeds 22 knots. The crane operator decides when it may resume.
\fSlings are inspected every 6 months. A damaged sling is cut up so that nobody can use it.
\fA critical lift is any of these:
- a load over 12 tonnes;
- a lift over live equipment."""
DAILY = "Daily Drilling Report\nWell: {well}\nDate: {day} April 2024\n\nMud weight was {weight} ppg. {remark}"


@pytest.fixture
def library():
    add("lifting.txt", LIFTING, doc_id="SOP-1", title="Lifting Procedure 2024 Rev 2")
    add("ddr-a.txt", DAILY.format(well="KRN-5", day=9, weight=10.2, remark="The top drive failed."), doc_id="DDR-9")
    add("ddr-b.txt", DAILY.format(well="KRN-5", day=19, weight=11.4, remark="No delays."), doc_id="DDR-19")
    add("ddr-c.txt", DAILY.format(well="KRN-51", day=9, weight=9.1, remark="No delays."), doc_id="DDR-51")
    add("limbah.txt", "Limbah oli bekas disimpan paling lama 90 hari. Drum harus diberi label.", doc_id="LB-1")


ANSWERED = [
    ("How often are slings inspected?", "en", "every 6 months", "SOP-1#p2"),
    ("Seberapa sering sling diperiksa?", "id", "every 6 months", "SOP-1#p2"),
    ("How long may used oil waste be stored?", "en", "90 hari", "LB-1#p1"),
    ("What is a critical lift?", "en", "any of these: - a load over 12 tonnes; - a lift over live", "SOP-1#p3"),
    ("Mud weight on KRN-5 in the 9 April report?", "en", "10.2 ppg", "DDR-9#p1"),
    ("Berat lumpur KRN-5 tanggal 19/04/2024?", "id", "11.4 ppg", "DDR-19#p1"),
    ("What was the mud weight on KRN-51?", "en", "9.1 ppg", "DDR-51#p1"),
    ("What does the lifting procedure say about wind?", "en", "22 knots", "SOP-1#p1"),
]
DECLINED = [
    "What was the mud weight on KRN-7?",
    "Mud weight on KRN-5 in the 12 April report?",
    "What was the mud weight in 2019?",
    "How much did the top drive failure cost?",
    "How much was the rig fined for the top drive failure?",
    "What does the lifting procedure say about diving?",
    "Who is the best goalkeeper?",
    "?",
]


@pytest.fixture(params=["keywords only", pytest.param("with the models", marks=pytest.mark.encoders)])
def either_way(request):
    if request.param == "with the models":
        request.getfixturevalue("real_models")


@pytest.mark.any_database
def test_questions_get_the_sentence_that_answers_or_nothing(either_way, library):
    for question, lang, text, citation in ANSWERED:
        quoted = answer(question, lang)
        assert [(text in quote.text, quote.citation) for quote in quoted.quotes[:1]] == [(True, citation)], question
        assert {quote.citation for quote in quoted.quotes} <= {hit.citation for hit in quoted.retrieved_chunks}
    assert [question for question in DECLINED if answer(question).quotes] == []


def test_a_near_twin_is_never_quoted_beside_the_report_asked_for(library):
    assert [quote.citation for quote in answer("Mud weight on KRN-5 on 9 April 2024?").quotes] == ["DDR-9#p1"]


def test_a_refusal_offers_the_nearest_documents_and_says_that_only_keywords_served(library):
    quoted = answer("What is the price of a sling?")
    assert (quoted.quotes, quoted.nearest[0]) == ([], "Lifting Procedure 2024 Rev 2")
    assert "keyword only" in quoted.notes[0]
    assert answer("Who is the best goalkeeper?").nearest == []


def test_a_sentence_belongs_to_the_well_that_was_last_named():
    add("outlook.txt", "Well KRN-5 is steady. Well TRM-2 is back on line. Its water cut is 62%.")
    assert (
        answer("What is the water cut of TRM-2?").quotes[0].text == "Well TRM-2 is back on line. Its water cut is 62%."
    )
    assert answer("What is the water cut of KRN-5?").quotes == []


def test_a_day_without_its_year_and_a_month_without_a_day_are_dates_too():
    add("job.txt", "Issued 2 January 2025.\fThe hose burst on 28 December.\fThe hose is renewed in March 2025.")
    assert answer("Which hose burst on 28 December 2024?").quotes[0].citation.endswith("#p2")
    assert answer("Which hose is renewed in March 2025?").quotes[0].citation.endswith("#p3")
    assert answer("Which hose burst on 28 December 2025?").quotes == []


def test_in_a_report_on_several_wells_one_wells_figure_is_not_given_for_another():
    add("field.txt", "Well KRN-5 was acidised in March.\fThe skin of well TRM-2 is 14.")
    assert answer("What is the skin of TRM-2?").quotes[0].text == "The skin of well TRM-2 is 14."
    assert answer("What is the skin of KRN-5?").quotes == []


@pytest.mark.parametrize("question", ["Lifting Procedure 2024 Rev 2.", "summarise the lifting procedure", "SOP-1"])
def test_a_title_alone_gives_the_main_points(library, question):
    quotes = answer(question).quotes
    assert {quote.citation for quote in quotes} >= {"SOP-1#p1", "SOP-1#p2"}
    assert {quote.title for quote in quotes} == {"Lifting Procedure 2024 Rev 2"}


def test_titles_are_found_in_a_question(library):
    question = "Is wind covered in Lifting Procedure 2024?"
    assert titles_in(question, operator()) == [("SOP-1", "Lifting Procedure 2024 Rev 2", "Lifting Procedure 2024")]
    assert titles_in("Any lifting this week?", operator()) == []


def test_a_cell_is_found_by_its_captions_words_and_quoted_with_its_header():
    rows = [["Size", "Dry", "Greased"], *([f"M{size}", str(9 * size), str(7 * size)] for size in range(10, 44, 2))]

    def draw(canvas):
        write(canvas, ["Table 4. Tightening torque for flange bolts"], top=190)
        table(canvas, rows)

    add("tables.pdf", pdf(draw))
    quote = answer("What is the tightening torque for M40 flange bolts?").quotes[0]
    assert quote.text == "Size: M40; Dry: 360; Greased: 280"


def test_an_abbreviation_that_the_document_defines_answers_for_its_full_name():
    add("plan.txt", "The deck safety warden (DSW) is named weekly.\fThe DSW carries a green radio.")
    assert answer("Which radio does the deck safety warden carry?").quotes[0].citation.endswith("#p2")


def test_a_clients_own_passages_are_quoted_in_place_of_the_sites(library):
    text = "Hoses are flushed weekly. Slings are inspected every 3 weeks."
    given = [Hit(doc_id="X", title="Notes", url="", filename="", page_no=4, snippet=text, score=0)]
    (quote,) = answer("How often are slings inspected?", passages=given).quotes
    assert (quote.text, quote.citation) == ("Slings are inspected every 3 weeks.", "X#p4")


def test_a_related_passage_is_offered_only_where_it_plainly_bears(library):
    def related(text, day):
        quoted = related_passage(text, Caller(operator()), wells=["KRN-5"], dates=[date(2024, 4, day)])
        return [quote.text for quote in quoted.quotes]

    assert related("top drive failure", 9) == ["The top drive failed."]
    assert related("top drive failure", 19) == related("compressor trip", 9) == []


def test_a_passage_on_pressure_with_no_pressure_in_it_is_no_answer():
    add(
        "alert.txt", "The accumulator bottle burst under pressure. Keep the pressure of each accumulator bottle logged."
    )
    assert answer("What pressure was the accumulator bottle at when it burst?").quotes == []
    add("findings.txt", "The accumulator bottle burst at a pressure of 4,200 psi.")
    assert "4,200 psi" in answer("What pressure was the accumulator bottle at when it burst?").quotes[0].text


@pytest.mark.parametrize(
    "question",
    [
        "The crane is lifting tonight. How often are slings inspected?",
        "According to our lifting rules, how often are slings inspected?",
    ],
)
def test_words_that_set_the_scene_need_not_be_in_the_answer(library, question):
    assert "every 6 months" in answer(question).quotes[0].text


def test_a_question_for_a_company_or_a_penalty_gets_no_passage_without_one():
    add("yard.txt", "The hull was painted by a contractor.\fSmoking in the paint shop is forbidden.")
    assert answer("Which contractor painted the hull?").quotes == []
    assert answer("What is the penalty for smoking in the paint shop?").quotes == []
    add(
        "log.txt",
        "The hull was painted by the contractor Biru Laut.\fThe penalty for smoking in the paint shop is a ban.",
    )
    assert "Biru Laut" in answer("Which contractor painted the hull?").quotes[0].text
    assert "a ban" in answer("What is the penalty for smoking in the paint shop?").quotes[0].text


def test_a_quotation_is_less_sure_where_a_rival_is_left_out():
    def note(number):
        add(f"note-{number}.txt", f"The jetty lamp is tested every {number} days, " + "as the crew was told, " * 16)

    note(2)
    alone = answer("How often is the jetty lamp tested?").chance
    note(3)
    assert answer("How often is the jetty lamp tested?").chance < 0.5 < alone


@pytest.mark.encoders
def test_an_acronym_that_runs_through_a_document_picks_it_and_not_its_sentences(real_models):
    duties = ["keeps the charts", "sets the dues", "trains the pilots", "owns the buoys", "meets in May"]
    add("port.txt", "\f".join([*(f"The HPA {duty}." for duty in duties), "A tug must escort each tanker."]))
    add("yard.txt", "A foreman escorts each visitor.")
    assert answer("Under HPA, does a tanker need an escort?").quotes[0].text == "A tug must escort each tanker."
