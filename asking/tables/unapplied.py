"""Words that are idle in most questions, where they stand so as to change this one. No step would apply them."""

from itertools import pairwise

from asking.tables.pieces import COMPARISONS, Piece, names_the_rows
from asking.tables.sheet import Sheet
from asking.tables.vocabulary import word_class


def has_a_word_without_effect(sheet: Sheet) -> bool:
    between = (_compares, _multiplies, _is_said_of_all, _asks_for_the_time_left)
    return (
        any(test(sheet, one, other) for one, other in pairwise(sheet.pieces) for test in between)
        or any(_qualifies(sheet, piece) for piece in sheet.pieces)
        or _ends_in_a_state(sheet)
    )


def _words_after(sheet: Sheet, piece: Piece) -> list[str]:
    """The idle words up to the next piece."""
    following = sheet.beside(piece, 1)
    end = following.start if following else None
    return [token.text for token in sheet.tagged.tokens[piece.end : end] if token.is_word]


def _compares(sheet: Sheet, one: Piece, other: Piece) -> bool:
    """ "More books than Ida Pine"."""
    return "than" in other.lead and one.kind not in (*COMPARISONS, "not")


def _multiplies(sheet: Sheet, one: Piece, other: Piece) -> bool:
    """ "Twice the average"."""
    return one.kind == "number" and other.kind in ("mean", "median") and set(other.lead) <= {"times", "the", "of"}


def _asks_for_the_time_left(sheet: Sheet, one: Piece, other: Piece) -> bool:
    """ "Days left" are neither a duration nor the money that is left."""
    other = sheet.beside(one, 1, "count", "amount") or other
    pair = {one.text, other.text}
    is_a_time, is_left = (not word_class(name).isdisjoint(pair) for name in ("lengths_of_time", "left"))
    return is_a_time and is_left and any(c.is_money for piece in (one, other) for c in piece.columns)


def _is_said_of_all(sheet: Sheet, one: Piece, other: Piece) -> bool:
    """ "Authors whose books all cost over 10", and those "who have only poetry", have no other rows."""
    earlier = sheet.pieces[: sheet.pieces.index(other)]
    first = next((piece for piece in earlier if piece.kind in ("column", "rows")), None)
    if not first or first.kind != "column":
        return False
    if "only" in other.lead:
        return other.kind in ("value", "flag", "rows") and not any(map(names_the_rows, earlier))
    opens_a_clause = one.kind in ("where", "which") and one is not earlier[0]
    follows_the_rows = names_the_rows(one) and "whose" in one.lead
    return "all" in other.lead and (opens_a_clause or follows_the_rows)


def _qualifies(sheet: Sheet, piece: Piece) -> bool:
    """ "Used books", and "the price range"."""
    if names_the_rows(piece):
        return not word_class("states").isdisjoint(piece.lead[-1:]) and piece.lead[-2:-1] not in (["that"], ["who"])
    following = sheet.beside(piece, 1)
    is_limited = following is not None and following.kind in ("between", "number", *COMPARISONS)
    is_a_range = "range" in (*piece.lead, *_words_after(sheet, piece)[:1])
    return piece.kind == "column" and is_a_range and not is_limited


def _ends_in_a_state(sheet: Sheet) -> bool:
    """ "How many presses are still in use?" """
    if not sheet.pieces or not names_the_rows(sheet.pieces[-1]):
        return False
    words = _words_after(sheet, sheet.pieces[-1])
    return not word_class("states").isdisjoint(words[-1:]) and not word_class("predicates").isdisjoint(words)
