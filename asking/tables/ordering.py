"""Sorting and superlatives: "by price, descending", "the three cheapest", "the most common type"."""

from dataclasses import dataclass, replace

from asking.grammar.frames import Unclear
from asking.tables.figures import AGGS, Figure, counted, figure_at
from asking.tables.labels import column_called
from asking.tables.pieces import Piece, is_ordered
from asking.tables.sheet import NotPlain, Sheet
from asking.tables.vocabulary import PieceKind, word_class
from domains.catalog import Agg, Field, Kind

_HIGH: tuple[PieceKind, ...] = ("max", "most", "frequent", "latest")
_LOW: tuple[PieceKind, ...] = ("min", "least", "fewest", "earliest")
_OF_COUNTS: tuple[PieceKind, ...] = ("most", "least", "frequent", "fewest")
_SORTING: tuple[PieceKind, ...] = ("sort", "asc", "desc", "alphabetical")
_A_FEW = 5  # "the top reasons"


@dataclass
class Ordering:
    by: Figure
    descending: bool
    limit: int | None = None
    cue: Piece | None = None  # the superlative


def ordering(sheet: Sheet) -> Ordering | None:
    if first := _puts_first(sheet):
        return first
    found = [each for each in (_sorting(sheet), *_superlatives(sheet)) if each]
    if len(found) == 2 and found[0].by == found[1].by and not found[0].limit:
        return found[1]
    if found[1:]:
        raise NotPlain
    return next(iter(found), None)


def _puts_first(sheet: Sheet) -> Ordering | None:
    """ "Sorted with the highest price first" leaves no row out."""
    last = sheet.pieces[-1] if sheet.pieces else None
    cues = [cue for cue in sheet.unused(*_HIGH, *_LOW) if cue is not last]
    if not (last and last.text == "first" and len(cues) == 1):
        return None
    sheet.use(last, cues[0], *sheet.unused(*_SORTING))
    return replace(_ranked(sheet, cues[0], 1), limit=None, cue=None)


def _sorting(sheet: Sheet) -> Ordering | None:
    cues, start = list(sheet.unused(*_SORTING)), _from_one_end(sheet)
    if not (cues or start):
        return None
    sheet.use(*cues)
    kinds = {cue.kind for cue in cues}
    descending = start.kind in _HIGH if start else "desc" in kinds and "asc" not in kinds
    leading = (*cues, *filter(None, [start]), *sheet.unused("by"))
    if cues and cues[0].text == "rank":  # "rank the authors by ..." names what is sorted first
        leading = leading[::-1]
    by = next(filter(None, (_key_after(sheet, cue) for cue in leading)), None)
    if by and _has_a_second_key(sheet, leading):
        raise Unclear("one_sort_key")
    if not by and start and (start.scale or start.kind in ("latest", "earliest")):
        return _on_scale(sheet, start)
    labels = list(sheet.unused("column"))
    if not by and "alphabetical" not in kinds:
        by = next((Figure(c) for p in reversed(labels) for c in sheet.columns(p, is_ordered)), None)
    if not by and (any(sheet.unused("count")) and "alphabetical" not in kinds):
        by = Figure()
    if not by and (labels or "alphabetical" in kinds):
        columns = sheet.columns(labels[0]) if labels else [c for c in sheet.subject.fields if sheet.is_row_name(c)][-1:]
        by = Figure(columns[0]) if columns else None
    if not by:
        raise NotPlain
    return Ordering(by, descending)


def _has_a_second_key(sheet: Sheet, cues: tuple[Piece, ...]) -> bool:
    """ "By genre and price", or "by genre, then by price descending"."""
    for label in sheet.unused("column"):
        link = sheet.beside(label, -1, *_SORTING)
        key = sheet.beside(label, -1, "and", "by", *_SORTING)
        is_linked = link and (link.kind == "by" or (link.kind == "and" and not (link.text == "," and label.lead)))
        is_after_a_key = key and key.used and key.kind == "column" and min(cue.start for cue in cues) < key.start
        if is_after_a_key and (is_linked or label.lead) and word_class("then").issuperset(label.lead):
            return True
    return False


