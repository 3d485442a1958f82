"""All of a question's conditions, and how they hold together: and, or, both, none, and those about other rows."""

from asking.grammar.binding.thresholds import OPPOSITE
from asking.grammar.frames import Unclear
from asking.tables import comparisons, spans, values
from asking.tables.comparisons import Condition, negation_of
from asking.tables.pieces import COMPARISONS, Piece, is_ordered
from asking.tables.sheet import NotPlain, Sheet
from domains.catalog import Agg, Field, Kind
from domains.query import Filter, Measure, Query
from domains.query.spec import COUNT, Op

_OF_OTHER_ROWS = {"mean": Agg.MEAN, "median": Agg.MEDIAN, "max": Agg.MAX, "min": Agg.MIN}
_ENDS_A_PHRASE = ("and", "sort", "asc", "desc", "alphabetical", "each", "by", "not")


def bind_conditions(sheet: Sheet) -> None:
    _pass_over_the_particle(sheet)
    lacking = _lacks_rows(sheet)
    found = values.on_patterns(sheet)
    found += spans.on_spans(sheet)
    comparisons.on_periods(sheet)
    found += comparisons.on_numbers(sheet)
    values.find_in_texts(sheet)
    found += values.on_values(sheet)
    found = _with_other_rows(sheet, found)
    found = sorted([*found, *values.on_blanks(sheet)], key=lambda condition: condition.last.start)
    if lacking:
        sheet.frame.filters = _without(sheet, lacking, found)
    else:
        sheet.frame.filters = _of_both(sheet, found) or _joined(sheet, found)


def _pass_over_the_particle(sheet: Sheet) -> None:
    """A closing "tidak" asks whether, and denies nothing."""
    for last in sheet.pieces[-1:]:
        last.used |= (
            last.kind == "not"
            and last.text == "tidak"
            and "yang" not in last.lead[-1:]
            and not sheet.free(last, -1, "or")
        )


def _group_asked(sheet: Sheet, before: Piece) -> Field | None:
    """The category that the question opens with, as "Which countries have ..." does."""
    earlier = [piece for piece in sheet.unused("column") if piece.start < before.start]
    column = sheet.column(earlier[0]) if earlier else None
    return column if column and not (sheet.is_row_name(column) or column.is_time or sheet.is_quantity(column)) else None


def _is_of_rows(sheet: Sheet, before: Piece) -> bool:
    """ "The countries of ships that ..." says more of the ships, and "countries that ..." of the countries."""
    nouns = (piece for piece in sheet.pieces if piece.kind == "rows" and piece.start < before.start)
    return any(not {"of", "for", "dari"}.isdisjoint(noun.lead) for noun in nouns) or sheet.pieces[0].kind == "rows"


def _lacks_rows(sheet: Sheet) -> Piece | None:
    """ "Countries that have no cargo ships" are not the countries of the other ships. Returns that "no"."""
    for negation in sheet.unused("not"):
        following, earlier = sheet.beside(negation, 1, "exists"), sheet.pieces[: sheet.pieces.index(negation)]
        has_none = following and (sheet.is_had(following) or negation.text in ("no", "without", "never", "tanpa"))
        has_none = has_none and not any(piece.kind == "rows" for piece in earlier)
        is_of_a_group = has_none or sheet.free(negation, 1, "rows", "exists", "value", "flag")
        if is_of_a_group and not _is_of_rows(sheet, negation) and _group_asked(sheet, negation):
            negation.used = True
            return negation
    return None


def _without(sheet: Sheet, negation: Piece, found: list[Condition]) -> list[Filter]:
    """The groups that have no row like those after the "no", and some like those before it."""
    had = [condition for condition in found if condition.last.start < negation.start]
    if not (column := _group_asked(sheet, negation)):
        raise NotPlain
    return [*_joined(sheet, had), _among(sheet, column, _joined(sheet, found[len(had) :]), "not_in")]


def _among(sheet: Sheet, column: Field, filters: list[Filter], op: Op = "in") -> Filter:
    if sheet.frame.periods or not filters or column.is_time:
        raise NotPlain
    inner = Query(subject=sheet.subject.name, filters=filters, measures=[Measure(name=COUNT)], group_by=[column.name])
    sheet.frame.pooled.append(column.name)
    return Filter(field=column.name, op=op, among=inner)


def _of_both(sheet: Sheet, found: list[Condition]) -> list[Filter]:
    """ "Types with both ships over 6000 and ships under 4000": no one row is both."""
    both = next(sheet.unused("both"), None)
    sheet.use(both)
    if len(found) != 2 or _link(sheet, *found) != "and":
        return []
    one, other = (condition.filters[0] for condition in found)
    column = _group_asked(sheet, found[0].first)
    is_contrary = one.field == other.field and _exclude_each_other(one, other)
    is_of_a_group = one.field == other.field and one.op == other.op == "in" and not _is_of_rows(sheet, found[0].first)
    is_of_a_group = is_of_a_group and not any(sheet.unused("count", "sum", "mean", "max", "min", "most", "each", "by"))
    if column and column.name != one.field and (both or is_contrary or (is_of_a_group and not sheet.is_series)):
        return [_among(sheet, column, condition.filters) for condition in found]
    if is_contrary or (both and one.field == other.field and not any(sheet.unused("count", "sum", "mean"))):
        raise Unclear("cannot_combine")
    return []


