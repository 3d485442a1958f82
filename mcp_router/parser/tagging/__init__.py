"""Stage 1: tag every stretch of a question with all that it may mean."""

import re
from dataclasses import dataclass, field

from rapidfuzz import process
from rapidfuzz.distance import OSA

from core.caller import Caller
from core.formats import Lang
from core.models import SiteSettings
from mcp_router.parser.language import detect
from mcp_router.parser.tagging.directory import Directory, directory
from mcp_router.parser.tagging.names import name_tags
from mcp_router.parser.tagging.periods import period_tags, time_words
from mcp_router.parser.tagging.quantities import quantity_tags
from mcp_router.parser.tagging.tags import Tag
from mcp_router.parser.tagging.words import lexicon
from mcp_router.parser.tokens import Token, clean, singular, tokenize


@dataclass
class Tagged:
    text: str
    tokens: list[Token]
    tags: list[Tag]
    lang: Lang
    known: Directory
    corrected: dict[int, str] = field(default_factory=dict)  # token -> the name's word that it was taken for

    def typed(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]


def tag(question: str, caller: Caller, lang: Lang | None = None, default_lang: Lang = "en") -> Tagged:
    known = directory.get()
    text = _with_glossary(clean(question), known.glossary)
    tokens = tokenize(text)
    tagged = Tagged(text, tokens, [], lang or detect(tokenize(clean(question)), default_lang), known)
    day_first = SiteSettings.current().day_first

    def find_all() -> list[Tag]:
        return [
            *name_tags(text, tokens, known, caller.user),
            *period_tags(tokens, caller.now, day_first),
            *quantity_tags(text, tokens, tagged.lang),
            *lexicon().tags(tokens),
        ]

    tagged.tags = find_all()
    if _correct_typos(tagged):
        tagged.tags = find_all()
    return tagged


def _with_glossary(text: str, glossary: dict[str, str]) -> str:
    if not glossary:
        return text
    readings = {clean(term).casefold(): reading for term, reading in glossary.items()}
    terms = "|".join(map(re.escape, sorted(readings, key=len, reverse=True)))
    return clean(
        re.sub(rf"(?<!\w)(?:{terms})(?!\w)", lambda term: readings.get(term[0].casefold(), term[0]), text, flags=re.I)
    )


def _correct_typos(tagged: Tagged) -> bool:
    """Mend unknown words that are one slip from a known one. Short words are left: too many have real neighbours."""
    covered = {i for each in tagged.tags for i in range(each.start, each.end)}
    unknown = [i for i, t in enumerate(tagged.tokens) if t.is_word and len(t.text) > 3 and i not in covered]
    ours = lexicon().known | {word for key in time_words().entries for word in key}
    changed = False
    for i in unknown:
        token = tagged.tokens[i]
        if singular(token.text) in ours or token.text in tagged.known.words:
            continue
        slips = 2 if len(token.text) > 9 else 1
        near = [
            (distance, word not in lexicon().meaningful, word)
            for typed in {token.text, singular(token.text)}
            for word, distance, _ in process.extract(
                typed, [*ours, *tagged.known.words], scorer=OSA.distance, score_cutoff=slips, limit=8
            )
            if _is_slip(typed, word)
        ]
        if near:
            token.text, changed = min(near)[2], True
            if token.text not in ours:
                tagged.corrected[i] = token.text
    return changed


def _is_slip(typed: str, word: str) -> bool:
    """Swapped letters are a slip at any length, a dropped or doubled one in longer words, a wrong one in long ones."""
    if typed[0] != word[0]:
        return False
    if sorted(typed) == sorted(word):
        return True
    if len(typed) == len(word):
        return len(word) > 7
    doubled = re.sub(r"(.)\1", r"\1", typed) == re.sub(r"(.)\1", r"\1", word)
    return doubled or max(len(typed), len(word)) > 7 or (len(word) > len(typed) >= 5 and not typed.endswith("ing"))
