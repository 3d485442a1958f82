"""The rows of own tables, on the page of the well, field, asset, location, rig or vendor that they name."""

from typing import Any

from django.http import HttpRequest

from core.admin.panels import WELL_PANELS
from domains.admin import field_page, places
from domains.admin.latest import LATEST, latest
from domains.admin.names import NamedAdmin
from domains.analyses.common import only
from domains.catalog import SUBJECTS, Entity, Kind, Subject
from domains.models import Named

SHOWN_COLUMNS = 5


def own_rows(request: HttpRequest, row: Named) -> list[dict[str, Any] | None]:
    return [
        latest(request, subject.name, only(field.name, [row.name]), *_columns(subject, field.name))
        for subject in SUBJECTS.values()
        for field in (subject.fields if subject.is_own else ())
        if field.kind == Kind.NAME and subject.named_model(field.name) is type(row)
    ]


@field_page.PANELS.register(LATEST, position=40)
def own_rows_in_a_field(request: HttpRequest, name: str) -> list[dict[str, Any] | None]:
    return [
        latest(request, subject.name, only(field, [name]), *_columns(subject, field))
        for subject in SUBJECTS.values()
        if subject.is_own and (field := subject.name_of(Entity.FIELD))
    ]


def _columns(subject: Subject, link: str) -> list[str]:
    stored = [field.name for field in subject.fields if field.is_stored]
    names = dict.fromkeys([*subject.key, subject.time, *stored])
    return [name for name in names if name not in ("", link)][:SHOWN_COLUMNS]


for panels in (WELL_PANELS, places.PANELS, NamedAdmin.panels):
    panels.register(LATEST, position=40)(own_rows)
