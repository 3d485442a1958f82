"""Imports that another system pushes over HTTP."""

import csv
import json
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

from django.urls import reverse
from pydantic import Field, StrictBool, StrictFloat, StrictInt, StrictStr
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import can, visible
from core.api.parsing import TooLarge, arguments_of, shapes_of
from core.api.views import ApiView
from core.body_limit import MAX_PUSH_BYTES, too_large
from core.models import User
from core.phrases import first_of
from core.refusals import Forbidden, Refusal, UnknownName
from core.validation import Params, Terse, validated
from domains.catalog import SUBJECTS
from domains.models import Import, ImportProfile
from domains.models.imports import can_import
from importing.files import File
from importing.kinds import all_kinds, importable_by
from importing.numbers import unmistakable
from importing.options import Options
from importing.report import ImportRefused, Report

MAX_ROWS = 100_000
MAX_SETS_OF_KEYS = 50

Row = dict[str, StrictStr | StrictInt | StrictFloat | StrictBool | None]


class PushOptions(Params):
    """Those of `import_data`, under the same names."""

    source: str = Field("", description="Whose figures these are, if not the default source's.")
    profile: str = Field("", description="Saved options to start from.")
    dry_run: bool = Field(False, description="Report, and store nothing.")
    map: dict[str, str] = Field({}, description="The column that each field is taken from.")
    set: dict[str, str] = Field({}, description="A field's value in every row.")
    unit: dict[str, str] = Field({}, description="A field's unit or currency, whatever its header says.")
    sheet: list[str] = []
    include: list[str] = Field([], description="Columns of a wide table that are wells.")
    figures: dict[str, str] = Field({}, description='By sheet, or under "" for any: the field of a wide table.')
    null: list[str] = Field([], description='More spellings of "missing".')
    day_first: bool | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = ""
    tz: str = Field("", description="Of times with no offset.")
    tag_prefix: str = ""
    overlap: Literal["append", "replace"] | None = Field(None, description="What rows without ids do to their period.")
    on_duplicate: Literal["error", "last", "sum"] = "error"
    skip_bad: bool = Field(False, description="Store the good rows, and report the rest.")
    ignore_totals: bool = False
    keep: list[str] = Field([], description="Unmatched columns that become the site's own.")
    keep_rest: bool = False
    type: dict[str, str] = Field({}, description="The type of each column that is kept.")


class Push(PushOptions):
    rows: list[Row] | None = Field(None, min_length=1, max_length=MAX_ROWS, description="Keys are read as headers are.")


def _bodies() -> dict[str, Any]:
    as_json, as_form = (model.model_json_schema(schema_generator=Terse) for model in (Push, PushOptions))
    as_form["properties"]["file"] = {"type": "string", "format": "binary", "description": "Repeat it for several."}
    return {
        "application/json": as_json | {"required": ["rows"]},
        "multipart/form-data": as_form | {"required": ["file"]},
    }


class PushView(ApiView):
    """Import a file or rows, all or none, with your account's rights. A refusal holds the report too."""

    params, output, tag = Push, Report, "records"
    body = _bodies()

    def post(self, request: Request, kind: str) -> Response:
        from importing.run import Run  # every server loads this module, and few are pushed to

        user = self.caller.user
        _check_kind(kind, user)
        uploads = request.FILES.getlist("file")
        given = validated(Push, _arguments(request))
        if bool(uploads) == bool(given.rows) or request.FILES.keys() - {"file"}:
            raise Refusal("body: send either a multipart `file`, or JSON with `rows`")
        if sum(upload.size or 0 for upload in uploads) > MAX_PUSH_BYTES:
            raise TooLarge(too_large(MAX_PUSH_BYTES))
        options = _options(given, kind, user)
        if given.rows:
            options = _for_rows(options, given.rows)
        with tempfile.TemporaryDirectory(prefix="sumur-push-") as folder:
            files = _as_files(given.rows, options, Path(folder)) if given.rows else _copies(uploads, Path(folder))
            record = Import(kind=kind, files=[file.name for file in files])
            run = Run(record, options, user, lambda fraction: None)
            try:
                report = run.perform(files, given.dry_run)
            except ImportRefused as refusal:
                problem = {"detail": str(refusal), "reason": refusal.reason}
                return Response(run.report.model_dump(mode="json") | problem, refusal.status)
        if record.rejects:
            report.rejects_file = reverse("admin:domains_import_rejects", args=[record.pk])
        return Response(report.model_dump(mode="json"))


