"""Rows that last from one date to another: what "was valid on 10 March" need not have begun or ended on that day."""

from datetime import date, timedelta

from asking import site
from asking.grammar.frames import Frame, Unclear
from asking.tables.comparisons import Condition, are_years, period_of
from asking.tables.pieces import COMPARISONS, Piece
from asking.tables.sheet import Sheet
from asking.tables.vocabulary import word_class
from domains.catalog import Field, Kind, Role
from domains.query import Filter, Period, Query

_ENDINGS = (Role.END, Role.DUE_DATE, Role.DONE_DATE)


def on_spans(sheet: Sheet) -> list[Condition]:
    state, when = _state(sheet), next(sheet.unused("period"), None) or _year(sheet)
    if when and not state and sheet.last and without_its_span(sheet.last) != sheet.last:
        state = when  # "and on 12 March?"
    if not state or _is_about_one_date(sheet, state, when):
        return []
    today = sheet.tagged.today
    period = period_of(sheet, when, is_ahead=False) if when else Period.of_days(today, today)
    if not (last := period.last_day):
        return []
    is_a_moment = not period.start or (when is not None and not word_class("ends").isdisjoint(when.text.split()))
    first = last if is_a_moment else period.first_day or last
    if state.flag and state.flag.field == sheet.subject.name_of(Role.OVERDUE):
        filters = _overdue_then(sheet, last) if first == last < today else []
    elif first == last == today:
        filters = _today(sheet, state)
    elif sheet.subject.field_with(Role.END):
        filters = [*_lasting(sheet, first, last), *_not_cancelled(sheet)]
    elif last < today and (is_a_moment or state is when or not word_class("past").isdisjoint(state.lead)):
        filters = _open_then(sheet, last + timedelta(days=1) if is_a_moment else first, last)
    else:
        return []
    if filters:
        sheet.use(when, *([] if state.kind == "rows" else [state]))
        sheet.use(*([sheet.free(when, -1, "bucket")] if when and when.kind == "number" else []))  # "tahun 2025"
    return [Condition(state, state, filters)] if filters else []


def without_its_span(frame: Frame) -> Frame:
    """For a follow-up that names another time. How things stand today is part of a span that is today's."""
    subject = frame.about
    if not any(each.op == "gte" and subject.role_of(each.field) in _ENDINGS for each in frame.filters):
        return frame
    undated = (each for each in frame.filters if not subject.by_name[each.field].is_time)
    return frame.but(filters=[each for each in undated if subject.role_of(each.field) != Role.UNFINISHED])


def _state(sheet: Sheet) -> Piece | None:
    """The word that says so: "active", "in force", or the table's own name in "on leave"."""
    has_an_end = sheet.subject.field_with(Role.END)
    for piece in sheet.unused("flag", "value", "column", "unknown"):
        if piece.text in word_class("in_force") and has_an_end:
            return piece
        if piece.flag and (
            piece.text in word_class("active") or piece.flag.field == sheet.subject.name_of(Role.OVERDUE)
        ):
            return piece
    for noun in sheet.unused("rows") if has_an_end and any(sheet.unused("period")) else ():
        opening = sheet.beside(noun, -1, "value") or noun
        lead = sheet.pieces[sheet.pieces.index(opening) + (opening is not noun)].lead
        if not word_class("during").isdisjoint(lead[-1:]) or (opening.kind == "who" and sheet.tagged.lang == "id"):
            return noun
    return None


def _year(sheet: Sheet) -> Piece | None:
    """A bare year is a number among the pieces."""
    years = (piece for piece in sheet.unused("number") if are_years([("in", piece.value)]))
    is_led = (y for y in years if sheet.free(y, -1, "bucket") or not word_class("in").isdisjoint(y.lead[-1:]))
    return next(is_led, None)


def _is_about_one_date(sheet: Sheet, state: Piece, when: Piece | None) -> bool:
    """As in "active permits issued last week", "valid until May" and "until when is it valid"."""
    labels = (piece for piece in sheet.unused("column", "flag") if piece is not state)
    if any(sheet.columns(label, sheet.is_when) for label in labels) or sheet.free(state, -1, "not"):
        return True
    if not when:
        asks_how_long = any(each.role == Role.DURATION for label in sheet.unused("column") for each in label.columns)
        return asks_how_long or any(sheet.unused("when", "number", "bucket", *COMPARISONS))
    is_a_limit = any(sheet.free(when, -1, kind) for kind in (*COMPARISONS, "between", "not"))
    is_since = not word_class("since").isdisjoint([*when.lead, when.text.split()[0]])
    return is_a_limit or is_since or len(list(sheet.unused("period"))) > 1


def _today(sheet: Sheet, state: Piece) -> list[Filter]:
    """The status says what is active. What is valid must be within its dates too."""
    if not sheet.subject.field_with(Role.END):
        return _unfinished(sheet, state) if state.kind == "period" else []
    if state.text in word_class("active"):
        return []
    return [*_lasting(sheet, sheet.tagged.today, sheet.tagged.today), *_unfinished(sheet, state)]


def _unfinished(sheet: Sheet, state: Piece) -> list[Filter]:
    is_open = sheet.subject.name_of(Role.UNFINISHED)
    return [Filter(field=is_open, values=[True])] if is_open and state.kind != "rows" else _not_cancelled(sheet)


def _lasting(sheet: Sheet, first: date, last: date) -> list[Filter]:
    end = sheet.subject.name_of(Role.END)
    still_runs = Filter(field=end, op="gte", values=[first.isoformat()])
    endless = Filter(field=end, op="missing")
    if site.exists(Query(subject=sheet.subject.name, filters=[endless]), sheet.caller):
        still_runs.alternatives.append(endless)
    return [*(_begun_by(start, last) for start in filter(None, [_start(sheet)])), still_runs]


def _open_then(sheet: Sheet, first: date, last: date) -> list[Filter]:
    """What had been raised, and was done only later or is open still. A status alone does not say since when."""
    start, done = _start(sheet), sheet.subject.name_of(Role.DONE_DATE)
    if not (start and done):
        raise Unclear("cannot_combine")
    is_open = Filter(field=sheet.subject.name_of(Role.UNFINISHED), values=[True])
    return [_begun_by(start, last), Filter(field=done, op="gte", values=[first.isoformat()], alternatives=[is_open])]


def _overdue_then(sheet: Sheet, day: date) -> list[Filter]:
    due = sheet.subject.field_with(Role.DUE_DATE, Role.END)
    _, undone = _open_then(sheet, day + timedelta(days=1), day)
    return [Filter(field=due.name, op="lt", values=[day.isoformat()]), undone] if due else []


def _start(sheet: Sheet) -> Field | None:
    time = sheet.subject.by_name.get(sheet.subject.time)
    return sheet.subject.field_with(Role.START) or (time if time and time.role not in _ENDINGS else None)


def _begun_by(start: Field, last: date) -> Filter:
    if start.kind == Kind.DATE:
        return Filter(field=start.name, op="lte", values=[last.isoformat()])
    return Filter(field=start.name, op="lt", values=[(last + timedelta(days=1)).isoformat()])


def _not_cancelled(sheet: Sheet) -> list[Filter]:
    status = sheet.subject.field_with(Role.STATUS)
    if not status or any(status in piece.cells and not piece.flag for piece in sheet.unused("value")):
        return []
    held, meanings = site.values(sheet.subject, status.name, sheet.caller), site.meanings(status.scale)
    cancelled = [value for value in held if meanings.of(value) == "cancelled"]
    return [Filter(field=status.name, op="not_in", values=[*cancelled])] if cancelled else []
