"""Asking as a user does, and reading what comes back."""

from contextlib import contextmanager
from datetime import UTC, datetime

from django.db import transaction

from asking.understanding import understand
from chat.pipeline import ask
from core import generations
from core.caller import Caller
from domains.models import RECORDS
from mcp_router.tools.queries import query_in

NOW = datetime(2025, 11, 20, 23, tzinfo=UTC)  # a Thursday


@contextmanager
def rolled_back(django_db_blocker, fill):
    """Rows that a module's tests share. Each test's own transaction nests in this one, which is never committed."""
    outer = transaction.atomic()
    with django_db_blocker.unblock():
        outer.__enter__()
    try:
        with django_db_blocker.unblock():
            fill()
            generations.bump(RECORDS)  # bulk writes leave no note for the caches
        yield
    finally:
        with django_db_blocker.unblock():
            transaction.set_rollback(True)
            outer.__exit__(None, None, None)


def converse(user, *turns, now=NOW):
    """The reply to the last of a conversation's turns."""
    reply = {"session_id": ""}
    for turn in turns:
        reply = ask(turn, user, session_id=reply["session_id"], now=now)
    return reply


def query_for(question, user, now=NOW):
    """The one query that a question is taken to mean."""
    understanding = understand(question, Caller(user, now), {})
    assert not understanding.outcome, (question, understanding)
    (query,) = filter(None, map(query_in, understanding.plan.routes))
    return query


def table_of(reply):
    assert reply["outcome"] == "answered", reply["answer"]
    return reply["sources"][0]["data"]


def figure_of(reply):
    """The one figure that an answer rests on."""
    table = table_of(reply)
    (row,) = table["rows"]
    return next(row[column["name"]] for column in table["columns"] if column["type"] == "number")


def orders_in(reply):
    """The last digit of each listed order's number."""
    return {int(row["po_number"][-1]) for row in table_of(reply)["rows"]}
