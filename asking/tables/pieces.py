"""A question as one table would read it: a row of pieces, each of one kind."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from asking.cues import Cue
from asking.tables.cells import cells_in
from asking.tables.labels import Stretch, columns_in, is_a_word_for_a_key, rows_in
from asking.tables.vocabulary import AKIN, ALIKE, SAME, WIDER, PieceKind, Scale, operators, word_class
from asking.tagging import Tagged
from asking.tagging.entries import PART
from asking.tagging.mentions import Match
from asking.tagging.quantities import Amount
from asking.tagging.tags import Sense, Tag
from asking.tagging.words import WEAK
from asking.tokens import grammar, side_by_side
from core.models import User
from domains.catalog import SUBJECTS, Field, Kind, Role, Subject
from domains.own.rules import is_made_up
from domains.units import Quantity

COMPARISONS: tuple[PieceKind, ...] = ("gt", "gte", "lt", "lte")
# fmt: off
# Of a word's several cues, the first here is taken.
_OF_CUES: dict[Cue, PieceKind] = {
    "count": "count", "often": "count", "frequent": "frequent", "fewest": "fewest", "mean": "mean", "sum": "sum",
    "median": "median", "stddev": "stddev", "distinct": "distinct", "gte": "gte", "lte": "lte", "gt": "gt", "lt": "lt",
    "highest": "max", "lowest": "min", "most": "most", "ascending": "asc", "rank": "desc", "latest": "latest",
    "earliest": "earliest", "or_more": "or_more", "or_less": "or_less", "equals": "equals", "between": "between",
    "not": "not", "not_yet": "not", "or": "or", "and": "and", "contains": "contains", "by": "each", "every": "every",
    "bucket": "bucket", "unit": "unit", "amount": "amount", "when": "when", "list": "list", "which": "which",
    "split": "split", "exists": "exists", "current": "current",
    "of": "idle", "that": "idle", "only": "idle", "show": "idle", "all_time": "idle", "single": "idle", "wish": "idle",
    "follow": "idle", "greeting": "idle", "thanks": "idle",
}
# fmt: on
_TAKEN_FOR_GRANTED = {"records", "all_done", "rows", "condition", "period", "comparison", "ahead"}  # by light words
_OPERANDS = ("number", "period", "mean", "max", "min", "value", "unit")
_COMPARATIVES: dict[str, PieceKind] = {"more": "gt", "less": "lt"}
_OF_FEW = ("least", "paling sedikit", "tersedikit")
# Where readings are equally long, the lower comes first.
(
    _WHOLE_VALUE,
    _LITERAL,
    _NOUN,
    _FLAG,
    _LABEL,
    _WEAK,
    _OPERATOR,
    _CUE,
    _PART_OF_A_LABEL,
    _PART_OF_A_NOUN,
    _IDLE,
    _PART,
) = range(12)


@dataclass(eq=False)
class Piece:
    start: int
    end: int
    kind: PieceKind
    value: Any = None  # an amount, a period, a quoted text, a unit, a bucket, or how surely it names the rows
    columns: dict[Field, float] = field(default_factory=dict)  # that it may name, and how fully
    cells: dict[Field, Match] = field(default_factory=dict)
    flag: Sense | None = None
    scale: Scale | None = None
    text: str = ""
    lead: list[str] = field(default_factory=list)  # the idle words before it
    is_light: bool = False  # it is also a word that can be passed over
    used: bool = False


Option = tuple[float, Piece]


def cut(tagged: Tagged, places: list[int], subject: Subject, user: User) -> list[Piece]:
    """Idle words are no pieces. Each is in the lead of the piece that follows it."""
    options = [*_of_labels(tagged, subject), *_of_tags(tagged, subject), *_of_operators(tagged, subject)]
    options = [option for option in options if not _takes_anothers_word(tagged, option[1], options)]
    explained = {i for rank, piece in options if rank != _LITERAL for i in range(piece.start, piece.end)}
    is_a_name = [token.raw[0].isupper() and i > 0 for i, token in enumerate(tagged.tokens)]
    quoted = {i for _, piece in options if piece.kind == "quote" for i in range(piece.start, piece.end)}
    unexplained = {i for i in places if tagged.tokens[i].is_word and (i not in explained or is_a_name[i])} | quoted
    options += _of_cells(tagged, cells_in(tagged, subject, user, unexplained), options)
    pieces = _longest(tagged, places, options)
    return _with_comparatives(_settled(_without_idle(_in_context(pieces, options))))


def _takes_anothers_word(tagged: Tagged, piece: Piece, options: list[Option]) -> bool:
    following = {other.kind for _, other in options if other.start == piece.end}
    words = [token.text for token in tagged.tokens[piece.start : piece.end + 1]]
    if piece.kind == "flag":  # "outstanding", where a column is called Amount outstanding
        here = [other for _, other in options if (other.start, other.end) == (piece.start, piece.end)]
        return any(c.kind == Kind.NUMBER and words[0] in str(c.own).casefold() for each in here for c in each.columns)
    if piece.kind == "or":
        return words[0] == "either"
    if piece.kind in ("or_more", "or_less"):
        return "number" in following  # "under 30 and over 40"
    if piece.kind == "max" and piece.value:
        return "rows" in following  # "the most overdue actions" counts them
    if piece.kind == "count" and words[0] in ("number", "numbers"):
        is_of_a_row = any(other.kind == "rows" and other.end == piece.start for _, other in options)
        return words == ["numbers", "of", "the"] or (
            is_of_a_row and not tagged.tokens[piece.start - 1].text.endswith("s")
        )
    return words[0] == "the" and piece.end > piece.start + 1 and piece.kind in _OF_CUES.values()  # "the most recent"


def _of_tags(tagged: Tagged, subject: Subject) -> Iterator[Option]:
    for tag in (tag for tag in tagged.tags if tag.sense.subject in ("", subject.name)):
        sense, at = tag.sense, (tag.start, tag.end)
        if sense.kind in ("number", "quote") or (sense.kind == "period" and not _is_only_years(sense.value)):
            yield _LITERAL, Piece(*at, sense.kind, sense.value)
        elif sense.kind == "zero":
            yield _LITERAL, Piece(*at, "number", Amount(0))
        elif sense.kind == "flag":
            rank = _FLAG if sense.weight > WEAK else _WEAK
            yield rank, Piece(*at, "flag", flag=sense, columns=_date_of(subject, sense.field))
        elif sense.kind == "highest" and sense.field:
            yield _OPERATOR, Piece(*at, "max", subject.by_name[sense.field])
        elif sense.kind == "weak_field":
            yield _WEAK + 0.5, Piece(*at, "column", columns={subject.by_name[sense.field]: ALIKE})
        elif sense.kind == "filler" and (not sense.value or sense.value & _TAKEN_FOR_GRANTED):
            yield from () if _names_things(tagged, tag) else [(_IDLE, Piece(*at, "idle"))]
        elif (kind := _OF_CUES.get(sense.kind)) and not sense.field:
            order = list(_OF_CUES).index(sense.kind) / 100
            yield _IDLE if kind == "idle" else _CUE + order, Piece(*at, kind, sense.value)


def _names_things(tagged: Tagged, filler: Tag) -> bool:
    """ "Well" may be passed over, but not "wells", unless their names follow."""
    senses = (tag.sense for tag in tagged.tags if (tag.start, tag.end) == (filler.start, filler.end))
    is_a_noun = any(sense.kind == "hint" and SUBJECTS[sense.subject].lists for sense in senses)
    is_a_label = any(tag.sense.kind == "value" and tag.start == filler.end for tag in tagged.tags)
    return is_a_noun and tagged.tokens[filler.start].text.endswith("s") and not is_a_label


def _date_of(subject: Subject, flag: str) -> dict[Field, float]:
    """Beside a period, "expiring" is no rule: it says which date the period is of."""
    date = subject.words["fields"][flag].get("dated")
    return {subject.by_name[date]: ALIKE} if date and not subject.role_of(flag) else {}


def _is_only_years(when: Any) -> bool:
    """Those are read as numbers, since 2000 may as well be a salary, or be in a column of years."""
    points = [point for point in (when.left, when.right) if point]
    return bool(points) and all(p.year and p.months == 12 and not (p.fixed or p.part) for p in points)


def _of_operators(tagged: Tagged, subject: Subject) -> Iterator[Option]:
    for start, end, (kind, scale) in operators().find(tagged.tokens):
        if kind != "names":
            yield _IDLE if kind == "idle" else _OPERATOR, Piece(start, end, kind, scale=scale)
        elif names := subject.fields_with(Role.FULL_NAME):
            yield _OPERATOR, Piece(start, end, "column", columns=dict.fromkeys(names, SAME))
    for quantity, words in ((Quantity.LIQUID, "liquid"), (Quantity.GAS, "gas")):  # "our largest crude buyer"
        for i, token in enumerate(tagged.tokens) if any(f.quantity == quantity for f in subject.fields) else ():
            yield from [(_PART_OF_A_NOUN, Piece(i, i + 1, "rows", 0))] * (token.text in word_class(words))


def _of_labels(tagged: Tagged, subject: Subject) -> Iterator[Option]:
    columns, rows = columns_in(tagged.tokens, subject), rows_in(tagged.tokens, subject)
    fillers = {
        (tag.start, tag.end)
        for tag in tagged.tags
        if tag.sense == Sense("filler") and len(tagged.tokens[tag.start].text) < 4
    }
    columns = {at: fits for at, fits in columns.items() if at not in fillers or max(fits.values()) == SAME}
    for stretch, fits in columns.items():
        yield _LABEL if max(fits.values()) == SAME else _PART_OF_A_LABEL, Piece(*stretch, "column", columns=fits)
    for stretch, fit in rows.items():
        is_a_label = max(columns.get(stretch, {}).values(), default=0) > fit
        rank = _NOUN if fit >= ALIKE and not is_a_label else _PART_OF_A_NOUN
        yield rank, Piece(*stretch, "rows", fit, columns=columns.get(stretch, {}))
    key = subject.by_name[subject.key[0]]
    for i, token in enumerate(tagged.tokens) if not (subject.key[1:] or key.is_time or is_made_up(key)) else ():
        is_of_the_rows = token.text != "number" or any(end == i for _, end in rows)
        if is_a_word_for_a_key(token.text) and is_of_the_rows and (i, i + 1) not in columns:
            yield _PART_OF_A_LABEL, Piece(i, i + 1, "column", columns={key: AKIN})


def _of_cells(tagged: Tagged, cells: dict[Stretch, dict[Field, Match]], others: list[Option]) -> Iterator[Option]:
    quotes = {(p.start + 1, p.end - 1): (p.start, p.end) for _, p in others if p.kind == "quote"}
    for (start, end), matches in cells.items():
        is_whole = any(match.closeness > PART for match in matches.values())
        here = [p for rank, p in others if (p.start, p.end) == (start, end) and rank <= _LABEL]
        rivals = {p.kind for p in here if p.kind != "column" or not all(column.is_time for column in p.columns)}
        if (start, end) in quotes and is_whole:
            at = quotes[start, end]
            yield _WHOLE_VALUE, Piece(*at, "value", tagged.typed(start, end), cells=matches)
        elif "number" in rivals and tagged.tokens[start].is_number:
            continue
        elif credible := {f: m for f, m in matches.items() if _is_credible(tagged, (start, end), f, m, others)}:
            rank = _PART if not is_whole else _LABEL + 0.5 if rivals & {"rows", "column"} else _WHOLE_VALUE
            yield rank, Piece(start, end, "value", cells=credible)


def _is_credible(tagged: Tagged, at: Stretch, column: Field, match: Match, others: list[Option]) -> bool:
    """An ordinary word is a cell's only with a capital, beside its column's name, or where it says nothing else."""
    start, end = at
    raw, tokens = tagged.tokens[start].raw, tagged.tokens
    if not match.is_also_a_word or (start and raw[0].isupper() and raw != "I" and not tagged.text.isupper()):
        return True
    labels = [piece for _, piece in others if column in piece.columns and piece.kind == "column"]
    follows = any(p.end == start or (p.end == start - 1 and tokens[p.end].text in ("is", "=", ":")) for p in labels)
    readings = {piece.kind for _, piece in others if piece.start < end and start < piece.end}
    is_idle = start > 0 and len(raw) > 3 and readings <= {"idle"} and match.closeness > PART  # "single members"
    return is_idle or (len(raw) > 2 and (follows or any(label.start == end for label in labels)))


def _longest(tagged: Tagged, places: list[int], options: list[Option]) -> list[Piece]:
    whole = {(piece.start, piece.end) for rank, piece in options if piece.kind == "column" and rank == _LABEL}
    labelled = {start for start, _ in whole}

    def precedence(option: Option) -> tuple[bool, int, float, int]:
        rank, piece = option
        hides_a_label = not labelled.isdisjoint(range(piece.start + (piece.kind == "number"), piece.end))
        gives_way = hides_a_label and (piece.kind == "idle" or (piece.kind == "number" and piece.value.unit))
        cuts_a_label = rank == _PART_OF_A_LABEL and any(start < piece.start < end <= piece.end for start, end in whole)
        return bool(gives_way or cuts_a_label), piece.start - piece.end, rank, piece.start

    pieces = (piece for _, piece in sorted(options, key=precedence))
    chosen, free = side_by_side(pieces, places, lambda piece: range(piece.start, piece.end))
    for i in free:
        token = tagged.tokens[i]
        is_a_share = token.text == "%" and not any(p.end == i and p.kind == "column" for p in chosen)  # "what % of"
        is_idle = token.is_mark and not is_a_share
        chosen.append(Piece(i, i + 1, "and" if token.text == "," else "idle" if is_idle else "unknown"))
    for piece in chosen:
        piece.text = " ".join(token.text for token in tagged.tokens[piece.start : piece.end])
    return sorted(chosen, key=lambda piece: piece.start)


def _in_context(pieces: list[Piece], options: list[Option]) -> list[Piece]:
    """A word whose first reading does not fit what follows it gets its next: the "over" of "all over Europe"."""
    settled: list[Piece] = []
    for piece in reversed(pieces):
        rivals = [p for _, p in sorted(options, key=lambda o: o[0]) if (p.start, p.end) == (piece.start, piece.end)]
        following = next((each for each in settled if each.kind != "idle"), None)
        if piece.kind in COMPARISONS and [each.kind for each in settled[:2]] == ["column", "number"]:
            following = settled[1]  # "under age 30"
        fitting = (each for each in (piece, *rivals) if _fits_before(replace(each, text=piece.text), following, rivals))
        chosen = next(fitting, replace(piece, kind="unknown"))
        chosen.text, chosen.is_light = piece.text, any(rival.kind == "idle" for rival in rivals)
        chosen.flag = next((rival.flag for rival in rivals if rival.flag), None)
        chosen.columns = chosen.columns or {f: fit for rival in rivals for f, fit in rival.columns.items()}
        settled.insert(0, chosen)
    return settled


def _fits_before(piece: Piece, following: Piece | None, rivals: list[Piece]) -> bool:
    kind = following.kind if following else None
    is_before_a_label = kind in ("column", "rows") and following is not None and following.start == piece.end
    if piece.kind in COMPARISONS:
        is_only_that = all(rival.kind in COMPARISONS for rival in rivals)
        return piece.text != "top" and (is_only_that or kind in ("number", "mean", "period", "unit"))
    if piece.kind == "between":
        return kind in ("number", "min") or (piece.text not in ("from", "dari") and kind in _OPERANDS)
    if piece.kind == "column" and is_before_a_label:  # "total price", where a column is called Total
        is_slight = max(piece.columns.values()) < SAME and any(rival.kind == "idle" for rival in rivals)
        return not (is_slight or any(rival.kind in ("sum", "mean", "max", "min", "count") for rival in rivals))
    if piece.kind == "column" and piece.text in ("from", "to", "dari", "ke"):
        return False  # these only lead to a value
    if piece.kind == "number" and piece.text in ("one", "ones", "satu"):
        return piece.text != "ones" and (kind in ("or_more", "or_less") or is_before_a_label)
    return True


def _without_idle(pieces: list[Piece]) -> list[Piece]:
    kept, lead = [], list[str]()
    for piece in pieces:
        if piece.kind == "idle" or (piece.kind == "which" and piece.text in ("what", "apa")):
            lead += piece.text.split()
        else:
            piece.lead, lead = lead, []
            kept.append(piece)
    return kept


def _settled(pieces: list[Piece]) -> list[Piece]:
    """Neighbours that name one thing are one piece: "nuclear" and "stations", or "employee" and its "ids"."""
    kept: list[Piece] = []
    for piece in pieces:
        last = kept[-1] if kept and not piece.lead and kept[-1].end == piece.start else None
        if kept[1:] and kept[-1].kind == "which" and kept[-2].kind == "column" and piece.text in ("number", "id"):
            last = kept[-2]  # "the department which number is 50"
            kept.pop()
        if piece.kind == "min" and piece.text in _OF_FEW:
            piece.kind = "least"
        if piece.kind == "each" and piece.text in ("by", "berdasarkan", "menurut"):
            piece.kind = "by"
        if last and last.kind == piece.kind == "rows":
            last.end, last.value, last.columns = piece.end, max(last.value, piece.value), last.columns | piece.columns
        elif last and last.kind == piece.kind == "column" and (same := last.columns.keys() & piece.columns.keys()):
            last.end, last.columns = piece.end, {f: max(last.columns[f], piece.columns[f]) for f in same}
        elif kept and _is_only_a_name(kept[-1], piece) and piece.lead[:1] == ["of"]:
            piece.lead, kept[-1] = kept[-1].lead, piece
        elif not (last and _is_only_a_name(piece, last)):
            kept.append(piece)
    return kept


def _with_comparatives(pieces: list[Piece]) -> list[Piece]:
    """ "A higher rating than X" is a rating above X."""
    for word, label, other in list(zip(pieces, pieces[1:], pieces[2:], strict=False)):
        kinds: list[PieceKind] = [op for name, op in _COMPARATIVES.items() if word.text in grammar(name)]
        if kinds and label.kind == "column" and other.lead[:1] == ["than"]:
            pieces.insert(pieces.index(other), Piece(label.end, label.end + 1, kinds[0], text="than"))
            pieces.remove(word)
            other.lead = other.lead[1:]
    return pieces


def _is_only_a_name(word: Piece, label: Piece) -> bool:
    """The "names" of "the names of the studios" asks for no other column."""
    is_a_category = label.kind == "column" and any(
        column.kind in (Kind.CATEGORY, Kind.NAME) for column in label.columns
    )
    return word.kind == "column" and word.text in ("name", "names", "nama") and is_a_category


def names_the_rows(piece: Piece) -> bool:
    return piece.kind == "rows" and piece.value >= WIDER


def is_ordered(column: Field) -> bool:
    return column.kind == Kind.NUMBER or column.is_time
