"""Answers, pins and links outlive the columns and tables that they were about."""

import pytest

from chat import pipeline
from importing.redefining import changing
from importing.redefining.edits import edit
from tests.own.changes import alter, definition, make
from tests.own.tables import make_table
from tests.pages.conftest import client_of
from tests.pages.markup import document
from tests.pages.test_threads import pin, pinned, talk

pytestmark = pytest.mark.django_db


def test_no_page_breaks(tmp_path, administrator):
    table, client = make_table(tmp_path).model.definition, client_of(administrator)
    turn = talk(administrator, "total load of hauls by hauler", "only September 2025")
    assert "120.5 bbl" in turn.reply["answer"]
    pin(administrator, turn)
    conversation = f"/c/{turn.conversation_id}"
    shown = document(client.get(conversation)).get_element_by_id(f"turn-{turn.pk}")
    pages = ("/rows", "/admin", "/explore", f"/turns/{turn.pk}/edit")
    links = {link for link in shown.xpath(".//@*") if link.startswith(pages)}
    assert any(link.startswith("/rows") for link in links)

    for change in (
        lambda: alter("hauls", "load", type="category", unit=""),
        lambda: make("hauls", changing.retiring("hauls", definition("hauls", "hauler"))),
        lambda: make("hauls", [edit(table, state="retired")]),
    ):
        change()
        assert client.get(conversation).status_code == 200
        assert max(client.get(link).status_code for link in links) < 500
    assert "120.5 bbl" not in pinned(administrator, "2025-11-12")[0][1]
    assert talk(administrator, "and in October?").reply["outcome"] in ("clarify", "declined")


def test_a_follow_up_on_a_retired_column_stands_alone(tmp_path, administrator):
    make_table(tmp_path)
    first = pipeline.ask("total load of hauls by hauler", administrator)
    make("hauls", changing.retiring("hauls", definition("hauls", "load")))
    reply = pipeline.ask("only September 2025", administrator, session_id=first["session_id"])
    assert reply["outcome"] in ("clarify", "declined")
