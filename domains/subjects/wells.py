from domains.catalog import Agg, Field, Kind, Subject, measured, register
from domains.models import Well
from domains.units import Quantity

# For subjects whose rows belong to a well.
OF_A_WELL = (
    Field("well_id", Kind.NAME, "well"),
    Field("field", Kind.CATEGORY, "well__field"),
    Field("area", Kind.CATEGORY, "well__area"),
    Field("well_type", Kind.CATEGORY, "well__type"),
    Field("well_status", Kind.CATEGORY, "well__status"),
)

WELLS = register(
    Subject(
        "wells",
        Well,
        key=("well_id",),
        time="spud_date",
        fields=(
            Field("well_id", Kind.NAME, "name"),
            Field("name", Kind.TEXT, "long_name"),
            Field("field", Kind.CATEGORY),
            Field("area", Kind.CATEGORY),
            Field("type", Kind.CATEGORY),
            Field("status", Kind.CATEGORY),
            Field("spud_date", Kind.DATE),
            measured("total_depth", Quantity.LENGTH, aggregate=Agg.MEAN),
        ),
    )
)
