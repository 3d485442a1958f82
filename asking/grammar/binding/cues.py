"""The last step: cues that no slot took are kept on the frame, for the lowering and the follow-ups to read."""

import re

from asking.cues import Cue
from asking.grammar.reading import Reading, Span
from asking.tagging.words import WEAK
from asking.tokens import grammar
from domains.catalog import Entity, Kind, Role, Shape
from domains.query import Filter

_CARRIED: tuple[Cue, ...] = (
    *("count", "often", "amount", "together", "rate", "list", "show", "exists", "trend", "summary", "doing", "when"),
    *("compare", "change", "fall", "rise", "why", "split", "that", "same_time", "follow", "only", "afresh", "current"),
    *(
        "all_time",
        "start",
        "since_last",
        "upcoming",
        "actual",
        "met",
        "missed",
        "trir",
        "ltif",
        "converted",
        "borrowed",
        "job",
        "of",
    ),
)
_OF_SENSORS: tuple[Cue, ...] = (
    "anomaly",
    "spike",
    "gap",
    "frozen",
    "shift",
    "drift",
    "stopped",
    "alarm",
    "correlation",
)
_SIDES: tuple[Cue, ...] = ("high_alarm", "low_alarm")
_EACH_TIME = ("how many times", "number of times", "how long", "berapa kali", "berapa lama", "kapan saja", "kapan aja")
_SMALLEST_BASE = 1000


def carry_cues(reading: Reading) -> None:
    frame = reading.frame
    for span in reading.spans:
        _carry(reading, span)
    if reading.spans and (_opens_as_a_follow_up(reading) or _is_one_term(reading)):
        frame.cues.add("follow")
    for span, _ in reading.unused("because"):
        following = reading.beside(span, 1)
        if following is None or following.text in "?.":  # "what was it put down to?"
            frame.cues.add("why")
    if _asks_for_intervals(reading):
        frame.cues.add("alarm")
    if frame.has("alarm"):
        _bind_side(reading)
    _bind_bare_comparison(reading)
    if _names_a_baseline(reading):
        frame.cues.add("baseline")
    if frame.has("trir", "ltif"):
        _bind_base(reading)
    for span, _ in reading.unused("not", "not_yet"):
        _bind_bare_negation(reading, span)


def _carry(reading: Reading, span: Span) -> None:
    frame, kinds = reading.frame, {sense.kind for sense in span.senses}
    carried = kinds & {*_CARRIED, *(_OF_SENSORS if reading.subject.trusted else ())}
    if carried and not span.used:
        frame.cues |= carried
        span.used = True
    if "rolling" in kinds:  # its "rolling 12 months" is a period too
        frame.cues.add("rolling")
        span.used = True
    if frame.named(Entity.TAG) and any(kind.startswith("measures_") for kind in kinds):
        span.used = True  # the "oil rate" of a tag that is named
    if (hint := span.get("hint")) and "field" not in kinds and not reading.sense_beside(span, -1, "by"):
        frame.cues.add("noun" if hint.weight > WEAK else "weak_noun")
    if reading.tagged.tokens[span.end - 1].possessed:
        frame.cues.add("possessed")


def _opens_as_a_follow_up(reading: Reading) -> bool:
    first, frame = reading.spans[0], reading.frame
    if first.text == "yang":  # "yang dari Baker?" is "those from Baker?"
        return not (frame.has("noun") or frame.which or frame.ranks)
    if first.get("count", "amount") and not (frame.has("noun") or frame.names or frame.periods):
        following = [token.text for token in reading.tagged.tokens[first.end : first.end + 1]]
        return following in (["were"], ["are"], ["yang"])  # "how many were near misses?"
    return bool(first.get("and")) or first.text in grammar("sets_beside")


def _is_one_term(reading: Reading) -> bool:
    """A bare "NPT?" or "any NPT" asks the last question of something else. A register's "backlog?" is whole."""
    words = [span for span in reading.spans if not (span.get("mark") or span.is_idle)]
    if len(words) != 1 or reading.subject.shape == Shape.REGISTER:
        return False
    is_bare = reading.spans[0] is words[0] and reading.spans[-1].text == "?"
    if reading.frame.has("trir", "ltif"):
        return reading.spans[0] is words[0]
    return reading.is_noun(words[0]) and (is_bare or reading.frame.has("exists"))


