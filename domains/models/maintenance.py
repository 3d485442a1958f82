from django.db import models
from django.utils.translation import gettext_lazy as _

from core.fields import ExactCharField
from domains.keys import NAME_LENGTH
from domains.models.base import Alias, Extensible, Record, category_field, money_field, number_field
from domains.models.places import PlacedInField, link_field


class Asset(PlacedInField):
    """A piece of equipment, or a well where work orders and tags name one."""

    location = link_field("domains.Location", _("location"))

    class Meta:
        db_table = "assets"
        verbose_name = _("asset")
        verbose_name_plural = _("assets")
        ordering = ["name"]


class AssetAlias(Alias):
    target = models.ForeignKey(Asset, models.CASCADE, related_name="aliases", verbose_name=_("asset"))

    class Meta(Alias.Meta):
        db_table = "asset_aliases"
        verbose_name = _("asset alias")
        verbose_name_plural = _("asset aliases")


class WorkOrder(Record, Extensible):
    """A maintenance job on an asset."""

    wo_id = ExactCharField(_("work order"), max_length=NAME_LENGTH, unique=True)
    asset = link_field("domains.Asset", _("asset"), "work_orders")
    area = category_field(_("area"))
    priority = models.IntegerField(_("priority"), null=True, blank=True, help_text=_("1 is the most urgent."))
    status = category_field(_("status"))
    created_date = models.DateField(_("raised on"), null=True, blank=True, db_index=True)
    due_date = models.DateField(_("due date"), null=True, blank=True, db_index=True)
    completed_date = models.DateField(_("completed on"), null=True, blank=True)
    type = category_field(_("type"))
    breakdown = models.PositiveSmallIntegerField(
        _("breakdown"), null=True, blank=True, choices=[(1, _("Yes")), (0, _("No"))]
    )
    downtime_hours = number_field(_("downtime (hours)"))
    description = models.TextField(_("description"), blank=True, default="")
    cost = money_field(_("cost"))
    currency = ExactCharField(_("currency"), max_length=3)

    class Meta:
        db_table = "work_orders"
        verbose_name = _("work order")
        verbose_name_plural = _("work orders")
        ordering = ["-wo_id"]
        indexes = [
            models.Index(
                fields=["status", "due_date", "priority"], name="work_by_status"
            ),  # the backlog is a small part
            models.Index(fields=["due_date", "wo_id"], name="work_as_listed"),  # or MySQL sorts them all for one page
        ]
        constraints = [models.CheckConstraint(condition=~models.Q(currency=""), name="work_order_has_currency")]

    def __str__(self) -> str:
        return self.wo_id
