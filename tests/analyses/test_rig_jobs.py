"""Jobs, the hole that the rigs made and equipment's breakdowns: from their files to the answers."""

import io
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import Permission
from django.core.management import CommandError, call_command

from core import generations
from core.access import operator
from core.caller import Caller
from core.models import User
from domains.models import RECORDS, DrillingEvent, DrillingJob, Well, WorkOrder
from domains.query import Measure, Query, Table, run
from mcp_router.registry import tools
from tests.admin.pages import text, url
from tests.asking.talking import NOW, converse, rolled_back, table_of

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("rigs")]

FILES = {
    "wells": "well_id,field,status\nJTI-01,Jati,active\nJTI-02,Jati,active\nJTI-03,Jati,drilling\n",
    "drilling_events": """well_id,start_time,end_time,event_type,sub_cause,cost_usd,rig,depth (m),description
JTI-01,2025-03-01 00:00,2025-03-03 00:00,Drilling,,100000,Camar-1,960,Drilled ahead
JTI-01,2025-03-03 00:00,2025-03-04 00:00,Tripping,,20000,Camar-1,100,Pulled out; checked the top drive
JTI-01,2025-03-04 00:00,2025-03-05 00:00,NPT,Rig repair,30000,Camar-1,960,Top drive motor burnt out
JTI-01,2025-03-05 00:00,2025-03-09 00:00,Drilling,,150000,Camar-1,1500,Drilled to TD
JTI-01,2025-08-01 00:00,2025-08-03 00:00,Workover,,40000,Camar-2,,Changed the pump
JTI-01,2025-08-03 00:00,2025-08-04 00:00,NPT,Rig repair,5000,Camar-2,,Drawworks brake slipped
JTI-02,2025-05-01 00:00,2025-05-06 00:00,Drilling,,400000,Camar-1,1200,Drilled to TD
JTI-02,2025-09-10 00:00,2025-09-12 00:00,Workover,,20000,Camar-2,,Changed the rods
JTI-03,2025-11-18 00:00,2025-11-20 12:00,Drilling,,90000,Camar-1,600,Drilled ahead
""",
    "drilling_jobs": """Job No,Well,Job Type,Rig,Spud Date,Rig Release,Plan Days,Planned TD (ft),AFE (USD)
J-1,JTI-01,Drilling,Camar-1,2025-03-01,2025-03-09,6,5000,250000
J-2,JTI-02,Pemboran,Camar-1,2025-05-01,2025-05-06,6,4000,500000
J-3,JTI-01,Kerja Ulang,Camar-2,2025-08-01,2025-08-04,3,,40000
J-4,JTI-02,WORKOVER,Camar-2,2025-09-10,2025-09-12,3,,25000
J-5,JTI-03,Drilling,Camar-1,2025-11-18,,9,5000,360000
J-6,JTI-02,Workover,Camar-2,2025-12-15,,3,,30000
""",
    "deferments": """well_id,start_time,cause,oil (bbl)
JTI-01,2025-08-01 00:00,Workover,70
JTI-02,2025-08-09 00:00,Flood,5
""",
    "work_orders": """AUFNR,EQUNR,AUART,System status,ERDAT,GLTRP,GETRI,MSAUS,Breakdown dur.,Short text
7001,BP-55,Corrective,TECO,2025-01-01,2025-01-09,2025-01-02,X,10,Overhaul after a seizure
7002,BP-55,Corrective,TECO,2025-09-29,2025-10-06,2025-09-30,X,4,Coupling sheared
7003,BP-55,Corrective,DLFL,2025-10-10,2025-10-12,,,,Overhaul
7004,GT-12,Corrective,TECO,2025-10-20,2025-10-22,2025-10-22,X,1,Starter jammed
7005,GT-12,Corrective,REL,2025-10-21,2025-10-22,,,,Paint
7006,GT-12,Corrective,REL,2025-10-22,2025-10-23,,,,Lamp
7007,FN-03,Preventive,TECO,2025-10-22,2025-10-23,2025-10-23,,2,Greasing
7008,GT-12,Preventive,TECO,2025-10-22,2025-10-23,2025-10-25,,,Greasing
""",
}
IN_STAGES = """well_id,start_time,end_time,event_type,sub_cause,depth (m)
SAG-01,2024-01-01 00:00,2024-01-02 00:00,drilling,drill,240
SAG-01,2024-01-02 00:00,2024-01-03 00:00,drilling,casing,230
SAG-01,2024-06-01 00:00,2024-06-02 00:00,drilling,drill,720
"""


