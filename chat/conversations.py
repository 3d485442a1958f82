"""Saving questions and replies. A session id names a conversation among its own user's only."""

import uuid
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from chat.access import reply_for
from chat.limits import stored_limits
from chat.models import Conversation, Turn, lease_end
from core.models import User
from core.refusals import Forbidden
from core.viewing import viewer_of

TURNS_A_MODEL_SEES = 6


def new_session_id() -> str:
    return uuid.uuid4().hex


def lock_conversation(user: User, session_id: str, title: str) -> Conversation:
    """Find or start the conversation, and hold it until the caller's transaction ends."""
    if viewer_of(user):
        raise Forbidden(_("While you see the site as another user, you can only look."))
    if not session_id:  # nobody else can know of it yet
        return Conversation.objects.create(user_id=user.pk, session_id=new_session_id(), title=title[:200])
    Conversation.objects.get_or_create(user_id=user.pk, session_id=session_id, defaults={"title": title[:200]})
    return Conversation.objects.select_for_update().get(user_id=user.pk, session_id=session_id)


@transaction.atomic
def begin_turn(
    user: User, question: str, session_id: str = "", thread: Sequence[Any] = (), replaces: int | None = None
) -> Turn:
    conversation = lock_conversation(user, session_id, question)
    if session_id:
        conversation.save(update_fields=["updated_at"])
    number = conversation.turns.count() + 1 if session_id else 1
    return conversation.turns.create(
        number=number, question=question, thread=list(thread), replaces=replaces, limits=stored_limits(user)
    )


def memory_before(turn: Turn, reader: User) -> dict[str, Any]:
    """What the turn before left for this one. A reply that is closed to the reader leaves nothing."""
    last = _finished_before(turn).first()
    return last.memory if last and reply_for(reader, last) else {}


def earlier_for_a_model(turn: Turn, reader: User) -> list[dict[str, Any]]:
    """The latest questions, oldest first, each with its plan unless its reply is closed to the reader."""
    latest = [(each.question, reply_for(reader, each)) for each in _finished_before(turn)[:TURNS_A_MODEL_SEES]]
    return [{"question": question} | ({"plan": reply["plan"]} if reply else {}) for question, reply in reversed(latest)]


def _finished_before(turn: Turn) -> QuerySet[Turn]:
    return turn.conversation.turns.filter(number__lt=turn.number).exclude(outcome="").order_by("-number")


def finish_turn(turn: Turn, reply: dict[str, Any], memory: dict[str, Any]) -> None:
    """Save the reply, unless the user has stopped the turn meanwhile."""
    _running(turn).update(state=Turn.State.DONE, outcome=reply["outcome"], reply=reply, memory=memory)


def keep_alive(turn: Turn) -> bool:
    """Renew the turn's lease, and tell whether it is still running."""
    return bool(_running(turn).update(alive_until=lease_end()))


def abandon_turn(turn: Turn, state: Turn.State) -> None:
    _running(turn).update(state=state)


def _running(turn: Turn) -> QuerySet[Turn]:
    return Turn.objects.filter(pk=turn.pk, state=Turn.State.RUNNING)
