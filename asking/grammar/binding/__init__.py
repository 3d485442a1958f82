"""Binding a reading's spans to its frame's slots. Each step marks the spans that it uses, so their order matters."""

from collections.abc import Iterable

from asking.cues import Cue
from asking.grammar.binding import (
    cues,
    groups,
    idioms,
    measures,
    ranks,
    shares,
    text,
    thresholds,
    times,
    values,
)
from asking.grammar.binding.negation import drop_question_tags
from asking.grammar.frames import Frame
from asking.grammar.reading import Reading, read
from asking.tagging import Tagged
from core.caller import Caller
from domains.catalog import Subject


def assemble(
    tagged: Tagged,
    places: list[int],
    subject: Subject,
    caller: Caller,
    before: Frame | None = None,
    known: Iterable[Cue] = (),
    dated: str | None = None,
) -> Reading:
    """`known` is what the question's other words ask, where an example has read those, and `dated` its date."""
    reading = read(tagged, places, subject, caller)
    reading.before = before
    reading.frame.cues.update(known)
    drop_question_tags(reading)
    idioms.settle(reading)
    text.bind_text(reading)
    times.bind_periods(reading, before.periods if before else [], dated)
    thresholds.bind_numbers(reading)
    idioms.reread(reading)
    values.bind_values(reading)
    groups.bind_groups(reading)
    measures.bind_measures(reading)
    ranks.bind_ranks(reading)
    shares.bind_share(reading)
    cues.carry_cues(reading)
    times.bind_the_present(reading)
    return reading
