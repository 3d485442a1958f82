"""Well tests, decline, the outlook, IP30, workovers' gains and the production day, as people ask for them."""

from datetime import UTC, date, datetime
from statistics import fmean

import pytest

from core.access import operator
from core.caller import Caller
from core.models import SiteSettings, User
from core.refusals import Forbidden
from domains.analyses.performance.decline import DeclineParams, production_decline
from domains.models import Production, Reading, Signal, Target, Well, WellTest
from domains.query import Query, records, run
from domains.query.engine import records_behind
from tests.analyses.performers import LAST_DAY, NOW, days, declining, hours_on, store
from tests.asking.talking import converse, figure_of, rolled_back, table_of

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("performers")]


@pytest.fixture(scope="module")
def performers(django_db_setup, django_db_blocker):
    with rolled_back(django_db_blocker, store):
        yield


def ask(*turns, now=NOW):
    return converse(operator(), *turns, now=now)


def rows_of(*turns, now=NOW):
    return table_of(ask(*turns, now=now))["rows"]


def linked(table, model):
    return records_behind(table["admin_url"].partition("?rows=")[2], operator(), model)


def made(first, last=LAST_DAY):
    return sum(declining(day) * hours_on(day) / 24 for day in days(first, last))


@pytest.mark.parametrize(
    "question",
    ["TRM-01 seems weaker to me. What is its decline rate?", "TRM-01 decline", "berapa laju penurunan Trembesi"],
)
def test_decline_is_fitted_to_twelve_months_of_the_rate_while_flowing(question):
    reply = ask(question)
    table = table_of(reply)
    assert table["summary"]["decline"] == 20 and "20%" in reply["answer"]
    assert "estimated" in reply["answer"] or "diperkirakan" in reply["answer"]
    assert table["chart"]["is_a_fit"] and len(table["chart"]["points"]) == linked(table, Production).count() == 365
    assert table["chart"]["points"][-1] == {"date": "2025-11-20", "oil": 100, "fit": pytest.approx(100)}


def test_decline_is_fitted_to_months_where_days_are_not_recorded():
    well = Well.objects.create(name="OLD-01")
    for month in range(1, 10):
        day, hours = date(2020, month, 1), 240 + 24 * month
        volume = 50 * 0.7 ** ((day - date(2020, 1, 1)).days / 365.25) * hours / 24
        Production.objects.create(well=well, date=day, grain="month", gas_sm3=volume, hours_on=hours)
    assert (
        table_of(ask("decline rate of OLD-01"))["summary"] | {"decline": 30, "product": "gas"}
        == (table_of(ask("gas decline rate of OLD-01"))["summary"])
    )


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("decline rate of SGN-03", "too short"),
        ("decline rate of WRU-04", "too noisy"),
        ("production outlook for WRU-04", "too noisy"),
        ("how much will SGN-03 produce next year", "too short"),
        ("IP30 of TRM-01", "began before"),
        ("IP90 of SGN-03", "only 49 days"),
        ("did the workover on TRM-01 help", "No workover"),
        ("required rate for Waru", "No plan"),
    ],
)
def test_what_the_history_cannot_give_is_declined_with_the_reason(question, reason):
    reply = ask(question)
    assert reply["outcome"] == "declined" and reason in reply["answer"]


def test_wells_are_ranked_by_decline_and_the_unfit_are_named():
    reply = ask("which well is declining fastest")
    assert [row["well_id"] for row in table_of(reply)["rows"]] == ["TRM-01", "SGN-02"]
    assert "SGN-03, WRU-04 and WRU-05" in reply["answer"]


@pytest.mark.parametrize(
    "question", ["will Trembesi hit the target this month", "proyeksi produksi Trembesi akhir bulan"]
)
def test_a_months_outlook_is_the_actual_and_the_days_left_at_the_recent_average(question):
    actual, rate = made(date(2025, 11, 1)), fmean(map(declining, days()[-30:]))
    (row,) = rows_of(question)
    assert (row["days_left"], row["target"]) == (10, 3300)
    assert row["estimate"] == pytest.approx(actual + 10 * rate)
    assert row["required"] == pytest.approx((3300 - actual) / 10)