def _from_one_end(sheet: Sheet) -> Piece | None:
    """The "oldest" of "from oldest to youngest"."""
    for one in sheet.unused(*_HIGH, *_LOW):
        other = sheet.beside(one, 1, "column", "rows")
        if other and other.kind in (_LOW if one.kind in _HIGH else _HIGH) and {"to", "ke"} & set(other.lead):
            sheet.use(one, other, sheet.free(one, -1, "between"))
            return one
    return None


def _key_after(sheet: Sheet, cue: Piece) -> Figure | None:
    key = sheet.beside(cue, 1, "by", past_used=True)
    by = sheet.free(key, -1, "by")
    is_led = key and (
        by or cue.kind == "by" or "of" in key.lead or cue.text.endswith(("by", "of")) or cue.kind != "sort"
    )
    is_joined = key and (is_led or (cue is not sheet.pieces[0] and not key.lead))
    if not key or not is_joined or key.kind not in ("column", "count", *AGGS):
        return None
    figure = figure_at(sheet, key) or (Figure(sheet.columns(key)[0]) if key.kind == "column" else None)
    if figure:
        sheet.use(key, by, cue)
    return figure


def _superlatives(sheet: Sheet) -> list[Ordering]:
    cues = list(sheet.unused(*_HIGH, *_LOW))
    numbers = list(sheet.unused("number"))
    limit = int(numbers[0].value.value) if len(numbers) == 1 and cues else None
    if limit and cues[1:] and cues[0].text in ("top", "first", "bottom"):  # "the top 3 with the highest price"
        sheet.use(cues.pop(0))
    ranking = [cue for cue in cues if limit or not _is_an_aggregate(sheet, cue)]
    sheet.use(*ranking, *(numbers if limit else ()))
    return [_ranked(sheet, cue, limit or (_A_FEW if _asks_for_several(sheet, cue) else 1)) for cue in ranking]


def _asks_for_several(sheet: Sheet, cue: Piece) -> bool:
    noun = sheet.beside(cue, 1)
    return cue.text in ("top", "main") and noun is not None and noun.text.endswith("s") and not noun.lead


def _is_an_aggregate(sheet: Sheet, cue: Piece) -> bool:
    """ "The highest price" is a figure, where "the product with the highest price" is a row."""
    step = -1 if sheet.tagged.lang == "id" and sheet.free(cue, -1, "column", "rows", "and", *AGGS) else 1
    label = sheet.beside(cue, step, "and", "count", "rows", *AGGS)
    if cue.kind in AGGS and sheet.last and sheet.last.aggs and not any(sheet.unused("column", "rows", "which", "who")):
        return True  # "and the maximum?"
    if "their" in cue.lead and not sheet.free(cue, -1, "and"):
        raise NotPlain  # "the types with their highest price" ranks nothing
    if sheet.free(sheet.free(cue, 1, "count"), 1, "rows"):
        return False
    if cue.kind not in AGGS or not label or label.kind != "column" or not sheet.columns(label, is_ordered):
        return False
    if step > 0 and ((sheet.free(cue, 1, "rows") and label.lead) or label.text.endswith(("ed", "paid"))):
        return False  # "the largest ship in tonnage", "the highest rated film"
    others = [piece for piece in sheet.unused(*AGGS) if piece is not cue]
    if any(sheet.beside(cue, way, "and") in others and sheet.free(cue, way, "and") for way in (-1, 1)):
        return not _has_a_head(sheet, min(cue, label, *others, key=lambda piece: piece.start))
    is_of_an_aggregate = any(sheet.beside(cue, step, "column") is other for other in others) and step > 0
    return not is_of_an_aggregate and not _has_a_head(sheet, min(cue, label, key=lambda piece: piece.start))


