import pytest

from chat.pipeline import ask
from core.access import operator
from domains.models import GlossaryTerm, Well, WellAlias
from tests.rag.conftest import answer
from tests.rag.files import add

pytestmark = pytest.mark.django_db

MORNING = """# Morning report, 4 May 2024

Rigs at work: TRM-2, KRN-5

## TRM-2

Depth: 1,310 m

Mud: polymer

## KRN-5

Depth: 840 m
"""
MINUTES = """# Safety committee minutes, March 2024

The committee picked a new glove supplier.

## Earlier business

In June 2023 the committee bought two stretchers.
"""
WORDY = "which the review traced through the logs of every shift and confirmed with each of the crews in turn"
CAUSES = ["A blocked strainer", "A worn impeller", "A missed round", "A muted alarm", "A late spare"]


def said(question, lang="en"):
    return " ".join(quote.text for quote in answer(question, lang).quotes)


def test_a_section_answers_only_for_its_own_well():
    add("morning.md", MORNING)
    assert said("What was the depth of KRN-5?") == "Depth: 840 m"
    assert said("Which mud does KRN-5 use?") == ""


def test_a_report_on_one_well_does_not_answer_for_another_that_it_mentions():
    add("end.md", "# KRN-5 final report\n\nThe liner was set at a depth of 2,050 m.\n\nThe rig then moved to KRN-6.")
    assert "2,050 m" in said("At what depth was the liner set on KRN-5?")
    assert said("At what depth was the liner set on KRN-6?") == ""


def test_a_dated_document_answers_for_another_period_only_where_it_names_it():
    add("minutes.md", MINUTES)
    assert "glove" in said("Which supplier did the committee pick in March 2024?")
    assert "stretchers" in said("Which stretchers were bought in 2023?")
    assert said("Which glove supplier did the committee pick in 2023?") == ""
    assert said("Which glove supplier did the committee pick in March 2023?") == ""


def test_a_plan_does_not_answer_for_what_happened():
    add(
        "job.txt",
        "The liner is planned to be set at a depth of 2,050 m."
        "\fThe packer was set at a depth of 1,900 m, and will be tested.",
    )
    assert "2,050 m" in said("At what depth is the liner planned?")
    assert "1,900 m" in said("At what depth was the packer set?")
    assert "2,050 m" not in said("At what depth was the liner set?")


def test_a_clauses_number_is_no_figure():
    add("rule.txt", "(2) The berth fee rate follows Article 12.")
    assert said("What is the berth fee rate?") == ""


def test_a_lead_in_is_quoted_with_its_whole_list_and_no_other():
    items = "\n".join(f"{number}. {cause}, {WORDY}." for number, cause in enumerate(CAUSES, 1))
    add(
        "pump.md", f"# Review\n\nThe pump seizure had five causes:\n\n{items}\n\nTwo things went well:\n\n1. The radio."
    )
    quoted = answer("What were the causes of the pump seizure?")
    text = " ".join(quote.text for quote in quoted.quotes)
    assert len(quoted.quotes) > 1
    assert text.startswith("The pump seizure had five causes:")
    assert [cause for cause in [*CAUSES, "radio"] if cause in text] == CAUSES


def test_the_sites_glossary_and_aliases_find_the_documents_words():
    add("notes.txt", "The knockout drum is drained every 8 hours.\fThe choke of KRN-5 is 24/64.")
    questions = ["How often is the teapot drained?", "What is the choke of OLD-71?"]
    assert list(map(said, questions)) == ["", ""]
    GlossaryTerm.objects.create(term="teapot", reads_as="knockout drum")
    WellAlias.objects.create(name="OLD-71", target=Well.objects.create(name="KRN-5"))
    assert list(map(said, questions)) == ["The knockout drum is drained every 8 hours.", "The choke of KRN-5 is 24/64."]


def test_an_answer_names_the_revision_and_date_that_it_quotes():
    add("hose.md", "# Hose Standard\n\nRevision 4, effective 2 May 2024.\n\nHoses are renewed every 5 years.")
    reply = ask("How often are hoses renewed?", operator())
    assert reply["answer"].startswith(
        f"“Hoses are renewed every 5 years.” [{reply['citations'][0]}] Source: Hose Standard (Revision 4, 2 May 2024)."
    )


def test_a_whole_title_is_for_the_documents_though_it_names_records():
    add("report.md", "# Incidents by location in 2024\n\nMost slips happened on wet stairs near the jetty.")
    assert "wet stairs" in ask("Incidents by location in 2024", operator())["answer"]


def test_on_a_site_with_only_documents_the_words_of_records_do_not_hide_them():
    add("terms.txt", "A closed work order is one whose costs have been checked.")
    assert "costs have been checked" in ask("What is a closed work order?", operator())["answer"]


