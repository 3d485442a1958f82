"""Answers, pins and links outlive the columns and tables that they were about."""

import pytest

from chat.models import Turn
from importing.redefining import changing
from importing.redefining.edits import edit
from tests.own.changes import alter, definition, make
from tests.own.tables import make_table
from tests.pages.conftest import client_of
from tests.pages.markup import document
from tests.pages.test_threads import pin, pinned, talk

pytestmark = pytest.mark.django_db

CHANGES = {
    "retyped": lambda table: alter("hauls", "load", type="category", unit=""),
    "column retired": lambda table: make("hauls", changing.retiring("hauls", definition("hauls", "hauler"))),
    "table retired": lambda table: make("hauls", [edit(table, state="retired")]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_no_page_breaks(tmp_path, administrator, change):
    table, client = make_table(tmp_path).model.definition, client_of(administrator)
    turn = talk(administrator, "total load of hauls by hauler", "only September 2025")
    assert "120.5 bbl" in turn.reply["answer"]
    pin(administrator, turn)
    conversation = f"/c/{turn.conversation_id}"
    shown = document(client.get(conversation)).get_element_by_id(f"turn-{turn.pk}")
    links = {link for link in shown.xpath(".//@*") if link.startswith(("/rows", "/admin", "/explore", f"/turns/{turn.pk}/edit"))}
    assert any(link.startswith("/rows") for link in links)

    CHANGES[change](table)
    assert client.get(conversation).status_code == 200
    client.raise_request_exception = False
    assert [link for link in sorted(links) if client.get(link).status_code >= 500] == []
    assert "120.5 bbl" not in pinned(administrator, "2025-11-12")[0][1]
    talk(administrator, "and in October?")
    assert Turn.objects.latest("pk").reply["outcome"] != "failed"
    assert "100 bbl" not in Turn.objects.latest("pk").reply["answer"] or change == "column retired"