def _has_a_head(sheet: Sheet, start: Piece) -> bool:
    """Whether the words before say whose figure it is, and are not just earlier items of a list."""
    before = sheet.beside(start, -1, "list", "amount", "exists", past_used=True)
    if before is None or before.kind in ("and", *AGGS):
        return False
    is_a_group = sheet.free(before, -1, "each", "rows") or sheet.free(before, -1, "by", "rows")
    is_a_scene = before.kind == "rows" and before is sheet.pieces[0] and {"among", "of", "for"} & set(before.lead)
    return not (is_a_group or is_a_scene)


def _ranked(sheet: Sheet, cue: Piece, limit: int) -> Ordering:
    is_high, steps = cue.kind in _HIGH, (-1, 1) if sheet.tagged.lang == "id" else (1, -1)
    if cue.kind in ("latest", "earliest"):
        labels = [sheet.free(cue, step, "column", "rows", "number") for step in steps] + list(sheet.unused("column"))
        label = next((piece for piece in labels if sheet.columns(piece, sheet.is_when)), None)
        if not (column := sheet.column(label, sheet.is_when) or sheet.one_of(_dates_spoken_of(sheet), cue)):
            raise NotPlain
        sheet.use(label)
        return Ordering(Figure(column), is_high, limit, cue)
    by = next(filter(None, (_beside(sheet, cue, step) for step in steps)), None)
    by = by or next(filter(None, (_key_after(sheet, piece) for piece in sheet.unused("by"))), None)
    if by and by.column and cue.scale and cue.scale.against_time and sheet.is_when(by.column):
        is_high = not is_high
    if by and by.column and not by.agg and (how := sheet.pieces[-1]).kind in ("sum", "mean") and not how.used:
        sheet.use(how)  # "the most pages on average"
        by = Figure(by.column, AGGS[how.kind])
    if by and by.column and _is_a_rank(sheet, by.column):
        return Ordering(by, _from_the_last_rank(sheet, cue), limit, cue)
    if by and cue.text in ("best", "worst", "terbaik", "terburuk") and by.column is not sheet.on_scale(cue):
        raise NotPlain  # whether more of it is better, nothing says
    if by:
        return Ordering(by, is_high, limit, cue)
    if _is_said_of_words(sheet, cue):
        raise NotPlain
    found = _on_scale(sheet, cue)
    is_a_rank = found.by.column and _is_a_rank(sheet, found.by.column)
    return Ordering(found.by, _from_the_last_rank(sheet, cue) if is_a_rank else found.descending, limit, cue)


def _dates_spoken_of(sheet: Sheet) -> list[Field]:
    """Of the contracts that end this year, the first is the first to end."""
    for frame in filter(None, (sheet.frame, sheet.last)):
        names = {period.field for period in frame.periods} | {condition.field for condition in frame.filters}
        dates = [column for column in sheet.subject.fields if column.name in names and column.is_time]
        if len(dates) == 1:
            return dates
    return sheet.times


def _is_said_of_words(sheet: Sheet, cue: Piece) -> bool:
    """ "The longest title", and "the highest score" where scores are text, rank no other column."""
    label = sheet.free(cue, 1, "column", "rows", "count")
    if cue.text in ("longest", "shortest"):
        return bool(sheet.columns(label, sheet.is_row_name))
    return bool(label and not label.lead and not sheet.is_series and cue.text in word_class("of_figures"))


def _is_a_rank(sheet: Sheet, column: Field) -> bool:
    return column.kind == Kind.NUMBER and sheet.subject.label("en", column.name).casefold().split()[-1] in word_class(
        "ranks"
    )


def _from_the_last_rank(sheet: Sheet, cue: Piece) -> bool:
    """The top rank is 1. By the highest, some mean that and some the largest number."""
    if cue.text in word_class("either_rank"):
        is_english = sheet.tagged.lang == "en"
        choices = ("smallest", "largest") if is_english else ("terkecil", "terbesar")
        raise Unclear("which_rank", (cue.start, cue.end), choices, text=sheet.typed(cue))
    return cue.kind in _HIGH and cue.text not in word_class("best_rank")