def test_more_than_three_months_follow_the_decline():
    (row,) = rows_of("how much will TRM-01 produce next year")
    assert row["estimate"] == pytest.approx(sum(map(declining, days(date(2026, 1, 1), date(2026, 12, 31)))), rel=1e-4)
    assert row["target"] is None


@pytest.mark.parametrize(
    "turns",
    [["what rate do we need to hit the annual target in Trembesi"], ["required rate Trembesi", "and this year?"]],
)
def test_the_required_rate_is_what_is_left_of_the_target_over_the_days_left(turns):
    (row,) = rows_of(*turns)
    assert row["required"] == pytest.approx((12 * 3300 - made(date(2025, 1, 1))) / 41)


def test_an_outlook_sets_a_plan_only_against_its_own_wells_and_whole_period():
    reply = ask("production outlook")
    assert table_of(reply)["rows"][0]["actual"] == pytest.approx(made(date(2025, 11, 1)) + 20 * 70 + 19 * 30)
    assert "no target is left out" in reply["answer"]
    assert rows_of("outlook for SGN-02 production")[0]["target"] is None
    Target.objects.filter(date=date(2025, 12, 1)).delete()
    assert rows_of("year-end outlook for Trembesi")[0]["target"] is None


def test_old_figures_give_no_outlook():
    assert "too long ago" in ask("production outlook", now=datetime(2026, 6, 1, tzinfo=UTC))["answer"]


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("did the workover on SGN-02 help", 63),
        ("did the workover help, oil rate SGN-02 vs TRM-01", 63),
    ],
)
def test_a_workovers_gain_leaves_its_own_days_out(question, count):
    table = table_of(ask(question))
    assert [(row["before"], row["after"], row["change"]) for row in table["rows"]] == [(40, 70, 30)]
    assert linked(table, Production).count() == count and table["chart"]["marks"][0]["start"] == "2025-06-10"


@pytest.mark.parametrize(("question", "rate"), [("IP30 of SGN-03", 60), ("berapa IP40 SGN-03", 52.5)])
def test_initial_production_skips_days_with_none(question, rate):
    assert rows_of(question)[0]["rate"] == rate


def test_the_latest_test_is_the_latest_that_was_not_rejected():
    reply = ask("when was TRM-01 last tested")
    assert "5 September 2025" in reply["answer"] and "120 Sm³/d" in reply["answer"]
    assert "rejected are left out: TRM-01 (15 November 2025)" in reply["answer"]
    assert [(row["well_id"], row["oil"]) for row in rows_of("uji sumur terakhir")] == [("SGN-02", 80), ("TRM-01", 120)]


def test_rejected_tests_count_only_when_asked_for():
    reply = ask("how many well tests in November")
    assert figure_of(reply) == 1 and "1 rejected test is left out" in reply["answer"]
    rejected = table_of(ask("list the rejected well tests"))
    assert [row["oil"] for row in rejected["rows"]] == [10] and linked(rejected, WellTest).count() == 1
    assert figure_of(ask("how many well tests in November, including rejected")) == 2
    assert figure_of(ask("average tested oil rate of SGN-02")) == 77.5


def test_a_test_is_never_production():
    assert figure_of(ask("oil of SGN-02 on 10 November")) == 70


@pytest.mark.parametrize(
    ("question", "wells"),
    [
        ("which wells have not been tested", ["SGN-03", "WRU-04", "TRM-01"]),
        ("wells not tested in 90 days", ["SGN-03", "WRU-04"]),
        ("sumur Sengon yang belum dites lebih dari 1 minggu", ["SGN-03", "SGN-02"]),
        ("wells not tested in September", ["SGN-02", "WRU-04"]),
    ],
)
def test_wells_not_tested_are_producers_with_no_accepted_test(question, wells):
    assert [row["well_id"] for row in rows_of(question)] == wells


