"""The period grammar. Now is Thursday 20 November 2025, 23:00 UTC."""

from datetime import UTC, date, datetime, timedelta

import pytest

from core.models import SiteSettings
from tests.asking.talking import NOW, converse, query_for

pytestmark = pytest.mark.usefixtures("company")

DAYS = [  # English, Indonesian, first day, last day
    ("today", "hari ini", "2025-11-20", "2025-11-20"),
    ("yesterday", "kemarin", "2025-11-19", "2025-11-19"),
    ("the day before yesterday", "kemarin lusa", "2025-11-18", "2025-11-18"),
    ("3 days ago", "3 hari yang lalu", "2025-11-17", "2025-11-17"),
    ("last Monday", "Senin lalu", "2025-11-17", "2025-11-17"),
    ("this week", "minggu ini", "2025-11-17", "2025-11-23"),
    ("last week", "pekan lalu", "2025-11-10", "2025-11-16"),
    ("this month", "bulan ini", "2025-11-01", "2025-11-30"),
    ("last month", "bulan kemarin", "2025-10-01", "2025-10-31"),
    ("last quarter", "kuartal lalu", "2025-07-01", "2025-09-30"),
    ("last year", "tahun lalu", "2024-01-01", "2024-12-31"),
    ("in the last 10 days", "10 hari terakhir", "2025-11-11", "2025-11-20"),
    ("over the past two weeks", "dua minggu terakhir", "2025-11-07", "2025-11-20"),
    ("in March", "bulan Maret", "2025-03-01", "2025-03-31"),
    ("in December", "bulan Desember", "2024-12-01", "2024-12-31"),
    ("in February 2024", "Februari 2024", "2024-02-01", "2024-02-29"),
    ("in Q2", "triwulan II", "2025-04-01", "2025-06-30"),
    ("in the first half of 2025", "semester pertama 2025", "2025-01-01", "2025-06-30"),
    ("in 2023", "tahun 2023", "2023-01-01", "2023-12-31"),
    ("on August 17th", "tgl 17 Agustus", "2025-08-17", "2025-08-17"),
    ("on 21 November", "tanggal 21 November", "2024-11-21", "2024-11-21"),
    ("on 2025-04-09", "pada 2025-04-09", "2025-04-09", "2025-04-09"),
    ("on 04/06/2025", "pada 04/06/2025", "2025-06-04", "2025-06-04"),
    ("for 8–14 May", "8-14 Mei", "2025-05-08", "2025-05-14"),
    ("from 28 June to 2 July", "dari 28 Juni s/d 2 Juli", "2025-06-28", "2025-07-02"),
    ("between March and May", "antara Maret dan Mei", "2025-03-01", "2025-05-31"),
    ("from 20 Dec to 5 Jan", "20 Des sampai 5 Jan", "2024-12-20", "2025-01-05"),
    ("from November 2024 through March", "dari November 2024 sampai Maret", "2024-11-01", "2025-03-31"),
]


def days_of(question, user):
    period = query_for(question, user).period
    return str(period.first_day), str(period.last_day)


@pytest.mark.parametrize(("english", "indonesian", "first", "last"), DAYS)
def test_both_languages_name_the_same_days(engineer, english, indonesian, first, last):
    assert days_of(f"oil volume of B07 {english}", engineer) == (first, last)
    assert days_of(f"volume minyak B07 {indonesian}", engineer) == (first, last)


@pytest.mark.parametrize(
    ("words", "edge", "day"),
    [
        ("since 6 October", "first_day", date(2025, 10, 6)),
        ("sejak 6 Oktober", "first_day", date(2025, 10, 6)),
        ("after 6 October", "first_day", date(2025, 10, 7)),
        ("setelah 6 Oktober", "first_day", date(2025, 10, 7)),
        ("before June", "last_day", date(2025, 5, 31)),
        ("sebelum Juni", "last_day", date(2025, 5, 31)),
        ("YTD", "first_day", date(2025, 1, 1)),
    ],
)
def test_an_open_range_has_its_edge_on_the_right_day(engineer, words, edge, day):
    assert getattr(query_for(f"gas B07 {words}", engineer).period, edge) == day


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("NPT events in the last 6 hours", NOW - timedelta(hours=6), NOW),
        ("kejadian NPT 6 jam terakhir", NOW - timedelta(hours=6), NOW),
        (
            "NPT events on 2 Oct from 05:00 to 07:30",
            datetime(2025, 10, 2, 5, tzinfo=UTC),
            datetime(2025, 10, 2, 7, 31, tzinfo=UTC),
        ),
        (
            "kejadian NPT 2 Okt pukul 12.00-14.30 WIB",
            datetime(2025, 10, 2, 5, tzinfo=UTC),
            datetime(2025, 10, 2, 7, 31, tzinfo=UTC),
        ),
    ],
)
def test_clock_times_and_zones_apply(engineer, question, start, end):
    period = query_for(question, engineer).period
    assert period.start == start
    assert timedelta(0) <= period.end - end <= timedelta(seconds=1)


@pytest.mark.parametrize("question", ["oil D02 October", "minyak D02 Oktober", "oil WELL_A12 Oct", "oil K-11 October"])
def test_a_wells_number_before_a_month_is_not_a_day(engineer, question):
    assert days_of(question, engineer) == ("2025-10-01", "2025-10-31")


def test_a_date_that_lies_ahead_is_the_nearest_one(engineer):
    assert days_of("purchase orders with an ETA in December", engineer) == ("2025-12-01", "2025-12-31")


def test_a_site_may_put_the_month_first(engineer):
    site = SiteSettings.current()
    site.day_first = False
    site.save()
    assert "6 April 2025" in converse(engineer, "oil volume of B07 on 04/06/2025")["answer"]


@pytest.mark.parametrize("words", ["on 31 April", "on 29 February 2025", "on 2025-13-01", "tanggal 31 Juni"])
def test_a_day_that_does_not_exist_is_asked_back(engineer, words):
    assert converse(engineer, f"gas B07 {words}")["outcome"] == "clarify"


@pytest.mark.parametrize(
    ("question", "days", "shown"),
    [
        ("volume minyak B07 kemarin", ("2025-12-31", "2025-12-31"), "31 Desember 2025"),
        ("volume minyak B07 bulan lalu", ("2025-12-01", "2025-12-31"), "Desember 2025"),
        ("oil volume of B07 last month", ("2025-12-01", "2025-12-31"), "December 2025"),
        ("oil volume of B07 last year", ("2025-01-01", "2025-12-31"), "2025"),
    ],
)
def test_just_after_new_year_in_jakarta_the_days_are_the_local_ones(engineer, settings, question, days, shown):
    settings.TIME_ZONE = "Asia/Jakarta"
    now = datetime(2025, 12, 31, 17, 30, tzinfo=UTC)  # 00:30 on 1 January there
    period = query_for(question, engineer, now).period
    assert (str(period.first_day), str(period.last_day)) == days
    assert period.start.utcoffset() == timedelta(hours=7)
    assert shown in converse(engineer, question, now=now)["answer"]


@pytest.mark.parametrize("words", ["since first prod", "from first production", "sejak first prod"])
def test_since_first_production_is_the_whole_record(engineer, words):
    assert query_for(f"B07 water {words}", engineer) == query_for("B07 water all time", engineer)


def test_a_range_that_ends_before_it_starts_is_asked_about(engineer):
    assert converse(engineer, "oil production from June 2025 through March 2024")["outcome"] == "clarify"
