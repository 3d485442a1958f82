"""While an import holds SQLite's write lock, questions wait for it and pages do not."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest
from django.db import connection, transaction
from django.utils import timezone

from chat.models import Turn
from chat.pages import answering
from core.caller import Caller
from core.models import AuditEntry
from domains.journal.recording import take_turn
from tests.query.records import NOW, produce
from tests.sites import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


@contextmanager
def while_an_import_is_stored():
    has_begun, may_end = Event(), Event()

    def store():
        with transaction.atomic():
            take_turn()
            has_begun.set()
            may_end.wait(60)
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        stored = pool.submit(store)
        has_begun.wait(60)
        try:
            yield
        finally:
            may_end.set()
        stored.result()


def test_a_page_is_shown_at_once_and_audited_afterwards(client, engineer):
    client.force_login(engineer)
    with while_an_import_is_stored():
        assert client.get("/?q=during").status_code == 200
    wait_for(AuditEntry.objects.filter(user=engineer, target="/?q=during").exists)


def test_an_answer_outlasts_its_lease_while_it_cannot_renew_it(engineer, monkeypatch):
    produce("R-1", "2025-09-01", oil=12)
    may_answer, answer = Event(), answering._answer
    monkeypatch.setattr(answering, "_answer", lambda *given: may_answer.wait(60) and answer(*given))
    turn = answering.ask("How much oil did R-1 produce on 1 September 2025?", Caller(engineer, NOW), "s", 0)
    Turn.objects.update(alive_until=timezone.now())
    with while_an_import_is_stored():
        assert Turn.objects.under_way().get().is_under_way
        may_answer.set()
    wait_for(lambda: turn.pk not in answering.ANSWERED_HERE)
    assert "12 Sm³" in Turn.objects.get().reply["answer"]
