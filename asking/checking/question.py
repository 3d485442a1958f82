"""A question as the check sees it: its words and their tags, apart from its remarks."""

import tomllib
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from asking.proposals import Proposal
from asking.tagging import Tagged
from asking.tagging.tags import PhraseBook, Tag, tokens_of
from domains.catalog import split_words

_ENDS_A_SENTENCE = ".?!"
_ENDS_A_CLAUSE = ".?!;:,"
_NEAR = 2  # words between "only" and what it keeps, as in "only those at"


@cache
def _book() -> PhraseBook[str]:
    book: PhraseBook[str] = PhraseBook()
    for kind, phrases in tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8")).items():
        for phrase in split_words(phrases):
            book.add(phrase, kind)
    return book


def _for_the_documents(tagged: Tagged, proposal: Proposal) -> set[int]:
    """The clauses that the plan puts to the documents, which answer for them."""
    found: set[int] = set()
    for text in (route.query for route in proposal.routes if route.query and route.query != tagged.text):
        shared = SequenceMatcher(None, tagged.text, text, autojunk=False).find_longest_match()
        found |= {i for i, token in enumerate(tagged.tokens) if shared.a <= token.start < shared.a + shared.size}
    return found - _restrictions(tagged, proposal)


def _restrictions(tagged: Tagged, proposal: Proposal) -> set[int]:
    """ "Only the hot work ones, as the procedure asks" narrows the rows, whichever clause it stands in."""
    subjects = {frame.subject for frame in proposal.frames}
    kinds = [t for t in tagged.tags if t.sense.kind in ("value", "flag") and t.sense.subject in subjects]
    narrowing = [*kinds, *(tag for tag in tagged.tags if tag.sense.kind == "period")]
    cues = [t for t in tagged.tags if t.sense.kind == "only" and t.start and tagged.tokens[t.start - 1].is_mark]
    return tokens_of(tag for cue in cues for tag in narrowing if cue.end <= tag.start <= cue.end + _NEAR)


class Question:
    def __init__(self, tagged: Tagged, proposal: Proposal) -> None:
        self.tagged, self.lang = tagged, tagged.lang
        self.remarks = {i for remark in proposal.remarks for i in remark}
        self.aside = self.remarks | _for_the_documents(tagged, proposal)
        self.wording = proposal.example
        self.vouched = set(proposal.effects)
        self.is_planned_by_a_model = proposal.by == "model"  # whose word does not make a count a date
        self.asked = [i for i in range(len(tagged.tokens)) if i not in self.aside]
        self.all_tags = [tag for tag in tagged.tags if not self.aside.issuperset(range(tag.start, tag.end))]
        self._phrases = _book().find(tagged.tokens)

    def word(self, i: int) -> str:
        return self.tagged.tokens[i].text if 0 <= i < len(self.tagged.tokens) else ""

    def tags(self, *kinds: str) -> list[Tag]:
        return [tag for tag in self.all_tags if tag.sense.kind in kinds]

    def whole_tags(self, *kinds: str) -> list[Tag]:
        """Without those inside a longer phrase: the "when" of "when flowing" asks for no date."""
        return [tag for tag in self.tags(*kinds) if not self.is_inside_more(range(tag.start, tag.end))]

    def is_inside_more(self, words: range) -> bool:
        return any(
            tag.start <= words.start and words.stop <= tag.end and tag.end - tag.start > len(words)
            for tag in self.all_tags
        )

    def at(self, i: int) -> list[Tag]:
        """The longest tags that start at this token."""
        starting = [tag for tag in self.all_tags if tag.start == i]
        return [tag for tag in starting if tag.end == max(each.end for each in starting)]

    def phrases(self, kind: str) -> list[range]:
        """Where it has the words that words.toml lists under this kind."""
        return [range(start, end) for start, end, found in self._phrases if found == kind and start not in self.aside]

    def has(self, kind: str, i: int) -> bool:
        return any(start <= i < end and found == kind for start, end, found in self._phrases)

    def sentence_of(self, i: int) -> range:
        ends = [at for at in range(len(self.tagged.tokens)) if self.word(at) in _ENDS_A_SENTENCE]
        first = max((at + 1 for at in ends if at < i), default=0)
        return range(first, min((at for at in ends if at >= i), default=len(self.tagged.tokens)))

    def clause_before(self, i: int) -> range:
        marks = [at for at in range(i) if self.word(at) in _ENDS_A_CLAUSE or at in self.aside]
        return range(max(marks, default=-1) + 1, i)

    def is_question_particle(self, i: int) -> bool:
        """The "tidak" of "ada kebocoran tidak di A12?" asks whether, and denies nothing."""
        if not self.has("particle", i) or self.word(i - 1) == "yang":
            return False
        if self.has("asks_whether", i - 1):
            return True
        rest = [at for at in self.asked if at > i]
        is_last = not rest or self.word(rest[0]) in _ENDS_A_CLAUSE or self.has("after_a_particle", rest[0])
        return is_last and bool(self.clause_before(i))
