from dataclasses import dataclass, field
from typing import Any

from core.caller import Caller
from mcp_router.plans import Outcome, Source, Understanding


@dataclass
class Composed:
    outcome: Outcome
    text: str
    citations: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    memory: dict[str, Any] = field(default_factory=dict)


def compose(understanding: Understanding, sources: list[Source], caller: Caller) -> Composed:
    quotes = [quote for source in sources if source.data for quote in source.data.get("quotes", [])]
    text = " ".join(f"“{quote['text']}” [{quote['citation']}]" for quote in quotes)
    return Composed("answered" if quotes else "declined", text, [quote["citation"] for quote in quotes])
