"""When records were last updated: the newest that there is, the last import, and the last edit by hand."""

from contextlib import suppress
from datetime import datetime
from typing import Any, Self

from django.db.models import Max, QuerySet
from pydantic import Field, model_validator

from core import formats
from core.access import visible
from core.caller import Caller
from core.formats import Lang
from core.phrases import listed, sentence
from core.refusals import Forbidden
from domains.analyses.common import local_day, scope_text
from domains.analyses.status.wording import heading, say
from domains.catalog import SUBJECTS, Purpose, Role, Shape, Subject
from domains.models import Import, Layer
from domains.query import Filter, Query, Table
from domains.query.describe import filter_text, when_text
from domains.query.links import admin_url
from domains.query.nesting import resolved
from domains.query.selection import Selection, as_time, iso
from domains.query.spec import Strict

NAMED_IN_HEADLINE = 6


class FreshnessParams(Strict):
    subject: str | None = Field(None, description="By default each that the caller may read.")
    filters: list[Filter] = Field([], max_length=20, description="As in that subject's query tool.")

    @model_validator(mode="after")
    def _fits_its_subject(self) -> Self:
        if self.subject:
            Query(subject=self.subject, filters=self.filters)
        elif self.filters:
            raise ValueError("filters need a subject")
        return self


def last_updated(params: FreshnessParams, caller: Caller) -> Table:
    lang, rows, narrowing = caller.lang, [], []
    if params.subject:
        query = Query(subject=params.subject, filters=params.filters)
        rows, narrowing = _rows(query, caller), [filter_text(query.about, each, lang) for each in params.filters]
    for name in () if params.subject else SUBJECTS:
        with suppress(Forbidden):
            rows += _rows(Query(subject=name), caller)
    what = [SUBJECTS[params.subject].label(lang), *narrowing] if params.subject else []
    told = [] if not rows else _of_one(rows[0], ", ".join(what), lang) if what else _of_all(rows, lang)
    columns = [heading("record", lang), heading("newest", lang, "date")]
    columns += [heading(name, lang, "time") for name in ("imported", "edited")]
    return Table(
        subject=params.subject or "",
        columns=[column for column in columns if any(row[column.name] for row in rows)],
        rows=rows,
        row_count=len(rows),
        matched=len(rows),
        understood=scope_text(caller, say(lang, "last_updated"), *what, period=None),
        headline=" ".join(map(sentence, told)),
        method=say(lang, "method_last_updated"),
        summary={"has_data": bool(rows), "subjects": [row["subject"] for row in rows]},
    )


def _rows(query: Query, caller: Caller) -> list[dict[str, Any]]:
    """One, or none where there are no such records."""
    selection = Selection(resolved(query, caller), caller)
    if not selection.rows.exists():
        return []
    times = {"imported": _imported(query, selection.rows, caller), "edited": _edited(selection.rows)}
    row = {name: time and iso(time.replace(second=0, microsecond=0)) for name, time in times.items()}
    row |= {"subject": query.subject, "record": query.about.label(caller.lang), "newest": _newest(selection, caller)}
    return [row | {"admin_url": admin_url(query, caller)}]


def _dated_by(subject: Subject) -> str:
    """Due dates and plans run ahead of today, and say nothing of freshness."""
    if subject.purpose == Purpose.PLANS or subject.lists:
        return ""
    return subject.name_of(Role.START) if subject.shape == Shape.REGISTER else subject.time


def _newest(selection: Selection, caller: Caller) -> str | None:
    subject = selection.subject
    if not (name := _dated_by(subject)):
        return None
    if subject.is_series and selection.covers and as_time(selection.covers[1]) <= caller.now:
        return iso(selection.covers[1])  # which is found without going through every reading
    is_a_date = subject.by_name[name].kind == "date"
    dated = selection.rows.annotate(dated=selection.scope[name])
    newest = dated.filter(dated__lte=caller.today if is_a_date else caller.now).aggregate(last=Max("dated"))["last"]
    return newest and iso(newest)


def _imported(query: Query, rows: QuerySet[Any], caller: Caller) -> datetime | None:
    imports = visible(caller.user, Import).filter(kind=query.subject, state=Import.State.DONE)
    if query.filters:
        imports = imports.filter(pk__in=rows.order_by().values("last_import"))
    return imports.aggregate(time=Max("created_at"))["time"]


def _edited(rows: QuerySet[Any]) -> datetime | None:
    layers = Layer.objects.filter(model=rows.model._meta.label_lower, row_id__in=rows.order_by().values("pk"))
    by_hand = layers.filter(change__source=None, change__undone_at=None)
    return by_hand.aggregate(time=Max("change__made_at"))["time"]


def _written(value: str, lang: Lang) -> str:
    return when_text(value, "time" if "T" in value else "date", lang)


def _of_one(row: dict[str, Any], what: str, lang: Lang) -> list[str]:
    facts = [say(lang, f"was_{n}", when=_written(row[n], lang)) for n in ("newest", "imported", "edited") if row[n]]
    return [f"{what}: {'; '.join(facts) or say(lang, 'undated')}"]


def _of_all(rows: list[dict[str, Any]], lang: Lang) -> list[str]:
    dated = [row for row in rows if row["newest"]]
    dated.sort(
        key=lambda row: (SUBJECTS[row["subject"]].purpose != Purpose.OUTPUT, not SUBJECTS[row["subject"]].is_series)
    )
    newest = [f"{row['record']} {formats.day(local_day(row['newest']), lang)}" for row in dated[:NAMED_IN_HEADLINE]]
    told = [say(lang, "newest_records", records=listed(newest, lang))] if newest else []
    for name in ("imported", "edited"):
        if row := max((row for row in rows if row[name]), key=lambda row: row[name], default=None):
            told.append(f"{say(lang, f'was_{name}', when=_written(row[name], lang))} ({row['record']})")
    return told or [say(lang, "undated")]
