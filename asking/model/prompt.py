"""What a model is told: the rules, this site as the asker may see it, and the question with its hints."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from string import Template
from typing import Any

from django.conf import settings
from django.utils import timezone

from asking import examples, site
from asking.chosen.plans import period_of, period_tags
from asking.completion import candidate_names
from asking.model.records import records_for
from asking.replies import Parsed
from asking.tagging import Tagged
from core.caller import Caller
from core.llm import Message
from mcp_router.llm.summaries import as_json
from mcp_router.registry import Tool
from mcp_router.schemas import input_schema
from mcp_router.tools.queries import PREFIX

EXAMPLES_SHOWN = 4
TITLES_SHOWN = 100
_HINTS_A_PHRASE = 6
_VALUES_A_HINT = 20
_INSTRUCTIONS = Template(Path(__file__).with_name("instructions.md").read_text(encoding="utf-8"))


def messages_for(
    question: str, earlier: list[dict[str, Any]], parsed: Parsed, caller: Caller, tools: dict[str, Tool]
) -> list[Message]:
    assert parsed.tagged
    instructions = _INSTRUCTIONS.substitute(
        max_routes=settings.PLAN_MAX_ROUTES,
        date_order="3 September" if site.writes_day_first() else "March 9",
        subjects=records_for(caller, {tag.sense.subject for tag in parsed.tagged.tags}),
        documents=as_json(site.latest_titles(caller.user, TITLES_SHOWN)),
        tools=_listed(tools),
    )
    facts = {
        "now": timezone.localtime(caller.now).strftime(f"%A %Y-%m-%dT%H:%M%z, {settings.TIME_ZONE}"),
        "earlier": earlier,
        "hints": _hints(parsed.tagged, caller),
        "names": parsed.names,
        "periods": dict(_periods(parsed.tagged)),
        "similar_names": candidate_names(question, caller.user),
        "examples": _examples(parsed.tagged, caller),
        "question": question,
    }
    return [{"role": "system", "content": instructions}, {"role": "user", "content": as_json(facts)}]


def _listed(tools: dict[str, Tool]) -> str:
    """The query tools share one schema, and all share their definitions: each is sent once."""
    lines, shared = {}, dict[str, Any]()
    for name, tool in tools.items():
        schema = dict(input_schema(tool))
        shared |= schema.pop("$defs", {})
        if name.startswith(PREFIX):
            lines[PREFIX] = f"- {PREFIX}<subject>, for each of the records above. Params: {as_json(schema)}"
        else:
            lines[name] = f"- {name}: {tool.description} Params: {as_json(schema)}"
    return "\n".join([*lines.values(), f"$defs: {as_json(shared)}"])


def _hints(tagged: Tagged, caller: Caller) -> dict[str, list[str]]:
    """By phrase, the subjects, fields and stored values that it may name."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    readable = site.readable(caller.user)
    for tag in sorted(tagged.tags, key=lambda tag: (tag.start, tag.end, -tag.sense.weight)):
        sense = tag.sense
        if sense.subject in readable and sense.kind in ("hint", "field", "flag", "value"):
            values = f" = {as_json(sense.value.values[:_VALUES_A_HINT])}" if sense.kind == "value" else ""
            found[tagged.typed(tag.start, tag.end)][".".join(filter(None, (sense.subject, sense.field))) + values] = (
                None
            )
    return {phrase: list(senses)[:_HINTS_A_PHRASE] for phrase, senses in found.items()}


def _periods(tagged: Tagged) -> Iterator[tuple[str, Any]]:
    for tag in period_tags(tagged):
        if period := period_of(tag.sense.value, tagged.today):
            yield tagged.typed(tag.start, tag.end), period.model_dump(mode="json", exclude_defaults=True)


def _examples(tagged: Tagged, caller: Caller) -> list[Any]:
    return [
        {"question": question, "routes": [route.model_dump(mode="json", exclude_defaults=True) for route in routes]}
        for question, routes in examples.nearest(tagged, caller, EXAMPLES_SHOWN)
    ]
