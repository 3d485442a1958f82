"""An alert tells once of each change, with its owner's present rights."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.utils import timezone

from chat.alerts import checking, observing
from chat.alerts.jobs import data_mark
from chat.alerts.models import Alert, Notice
from core import jobs
from core.models import Job
from domains import models
from rag.ingest import receive
from tests.alerts.conftest import days_ago, produce, run, settle, submit, talk, watch
from tests.conftest import make_user
from tests.pages.conftest import client_of


def incident(name, ago=1, category="Spill"):
    time = timezone.now() - timedelta(days=ago)
    return models.Incident.objects.create(incident_id=name, event_time=time, category=category)


def move_clock(monkeypatch, **later):
    then = timezone.now() + timedelta(**later)
    monkeypatch.setattr(timezone, "now", lambda: then)


def test_a_limit_is_told_once_for_each_crossing(wells, engineer, mailoutbox):
    watch(engineer, "Total oil yesterday", condition="above", limit=500)
    sent = []
    for oil in (400, 401, 450, 350, 600):
        produce("TERN-1", oil)
        settle()
        sent.append(len(mailoutbox))
    assert sent == [0, 1, 1, 1, 2]
    assert mailoutbox[0].to == [engineer.email]
    assert mailoutbox[0].subject == "Oil production is above 500 Sm³: Total oil yesterday"
    assert "501 Sm³" in mailoutbox[0].body and "700 Sm³" in mailoutbox[1].body


def test_what_holds_already_is_not_sent(wells, engineer, mailoutbox):
    turn = talk(engineer, "Total oil yesterday")
    assert "past that value already" in submit(engineer, turn, condition="below", limit=450).text
    settle()
    assert not mailoutbox


def test_each_group_crosses_by_itself(wells, engineer, mailoutbox):
    watch(engineer, "Oil by well yesterday", condition="below", limit=200)
    produce("TERN-1", 150)
    settle()
    [mail] = mailoutbox
    assert [line for line in mail.body.splitlines() if line.startswith("- ")] == [
        "- well: TERN-1; oil production: 150 Sm³"
    ]


def test_the_period_moves_and_a_day_that_has_not_arrived_is_no_crossing(wells, engineer, mailoutbox, monkeypatch):
    watch(engineer, "Oil of TERN-1 yesterday", condition="below", limit=200)
    sent = []
    for oil in (150, 140, 300, 120):
        move_clock(monkeypatch, days=1)
        settle()
        produce("TERN-1", oil)
        settle()
        sent.append(len(mailoutbox))
    assert sent == [1, 1, 1, 2]


def test_a_well_that_reports_later_than_another_has_not_come_back(wells, engineer, mailoutbox, monkeypatch):
    watch(engineer, "Oil by well yesterday", condition="below", limit=200)
    sent = []
    for oil in (100, 250, 100):
        move_clock(monkeypatch, days=1)
        for well, figure in (("TERN-1", 300), ("TERN-2", oil)):
            produce(well, figure)
            settle()
        sent.append(len(mailoutbox))
    assert sent == [0, 0, 1]


def test_a_renamed_well_is_no_news(wells, engineer, mailoutbox):
    models.Production.objects.filter(well__name="TERN-2", date=days_ago(1)).update(hours_on=0, oil_sm3=0)
    watch(engineer, "Total oil in the last 7 days")
    watch(engineer, "Oil by well yesterday", condition="below", limit=200)
    watch(engineer, "Which wells are down?")
    assert all(alert.seen for alert in Alert.objects.all())
    well = models.Well.objects.get(name="TERN-2")
    well.name = "PETREL-2"
    well.save()
    settle()
    assert not mailoutbox


def test_a_follow_up_is_watched_with_what_it_builds_on(wells, engineer, mailoutbox):
    watch(engineer, "Oil of TERN-1 yesterday", "and TERN-2?", condition="above", limit=200)
    produce("TERN-2", 250)
    settle()
    assert "250 Sm³" in mailoutbox[0].body


def test_the_limit_keeps_its_unit_when_the_answer_changes_its_own(wells, engineer, mailoutbox):
    watch(engineer, "Oil of TERN-1 yesterday", condition="above", limit=500)
    produce("TERN-1", 400, unit="bbl")  # shown as 2,516 bbl
    settle()
    assert not mailoutbox
    produce("TERN-1", 510, unit="bbl")
    settle()
    assert len(mailoutbox) == 1


def test_the_latest_reading_crosses_once_though_each_is_another_row(engineer, mailoutbox):
    signal = models.Signal.objects.create(name="PT-7", unit="bar")

    def read(minutes_ago, value):
        models.Reading.objects.create(
            signal=signal, ts_utc=timezone.now() - timedelta(minutes=minutes_ago), value=value
        )

    read(50, 10)
    watch(engineer, "Latest reading of PT-7", condition="above", limit=20)
    for minutes_ago, value in ((40, 21), (30, 22)):
        read(minutes_ago, value)
        settle()
    assert len(mailoutbox) == 1


@pytest.mark.parametrize(
    "question", ["List the incidents of the last 7 days", "How many incidents in the last 7 days?"]
)
def test_only_new_rows_are_told(safety_officer, mailoutbox, question):
    first = incident("INC-1")
    watch(safety_officer, question)
    first.category = "Fire"
    first.save()
    incident("INC-2", ago=30)
    settle()
    assert not mailoutbox
    incident("INC-3")
    settle()
    settle()
    [mail] = mailoutbox
    assert mail.subject == f"1 new row: {question}"
    [row] = [line for line in mail.body.splitlines() if line.startswith("- ")]
    assert "INC-3" in row


def test_the_figure_of_a_list_is_its_length(safety_officer, mailoutbox):
    incident("INC-1")
    watch(safety_officer, "List the incidents of the last 7 days", condition="above", limit=2)
    for name in ("INC-2", "INC-3", "INC-4"):
        incident(name)
        settle()
    [mail] = mailoutbox
    assert mail.subject.startswith("The number of rows is above 2") and "rows: 3" in mail.body


def test_a_row_beyond_those_that_the_answer_shows_is_seen(db, buyer, mailoutbox, monkeypatch):
    orders = (
        models.PurchaseOrder(po_number=f"PO-{n:03}", status="approved", amount=1, currency="USD") for n in range(210)
    )
    models.PurchaseOrder.objects.bulk_create(orders)
    alert = watch(buyer, "List the purchase orders")
    models.PurchaseOrder.objects.create(po_number="PO-999", status="approved", amount=1, currency="USD")
    settle()
    assert Notice.objects.get().message["rows"][0]["po_number"] == "PO-999"
    monkeypatch.setattr(observing, "MAX_ROWS", 205)
    checking.check(Alert.objects.get(pk=alert.pk), "")
    assert "205 rows at most" in Alert.objects.get().problem


def test_an_analysis_tells_of_a_well_once_while_it_stays_down(wells, engineer, mailoutbox, monkeypatch):
    watch(engineer, "Which wells are down?")
    for _day in range(2):
        move_clock(monkeypatch, days=1)
        produce("TERN-1", 300)
        produce("TERN-2", 0)
        settle()
    [mail] = mailoutbox
    assert "TERN-2" in mail.body


def test_an_import_and_its_undo_are_both_noticed(wells, engineer, mailoutbox, tmp_path):
    watch(engineer, "Total oil yesterday", condition="above", limit=500)
    watch(engineer, "Total oil yesterday", condition="below", limit=450)
    settle()
    (tmp_path / "day.csv").write_text(f"well,date,oil (Sm3)\nTERN-1,{days_ago(1)},700\n")
    call_command("import_data", "production", tmp_path / "day.csv")
    settle()
    call_command("undo_import", models.Import.objects.get().pk)
    settle()
    assert [mail.subject.split(":")[0] for mail in mailoutbox] == [
        "Oil production is above 500 Sm³",
        "Oil production is below 450 Sm³",
    ]


def test_a_check_waits_until_data_has_stopped_arriving_but_not_for_ever(wells, engineer, monkeypatch):
    watch(engineer, "Total oil yesterday", condition="below", limit=300)
    for oil in (10, 300, 20, 30):
        produce("TERN-1", oil)
        run("check_alerts")
    assert not Notice.objects.exists()
    move_clock(monkeypatch, minutes=6)
    produce("TERN-1", 40)
    run("check_alerts")
    assert "140 Sm³" in Notice.objects.get().message["text"]


def test_the_schedule_makes_a_job_only_when_there_is_something_to_check(wells, engineer):
    watch(engineer, "Total oil yesterday", condition="above", limit=500)
    settle()
    Job.objects.all().delete()
    jobs.sweep()
    assert not Job.objects.filter(kind__endswith="_alerts").exists()
    produce("TERN-1", 1)
    jobs.sweep()
    assert Job.objects.get(kind__endswith="_alerts").kind == "check_alerts"


def test_two_workers_that_see_one_change_leave_one_notice(wells, engineer):
    watch(engineer, "Total oil yesterday", condition="above", limit=500)
    produce("TERN-1", 900)
    for alert in [Alert.objects.get(), Alert.objects.get()]:
        checking.check(alert, data_mark())
    assert Notice.objects.count() == 1


def test_a_disabled_owner_gets_nothing_not_even_what_was_waiting(wells, engineer, mailoutbox):
    watch(engineer, "Oil by well yesterday", condition="above", limit=500)
    produce("TERN-1", 900)
    run("check_alerts", "check_alerts")
    engineer.is_active = False
    engineer.save()
    produce("TERN-2", 900)
    settle()
    assert Notice.objects.count() == 1 and not mailoutbox


def test_a_question_that_no_longer_works_says_so_once_and_goes_on_later(wells, engineer, mailoutbox):
    watch(engineer, "Total oil yesterday", condition="above", limit=500)
    [group] = engineer.groups.all()
    engineer.groups.clear()
    for oil in (900, 950):
        produce("TERN-1", oil)
        settle()
    [mail] = mailoutbox
    assert mail.subject == "This alert no longer works: Total oil yesterday" and "Sm³" not in mail.body
    page = client_of(engineer).get("/alerts").text
    assert "This alert no longer works." in page and "Needs attention" in page
    engineer.groups.add(group)
    produce("TERN-1", 960)
    settle()
    assert "1,060 Sm³" in mailoutbox[1].body and not Alert.objects.get().problem


def test_a_limited_owner_hears_only_of_their_own_field(wells, mailoutbox):
    models.Well.objects.create(name="SKUA-1", field="Skua")
    call_command("limit_group", "Tern team", "--like", "Engineers", "--field", "Tern")
    watch(make_user("tern", "Tern team"), "Oil by well yesterday", condition="above", limit=500)
    produce("SKUA-1", 900)
    produce("TERN-1", 800)
    settle()
    [mail] = mailoutbox
    assert "TERN-1" in mail.body and "SKUA" not in mail.body


def test_an_answer_from_the_documents_is_told_when_it_quotes_something_new(administrator, mailoutbox):
    def store(metres):
        text = f"# Lifting rules\n\nThe exclusion zone around a crane is {metres} metres.\n"
        receive("lifting.md", ContentFile(text.encode()), administrator, replace=True)

    store(12)
    watch(administrator, "What is the exclusion zone around a crane?")
    settle()
    store(15)
    settle()
    [mail] = mailoutbox
    assert "15 metres" in mail.body


def test_an_alert_speaks_its_questions_language(wells, engineer, mailoutbox):
    watch(engineer, "Berapa produksi minyak kemarin?", condition="above", limit=1000)
    produce("TERN-1", 1400)
    settle()
    assert mailoutbox[0].subject.startswith("Produksi minyak di atas 1.000 Sm³")