def _check_kind(name: str, user: User) -> None:
    kind = all_kinds().get(name)
    is_private = kind and name in SUBJECTS and SUBJECTS[name].is_own and not can(user, "view", kind.model)
    if not kind or (is_private and not can_import(user, kind.model)):
        kinds = first_of(sorted(importable_by(user)), 50) or "none"
        raise UnknownName(f"kind: there is no such kind of record. Your account may import: {kinds}")
    if not can_import(user, kind.model):
        raise Forbidden(f"Your account may not import {name}.")


def _arguments(request: Request) -> dict[str, Any]:
    """A form may give a mapping as JSON or, as the command does, as FIELD=VALUE for each of its entries."""
    if request.FILES:
        form: Any = request.data
        form.pop("file", None)
        for name in (name for name, shape in shapes_of(PushOptions).items() if shape == "json"):
            if (texts := form.getlist(name)) and all("=" in text and not text.startswith("{") for text in texts):
                form[name] = json.dumps({key.strip(): value.strip() for key, value in (t.split("=", 1) for t in texts)})
    return arguments_of(request, Push)


def _options(given: Push, kind: str, user: User) -> Options:
    options = Options(**given.model_dump(exclude_unset=True, include=set(Options.model_fields)))
    if not given.profile:
        return options
    profiles = visible(user, ImportProfile).filter(kind=kind)
    if not (profile := profiles.filter(name=given.profile).first()):
        raise UnknownName(f"profile: {kind} has none of this name. Saved: {first_of(profiles) or 'none'}")
    return options.over(profile.options)


def _copies(uploads: list[Any], folder: Path) -> list[File]:
    files = [File(upload.name, folder / str(number)) for number, upload in enumerate(uploads)]
    for file, upload in zip(files, uploads, strict=True):
        with file.path.open("wb") as copy:
            shutil.copyfileobj(upload, copy)
    return files


def _for_rows(options: Options, rows: list[Row]) -> Options:
    """JSON leaves no doubt that 1.234 is a little over one."""
    has_fractions = any(isinstance(value, float) for row in rows for value in row.values())
    return options.model_copy(update={"encoding": "", "decimal": options.decimal or ("." if has_fractions else None)})


def _as_files(rows: list[Row], options: Options, folder: Path) -> list[File]:
    """A table for each set of keys, since a blank cell clears a stored value and a key left out must not."""
    if {} in rows:
        raise Refusal(f"rows.{rows.index({})}: has no keys")
    tables: dict[frozenset[str], list[Row]] = defaultdict(list)
    for row in rows:
        tables[frozenset(row)].append(row)
    if len(tables) > MAX_SETS_OF_KEYS:
        raise Refusal(f"rows: more than {MAX_SETS_OF_KEYS} different sets of keys; give every row the same ones")
    names = ["rows.csv"] if len(tables) == 1 else [f"rows-{number}.csv" for number in range(1, len(tables) + 1)]
    for name, own in zip(names, tables.values(), strict=True):
        _write(own, folder / name, options.decimal or ".")
    return [File(name, folder / name, part_of="rows") for name in names]


def _write(rows: list[Row], path: Path, decimal: str) -> None:
    header = list(rows[0])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(header)
        writer.writerows([_text(row[name], decimal) for name in header] for row in rows)


def _text(value: str | float | bool | None, decimal: str) -> str:
    if isinstance(value, float):
        return unmistakable(repr(value).removesuffix(".0"), decimal)
    return "" if value is None else str(value)
