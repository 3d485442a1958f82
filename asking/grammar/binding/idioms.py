"""Words that mean something else together, read anew before the values are bound."""

from dataclasses import replace
from itertools import takewhile

from asking.cues import Cue
from asking.grammar.reading import RANK_CUES, Reading, Span
from asking.tokens import grammar, singular
from domains.catalog import Agg, Kind, Role

_OF_THINGS: tuple[Cue, ...] = ("count", "often", "latest", "earliest", "when", "which", "exists", "why")


def reread(reading: Reading) -> None:
    _combine_done_and_late(reading)
    _combine_done_and_days(reading)


def settle(reading: Reading) -> None:
    """Words that are a rule in one place and something else in another. A rule may say which date a period is of."""
    _tell_a_thing_from_a_split(reading)
    _tell_a_total_from_the_last(reading)
    _tell_still_late_from_done_late(reading)
    for span in reading.spans:  # "MWD problems" are NPT, and "the biggest problem" is a cause
        field = reading.field_of(span.get("field"))
        if field and field.role == Role.CAUSE and span.get("flag"):
            span.drop("field" if reading.any("topic") else "flag")


def _tell_a_thing_from_a_split(reading: Reading) -> None:
    """A pump has breakdowns, but the "cost breakdown" and the "breakdown of orders by area" are splits."""
    for span in (span for span in reading.spans if span.get("split") and span.get("flag")):
        beside = filter(None, (reading.beside(span, -1), reading.beside(span, 1, "of")))
        is_of_rows = any(reading.is_noun(other) or reading.is_measure(other.get("field")) for other in beside)
        has_a_rule = any(other.get("flag") for other in reading.spans if other.start > span.start)
        is_asked_of = has_a_rule or reading.any(*_OF_THINGS, *RANK_CUES)
        is_a_thing = span.text.endswith("s") or bool(reading.sense_beside(span, -1, "because", "by"))
        is_a_thing = is_a_thing or (is_asked_of and not is_of_rows and not reading.any("by"))
        span.drop(*(("split",) if is_a_thing else ("flag", "hint")))


def _tell_a_total_from_the_last(reading: Reading) -> None:
    """The "final cost" is all of it, where the "final depth" and the "final event" are the last."""
    fields = (reading.field_of(span.get("field")) for span in reading.spans)
    adds_up = any(field and field.kind == Kind.NUMBER and field.aggregate == Agg.SUM for field in fields)
    adds_up |= reading.any("count", "sum") or any(
        s.field == reading.subject.exceptions for span in reading.spans if (s := span.get("flag"))
    )
    for span in (span for span in reading.spans if span.get("latest") and span.get("filler")):
        phrase = takewhile(lambda each: not each.is_idle, reading.spans[reading.spans.index(span) + 1 :])
        is_of_a_row = any(singular(each.text.split()[-1]) in grammar("rows") for each in phrase)
        span.drop("latest" if adds_up and not is_of_a_row else "filler")


def _is_of_the_present(reading: Reading) -> bool:
    says_still = any(span.text in grammar("still") for span in reading.spans)
    return (says_still or reading.any("current")) and not reading.any("period")


def _tell_still_late_from_done_late(reading: Reading) -> None:
    """ "Telat kirim" has no tense. It is what came late, unless the question is about the present."""
    for span in reading.spans:
        rules = {sense.field for sense in span.senses if sense.kind == "flag"}
        for overdue, done in ((name, reading.entry(name).get("once_done")) for name in rules):
            if done in rules:
                other = done if _is_of_the_present(reading) else overdue
                span.senses = [sense for sense in span.senses if sense.field != other]


def _combine_done_and_late(reading: Reading) -> None:
    """What was delivered is not late any more: it was delivered late. The words file says which rule that is."""
    for span, sense in reading.unused("flag"):
        rule = reading.entry(sense.field).get("once_done", "")
        for done in _words_for_done(reading, rule) if rule else ():
            first, last = sorted((span.start, done.start))
            around = (each for each in reading.spans if first - 3 < each.start < last)
            if done.get("done") and _is_of_the_present(reading):
                continue
            is_near = reading.distance(span, done) <= 2 or done.get("value")  # no row has both the status and the rule
            if is_near and not any(each.get("and", "or", "not", "not_yet") for each in around):
                span.senses, done.used = [replace(sense, field=rule)], True


def _words_for_done(reading: Reading, rule: str) -> list[Span]:
    date = reading.entry(rule)["dated"]
    return [
        span
        for span in reading.spans
        if any(sense.kind == "done" or (sense.kind == "weak_field" and sense.field == date) for sense in span.senses)
    ]


def _combine_done_and_days(reading: Reading) -> None:
    """Likewise "delivered over 5 days late" is about the delay of a delivery, not about days past an ETA."""
    words = reading.subject.words["fields"]
    for condition in reading.frame.filters if not reading.any("not", "not_yet") else ():
        rule = words.get(words[condition.field].get("implies"), {}).get("once_done")
        delay = next((name for name, entry in words.items() if rule and entry.get("implies") == rule), None)
        for span in reading.spans if delay else ():
            if delay and any(s.kind == "done" or s.field == words[rule]["dated"] for s in span.senses):
                condition.field, span.used = delay, True
