"""What a short follow-up keeps of the question before it."""

from datetime import date

import pytest

from domains.models import Incident, Location, Target, Well
from tests.asking.company import oil
from tests.asking.talking import NOW, converse, figure_of, table_of

pytestmark = pytest.mark.usefixtures("company")


def test_a_count_becomes_a_share(buyer):
    (row,) = table_of(converse(buyer, "how many POs are late?", "as a percentage?"))["rows"]
    assert row["share"] == 25


def test_a_follow_up_may_give_bare_days(engineer):
    assert figure_of(converse(engineer, "minyak A12 1-10 Maret", "kalau 11-15?")) == 5 * 103


def test_a_follow_up_may_correct_the_well(engineer):
    assert figure_of(converse(engineer, "oil of A12 in March", "not A12, D02")) == oil("WELL_D02", 3)


def test_a_follow_up_with_nothing_to_compare_is_asked_back(engineer):
    assert converse(engineer, "oil of A12 in March", "and the difference?")["outcome"] == "clarify"


def test_a_location_lends_its_well_to_the_next_subject(administrator):
    Incident.objects.create(incident_id="I-1", event_time=NOW, location=Location.objects.create(name="Rig B07"))
    assert table_of(converse(administrator, "how many incidents at Rig B07", "and NPT?"))["rows"][0]["count"] == 1


def test_a_target_is_set_beside_the_well_that_was_asked_about(engineer):
    for well in Well.objects.filter(name__in=["WELL_A12", "WELL_D02"]):
        Target.objects.create(well=well, date=date(2025, 3, 1), grain="month", oil_sm3=6386, oil_unit="Sm³")
    assert "50% of" in converse(engineer, "oil of A12 in March", "vs target")["answer"]
