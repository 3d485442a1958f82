"""What has been open for long, in every subject whose rows can be."""

from contextlib import suppress
from typing import Any

from pydantic import Field

from core import formats
from core.caller import Caller
from core.phrases import listed, sentence
from core.refusals import NotRecorded
from domains.analyses.status.view import UNAVAILABLE, with_their_own_status
from domains.analyses.status.wording import heading, say
from domains.catalog import SUBJECTS, Role, Subject
from domains.query import Chart, Filter, Order, Query, Table, run
from domains.query.spec import Strict


class OpenItemParams(Strict):
    days: float = Field(30, ge=0, le=100_000, description="Open for more than this many days.")


def open_items(params: OpenItemParams, caller: Caller) -> Table:
    lang, rows = caller.lang, list[dict[str, Any]]()
    for subject in (subject for subject in with_their_own_status() if subject.field_with(Role.TIME_OPEN)):
        with suppress(*UNAVAILABLE):
            rows += _counted(subject, params.days, caller)
    if not rows:
        raise NotRecorded(say(lang, "no_ages"))
    rows.sort(key=lambda row: -row["count"])
    named = [row for row in rows if row["count"]] or rows
    told = [f"{formats.number(r['count'], lang)} {SUBJECTS[r['subject']].noun(lang, r['count'])}" for r in named]
    limit, total = say(lang, "n_days", n=params.days), sum(row["count"] for row in rows)
    sentences = [say(lang, "n_open", n=total, limit=limit, things=listed(told, lang))]
    if oldest := max((row for row in rows if row["count"]), key=lambda row: row["days_open"], default=None):
        thing = f"{SUBJECTS[oldest['subject']].noun(lang, 1)} {oldest['oldest']}"
        sentences.append(say(lang, "oldest_is", thing=thing, age=say(lang, "n_days", n=oldest["days_open"])))
    columns = [heading("record", lang), heading("count", lang, "number"), heading("oldest", lang)]
    return Table(
        subject="",
        columns=[*columns, heading("days_open", lang, "number")],
        rows=rows,
        row_count=len(rows),
        matched=total,
        understood=say(lang, "open_items", limit=limit),
        headline=" ".join(map(sentence, sentences)),
        method=say(lang, "method_open_items"),
        summary={"has_data": True, "subjects": [row["subject"] for row in rows]},
        chart=Chart(kind="bar", x="record", y=["count"]) if total else None,
    )


def _counted(subject: Subject, days: float, caller: Caller) -> list[dict[str, Any]]:
    """One row, or none where the subject has no records."""
    age = subject.name_of(Role.TIME_OPEN)
    filters = [Filter(field=subject.name_of(Role.UNFINISHED), values=[True]), Filter(field=age, op="gt", values=[days])]
    table = run(Query(subject=subject.name, filters=filters, order=Order(by=age, descending=True)), caller)
    oldest = table.rows[0] if table.rows else {}
    row = {"subject": subject.name, "record": subject.label(caller.lang), "count": table.matched}
    row |= {"oldest": oldest.get(subject.key[0]), "days_open": oldest.get(age), "admin_url": table.admin_url}
    return [row] if table.summary["has_data"] else []