def _names_a_baseline(reading: Reading) -> bool:
    before_periods = (reading.beside(span, -1) for span in reading.spans if span.get("period"))
    if any(span and span.text in grammar("sets_beside") for span in before_periods):
        return True
    changes = {span.end for span in reading.spans if span.get("change", "fall", "rise")}
    return any(  # "up on last month"
        span.start - 1 in changes and reading.word_before(span) in ("on", "from", "dari") and _is_the_last(span)
        for span in reading.spans
    )


def _is_the_last(span: Span) -> bool:
    return bool(span.get("period")) and bool(re.fullmatch(r"last (week|month|quarter|year)|\w+ lalu", span.text))


def _bind_bare_comparison(reading: Reading) -> None:
    """With no number, "higher than" compares the two things named."""
    frame = reading.frame
    names_two = len(frame.periods) > 1 or len(frame.measures) > 1 or any(len(f.values) > 1 for f in frame.filters)
    for span, _ in reading.unused("gt", "lt") if names_two and not any(reading.unused("number")) else ():
        span.used = True
        frame.cues.add("compare")


def _asks_for_intervals(reading: Reading) -> bool:
    """An hour above a limit is one time, however many readings it has."""
    limits = [f for f in reading.frame.filters if reading.subject.role_of(f.field) == Role.VALUE]
    words = " ".join(span.text for span in reading.spans)
    is_plain = not reading.frame.filled & {"group_by", "aggs", "ranks"} and bool(reading.frame.named(Entity.TAG))
    return [f.op for f in limits] in (["gt"], ["lt"]) and is_plain and any(phrase in words for phrase in _EACH_TIME)


def _bind_side(reading: Reading) -> None:
    """The "above" of "above its alarm limit" has no number: the tag has that."""
    for span, sense in reading.unused("gt", "gte", "lt", "lte"):
        span.used = True
        if sense.kind in ("lt", "lte"):  # what "exceeds" its limits may be below the low one
            reading.frame.cues.add("low_alarm")
    reading.frame.cues |= {side for side in _SIDES if reading.any(side)}


def _bind_base(reading: Reading) -> None:
    """An injury rate's "per 200,000 man-hours"."""
    for span in reading.spans:
        if (number := span.get("number")) and not span.used and number.value.value >= _SMALLEST_BASE:
            span.used, reading.frame.base = True, number.value.value
        span.used |= span.text in ("million", "juta", "hours", "jam") or bool(span.get("base"))


def _lacked(reading: Reading, span: Span) -> Filter | None:
    """The rows of a register "with no order date" or "without injuries", where a blank means none."""
    field, key = reading.field_of(span.get("field")), reading.subject.key
    is_of_rows = len(key) == 1 and {*reading.frame.which, reading.frame.count_of} <= {*key, ""}
    if (
        not field
        or not is_of_rows
        or field.name in key
        or not field.is_stored
        or reading.word_before(span) not in grammar("lacks")
    ):
        return None
    zero = [Filter(field=field.name, values=[0])] if field.kind == Kind.NUMBER else []
    return Filter(field=field.name, op="missing", alternatives=zero)


def _bind_bare_negation(reading: Reading, negation: Span) -> None:
    """A negation of the subject itself: "did not produce", "no incidents", "did not meet target"."""
    following, frame = reading.beside(negation, 1, "all_time"), reading.frame
    if following is None:
        return
    if lacked := _lacked(reading, following):
        frame.filters = [*(f for f in frame.filters if f.field != lacked.field), lacked]
        frame.shown, frame.measures = (
            [name for name in slot if name != lacked.field] for slot in (frame.shown, frame.measures)
        )
        negation.used = True
    elif following.get("met", "missed"):
        frame.cues ^= {"met", "missed"}
        negation.used = True
    elif (reading.is_noun(following) or reading.is_measure(following.get("field"))) and (
        frame.which or frame.count_of or frame.shown
    ):
        frame.cues.add("none")
        negation.used = True
