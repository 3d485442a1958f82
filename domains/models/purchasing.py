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
    """One order, as a whole: its lines are not kept."""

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
        constraints = [models.CheckConstraint(condition=~models.Q(currency=""), name="order_has_currency")]

    def __str__(self) -> str:
        return self.po_number
