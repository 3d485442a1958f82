"""Why an import that is sound should still wait for a person."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from core.phrases import first_of
from importing.feeds import memory
from importing.feeds.models import Delivery, Feed
from importing.files import XML
from importing.run import Run

FEW_CHANGES = 20  # are never unusual
MANY_CHANGES = 1000  # always are
USUAL_SHARE = 0.2


def columns_of(run: Run) -> list[str]:
    """The headers, without those of a wide table that are wells, tags or days, and so come and go."""
    headers: set[str] = set()
    for layout in (layout for layout in run.folder.layouts if layout.grid.sheet.file.suffix not in XML):
        fixed = [column for source in layout.sources.values() for column in source.columns]
        headers.update(column.header for column in (fixed if layout.spreads else layout.grid.columns))
    return sorted({" ".join(header.casefold().split()) for header in headers} - {""})


def reasons_to_wait(run: Run, delivery: Delivery, is_overtaken: bool, new_rows: int | None) -> Iterator[str]:
    """`is_overtaken` tells that the file was refused or out of reach, and later ones have been stored since.

    `new_rows` is how many are new, if the others were read before, and so may have been undone or edited since.
    """
    report, feed = run.report, delivery.feed
    if change := _change_of_columns(delivery):
        yield change
    changed = report.updated + report.removed
    if changed > _most_changes(feed, run):
        message = _("It would change %(updated)d stored rows and remove %(removed)d, which is unusually many.")
        yield message % {"updated": report.updated, "removed": report.removed}
    elif changed and is_overtaken:
        yield _("It would change stored rows, and newer files have been imported since it came.")
    elif new_rows is not None and (changed or report.created > new_rows):
        yield _(
            "Rows were added among older ones. To read those again would also change stored rows, or bring some back."
        )


def _most_changes(feed: Feed, run: Run) -> float:
    if feed.most_changes is not None:
        return feed.most_changes
    report = run.report
    if report.updated + report.removed <= FEW_CHANGES:
        return FEW_CHANGES
    if feed.resumes:  # it is sent only what is new or changed, so the measure is the whole table
        stored = run.kind.model.objects.order_by()[: int(MANY_CHANGES / USUAL_SHARE)].count()
    else:
        stored = report.updated + report.removed + report.unchanged
    return min(USUAL_SHARE * stored, MANY_CHANGES)


def _change_of_columns(delivery: Delivery) -> str:
    """The first run's files say what is usual."""
    stored = memory.imported(delivery.feed)
    if not delivery.columns or not stored.exclude(run=delivery.run_id).exists():
        return ""
    now = set(delivery.columns)
    known = [set(columns) for columns in stored.values_list("columns", flat=True)[: memory.RECENT] if columns]
    if not known or now in known:
        return ""
    nearest = min(known, key=lambda columns: len(columns ^ now))
    names = {"new": first_of(sorted(now - nearest), 20) or "–", "gone": first_of(sorted(nearest - now), 20) or "–"}
    return _("Its columns have changed. New: %(new)s. Gone: %(gone)s.") % names
