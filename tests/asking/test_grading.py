"""The grader must be able to fail an answer."""

import pytest

from tests.asking.grading import verdict


@pytest.mark.parametrize(
    ("expect", "lang", "answer", "due"),
    [
        ({"numbers": [1234.52]}, "en", "It was 1,234.5 bbl.", "right"),
        ({"numbers": [1234.52]}, "id", "Totalnya 1.234,5 bbl.", "right"),
        ({"numbers": [1234.52]}, "id", "Totalnya 1,234 bbl.", "wrong"),
        ({"numbers": [1234.52]}, "en", "It was 1,234.7 bbl.", "wrong"),
        ({"numbers": [1.4]}, "en", "It was 1 bbl.", "wrong"),
        ({"numbers": [[3, 4]]}, "en", "There are 4 orders.", "right"),
        ({"numbers": [12]}, "en", "WELL_A12 had 3 events on 12 October 2025, at 12:12.", "wrong"),
        ({"text": ["K-10"]}, "en", "Asset K-101 had the most.", "wrong"),
        ({"data": ["PO-1"]}, "en", "It is PO-1.", "wrong"),
        ({"outcome": ["clarify"]}, "en", "There are 4 orders.", "wrong"),
    ],
)
def test_an_answer_is_graded_by_what_it_prints(expect, lang, answer, due):
    assert verdict(expect, {"outcome": "answered", "lang": lang, "answer": answer, "sources": []}) == due


@pytest.mark.parametrize(
    ("outcome", "due"), [("clarify", "abstained"), ("declined", "abstained"), ("no_data", "wrong")]
)
def test_no_data_is_a_claim_and_not_an_abstention(outcome, due):
    assert verdict({"numbers": [4]}, {"outcome": outcome}) == due
