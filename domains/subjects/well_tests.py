from typing import Any

from domains.catalog import Agg, Field, Kind, Role, Subject, flag, measured
from domains.formulas.shipped import formula, register_calculated
from domains.models import Meaning, WellTest
from domains.subjects.wells import OF_A_WELL
from domains.units import Quantity

_RATE: dict[str, Any] = {"is_rate": True, "aggregate": Agg.MEAN}


WELL_TESTS = register_calculated(
    Subject(
        "well_tests",
        WellTest,
        key=("well_id", "test_date"),
        time="test_date",
        summary=("oil", "gas", "water", "water_cut"),
        left_out="rejected",
        fields=(
            *OF_A_WELL,
            Field("test_date", Kind.DATE),
            Field("hours", Kind.NUMBER, quantity=Quantity.DURATION, aggregate=Agg.MEAN, role=Role.DURATION),
            measured("oil", Quantity.LIQUID, higher_is_better=True, **_RATE),
            measured("gas", Quantity.GAS, higher_is_better=True, **_RATE),
            measured("water", Quantity.LIQUID, higher_is_better=False, **_RATE),
            formula("liquid", "oil + water"),
            formula("water_cut", "water / liquid", "%", higher_is_better=False),
            formula("gor", "gas / oil", "scf/bbl", higher_is_better=False),
            Field("choke", Kind.NUMBER, aggregate=Agg.MEAN),
            measured("wellhead_pressure", Quantity.PRESSURE, aggregate=Agg.MEAN, zero_is_missing=True),
            Field("status", Kind.CATEGORY, scale=Meaning.Scale.TEST_STATUS),
            Field("remarks", Kind.TEXT, role=Role.DESCRIPTION),
            flag("rejected", lambda row: row.means("status", "rejected"), "status"),
        ),
    )
)
