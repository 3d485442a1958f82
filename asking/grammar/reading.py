"""A clause as one subject would read it: the longest tags that hold for that subject, side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from asking import site
from asking.cues import Cue
from asking.grammar import weights
from asking.grammar.credibility import is_credible
from asking.grammar.frames import Frame, Unclear
from asking.tagging import Tagged
from asking.tagging.entries import PART
from asking.tagging.tags import Sense
from asking.tagging.words import CLEAR
from asking.tokens import grammar, side_by_side
from core.caller import Caller
from domains.catalog import Entity, Field, Kind, Purpose, Subject
from domains.query.figures import VOLUMES
from domains.units import find_unit

# Cues that lose nothing when no step has a use for them.
HARMLESS: set[Cue] = {
    *("filler", "mark", "hint", "borrowed", "weak_field", "asks", "and", "or", "of", "by", "which", "that", "only"),
    *("show", "list", "amount", "exists", "all_time", "current", "same_time", "follow", "afresh", "between", "because"),
    *("greeting", "thanks", "help", "remark", "wish", "exclaims", "confirms", "occasion", "seems"),
    *("doing", "summary", "distinct", "single", "start", "split", "done", "rows"),
}
RANK_CUES: tuple[Cue, ...] = ("frequent", "fewest", "highest", "lowest", "best", "worst", "most")


@dataclass(eq=False)
class Span:
    start: int
    end: int
    text: str
    senses: list[Sense]
    used: bool = False

    def get(self, *kinds: Cue) -> Sense | None:
        for kind in kinds:  # a question calls this thousands of times, and a generator takes thrice as long
            for sense in self.senses:
                if sense.kind == kind:
                    return sense
        return None

    def drop(self, *kinds: Cue) -> None:
        self.senses = [sense for sense in self.senses if sense.kind not in kinds]

    @property
    def is_idle(self) -> bool:
        """A filler and nothing else, which stands between words without parting them."""
        return bool(self.senses) and all(
            s.kind in ("filler", "remark", "wish", "exclaims", "confirms", "seems", "that", "only", "exists")
            for s in self.senses
        )


@dataclass(eq=False)
class Reading:
    tagged: Tagged
    subject: Subject
    caller: Caller
    spans: list[Span]
    frame: Frame
    before: Frame | None = None  # the last question, where this is read as an edit of it
    doubts: list[Unclear] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    bound: list[tuple[Span, str]] = field(default_factory=list)  # each span that became a filter, and on which field

    def unused(self, *kinds: Cue) -> Iterator[tuple[Span, Sense]]:
        for span in self.spans:
            if not span.used and (sense := span.get(*kinds)):
                yield span, sense

    def any(self, *kinds: Cue) -> bool:
        return any(span.get(*kinds) for span in self.spans)

    def beside(self, span: Span, step: int, *skipping: Cue) -> Span | None:
        """The next span to the left (-1) or right (1), past idle words and those of these kinds."""
        at = self.spans.index(span) + step
        while 0 <= at < len(self.spans):
            other = self.spans[at]
            if not (other.is_idle or other.text in "-_:()\"'“”#" or (skipping and other.get(*skipping))):
                return other
            at += step
        return None

    def governing(self, span: Span, *adjectives: Cue) -> Span | None:
        """The word before a noun phrase: the "how many" of "how many of our open orders"."""
        for other in reversed(self.spans[: self.spans.index(span)]):
            if other.text not in grammar("determiners") and not other.get(*adjectives):
                return other
        return None

    def between(self, one: Span, other: Span) -> list[Span]:
        return self.spans[self.spans.index(one) + 1 : self.spans.index(other)]

    def word_before(self, span: Span) -> str:
        return self.tagged.tokens[span.start - 1].text if span.start else ""

    def entry(self, name: str) -> dict[str, Any]:
        """What the subject's words file says of a field."""
        return dict(self.subject.words["fields"][name])

    def sense_beside(self, span: Span, step: int, *kinds: Cue) -> Sense | None:
        other = self.beside(span, step)
        return other.get(*kinds) if other else None

    def distance(self, one: Span, other: Span) -> int:
        first, last = sorted((self.spans.index(one), self.spans.index(other)))
        return sum(not span.is_idle for span in self.spans[first + 1 : last + 1])

    def field_of(self, sense: Sense | None) -> Field | None:
        return self.subject.by_name.get(sense.field) if sense else None

    def is_measure(self, sense: Sense | None) -> bool:
        declared = self.field_of(sense)
        return bool(sense and sense.field and (declared is None or declared.kind == Kind.NUMBER))

    def is_noun(self, span: Span | None) -> bool:
        """Whether a span names the subject's rows: orders, events, LTIs."""
        flag = span.get("flag") if span else None
        return bool(span and (span.get("hint") or (flag and "noun" in self.subject.words["fields"][flag.field])))

    def is_recorded(self, name: str) -> bool:
        return site.is_recorded(self.subject, name, self.caller)

    @property
    def leftovers(self) -> list[Span]:
        return [span for span in self.spans if not span.used and not self._is_harmless(span)]

    def _is_harmless(self, span: Span) -> bool:
        if span.get("others"):
            return self.any("not")  # "apart from A12, the other wells"
        if span.get("unkept") and not span.get("hint"):
            before, after = self.governing(span), self.beside(span, 1)
            return not ((before and before.get("by", "which")) or (after and after.text in ("mana", "apa")))
        return any(sense.kind in HARMLESS for sense in span.senses)

    @property
    def evidence(self) -> float:
        own = [tag for tag in self.tagged.tags if tag.sense.subject == self.subject.name and tag.sense.kind == "hint"]

        def weight(span: Span) -> float:
            nouns = [tag.sense for tag in own if span.start <= tag.start and tag.end <= span.end and span.get("field")]
            return max((sense.weight for sense in (*span.senses, *nouns)), default=0)

        implied = weights.IMPLIED_SUBJECT if self.implies_output else 0
        return sum({span.text: weight(span) for span in self.spans}.values()) + implied

    @property
    def implies_output(self) -> bool:
        """ "How many barrels?", "which well fell?" and "the best field" mean production, with no word for it."""
        frame = self.frame
        if self.subject.purpose != Purpose.OUTPUT:
            return False
        if not frame.measures and any(find_unit(unit, volume) for unit in frame.units for volume in VOLUMES):
            return True
        if frame.asks_for(Entity.WELL, Entity.FIELD) and self.any("fall", "rise", "best", "worst"):
            return bool(frame.which) or not self.leftovers
        if (
            self.leftovers
            or frame.filled & {"measures", "shown", "which", "count_of"}
            or frame.has("list", "count", "noun")
        ):
            return False
        return bool(frame.named(Entity.FIELD)) or (frame.has("compare") and len(frame.wells) > 1)

    @property
    def score(self) -> float:
        unread = sum((span.end - span.start) ** 0.5 for span in self.leftovers)
        return self.evidence - weights.LEFTOVER_COST * unread - weights.DOUBT_COST * len(self.doubts)


