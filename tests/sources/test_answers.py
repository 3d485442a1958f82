"""What queries and questions say of sources."""

import json
from datetime import UTC, datetime

import pytest

from core import jobs
from core.access import operator
from core.caller import Caller
from core.refusals import NotRecorded, UnknownName
from core.steady import steady
from domains.models import Difference, Production, Source, Target, Well
from domains.sources import ranks
from domains.sources.choosing import choose
from mcp_router.registry import tools
from tests.asking.talking import converse
from tests.own import tables
from tests.own.changes import alter
from tests.pages.conftest import client_of
from tests.sources.conftest import by_hand, limited_user, oil

NOW = datetime(2025, 6, 10, 9, tzinfo=UTC)
OIL = {"measures": [{"name": "oil"}]}


def call(tool, user=None, **params):
    return tools()[tool].call(params, Caller(user or operator(), NOW))


def test_a_result_says_by_how_much_another_source_differs_in_its_own_unit(disputed):
    table = call("query_production", measures=[{"name": "oil", "unit": "Mbbl"}])
    assert table["rows"] == [{"oil": 1.05}]
    assert table["notes"] == [
        "Finance differs on 2 of the rows used: with its figures, oil production would be 1.02 Mbbl, "
        "which is 0.03 Mbbl less."
    ]
    for query in ({}, OIL | {"group_by": ["day"]}):
        [told] = call("query_production", **query)["summary"]["differences"]
        assert told["figures"] == [{"column": "oil", "value": 1020, "difference": -30, "unit": "bbl"}]
    other_well, best_day = [{"field": "well_id", "values": ["K-2"]}], {"by": "oil", "descending": True}
    for query in (OIL | {"filters": other_well}, {"measures": [{"name": "gas"}]}, {"order": best_day, "limit": 1}):
        assert "differences" not in call("query_production", **query)["summary"]
    choose([Difference.objects.get(day__day=2)], None, "Metered", operator(), "")
    assert "(1 settled by staff)" in call("query_production", **OIL)["notes"][0]


def test_a_source_has_only_its_own_rows_and_values(disputed):
    table = call("query_production", source="finance", group_by=["well_id"], **OIL)
    assert [row["oil"] for row in table["rows"]] == [570, 50]
    assert "Finance gave 4 of the 5 rows" in table["notes"][1]
    ranks.move(Source.called("Finance"), 1)
    over = [{"field": "oil", "op": "gt", "values": [195]}]
    assert [row["oil"] for row in call("query_production", source="Operations", filters=over)["rows"]] == [
        200,
        300,
        400,
    ]
    with pytest.raises(NotRecorded, match="Finance gave no gas"):
        call("query_production", source="Finance", measures=[{"name": "gas"}])
    with pytest.raises(NotRecorded, match="Finance did not give the production row"):
        call("query_production", source="Finance", period={"start": "2025-05-04"}, **OIL)
    with pytest.raises(UnknownName, match="The sources are Finance and Operations"):
        call("query_production", source="Audit")


def test_an_edit_from_before_the_second_source_is_no_sources_figure(load):
    load("production", oil(205, 210))
    by_hand(Production.objects.get(date__day=1), oil_sm3=0)
    load("production", oil(None, 190), source="Finance")
    assert call("query_production", **OIL)["rows"] == [{"oil": 210}]
    assert call("query_production", source="Operations", **OIL)["rows"] == [{"oil": 415}]


def test_a_flat_route_says_that_a_source_differs(load, disputed, administrator):
    def notes(user, **params):
        response = client_of(user).get("/api/production", {"start": "2025-05-01", **params})
        assert response.json()
        return json.loads(response.get("Sumur-Notes", "[]"))

    assert notes(administrator) == ["Finance differs on 2 of the rows that match, in oil."]
    assert notes(administrator, well="K-2") == []
    assert notes(limited_user("partner", "--field", "Merak")) == ["This covers only your fields: Merak."]
    head = "po_number,vendor,amount,currency,status\n"
    load("purchase_orders", f"{head}P-1,Rimba,100,USD,open\nP-2,Rimba,5,EUR,open\n")
    load("purchase_orders", f"{head}P-1,Rimba,120,USD,open\n", source="Finance")
    assert call("get_po_top_amount", currency="USD")["notes"] == [
        "Finance differs on 1 of the rows that match, in value."
    ]
    assert "notes" not in call("get_po_vendor_summary", currency="EUR", status="open")


