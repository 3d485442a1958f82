import pytest

from core.refusals import NotRecorded
from domains.analyses.safe_hours import SafeHoursParams, safe_hours
from domains.analyses.safety import SafetyParams, safety_rates
from domains.query import Filter, Query, records, run
from domains.query.links import query_linked
from tests.query.records import cells, days, incident, worked


@pytest.fixture
def rates(caller):
    return lambda **params: safety_rates(SafetyParams(**params), caller)


@pytest.fixture
def two_sites(db):
    worked("Pad 1", "2025-01", 100_000)
    worked("Pad 1", "2025-03", 150_000)
    worked("Yard", "2025-03", 250_000)
    for severity in ("Fatality", "RWDC", "First Aid", "Near Miss"):
        incident("2025-01-10", severity=severity)
    incident("2025-03-31 23:30", severity="MTC")
    incident("2025-03-02", "Yard", severity="LTI")


def test_rates_are_per_million_hours(rates, two_sites):
    table = rates()
    assert table.rows == [{"hours": 500_000, "trir_cases": 4, "trir": 8, "ltif_cases": 2, "ltif": 4}]
    assert "per 1,000,000 exposure hours" in table.headline
    assert cells(rates(per_hours=200_000), "trir") == [(1.6,)]


def test_the_link_opens_the_cases_of_every_rate(rates, two_sites, caller):
    def linked(table):
        return records(query_linked(table.admin_url, caller.user)[0], caller).count()

    assert (linked(rates()), linked(rates(rates=["ltif"]))) == (4, 2)


def test_rates_by_month_and_for_one_place(rates, two_sites):
    assert cells(rates(group_by="month"), "month", "trir") == [("2025-01-01", 20), ("2025-03-01", 5)]
    assert cells(rates(locations=["Yard"], period=days("2025-01-01", "2025-03-31")), "trir", "ltif") == [(4, 4)]


def test_a_case_in_a_month_without_hours_is_left_out_and_owned_up_to(rates, two_sites):
    incident("2025-02-10", severity="MTC")
    table = rates()
    assert cells(table, "trir") == [(8,)]
    assert "1 case falls where no exposure hours are recorded, and is not counted in TRIR." in table.notes


def test_a_locations_rate_rests_on_its_own_months(rates, two_sites):
    incident("2025-01-10", "Yard", severity="MTC")
    assert cells(rates(group_by="location"), "location", "trir") == [("Pad 1", 12), ("Yard", 4)]


def test_no_rate_without_hours(rates):
    incident("2025-01-10", severity="LTI")
    with pytest.raises(NotRecorded):
        rates()


def test_no_incident_register_is_not_a_rate_of_zero(rates):
    worked("Pad 1", "2025-01", 100_000)
    with pytest.raises(NotRecorded):
        rates()


def test_rates_count_people_and_at_least_one_for_an_incident(rates):
    worked("Pad 1", "2025-01", 2_000_000)
    incident("2025-01-05", severity="LTI", injuries=4)
    incident("2025-01-06", severity="Fatality", injuries=1, fatalities=2)
    incident("2025-01-07", severity="MTC", injuries=2, fatalities=0)
    incident("2025-01-08", severity="RWDC", injuries=0)
    incident("2025-01-09", severity="First Aid", injuries=6)
    table = rates()
    assert cells(table, "trir_cases", "trir", "ltif_cases", "ltif") == [(10, 5, 7, 3.5)]
    assert "10 people with a recordable injury" in table.headline


@pytest.mark.parametrize("severity", ["Spill", "First Aid", "Level 5", ""])
def test_a_death_counts_however_the_incident_is_classed(rates, caller, severity):
    worked("Pad 1", "2025-01", 1_000_000)
    incident("2025-01-05", severity=severity, fatalities=3)
    incident("2025-01-06", severity="Near Miss")
    table = rates()
    assert (cells(table, "trir", "ltif"), table.notes) == ([(3, 3)], [])
    for rule in ("recordable", "lost_time", "fatal"):
        for wanted, number in ((True, "INC-1"), (False, "INC-2")):
            listed = run(Query(subject="hsse_incidents", filters=[Filter(field=rule, values=[wanted])]), caller)
            assert cells(listed, "incident_id") == [(number,)]


def test_a_register_with_nobody_harmed_has_rates_of_zero(rates):
    worked("Pad 1", "2025-01", 1_000_000)
    incident("2025-01-06", severity="Near Miss")
    assert cells(rates(), "trir", "ltif") == [(0, 0)]


@pytest.fixture
def late_log(db):
    """Hours from 2023 on, and a log whose first row is of February 2025."""
    for month in (f"{year}-{n:02}" for year in (2023, 2024) for n in range(1, 13)):
        worked("Yard", month, 10_000)
    worked("Old camp", "2023-05", 10_000)
    worked("Yard", "2025-02", 250_000)
    incident("2025-02-10", "Yard", severity="LTI")


@pytest.mark.parametrize("rolling", [False, True])
def test_a_period_well_before_the_incident_log_has_no_rate(rates, late_log, rolling):
    table = rates(period=days("2023-01-01", "2023-12-31"), rolling=rolling)
    assert (table.rows, table.headline, table.summary["has_data"]) == ([], "", False)
    assert "The first incident on record is of 10 February 2025" in table.notes[-1]


def test_a_period_that_overlaps_or_nearly_touches_the_log_has_its_rate(rates, late_log):
    december = rates(period=days("2024-12-01", "2024-12-31"))
    assert (cells(december, "trir"), december.notes) == ([(0,)], [])
    whole = rates()
    assert cells(whole, "trir") == [(2,)]
    assert "cases of earlier times are not known" in whole.notes[-1]


def test_a_group_well_before_the_log_has_no_rate_and_is_not_the_safest(rates, late_log):
    assert cells(rates(group_by="year"), "trir_cases", "trir") == [(None, None), (0, 0), (1, 4)]
    places = cells(rates(group_by="location", lowest_first=True), "location", "trir_cases")
    assert places == [("Yard", 1), ("Old camp", None)]
    rolling = rates(rolling=True, period=days("2024-01-01", "2024-12-31"))
    assert cells(rolling, "month", "trir") == [("2024-11-01", 0), ("2024-12-01", 0)]


@pytest.fixture
def monthly_hours(caller):
    for month in [*(f"2024-{n:02}" for n in range(8, 13)), *(f"2025-{n:02}" for n in range(1, 10))]:
        worked("Yard", month, 10_000)
    for day in ("2024-08-20", "2024-09-20", "2025-06-10"):
        incident(day, "Yard", severity="LTI")


def test_a_rolling_rate_is_over_the_12_months_to_each_month(caller, monthly_hours):
    table = safety_rates(SafetyParams(rates=["ltif"], rolling=True, per_hours=120_000), caller)
    assert cells(table, "month", "ltif") == [("2025-07-01", 3), ("2025-08-01", 2), ("2025-09-01", 1)]
    assert "October 2024 – September 2025 was 1 per" in table.headline


def test_safe_hours_kept_by_the_month_count_from_the_next_month(caller, monthly_hours):
    table = safe_hours(SafeHoursParams(), caller)
    assert cells(table, "safe_hours", "last_lti") == [(30_000, "2025-06-10")]
    assert "none of June 2025 is counted" in table.notes[-1]
