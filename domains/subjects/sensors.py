from django.db.models import Q

from domains.catalog import Agg, Field, Kind, Role, Row, Subject, flag, register
from domains.models import Reading, Signal


def _has_limit(row: Row) -> Q:
    is_set = Q(signal__low_limit__isnull=False) | Q(signal__high_limit__isnull=False)
    return is_set | Q(signal__description__icontains="alarm")


SIGNALS = register(
    Subject(
        "signals",
        Signal,
        key=("tag_id",),
        fields=(
            Field("tag_id", Kind.NAME, "name"),
            Field("asset_id", Kind.NAME, "asset"),
            Field("tag_name", Kind.TEXT, "long_name", role=Role.FULL_NAME),
            Field("unit", Kind.CATEGORY, role=Role.UNIT),
            Field("description", Kind.TEXT, role=Role.DESCRIPTION),
            Field("low_limit", Kind.NUMBER, unit_attr="unit", aggregate=Agg.MEAN),
            Field("high_limit", Kind.NUMBER, unit_attr="unit", aggregate=Agg.MEAN),
        ),
    )
)

READINGS = register(
    Subject(
        "readings",
        Reading,
        key=("tag_id", "ts_utc"),
        time="ts_utc",
        summary=("value",),
        never_mixed=("tag_id",),
        trusted="good",
        fields=(
            Field("tag_id", Kind.NAME, "signal"),
            Field("ts_utc", Kind.TIME),
            Field("value", Kind.NUMBER, unit_attr="signal__unit", aggregate=Agg.MEAN, role=Role.VALUE),
            Field("quality", Kind.NUMBER, aggregate=Agg.MEAN, role=Role.QUALITY),
            flag("good", lambda row: ~Q(quality=0)),
            flag("has_limit", _has_limit),
        ),
    )
)
