"""Saving questions and replies. A session id names a conversation among its own user's only."""

import uuid
from typing import Any

from django.db import transaction

from chat.models import Conversation, Turn
from core.models import User


@transaction.atomic
def begin_turn(user: User, question: str, session_id: str = "") -> Turn:
    conversation, _ = Conversation.objects.select_for_update().get_or_create(
        user_id=user.pk, session_id=session_id or uuid.uuid4().hex, defaults={"title": question[:200]}
    )
    conversation.save(update_fields=["updated_at"])
    return conversation.turns.create(number=conversation.turns.count() + 1, question=question)


def memory_before(turn: Turn) -> dict[str, Any]:
    earlier = turn.conversation.turns.filter(number__lt=turn.number).exclude(outcome="")
    return earlier.values_list("memory", flat=True).last() or {}


def finish_turn(turn: Turn, reply: dict[str, Any], memory: dict[str, Any]) -> None:
    Turn.objects.filter(pk=turn.pk).update(outcome=reply["outcome"], reply=reply, memory=memory)