def _exclude_each_other(one: Filter, other: Filter) -> bool:
    low, high = sorted((one, other), key=lambda condition: condition.op)
    are_limits = low.op in ("gt", "gte") and high.op in ("lt", "lte") and low.values and high.values
    if not are_limits:
        return False
    gap = float(low.values[0]) - float(high.values[0])
    return gap > 0 or (gap == 0 and (low.op, high.op) != ("gte", "lte"))


def _link(sheet: Sheet, one: Condition, other: Condition) -> str:
    between = {p.kind for p in sheet.pieces if one.last.start < p.start < other.last.start and not p.used}
    return "or" if "or" in between else "and" if "and" in between else ""


def _joined(sheet: Sheet, found: list[Condition]) -> list[Filter]:
    filters: list[Filter] = []
    links = set()
    for earlier, condition in zip([None, *found], found, strict=False):
        link, new = _link(sheet, earlier, condition) if earlier else "", condition.filters
        if earlier and link and _adds_to(sheet, filters[-1], new[0], link):
            continue
        if earlier and not link and _are_two_values(filters[-1], new[0]):
            raise Unclear("cannot_combine")
        links.add(link)
        if link != "or":
            filters += new
        elif new[1:] or earlier.filters[1:] or filters[-1].op.startswith("not"):  # type: ignore[union-attr]
            raise Unclear("cannot_combine")
        else:
            filters[-1].alternatives.append(new[0])
    if {"and", "or"} <= links:
        raise Unclear("cannot_combine")
    ors = [piece for piece in sheet.unused("or") if found and found[0].first.start < piece.start < found[-1].last.start]
    sheet.use(*ors)
    return filters


def _are_two_values(one: Filter, other: Filter) -> bool:
    """No row has both."""
    is_alike = one.field == other.field and one.op == other.op == "in" and not one.alternatives
    return is_alike and bool(one.values and other.values) and set(one.values).isdisjoint(other.values)


def _adds_to(sheet: Sheet, last: Filter, new: Filter, link: str) -> bool:
    """Another value of the same column joins the first, and a "not" before that holds for both."""
    is_a_flag = sheet.subject.by_name[new.field].kind == Kind.FLAG
    is_alike = new.op == last.op.removeprefix("not_") or new.op == last.op
    are_all_wanted = last.op == "like" and link == "and"
    if last.field != new.field or is_a_flag or not is_alike or not (last.values and new.values) or are_all_wanted:
        return False
    if last.op not in ("in", "not_in", "like", "not_like") or last.unit != new.unit:
        return False
    last.values += [value for value in new.values if value not in last.values]
    sheet.frame.pooled += [last.field] if link == "or" else []
    return True


def _with_other_rows(sheet: Sheet, found: list[Condition]) -> list[Condition]:
    """ "Above the average price of clothes" and "the same department as Clara" take the conditions that follow."""
    for cue in list(sheet.unused(*COMPARISONS, "same")):
        ends = (piece.start for piece in sheet.pieces if piece.start > cue.start and piece.kind in _ENDS_A_PHRASE)
        end = min(ends, default=len(sheet.tagged.tokens))
        inner = [condition for condition in found if cue.start < condition.last.start < end]
        build = _the_same if cue.kind == "same" else _than
        condition = build(sheet, cue, _joined(sheet, sorted(inner, key=lambda each: each.last.start)))
        sheet.use(cue, *(piece for piece in sheet.unused("rows") if cue.start < piece.start < end))
        found = [each for each in found if each not in inner]
        own = sheet.beside(cue, -1, "not")
        if (
            condition.than
            and own
            and own.kind == "column"
            and (how := sheet.free(own, -1, "mean"))
            and _group_asked(sheet, how)
        ):
            sheet.use(how)  # "the types whose average price is above ..."
            sheet.frame.thresholds.append(condition)
            sheet.frame.paired[condition.field] = Agg.MEAN
        else:
            found.append(Condition(cue, cue, [condition]))
    return found


def _the_same(sheet: Sheet, cue: Piece, inner: list[Filter]) -> Filter:
    label = sheet.free(cue, 1, "column") or sheet.free(cue, -1, "column")
    if not (column := sheet.column(label)):
        raise NotPlain
    sheet.use(label)
    return _among(sheet, column, inner, "not_in" if negation_of(sheet, cue) else "in")


def _than(sheet: Sheet, cue: Piece, inner: list[Filter]) -> Filter:
    how = sheet.beside(cue, 1)
    agg = _OF_OTHER_ROWS.get(how.kind) if how else None
    own = sheet.free(cue, -1, "column", "not", "which", "who")
    theirs = sheet.free(how if agg else cue, 1, "column", "count", "rows")
    named = sheet.column(theirs, is_ordered) or sheet.column(own, is_ordered) or sheet.on_scale(cue)
    column = named or (sheet.quantities[0] if len(sheet.quantities) == 1 else None)
    is_one_row = bool(inner) and all(sheet.is_row_name(sheet.subject.by_name[each.field]) for each in inner)
    is_another = sheet.columns(own, is_ordered) and column not in sheet.columns(own, is_ordered)
    if not column or column.is_time or is_another or not (agg or is_one_row) or sheet.frame.periods:
        raise NotPlain
    counting = sheet.free(how, 1, "count") if agg else None
    sheet.use(how if agg else None, counting, *(p for p in (own, theirs) if p and column in p.columns))
    measure = Measure(name=column.name, agg=agg or (Agg.MAX if cue.kind in ("gt", "gte") else Agg.MIN))
    op = OPPOSITE[cue.kind] if negation_of(sheet, cue) else cue.kind
    return Filter(field=column.name, op=op, than=Query(subject=sheet.subject.name, filters=inner, measures=[measure]))
