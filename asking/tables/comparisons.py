"""Conditions on numbers and dates: "over 500", "between 2 and 5", "above the average", "hired in 2005"."""

from dataclasses import dataclass
from datetime import date

from babel.numbers import is_currency

from asking.grammar.binding.thresholds import OPPOSITE, fits
from asking.grammar.frames import Unclear
from asking.tables.labels import column_called
from asking.tables.pieces import COMPARISONS, Piece, is_ordered
from asking.tables.sheet import NotPlain, Sheet
from asking.tables.vocabulary import word_class
from asking.tagging.dates import resolve
from asking.tagging.quantities import Amount
from asking.tokens import say
from domains.catalog import Agg, Field, Kind, Role
from domains.query import Filter, Period
from domains.query.spec import COUNT, Op

_YEARS = range(1800, 2200)
_EVENING = 17  # o'clock
_OF_GROUPS = {"mean": Agg.MEAN, "sum": Agg.SUM, "max": Agg.MAX, "min": Agg.MIN}

Limits = list[tuple[Op, Amount]]


@dataclass
class Condition:
    """Filters that all hold, and the pieces that they were read from."""

    first: Piece
    last: Piece
    filters: list[Filter]


def negation_of(sheet: Sheet, *pieces: Piece | None) -> Piece | None:
    """The "not" before any of these, which is used up."""
    found = next(filter(None, (sheet.free(piece, -1, "not", "equals", "letter", "by") for piece in pieces)), None)
    sheet.use(found)
    return found


def on_numbers(sheet: Sheet) -> list[Condition]:
    found: list[Condition] = []
    for number in sheet.unused("number"):
        if limited := _limits(sheet, number):
            found += _compared(sheet, *limited, found[-1] if found else None)
    return found


def _limits(sheet: Sheet, number: Piece) -> tuple[Piece, Piece, Limits] | None:
    """The first and last piece of a comparison with this number, and what it says. None if it limits a ranking."""
    amount, before = number.value, sheet.beside(number, -1, "unit", "bucket")
    if before and before.kind == "column" and not number.lead:  # "above age 20"
        leading = sheet.beside(before, -1)
        before = leading if leading and leading.kind in (*COMPARISONS, "between") and not leading.used else before
    if before and before.kind == "between" and (high := sheet.free(number, 1, "number", "and", "lte", "unit")):
        low, top = sorted((amount.like(high.value), high.value), key=lambda each: each.value)
        return before, high, [("gte", low), ("lte", top)]
    if [token.text for token in sheet.tagged.tokens[number.end : number.end + 1]] == ["s"] and not amount.unit:
        return number, number, _decade(amount)
    if before and before.kind in COMPARISONS and not before.used:
        return before, number, [(before.kind, amount)]  # type: ignore[list-item]
    if (high := sheet.free(number, 1, "number")) and high.lead in (["to"], ["through"], ["-"]):
        return number, high, [("gte", amount.like(high.value)), ("lte", high.value)]
    after = sheet.beside(number, 1, "column", "rows", "unit", "bucket")
    if after and after.kind in ("or_more", "or_less"):
        after.used = True
        return number, number, [("gte" if after.kind == "or_more" else "lte", amount)]
    return None if _counts_the_ranked(sheet, number) else (number, number, [("in", amount)])


def _decade(start: Amount) -> Limits:
    """ "The 1980s". "The 1900s" may as well be a century."""
    if start.value not in _YEARS or start.value % 10 or not start.value % 100:
        raise NotPlain
    return [("gte", start), ("lte", Amount(start.value + 9))]


def _counts_the_ranked(sheet: Sheet, number: Piece) -> bool:
    ranking = ("max", "min", "most", "least", "frequent", "fewest", "latest", "earliest")
    before, after = sheet.beside(number, -1), sheet.beside(number, 1)
    if not number.value.is_whole or number.value.value in _YEARS or not any(sheet.unused(*ranking)):  # type: ignore[arg-type]
        return False
    if (before and before.kind in ranking and not number.lead) or (after and after.kind in ranking and not after.lead):
        return True
    is_labelled = before and before.kind in ("column", "equals") and not number.lead
    return bool(after and not after.lead and after.kind in ("rows", "column", "value", "flag")) and not (
        is_labelled or sheet.is_had(number) or "with" in number.lead
    )


