"""Saving questions and replies. A session id names a conversation among its own user's only."""

import uuid
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from chat.models import Conversation, Turn, lease_end
from core.models import User


def new_session_id() -> str:
    return uuid.uuid4().hex


@transaction.atomic
def lock_conversation(user: User, session_id: str, title: str) -> Conversation:
    """Find or start the conversation, and hold it until the caller's transaction ends."""
    Conversation.objects.get_or_create(user_id=user.pk, session_id=session_id, defaults={"title": title[:200]})
    return Conversation.objects.select_for_update().get(user_id=user.pk, session_id=session_id)


@transaction.atomic
def begin_turn(user: User, question: str, session_id: str = "") -> Turn:
    conversation = lock_conversation(user, session_id or new_session_id(), question)
    conversation.save(update_fields=["updated_at"])
    return conversation.turns.create(number=conversation.turns.count() + 1, question=question)


def memory_before(turn: Turn) -> dict[str, Any]:
    earlier = Turn.objects.filter(conversation_id=turn.conversation_id, number__lt=turn.number).exclude(outcome="")
    return earlier.values_list("memory", flat=True).last() or {}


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
