from domains.catalog import Agg, Field, Kind, Ratio, Subject, flag, measured, register
from domains.models import DrillingEvent, Meaning
from domains.subjects.production import DURATION
from domains.subjects.wells import OF_A_WELL
from domains.units import Quantity

DRILLING_EVENTS = register(
    Subject(
        "drilling_events",
        DrillingEvent,
        key=("well_id", "start_time", "event_type"),
        time="start_time",
        exceptions="npt",
        summary=("count", "hours", "cost_usd"),
        fields=(
            *OF_A_WELL,
            Field("start_time", Kind.TIME),
            Field("end_time", Kind.TIME),
            Field("event_type", Kind.CATEGORY, scale=Meaning.Scale.ACTIVITY),
            Field("sub_cause", Kind.CATEGORY),
            DURATION,
            Field("cost_usd", Kind.NUMBER, unit="USD", is_money=True),
            Field("rig", Kind.CATEGORY),
            Field("contractor", Kind.CATEGORY),
            measured("depth", Quantity.LENGTH, aggregate=Agg.MAX),
            Field("description", Kind.TEXT),
            flag("npt", lambda row: row.means("event_type", "npt"), "event_type"),
        ),
        ratios=(
            Ratio("npt_share", "hours", "hours", where="npt"),
            Ratio("cost_per_hour", "cost_usd", "hours", unit="USD/h"),
        ),
    )
)
