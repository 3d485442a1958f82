"""A language model plans a question. It only chooses among read-only tools, and sees none of their results."""

import re
from dataclasses import replace
from typing import Annotated, Any

from django.conf import settings
from pydantic import BaseModel, StringConstraints

from asking import documents, site
from asking.asides import without_asides
from asking.checking import check
from asking.chosen.answering import understanding_of
from asking.chosen.parameters import selections_in
from asking.memory import Memory
from asking.model.accounting import Account
from asking.model.latest import not_after_now
from asking.model.prompt import messages_for
from asking.proposals import Proposal, Trial
from asking.replies import Confidence, Parsed
from asking.tokens import say
from core.api.parsing import read_json
from core.caller import Caller
from core.llm import IN_JSON, Completion, ModelFailure, Usage, unfenced
from core.refusals import Refusal
from core.validation import validated
from domains.keys import name_key
from domains.query import Filter, Query
from mcp_router.normalizer import normalize
from mcp_router.passages import Search
from mcp_router.plans import DOCUMENTS, Plan, Route
from mcp_router.registry import Tool, tools_for

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Reply(BaseModel):
    routes: list[Route]
    words: dict[str, Phrase] = {}
    left_out: list[str] = []


def plan_with_model(
    question: str, earlier: list[dict[str, Any]], parsed: Parsed, caller: Caller, usage: Usage
) -> Parsed | None:
    """Return None where the model finds no plan. It gets one chance to mend a faulty one, and then it has failed."""
    caller = replace(caller, lang=parsed.lang)
    offered = {name: tool for name, tool in tools_for(caller.user).items() if tool.plannable and tool.read_only}
    messages = messages_for(question, earlier, parsed, caller, offered)
    last_plan = [Route(**route) for turn in earlier[-1:] for route in turn.get("plan", {}).get("routes", ())]
    for is_last in (False, True):
        text = Completion("plan", messages, usage, IN_JSON).whole()
        try:
            reply = _valid(text, question, offered)
            if not reply.routes:
                return None
            if all(route.kind == "rag" for route in reply.routes):
                return _of_documents(reply.routes, question, parsed)
            notes = _checked(reply, parsed, last_plan)
            if not is_last:  # else the answer says which value is unknown
                _require_known_values(reply.routes, caller)
        except Refusal as fault:
            repair = (
                f"That plan cannot answer: {str(fault).rstrip('.')}. Reply with the mended JSON, or with no routes."
            )
            messages = [*messages, {"role": "assistant", "content": text}, {"role": "user", "content": repair}]
        else:
            return _of_records(reply.routes, notes, parsed, caller)
    raise ModelFailure("The model gave no valid plan.")


def _valid(text: str, question: str, offered: dict[str, Tool]) -> Reply:
    given = read_json(unfenced(text), "the reply")
    if not isinstance(given, dict):
        raise Refusal("the reply must be an object with `routes`")
    reply = validated(Reply, {name: value for name, value in given.items() if name in Reply.model_fields})
    if len(reply.routes) > settings.PLAN_MAX_ROUTES:
        raise Refusal(f"it has more than {settings.PLAN_MAX_ROUTES} routes")
    reply.routes = normalize(Plan(routes=reply.routes), question).routes
    for route in reply.routes:
        if route.kind == "rag":
            validated(Search, route.params)
        elif route.kind == "mcp" and route.tool in offered:
            offered[route.tool].validate(route.params)
        else:
            raise Refusal(f"{route.tool or route.kind} is not one of the tools")
    return reply


def _checked(reply: Reply, parsed: Parsed, last_plan: list[Route]) -> list[str]:
    """As any other plan is. Returns the notes on the words that pass only on the model's account."""
    assert parsed.tagged
    tagged, of_records = parsed.tagged, [route for route in reply.routes if route.kind != "rag"]
    account = Account(tagged, of_records, reply.words, reply.left_out)
    places, set_aside = without_asides(tagged)
    remarks = [range(i, i + 1) for i in range(len(tagged.tokens)) if i not in places]
    proposal = Proposal("model", of_records, effects=account.effects, remarks=remarks)
    parsed.trials.append(Trial(proposal, faults := check(tagged, proposal, last_plan)))
    if faults:
        raise Refusal(" ".join(fault.message for fault in faults))
    reread = account.reread_periods() & set(places)
    if reread and reread.isdisjoint(account.effects):
        raise Refusal(f"its period is not “{tagged.typed(min(reread), max(reread) + 1)}”")
    unvouched = check(tagged, replace(proposal, effects={}), last_plan)
    return [*account.notes(reread | {i for fault in unvouched for i in fault.words}), *set_aside]


def _require_known_values(routes: list[Route], caller: Caller) -> None:
    for each in selections_in(routes):
        if each.field.is_dimension:
            site.exists(
                Query(subject=each.subject.name, filters=[Filter(field=each.field.name, values=each.values)]), caller
            )


def _of_records(routes: list[Route], notes: list[str], parsed: Parsed, caller: Caller) -> Parsed:
    """What is shown as understood is worded from the plan itself. Only the notes on words are the model's."""
    assert parsed.tagged
    searches = [route for route in routes if route.kind == "rag"]
    of_records = [not_after_now(route, parsed.tagged, caller) for route in routes if route.kind != "rag"]
    planned = understanding_of(of_records, parsed.lang, caller)
    if searches and not planned.outcome:
        planned.plan = Plan(mode="hybrid", routes=[*of_records, *searches])
    planned.notes, planned.tagged, planned.trials = notes, parsed.tagged, parsed.trials
    planned.question, planned.confidence = parsed.question, Confidence.ONE_OF_SEVERAL
    return planned


def _of_documents(routes: list[Route], question: str, parsed: Parsed) -> Parsed:
    """If they do not say, the parser's reason why the records do not is still the best reply."""
    searched = " ".join(route.query or "" for route in routes)
    lost = [name for name in parsed.names if name_key(name) not in name_key(searched)]
    lost += [number for number in re.findall(r"\d+", question) if number not in re.findall(r"\d+", searched)]
    if lost and name_key(question) not in name_key(searched):
        raise Refusal(f"it leaves out {', '.join(lost)}")
    return Parsed(
        parsed.lang,
        Plan(mode="rag", routes=[documents.route(route.query or question) for route in routes]),
        understood="; ".join(f"{say(parsed.lang, 'documents')} · “{route.query}”" for route in routes),
        confidence=Confidence.QUOTATION,
        subjects=[DOCUMENTS],
        memory=Memory(lang=parsed.lang, asked_of_documents=searched, was_unanswered=True).stored(),
        otherwise=parsed.otherwise or (parsed if parsed.outcome == "declined" else None),
        question=parsed.question,
        tagged=parsed.tagged,
        trials=parsed.trials,
    )
