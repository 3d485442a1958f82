"""Answering in the background, so that an answer outlives the request and the tab that asked for it.

A turn's channel carries `step`, `text` and `restart` events, then `end`, at which the page fetches the saved turn.
Answers take threads of the web process rather than jobs, which would queue them behind imports.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from contextvars import copy_context
from itertools import groupby
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

from django.db import DatabaseError, connections, transaction
from django.utils.translation import gettext as _

from chat import conversations, pipeline
from chat.models import ANSWERED_HERE, LEASE, Conversation, Turn
from chat.pages import streams
from chat.threads import Step, thread_of
from core.access import visible
from core.caller import Caller
from core.refusals import Refusal
from domains.catalog import SUBJECTS
from mcp_router.tools.queries import PREFIX

logger = logging.getLogger(__name__)

MAX_AT_ONCE = 5
BATCH_SECONDS = 0.08  # each stored event costs seven statements, so text goes out in batches

Update = tuple[str, str]
END: Update = ("end", "")


class Busy(Refusal):
    status = 429


def ask(question: str, caller: Caller, session_id: str, after: int, again: Turn | None = None) -> Turn:
    """Start the turn that follows turn number `after`. With `again`, it asks what that turn asked.

    The same question sent twice from the same place is asked once; if it got no reply, it is asked again in place.
    """
    question = pipeline.admit(question, caller.user)
    thread = thread_of(again, caller) if again else []
    with transaction.atomic():
        conversation = conversations.lock_conversation(caller.user, session_id, question)
        last = conversation.turns.filter(number__gt=after).last()
        # A correction that another tab has made keeps the question's words, and answers something else.
        is_corrected_since = last and last.reply and last.is_corrected and last.thread != thread
        if last and last.question == question and not is_corrected_since:
            if last.reply or last.is_under_way:
                return last
            thread = thread or last.thread
            last.delete()
        _refuse_if_busy(conversation, caller)
        if after and not conversation.turns.exists():
            raise Refusal(_("This conversation has been deleted. Start a new one to ask this."))
        turn = conversations.begin_turn(caller.user, question, session_id, thread)

    updates: SimpleQueue[Update] = SimpleQueue()
    unwanted = Event()
    ANSWERED_HERE.add(turn.pk)
    _in_background(lambda: _answer(turn, caller, updates, unwanted))
    _in_background(lambda: _relay(turn, updates, unwanted))
    return turn


def answer_chosen(step: Step, caller: Caller, session_id: str, corrects: Turn | None = None) -> Turn:
    """Answer a plan that was chosen by hand, at once. It replaces the turn it corrects, if that is the last."""
    pipeline.admit(step["question"], caller.user)
    with transaction.atomic():
        conversation = conversations.lock_conversation(caller.user, session_id, step["question"])
        last = conversation.turns.last()
        if last and last != corrects and last.thread == [step] and (last.reply or last.is_under_way):
            return last  # it was sent twice
        _refuse_if_busy(conversation, caller)
        replaces = last.number if last and last == corrects else None
        turn = conversations.begin_turn(caller.user, step["question"], session_id, [step], replaces)
    for _event in pipeline.events(turn, caller):
        pass
    conversations.abandon_turn(turn, Turn.State.FAILED)  # only if it saved no reply
    turn.refresh_from_db()
    return turn


def _refuse_if_busy(conversation: Conversation, caller: Caller) -> None:
    if conversation.turns.under_way().exists():
        raise Busy(_("This conversation is still being answered. Ask again in a moment."))
    if (visible(caller.user, Turn) & Turn.objects.under_way()).count() >= MAX_AT_ONCE:
        raise Busy(_("You have %(count)d answers under way. Wait for one to finish.") % {"count": MAX_AT_ONCE})


def stop(turn: Turn) -> None:
    conversations.abandon_turn(turn, Turn.State.STOPPED)
    streams.publish(turn, *END)


def _in_background(work: Callable[[], None]) -> None:
    def run() -> None:
        try:
            work()
        except DatabaseError:
            logger.exception("An answer lost the database")  # its lease runs out, and the page offers to retry
        finally:
            connections.close_all()

    context = copy_context()  # for the trace id and the page's language
    Thread(target=context.run, args=[run], name="answer", daemon=True).start()


def _answer(turn: Turn, caller: Caller, updates: SimpleQueue[Update], unwanted: Event) -> None:
    try:
        with closing(pipeline.events(turn, caller)) as events:
            for event in events:
                if unwanted.is_set():
                    break
                if update := _update_for(event.name, event.data, caller):
                    updates.put(update)
    except Exception:
        logger.exception("Answering turn %s failed", turn.pk)
    finally:
        updates.put(END)


def _update_for(name: str, data: Any, caller: Caller) -> Update | None:
    if name == "delta":
        return "text", data["delta"]
    if name == "warn" and data.get("restart"):
        return "restart", ""
    if name == "plan" and data["routes"]:
        return "step", " · ".join(dict.fromkeys(_step_for(route, caller) for route in data["routes"]))
    if (name, data) == ("phase", "llm_start"):
        return "step", _("Writing the answer")
    return None


def _step_for(route: dict[str, Any], caller: Caller) -> str:
    if route.get("kind") == "rag":
        return _("Searching the documents")
    if subject := SUBJECTS.get((route.get("tool") or "").removeprefix(PREFIX)):
        return _("Looking up the records: %(subject)s") % {"subject": subject.label(caller.lang)}
    return _("Analysing the records")


def _relay(turn: Turn, updates: SimpleQueue[Update], unwanted: Event) -> None:
    """Publish what the answer's thread gives, and keep the turn's lease while that thread waits on others."""
    try:
        for batch in _batches(updates):
            for name, group in groupby(batch, key=lambda update: update[0]):
                texts = [text for _name, text in group]
                if name == "end":
                    conversations.abandon_turn(turn, Turn.State.FAILED)  # only if it saved no reply
                for text in ["".join(texts)] if name == "text" else texts:
                    streams.publish(turn, name, text)
            if END in batch:
                return
            if not conversations.keep_alive(turn):
                unwanted.set()
    finally:
        unwanted.set()
        ANSWERED_HERE.discard(turn.pk)


def _batches(updates: SimpleQueue[Update]) -> Iterator[list[Update]]:
    while True:
        try:
            first = updates.get(timeout=LEASE.total_seconds() / 5)
        except Empty:
            yield []
        else:
            yield [first, *(updates.get() for _index in range(updates.qsize()))]
            time.sleep(BATCH_SECONDS)