def load(folder, kind, text):
    (path := folder / f"{kind}.csv").write_text(text)
    call_command("import_data", kind, str(path), stdout=io.StringIO())


@pytest.fixture(scope="module")
def rigs(django_db_setup, django_db_blocker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig_jobs")
    with rolled_back(django_db_blocker, lambda: [load(folder, *file) for file in FILES.items()]):
        yield


def ask(*turns):
    return converse(operator(), *turns)


def of_well(tool, name):
    filters = [{"field": "well_id", "values": [name]}]
    return Table.model_validate(tools()[tool].call({"filters": filters}, Caller(operator(), NOW)))


def costs(user):
    query = Query(subject="drilling_jobs", show=[Measure(name="cost_usd")])
    return {row["job_id"]: row["cost_usd"] for row in run(query, Caller(user, NOW)).rows}


@pytest.mark.parametrize(
    ("turns", "told"),
    [
        (["JTI-01 drilling cost against AFE"], "USD 300,000, against an AFE of USD 250,000: over by USD 50,000 (20%)"),
        (["berapa sisa AFE JTI-03"], "25% darinya, sisa USD 270.000"),
        (["days to drill JTI-01"], "took 8 days, against 6 days planned: over by 2 days"),
        (["is JTI-03 on schedule"], "has taken 2 days so far, against 9 days planned"),
        (["cost per metre of JTI-01"], "200 USD/m"),
        (["cost per foot of JTI-01"], "60.96 USD/ft"),
        (["lowest cost per metre"], "2 finished jobs: JTI-01"),
        (["how many workovers have we done"], "There were 2 workovers"),
        (["most expensive workover"], "USD 45,000"),
        (["last workover", "how much did that job cost?"], "USD 20,000"),
        (["how many days since the last workover on JTI-02"], "ended 69 days ago"),
        (["which rig job is running"], "There was 1 job (under way): JTI-03"),
        (["average time to close a work order"], "1.6 days"),
        (["deferred oil in August", "how much from workovers?"], "70 bbl"),
        (["deferred oil in August", "without the workovers"], "5 bbl"),
        (["JTI-03 spend to date against its AFE"], "USD 270,000 left"),
        (["drilling cost of JTI-02", "and per metre?"], "333.33 USD/m"),
        (["NPT on the JTI-01 workover"], "24 hours"),
        (["which wells went over AFE"], "USD 345,000 in all"),
        (["ROP on JTI-01"], "10.42 m/h: 1,500 m in 144 hours"),
        (["berapa ROP JTI-01", "kalau JTI-02?"], "10 m/h"),
        (["days vs depth for JTI-03"], "JTI-03 took 2.5 days, against 2.5 days for JTI-02"),
        (["top drive failures"], "Top drive motor burnt out"),
        (["drawworks problems"], "Drawworks brake slipped"),
        (["how often did the drawworks fail"], "1 NPT event"),
        (["MTBF of the booster pump BP-55"], "162 days: 2 breakdowns in 324 days"),
        (["MTBF of BP-55 in September", "and MTTR?"], "4 hours"),
        (["MTBF of FN-03"], "0 breakdowns"),
        (["berapa MTTR"], "5 jam"),
        (["downtime of BP-55 in September"], "4 hours"),
        (["how many breakdowns in October"], "1 breakdown"),
        (["worst bad actor"], "BP-55"),
        (["last breakdown of BP-55", "how long was it down?"], "7002 (downtime 4 hours"),
        (["when was the last overhaul of BP-55"], "7001"),
        (["breakdown of work orders by type"], "Corrective 6"),
        (["PM compliance", "by asset?"], "FN-03 100%; GT-12 0%"),
    ],
)
def test_a_question_gets_its_figure(turns, told):
    reply = ask(*turns)
    assert reply["outcome"] == "answered" and told in reply["answer"], reply["answer"]


def test_cost_per_metre_over_all_jobs_leaves_out_the_workovers():
    query = Query(subject="drilling_jobs", measures=[Measure(name="cost_per_metre")])
    [row] = run(query, Caller(operator(), NOW)).rows
    assert row["cost_per_metre"] == pytest.approx((300_000 + 400_000 + 90_000) / (1500 + 1200 + 600))


def test_without_jobs_they_are_derived_and_the_answer_says_so():
    DrillingJob.objects.all().delete()
    reply = ask("how many workovers")
    jobs = [(row["well_id"], row["days"], row["cost_usd"]) for row in table_of(reply)["rows"]]
    assert jobs == [("JTI-02", 2, 20000), ("JTI-01", 3, 45000)]
    assert "derived from the drilling events" in reply["answer"]
    assert ask("AFE of JTI-01")["outcome"] == "declined"


def test_without_breakdowns_bad_actors_go_by_repairs_and_there_is_no_mtbf():
    WorkOrder.objects.update(breakdown=None)
    generations.bump(RECORDS)
    assert table_of(ask("worst bad actor"))["rows"] == [{"asset_id": "GT-12", "count": 3}]
    assert ask("MTBF of BP-55")["outcome"] == ask("how many breakdowns")["outcome"] == "declined"


def test_the_curve_follows_the_hole_and_not_the_bit_and_marks_the_plan():
    table, lines = of_well("days_against_depth", "JTI-01"), {}
    for point in table.chart.points:
        lines.setdefault(point["well_id"], []).append((point["days"], point["depth"]))
    assert lines["JTI-01"] == [(0, 0), (2, 960), (4, 960), (8, 1500)]
    assert lines["JTI-01 plan"] == [(6, 1524)]
    assert [row["well_id"] for row in table.rows] == ["JTI-01", "JTI-02", "JTI-03"]
    assert table.method and table.admin_url


def test_a_well_drilled_in_stages_is_one_job_without_its_breaks(tmp_path):
    load(tmp_path, "drilling_events", IN_STAGES)
    assert [row["days"] for row in of_well("rig_jobs", "SAG-01").rows] == [3]
    assert "720 m in 3 days of reported time (153 days" in of_well("days_against_depth", "SAG-01").headline
    assert of_well("rate_of_penetration", "SAG-01").rows[0]["rop"] == 15


def test_an_event_belongs_to_one_job_by_its_local_day(settings):
    settings.TIME_ZONE = "Asia/Jakarta"
    well = Well.objects.get(name="JTI-02")
    DrillingJob.objects.create(job_id="J-7", well=well, start_date="2025-09-12", end_date="2025-09-13")
    DrillingEvent.objects.create(well=well, start_time=datetime(2025, 9, 11, 18, tzinfo=UTC), cost_usd=7)
    assert [costs(operator())[job] for job in ("J-4", "J-7")] == [20000, 7]


def test_a_job_shows_no_cost_to_one_who_may_not_read_its_events():
    planner = User.objects.create_user("planner")
    planner.user_permissions.add(Permission.objects.get(codename="view_drillingjob"))
    assert set(costs(planner).values()) == {None}


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("drilling_jobs", "job_id,well_id,start_date,end_date\nJ-9,JTI-01,2025-02-02,2025-02-01\n"),
        ("work_orders", "wo_id,breakdown\n7009,4\n"),
    ],
)
def test_an_impossible_row_is_refused(tmp_path, kind, text):
    with pytest.raises(CommandError):
        load(tmp_path, kind, text)
    assert (DrillingJob.objects.count(), WorkOrder.objects.count()) == (6, 8)


def test_a_well_s_page_lists_its_jobs(admin_client):
    page = text(admin_client.get(url(Well, "change", Well.objects.get(name="JTI-01").pk)))
    assert "J-3" in page and "J-4" not in page


def test_the_depth_of_a_workover_was_not_drilled(tmp_path):
    load(tmp_path, "drilling_events", "well_id,start_time,event_type,depth (m)\nOLD-01,2025-05-09 00:00,Workover,900\n")
    assert [row["drilled"] for row in table_of(ask("metres drilled in May"))["rows"]] == [1200]


def test_no_breakdown_is_foretold():
    assert ask("when will BP-55 break down again")["outcome"] == "declined"
