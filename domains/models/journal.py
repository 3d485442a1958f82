"""What was done to the records, kept so that it can be taken back. `domains.journal` reads and writes these."""

from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.access import can
from core.limits import limits_of
from domains.models.base import KnownToParser
from domains.models.imports import Import
from domains.models.own import OwnRow
from domains.own import tables


class ChangeSet(models.Model):
    """One import, edit, deletion or merge: what is undone as a whole."""

    class Action(models.TextChoices):
        IMPORT = "import", _("import")
        ADD = "add", _("addition")
        EDIT = "edit", _("edit")
        DELETE = "delete", _("deletion")
        MERGE = "merge", _("merge")

    action = models.CharField(_("action"), max_length=10, choices=Action)
    model = models.CharField(_("kind"), max_length=100)  # its label, such as domains.well
    summary = models.CharField(_("rows"), max_length=200, blank=True)
    source = models.OneToOneField(Import, models.CASCADE, null=True, related_name="change_set")
    # By model and id, the wells, vendors, locations and tags that it named, with the keys of the names that it used.
    names = models.JSONField(default=dict)
    details = models.JSONField(default=dict)
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", verbose_name=_("user")
    )
    made_at = models.DateTimeField(_("time"), auto_now_add=True)
    undone_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", verbose_name=_("undone by")
    )
    undone_at = models.DateTimeField(_("undone at"), null=True)

    class Meta:
        db_table = "change_sets"
        verbose_name = _("change")
        verbose_name_plural = _("changes")
        ordering = ["-id"]
        default_permissions = ()  # the rights to the records decide

    def __str__(self) -> str:
        if self.source:
            return _("import %(source)s") % {"source": self.source}
        return f"{self.get_action_display()} #{self.pk} ({self.summary})"

    @staticmethod
    def kinds_for(user: Any) -> list[str]:
        return [model._meta.label_lower for model in journalled_models() if can(user, "view", model)]

    @classmethod
    def rows_for(cls, user: Any) -> models.QuerySet["ChangeSet"]:
        """Changes by hand. Imports have pages of their own. Of limited records, a user sees only their own changes."""
        rows = cls._default_manager.filter(model__in=cls.kinds_for(user), source=None)
        limited = [model._meta.label_lower for model in journalled_models() if limits_of(user).on(model)]
        return rows.filter(~models.Q(model__in=limited) | models.Q(made_by=user)) if limited else rows

    @property
    def row_model(self) -> Any:
        return tables.model_called(self.model)


class Layer(models.Model):
    """What one change did to one row. A row is its layers, laid over each other in order.

    A row that only the import which created it has touched has none: its `last_import` says it all.
    """

    class Action(models.TextChoices):
        CREATED = "created"
        GAVE = "gave"  # these values, whether or not the row had them already
        REMOVED = "removed"
        OUTLINED = "outlined"  # what is left of an undone creation: the columns that no row can do without
        MOVED = "moved"  # by a merge, from one well to another
        ABSORBED = "absorbed"  # by a merge, into its twin
        FILLED = "filled"  # by a merge: its blanks, from the twin that it absorbed

    change = models.ForeignKey(ChangeSet, models.CASCADE, null=True, related_name="layers", db_index=False)
    model = models.CharField(max_length=100)
    row_id = models.BigIntegerField()
    position = models.BigIntegerField()  # its change's id, if it has a change
    action = models.CharField(max_length=10, choices=Action)
    content = models.JSONField()  # by column, as text

    class Meta:
        db_table = "change_layers"
        default_permissions = ()
        indexes = [
            models.Index(fields=["model", "row_id"], name="layers_of_row"),
            models.Index(fields=["change", "model", "row_id"], name="layers_of_change"),
        ]

    def __str__(self) -> str:
        return f"{self.model} {self.row_id} {self.action}"

    @classmethod
    def last_id(cls, model: Any) -> int:
        """The highest id that a row of this model's database table has had. Own tables share one."""
        label = model._meta.label_lower
        own = models.Q(model__startswith=f"domains.{tables.PREFIX}")
        layers = cls.objects.filter(own if issubclass(model, OwnRow) else models.Q(model=label))
        return layers.aggregate(last=models.Max("row_id"))["last"] or 0


def journalled_models() -> list[Any]:
    shipped = (model for model in apps.get_models() if issubclass(model, KnownToParser) and model is not OwnRow)
    return [*shipped, *tables.own_models()]
