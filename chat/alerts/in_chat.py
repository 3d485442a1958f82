"""A typed wish for an alert, in its conversation. It leads to the form: asking never changes anything by itself."""

from dataclasses import replace

from chat.access import reply_for
from chat.alerts import wishes
from chat.alerts.phrases import say
from chat.conversations import memory_before
from chat.models import Turn
from core.models import User
from mcp_router.planning import Asked
from mcp_router.plans import Understanding

TURNS_LOOKED_BACK = 10


def with_wish(asked: Asked, turn: Turn, user: User) -> Asked:
    """What to answer in place of the wish, if the turn is one: its own question, or how to confirm the alert."""
    if not (wish := wishes.read(turn.question, asked.memory.get("lang", "en"))):
        return asked
    lang = asked.lang or wish.lang
    if wish.question:
        return replace(asked, question=wish.question, lang=lang, notes=[say(lang, "confirm_this")])
    watched = _answer_before(turn, user)
    message = say(lang, "confirm", question=watched.question) if watched else say(lang, "nothing_to_watch")
    reply = Understanding(lang, outcome="clarify", message=message, memory=memory_before(turn, user))
    return replace(asked, chosen=reply)


def watched_under(turn: Turn, user: User) -> Turn | None:
    """The answer that a turn's bell is for: its own or, where it only wishes for an alert, the one before it."""
    if _is_an_answer(turn):
        return turn
    return _answer_before(turn, user) if _is_a_bare_wish(turn) else None


def _is_a_bare_wish(turn: Turn) -> bool:
    return bool((wish := wishes.read(turn.question)) and wish.is_bare)


def _is_an_answer(turn: Turn) -> bool:
    return turn.outcome in ("answered", "no_data") and bool(turn.reply and turn.reply["sources"])


def _answer_before(turn: Turn, user: User) -> Turn | None:
    """The answer that "this" means: the last, past thanks and other wishes, but never past a question left open."""
    earlier = turn.conversation.turns.filter(number__lt=turn.number).order_by("-number")
    for each in earlier[:TURNS_LOOKED_BACK]:
        if _is_an_answer(each):
            return each if reply_for(user, each) else None
        if each.outcome != "answered" and not _is_a_bare_wish(each):
            break
    return None
