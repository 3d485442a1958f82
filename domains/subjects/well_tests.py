from typing import Any

from django.db.models.functions import NullIf

from domains.catalog import Agg, Field, Kind, Role, Row, Subject, flag, measured, register
from domains.models import Meaning, WellTest
from domains.subjects.wells import OF_A_WELL
from domains.units import Quantity

_RATE: dict[str, Any] = {"is_rate": True, "aggregate": Agg.MEAN}


def _liquid(row: Row) -> Any:
    return row["oil"] + row["water"]


WELL_TESTS = register(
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
            Field(
                "liquid",
                Kind.NUMBER,
                quantity=Quantity.LIQUID,
                unit_attr="oil_unit",
                compute=_liquid,
                needs=("oil", "water"),
                **_RATE,
            ),
            Field(
                "water_cut",
                Kind.NUMBER,
                unit="%",
                aggregate=Agg.MEAN,
                compute=lambda row: row["water"] * 100.0 / NullIf(_liquid(row), 0.0),
                needs=("oil", "water"),
                higher_is_better=False,
            ),
            Field(
                "gor",
                Kind.NUMBER,
                quantity=Quantity.GAS_OIL_RATIO,
                unit="scf/bbl",
                aggregate=Agg.MEAN,
                compute=lambda row: row["gas"] / NullIf(row["oil"], 0.0),
                needs=("oil", "gas"),
                higher_is_better=False,
            ),
            Field("choke", Kind.NUMBER, aggregate=Agg.MEAN),
            measured("wellhead_pressure", Quantity.PRESSURE, aggregate=Agg.MEAN, zero_is_missing=True),
            Field("status", Kind.CATEGORY, scale=Meaning.Scale.TEST_STATUS),
            Field("remarks", Kind.TEXT, role=Role.DESCRIPTION),
            flag("rejected", lambda row: row.means("status", "rejected"), "status"),
        ),
    )
)
