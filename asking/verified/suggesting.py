"""The verified questions that someone may be typing."""

import re
from functools import cache
from itertools import islice

from asking.choices import may_be_offered
from asking.tagging import Tagged, tag
from asking.tagging.entries import PART
from asking.tagging.mentions import mentions_in
from asking.tokens import tokenize, vocabulary
from asking.verified.matching import Question, approved, is_open_to
from asking.verified.wordings import Slot, Wording, tells, words_that_are
from core.caller import Caller
from domains.catalog import split_words

MAX_SUGGESTED = 4
SHORTEST_WORD = 3


def suggested(text: str, caller: Caller) -> list[str]:
    """Each has the names and the period that were typed, and else those with which it was verified."""
    typed = [
        token.text for token in tokenize(text) if len(token.text) >= SHORTEST_WORD and token.text not in _fillers()
    ]
    near = [wording for wording in approved() if any(_begins_a_word(word, wording) for word in typed)]
    if not near:
        return []
    question = Question(tag(text, caller))
    completed = (_completed(wording, question) for wording in near if is_open_to(caller.user, wording))
    found = (
        each
        for each in completed
        if each and each != question.tagged.text and _names_only_open(tag(each, caller), caller)
    )
    return list(dict.fromkeys(islice(found, MAX_SUGGESTED)))


@cache
def _fillers() -> set[str]:
    return {word for lang in ("en", "id") for word in split_words(vocabulary("fillers")[lang])}


def _begins_a_word(typed: str, wording: Wording) -> bool:
    slots = [token.text for slot in wording.slots for token in tokenize(slot.typed)]
    return any(isinstance(term, str) and term.startswith(typed) for term in (*wording.terms, *slots))


def _completed(wording: Wording, question: Question) -> str | None:
    """None if something was typed that the wording has no place for."""
    used: set[int] = set()

    def filled(slot: Slot) -> str:
        spans = (range(each.tags[0].start, each.tags[0].end) for each in question.fitting(slot))
        span = max((span for span in spans if used.isdisjoint(span)), key=lambda s: (-s.start, len(s)), default=None)
        used.update(span or ())
        return question.tagged.typed(span.start, span.stop) if span else slot.typed

    text = ""
    for piece in wording.pieces:
        words = piece if isinstance(piece, str) else filled(piece)
        if isinstance(piece, Slot) and piece.period and words != piece.typed:  # "in May", but not "in yesterday"
            leads = rf"(?i)\b(?:{'|'.join(words_that_are('before_a_period'))}) "
            typed = re.search(rf"{leads}(?={re.escape(words)})", question.tagged.text)
            text = re.sub(f"{leads}$", "", text) + (typed[0] if typed else "")
        text += words
    rest = [token.text for i, token in enumerate(question.tokens) if i not in used and tells(token)]
    return text if all(word in _fillers() or _begins_a_word(word, wording) for word in rest) else None


def _names_only_open(tagged: Tagged, caller: Caller) -> bool:
    """A plan about incidents may be open to someone who may not know the well that its question names."""
    verdicts: dict[tuple[int, int], bool] = {}
    for mention in mentions_in(tagged.text, tagged.tokens, tagged.known):
        if mention.closeness > PART and mention.entity:
            span = (mention.start, mention.end)
            verdicts[span] = verdicts.get(span, False) or any(may_be_offered(v, caller.user) for v in mention.values)
    return all(verdicts.values())
