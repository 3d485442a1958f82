import io
from datetime import UTC, date, datetime, timedelta
from unittest.mock import patch

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from chat.models import Mailing, Pin
from chat.report import files
from chat.report.contents import build_report
from core import jobs
from core.caller import Caller
from core.models import Job, SiteSettings, User
from domains import models
from tests.admin.pages import act, edit
from tests.pages.conftest import DAY, MARKUP, at, client_of, save_turn
from tests.pages.markup import column, document, text_of, texts

pytestmark = pytest.mark.usefixtures("field")


def report(user, day=DAY):
    return document(client_of(user).get("/report", {"date": day}))


def section(page, title):
    return page.xpath(f"//section[h2='{title}']")[0]


def clock_at(day, hour):
    return patch("django.utils.timezone.now", return_value=datetime(2025, 3, day, hour, tzinfo=UTC))


def test_the_report_gives_yesterdays_figures(engineer):
    with clock_at(21, 7):
        page = report(engineer, "")
    assert texts(page, "tile") == [
        "Oil, yesterday 650.5 Sm³ 50% of Budget",
        "Gas, yesterday 37,575 Sm³",
        "Oil, month to date 24,160 Sm³ 92.85% of Budget",
        "Gas, month to date 713,925 Sm³",
        "NPT 6 hours Month to date: 6 hours",
        "Incidents 1 Month to date: 1",
        "Late orders 3 Open, and past their ETA",
        "Urgent work orders 1 Unfinished, of priority 1",
    ]
    movers = text_of(section(page, "Wells that moved most"))
    assert "Pump trip" in movers
    assert "Flowline leak" not in movers
    assert column(section(page, "Incidents"), "Description") == [MARKUP]
    assert not texts(page, "warning")


def test_each_figure_links_to_its_records(engineer):
    links = [tile.get("href") for tile in report(engineer).find_class("tile")]
    counts = [len(document(client_of(engineer).get(url)).xpath("//tbody/tr")) for url in links]
    assert counts == [2, 2, 39, 39, 1, 1, 3, 1]


def test_a_report_holds_only_what_its_reader_may_see(buyer, outsider):
    page = report(buyer)
    assert [tile.split()[0] for tile in texts(page, "tile")] == ["Late", "Urgent"]
    assert "MERAK" not in text_of(page)
    assert "no records for your account" in text_of(report(outsider))


def test_data_that_has_not_arrived_is_named_and_never_shown_as_zero(engineer):
    assert texts(report(engineer, date(2025, 3, 10)), "warning") == [
        "Production: nothing has arrived for 10 March 2025 from MERAK-2."
    ]
    injector = models.Well.objects.create(name="MERAK-3")
    models.Production.objects.create(well=injector, date=date(2025, 3, 22), water_injection_sm3=900)
    page = report(engineer, date(2025, 3, 22))
    assert "nothing has arrived for 22 March 2025. The last record is of 20 March 2025." in texts(page, "warning")[0]
    assert [tile for tile in texts(page, "tile") if tile.startswith("Oil")] == [
        "Oil, month to date 24,160 Sm³ 92.85% of Budget"
    ]


def test_the_days_deferments_are_those_of_the_production_day(engineer):
    site = SiteSettings.current()
    site.production_day_start = 15
    site.save()
    assert "No deferment is recorded" in text_of(section(report(engineer), "Wells that moved most"))


def test_a_plan_for_one_well_does_not_shrink_the_chart_of_all(engineer):
    models.Target.objects.update(field="", well=models.Well.objects.get(name="MERAK-1"))
    oil = build_report(Caller(engineer), DAY).sections[0].parts[0].result.table
    assert (oil.chart.y, oil.rows[-1]["oil"]) == (["oil"], 650.5)


def test_a_pinned_chart_that_is_not_of_its_tables_columns_is_listed_in_the_file(engineer):
    turn = save_turn(engineer, "How many outages were there in March 2025?")
    client_of(engineer).post(f"/turns/{turn.pk}/pin", {"pinned": "true"})
    assert "Flowline leak" in files.as_html(build_report(Caller(engineer), DAY))


def test_a_sensors_spike_is_reported(engineer):
    tag = models.Signal.objects.create(name="PT-9", unit="bar")
    models.Reading.objects.bulk_create(
        models.Reading(signal=tag, ts_utc=at(20, 0) + timedelta(minutes=n), value=90 if n == 300 else 50 + n % 7 / 10)
        for n in range(600)
    )
    assert column(section(report(engineer), "Sensor anomalies"), "Start") == ["20 Mar 2025 05:00"]


@pytest.mark.parametrize("day", ["2025-02-30", "9999-12-31", "0001-01-01"])
def test_an_impossible_day_is_refused(engineer, day):
    assert client_of(engineer).get("/report", {"date": day}).status_code == 400