def _beside(sheet: Sheet, cue: Piece, step: int) -> Figure | None:
    other = sheet.beside(cue, step, "which", "who", past_used=True)
    if other is None or (step > 0 and cue.scale and other.lead and other.kind != "rows"):
        return Figure() if cue.kind in ("frequent", "fewest") else None
    if step > 0 and cue.kind in ("max", "min") and not other.lead and (ids := sheet.numbered(other)):
        sheet.use(other)
        return Figure(sheet.one_of(ids, other))
    if step > 0 and other.kind == "distinct" and cue.kind in _OF_COUNTS:
        return counted(sheet, cue)
    if (
        step > 0
        and other.kind == "rows"
        and cue.text in ("busiest", "most popular", "least popular")
        and not sheet.free(other, 1, "column")
    ):
        raise NotPlain  # by which figure, nothing says
    if step < 0 and (how := sheet.beside(other, -1)) and not how.used and how.kind in ("count", "sum", "mean"):
        other = how  # "rata-rata harga tertinggi"
    if (
        other.kind == "rows"
        and cue.kind in _OF_COUNTS
        and not (sheet.free(other, 1, "column") and _is_sized(sheet, other))
    ):
        is_an_amount = sheet.is_series and sheet.size and cue.kind in ("most", "least") and not other.text.endswith("s")
        other.used = not is_an_amount
        return Figure(sheet.size) if is_an_amount else Figure()
    if step > 0 and other.kind == "column" and not sheet.columns(other, sheet.is_quantity) and cue.kind in _OF_COUNTS:
        counts_them = cue.kind in ("most", "least") or cue.text.endswith("of")
        return counted(sheet, cue) if counts_them else Figure()
    if cue.kind in ("frequent", "fewest") and not cue.text.endswith(("of", "fewest")):
        return Figure()
    if step < 0 and _is_only_asked_for(sheet, cue, other):
        return None
    is_said_of_it = step > 0 or not cue.scale or sheet.tagged.lang == "id" or not sheet.on_scale(cue)
    return figure_at(sheet, other) if is_said_of_it and (step > 0 or "with" not in cue.lead) else None


def _is_only_asked_for(sheet: Sheet, cue: Piece, label: Piece) -> bool:
    """ "The price of the oldest book" ranks no prices. "The amount of the largest loan" does rank amounts."""
    is_of_the_rows = "of" in cue.lead or (sheet.tagged.lang == "en" and sheet.free(cue, 1, "rows"))
    if label.start > cue.start or not (is_of_the_rows and cue.scale) or sheet.columns(label, sheet.is_when):
        return False
    adds_up = any(column.aggregate == Agg.SUM for column in sheet.columns(label, sheet.is_quantity))
    return not (cue.text in ("highest", "lowest") or (adds_up and cue.text in ("largest", "biggest", "smallest")))


def _is_sized(sheet: Sheet, rows: Piece) -> bool:
    label = sheet.beside(rows, 1)
    return bool(label and not label.lead and sheet.columns(label, sheet.is_quantity))


def _on_scale(sheet: Sheet, cue: Piece) -> Ordering:
    """With no column named, the adjective says which: "cheapest", "oldest". Else it is the table's one size."""
    is_high = cue.kind in _HIGH
    if column := sheet.on_scale(cue):
        return Ordering(Figure(column), is_high)
    if cue.kind in ("latest", "earliest") or (cue.scale and cue.scale.against_time):
        births = [column for column in column_called("birth", sheet.subject) if is_ordered(column)]
        if column := sheet.one_of(births or sheet.times, cue):
            return Ordering(Figure(column), is_high != bool(cue.scale))
    labels = [label for label in sheet.unused("column") if not _is_only_asked_for(sheet, cue, label)]
    named: list[Field] = [column for label in labels for column in sheet.columns(label, sheet.is_quantity)]
    if cue.kind in _OF_COUNTS and not named and not sheet.is_series:
        return Ordering(Figure(), is_high)
    is_general = (
        not cue.scale or cue.text in ("largest", "biggest", "smallest", "highest", "lowest") or cue.text[:3] == "ter"
    )
    column = sheet.one_of(named, cue) or (sheet.size if is_general else None)
    if not column or column.kind != Kind.NUMBER:
        raise NotPlain
    return Ordering(Figure(column), is_high)
