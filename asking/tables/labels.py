"""Where a question names a table's rows or its columns, in whole, in part or in other words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from asking.tables.vocabulary import ALIKE, SAME, WIDER, likeness, spelt_out
from asking.tagging.words import stem
from asking.tokens import Token, tokenize
from domains.catalog import Field, Kind, Subject, split_words
from domains.models.own import MAX_TABLES
from domains.own.rules import is_made_up

_LONGEST = 6  # tokens
_JOINS = ("of", "the", "-", "_")  # these may stand between any label's words
_LINKS = (*_JOINS, "to", "per", "is", "in", "at", "by", "has", "a")
_CODED = re.compile(r"([a-z]+?)(id|no|num|name)")  # StuID, flno
_OF_A_KEY = ("id", "number", "code")

Words = tuple[str, ...]  # stems
Stretch = tuple[int, int]


@dataclass(frozen=True)
class Labels:
    nouns: list[Words]
    columns: list[tuple[Field, Words]]
    initials: str  # "CA" for corrective actions


def _stems(phrase: str) -> Words:
    words = [token.text for token in tokenize(phrase) if not token.is_mark]
    return tuple(stem(word) for word in words if word not in _LINKS or len(words) == 1)


def _phrases(subject: Subject, name: str) -> list[str]:
    label = subject.label("en", name)
    coded = _CODED.fullmatch(label.casefold())
    is_of_the_rows = coded and subject.label("en").casefold().startswith(coded[1])
    longer = [f"{label} percentage"] if subject.by_name[name].unit == "%" else []
    longer += ["years old", "years of age"] if label.casefold() == "age" else []
    longer += ["name"] if _stems(label) == _stems(subject.label("en")) else []
    return [
        *subject.words_for(name),
        *longer,
        spelt_out(label),
        *([coded[2].replace("num", "no")] if coded and is_of_the_rows else []),
    ]


@lru_cache(maxsize=2 * MAX_TABLES)
def labels_of(subject: Subject) -> Labels:
    called = [subject.label("en"), subject.label("id"), *split_words(subject.words.get("hints", ""))]
    nouns = list(dict.fromkeys(filter(None, map(_stems, called))))
    of_the_rows = {word for noun in nouns for word in noun}
    fields = [field.name for field in subject.fields if field.kind != Kind.FLAG and not is_made_up(field)]
    columns = []
    for field, words in ((subject.by_name[n], _stems(each)) for n in fields for each in _phrases(subject, n)):
        own = tuple(word for word in words if word not in of_the_rows)  # the "price" of "product price"
        columns += [(field, each) for each in dict.fromkeys((words, own)) if each]
    title = subject.label("en").split()
    return Labels(nouns, columns, "".join(word[0] for word in title).casefold() if title[1:] else "")


def _runs(tokens: list[Token], labels: Iterable[Words]) -> Iterator[tuple[Stretch, Words]]:
    """Each stretch all of whose words some label has, with their stems."""
    named = {word for label in labels for word in label}
    is_known = [token.text in _LINKS or any(map(partial(likeness, stem(token.text)), named)) for token in tokens]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + _LONGEST, len(tokens)) + 1):
            run = tokens[start:end]
            if not is_known[end - 1]:
                break
            if run[0].text not in _LINKS and run[-1].text not in _LINKS:
                yield (start, end), tuple(stem(token.text) for token in run if token.text not in _LINKS)


def _fit(typed: Words, label: Words) -> float:
    """How much of a label these words give, in any order. Each must be a different word of it."""
    left, total = list(label), 0.0
    for word in typed:
        best, found = max(((likeness(word, each), each) for each in left), default=(0, ""))
        if not best:
            return 0
        left.remove(found)
        total += best
    return total / len(label)


def columns_in(tokens: list[Token], subject: Subject) -> dict[Stretch, dict[Field, float]]:
    """For each stretch, the columns that it may name and how fully, up to 1."""
    labels, found = labels_of(subject), dict[Stretch, dict[Field, float]]()
    for (start, end), typed in _runs(tokens, (label for _, label in labels.columns)):
        counts = tokens[start].text == "number" and end - start > 2 and tokens[start + 1].text == "of"
        links = {token.text for token in tokens[start:end] if token.text in _LINKS} - {*_JOINS}
        for field, label in labels.columns:
            if links and not any(links <= set(each.casefold().split()) for each in _phrases(subject, field.name)):
                continue  # "products by type" is no product type
            if (
                tokens[start].text == "no"
                and field.kind == Kind.NUMBER
                and typed[1:]
                and tokens[start + 1].text != "of"
            ):
                continue  # "no deaths" is not their number
            if (
                (fit := _fit(typed, label))
                and (len(typed) == len(label) or not _is_derived(field))
                and not (counts and field.kind != Kind.NUMBER)
            ):  # "number of products"
                fits = found.setdefault((start, end), {})
                fits[field] = max(fit, fits.get(field, 0))
    return found


def _is_derived(field: Field) -> bool:
    """Such as the days overdue, which "overdue" alone does not ask for."""
    return bool(field.compute and field.role)


def rows_in(tokens: list[Token], subject: Subject) -> dict[Stretch, float]:
    """For each stretch, how surely it names the table. The "power" of "power plants" alone does not."""
    labels, found = labels_of(subject), dict[Stretch, float]()
    head = _stems(subject.noun("en", 1).removesuffix(" record"))[-1:]
    for stretch, typed in _runs(tokens, labels.nouns):
        if [token.text for token in tokens[slice(*stretch)][:2]] == ["number", "of"]:
            continue  # it counts them
        for noun in labels.nouns:
            if fit := _fit(typed, noun):
                has_the_head = max((likeness(word, each) for word in typed for each in head), default=0)
                found[stretch] = max(found.get(stretch, 0), fit if len(typed) == len(noun) else has_the_head, WIDER / 2)
    initials = ((i, i + 1) for i, token in enumerate(tokens) if token.raw.casefold().rstrip("s") == labels.initials)
    return found | dict.fromkeys(initials if labels.initials else (), ALIKE)


def column_called(word: str, subject: Subject) -> list[Field]:
    """The columns whose English label has this word."""
    wanted = stem(word)
    fields = (field for field in subject.fields if field.kind != Kind.FLAG)
    return [f for f in fields if any(likeness(wanted, each) >= ALIKE for each in _stems(subject.label("en", f.name)))]


def is_a_word_for_a_key(word: str) -> bool:
    return any(likeness(stem(word), each) == SAME for each in (*_OF_A_KEY, "nomor"))
