"""Rankings that people set by hand, which may be ordered by any column."""

import pytest

from asking.composing import compose
from core.access import operator
from core.caller import Caller
from mcp_router.executor import execute
from mcp_router.plans import Plan, Route, Understanding
from tests.query.records import NOW, produce


@pytest.mark.parametrize(
    ("by", "limit", "told"),
    [
        ("water", 1, "R-2 had the highest water production (1 September 2025): 70 Sm³"),
        ("water", 2, "Water production (1 September 2025), top 2 by well: R-2 70 Sm³"),
        ("well_id", 1, "Oil production (1 September 2025), by well: R-3 20 Sm³"),
    ],
)
def test_a_ranking_is_told_by_what_it_is_ordered_by(db, by, limit, told):
    for well, oil, water in (("R-1", 90, 5), ("R-2", 30, 70), ("R-3", 20, 10)):
        produce(well, "2025-09-01", oil=oil, water=water)
    params = {"measures": [{"name": "oil"}, {"name": "water"}], "group_by": ["well_id"], "limit": limit}
    plan = Plan(routes=[Route(tool="query_production", params=params | {"order": {"by": by, "descending": True}})])
    caller = Caller(operator(), NOW)
    text = compose(Understanding("en", plan=plan), execute(plan, caller), caller).text
    assert text.startswith(told) and "140" not in text