def test_a_test_is_set_against_the_allocated_rate_while_flowing():
    rows = {row["well_id"]: row for row in rows_of("well tests vs allocation")}
    assert (rows["SGN-02"]["tested"], rows["SGN-02"]["allocated"], rows["SGN-02"]["difference"]) == (80, 70, -12.5)
    assert rows["TRM-01"]["allocated"] == pytest.approx(declining(date(2025, 9, 5)))
    (row,) = rows_of("last test of TRM-01 vs allocation yesterday")
    assert (row["tested"], row["allocated"]) == (120, 100)


def test_efficiency_is_ranked_by_field():
    september = made(date(2025, 9, 1), date(2025, 9, 30))
    worst = rows_of("which field has the lowest production efficiency in September")[0]
    assert (worst["field"], worst["efficiency"]) == ("Trembesi", pytest.approx(100 * september / (september + 57)))


def test_cgr_is_condensate_over_gas():
    well = Well.objects.create(name="GAS-01")
    volumes = {"condensate_sm3": 30 / 6.2898, "gas_sm3": 2e6 / 35.3147, "condensate_unit": "bbl", "gas_unit": "MMSCF"}
    Production.objects.create(well=well, date=LAST_DAY, **volumes)
    assert "15 bbl/MMSCF" in ask("CGR of GAS-01")["answer"]


def test_oil_on_days_with_deferments_is_oil_produced():
    on_them = made(date(2025, 9, 5), date(2025, 9, 6))
    assert figure_of(ask("TRM-01 oil on days with deferments")) == pytest.approx(on_them)
    others = figure_of(ask("minyak TRM-01 pada hari tanpa LPO di September"))
    assert others == pytest.approx(made(date(2025, 9, 1), date(2025, 9, 30)) - on_them)


def test_a_well_that_was_off_throughout_has_the_cause_of_its_last_deferment():
    Production.objects.filter(well__name="TRM-01", date__gte=date(2025, 10, 1)).update(hours_on=0)
    reply = ask("which well had the most downtime in October", "what was the reason for it?")
    assert "Flooding" in reply["answer"] and "6 September" in reply["answer"]


def test_wells_side_by_side_have_a_decline_each_and_days_may_be_given():
    assert [row["well_id"] for row in rows_of("decline rate TRM-01 vs SGN-02")] == ["TRM-01", "SGN-02"]
    assert linked(table_of(ask("SGN-02 10 days before and after the workover")), Production).count() == 23


def test_the_tools_keep_to_the_gate():
    with pytest.raises(Forbidden):
        production_decline(DeclineParams(), Caller(User.objects.create(username="visitor"), NOW))


class TestAProductionDayFromSix:
    @pytest.fixture(autouse=True)
    def _from_six(self, db):
        SiteSettings.objects.update_or_create(pk=1, defaults={"production_day_start": 6})

    def test_yesterday_is_the_last_whole_production_day(self):
        assert "19 November" in ask("oil yesterday")["answer"]  # at 03:00 on the 21st
        assert "20 November" in ask("oil yesterday", now=NOW.replace(hour=6))["answer"]

    def test_a_deferment_belongs_to_the_day_that_was_running(self):
        reply = ask("deferred oil on 5 September")
        assert figure_of(reply) == 27 and "06:00" in reply["answer"]
        assert [row["oil"] for row in rows_of("deferred oil by day from 4 to 5 September")] == [30, 27]
        assert figure_of(ask("deferred oil on 5 September between 01:00 and 03:00")) == 30

    def test_readings_take_its_days_only_beside_production(self):
        signal = Signal.objects.create(name="TRM01_WHP")
        Reading.objects.create(signal=signal, ts_utc=datetime(2025, 9, 7, 2, tzinfo=UTC), value=1)
        caller, day = Caller(operator(), NOW), {"start": "2025-09-06", "end": "2025-09-07"}
        of_output = {"subject": "production", "measures": [{"name": "oil"}], "group_by": ["day"], "period": day}
        beside = Query(subject="readings", filters=[{"field": "ts_utc", "among": of_output}])
        assert (run(Query(subject="readings", period=day), caller).matched, records(beside, caller).count()) == (0, 1)
