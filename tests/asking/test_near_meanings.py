"""Everyday words with a second meaning close by, which would give another question's figure."""

from datetime import UTC, date, datetime, timedelta

import pytest

from core import generations
from domains.models import (
    RECORDS,
    Asset,
    DrillingEvent,
    Incident,
    Production,
    PurchaseOrder,
    Reading,
    Signal,
    Well,
    WorkOrder,
)
from tests.asking.company import oil
from tests.asking.talking import converse, figure_of, orders_in, rolled_back, table_of


def more_records():
    for n, name in enumerate(["P-201", "P-202B", "K-400", "G-15"], 1):
        days = {"created_date": date(2025, 6, n), "due_date": date(2025, 6, 20), "completed_date": date(2025, 5 + n, 9)}
        asset = Asset.objects.create(name=name)
        WorkOrder.objects.create(
            wo_id=f"WO-60{n}", asset=asset, status="closed", downtime_hours=2**n, currency="USD", **days
        )
    WorkOrder.objects.create(wo_id="WO-605", status="cancelled", due_date=date(2025, 6, 1), currency="USD")
    PurchaseOrder.objects.filter(po_number="PO-7001").update(delivered_date=date(2025, 9, 25))
    for month, volume in ((2, 1), (5, 2), (10, None)):
        Incident.objects.create(
            incident_id=f"INC-{month}",
            event_time=datetime(2025, month, 4, tzinfo=UTC),
            category="Spill" if volume else "Fire",
            spill_volume_sm3=volume,
        )
    well, day = Well.objects.get(name="WELL_D02"), datetime(2025, 11, 19, tzinfo=UTC)
    Production.objects.filter(well=well, date=day.date()).update(wellhead_pressure_bar=50)
    tag = Signal.objects.create(name="D02_WHP", well=well, long_name="D02 wellhead pressure", unit="bar")
    Reading.objects.bulk_create(Reading(signal=tag, ts_utc=day + timedelta(hours=n), value=47 + n) for n in range(6))
    for n, depth in enumerate([100, 400, 480]):
        start = datetime(2025, 8, 1 + n, 6, tzinfo=UTC)
        times = {"start_time": start, "end_time": start + timedelta(hours=10)}
        DrillingEvent.objects.create(well=well, event_type="Drilling", depth_m=depth, cost_usd=5_000, **times)
    generations.bump(RECORDS)


@pytest.fixture(scope="module", autouse=True)
def records(company, django_db_blocker):
    with rolled_back(django_db_blocker, more_records):
        yield


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("final NPT hours on A12", 2 + 4),
        ("final oil figure of A12 for March", oil("WELL_A12", 3)),
        ("biaya pengeboran D02 yang sudah dikeluarkan berapa", 15_000),
        ("how many work orders are not done", 3),
        ("how many work orders were raised in June and completed in July", 1),
        ("oil of A12 in the first two months of 2025", oil("WELL_A12", 1) + oil("WELL_A12", 2)),
        ("minyak A12 2 bulan pertama tahun ini", oil("WELL_A12", 1) + oil("WELL_A12", 2)),
        ("highest wellhead pressure of D02 yesterday", 52),
        ("downtime of the pumps", 2 + 4),
        ("downtime genset tahun ini", 16),
        ("how many pumps had work orders in June", 2),
        ("oil of A12 this month up to 5 November", 5 * 111),
        ("how many POs did Delta Valves deliver from 20 to 30 September", 1),
        ("biaya NPT per jam", (900 + 1_800 + 2_700) / (2 + 4 + 6)),
        ("cost per NPT hour", (900 + 1_800 + 2_700) / (2 + 4 + 6)),
        ("how many oil spills this year", 2),
        ("how much water did A12 pump on 3 March", 206),
    ],
)
def test_the_figure_is_the_one_asked_for(administrator, question, figure):
    assert figure_of(converse(administrator, question)) == figure


@pytest.mark.parametrize(
    ("question", "orders"),
    [
        ("list the POs that have not been delivered", {2, 3, 6, 7}),
        ("list the POs with status not delivered", {2, 3, 5, 6, 7}),
        ("daftar PO yang masih telat kirim", {2, 6}),
        ("daftar PO yang telat kirim", {1}),
        ("list the POs not delivered on time", {1}),
    ],
)
def test_these_orders_are_meant(administrator, question, orders):
    assert orders_in(converse(administrator, question)) == orders


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("is PO-7002 approved or cancelled?", "PO-7002 (vendor Delta Valves, status approved"),
        ("is A12 in Cendana?", "No. WELL_A12 (field Kenari"),
        ("which field is D02 in", "WELL_D02 (field Cendana"),
        ("is A12 oil up or down on last month", "Per day, oil production of WELL_A12 rose by 1 Sm³"),
        ("how many months had no spill from February to June", "3 of 5 months"),
        ("at the current rate, where does November oil land?", "For November 2025, the oil of all wells is estimated"),
        ("average metres drilled per day on D02", "160 m a day"),
        ("best drilling day on D02", "The most in one day (WELL_D02) was 300 m, on 2 August 2025"),
        ("oil of A12 this month last year", "There is no data on oil production of WELL_A12 in November 2024"),
        ("any stuck pipe during drilling?", "There was 1 drilling event with cause Stuck Pipe"),
    ],
)
def test_the_answer_opens_so(administrator, question, opening):
    assert converse(administrator, question)["answer"].startswith(opening)


@pytest.mark.parametrize(
    "question",
    ["oil of A12 in the first and second quarters of 2025", "minyak A12 kuartal pertama dan kedua 2025"],
)
def test_two_quarters_may_share_their_noun(administrator, question):
    quarters = [sum(oil("WELL_A12", month) for month in months) for months in ((1, 2, 3), (4, 5, 6))]
    assert [row["oil"] for row in table_of(converse(administrator, question))["rows"]] == quarters


def test_how_long_above_a_value_gives_the_intervals(administrator):
    assert "1 time" in converse(administrator, "how long was D02_WHP above 49.5 yesterday")["answer"]


@pytest.mark.parametrize(
    "question",
    [
        "how many work orders were open at the end of September",
        "open POs as of 31 October",
        "backlog trend",
        "berapa hari tanpa insiden bulan Mei",
        "oil of A12 in January vs now",
        "which day of the week has the most incidents",
        "wells older than 20 years",
        "how long does it take to approve a PO",
        "NPT hours of the last 2 wells",
        "how many hours did K-400 run in June",
        "how many pumps do we have",
    ],
)
def test_what_the_records_cannot_tell_is_not_answered(administrator, question):
    assert converse(administrator, question)["outcome"] in ("clarify", "declined")
