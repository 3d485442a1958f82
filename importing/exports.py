"""Records as files that import back unchanged, and the empty template of each kind."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import FileResponse, HttpRequest
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core import audit, formats
from core.caller import Caller
from core.models import SiteSettings, User
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Kind
from domains.limits import hidden_names
from domains.models.base import Grain
from domains.query.scope import Scope
from domains.units import Quantity, find_unit
from importing.dates import zone_in
from importing.headers import Matcher
from importing.kinds import ImportField, ImportKind, all_kinds
from importing.naming import ALIAS_SEPARATORS
from importing.writers import Page, write_csv, write_xlsx

MAX_ROWS = {"csv": 2_000_000, "xlsx": 200_000}

Getter = Callable[[dict[str, Any]], Any]


def export(rows: QuerySet[Any], extension: str, user: User) -> FileResponse:
    """`rows` are one subject's, and have passed the access gate."""
    kind = next(kind for kind in all_kinds().values() if kind.model is rows.model)
    count = rows[: MAX_ROWS[extension] + 1].count()
    if count > MAX_ROWS[extension]:
        message = _("One %(type)s file takes at most %(most)d rows. Filter the list first.")
        raise Refusal(message % {"type": extension.upper(), "most": MAX_ROWS[extension]})
    site = SiteSettings.current()
    unwritten = ["grain", *kind.rules.get("alongside", [])]  # a month is written as one
    hidden = hidden_names(user, SUBJECTS[kind.name])
    fields = [field for field in kind.fields if field.name not in (*unwritten, *hidden)]
    fields = [field for field in fields if field.name != "uwi" or rows.filter(**{f"{_path(field, kind)}__gt": ""})[:1]]
    fields.sort(key=lambda field: field.name not in kind.required)
    rows, fields = _as_answered(rows, fields, Scope(SUBJECTS[kind.name], Caller(user)))
    headers, getters = zip(*(_column(field, kind, rows, site) for field in fields), strict=True)
    read = (*fields, *(field for field in kind.fields if field.column))
    values = rows.values("pk", *{_path(field, kind) for field in read} - {""})
    page = Page(str(kind.label), headers, ([get(row) for get in getters] for row in values.iterator()))
    name = f"{kind.name}-{timezone.localdate()}.{extension}"
    response = download(page, name)
    audit.record(user, audit.Action.EXPORT, name, rows=count)
    return response


def template(kind: ImportKind, extension: str) -> FileResponse:
    """A header row in the reader's language and the site's units."""
    site, matcher = SiteSettings.current(), Matcher(kind)
    headers = []
    fields = (field for field in kind.shown_fields if field.name not in kind.rules.get("alongside", []))
    for field in sorted(fields, key=lambda field: field.name not in kind.key):
        label = capfirst(field.title)
        name = label if matcher.exactly(label) == field.name else field.name
        unit = _site_symbol(field, site) if field.unit_column else field.currency or field.unit
        headers.append(f"{name} ({unit})" if unit else name)
    return download(Page(str(kind.label), headers, []), f"{kind.name}-template.{extension}")


def download(page: Page, name: str) -> FileResponse:
    """As CSV or as a workbook, by the name's extension."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    if name.endswith(".csv"):
        write_csv(page, file)
    else:
        write_xlsx([page], file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name)


def _as_answered(rows: QuerySet[Any], fields: list[ImportField], scope: Scope) -> tuple[Any, list[ImportField]]:
    """Where something outranks a stored value, as an order's lines do its amount, the file has what answers have."""
    paths = {field.name: f"exported_{field.name}" for field in scope.subject.fields if field.preferred}
    rows = rows.annotate(**{path: scope[name] for name, path in paths.items()})
    return rows, [replace(field, path=paths.get(field.name, field.path)) for field in fields]


def _path(field: ImportField, kind: ImportKind) -> str:
    if field.path:
        return field.path
    if field.name == "uwi" and not field.column:
        return f"{kind.by_name['well_id'].column.removesuffix('_id')}__uwi"
    return field.column.removesuffix("_id") + "__name" if field.names not in (None, kind.model) else field.column


def _site_symbol(field: ImportField, site: SiteSettings) -> str:
    symbols: dict[Any, str] = {
        Quantity.GAS: site.gas_unit,
        Quantity.PRESSURE: site.pressure_unit,
        Quantity.LENGTH: site.length_unit,
    }
    unit: Any = find_unit(symbols.get(field.quantity, site.liquid_unit))
    return str(unit.per_day(field.is_rate))


def _column(field: ImportField, kind: ImportKind, rows: QuerySet[Any], site: SiteSettings) -> tuple[str, Getter]:
    name, path = field.name, _path(field, kind)
    if name == "aliases":
        aliases: dict[int, list[str]] = defaultdict(list)
        for target, alias in kind.model.alias_model().objects.values_list("target_id", "name"):
            aliases[target] += [] if re.search(ALIAS_SEPARATORS, alias) else [alias]
        return name, lambda row: "; ".join(aliases[row["pk"]])
    if field.unit_column:
        used = rows.exclude(**{field.unit_column: ""}).order_by().values_list(field.unit_column).annotate(n=Count("*"))
        commonest = max(used, key=lambda pair: pair[1], default=[""])[0]
        unit: Any = find_unit(commonest, field.quantity) or find_unit(_site_symbol(field, site))
        unit = unit.per_day(field.is_rate)
        return f"{name} ({unit})", lambda row: row[path] and formats.tidy(unit.from_stored(row[path]))
    if shown := find_unit(field.unit):
        return f"{name} ({shown})", lambda row: row[path] and formats.tidy(shown.from_stored(row[path]))
    if field.own and field.currency:
        return f"{name} ({field.currency})", lambda row: row[path]
    if field.kind == Kind.TIME:
        zone = zone_in(name) or timezone.get_default_timezone()
        return name if zone == UTC else f"{name} ({zone})", lambda row: row[path] and _time(row[path].astimezone(zone))
    if name == "date" and kind.is_periodic:
        return name, lambda row: f"{row[path]:%Y-%m}" if row["grain"] == Grain.MONTH else row[path]
    return name, lambda row: row[path]


def _time(local: datetime) -> datetime | str:
    """A spreadsheet's cell has no room for microseconds, nor for which pass of a repeated hour it is."""
    return local.isoformat() if local.microsecond or local.fold else local


def _action(page: Any, request: HttpRequest, rows: QuerySet[Any], extension: str) -> FileResponse | None:
    try:
        return export(rows, extension, request.user)  # type: ignore[arg-type]
    except Refusal as refusal:
        page.message_user(request, str(refusal), messages.ERROR)
        return None


@admin.action(permissions=["view"], description=gettext_lazy("Export the selected rows as CSV"))
def export_csv(page: Any, request: HttpRequest, rows: QuerySet[Any]) -> FileResponse | None:
    return _action(page, request, rows, "csv")


@admin.action(permissions=["view"], description=gettext_lazy("Export the selected rows as XLSX"))
def export_xlsx(page: Any, request: HttpRequest, rows: QuerySet[Any]) -> FileResponse | None:
    return _action(page, request, rows, "xlsx")
