from typing import Any

from django.db.models import Case, CharField, F, Q, Value, When
from django.db.models.functions import Coalesce, NullIf

from domains.catalog import Agg, Entity, Field, Kind, Purpose, Ratio, Role, Row, Subject, measured, register
from domains.models import Deferment, Production, Target
from domains.models.base import Grain
from domains.sql import AsFloat, DaysInMonth, hours_between
from domains.subjects.wells import OF_A_WELL
from domains.units import BBL_PER_SM3, SCF_PER_BOE, SCF_PER_SM3, Quantity

DURATION = Field(
    "hours",
    Kind.NUMBER,
    quantity=Quantity.DURATION,
    compute=lambda row: hours_between(F("start_time"), F("end_time")),
    needs=("end_time",),
    role=Role.DURATION,
    higher_is_better=False,
)


def _added(row: Row, **factors: float) -> Any:
    """A sum that is missing only where all its parts are."""
    parts = [row[name] * factor for name, factor in factors.items()]
    return sum((Coalesce(part, 0.0) for part in parts), start=Coalesce(*parts) * 0.0)


def _calendar_hours(row: Row) -> Any:
    days = Case(When(grain=Grain.MONTH, then=DaysInMonth("date")), default=1)
    return AsFloat(days) * 24.0 + row["hours_on"] * 0.0  # missing where hours on stream are


PRODUCTION = register(
    Subject(
        "production",
        Production,
        purpose=Purpose.OUTPUT,
        key=("date", "well_id"),
        time="date",
        summary=("oil", "condensate", "gas", "water", "water_injection", "gas_injection"),
        fields=(
            Field("date", Kind.DATE),
            *OF_A_WELL,
            measured("oil", Quantity.LIQUID, role=Role.PRODUCT, higher_is_better=True),
            measured("condensate", Quantity.LIQUID, role=Role.PRODUCT, higher_is_better=True),
            measured("gas", Quantity.GAS, role=Role.PRODUCT, higher_is_better=True),
            measured("water", Quantity.LIQUID, role=Role.PRODUCT, higher_is_better=False),
            measured("water_injection", Quantity.LIQUID, role=Role.INJECTION),
            measured("gas_injection", Quantity.GAS, role=Role.INJECTION),
            Field("hours_on", Kind.NUMBER, quantity=Quantity.DURATION, role=Role.TIME_ON, higher_is_better=True),
            measured("wellhead_pressure", Quantity.PRESSURE, aggregate=Agg.MEAN, zero_is_missing=True),
            measured("downhole_pressure", Quantity.PRESSURE, aggregate=Agg.MEAN, zero_is_missing=True),
            Field("choke", Kind.NUMBER, aggregate=Agg.MEAN),
            Field("remarks", Kind.TEXT, role=Role.DESCRIPTION),
            Field(
                "liquid",
                Kind.NUMBER,
                quantity=Quantity.LIQUID,
                unit_attr="oil_unit",
                compute=lambda row: _added(row, oil=1, condensate=1, water=1),
                needs=("oil|condensate", "water"),
            ),
            Field(
                "hydrocarbon_liquid",
                Kind.NUMBER,
                quantity=Quantity.LIQUID,
                unit_attr="oil_unit",
                compute=lambda row: _added(row, oil=1, condensate=1),
                needs=("oil|condensate",),
            ),
            Field(
                "boe",
                Kind.NUMBER,
                quantity=Quantity.EQUIVALENT,
                compute=lambda row: _added(row, oil=BBL_PER_SM3, condensate=BBL_PER_SM3, gas=SCF_PER_SM3 / SCF_PER_BOE),
                needs=("oil|condensate|gas",),
                higher_is_better=True,
            ),
            Field(
                "calendar_hours", Kind.NUMBER, quantity=Quantity.DURATION, compute=_calendar_hours, needs=("hours_on",)
            ),
            Field(
                "days_on",
                Kind.NUMBER,
                quantity=Quantity.DURATION,
                unit="days",
                compute=lambda row: row["hours_on"],
                needs=("hours_on",),
                higher_is_better=True,
            ),
            Field(
                "hours_off",
                Kind.NUMBER,
                quantity=Quantity.DURATION,
                compute=lambda row: _calendar_hours(row) - row["hours_on"],
                needs=("hours_on",),
                role=Role.TIME_OFF,
                higher_is_better=False,
            ),
        ),
        ratios=(
            Ratio("water_cut", "water", "liquid", given="hydrocarbon_liquid", higher_is_better=False),
            Ratio("gor", "gas", "oil", unit="", quantity=Quantity.GAS_OIL_RATIO, higher_is_better=False),
            Ratio("cgr", "condensate", "gas", unit="", quantity=Quantity.CONDENSATE_GAS_RATIO, higher_is_better=True),
            Ratio("uptime", "hours_on", "calendar_hours", higher_is_better=True),
        ),
    )
)

TARGETS = register(
    Subject(
        "targets",
        Target,
        purpose=Purpose.PLANS,
        key=("date", "well_id", "field", "plan"),
        time="date",
        summary=("oil", "gas"),
        never_mixed=("plan", "level"),
        spread_months=True,
        fields=(
            Field("date", Kind.DATE),
            Field("well_id", Kind.NAME, "well"),
            Field("field", Kind.CATEGORY, "field", entity=Entity.FIELD),
            Field("plan", Kind.CATEGORY, role=Role.PLAN),
            measured("oil", Quantity.LIQUID),
            measured("gas", Quantity.GAS),
            Field(
                "level",
                Kind.CATEGORY,
                compute=lambda row: Case(When(Q(well__isnull=True), then=Value("field")), default=Value("well")),
                role=Role.LEVEL,
            ),
            Field(
                "in_field",
                Kind.CATEGORY,
                compute=lambda row: Coalesce(NullIf("field", Value("")), "well__field", output_field=CharField()),
                entity=Entity.FIELD,
            ),
        ),
    )
)

DEFERMENTS = register(
    Subject(
        "deferments",
        Deferment,
        purpose=Purpose.LOSSES,
        key=("well_id", "start_time"),
        time="start_time",
        summary=("oil", "gas", "count"),
        fields=(
            *OF_A_WELL,
            Field("start_time", Kind.TIME),
            Field("end_time", Kind.TIME),
            Field("cause", Kind.CATEGORY, role=Role.CAUSE),
            measured("oil", Quantity.LIQUID, higher_is_better=False),
            measured("gas", Quantity.GAS, higher_is_better=False),
            DURATION,
        ),
    )
)
