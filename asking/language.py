"""Which of the two languages a question is in."""

from functools import cache, lru_cache

import stopwordsiso

from asking.tokens import Token, grammar, singular, tokenize, vocabulary
from core.formats import Lang
from domains.catalog import SUBJECTS, Subject, split_words

# Engineers' Indonesian borrows English terms freely, and their English borrows nothing.
_INDONESIAN_WEIGHT = 3


@cache
def _telling_words() -> dict[str, set[str]]:
    words: dict[str, set[str]] = {}
    for lang in ("en", "id"):
        lists = [vocabulary("fillers")[lang], *vocabulary("cues")[lang].values(), *vocabulary("time")[lang].values()]
        lists += [group.get(lang, "") for group in vocabulary("light")["light"]]
        lists += [entry[lang] for s in SUBJECTS.declared.values() for entry in (s.words, *s.words["fields"].values())]
        words[lang] = {
            w
            for text in lists
            for phrase in split_words(text)
            for t in tokenize(phrase)
            if t.is_word
            for w in (t.text, singular(t.text))
            if lang == "id" or t.text == t.raw.casefold()  # the "th" of "4th" is not "tahun"
        }
    english = stopwordsiso.stopwords("en")
    indonesian = (words["id"] | stopwordsiso.stopwords("id")) - words["en"]
    return {
        "en": (words["en"] & english) - words["id"],
        "id": {w for w in indonesian - grammar("also_english") if len(w) > 1},
    }


@lru_cache(maxsize=2)
def _own_indonesian(subjects: tuple[Subject, ...]) -> set[str]:
    """The words that only the Indonesian labels of the site's own tables have."""
    entries = [entry for s in subjects if s.is_own for entry in (s.words, *s.words["fields"].values())]
    english, indonesian = ({t.text for entry in entries for t in tokenize(entry[lang])} for lang in ("en", "id"))
    return {word for word in indonesian - english - grammar("also_english") if len(word) > 3 and word.isalpha()}


def detect(tokens: list[Token], default: Lang) -> Lang:
    telling = _telling_words()
    words = [token for token in tokens if token.is_word and not token.glued]
    shouted = all(token.raw.isupper() for token in words)
    words = [token for token in words if shouted or not token.raw.isupper()]  # capitals are names and codes
    english = sum(token.text in telling["en"] for token in words)
    indonesian = sum(token.text in telling["id"] for token in words) + sum(token.possessed for token in tokens)
    own = _own_indonesian(tuple(SUBJECTS.values()))
    indonesian += not english and any(token.text in own for token in words)
    indonesian += any(token.raw == "sumur" or (token.raw == "Sumur" and not english) for token in words)
    if not english and not indonesian:
        return default
    return "id" if indonesian * _INDONESIAN_WEIGHT > english else "en"
