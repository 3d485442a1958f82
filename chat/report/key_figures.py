"""What a weekly or a monthly report opens with: its tiles, and what has not arrived."""

from typing import Any

from chat.pages.replies import Result
from chat.pages.rows import Rows
from chat.report import routes, sections
from chat.report.draft import Detail, Draft, Figure
from core import formats
from domains.analyses.status.wording import brief, signed

# The rows of the status that get a tile.
VOLUMES = ("mean_oil", "mean_gas", "mean_condensate")
EVENTS = ("deferred_oil", "npt", "recordable")


def tiles(draft: Draft, status: Result | None, compliance: Result | None) -> list[list[Figure]]:
    lines = {row["key"]: row for row in status.table.rows} if status else {}
    volumes, events = (
        [_tile(draft, status, lines, key) for key in keys if status and key in lines] for keys in (VOLUMES, EVENTS)
    )
    if efficiency := draft.look_up("deferments", routes.analysis("production_efficiency", draft.span.period)):
        main = sorted(efficiency.table.rows, key=lambda row: row["product"] != draft.product("oil"))[:1]
        for row in main if "deferred_oil" in lines or "deferred_gas" in lines else ():
            label = draft.say("efficiency", product=row["product"])
            volumes.append(Figure(label, round(row["efficiency"], 1), "%", efficiency.records_url))
    if compliance:
        percent = round(compliance.table.rows[0]["percent"], 1)
        events.append(Figure(draft.say("pm_compliance"), percent, "%", compliance.records_url))
    return [volumes, events]


def _tile(draft: Draft, status: Result, lines: dict[str, dict[str, Any]], key: str) -> Figure:
    row, details = lines[key], []
    if (share := lines.get(key.removeprefix("mean_"), {}).get("attainment")) is not None:
        text = draft.say("of_target", share=formats.amount(round(share, 1), "%", draft.lang))
        details.append(Detail(text, "short" if share < 100 else "met"))
    if key in VOLUMES and row["change"] is not None:
        details.append(
            Detail(draft.say(f"on_last_{draft.span.kind}", change=signed(round(row["change"], 1), "%", draft.lang)))
        )
    elif row["before"] is not None:
        details.append(
            Detail(draft.say(f"last_{draft.span.kind}", value=formats.number(brief(row["before"]), draft.lang)))
        )
    records = Rows.behind(status.table.model_copy(update={"admin_url": row["admin_url"]}), status.caller)
    return Figure(row["figure"], brief(row["value"]), row["unit"], records.url if records else "", details)


def warn_of_gaps(draft: Draft, status: Result | None) -> None:
    """A total of days or wells that have not all arrived must not pass for the period's."""
    span = draft.span
    if "production" not in draft.last_days:
        return
    if not status or not any(row["key"] in sections.PRODUCTS for row in status.table.rows):
        draft.production_ends = sections.last_production(draft)
        last = draft.say("last_record", day=draft.written(draft.production_ends)) if draft.production_ends else ""
        draft.warnings.append(f"{draft.say(f'no_production_{span.kind}')} {last}".strip())
        return
    missing = draft.look_up("production", routes.analysis("wells_not_reported", span.period))
    if (newest := draft.last_days["production"]) < span.until:
        draft.warnings.append(draft.say("production_ends", day=draft.written(newest)))
    if missing and missing.table.rows:
        draft.warnings.append(missing.table.headline)
