"""Nothing of a table reaches those outside its groups, and its words stay text for those within."""

import pytest
from django.contrib.auth.models import Permission

from chat import pipeline
from chat.models import VerifiedQuestion
from core.access import visible
from core.models import Job
from core.refusals import Forbidden
from domains.merging import merge
from domains.models import OwnTable, Well
from importing.redefining import changing, starting
from importing.redefining.edits import edit
from tests.admin.pages import act, told, url
from tests.own.changes import make
from tests.own.tables import column, make_table


@pytest.fixture
def hauls(db, tmp_path):
    return make_table(tmp_path)


def retire():
    make("hauls", changing.retiring("hauls", OwnTable.objects.get()))


def test_no_answer_names_it_to_an_outsider(engineer, administrator, tmp_path):
    columns = [column("claim", "id", is_key=True), column("payout", "number")]
    columns += [column("status", "category", role="status"), column("due", "date", role="due_date")]
    make_table(tmp_path, "settlements", "claim,payout,status,due\nC-1,70,Open,2025-01-05\n", columns)
    assert "70" in pipeline.ask("total payout", administrator)["answer"]
    for question in ("total payout", "what is overdue"):
        reply = pipeline.ask(question, engineer)
        assert "settlement" not in " ".join([reply["answer"], reply["understood"], *reply["suggestions"]])


def test_its_rows_hold_a_well_back_even_when_retired_and_it_is_named_only_to_its_own(
    hauls, client, data_clerk, administrator
):
    one, other = Well.objects.order_by("name")
    retire()
    client.force_login(administrator)
    assert "these: hauls (retired)" in told(act(client, Well, "delete_selected", [one], confirmed=1))
    client.force_login(data_clerk)
    assert "A table that only its groups" in client.get(url(Well, "delete", one.pk)).text
    with pytest.raises(Forbidden, match="a table that only its groups"):
        merge(one, [other], data_clerk)
    merge(one, [other], administrator)
    assert set(hauls.model.objects.values_list("well", flat=True)) == {one.pk}


def test_its_verified_questions_stay_closed_once_it_is_retired(hauls, data_clerk):
    VerifiedQuestion.objects.create(question="zest", wording={}, subjects=["hauls"], asked_at="2025-10-01T00:00Z")
    retire()
    assert not visible(data_clerk, VerifiedQuestion)
    data_clerk.user_permissions.add(Permission.objects.get(codename="view_own_hauls"))
    assert visible(type(data_clerk).objects.get(pk=data_clerk.pk), VerifiedQuestion).count() == 1


def test_the_job_that_redefines_it_is_its_makers(hauls, data_clerk, administrator):
    for user in (administrator, data_clerk):
        starting.start("hauls", [], user, "", None)
    assert [job.created_by for job in visible(data_clerk, Job)] == [data_clerk]
    assert visible(administrator, Job).count() == 2


def test_its_label_is_text_in_the_sidebar(hauls, client, administrator):
    make("hauls", [edit(OwnTable.objects.get(), label_en="<i>{0} %s</i>")])
    client.force_login(administrator)
    page = client.get(url(hauls.model)).text
    assert "<span>&lt;i&gt;{0} %s&lt;/i&gt;</span>" in page
    assert "<i>{0}" not in page
