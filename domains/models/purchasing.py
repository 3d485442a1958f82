from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.fields import ExactCharField
from domains.keys import NAME_LENGTH
from domains.models.base import Alias, Extensible, Named, Record, category_field, money_field


class Vendor(Named):
    """A company that orders are placed with."""

    class Meta:
        db_table = "vendors"
        verbose_name = _("vendor")
        verbose_name_plural = _("vendors")
        ordering = ["name"]


class VendorAlias(Alias):
    target = models.ForeignKey(Vendor, models.CASCADE, related_name="aliases", verbose_name=_("vendor"))

    class Meta(Alias.Meta):
        db_table = "vendor_aliases"
        verbose_name = _("vendor alias")
        verbose_name_plural = _("vendor aliases")


class PurchaseOrder(Record, Extensible):
    """One order, as a whole. Where its lines are kept, they say what it is worth."""

    po_number = ExactCharField(_("PO number"), max_length=NAME_LENGTH, unique=True)
    vendor = models.ForeignKey(Vendor, models.PROTECT, null=True, blank=True, verbose_name=_("vendor"))
    status = category_field(_("status"))
    order_date = models.DateField(_("order date"), null=True, blank=True, db_index=True)
    eta = models.DateField(_("ETA"), null=True, blank=True, db_index=True)
    delivered_date = models.DateField(_("delivered on"), null=True, blank=True)
    amount = money_field(_("amount"), required=True)
    currency = ExactCharField(_("currency"), max_length=3)
    description = models.TextField(_("description"), blank=True, default="")
    wo_id = category_field(_("work order"))  # text, since orders may arrive before their work orders

    class Meta:
        db_table = "purchase_orders"
        verbose_name = _("purchase order")
        verbose_name_plural = _("purchase orders")
        ordering = ["-po_number"]
        indexes = [
            # Few are still open, and those are counted from the index alone.
            models.Index(fields=["status", "eta", "delivered_date", "order_date"], name="orders_by_status"),
            models.Index(fields=["eta", "po_number"], name="orders_as_listed"),  # or MySQL sorts them all for one page
        ]
        constraints = [models.CheckConstraint(condition=~models.Q(currency=""), name="order_has_currency")]

    def __str__(self) -> str:
        return self.po_number


class OrderLine(Record, Extensible):
    """One item of an order."""

    po_number = ExactCharField(_("PO number"), max_length=NAME_LENGTH)
    # Joined by number, so that an order's import and its lines' can each be undone alone.
    order = models.ForeignObject(
        PurchaseOrder, models.DO_NOTHING, ["po_number"], ["po_number"], related_name="+", null=True, editable=False
    )
    line = models.PositiveIntegerField(_("line"))
    description = models.TextField(_("description"), blank=True, default="")
    material = category_field(_("material number"))
    quantity = models.FloatField(_("quantity"))
    unit = category_field(_("unit"))
    unit_price = models.DecimalField(_("unit price"), max_digits=24, decimal_places=6, help_text=_("Of one unit."))
    currency = ExactCharField(_("currency"), max_length=3)
    eta = models.DateField(_("ETA"), null=True, blank=True)
    delivered_date = models.DateField(_("delivered on"), null=True, blank=True)

    class Meta:
        db_table = "order_lines"
        verbose_name = _("order line")
        verbose_name_plural = _("order lines")
        ordering = ["-po_number", "line"]
        constraints = [
            models.UniqueConstraint(fields=["po_number", "line"], name="one_order_line"),
            models.CheckConstraint(condition=~models.Q(currency=""), name="order_line_has_currency"),
        ]

    def __str__(self) -> str:
        return f"{self.po_number}/{self.line}"

    def clean(self) -> None:
        order = PurchaseOrder.objects.filter(po_number=self.po_number).first()
        if self.po_number and not order:
            raise ValidationError({"po_number": _("No order has this number. Add the order first.")})
        if order and self.currency and self.currency != order.currency:
            raise ValidationError(_("Its order is in %(currency)s.") % {"currency": order.currency})


class ExchangeRate(Record, Extensible):
    """How much of a currency one US dollar buys, from this date until the next rate's."""

    date = models.DateField(_("date"))
    currency = ExactCharField(_("currency"), max_length=3)
    per_usd = models.FloatField(_("per USD"), help_text=_("How much of this currency one US dollar buys."))

    class Meta:
        db_table = "exchange_rates"
        verbose_name = _("exchange rate")
        verbose_name_plural = _("exchange rates")
        ordering = ["-date", "currency"]
        constraints = [
            models.UniqueConstraint(fields=["currency", "date"], name="one_exchange_rate"),
            models.CheckConstraint(
                condition=models.Q(per_usd__gt=0),
                name="exchange_rate_is_positive",
                violation_error_message=_("A rate must be above 0."),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.currency} {self.date}"