def test_words_dates_links_and_money_are_compared_and_queried(load):
    head = "po_number,vendor,order_date,amount,currency,status,description\n"
    load("purchase_orders", f"{head}P-1,Rimba,2025-05-01,100,USD,open,Valve\nP-2,Rimba,2025-05-02,70,USD,open,Pipe\n")
    theirs = f"{head}P-1,Sawah,2025-05-03,120.50,USD,closed,Gate VALVE\nP-2,Rimba,2025-05-02,70,USD,OPEN,Pipe\n"
    load("purchase_orders", theirs, source="Finance")
    table = call("compare_sources")
    assert {row["compared"]: (row["one"], row["other"]) for row in table["rows"]} == {
        "vendor": ("Rimba", "Sawah"),
        "order date": ("2025-05-01", "2025-05-03"),
        "value": (100, 120.5),
        "status": ("open", "closed"),
        "description": ("Valve", "Gate VALVE"),
    }
    gate = [{"field": "description", "op": "contains", "values": ["gate valve"]}]
    [row] = call("query_purchase_orders", source="Finance", filters=gate)["rows"]
    assert (row["vendor"], row["order_date"], row["amount"]) == ("Sawah", "2025-05-03", 120.5)
    counted = call(
        "query_purchase_orders", measures=[{"name": "count"}], filters=[{"field": "status", "values": ["open"]}]
    )
    assert counted["summary"]["differences"][0]["figures"][0]["value"] == 1


def test_a_months_figure_is_compared_with_the_total_of_its_days(load):
    load("production", oil(*[10] * 31))
    load("production", "date,well,oil (m3)\n2025-05,K-1,47.696", source="Finance")
    table = call("compare_sources", period={"start": "2025-05-01", "end": "2025-06-01"})
    assert round(table["summary"]["totals"][0]["difference"]) == -10
    assert "no rows in common" in table["headline"]


@pytest.mark.parametrize(("daily", "monthly"), [("Operations", "Finance"), ("Finance", "Operations")])
def test_an_answer_from_days_says_that_another_sources_month_differs(load, daily, monthly):
    for well in ("K-1", "K-2"):
        load("production", oil(*[10] * 31, well=well), source=daily)
    load("production", "date,well,oil (bbl)\n2025-05,K-1,290\n2025-05,K-2,310\n", source=monthly)
    may = {"measures": [{"name": "oil"}], "period": {"start": "2025-05-01", "end": "2025-06-01"}}
    table = call("query_production", **may)
    assert table["rows"] == [{"oil": 620}]
    assert table["notes"] == [
        f"{monthly} differs on 1 of its monthly rows, for which daily rows are used: "
        "its oil there is 290 bbl, against 310 bbl in the days."
    ]
    assert not call("query_production", **may, filters=[{"field": "well_id", "values": ["K-2"]}])["notes"]
    for source, total in ((daily, 620), (monthly, 600)):
        table = call("query_production", **may, source=source)
        assert table["rows"] == [{"oil": total}] and "left out" not in " ".join(table["notes"])


def test_an_own_tables_sources_outlast_a_change_of_type(db, tmp_path):
    tables.make_table(tmp_path)
    tables.load(tmp_path, "hauls", "Ticket,Day,Load (bbl),Hauler\nT-2,2025-09-01,70,Bukit\n", source="Gate")
    assert tables.result("hauls", source="Gate", measures=[{"name": "load"}]) == [{"load": 70}]
    alter("hauls", "hauler", type="text")
    assert [(row["one"], row["other"]) for row in call("compare_sources")["rows"]] == [("Sawah", "Bukit"), (80, 70)]
    alter("hauls", "hauler", state="retired")
    assert Difference.rows_for(operator()).count() == 1


def test_a_worker_renews_what_sources_gave_where_a_change_died_after_its_commit(db, tmp_path, monkeypatch):
    def die(job_id):
        raise SystemExit

    tables.make_table(tmp_path)
    tables.load(tmp_path, "hauls", "Ticket,Day,Load (bbl),Hauler\nT-2,2025-09-01,70,Bukit\n", source="Gate")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(jobs, "run", die)
        alter("hauls", "hauler", type="text")
    assert jobs.run_next()
    assert [row["hauler"] for row in tables.result("hauls", source="Gate")] == ["Bukit"]
    assert [(row["one"], row["other"]) for row in call("compare_sources")["rows"]] == [("Sawah", "Bukit"), (80, 70)]


def test_each_source_covers_its_own_days_within_one_question(disputed):
    with steady():
        ends = [call("query_production", **OIL, **source)["covers"][1] for source in ({}, {"source": "Finance"})]
    assert ends == ["2025-05-04", "2025-05-03"]


def test_limits_hold_for_other_sources_values(disputed):
    partner = limited_user("partner", "--field", "Merak")
    assert call("query_production", partner, source="Finance", **OIL)["rows"] == [{"oil": 50}]
    assert call("compare_sources", partner)["rows"] == []
    blind = limited_user("blind", "--hide", "production.oil")
    for table in (
        call("query_production", blind),
        call("compare_sources", blind),
        call("query_production", blind, source="Finance"),
    ):
        assert not {"190", "280"} & set(str(table["rows"]).replace(",", " ").split())
        assert "differences" not in table["summary"]
    assert not Difference.rows_for(partner) and not Difference.rows_for(blind)


