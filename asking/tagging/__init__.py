"""Stage 1: tag every stretch of a question with all that it may mean."""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from asking import site
from asking.language import detect
from asking.tagging.arrivals import with_arrivals
from asking.tagging.directory import Directory
from asking.tagging.items import item_tags
from asking.tagging.machines import as_of_work, kinds_of_machine
from asking.tagging.names import around_names, name_tags
from asking.tagging.periods import period_tags
from asking.tagging.quantities import quantity_tags
from asking.tagging.spelling import mend
from asking.tagging.tags import Tag, tokens_of
from asking.tagging.words import STRONG, lexicon
from asking.tokens import Token, clean, spell_out, tokenize, vocabulary
from core.caller import Caller
from core.formats import Lang
from domains.catalog import SUBJECTS, split_words


@dataclass
class Tagged:
    text: str
    tokens: list[Token]
    tags: list[Tag]
    lang: Lang
    known: Directory
    today: date
    corrected: dict[int, str] = field(default_factory=dict)  # token -> the name's word that it was taken for

    def typed(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]


def tag(
    question: str, caller: Caller, lang: Lang | None = None, default_lang: Lang = "en", day: date | None = None
) -> Tagged:
    known = Directory(caller.user)
    text = _with_glossary(clean(question), known.glossary)
    text = _in_a_currency().sub(r"\1 kalau ", text)
    tokens = tokenize(text)
    tagged = Tagged(
        text, tokens, [], lang or detect(tokenize(clean(question)), default_lang), known, day or caller.today
    )
    spell_out(tokens, tagged.lang)
    day_first = site.writes_day_first()

    def find_others(tokens: list[Token]) -> list[Tag]:
        return [
            *period_tags(tokens, caller.now, tagged.today, day_first),
            *quantity_tags(text, tokens, tagged.lang),
            *lexicon().tags(tokens),
        ]

    def find_all() -> list[Tag]:
        names = name_tags(text, tokens, known, caller.user)
        found = as_of_work([*names, *around_names(names, text, tokens, find_others)], tokens)
        found = with_arrivals(found, tokens, caller.user, known)
        return [*found, *item_tags(tokens, found, caller.user), *kinds_of_machine(tokens, names, caller.user, known)]

    tagged.tags = find_all()
    if _mend_spelling(tagged):
        tagged.tags = find_all()
    tagged.tags = _without_unnamed_tables(_without_closed_tables(tagged.tags, caller), caller)
    return tagged


def _without_closed_tables(tags: list[Tag], caller: Caller) -> list[Tag]:
    """An own table's words mean nothing to those who may not see it, or a reply would tell them of it."""
    own = {name for tag in tags if (name := tag.sense.subject) and SUBJECTS[name].is_own}
    closed = {name for name in own if not site.may_read(caller.user, SUBJECTS[name])}
    return [tag for tag in tags if tag.sense.subject not in closed]


def _without_unnamed_tables(tags: list[Tag], caller: Caller) -> list[Tag]:
    """A question that names shipped records reads as it would without the own tables that it does not name."""
    named = {t.sense.subject for t in tags if t.sense.kind in ("hint", "flag") and t.sense.weight >= STRONG}
    unnamed = {name for t in tags if (name := t.sense.subject) and name not in named and SUBJECTS[name].is_own}
    shipped = (SUBJECTS[name] for name in named if not SUBJECTS[name].is_own)
    if unnamed and any(site.has_rows(caller.user, subject) for subject in shipped):
        return [tag for tag in tags if tag.sense.subject not in unnamed]
    return tags


@cache
def _in_a_currency() -> re.Pattern[str]:
    """ "Berapa dalam" asks how deep, except in "berapa dalam USD"."""
    codes = vocabulary("numbers")["currencies"]
    names = "|".join(re.escape(name) for code, words in codes.items() for name in (code, *split_words(words)))
    return re.compile(rf"\b(berapa|brp) (?=(?:dalam|dlm) (?:mata uang )?(?:{names})(?!\w))", re.I)


def _with_glossary(text: str, glossary: dict[str, str]) -> str:
    if not glossary:
        return text
    readings = {clean(term).casefold(): reading for term, reading in glossary.items()}
    terms = "|".join(map(re.escape, sorted(readings, key=len, reverse=True)))
    return clean(
        re.sub(rf"(?<!\w)(?:{terms})(?!\w)", lambda term: readings.get(term[0].casefold(), term[0]), text, flags=re.I)
    )


def _mend_spelling(tagged: Tagged) -> bool:
    covered = tokens_of(tagged.tags)
    changed = False
    for i, token in enumerate(tagged.tokens):
        is_a_code = token.raw.isupper() and len(token.raw) < 5 and not tagged.text.isupper()
        if (
            token.is_word
            and i not in covered
            and not is_a_code
            and (word := mend(token.text, tagged.lang, tagged.known.words))
        ):
            if word in tagged.known.words and word not in lexicon().known:
                tagged.corrected[i] = word
            token.text, changed = word, True
    return changed
