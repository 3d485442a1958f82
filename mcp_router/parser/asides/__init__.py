"""Dropping what surrounds a question: greetings, reasons for asking, and other side remarks."""

from mcp_router.parser.asides import phrases, statements
from mcp_router.parser.asides.talk import Talk
from mcp_router.parser.tagging import Tagged


def without_asides(tagged: Tagged) -> list[int]:
    """The tokens that remain."""
    talk = Talk(tagged)
    dropped = statements.dropped(talk) | phrases.dropped(talk)
    return [i for i in talk.whole if i not in dropped] or talk.whole
