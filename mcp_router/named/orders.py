"""Purchase orders. A period applies to the order date, or the ETA where there is none. Currencies are never added."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal, NotRequired

from django.db.models import Count, Q, QuerySet, Sum
from pydantic import AliasChoices, Field, model_validator
from typing_extensions import TypedDict

from core.caller import Caller
from core.models import SiteSettings
from core.refusals import Refusal, UnknownName
from core.validation import Day, Name, Params
from domains.limits import known_ids
from domains.models import PurchaseOrder, Vendor
from domains.query import Filter
from mcp_router.named.base import (
    Statuses,
    between,
    check_statuses,
    compared,
    money,
    named_tool,
    one_of,
    refuse_hidden,
    select,
)

VENDORS_SUMMARIZED = 5
MIXED = "The orders are in several currencies, which are never added or ranked together. Give `currency` to pick one."
_OPEN = ("open", "outstanding")  # any status short of delivered, closed or cancelled
_ALL_NEEDED = ("amount", "status", "vendor")
_ECHOED = {"vendor": "vendor_filter", "days_back": "days_back", "start_date": "start_date", "end_date": "end_date"}


class OrderFilters(Params):
    status: Name | None = Field(None, description="Such as approved, in_transit or delivered; open is all under way.")
    statuses: Statuses = Field([], description="Any of these.")
    vendor: Name | None = Field(None, description="Any part of a vendor's name.")
    start_date: Day | None = Field(None, validation_alias=AliasChoices("start_date", "start"), description="Included.")
    end_date: Day | None = Field(None, validation_alias=AliasChoices("end_date", "end"), description="Not included.")
    days_back: int | None = Field(None, ge=1, le=36_500, description="Without dates: so many days, ending with today.")
    currency: str | None = Field(
        None, pattern="^[A-Za-z]{3}$", description="Only orders in this one; none is converted."
    )

    @property
    def every_status(self) -> list[str]:
        return [self.status, *self.statuses] if self.status else self.statuses

    def orders(self, caller: Caller, vendors: Sequence[str] = (), needs: Sequence[str] = _ALL_NEEDED) -> QuerySet[Any]:
        refuse_hidden("purchase_orders", caller, *needs)
        statuses = self.every_status
        check_statuses("purchase_orders", caller, "status" if self.status else "statuses", statuses)
        start, end = self.start_date, self.end_date
        if self.days_back and not start and not end:
            start, end = caller.today - timedelta(days=self.days_back - 1), caller.today + timedelta(days=1)
        status = one_of("status", *statuses)
        if status and any(_status_word(word) in _OPEN for word in statuses):
            status.alternatives = [Filter(field="outstanding", values=[True])]
        filters = [status, compared("vendor", "contains", self.vendor), one_of("vendor", *vendors)]
        only = Q(currency=self.currency.upper()) if self.currency else Q()
        period = between(start, end, ("start_date", "end_date"))
        return select("purchase_orders", caller, filters, period, only).order_by()


class VendorTotal(TypedDict):
    """`total` is null for a vendor with orders in several currencies."""

    vendor: str
    count: NotRequired[int]
    total: float | None
    by_currency: NotRequired[dict[str, float]]


class Currencies(TypedDict):
    totals_in: NotRequired[str]
    note: NotRequired[str]


def _status_word(status: str | None) -> str:
    return re.sub(r"[\s_-]+", "_", (status or "").strip().lower())


def _by_vendor(orders: QuerySet[Any], named: Sequence[str] = ()) -> tuple[list[VendorTotal], Counter[str], Currencies]:
    """Return the vendors' totals, largest first, their numbers of orders, and what to say of the currency."""
    counts: Counter[str] = Counter()
    amounts: dict[str, dict[str, Decimal]] = defaultdict(dict, {name: {} for name in named})
    groups = orders.exclude(vendor=None).values_list("vendor__name", "currency").annotate(Count("pk"), Sum("amount"))
    for vendor, currency, count, amount in groups:
        counts[vendor] += count
        amounts[vendor][currency] = amount
    currencies = {currency for own in amounts.values() for currency in own}
    totals = []
    for vendor, own in sorted(amounts.items()):
        total = VendorTotal(vendor=vendor, total=money(sum(own.values(), Decimal())) if len(own) < 2 else None)
        if len(currencies) > 1:
            total["by_currency"] = {currency: money(amount) for currency, amount in own.items()}
        totals.append(total)
    if len(currencies) > 1:
        return totals, counts, Currencies(note=MIXED)
    return sorted(totals, key=lambda t: -(t["total"] or 0)), counts, Currencies(totals_in=next(iter(currencies), ""))


class CompareParams(OrderFilters):
    vendors: list[Name] = Field(min_length=2, max_length=50, description="Whole names or aliases.")
    start_date: Day = Field(validation_alias=AliasChoices("start_date", "start"), description="Included.")
    end_date: Day = Field(validation_alias=AliasChoices("end_date", "end"), description="Not included.")


class Dates(TypedDict):
    start: date
    end: date


class Comparison(Currencies):
    tool: str
    period: Dates
    status: str
    currency: str
    results: list[VendorTotal]
    winner: VendorTotal | None


@named_tool(PurchaseOrder)
def get_po_vendor_compare(params: CompareParams, caller: Caller) -> Comparison:
    """Compare vendors by the total amount of their purchase orders in a period, by order date or else ETA.
    `winner` is null where none has an order, the best two tie, or currencies differ."""
    results, winner, currencies = _compare(params, params.vendors, caller)
    return {
        "tool": "get_po_vendor_compare",
        "period": {"start": params.start_date, "end": params.end_date},
        "status": _status_word(params.status),
        "currency": (params.currency or "").upper(),
        "results": results,
        "winner": winner,
        **currencies,
    }


