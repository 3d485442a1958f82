"""Pages for assets, rigs and locations, and the links that they and tags have."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from core.access import can, closed_fields, visible
from core.admin.navigation import Menu, Section
from core.admin.panels import Panels
from domains.admin.latest import LATEST, latest
from domains.admin.names import NamedAdmin, PlainNamedAdmin
from domains.analyses.common import only
from domains.catalog import Entity
from domains.limits import known_links
from domains.linking import COLUMNS, MODELS, Thing, links
from domains.models import Asset, Link, Location, Named, Rig, Well

PANELS = Panels()  # its functions take the request and a tag, an asset, a location or a rig
_ENTITIES = {model: entity for entity, model in MODELS.items()}
_WHY: dict[str, object] = {
    Link.How.STATED: _("as set below"),
    Link.How.PROPOSED: _("from its name"),
    Link.How.FOLLOWS: _("follows from the above"),
}
_PLACES = {  # from the smallest
    Entity.ASSET: _("asset"),
    Entity.LOCATION: _("location"),
    Entity.RIG: _("rig"),
    Entity.WELL: _("well"),
    Entity.FIELD: _("field"),
    Entity.AREA: _("area"),
}


def _may_see(request: HttpRequest, entity: Entity) -> bool:
    """Fields and areas are words on wells."""
    return can(request.user, "view", MODELS.get(entity, Well))


class PlacedAdmin(NamedAdmin):
    panels = PANELS

    def get_autocomplete_fields(self, request: HttpRequest) -> list[str]:
        return [str(entity) for entity in COLUMNS[_ENTITIES[self.model]] if entity in MODELS]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        """The links come after its own columns, from the nearest."""
        places = COLUMNS[_ENTITIES[self.model]]
        source = self.source_for(request)
        own = [name for name in super().get_fields(request, obj) if name not in (*places, "ignores_name", source)]
        closed = [field.name for field in closed_fields(request.user, self.model)]
        shown = [str(entity) for entity in places if entity not in closed]
        return [*own, *shown, *["ignores_name"] * bool(shown), *[source] * bool(obj)]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if "field" in form.base_fields:
            names = {*visible(request.user, Well).order_by().values_list("field", flat=True).distinct()}
            choices = [(name, name or "–") for name in sorted({"", *names, getattr(obj, "field", "")})]
            form.base_fields["field"] = forms.ChoiceField(
                label=capfirst(_("field")), choices=choices, required=False, widget=UnfoldAdminSelectWidget
            )
        return form


@admin.register(Asset)
class AssetAdmin(PlacedAdmin, PlainNamedAdmin):
    menu = Menu(Section.SUPPLY, "settings", 25)


@admin.register(Rig)
class RigAdmin(PlacedAdmin, PlainNamedAdmin):
    menu = Menu(Section.OPERATIONS, "construction", 60)


@admin.register(Location)
class LocationAdmin(PlacedAdmin, PlainNamedAdmin):
    menu = Menu(Section.SAFETY, "location_on", 30)


@PANELS.register("admin/domains/place.html", position=10)
def place(request: HttpRequest, row: Named) -> dict[str, Any] | None:
    kind = _ENTITIES[type(row)]
    if not any(_may_see(request, entity) for entity in COLUMNS[kind]):
        return None
    found = links.get().places_by_name(kind, [row.name])[row.name]
    known = {
        entity: known_links(request.user, entity, kind, [row.name]) for entity in _PLACES if _may_see(request, entity)
    }
    shown = [other for entity in known for other in sorted(found) if other[0] == entity and other[1] in known[entity]]
    return {"places": [(_PLACES[other[0]], other[1], page_of(request, other), _WHY[found[other]]) for other in shown]}


def field_url(name: str) -> str:
    return f"{reverse('admin:domains_field_page')}?{urlencode({'name': name})}"


def page_of(request: HttpRequest, thing: Thing) -> str:
    if thing[0] == Entity.FIELD:
        return field_url(thing[1]) if visible(request.user, Well).filter(field=thing[1]).exists() else ""
    model = MODELS.get(thing[0])
    row = visible(request.user, model).filter(name=thing[1]).first() if model else None
    return reverse(f"admin:domains_{row._meta.model_name}_change", args=[row.pk]) if row else ""


def _held(request: HttpRequest, row: Named, wanted: Entity) -> list[str]:
    return known_links(request.user, wanted, _ENTITIES[type(row)], [row.name])


@PANELS.register(LATEST, position=20)
def tags(request: HttpRequest, row: Named) -> dict[str, Any] | None:
    names = _held(request, row, Entity.TAG) if isinstance(row, Asset) else []
    return latest(request, "signals", only("tag_id", names), "tag_id", "tag_name", "unit", "description")


@PANELS.register(LATEST, position=21)
def drilling_jobs(request: HttpRequest, row: Named) -> dict[str, Any] | None:
    of_rig = only("rig", [row.name] if isinstance(row, Rig) else [])
    return latest(request, "drilling_jobs", of_rig, "job_id", "well_id", "type", "start_date", "end_date")


@PANELS.register(LATEST, position=21)
def drilling_events(request: HttpRequest, row: Named) -> dict[str, Any] | None:
    of_rig = only("rig", [row.name] if isinstance(row, Rig) else [])
    return latest(request, "drilling_events", of_rig, "start_time", "well_id", "event_type", "sub_cause", "hours")


@PANELS.register(LATEST, position=22)
def incidents(request: HttpRequest, row: Named) -> dict[str, Any] | None:
    places = only("location", _held(request, row, Entity.LOCATION) if isinstance(row, Rig | Location) else [])
    return latest(request, "hsse_incidents", places, "event_time", "location", "severity", "description")


@PANELS.register(LATEST, position=23)
def work_orders(request: HttpRequest, row: Named) -> dict[str, Any] | None:
    assets = only("asset_id", _held(request, row, Entity.ASSET) if isinstance(row, Asset | Location) else [])
    return latest(request, "work_orders", assets, "wo_id", "due_date", "status", "description")
