"""What a figure's words are about: the "price" of "average price", the "ships" of "the number of ships"."""

from dataclasses import dataclass

from asking.grammar.binding.thresholds import fits
from asking.grammar.frames import Unclear
from asking.tables.labels import column_called
from asking.tables.pieces import Piece, is_ordered
from asking.tables.sheet import NotPlain, Sheet
from asking.tables.vocabulary import PieceKind, word_class
from asking.tagging.words import stem
from domains.catalog import Agg, Field, Kind

AGGS: dict[PieceKind, Agg] = {
    "sum": Agg.SUM,
    "mean": Agg.MEAN,
    "median": Agg.MEDIAN,
    "stddev": Agg.STDDEV,
    "max": Agg.MAX,
    "min": Agg.MIN,
}


@dataclass(frozen=True)
class Figure:
    """With no column, a count of rows."""

    column: Field | None = None
    agg: Agg | None = None


def figure_at(sheet: Sheet, piece: Piece | None) -> Figure | None:
    """The figure that starts here: a column, "total price" or "number of ships". Its pieces are used up."""
    if piece is None or piece.used:
        return None
    if piece.kind == "column" and (column := sheet.column(piece, is_ordered)):
        sheet.use(piece)
        return Figure(column)
    if piece.kind in ("count", "amount"):
        return counted(sheet, piece)
    if piece.kind == "rows" and (label := sheet.free(piece, 1, "column")) and not label.lead:
        return figure_at(sheet, label)  # "the highest ship tonnage"
    if piece.kind in ("sum", "mean", "median") and (inner := figure_at(sheet, sheet.beside(piece, 1, past_used=True))):
        sheet.use(piece)
        return Figure(inner.column, AGGS[piece.kind]) if inner.column and inner.agg != Agg.DISTINCT else inner
    return None


def counted(sheet: Sheet, cue: Piece) -> Figure:
    """What "how many" counts: rows, a column's different values, or the sum of a column that holds a number."""
    sheet.use(cue)
    noun = sheet.beside(cue, 1, "distinct", "exists", past_used=True)
    is_distinct = any(noun and cue.start < each.start < noun.start for each in sheet.unused("distinct"))
    if noun and noun.kind == "rows" and (label := sheet.free(noun, 1, "column")) and _is_compound(sheet, label):
        noun = label  # "how many product types"
    if noun and noun.kind == "unit":
        return Figure(in_unit(sheet, noun))
    if noun is None or sheet.is_had(noun) or noun.kind != "column" or _is_said_of_a_value(sheet, noun):
        noun = _asked_last(sheet, cue)
    if noun is None or not (column := sheet.column(noun, sheet.is_quantity) or sheet.column(noun)):
        return Figure()
    if sheet.tagged.lang == "en" and (rows := sheet.free(noun, 1, "rows")) and not rows.lead:
        raise NotPlain  # it says which rows, as in "how many married employees"
    if not sheet.is_quantity(column) and _names_only_what_it_sorts(sheet, noun, column):
        raise NotPlain
    sheet.use(noun, *sheet.unused("distinct"))
    if sheet.is_quantity(column) and not is_distinct and _is_one_to_a_row(sheet, noun, column):
        if column.aggregate == Agg.SUM:
            raise Unclear("cannot_combine")  # it may be a code, or an amount
        is_distinct = True
    if sheet.is_quantity(column) and not is_distinct:
        return Figure(column)
    is_each_row = sheet.subject.key == (column.name,) or (sheet.is_row_name(column) and not is_distinct)
    return Figure() if is_each_row else Figure(column, Agg.DISTINCT)


def _is_one_to_a_row(sheet: Sheet, noun: Piece, column: Field) -> bool:
    """ "How many levels", of a column called Level, adds nothing up."""
    return not column.unit and noun.text == f"{sheet.subject.label('en', column.name).casefold()}s"


def _is_said_of_a_value(sheet: Sheet, label: Piece) -> bool:
    """ "How many novels were released" counts the novels."""
    before = sheet.beside(label, -1)
    return bool(before and before.kind == "value" and label.lead and sheet.is_a_verb(label))


def _names_only_what_it_sorts(sheet: Sheet, noun: Piece, column: Field) -> bool:
    """There are more engines than engine types."""
    sorting = any(column in column_called(word, sheet.subject) for word in word_class("sorts"))
    first, *rest = sheet.subject.label("en", column.name).casefold().split()
    return sorting and bool(rest) and stem(noun.text) == stem(first) and noun.end == noun.start + 1


def _is_compound(sheet: Sheet, label: Piece) -> bool:
    return not label.lead and sheet.tagged.lang == "en" and not label.text.endswith("ed")


def _asked_last(sheet: Sheet, cue: Piece) -> Piece | None:
    """Indonesian may ask after the noun: "jenis kapal ada berapa"."""
    first = sheet.pieces[0]
    is_last = sheet.tagged.lang == "id" and cue is sheet.pieces[-1]
    return first if is_last and first.kind == "column" and not first.used else None


