"""Why a question was read as it was: its tags, each proposed plan, and what the check said of it."""

import json
from collections import defaultdict
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from asking.grammar.frames import Unclear
from asking.grammar.proposing import Unread
from asking.proposals import Trial
from asking.tagging import Tagged
from asking.tagging.tags import Sense

if TYPE_CHECKING:
    from asking.replies import Parsed

_MOST_SENSES = 8  # of one stretch of words


def explain(parsed: "Parsed") -> list[str]:
    if parsed.tagged is None:
        return [_("No plan was proposed.")]
    lines = [_("Tags"), *(f"  {line}" for line in _tags(parsed.tagged)), _("Plans")]
    for number, trial in enumerate(parsed.trials, 1):
        lines += _trial(number, trial)
    if parsed.failure:
        lines.append("  " + _("The grammar has no plan: %(why)s") % {"why": _failure(parsed.failure, parsed.tagged)})
    taken = next((n for n, trial in enumerate(parsed.trials, 1) if _is_taken(trial, parsed)), None)
    decision = _("plan %(number)d") % {"number": taken} if taken else parsed.outcome or _("ask the documents")
    decision = _("a verified question") if parsed.is_verified else decision
    return [*lines, _("Decision: %(what)s, with confidence %(n)s") % {"what": decision, "n": f"{parsed.confidence:g}"}]


def _is_taken(trial: Trial, parsed: "Parsed") -> bool:
    tools = [(route.tool, route.params) for route in trial.proposal.routes if route.kind != "rag"]
    return not trial.faults and bool(tools) and tools[0][0] in [route.tool for route in parsed.plan.routes[:1]]


def _tags(tagged: Tagged) -> list[str]:
    senses: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
    for tag in tagged.tags:
        senses[tag.start, tag.end][_sense(tag.sense)] = None
    covered = {i for start, end in senses for i in range(start, end)}
    for i, token in enumerate(tagged.tokens):
        if i not in covered and not token.is_mark:
            senses[i, i + 1][_("unknown")] = None
    return [
        f"“{tagged.typed(*stretch)}”: {', '.join(list(found)[:_MOST_SENSES])}{', …' * (len(found) > _MOST_SENSES)}"
        for stretch, found in sorted(senses.items())
    ]


def _sense(sense: Sense) -> str:
    about = ".".join(filter(None, (sense.subject, sense.field)))
    return f"{sense.kind} {about}".strip()


def _trial(number: int, trial: Trial) -> list[str]:
    proposal = trial.proposal
    by = f"{proposal.by} “{proposal.example}” ({proposal.likeness:.2f})" if proposal.example else proposal.by
    routes = [f"{r.tool or r.kind} {json.dumps(r.params or r.query, ensure_ascii=False)}" for r in proposal.routes]
    faults = [f"{fault.rule}: {fault.message}" for fault in trial.faults]
    verdict = _("fails") if faults else _("passes")
    return [f"  {number}. {by}: {verdict}", *(f"     {line}" for line in (*routes, *faults))]


def _failure(error: Exception, tagged: Tagged) -> str:
    if isinstance(error, Unread):
        words = ", ".join(f"“{tagged.typed(span.start, span.end)}”" for span in error.reading.leftovers)
        message = _("read as %(subject)s, it leaves %(words)s") if words else _("it names no records that you may read")
        return message % {"subject": error.reading.subject.name, "words": words}
    return error.key.replace("_", " ") if isinstance(error, Unclear) else str(error).splitlines()[0]
