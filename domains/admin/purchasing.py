"""The pages of orders, their lines, and exchange rates."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from core.access import visible
from core.admin.navigation import Menu, Section
from core.admin.panels import Panels
from domains.admin.columns import worked_out
from domains.admin.latest import LATEST, latest
from domains.admin.records import RecordAdmin
from domains.catalog import Field
from domains.models import ExchangeRate, OrderLine, PurchaseOrder
from domains.query import Filter
from domains.subjects.purchasing import LINE_VALUE

ORDER_PANELS = Panels()  # its functions take the request and the order


@ORDER_PANELS.register(LATEST)
def lines(request: HttpRequest, order: PurchaseOrder) -> dict[str, Any] | None:
    own = [Filter(field="po_number", values=[order.po_number])]
    return latest(request, "order_lines", own, "line", "description", "quantity", "unit_price")


@admin.register(PurchaseOrder)
class PurchaseOrderAdmin(RecordAdmin):
    menu = Menu(Section.SUPPLY, "shopping_cart", 10)
    columns = ("po_number", "vendor", "status", "order_date", "eta", "delivered_date", "amount", "description")
    date_hierarchy = "eta"
    ordering = ["-eta", "-po_number"]
    change_form_template = "admin/domains/named_page.html"

    def fixed_figures(self, request: HttpRequest, obj: Any) -> list[Field]:
        """An order with lines is worth what they add up to, in their currency."""
        lines = visible(request.user, OrderLine).filter(po_number=obj.po_number, currency=obj.currency)
        return self._shown(request, [self.subject.by_name["amount"]]) if lines.exists() else []

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if context["original"] and not context["is_popup"] and not context["errors"]:
            context["panels"] = ORDER_PANELS.render(request, context["original"])
        return super().render_change_form(request, context, *args, **kwargs)

    def uses(self, request: Any, rows: list[Any]) -> list[str]:
        has_lines = OrderLine.objects.filter(po_number__in=[row.po_number for row in rows]).exists()
        return [*super().uses(request, rows), *([str(OrderLine._meta.verbose_name_plural)] if has_lines else [])]


@admin.register(OrderLine)
class OrderLineAdmin(RecordAdmin):
    menu = Menu(Section.SUPPLY, "list_alt", 11)
    columns = ("po_number", "line", "description", "vendor", "order_date", "quantity", "unit_price", "value")

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request).select_related("order__vendor")
        return rows.annotate(**{worked_out("value"): LINE_VALUE})


@admin.register(ExchangeRate)
class ExchangeRateAdmin(RecordAdmin):
    menu = Menu(Section.SUPPLY, "currency_exchange", 15)
    columns = ("date", "currency", "per_usd")
    date_hierarchy = "date"
