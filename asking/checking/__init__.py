"""Checking a finished plan against its question. It shares no state with any proposer."""

from asking.checking.case import Case
from asking.checking.effects import idle_words
from asking.checking.faults import Fault
from asking.checking.followups import dropped_parts
from asking.checking.forms import wrong_forms
from asking.checking.guesses import guessed_parts
from asking.checking.outline import Outline
from asking.checking.question import Question
from asking.checking.remarks import narrowing_remarks
from asking.checking.scope import beyond_records
from asking.checking.traits import traits_of
from asking.proposals import Proposal
from asking.tagging import Tagged
from mcp_router.plans import Route

__all__ = ["Fault", "check"]

_WHOLE_QUESTION = 0.8  # likeness to an example


def check(tagged: Tagged, proposal: Proposal, last_plan: list[Route]) -> list[Fault]:
    """Why the plan would answer a different question, the most telling fault first. With none, it may answer."""
    plan = Outline.of(proposal.routes)
    if not plan.subjects:
        return []  # the documents are judged by what they say
    traits = traits_of(plan, tagged.today) | ({"verdict"} if proposal.verdict is not None else set())
    question, is_whole = Question(tagged, proposal), proposal.likeness >= _WHOLE_QUESTION
    case = Case(question, plan, Outline.of(last_plan), traits, proposal.notes, proposal.follows_up, is_whole)
    forms = [*wrong_forms(case), *beyond_records(case)]
    named = {i for each in forms for i in each.words}
    idle = [each for each in idle_words(case) if not named.issuperset(each.words)]
    return list(dict.fromkeys([*idle, *forms, *narrowing_remarks(case), *guessed_parts(case), *dropped_parts(case)]))
