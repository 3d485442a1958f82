"""What the models of all subjects share."""

import calendar
from datetime import date
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from core import generations
from core.fields import ExactCharField
from domains.keys import NAME_LENGTH, name_key
from domains.masking import unmask

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# The generation that covers names, categories, meanings and the glossary. Bulk writers bump it themselves.
RECORDS = "records"


def records_changed(model: type[models.Model]) -> None:
    """A bump that spares every process from reading other models' names again."""
    generations.bump(RECORDS, {"models": [model._meta.label_lower]})


def concerns(notes: list[generations.Note], *changed: type[models.Model]) -> bool:
    return any(model._meta.label_lower in note["models"] for note in notes for model in changed)


def category_field(label: "StrOrPromise") -> Any:
    """One of the company's own words: a status, a cause, an area."""
    return ExactCharField(label, max_length=NAME_LENGTH, blank=True, default="")


def number_field(label: "StrOrPromise") -> Any:
    return models.FloatField(label, null=True, blank=True)


def unit_field() -> Any:
    """The unit in which a quantity arrived, and in which answers give it back."""
    return models.CharField(_("shown in"), max_length=10, blank=True, default="")


def money_field(label: "StrOrPromise", required: bool = False) -> Any:
    return models.DecimalField(label, max_digits=20, decimal_places=2, null=not required, blank=not required)


def ends_after_start(name: str) -> models.CheckConstraint:
    return models.CheckConstraint(
        condition=Q(end_time__isnull=True) | Q(end_time__gte=F("start_time")),
        name=name,
        violation_error_message=_("It cannot end before it starts."),
    )


def days_in_month(day: date) -> int:
    return calendar.monthrange(day.year, day.month)[1]


class KnownToParser(models.Model):
    """A row whose change every process must learn of, for the words that it knows."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        unmask(self)
        super().save(*args, **kwargs)
        records_changed(type(self))

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        deleted = super().delete(*args, **kwargs)
        records_changed(type(self))
        return deleted


class Record(KnownToParser):
    """A row of the company's data."""

    last_import = models.ForeignKey(
        "domains.Import", models.PROTECT, null=True, editable=False, related_name="+", verbose_name=_("import")
    )

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            self.last_import = None  # edited by hand
            if kwargs.get("update_fields"):
                kwargs["update_fields"] = [*kwargs["update_fields"], "last_import"]
        super().save(*args, **kwargs)


class Extensible(models.Model):
    """A row that may have columns of the site's own. `domains.own.fields` reads and writes them."""

    own = models.JSONField(null=True, editable=False)
    own_fields: tuple[Any, ...] = ()

    class Meta:
        abstract = True


class Keyed(models.Model):
    """A name with the normalised key under which it is unique."""

    name = ExactCharField(_("name"), max_length=NAME_LENGTH, db_index=True)
    key = ExactCharField(max_length=NAME_LENGTH, unique=True, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = name_key(self.name)
        super().save(*args, **kwargs)

    def namesakes(self) -> tuple[type[models.Model], type[models.Model]]:
        """The model that is named and the model of its aliases: a key may stand in only one of them."""
        raise NotImplementedError

    def _without_own(self, namesakes: models.QuerySet[Any]) -> models.QuerySet[Any]:
        return namesakes.exclude(pk=self.pk) if namesakes.model is type(self) else namesakes

    def clean(self) -> None:
        for model in self.namesakes():
            others = model._default_manager.filter(key=name_key(self.name))
            if taken := self._without_own(others).first():
                text = _("This is the same name as “%(name)s”.") % {"name": taken}
                raise ValidationError({"name": ValidationError(text, "unique")})


class Named(Keyed, Record):
    """A well, vendor, location, asset, rig or tag: found by its name or any of its `aliases`."""

    class Meta:
        abstract = True

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        """A former name stays as an alias, or the next file that uses it would create the row again."""
        former = type(self)._default_manager.filter(pk=self.pk).first() if self.pk else None
        super().save(*args, **kwargs)
        if former and former.key != self.key:
            aliases = self.alias_model().objects
            aliases.filter(target=self, key=self.key).delete()
            aliases.get_or_create(key=former.key, defaults={"name": former.name, "target": self})

    def _without_own(self, namesakes: models.QuerySet[Any]) -> models.QuerySet[Any]:
        """It may take one of its own aliases as its name."""
        is_alias = namesakes.model is self.alias_model()
        return namesakes.exclude(target=self.pk) if is_alias and self.pk else super()._without_own(namesakes)

    @classmethod
    def alias_model(cls) -> Any:
        return cls._meta.get_field("aliases").related_model

    def namesakes(self) -> tuple[type[models.Model], type[models.Model]]:
        return type(self), self.alias_model()


def depth_of(model: Any) -> int:
    """The longest chain of links from its rows to names. What is named comes before what names it."""
    linked = (f.related_model for f in model._meta.fields if f.is_relation and issubclass(f.related_model, Named))
    return max((depth_of(other) + 1 for other in linked), default=0)


class Alias(Keyed, Record):
    """Another name for its `target`."""

    class Meta:
        abstract = True
        ordering = ["name"]

    def namesakes(self) -> tuple[Any, type[models.Model]]:
        return self._meta.get_field("target").related_model, type(self)


class Grain(models.TextChoices):
    DAY = "day", _("day")
    MONTH = "month", _("month")


class Periodic(Record):
    """A figure for one day, or for the whole month that starts on `date`."""

    date = models.DateField(_("date"), db_index=True)
    grain = models.CharField(_("covers one"), max_length=5, choices=Grain, default=Grain.DAY)

    class Meta:
        abstract = True

    def clean(self) -> None:
        if self.grain == Grain.MONTH and self.date and self.date.day != 1:
            raise ValidationError({"date": _("A month's row is dated on the first of the month.")})


class Interval(Record):
    """Something with a start and, once it is over, an end."""

    start_time = models.DateTimeField(_("start"), db_index=True)
    end_time = models.DateTimeField(_("end"), null=True, blank=True)

    class Meta:
        abstract = True
