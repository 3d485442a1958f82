"""The check that stands between a model's sentences and the user."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import formats
from mcp_router.llm.claims import sentences
from mcp_router.llm.evidence import Evidence
from mcp_router.llm.summaries import MAX_CHARACTERS, as_json, summary_of

TABLE = {
    "columns": [
        {"name": "well_id", "type": "text"},
        {"name": "oil", "type": "number", "unit": "bbl"},
        {"name": "gas", "type": "number", "unit": "Sm3"},
        {"name": "cost", "type": "number", "unit": "USD"},
        {"name": "count", "type": "number"},
        {"name": "peak_at", "type": "time"},
    ],
    "rows": [
        {
            "well_id": "KRN-1",
            "oil": 1234.0,
            "gas": 9.8894,
            "cost": 2_450_000,
            "count": 7,
            "peak_at": "2024-03-03T06:15:00+07:00",
        },
        {"well_id": "16/2-B-4", "oil": 640.25, "gas": -12.5, "cost": None, "count": 2, "peak_at": None},
    ],
    "summary": {"total": 1874.25, "first": 1234.0},
    "understood": "oil · 3–4 March 2024",
    "notes": ["It is 7% of the plan."],
}
PASSAGES = [
    {"doc_id": "SOP-9", "page_no": 1, "snippet": "The line is pigged every 45 days."},
    {"doc_id": "SOP-9", "page_no": 2, "snippet": "The launcher is tested at 310 psi."},
    {"citation": "SOP-9#p2", "text": "tested at 310 psi"},
]
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def fault(sentence, lang="en", data=(TABLE, PASSAGES)):
    evidence = Evidence()
    evidence.add_data(list(data), lang)
    return evidence.fault_in(sentence, lang)


@pytest.mark.parametrize(
    "sentence",
    [
        "KRN-1 produced 1,234 bbl of oil on 3 March 2024.",
        "On March 3, 2024 at 06:15 it gave 1234 barrels and 9.889 Sm³.",
        "KRN-1 gave 1,234 bbl, while 16/2-B-4 gave 640.3 bbl, for 1,874 bbl in all.",
        "B-4 fell by 12.5 Sm3 over 3–4 March.",
        "It cost $2.45 million across seven jobs in 2024.",
        "The line is pigged every 45 days [SOP-9#p1].",
        "2. One well stands out.",
        "KRN-1 gave 1,234 bbl; 16/2-B-4 had 2 jobs.",
        "That is 7% of the plan.",
    ],
)
def test_what_the_sources_hold_passes(sentence):
    assert fault(sentence) is None


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("KRN-1 produced 1,243 bbl.", "figure"),
        ("KRN-1 produced １，２４３ bbl.", "figure"),
        ("KRN-1 produced 1,2\u200b43 bbl.", "figure"),
        ("KRN-1 produced 1,234 Sm3.", "figure"),
        ("KRN-1 produced 1,234 bbl per day.", "figure"),
        ("KRN-1 produced 1,234 thousand bbl.", "figure"),
        ("KRN-1 produced -1,234 bbl.", "figure"),
        ("KRN-1 produced about 10 Sm3.", "figure"),
        ("16/2-B-4 produced 1,234 bbl.", "figure"),
        ("KRN-1 gave 640.25 bbl and 16/2-B-4 gave 1,234 bbl.", "figure"),
        ("It cost IDR 2,450,000.", "figure"),
        ("It was down 7 hours.", "figure"),
        ("There were 3 trips.", "figure"),
        ("There were nine trips.", "figure"),
        ("12.", "figure"),
        ("Output doubled.", "figure or link"),
        ("See https://files.example/report.", "figure or link"),
        ("KRN-2 produced the most.", "name"),
        ("That was on 5 March 2024.", "date"),
        ("That was in March 2023.", "date"),
        ("That was at 06:51.", "date"),
        ("The line is pigged often [SOP-9#p3].", "citation"),
        ("The launcher is tested at 310 psi [SOP-9#p1].", "figure"),
    ],
)
def test_what_they_do_not_hold_is_caught(sentence, kind):
    assert fault(sentence) == kind


def test_a_figure_is_read_as_its_language_writes_it():
    assert fault("KRN-1 menghasilkan 1.234 barel dan 9,889 Sm3 pada 3 Maret 2024.", "id") is None
    assert fault("KRN-1 menghasilkan 9.889 Sm3.", "id") == fault("KRN-1 produced 1.234 bbl.") == "figure"


@quick
@given(st.floats(0.001, 1e12), st.sampled_from(["en", "id"]))
def test_any_value_passes_as_printed_and_fails_when_a_percent_off(value, lang):
    assert fault(f"It is {formats.number(value, lang)} now.", lang, [value]) is None
    assert fault(f"It is {formats.number(value * 1.01, lang)} now.", lang, [value]) == "figure"


@quick
@given(st.lists(st.integers(0, 70), max_size=8))
def test_sentences_do_not_depend_on_how_the_stream_is_cut(cuts):
    parts = ["It gave 9.889 MMSCF. [A#p1] ", "Is that high? ", "See below:\n", "1. Oil rose [B#p2]."]
    text, edges = "".join(parts), [0, *sorted(cuts), None]
    assert list(sentences(text[a:b] for a, b in pairwise(edges))) == parts


@quick
@given(st.text("0123456789.,:-/[]#p% $kmMar\n²", max_size=40))
def test_no_text_breaks_the_check(text):
    assert fault(text) in (None, "figure", "figure or link", "name", "date", "citation")


def test_a_summary_is_bounded_and_states_its_cut():
    summary = summary_of({"rows": [{"remarks": "word " * 900}] * 5000, "row_count": 5000, "chart": {"kind": "line"}})
    assert len(as_json(summary)) <= MAX_CHARACTERS
    assert (summary["row_count"], "chart" in summary) == (5000, False)
    assert summary["rows_cut"] == f"Only the first {len(summary['rows'])} of 5000 are shown."
