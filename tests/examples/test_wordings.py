"""Every wording gets its own example's plan, and no near miss does."""

import pytest

from asking import examples
from asking.checking import check
from asking.examples.library import examples as all_examples
from asking.examples.terms import SLOT
from asking.memory import Memory
from asking.tagging import tag
from core.access import operator
from core.caller import Caller
from core.refusals import Refusal
from tests.asking.talking import NOW
from tests.examples.company import BEING_DRILLED, NAMES

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("company"), pytest.mark.any_database]
each_example = pytest.mark.parametrize("example", all_examples(), ids=lambda example: example.name)
PERIODS = {"en": "last month", "id": "bulan lalu"}


def filled(wording, with_a_period=True):
    names = {slot: iter(values) for slot, values in NAMES.items()}
    names["period"] = iter([PERIODS[wording.lang] * with_a_period])
    if "future" in wording.example.needs:
        names["period"] = iter([{"en": "this month", "id": "bulan ini"}[wording.lang]])
    if "day" in wording.example.needs:
        names["period"] = iter(["18/11/2025"])
    if any(part.provided for part in wording.example.plan):
        names["well"] = iter([BEING_DRILLED])
    return SLOT.sub(lambda slot: next(names[slot[1]]), wording.text)


def outcome(question, lang):
    """The name of the example that answers, with the check's faults, or why it is declined."""
    caller = Caller(operator(), NOW, lang)
    tagged = tag(question, caller, lang)
    try:
        proposals = examples.propose(tagged, caller, Memory())
    except Refusal as refusal:
        return str(refusal)
    faults = [fault.message for proposal in proposals for fault in check(tagged, proposal, [])]
    return " ".join([*{name for proposal in proposals for name in proposal.effects.values()}, *faults])


def is_its(example, lang, found):
    return found == example.name or bool(example.not_kept and example.not_kept[lang] in found)


@each_example
def test_each_wording_gets_its_plan_and_passes_the_check(example):
    wrong = {}
    for n, wording in enumerate(example.wordings):
        question = filled(wording, with_a_period=n % 2 == 0 or "period" in example.needs)
        if not is_its(example, wording.lang, found := outcome(question, wording.lang)):
            wrong[question] = found
    assert not wrong, "\n".join(f"{question} -> {found}" for question, found in wrong.items())


def test_no_near_miss_matches():
    misses = [miss for example in all_examples() for miss in example.misses]
    assert [miss.text for miss in misses if is_its(miss.example, "en", outcome(filled(miss), "en"))] == []


def test_examples_have_their_own_names_and_both_languages():
    assert len({example.name for example in all_examples()}) == len(all_examples())
    assert all(example.asked["en"] and example.asked["id"] for example in all_examples())