def _compared(sheet: Sheet, first: Piece, last: Piece, limits: Limits, earlier: Condition | None) -> list[Condition]:
    label = _label(sheet, first, last, limits)
    is_negated = bool(negation_of(sheet, first, label if label and label.start < first.start else None))
    sheet.use(*(p for p in sheet.pieces if first.start <= p.start <= last.start), sheet.free(first, -1, "equals"))
    if _is_of_groups(sheet, label, last, limits, is_negated):
        return []
    column = _column(sheet, label, first, limits, earlier)
    if limits[0][1].unit == "%" and not is_negated and _is_a_share(sheet, column, last, limits):
        sheet.use(label)
        return []
    sheet.use(label, sheet.free(last, 1, "bucket") if column in column_called("age", sheet.subject) else None)
    if not label and are_years(limits):
        pass_over_the_verb(sheet, sheet.free(first, -1, "unknown", "bucket"), column)
    if first.scale and first.scale.against_time and column.is_time:
        raise NotPlain  # "older than 30" is no date
    if column.is_time:
        _in_years(sheet, column, limits, is_negated)
        return []
    first = label if label and label.start < first.start else first
    return [Condition(first, last, _filters(sheet, column, limits, is_negated))]


def _label(sheet: Sheet, first: Piece, last: Piece, limits: Limits) -> Piece | None:
    """The word for what is compared: before the comparison, or right after its number."""
    is_equal, is_a_year = limits[0][0] == "in", are_years(limits)
    if first is not last and (inside := sheet.free(first, 1, "column")):
        return inside
    before = sheet.beside(first, -1, "not", "equals", "which", "who", "bucket")
    after = sheet.beside(last, 1, "or_more", "or_less", "distinct")
    is_next = after and not after.used and set(after.lead) <= {"of", "in"} and (not after.lead or not is_equal)
    if after and is_next and after.kind == "column" and not (is_a_year and is_equal):
        is_counted = sheet.columns(after, sheet.is_quantity)
        if is_counted and not (before and not before.used and _is_called(sheet, before, after)):
            return after
    if after and is_next and after.kind == "rows" and not after.lead and not (is_a_year and is_equal):
        return after
    if before and not before.used and before.kind in ("column", "value", "flag"):
        is_stated = {"is", "of", "was"} & set(first.lead) or sheet.free(first, -1, "equals")
        names_a_year = is_a_year and is_equal and not is_stated and bool(sheet.times or "in" in first.lead)
        test = sheet.is_when if names_a_year else bool if is_equal else is_ordered
        if sheet.columns(before, test if before.kind == "column" else sheet.is_when) or (
            not names_a_year and sheet.numbered(before)
        ):
            return before
    if is_a_year:
        return _date_label(sheet, first)
    is_its_number = before and before.kind == "rows" and is_equal and before.end == first.start
    counting = sheet.free(before, -1, "count") if before and before.kind == "rows" and not first.scale else None
    counts = counting and any(piece.start < counting.start for piece in sheet.unused("column"))
    return before if is_its_number or counts else None


def _is_called(sheet: Sheet, before: Piece, after: Piece) -> bool:
    """Whether the word before a comparison is its label, so that another after it belongs to something else."""
    is_a_quantity = before.kind == "column" and bool(sheet.columns(before, sheet.is_quantity))
    return is_a_quantity and bool(after.lead)


def _date_label(sheet: Sheet, when: Piece) -> Piece | None:
    """The nearest word for a date: "issued at the terminal last month"."""
    before = reversed(sheet.pieces[: sheet.pieces.index(when)])
    for piece in (*before, *filter(None, [sheet.beside(when, 1)])):
        is_asked_for = piece.kind == "column" and sheet.free(piece, 1, "rows") and piece.start < when.start
        is_asked_for = is_asked_for and "of" in sheet.pieces[sheet.pieces.index(piece) + 1].lead
        is_a_state = piece.flag and piece.text in word_class("active")  # "open" is not "opened"
        if not (piece.used or is_asked_for or is_a_state or piece.kind == "rows") and sheet.columns(
            piece, sheet.is_when
        ):
            return piece
    return None


def _dated_by_a_flag(sheet: Sheet) -> list[Field]:
    """What was "closed late in May" was closed in May."""
    entries = (sheet.subject.words["fields"][piece.flag.field] for piece in sheet.unused("flag") if piece.flag)
    return [sheet.subject.by_name[entry["dated"]] for entry in entries if "dated" in entry][:1]


