"""What every construction needs: finding the words that join two parts, and reading each part alone."""

from collections.abc import Iterable
from dataclasses import replace

from asking import site
from asking.cues import Cue
from asking.grammar.accounting import match_leftovers
from asking.grammar.binding import assemble
from asking.grammar.clauses import ENOUGH_EVIDENCE, ClauseReader
from asking.grammar.frames import Frame, Unclear
from asking.grammar.lowering.routes import routes_for
from asking.grammar.reading import Reading
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import grammar
from domains.catalog import SUBJECTS, Purpose, Subject
from domains.query import Query
from mcp_router.tools.queries import query_in


class Sentence:
    """`places` are its tokens, and a stretch of them is a range."""

    def __init__(self, reader: ClauseReader, places: list[int]) -> None:
        self.reader, self.places, self.tagged, self.caller = reader, places, reader.tagged, reader.caller

    @property
    def whole(self) -> Reading:
        """The sentence as one clause. Others share this reading, so it is not to be changed."""
        return self.reader.best_reading(self.places)

    def tags(self, *kinds: Cue) -> list[Tag]:
        """From left to right, and the longer first."""
        found = (tag for tag in self.tagged.tags if tag.sense.kind in kinds and tag.start in self.places)
        return sorted(found, key=lambda tag: (tag.start, -tag.end))

    def find(self, words: str) -> list[range]:
        """Where the phrases of a list in grammar.toml stand, outside dates: from the left, and the longer first."""
        texts = [token.text for token in self.tagged.tokens]
        dates = tokens_of(tag for tag in self.tags("period") if not tag.sense.value.previous)
        phrases = sorted((phrase.split() for phrase in grammar(words)), key=len, reverse=True)
        return [
            range(i, i + len(phrase))
            for i in self.places
            for phrase in phrases
            if i not in dates and texts[i : i + len(phrase)] == phrase
        ]

    def before(self, place: int) -> list[int]:
        return [i for i in self.places if i < place]

    def after(self, place: int) -> list[int]:
        """From this place on."""
        return [i for i in self.places if i >= place]

    def without(self, *stretches: Iterable[int]) -> list[int]:
        left_out = {i for stretch in stretches for i in stretch}
        return [i for i in self.places if i not in left_out]

    def read(self, places: list[int], subject: Subject | None = None, joint: Tag | None = None) -> Reading | None:
        """A part by itself, if each of its words is understood. `joint` is the construction's own word."""
        if not places:
            return None
        subject = subject or self.reader.best_reading(places).subject
        tagged = replace(self.tagged, tags=[*self.tagged.tags, joint]) if joint else self.tagged
        reading = assemble(tagged, places, subject, self.caller)
        for span in reading.spans:
            span.used |= bool(joint and joint.start <= span.start and span.end <= joint.end)
        if reading.leftovers and reading.evidence >= ENOUGH_EVIDENCE and site.may_read(self.caller.user, subject):
            match_leftovers(reading)
        return None if reading.leftovers else reading

    def read_over_time(self, places: list[int]) -> Reading | None:
        """A part that is asked of some days. "A12 oil" is then that well's output, and no look-up of an oil well."""
        reading = self.read(places)
        if reading and reading.subject.lists and not reading.any("hint"):
            return self.read(places, next(each for each in SUBJECTS.values() if each.purpose == Purpose.OUTPUT))
        return reading

    def query_for(self, frame: Frame) -> Query:
        """A part can be used inside another only if it is one query, and no analysis."""
        first, *others = routes_for(frame, self.caller)
        if others or not (query := query_in(first)):
            raise Unclear("cannot_combine")
        return query


def combined(main: Reading, *parts: Reading) -> Reading:
    """The main reading, with all that the other parts have to say or ask."""
    for part in parts:
        main.doubts += part.doubts
        main.notes += part.notes
    return main
