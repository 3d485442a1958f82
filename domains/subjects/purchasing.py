from typing import Any

from django.db.models import DateField, DecimalField, F, OuterRef, Q, QuerySet, Subquery, Sum, Value
from django.db.models.functions import Coalesce, Round

from domains.catalog import Agg, Field, Kind, Ratio, Role, Row, Subject, flag, register
from domains.formulas.shipped import formula, register_calculated
from domains.models import ExchangeRate, Meaning, OrderLine, PurchaseOrder
from domains.sql import hours_between
from domains.units import Quantity

LINE_VALUE = Round(F("quantity") * F("unit_price"), 2, output_field=DecimalField(max_digits=20, decimal_places=2))


def value_of_lines(lines: QuerySet[Any]) -> Subquery:
    """What each order's lines add up to. Null where it has none."""
    own = lines.filter(po_number=OuterRef("po_number"), currency=OuterRef("currency")).order_by().values("po_number")
    return Subquery(own.annotate(total=Round(Sum(LINE_VALUE), 2)).values("total"))


def _outstanding(row: Row, status: str = "status") -> Q:
    under_way = row.means("status", "created", "approved", "shipped", "in_transit", "open")
    if row.is_recorded("delivered_date"):
        under_way |= Q((status, ""))  # a register without statuses tells by its delivery dates
    return under_way & Q(delivered_date__isnull=True)


def days_between(name: str, start: str, end: str, or_today: bool = False, role: Role | None = None) -> Field:
    """The days from one date field to another, or to today where the other is blank."""
    return Field(
        name,
        Kind.NUMBER,
        quantity=Quantity.DURATION,
        unit="days",
        aggregate=Agg.MEAN,
        compute=lambda row: hours_between(
            row[start], Coalesce(end, Value(row.today, DateField())) if or_today else row[end]
        ),
        needs=(start,) if or_today else (start, end),
        role=role,
        higher_is_better=False,
    )


PURCHASE_ORDERS = register_calculated(
    Subject(
        "purchase_orders",
        PurchaseOrder,
        key=("po_number",),
        required=("amount",),
        time="order_date_or_eta",
        mention="cancelled",
        summary=("count", "amount"),
        fields=(
            Field("po_number", Kind.ID),
            Field("vendor", Kind.NAME),
            Field("status", Kind.CATEGORY, scale=Meaning.Scale.ORDER_STATUS),
            Field("order_date", Kind.DATE, role=Role.START),
            Field("eta", Kind.DATE, role=Role.DUE_DATE),
            Field("delivered_date", Kind.DATE, role=Role.DONE_DATE),
            Field(
                "amount",
                Kind.NUMBER,
                unit_attr="currency",
                is_money=True,
                preferred=lambda row: value_of_lines(row.visible(OrderLine)),
            ),
            Field("currency", Kind.CATEGORY),
            Field("description", Kind.TEXT, role=Role.DESCRIPTION),
            Field("wo_id", Kind.CATEGORY, role=Role.REFERENCE),
            Field(
                "order_date_or_eta",
                Kind.DATE,
                compute=lambda row: Coalesce("order_date", "eta"),
                needs=("order_date|eta",),
            ),
            days_between("lead_time", "order_date", "delivered_date", role=Role.DURATION),
            days_between("delivery_delay", "eta", "delivered_date"),
            days_between("days_overdue", "eta", "delivered_date", or_today=True, role=Role.TIME_OVERDUE),
            flag("outstanding", _outstanding, "status|delivered_date", role=Role.UNFINISHED),
            flag(
                "late",
                lambda row: _outstanding(row) & Q(eta__lt=row.today),
                "status|delivered_date",
                "eta",
                role=Role.OVERDUE,
            ),
            flag("cancelled", lambda row: row.means("status", "cancelled"), "status"),
            formula("delivered_late", "delivered_date > eta", role=Role.DONE_LATE),
            formula("delivered_early", "delivered_date < eta"),
            formula("on_time", "delivered_date <= eta", role=Role.DONE_ON_TIME),
            flag(
                "has_arrived",
                lambda row: Q(delivered_date__isnull=False, eta__isnull=False),
                "delivered_date",
                "eta",
            ),
        ),
        ratios=(
            Ratio("on_time_delivery", "count", "count", where="on_time", within="has_arrived", higher_is_better=True),
        ),
    )
)


def _line_outstanding(row: Row) -> Q:
    return _outstanding(row, "order__status") & Q(order__delivered_date__isnull=True)


ORDER_LINES = register(
    Subject(
        "order_lines",
        OrderLine,
        key=("po_number", "line"),
        required=("quantity", "unit_price"),
        time="order_date_or_eta",
        mention="cancelled",
        summary=("count", "value"),
        also_listed=("vendor", "status", "order_date"),
        fields=(
            Field("po_number", Kind.ID),
            Field("line", Kind.NUMBER, aggregate=Agg.MAX),
            Field("description", Kind.TEXT, role=Role.DESCRIPTION),
            Field("material", Kind.ID, role=Role.ITEM_CODE),
            Field("quantity", Kind.NUMBER, unit_attr="unit", role=Role.QUANTITY),
            Field("unit", Kind.CATEGORY),
            Field(
                "value",
                Kind.NUMBER,
                unit_attr="currency",
                is_money=True,
                compute=lambda row: LINE_VALUE,
                needs=("quantity", "unit_price"),
            ),
            Field("unit_price", Kind.NUMBER, unit_attr="currency", is_money=True, aggregate=Agg.MEAN, role=Role.PRICE),
            Field("currency", Kind.CATEGORY),
            Field("vendor", Kind.NAME, "order__vendor"),
            Field("status", Kind.CATEGORY, "order__status", scale=Meaning.Scale.ORDER_STATUS),
            Field("order_date", Kind.DATE, "order__order_date", role=Role.START),
            Field("eta", Kind.DATE, role=Role.DUE_DATE),
            Field("delivered_date", Kind.DATE, role=Role.DONE_DATE),
            Field(
                "order_date_or_eta",
                Kind.DATE,
                compute=lambda row: Coalesce(row["order_date"], "eta", "order__eta"),
                needs=("order_date|eta",),
            ),
            flag("outstanding", _line_outstanding, "status|delivered_date", role=Role.UNFINISHED),
            flag(
                "late",
                lambda row: _line_outstanding(row) & Q(eta__lt=row.today),
                "status|delivered_date",
                "eta",
                role=Role.OVERDUE,
            ),
            flag("cancelled", lambda row: row.means("status", "cancelled"), "status"),
        ),
    )
)

EXCHANGE_RATES = register(
    Subject(
        "exchange_rates",
        ExchangeRate,
        key=("date", "currency"),
        required=("per_usd",),
        time="date",
        summary=("per_usd",),
        never_mixed=("currency",),
        fields=(
            Field("date", Kind.DATE),
            Field("currency", Kind.CATEGORY, role=Role.CURRENCY),
            Field("per_usd", Kind.NUMBER, unit_attr="currency", aggregate=Agg.MEAN),
        ),
    )
)