@pytest.mark.parametrize(
    ("question", "lacking", "having"),
    [
        ("Within how many hours is a leak reported?", "A leak is reported within 2 months.", "within 6 hours"),
        ("Please state the berth fee, how many dollars?", "The berth fee has 3 parts.", "at USD 900"),
        ("leak report %?", "A leak report has 2 pages.", "in 80% of cases"),
    ],
)
def test_shorthand_and_units_say_what_kind_of_value_is_due(question, lacking, having):
    add("a.txt", lacking)
    assert said(question) == ""
    add("b.txt", f"A leak is reported {having}. The berth fee is set {having}.")
    assert having in said(question)


def test_a_polite_request_and_a_doubled_word_are_no_topics():
    add("pompa.txt", "Tekanan rata-rata pompa adalah 12 bar.")
    assert "12 bar" in said("Mohon informasi mengenai tekanan rata2 pompa.", "id")


def test_an_item_is_quoted_with_the_lead_in_that_an_earlier_page_has():
    add("fines.txt", "A driver pays a fine of USD 75 for each of these:\n(1) speeding;\f(2) parking at the hydrant.")
    assert said("How much is the fine for parking at the hydrant?").startswith("A driver pays a fine of USD 75")


def test_a_sentence_that_a_pages_end_cuts_is_quoted_whole():
    add("site.txt", "After a pit is closed, the topsoil that was stripped from it\fis spread back within 30 days.")
    assert said("What happens to the stripped topsoil after a pit is closed?").endswith("back within 30 days.")


def test_a_daily_report_answers_for_both_days_of_its_period_and_a_monthly_one_does_not():
    report = "# Field report, {}\n\nPeriod: {}\n\n## Figures\n\n{}"
    add("a.md", report.format("5 May 2024", "2024-05-04 06:00 - 2024-05-05 06:00", "The mud weight is 9.4 ppg."))
    add("b.md", report.format("30 June 2024", "2024-06-01 - 2024-06-30", "The flare volume is 12 MMSCF."))
    assert "9.4 ppg" in said("What was the mud weight on 4 May 2024?")
    assert "12 MMSCF" in said("What was the flare volume on 30 June 2024?")
    assert said("What was the flare volume on 1 June 2024?") == ""


def test_a_row_of_the_very_name_beats_the_rows_that_add_to_it():
    add("logs.md", "Unit | Porosity\n--- | ---\nLower Baturaja | 0.11\nBaturaja | 0.17\nUpper Baturaja | 0.23")
    assert said("What is the porosity of the Baturaja?") == "Unit: Baturaja; Porosity: 0.17"
    assert "Upper Baturaja; Porosity: 0.23" in said("What is the porosity of the Upper Baturaja?")
    assert "0.23" in said("Porosity of each Baturaja unit?")


def test_the_clause_after_a_list_is_not_quoted_as_its_item():
    add("gate.txt", "(1) The gate is closed to:\na. tankers;\nb. cranes.\n(2) Visitors get a badge at reception.")
    assert said("Where do visitors get a badge?") == "(2) Visitors get a badge at reception."


def test_a_lead_in_at_a_pages_end_brings_its_long_list():
    items = "\n".join(f"{number}. {cause}, {WORDY}." for number, cause in enumerate(CAUSES, 1))
    add("pump.txt", f"The pump seizure is blamed by the insurer on:\f{items}")
    text = said("Does the insurer blame the pump seizure on anything?")
    assert [cause for cause in CAUSES if cause in text] == CAUSES


@pytest.mark.parametrize(
    "form", ["Rig: Garuda; Phone:\nSpud date: 3 May 2024", "Lease:\nPhone:\nSpud date: 3 May 2024\nEmail:"]
)
def test_an_empty_field_does_not_take_the_next_fields_value(form):
    add("form.md", form.replace("\n", "\n\n"))
    assert said("What is the spud date?") == "Spud date: 3 May 2024"


def test_the_next_parts_number_is_not_quoted():
    add("penjelasan.md", "Ayat (1)\n\nTangki timbun dikuras oleh regu jaga.\n\nAyat (2)\n\nCukup jelas.")
    assert said("Apakah tangki timbun dikuras?", "id") == "Tangki timbun dikuras oleh regu jaga."


@pytest.mark.parametrize(
    ("question", "lang", "other", "meant"),
    [
        (
            "How soon must we tell them of a fire?",
            "en",
            "A fire burns for 5 minutes.",
            "A fire is reported in 2 hours.",
        ),
        (
            "Dokumen tender harus disimpan di mana?",
            "id",
            "Sampel tender wajib disimpan di lab.",
            "Dokumen tender wajib disimpan di brankas.",
        ),
    ],
)
def test_a_word_that_mostly_frames_a_question_can_be_its_matter(question, lang, other, meant):
    add("a.txt", f"{other}\f{meant}")
    assert said(question, lang).startswith(meant)


def test_asking_what_a_document_advises_gets_the_whole_list():
    advice = ["Keep ladders dry", "Tag each rung", "Ban stools", "Oil the hinges", "Name a keeper"]
    add("memo.md", "The insurer recommends this:\n\n" + "\n".join(f"- {one}, {WORDY}." for one in advice))
    text = said("What does the insurer recommend on hinges?")
    assert [one for one in advice if one in text] == advice
