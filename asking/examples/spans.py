"""Stretches of time that an example reads itself: a number of days, and periods that are still to come."""

from dataclasses import replace

from asking.examples.matching import Match
from asking.examples.terms import PERIOD, Piece, terms_that_are
from asking.tagging import Tagged
from asking.tagging.dates import When, calendar_unit, resolve
from asking.tokens import singular
from domains.query import Period
from mcp_router.registry import tools

_DAYS_IN = {"day": 1, "hari": 1, "week": 7, "minggu": 7, "pekan": 7, "month": 30, "bulan": 30}
_ONE_OF = {"seminggu": 7, "sebulan": 30}
_WHOLE_YEAR = "year_end"


def days_in(tagged: Tagged, match: Match, rest: list[Piece]) -> tuple[int | None, list[Piece]]:
    """The 90 of "IP90" or "not tested for three months", where the tool takes days, and the pieces left without it."""
    if not any(part.analysis and "days" in tools()[part.analysis].params.model_fields for part in match.example.plan):
        return None, rest
    words = [singular(token.text) for token in tagged.tokens]
    numbers = {i: float(word) for i, word in enumerate(words) if word.isdecimal()}
    numbers |= {tag.start: tag.sense.value.value for tag in tagged.tags if tag.sense.kind == "number"}
    after_a_label = {piece.places.stop for piece in match.own if piece.term in terms_that_are("counts_days")}
    for piece in (piece for piece in (*rest, *match.own) if piece.term):
        at, following = piece.places.start, "".join(words[piece.places.stop :][:1])
        if at in numbers and (following in _DAYS_IN or at in after_a_label):
            days, taken = numbers[at] * _DAYS_IN.get(following, 1), (at, at + (following in _DAYS_IN))
            return round(days), [other for other in rest if other.places.start not in taken]
    alone = (words[piece.places.start] for piece in match.own)
    return next((days for word in alone if (days := (_DAYS_IN | _ONE_OF).get(word, 1)) > 1), None), rest


def periods_ahead(tagged: Tagged, pieces: list[Piece]) -> list[Period]:
    places = [piece.places for piece in pieces if PERIOD in piece.slots]
    named = {
        tag.start: tag.sense.value
        for tag in tagged.tags
        if tag.sense.kind == "period" and range(tag.start, tag.end) in places
    }
    if not named and any(piece.term == _WHOLE_YEAR for piece in pieces):
        return [Period.of_days(*calendar_unit("year", tagged.today))]
    return [_ahead(when, tagged) for when in named.values() if when.left or when.exact]


def _ahead(when: When, tagged: Tagged) -> Period:
    """Production at the end of the month is the whole month's. "By the end of June" leaves its start open."""
    if when.left and when.left.part and when.left.part[0] == "late" and not when.right:
        whole = resolve(When(replace(when.left, part=None)), tagged.today, ahead=True)
        if not when.mode or (whole.first_day or tagged.today) <= tagged.today:
            return whole
    return resolve(when, tagged.today, ahead=True)