def test_a_pinned_question_is_asked_afresh_for_its_user_only(engineer, administrator):
    turn, client = save_turn(engineer, "How much oil did MERAK-1 produce yesterday?"), client_of(engineer)
    for _twice in range(2):
        client.post(f"/turns/{turn.pk}/pin", {"pinned": "true"})
    for day, volume in ((DAY, "400 Sm³"), (date(2025, 3, 19), "1,000 Sm³")):
        [answer] = texts(report(engineer, day), "answer-text")
        assert volume in answer
    assert not texts(report(administrator), "pinned")

    unpin = f"/report/pins/{Pin.objects.get().pk}/delete"
    client_of(administrator).post(unpin)
    assert Pin.objects.exists()
    client.post(unpin)
    assert not Pin.objects.exists()


def test_the_command_writes_a_page_that_stands_alone_and_a_workbook(tmp_path, buyer):
    call_command("report", "daily", "--date", "2025-03-20", "--output", tmp_path / "all.html")
    page = (tmp_path / "all.html").read_text()
    assert "650.5 Sm³" in page
    assert "&lt;img" in page
    assert "<script" not in page

    models.PurchaseOrder.objects.update(status="approved")
    call_command("report", "daily", "--date", "2025-03-20", "--user", "buyer", "--output", tmp_path / "own.xlsx")
    book = openpyxl.load_workbook(tmp_path / "own.xlsx")
    assert [row[:2] for row in book["Summary"].values][1:3] == [
        ("Late orders today", 230),
        ("Urgent work orders today", 1),
    ]
    assert book.worksheets[1].max_row == 1 + 230

    with pytest.raises(CommandError, match="not a date such as"):
        call_command("report", "daily", "--date", "20/3")


def run_the_schedule(day, hour):
    with clock_at(day, hour):
        jobs.run_now("queue_reports")
    while jobs.run_next():
        pass


def test_the_report_is_mailed_once_each_morning_with_each_users_rights(engineer, buyer, safety_officer, mailoutbox):
    for user in (engineer, buyer, safety_officer):
        client_of(user).post(
            "/report/mailing", {"wanted": "1"}, headers={"Accept-Language": "id" if user == engineer else "en"}
        )
    safety_officer.is_active = False
    safety_officer.save()

    run_the_schedule(21, 5)
    assert not mailoutbox
    run_the_schedule(21, 6)
    run_the_schedule(21, 7)
    mails = {mail.to[0]: mail for mail in mailoutbox}
    assert len(mailoutbox) == 2
    assert "650,5 Sm³" in mails[engineer.email].body
    assert mails[buyer.email].subject == "Morning report for 20 March 2025"
    assert "Late orders today: 3 (Open, and past their ETA)\n" in mails[buyer.email].body
    assert "MERAK" not in mails[buyer.email].alternatives[0].content
    assert "Summary" in openpyxl.load_workbook(io.BytesIO(mails[buyer.email].attachments[0].content))

    client_of(buyer).post("/report/mailing")
    run_the_schedule(22, 6)
    assert [mail.to for mail in mailoutbox[2:]] == [[engineer.email]]


@pytest.mark.parametrize("how", ["action", "form"])
def test_disabling_a_user_stops_even_the_mail_that_is_queued(administrator, engineer, buyer, mailoutbox, how):
    for user in (engineer, buyer):
        client_of(user).post("/report/mailing", {"wanted": "1"})
    with clock_at(21, 6):
        jobs.run_now("queue_reports")
    assert Job.objects.filter(kind="mail_report", state=Job.State.QUEUED).count() == 2

    root = client_of(administrator)
    if how == "action":
        act(root, User, "disable_selected", [engineer])
    else:
        edit(root, engineer, is_active=False)
    run_the_schedule(21, 7)
    run_the_schedule(22, 6)
    assert [mail.to for mail in mailoutbox] == [[buyer.email]] * 2

    edit(root, engineer, is_active="on")
    run_the_schedule(23, 6)
    assert [engineer.email] in [mail.to for mail in mailoutbox]


def test_a_user_disabled_while_their_report_is_built_gets_no_mail(engineer, mailoutbox, monkeypatch):
    def disabling(report):
        User.objects.filter(pk=engineer.pk).update(is_active=False)
        return b""

    monkeypatch.setattr(files, "as_workbook", disabling)
    client_of(engineer).post("/report/mailing", {"wanted": "1"})
    run_the_schedule(21, 6)
    assert Job.objects.get(kind="mail_report").state == Job.State.DONE
    assert not mailoutbox


def test_without_a_mail_server_the_page_says_so(engineer, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    assert "no mail server" in text_of(section(report(engineer), "Daily mail"))
    assert client_of(engineer).post("/report/mailing", {"wanted": "1"}).status_code == 400
    assert not Mailing.objects.exists()