ASKED = {
    "oil in May according to Finance": "620 bbl",
    "Going by the finance team's books, how much oil did K-1 make in May?": "570 bbl",
    "berapa minyak bulan Mei menurut bagian keuangan?": "620 bbl",
    "oil in May >> what does Finance say?": "620 bbl",
    "oil in May per Finance >> and K-2?": "K-2 produced 50 bbl of oil in May 2025. This is according to Finance",
    "oil in May per Finance >> and ours?": "was 1,050 bbl",
    "oil in May per Finance >> gas for K-1 on 2 May": "2 MMSCF",
    "oil in May per Finance >> and how many wells are there?": "2 wells",
    "oil for K in May according to Finance >> K-1": "570 bbl",
    "On which days did Ops and Finance disagree?": "for 2 days, most for 3 May 2025: Finance has 20 bbl less",
    "Which wells do Ops and Finance disagree on?": "They differ for K-1 alone: Finance has 30 bbl less",
    "On which wells do the sources differ by over 25 bbl in May?": "They differ for K-1 alone",
    "where do Ops and Finance disagree in May?": "For oil production in May 2025, Finance has 30 bbl less",
    "oil in April >> and in May according to Finance?": "620 bbl",
    "Finance has other May numbers. Do they tally with ours?": "3 May 2025 K-1, oil: 300 bbl by Operations, 280 bbl",
    "Does May's oil tie with Finance?": "Finance has 30 bbl less",
    "Why don't Ops and Finance agree on oil in May?": "Finance has 30 bbl less",
    "selisih minyak Mei antara keuangan dan operasi": "Finance 30 bbl lebih rendah daripada Operations",
    "oil of K-2 in May >> does Finance agree?": "both have 50 bbl",
    "any discrepancies last month? >> by well": "They differ for K-1 alone",
    "why did oil fall on 2 May according to Finance": "but not for this",
    "where do the sources differ by over 15 bbl": "1 difference is more than 15 bbl. 3 May 2025 K-1, oil: 300 bbl",
    "Do Finance and Operations disagree on oil by more than 6 percent in May?": "1 difference is more than 6%",
    "selisih lebih dari 1,5 m3 antara keuangan dan operasi": "2 selisih lebih dari 1,5 Sm³",
    "any discrepancies over 25 bbl?": "No difference is more than 25 bbl",
    "any discrepancies over 25 bbl? >> by well": "1 difference is more than 25 bbl. They differ for K-1 alone",
    "where do the sources differ by more than 5 psi": "None of the differences can be compared with 5 psi",
    "where do the sources differ by more than 5 thousand bbl": "but not on this",
    "where do the sources differ on days with oil over 250 bbl": "but not on this",
    "oil in April according to Finance": "There is no data on oil production in April",
}


def test_questions_about_sources(disputed, administrator):
    answers = {asked: converse(administrator, *asked.split(" >> "), now=NOW)["answer"] for asked in ASKED}
    assert {asked: answer for asked, answer in answers.items() if ASKED[asked] not in answer} == {}


@pytest.mark.any_database
def test_a_sources_name_keeps_its_other_meanings(disputed, administrator, tmp_path):
    text = "Ticket,Day,Hauler\nT-1,2025-05-01,Finance\nT-2,2025-05-02,Rimba\nT-3,2025-05-02,Operations\n"
    tables.make_table(
        tmp_path, text=text, columns=[c for c in tables.haul_columns() if c.name in ("ticket", "day", "hauler")]
    )
    for asked, expected in {
        "how many hauls does Finance have": "hauler Finance",
        "operations status": "how things stand",
        "Finance is asking: what was oil in May?": "oil production · May 2025",
    }.items():
        understood = converse(administrator, asked, now=NOW)["understood"]
        assert expected in understood and "according to" not in understood


def test_attainment_may_take_its_actuals_from_one_source(disputed, administrator):
    for well in Well.objects.all():
        Target.objects.create(
            well=well, date=Production.objects.first().date.replace(day=1), grain="month", oil_sm3=100
        )
    given = call("query_production", source="Finance", measures=[{"name": "oil"}])["rows"][0]["oil"]
    reply = converse(administrator, "oil against target according to Finance", now=NOW)
    assert reply["sources"][0]["data"]["rows"][0]["oil_actual"] == given != 1050
    assert reply["sources"][0]["data"]["covers"][1] == "2025-05-03"  # its own last day
    assert "according to Finance" in reply["answer"]
