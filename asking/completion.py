"""Names from the database that a user may be typing, or may have meant."""

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from asking import site
from asking.tagging.directory import Directory
from asking.tagging.entries import domain_of, listed_fields
from asking.tagging.words import lexicon
from asking.tokens import chunks, clean, tokenize
from core.models import User
from domains.catalog import Entity, Kind, Role
from domains.keys import name_key
from domains.linking import without_label

MAX_NAMES = 10


def _known_to(user: User, *kinds: Kind) -> dict[str, Entity | None]:
    """Each name with what it names. A well's comes first, as an asset may be called after it."""
    known, found = Directory(user), dict[str, Entity | None]()
    subjects = site.readable(user).values()
    domains = dict.fromkeys(domain_of(s, f) for s in subjects for f in listed_fields(s) if f.kind in kinds)
    for domain in sorted(domains, key=lambda domain: known.entities[domain] != Entity.WELL):
        for value in known.values(domain):
            found.setdefault(value, known.entities[domain])
    return found


def _of_own_tables(user: User) -> dict[str, Entity | None]:
    """What own tables are called, and the rows and parties that they name."""
    tables = [subject for subject in site.readable(user).values() if subject.is_own]
    domains = [domain_of(t, f) for t in tables for f in listed_fields(t) if f.role in (Role.FULL_NAME, Role.PARTY)]
    known = Directory(user)
    labels = [table.label(lang) for table in tables for lang in ("en", "id")]
    return dict.fromkeys([*labels, *(value for domain in domains for value in known.values(domain))])


def complete_name(prefix: str, user: User) -> list[str]:
    """First the names that people begin with these letters: A1 begins WELL_A12, and is only within WHP_A12."""
    key, found = name_key(prefix), []
    for name, entity in (_of_own_tables(user) | _known_to(user, Kind.NAME)).items() if key else ():
        if (at := name_key(name).find(key)) >= 0:
            begins = entity and name_key(without_label(entity, name)).startswith(key)
            found.append((0 if begins else at, len(name), name))
    return [name for *_, name in sorted(found)[:MAX_NAMES]]


def near_names(typed: str, user: User) -> tuple[Entity | None, list[str]]:
    """The stored names that differ from an unknown code in one character, the nearest numbers first."""
    key, found = name_key(typed), []
    for name, entity in _known_to(user, Kind.NAME).items():
        for other in {name_key(name), name_key(without_label(entity, name))} if entity else ():
            if _letters(other) == _letters(key) != "" and Levenshtein.distance(key, other) == 1:
                found.append((abs(_number(other) - _number(key)), name, entity))
    found.sort()
    entity = found[0][2] if found else None
    return entity, list(dict.fromkeys(name for _, name, its in found if its == entity))


def _letters(key: str) -> str:
    return "".join(filter(str.isalpha, key))


def _number(key: str) -> int:
    return int("".join(filter(str.isdecimal, key)) or 0)


def candidate_names(question: str, user: User) -> list[str]:
    """Names and categories that resemble the question's words, for a language model to choose from."""
    text, names = clean(question), list(_known_to(user, Kind.NAME, Kind.CATEGORY))
    tokens = tokenize(text)
    words = [
        text[tokens[a].start : tokens[b - 1].end]
        for a, b in chunks(tokens)
        if b - a > 1 or not lexicon().is_plain(tokens[a].text)
    ]
    found = (
        name
        for word in words[:30]
        if len(word) > 2
        for name, _, _ in process.extract(
            word, names, scorer=fuzz.WRatio, processor=str.casefold, limit=4, score_cutoff=75
        )
    )
    return list(dict.fromkeys(found))[: 4 * MAX_NAMES]
