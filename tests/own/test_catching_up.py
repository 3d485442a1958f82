"""Work that is under way when the definitions change, or that cannot learn of them."""

from django.core.management import call_command
from django.db import OperationalError

from asking.tagging.directory import Directory
from chat import verified
from chat.models import VerifiedQuestion
from core import generations
from core.access import operator
from domains.admin.forms import BulkEditForm
from domains.models import OwnColumn, OwnTable
from domains.models.own import definitions_changed
from domains.own import loading
from tests.own.changes import alter
from tests.own.tables import make_table
from tests.pages.editing import Chat


def test_what_was_built_from_the_old_definitions_does_not_outlast_them(db, tmp_path):
    hauls = make_table(tmp_path)
    hauler = (hauls.model, hauls.by_name["hauler"].attr)
    OwnColumn.objects.filter(name="hauler").update(state="retired")  # as by another process
    definitions_changed()
    assert hauler in Directory(operator()).fields
    generations.catch_up()
    assert hauler not in Directory(operator()).fields


def test_no_request_is_served_from_definitions_that_could_not_be_renewed(client, administrator, monkeypatch):
    def fail():
        raise OperationalError("database is locked")

    client.force_login(administrator)
    client.raise_request_exception = False
    definitions_changed()
    with monkeypatch.context() as patched:
        patched.setattr(OwnTable.objects, "all", fail)
        assert client.get("/api/tools").status_code == 503
    assert client.get("/api/tools").status_code == 200


def test_a_bulk_edit_that_waited_for_a_retyping_is_not_saved(db, tmp_path):
    hauls = make_table(tmp_path)
    hauler = hauls.by_name["hauler"]
    alter("hauls", "hauler", type="id")
    form = BulkEditForm({"field": hauler.attr, "value": "Laut"}, hauls, [hauler], operator())
    assert "changed meanwhile" in str(form.errors)


def test_a_new_process_reruns_verified_questions_about_own_tables(tmp_path, administrator):
    make_table(tmp_path)
    chat = Chat(administrator)
    chat.ask("total load of hauls")
    chat.send("0.measures.0", what="load:max")
    chat.propose()
    verified.approve(VerifiedQuestion.objects.get(), administrator)
    loading.adopt([], [])  # as a process starts
    definitions_changed()
    call_command("rerun_verified")
    assert VerifiedQuestion.objects.get().verdict == "same"
