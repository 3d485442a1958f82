"""Finding the negation that belongs to a filter. One that finds no filter is left over, and stops the answer."""

from asking.cues import Cue
from asking.grammar.reading import Reading, Span
from asking.tagging.words import STRONG
from asking.tokens import grammar

_PASSED_OVER: tuple[Cue, ...] = (
    "field",
    "hint",
    "because",
    "of",
    "by",
    "borrowed",
    "weak_field",
    "contains",
    "between",
    "all_time",
)


def take_negation(reading: Reading, span: Span) -> Span | None:
    before = reading.beside(span, -1)
    for _ in range(3):
        if (
            before is None
            or before.get("not", "not_yet")
            or before.get("value", "flag")
            or not before.get(*_PASSED_OVER)
            or (span.get("value") and reading.is_measure(before.get("field")))  # "days with no gas A12"
        ):
            break
        before = reading.beside(before, -1)
    after = reading.beside(span, 1, "hint")
    for negation in (
        before if before and before.get("not", "not_yet") else None,
        after if after and after.get("not_after") else None,
    ):
        if negation and not negation.used:
            negation.used = True
            return negation
    return None


def drop_question_tags(reading: Reading) -> None:
    """The "nggak" of "ada LTI nggak?" and a leading "No," negate nothing."""
    for span, _ in reading.unused("not", "not_yet"):
        span.used = _negates_nothing(reading, span)


def _negates_nothing(reading: Reading, span: Span) -> bool:
    following = reading.beside(span, 1, "doing")
    if following is None or following.text in "?.,!":
        return span.text in ("tidak", "belum", "bukan", "no")
    if span.text == "no":
        number = following.get("value", "hint")
        return bool(number and number.weight > STRONG)  # "PO no 1234"
    return span.text in ("tidak", "belum") and _closes_a_question(reading, span, following)


def _closes_a_question(reading: Reading, particle: Span, following: Span) -> bool:
    """In "ada LTI gak di Kenari", the place or the time is an afterthought."""
    earlier = [token.text for token in reading.tagged.tokens[reading.spans[0].start : particle.start]]
    if earlier[-1:] == ["ada"] and particle.text == "tidak" and "yang" not in earlier:
        return True  # "ada gak LTI"
    is_asked = not {"ada", "sudah", "pernah"}.isdisjoint(earlier) and "yang" not in earlier
    next_words = {token.text for token in reading.tagged.tokens[particle.end : following.start + 1]}
    return is_asked and bool(following.get("period") or next_words & grammar("before_a_place"))
