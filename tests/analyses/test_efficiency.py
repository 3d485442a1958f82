"""Production efficiency, where a figure on either side is missing."""

import pytest

from core.refusals import NotRecorded
from domains.analyses.performance.efficiency import EfficiencyParams, production_efficiency
from tests.query.records import cells, days, defer, produce


def test_days_before_deferments_were_kept_are_not_perfect(caller):
    produce("R-1", "2024-12-22", 20, oil=90)
    defer("R-1", "2025-01-03", 5, "Trip", oil=100)
    table = production_efficiency(EfficiencyParams(), caller)
    assert cells(table, "produced", "efficiency") == [(900, 90)]
    assert "1–10 January 2025" in table.headline and "3 January 2025" in table.notes[0]
    with pytest.raises(NotRecorded, match="first deferment on record is of 3 January 2025"):
        production_efficiency(EfficiencyParams(period=days("2024-12-01", "2024-12-31")), caller)


def test_a_day_whose_volume_is_missing_has_no_efficiency(caller):
    produce("R-1", "2025-01-03", oil=90)
    produce("R-1", "2025-01-04", hours_on=20)
    for day in ("2025-01-03", "2025-01-04"):
        defer("R-1", day, 4, "Trip", oil=10)
    table = production_efficiency(EfficiencyParams(group_by="day"), caller)
    assert cells(table, "day", "efficiency") == [("2025-01-03", 90)]