def pass_over_the_verb(sheet: Sheet, verb: Piece | None, column: Field) -> None:
    """Where the table's one date is called just Date or Year, "released in 1994" can only mean that."""
    is_plain = sheet.subject.label("en", column.name).casefold() in ("date", "year", "tanggal", "tahun")
    is_the_only_one = list(filter(sheet.is_when, sheet.subject.fields)) == [column] and not sheet.is_series
    if verb and sheet.is_a_verb(verb) and is_plain and is_the_only_one:
        verb.used = True
        meant = sheet.subject.label(sheet.tagged.lang, column.name)
        sheet.notes.append(say(sheet.tagged.lang, "read_as", typed=sheet.typed(verb), meant=meant))


def are_years(limits: Limits) -> bool:
    return all(amount.is_whole and amount.value in _YEARS for _, amount in limits)


def _is_of_groups(sheet: Sheet, label: Piece | None, last: Piece, limits: Limits, is_negated: bool) -> bool:
    """ "More than 2 ships" and "an average price over 100" are conditions on groups."""
    if not label:
        return False
    how = sheet.beside(label, -1) if label.start < last.start else None
    agg = _OF_GROUPS.get(how.kind) if how and not how.used and label.kind == "column" else None
    counts = label.kind == "rows" and (label.start > last.start or bool(how and how.kind == "count"))
    column = sheet.column(label, sheet.is_quantity) if agg else None
    has_groups = how and any(piece.start < how.start for piece in sheet.unused("column", "bucket"))
    if not counts and not (column and has_groups):
        return False
    if is_negated and limits[1:]:
        raise NotPlain
    sheet.use(label, how if how and (agg or how.kind == "count") else None)
    for op, amount in limits:
        name, unit = (column.name, _unit(sheet, column, amount)) if column else (COUNT, None)
        op = OPPOSITE[op] if is_negated else op
        sheet.frame.thresholds.append(Filter(field=name, op=op, values=[amount.value], unit=unit))
    if column and agg:
        sheet.frame.paired[column.name] = agg
    return True


def _is_a_share(sheet: Sheet, column: Field, last: Piece, limits: Limits) -> bool:
    """To have "spent over 80%" is about the share used, where the column leads no other percentage."""
    shares = [ratio for ratio in sheet.subject.ratios if ratio.over == column.name and ratio.unit == "%"]
    if column.unit == "%" or len(shares) != 1:
        return False
    (share,), whole = shares, sheet.free(last, 1, "column")
    if whole and "of" in whole.lead and sheet.subject.by_name[share.under] not in whole.columns:
        raise NotPlain
    sheet.use(whole if whole and "of" in whole.lead else None)
    sheet.frame.thresholds += [Filter(field=share.name, op=op, values=[amount.value]) for op, amount in limits]
    return True


def _column(sheet: Sheet, label: Piece | None, first: Piece, limits: Limits, earlier: Condition | None) -> Field:
    subject, unit, is_equal = sheet.subject, limits[0][1].unit, limits[0][0] == "in"
    if label and label.kind == "rows":
        columns = [subject.by_name[name] for name in subject.key if not subject.key[1:]]
    elif label:
        timed = sheet.columns(label, sheet.is_when) if are_years(limits) else []
        columns = timed or sheet.columns(label, bool if is_equal else is_ordered) or sheet.numbered(label)
        columns = [column for column in columns if column.kind != Kind.TEXT] or columns
    elif implied := sheet.on_scale(first):
        columns = [implied]
    elif earlier and sheet.beside(first, -1, "and", "or", "not", "rows") is earlier.last:
        columns = [subject.by_name[earlier.filters[0].field]]
    elif are_years(limits) and (is_equal or (first.text not in ("over", "under") and "than" not in first.text)):
        columns = _dated_by_a_flag(sheet) or sheet.years or sheet.times
    elif unit == "%" and any(sheet.columns(piece, sheet.is_quantity) for piece in sheet.unused("column")):
        columns = []  # "10% of the value" is a share of that
    elif unit:
        columns = [column for column in sheet.quantities if fits(column, unit) or column.unit == unit]
        columns = columns or (column_called("price", subject) if is_currency(unit) else [])
    else:
        columns = [] if is_equal or sheet.quantities[1:] else sheet.quantities
    if not (column := sheet.one_of(columns, label or first)):
        raise NotPlain
    return column


def _unit(sheet: Sheet, column: Field, amount: Amount) -> str | None:
    if not amount.unit or amount.unit == column.unit == "%":
        return None
    if fits(column, amount.unit):
        return amount.unit
    what = sheet.subject.label(sheet.tagged.lang, column.name)
    if column.unit or column.is_money or column.kind != Kind.NUMBER or amount.unit == "%":
        raise Unclear("wrong_unit", unit=amount.unit, what=what)
    sheet.notes.append(say(sheet.tagged.lang, "has_no_unit", what=what))
    return None


