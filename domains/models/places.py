"""What stands somewhere. Its columns hold the links that staff made; `domains.linking` proposes the others."""

from typing import TYPE_CHECKING, Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.access import Person, can
from core.limits import limits_of
from domains.models.base import Named, category_field
from domains.models.wells import Well

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


def link_field(model: str, label: "StrOrPromise", related_name: str = "%(class)ss") -> Any:
    return models.ForeignKey(model, models.PROTECT, related_name, null=True, blank=True, verbose_name=label)


class Placed(Named):
    """A tag, an asset, a location or a rig."""

    moves = False  # whether those who know it from their own field may find it in another
    well = link_field("domains.Well", _("well"))
    ignores_name = models.BooleanField(
        _("ignore its name"), default=False, help_text=_("Tick this if its name suggests a place where it is not.")
    )

    class Meta:
        abstract = True

    @classmethod
    def closed_to(cls, user: Person) -> list[Any]:
        """Its links to places that the user may not read. Fields are words on wells."""
        links = [field for field in cls._meta.fields if field.name in ("location", "rig", "well", "field")]
        if cls.moves and limits_of(user).on(cls).fields is not None:
            return links
        return [link for link in links if not can(user, "view", link.related_model or Well)]


class PlacedInField(Placed):
    """One that may be in a field, and at none of its wells."""

    field = category_field(_("field"))

    class Meta:
        abstract = True