def _compare(
    params: OrderFilters, vendors: list[str], caller: Caller
) -> tuple[list[VendorTotal], VendorTotal | None, Currencies]:
    ids = known_ids(caller.user, Vendor, vendors)
    if unknown := [name for name in vendors if name not in ids]:
        raise UnknownName(f"vendors: there is no vendor named {unknown[0]}")
    names = list(Vendor.objects.filter(pk__in=ids.values()).values_list("name", flat=True))
    totals, counts, currencies = _by_vendor(params.orders(caller, names), names)
    is_tie = len(totals) > 1 and totals[0]["total"] == totals[1]["total"]
    return totals, totals[0] if counts and not is_tie and "note" not in currencies else None, currencies


class StatusParams(OrderFilters):
    mode: Literal["status_summary", "vendor_compare"] | None = None
    vendors: list[Name] = Field([], max_length=50, description="Whole names. vendor_compare needs one, and both dates.")

    @model_validator(mode="before")
    @classmethod
    def _flattened(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("params"), dict):
            return given["params"] | {name: value for name, value in given.items() if name != "params"}
        return given


class StatusCount(TypedDict):
    status: str
    count: int


class StatusResult(Currencies, total=False):
    """`status` and `count` for one status; `counts` for all; the rest for vendor_compare."""

    mode: str
    status: str
    count: int
    counts: list[StatusCount]
    start: date
    end: date
    vendors: list[VendorTotal]
    top_vendor: str | None
    top_total: float | None


@named_tool(PurchaseOrder)
def get_po_status(params: StatusParams, caller: Caller) -> StatusResult:
    """Count purchase orders with one status or, with none given, those with each status."""
    if params.mode == "vendor_compare":
        return _compare_as_status(params, caller)
    orders = params.orders(caller, params.vendors, needs=["status"])
    if params.status and not params.statuses and not params.mode:
        return {"status": _status_word(params.status), "count": orders.count()}
    counts: Counter[str] = Counter()
    for status, count in orders.values_list("status").annotate(Count("pk")).order_by("status"):
        counts[_status_word(status)] += count
    return {"mode": "status_summary", "counts": [{"status": status, "count": n} for status, n in counts.most_common()]}


def _compare_as_status(params: StatusParams, caller: Caller) -> StatusResult:
    if not (params.vendors and params.start_date and params.end_date):
        raise Refusal("vendors, start_date and end_date: all are required with mode vendor_compare")
    totals, winner, currencies = _compare(params, params.vendors, caller)
    return {
        "mode": "vendor_compare",
        "start": params.start_date,
        "end": params.end_date,
        "status": _status_word(params.status),
        "vendors": totals,
        "top_vendor": winner["vendor"] if winner else None,
        "top_total": winner["total"] if winner else None,
        **currencies,
    }


class VendorSummary(Currencies):
    status: str
    vendors: list[VendorTotal]


@named_tool(PurchaseOrder)
def get_po_vendor_summary(params: OrderFilters, caller: Caller) -> VendorSummary:
    """Give the five vendors with the most purchase orders of a status, in_transit by default, and their totals."""
    if not params.every_status:
        params = params.model_copy(update={"status": "in_transit"})
    totals, counts, currencies = _by_vendor(params.orders(caller))
    busiest = sorted(totals, key=lambda total: -counts[total["vendor"]])[:VENDORS_SUMMARIZED]
    for total in busiest:
        total["count"] = counts[total["vendor"]]
    return {"status": ",".join(map(_status_word, params.every_status)), "vendors": busiest, **currencies}


class TopAmountParams(OrderFilters):
    limit: int = Field(3, ge=1, le=100)


class OrderRow(TypedDict):
    po_number: str
    vendor: str | None
    status: str
    amount: float
    currency: str
    order_date: date | None
    eta: date | None
    updated_at: str | None


class TopAmount(TypedDict):
    mode: str
    limit: int
    count: int
    currency: str
    purchase_orders: list[OrderRow]
    other_currencies: NotRequired[list[str]]
    vendor_filter: NotRequired[str]
    status_filter: NotRequired[list[str]]
    days_back: NotRequired[int]
    start_date: NotRequired[date]
    end_date: NotRequired[date]


@named_tool(PurchaseOrder)
def get_po_top_amount(params: TopAmountParams, caller: Caller) -> TopAmount:
    """List the largest purchase orders in one currency, by default the site's. `other_currencies` names those of the
    matching orders that were left out."""
    orders = params.model_copy(update={"currency": None}).orders(caller)
    present = set(orders.values_list("currency", flat=True).distinct())
    currency = (params.currency or (min(present) if len(present) == 1 else SiteSettings.current().currency)).upper()
    largest = orders.filter(currency=currency).select_related("vendor", "last_import").order_by("-amount", "po_number")
    rows = list(map(_order_row, largest[: params.limit]))
    more: Any = {key: getattr(params, name) for name, key in _ECHOED.items() if getattr(params, name)}
    if params.every_status:
        more["status_filter"] = list(map(_status_word, params.every_status))
    if others := sorted(present - {currency}):
        more["other_currencies"] = others
    top = TopAmount(mode="top_amount", limit=params.limit, count=len(rows), currency=currency, purchase_orders=rows)
    top.update(more)
    return top


def _order_row(order: PurchaseOrder) -> OrderRow:
    return OrderRow(
        po_number=order.po_number,
        vendor=order.vendor.name if order.vendor else None,
        status=_status_word(order.status),
        amount=money(order.amount),
        currency=order.currency,
        order_date=order.order_date,
        eta=order.eta,
        updated_at=f"{order.last_import.created_at:%Y-%m-%d %H:%M:%S}" if order.last_import else None,
    )
