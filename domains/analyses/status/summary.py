"""How we are doing, and what has changed."""

from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, model_validator

from core import formats
from core.caller import Caller
from core.phrases import sentence
from domains.analyses.common import period_before, scope_text
from domains.analyses.indicators import IndicatorParams
from domains.analyses.status import findings, scorecard
from domains.analyses.status.scorecard import Line
from domains.analyses.status.view import View, days, like_for_like
from domains.analyses.status.wording import say
from domains.query import Period, Table
from domains.query.describe import period_text
from domains.subjects.wells import OF_A_WELL

STALE_AFTER = timedelta(days=2)
Rows = list[tuple[Period | None, Line]]


class StatusParams(IndicatorParams):
    subject = "production"

    measures: list[Literal["oil", "gas", "condensate"]] = Field([], description="Tell only of these products.")

    @model_validator(mode="after")
    def _selects_wells_and_days(self) -> Self:
        allowed = [field.name for field in OF_A_WELL]
        if any(condition.field not in allowed for condition in self.filters):
            raise ValueError(f"filters can only be on {', '.join(allowed)}")
        if self.period and not self.period.is_whole_days:
            raise ValueError("period must be of whole days")
        return self


class StandingParams(StatusParams):
    exact: bool = Field(False, description="Otherwise a period of today alone means how things stand now.")


class ChangesParams(StatusParams):
    latest: bool = Field(False, description="Tell what has changed from the period up to the latest day.")


def operations_status(params: StandingParams, caller: Caller) -> Table:
    view, asked = View(params.filters, caller, params.measures), params.period
    if asked is None or (asked.first_day == asked.last_day == caller.today and not params.exact):
        period, (rows, sentences) = None, _now(view)
    else:
        period = view.so_far(asked)
        rows, sentences = _over(view, period)
    return _table(view, params, "operations_status", period, rows, sentences)


def _now(view: View) -> tuple[Rows, list[str]]:
    lang, today = view.lang, view.caller.today
    latest = view.latest or Period.of_days(today, today)
    month = Period.of_days(days(latest)[1].replace(day=1), days(latest)[1])
    of_day = {line.key: line for line in scorecard.production(view, latest, period_before(latest))}
    of_month = scorecard.scorecard(view, month, like_for_like(month))
    late = list(scorecard.overdue(view))
    volumes = {key: line for key, line in of_month.items() if month != latest and not key.startswith("mean_")}
    sentences = [
        findings.produced(of_day, say(lang, "production", when=findings.when(latest, lang)), lang),
        findings.produced(volumes, say(lang, "month_to_date"), lang),
        findings.furthest_behind(view, month),
        findings.wells_down(view, latest),
        findings.not_reported(view, latest),
        findings.rigs_at_work(view, Period.of_days(today - timedelta(days=1), today)),
        findings.incidents(of_month, month, lang),
        findings.overdue(late, "are_overdue", lang),
    ]
    rows: Rows = [(latest, line) for line in of_day.values() if month != latest]
    return [*rows, *((month, line) for line in of_month.values()), *((None, line) for line in late)], sentences


def _over(view: View, period: Period) -> tuple[Rows, list[str]]:
    lang, baseline = view.lang, like_for_like(period)
    lines = scorecard.scorecard(view, period, baseline)
    is_current = view.caller.today - days(period)[1] <= timedelta(days=1)
    late = list(scorecard.overdue(view)) if is_current and lines else []
    sentences = [
        findings.produced(lines, say(lang, "production", when=findings.when(period, lang)), lang),
        findings.against_before(lines, baseline, lang),
        findings.furthest_behind(view, period),
        findings.deferred(view, lines, period),
        findings.wells_down(view, period),
        findings.rigs_at_work(view, period) if is_current else "",
        findings.npt(view, lines, period),
        findings.incidents(lines, period, lang),
        findings.overdue(late, "are_overdue", lang),
    ]
    return [*((period, line) for line in lines.values()), *((None, line) for line in late)], sentences


def what_changed(params: ChangesParams, caller: Caller) -> Table:
    view, lang = View(params.filters, caller, params.measures), caller.lang
    asked = Period(start=params.period.start) if params.latest and params.period else params.period
    period, baseline = _compared(view, asked)
    lines = scorecard.scorecard(view, period, baseline)
    late = list(scorecard.overdue(view, due=period))
    changes = [
        *findings.moved(view, lines, period, baseline),
        *findings.stopped_and_restarted(view, period, baseline),
        findings.other_changes(lines, lang),
        findings.overdue(late, "became_overdue", lang),
    ]
    first, *rest = list(filter(None, changes)) or [say(lang, "no_change") if lines else ""]
    opening = say(lang, "compared", period=period_text(period, lang), baseline=period_text(baseline, lang))
    rows: Rows = [(period, line) for line in (*lines.values(), *late)]
    return _table(view, params, "what_changed", period, rows, [first and f"{opening}: {first}", *rest])


def _compared(view: View, asked: Period | None) -> tuple[Period, Period]:
    """ "Since last week" sets the last seven days against the seven before, and "since last month" this month."""
    today = view.caller.today
    last = days(view.latest)[1] if view.latest else today
    monday, month = today - timedelta(days=today.weekday()), last.replace(day=1)
    first = asked and asked.first_day
    runs_on = not asked or not asked.last_day or asked.last_day >= today
    if runs_on and view.latest and view.latest.first_day != last:  # production is kept by the month
        return view.latest, period_before(view.latest)
    if not asked or (runs_on and first == monday - timedelta(days=7)):
        period = Period.of_days(last - timedelta(days=6), last)
        return period, period_before(period)
    if runs_on and first and today - first <= timedelta(days=1) and first >= last:
        period = Period.of_days(last, last)
    elif runs_on and first == (month - timedelta(days=1)).replace(day=1):
        period = Period.of_days(month, last)
    else:
        period = view.so_far(asked)
    return period, like_for_like(period)


def _table(view: View, params: StatusParams, name: str, period: Period | None, lines: Rows, told: list[str]) -> Table:
    caller, lang = view.caller, view.lang
    columns, rows = scorecard.tabulated(lines, lang)
    first, *rest = list(filter(None, told)) or [""]
    opening = f"{', '.join(params.narrowing(caller))}: {first}" if params.filters and first else first
    sentences = [sentence(text) for text in (opening, *rest) if text]
    last = view.latest and days(view.latest)[1]
    asked_until = (params.period and params.period.last_day) or caller.today
    is_stale = last and caller.today - last > STALE_AFTER and asked_until > last
    return Table(
        subject="",
        columns=columns,
        rows=rows,
        row_count=len(rows),
        matched=len(rows),
        understood=scope_text(caller, say(lang, name), *params.narrowing(caller), period=period),
        headline=" ".join(sentences),
        method=say(lang, f"method_{name}"),
        notes=[say(lang, "production_ends", day=formats.day(last, lang))] if last and is_stale else [],
        summary={
            "has_data": bool(rows),
            "subjects": [*view.subjects, *["production"] * bool(last)],
            "sentences": sentences,
        },
    )