def _filters(sheet: Sheet, column: Field, limits: Limits, is_negated: bool) -> list[Filter]:
    filters = []
    for op, amount in limits:
        value = int(amount.value) if amount.value == int(amount.value) else amount.value
        if column.kind not in (Kind.NUMBER, Kind.ID) and op != "in":
            raise NotPlain
        held = value if column.kind == Kind.NUMBER or op != "in" else str(value)
        op = OPPOSITE[op] if is_negated else op
        filters.append(Filter(field=column.name, op=op, values=[held], unit=_unit(sheet, column, amount)))
    if is_negated and filters[1:]:
        return [filters[0].model_copy(update={"alternatives": filters[1:]})]
    return filters


def _in_years(sheet: Sheet, column: Field, limits: Limits, is_negated: bool) -> None:
    if not are_years(limits) or (is_negated and (limits[1:] or limits[0][0] == "in")):
        raise NotPlain
    for op, amount in limits:
        _add_period(sheet, column, _year(amount), OPPOSITE[op] if is_negated else op)
    for word in sheet.unused("bucket"):
        word.used = word.value == "year" and (after := sheet.beside(word, 1)) is not None and after.kind == "number"


def _add_period(sheet: Sheet, column: Field, period: Period, op: str) -> None:
    ends = {
        "gt": (period.end, None),
        "gte": (period.start, None),
        "lt": (None, period.start),
        "lte": (None, period.end),
    }
    start, end = ends.get(op, (period.start, period.end))
    name, periods = None if column.name == sheet.subject.time else column.name, sheet.frame.periods
    if not (start or end) or (periods and periods[-1].field != name):
        raise NotPlain
    if periods and not periods[-1].end and not start:  # "after May and before August"
        start = periods.pop().start
    elif periods and not (periods[-1].start and periods[-1].end and start and end):
        raise NotPlain
    periods.append(Period(start=start, end=end, field=name))


def on_periods(sheet: Sheet) -> None:
    today = sheet.tagged.today
    for piece in sheet.unused("period"):
        comparison = next(filter(None, (sheet.free(piece, -1, kind) for kind in COMPARISONS)), None)
        label = _date_label(sheet, comparison or piece)
        column = sheet.column(label, sheet.is_when) or sheet.one_of(_dated_by_a_flag(sheet) or sheet.times, piece)
        if not (column and column.is_time) or piece.value.previous or sheet.free(comparison or piece, -1, "not"):
            raise NotPlain
        period = period_of(sheet, piece, bool(sheet.subject.words["fields"][column.name].get("ahead")))
        if _is_a_nights_stock(sheet, column, period) and (day := period.first_day):
            period = Period.of_days(day, day)
        sheet.use(piece, comparison, label)
        if not label:
            pass_over_the_verb(sheet, sheet.free(comparison or piece, -1, "unknown"), column)
        if label or period.first_day != today or period.last_day != today or not _asks_how_things_stand(sheet, piece):
            _add_period(sheet, column, period, comparison.kind if comparison else "in")


def period_of(sheet: Sheet, piece: Piece, is_ahead: bool) -> Period:
    if piece.kind == "number":
        return _year(piece.value)
    try:
        return resolve(piece.value, sheet.tagged.today, is_ahead)
    except (ValueError, OverflowError) as error:
        raise Unclear("bad_date", text=sheet.typed(piece)) from error


def _year(number: Amount) -> Period:
    return Period.of_days(date(int(number.value), 1, 1), date(int(number.value), 12, 31))


def _is_a_nights_stock(sheet: Sheet, column: Field, period: Period) -> bool:
    """The stock of "last night" is the one with which yesterday closed."""
    is_a_stock = sheet.size and sheet.size.aggregate == Agg.LATEST and column.kind == Kind.DATE
    start, end = period.start, period.end
    return bool(
        is_a_stock and start and end and start.hour >= _EVENING and start.date() < end.date() and (end - start).days < 1
    )


def _asks_how_things_stand(sheet: Sheet, today: Piece) -> bool:
    """What is "open today" need not be dated today."""
    if "there" in today.lead:
        return not sheet.is_series
    statuses = (piece for piece in sheet.pieces if any(column.role == Role.STATUS for column in piece.cells))
    return any(statuses) or any(piece.flag and not piece.flag.field.startswith("is_") for piece in sheet.pieces)
