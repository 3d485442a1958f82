"""The site's own tables and columns. No table is made or altered for them: `domains.own` says how they are read."""

import secrets
from typing import Any

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from core import generations
from core.fields import ExactCharField
from domains.keys import NAME_LENGTH
from domains.models.base import RECORDS, Extensible, Record

DEFINITIONS = "definitions"  # their generation
MAX_TABLES = 200
MAX_COLUMNS = 120  # of one table. An import stages them as real columns, and MySQL's rows have room for no more
MAX_KEY_COLUMNS = 4  # what MySQL can index while staging
MAX_ROWS = 1_000_000  # of one table
MAX_FORMULAS = 50  # of one table


def definitions_changed() -> None:
    generations.bump(RECORDS)
    generations.bump(DEFINITIONS)


class Definition(models.Model):
    """What every process builds its subjects from, at its next request."""

    class State(models.TextChoices):
        DRAFT = "draft", _("draft")  # known only to the import that brings it
        IN_USE = "in_use", _("in use")
        RETIRED = "retired", _("retired")  # its values are kept
        FORMER = "former", _("former")  # a column as it was before a change of type, with the values that it had

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.IN_USE)
    label_en = models.CharField(_("name in English"), max_length=100)
    label_id = models.CharField(_("name in Indonesian"), max_length=100, blank=True)
    words = models.TextField(
        _("other words"), blank=True, help_text=_("What people call it, in either language, parted by commas.")
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.label_en

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        definitions_changed()

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        deleted = super().delete(*args, **kwargs)
        definitions_changed()
        return deleted

    @property
    def labels(self) -> dict[str, str]:
        return {"en": self.label_en, "id": self.label_id or self.label_en}


class OwnTable(Definition):
    """A register that the company keeps beside the shipped kinds."""

    name = ExactCharField(_("name in commands and tools"), max_length=40, unique=True)
    about = models.CharField(_("what it holds"), max_length=300, blank=True)

    class Meta:
        db_table = "own_tables"
        verbose_name = _("own table")
        verbose_name_plural = _("own tables")
        ordering = ["name"]


def new_attr() -> str:
    return f"own_{secrets.token_hex(4)}"


class OwnColumn(Definition):
    """A column of an own table, or one that the site has added to a shipped kind."""

    class Type(models.TextChoices):
        CATEGORY = "category", _("category")
        TEXT = "text", _("text")
        ID = "id", _("ID")
        NUMBER = "number", _("number")
        MONEY = "money", _("money")
        DATE = "date", _("date")
        TIME = "time", _("date and time")
        YES_NO = "yes_no", _("yes or no")
        FIELD = "field", _("oil or gas field")
        AREA = "area", _("area")
        WELL = "well", _("well")
        LOCATION = "location", _("location")
        ASSET = "asset", _("asset")
        RIG = "rig", _("rig")
        VENDOR = "vendor", _("vendor")

    # Each is a column of OwnRow, so an own table has at most one of each, and a shipped kind gains none.
    LINKS = (Type.WELL, Type.LOCATION, Type.ASSET, Type.RIG, Type.VENDOR)

    subject = models.CharField(_("table"), max_length=50, db_index=True)  # its name
    name = ExactCharField(_("name in commands and tools"), max_length=60)
    headers = models.JSONField(_("headers"), default=list, blank=True)  # by which imports find it
    type = models.CharField(_("type"), max_length=10, choices=Type)
    # Of money, the currency: where it is blank, each row's is in the column whose role is the currency.
    unit = models.CharField(_("unit or currency"), max_length=20, blank=True)
    # What its kept header means, once its figures have been converted: the files that come are as they were.
    unit_in_files = models.CharField(_("unit in files"), max_length=20, blank=True)
    is_level = models.BooleanField(
        _("a level"), default=False, help_text=_("Such as a stock, a price or a percentage, which is never summed.")
    )
    role = models.CharField(_("role"), max_length=20, blank=True)  # a `catalog.Role`
    refers_to = models.CharField(_("holds the IDs of"), max_length=50, blank=True)  # a subject's name
    is_key = models.BooleanField(_("part of the key"), default=False)
    is_time = models.BooleanField(_("dates the row"), default=False)
    position = models.PositiveIntegerField(_("position"), default=0)
    attr = ExactCharField(max_length=20, default=new_attr, editable=False)  # a column of OwnRow, or a key of `own`

    class Meta:
        db_table = "own_columns"
        verbose_name = _("own column")
        verbose_name_plural = _("own columns")
        ordering = ["subject", "position", "id"]
        constraints = [models.UniqueConstraint(fields=["subject", "attr"], name="one_own_column")]

    @property
    def is_in_json(self) -> bool:
        return self.attr.startswith("own_")

    @property
    def indexed_attr(self) -> str:
        """The column of OwnRow that suits it, if there is one."""
        if self.type in self.LINKS:
            return self.type
        if self.is_time:
            return "date" if self.type == self.Type.DATE else "row_time"
        return "row_key" if self.is_key and self.type in (self.Type.ID, self.Type.CATEGORY) else ""


class OwnFormula(Definition):
    """A calculated column, a measure or a named condition, of an own table or of a shipped kind."""

    subject = models.CharField(_("table"), max_length=50, db_index=True)  # its name
    name = ExactCharField(_("name in commands and tools"), max_length=60)
    text = models.TextField(_("formula"))  # with each column as [name]
    unit = models.CharField(_("unit or currency"), max_length=20, blank=True)  # blank: it follows from the formula
    is_level = models.BooleanField(_("a level"), null=True, blank=True)  # null: likewise
    role = models.CharField(_("role"), max_length=20, blank=True)  # a `catalog.Role`

    class Meta:
        db_table = "own_formulas"
        verbose_name = _("formula")
        verbose_name_plural = _("formulas")
        ordering = ["subject", "id"]
        default_permissions = ()  # those to own columns decide


class DefinitionChange(models.Model):
    """What someone did to one table's definitions. `importing.redefining` makes these, and undoes them."""

    subject = models.CharField(_("table"), max_length=50, db_index=True)  # its name
    edits = models.JSONField()  # for each definition: its model and id, and its values before and after
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", verbose_name=_("user")
    )
    made_at = models.DateTimeField(_("time"), auto_now_add=True)

    class Meta:
        db_table = "definition_changes"
        ordering = ["-id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.subject} #{self.pk}"


def _link(to: str) -> Any:
    return models.ForeignKey(f"domains.{to}", models.PROTECT, null=True, blank=True, related_name="own_rows")


class OwnRow(Record, Extensible):
    """A row of any own table. Read and write it through its table's model, from `domains.own.tables`."""

    table = models.ForeignKey(OwnTable, models.PROTECT, editable=False, db_index=False, related_name="rows")
    row_key = ExactCharField(max_length=NAME_LENGTH, blank=True, default="")
    date = models.DateField(null=True, blank=True)
    row_time = models.DateTimeField(null=True, blank=True)
    well = _link("Well")
    location = _link("Location")
    asset = _link("Asset")
    rig = _link("Rig")
    vendor = _link("Vendor")

    class Meta:
        db_table = "own_rows"
        default_permissions = ()  # each table has its own
        indexes = [
            models.Index(fields=["table", name], name=f"own_by_{name}") for name in ("row_key", "date", "row_time")
        ]

    def __str__(self) -> str:
        return self.row_key