def read(tagged: Tagged, places: list[int], subject: Subject, caller: Caller) -> Reading:
    """`places` are the tokens of the clause."""
    inside = set(places)
    tags = [
        t for t in tagged.tags if t.sense.subject in ("", subject.name) and inside.issuperset(range(t.start, t.end))
    ]
    by_stretch: dict[tuple[int, int], list[Sense]] = {}
    for tag in tags:
        if tag.sense.kind != "value" or is_credible(tag, tags, tagged, subject):
            by_stretch.setdefault((tag.start, tag.end), []).append(tag.sense)

    # Another subject's phrase stays whole: the "orders" of "work orders" are no purchase orders.
    for tag in tagged.tags:
        if (
            tag.sense.weight >= CLEAR
            and tag.end - tag.start > 1
            and tag.sense.kind == "hint"
            and inside.issuperset(range(tag.start, tag.end))
        ):
            by_stretch.setdefault((tag.start, tag.end), [])

    stretches = sorted(by_stretch, key=lambda at: _precedence(at[0], at[1], by_stretch[at], tagged))
    chosen, free = side_by_side(stretches, places, lambda at: range(*at))
    spans = [
        Span(start, end, " ".join(t.text for t in tagged.tokens[start:end]), _settled(by_stretch[start, end], subject))
        for start, end in chosen
    ]
    for i in free:
        token = tagged.tokens[i]
        spans.append(Span(i, i + 1, token.text, [Sense("mark")] if token.is_mark else []))
    return Reading(tagged, subject, caller, sorted(spans, key=lambda span: span.start), Frame(subject=subject.name))


def _precedence(start: int, end: int, senses: list[Sense], tagged: Tagged) -> tuple[int, bool, int, int]:
    """More words first, and then more letters. A phrase of mere grammar takes no word from a name or a date."""
    letters = sum(len(token.text) for token in tagged.tokens[start:end])
    telling = any(sense.subject or sense.kind in ("period", "clock", "number", "same_time") for sense in senses)
    return start - end, not telling, -letters, start


def _settled(senses: list[Sense], subject: Subject) -> list[Sense]:
    """Keep the closest reading as a value, and none that is only a part of one where the word is the catalog's own."""
    values = sorted(
        (sense for sense in senses if sense.kind == "value"),
        key=lambda s: (-s.value.closeness, subject.by_name[s.field].kind == Kind.CATEGORY, len(s.value.values)),
    )
    others = [sense for sense in senses if sense.kind != "value"]
    if (
        values
        and values[0].value.closeness == PART
        and any(s.kind in ("field", "flag", "period", "hint", "borrowed") for s in others)
    ):
        return others
    return values + others