def in_unit(sheet: Sheet, unit: Piece) -> Field:
    """The column that "how many barrels" asks for."""
    fitting = [column for column in sheet.subject.fields if column.kind == Kind.NUMBER and fits(column, unit.value)]
    named = [column for piece in sheet.unused("column") for column in sheet.columns(piece) if column in fitting]
    named += [column for piece in sheet.pieces if piece.used for column in sheet.columns(piece) if column in fitting]
    usual = [column for column in fitting if column is sheet.size]
    if not (column := sheet.one_of(named[:1] or usual or fitting, unit)):
        raise NotPlain
    sheet.use(unit, *(piece for piece in sheet.unused("column") if column in sheet.columns(piece)))
    sheet.frame.units.append(unit.value)
    return column


def aggregates(sheet: Sheet) -> list[Figure]:
    """Every figure that is asked for. In "the lowest and highest price and weight", each word holds for each column."""
    found: list[Figure] = []
    for cue in sheet.unused(*AGGS, "count", "amount"):
        if cue.kind in ("count", "amount"):
            found += _counts(sheet, cue)
            continue
        cues = [cue]
        while (other := sheet.beside(cues[-1], 1, "and")) and other.kind in AGGS and not other.used:
            if other.kind != "sum" and "of" in other.lead:
                raise NotPlain  # "the average of the highest prices"
            cues.append(other)
        sheet.use(*cues)
        if cues[1:] and cues[-1].kind == "sum" and not sheet.free(cues[-1], -1, "and"):
            cues.pop()  # "the average total cost" is one figure
        for figure in _listed_after(sheet, cues[-1]) or _implied(sheet, cue, found):
            is_of_a_column = figure.column and figure.agg != Agg.DISTINCT
            found += [Figure(figure.column, AGGS[each.kind]) for each in cues] if is_of_a_column else [figure]
            if not is_of_a_column and any(each.kind != "sum" for each in cues):
                _average_count(sheet, cues)
    return list(dict.fromkeys(found))


def _counts(sheet: Sheet, cue: Piece) -> list[Figure]:
    if cue.kind == "count" and not (sheet.is_series and cue.text.startswith(("jumlah", "berapa jumlah"))):
        return [counted(sheet, cue)]
    following = sheet.beside(cue, 1, past_used=True)
    if following and following.kind in AGGS:  # "berapa rata-rata"
        cue.used = True
        return []
    if cue.text == "berapa" and following and following.kind == "rows" and not sheet.is_series:
        return [counted(sheet, cue)]
    cue.used = True
    sheet.frame.cues.add("amount")
    return []


def _listed_after(sheet: Sheet, cue: Piece) -> list[Figure]:
    first = sheet.beside(cue, 1, "every", past_used=True)
    only_asks = first and first.kind == "amount" and first is sheet.pieces[-1]  # "totalnya berapa?" counts no rows
    if only_asks or not (figure := figure_at(sheet, first)):
        return []
    figures, last = [figure], sheet.beside(cue, 1, "count", "rows", "every")
    while figure.column and (link := sheet.free(last, 1, "and")) and (last := sheet.free(link, 1, "column", "and")):
        if not (column := sheet.column(last, sheet.is_quantity)) or ("the" in last.lead and len(last.lead) > 1):
            break
        sheet.use(last)
        figures.append(Figure(column))
    return figures


def _implied(sheet: Sheet, cue: Piece, earlier: list[Figure]) -> list[Figure]:
    """Where no column follows: the one before it or further on, that of a condition, or the table's usual one."""
    others = [sheet.free(cue, -1, "column", "rows"), *sheet.unused("column", "rows")]
    label = next((piece for piece in others if sheet.columns(piece, sheet.is_quantity)), None)
    if label:
        label.used = label.kind == "column"
        return [Figure(sheet.column(label, sheet.is_quantity))]
    if cue.kind == "sum" and (earlier or any(sheet.unused("count"))):
        return earlier[-1:] or [counted(sheet, next(sheet.unused("count")))]  # "how many in total"
    if unit := next(sheet.unused("unit"), None):
        return [Figure(in_unit(sheet, unit))]
    compared = [field for f in sheet.frame.filters if sheet.is_quantity(field := sheet.subject.by_name[f.field])]
    column = sheet.on_scale(cue) or next(iter(compared if cue.kind != "sum" else ()), None)
    if cue.kind == "sum" and not sheet.is_series:
        return [Figure(), *(Figure(size) for size in [sheet.size] if size and size.name in sheet.subject.summary)]
    if not (column := column or sheet.size):
        raise NotPlain
    return [Figure(column)]


def _average_count(sheet: Sheet, cues: list[Piece]) -> None:
    """ "The average number of ships per country"."""
    if [cue.kind for cue in cues] != ["mean"] or not any(sheet.unused("each", "by", "every")):
        raise NotPlain
    sheet.frame.aggs.append(Agg.MEAN)
