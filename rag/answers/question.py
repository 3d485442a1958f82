"""What a question asks of the documents."""

import re
from dataclasses import dataclass

from core.formats import Lang
from rag import language, tags
from rag.answers import values
from rag.thesaurus import Concept, Term, Wording, concepts_of, is_listed, weighted_terms

_ASKING = frozenset(language.GRAMMAR["asking"]["words"].split())
_OTHER_NAMES_WEIGHT = 0.7  # more than in a plain search, since the reranker sorts out what this lets in
_OVERVIEW = {stem for word in language.GRAMMAR["asking"]["overview"].split() for stem in language.stems(word)}

_CODE = re.compile(r"(?<![^\W_])[^\W_]+(?:[-/_][^\W_]+)*(?: [A-D]\b(?![-/]))?")
_NUMBERED_PART = re.compile(r"\b(?:pasal|article|tabel|table) \d+\b(?![.,]\d)", re.I)
_UNIT_OR_ORDINAL = re.compile(
    r"\d+(?:/\d+)?-?(?:[a-z][a-z/]*\d?|[MK]{1,2}\w{0,4})|[a-z]+/[a-z]+\d|S?m[23]|(?:Rp|USD|IDR)\d+"
)
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+\b")
_NUMBERED_NAME = re.compile(
    r"(?:(?<= )[A-Z]\w+|\d[A-Z]|report|laporan|nomor|block)\b((?:[ #(\[)\]-]+\d+\b(?![.,/]\d))+)"
)
_DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{tags.DAY} (?:of )?{tags.MONTH}(?:,? {tags.YEAR})?",
        rf"\b{tags.MONTH} {tags.DAY}(?:,? {tags.YEAR})?",
        rf"\b{tags.MONTH} {tags.YEAR}",
    )
]
_FULL_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b|\b\d\d?[/.-]\d\d?[/.-]\d{4}\b")
_YEAR = re.compile(r"(?<![\w/.-])(?:19|20)\d\d(?![\w/-]|[.,]\d| ?(?:m|ft|feet|psi|bar|bbl|meter|metre|ppm)s?\b)")


@dataclass(frozen=True)
class Code:
    """A well's name, a numbered article or the like. A document that lacks it cannot answer."""

    terms: frozenset[str]

    def is_displaced_in(self, terms: set[str]) -> bool:
        """Tell whether a text has another code of this shape instead: C03 for B07, or M36 for M40."""
        shape = _shape(min(self.terms, key=len))
        return not self.terms & terms and any(_shape(term) == shape for term in terms - {"m2", "m3"})


@dataclass(frozen=True)
class When:
    """A day, perhaps without its year, or a whole month."""

    month: int
    year: str
    day: int
    written: str

    @property
    def pattern(self) -> str:
        """Matches its ISO dates."""
        return f"{self.year or '....'}-{self.month:02}-{f'{self.day:02}' if self.day else '..'}"

    @property
    def concept(self) -> Concept:
        names = [name for name, number in tags.MONTHS.items() if number == self.month]
        days = {str(self.day), f"{self.day:02}"} if self.day else {self.year}
        asked, *others = (Wording(f"{day} {month}") for day in sorted(days) for month in (*names, f"{self.month:02}"))
        return Concept(asked, tuple(others))


@dataclass(frozen=True)
class Question:
    text: str
    concepts: list[Concept]
    names: dict[Concept, str]  # those that are codes, dates or proper names, as written
    codes: list[Code]
    years: list[str]
    dates: list[When]  # the document must mention one
    kind: values.Kind | None

    @property
    def wants_overview(self) -> bool:
        dates = [when.concept for when in self.dates]
        return all(concept.asked.terms & _OVERVIEW or concept in dates for concept in self.concepts)

    def weighted_terms(self) -> dict[str, float]:
        return weighted_terms(self.concepts, _OTHER_NAMES_WEIGHT) | dict.fromkeys(language.identifiers(self.text), 1.0)


def read_question(text: str, lang: Lang) -> Question:
    text = " ".join(text.split())
    dates, rest = _dates(text)
    years = _YEAR.findall(rest)
    rest = _YEAR.sub(" ", rest)
    written = {} if text.isupper() else {"".join(language.words(name)): name for name in _CAPITALISED.findall(rest)}
    written |= {number: number for name in _NUMBERED_NAME.findall(rest) for number in re.findall(r"\d+", name)}
    codes = []
    for code in _NUMBERED_PART.findall(rest) + list(filter(_is_code, _CODE.findall(rest))):
        parts = [part for part in language.words(code) if part not in ("well", "sumur")]
        # A wellbore's name is also written without its block, as in F-14.
        short = language.joined(parts[2:] if len(parts) > 3 and parts[0].isdigit() else parts)
        codes.append(Code(frozenset([language.joined(parts), short])))
        written[short] = code
        rest = re.sub(rf"(?<![^\W_]){re.escape(code)}(?![^\W_])", " ", rest)
    concepts = concepts_of(language.words(rest), lang)
    concepts = [concept for concept in concepts if concept.asked.text not in _ASKING]
    concepts += [Concept(Term(min(code.terms, key=len)), ()) for code in codes]
    names = {concept: written[concept.asked.text] for concept in concepts if concept.asked.text in written}
    names |= {when.concept: when.written for when in dates}
    concepts += [when.concept for when in dates]
    return Question(text, concepts, names, codes, years, dates, values.kind_asked(text))


def _is_code(text: str) -> bool:
    mixed = re.search(r"\d", text) and re.search(r"[^\W\d_]|/\d+-", text)
    return bool(mixed) and not _UNIT_OR_ORDINAL.fullmatch(text) and not is_listed(text)  # H2S has other names


def _dates(text: str) -> tuple[list[When], str]:
    """The dates in a question, and the question without them."""
    found = [
        When(day.month, str(day.year), day.day, written)
        for written in _FULL_DATE.findall(text)
        for day in tags.dates_in(written)
    ]
    text = _FULL_DATE.sub(" ", text)
    for pattern in _DATES:
        for match in pattern.finditer(text):
            if match["month"] != "may":
                day = int(match.groupdict().get("day") or 0)
                found.append(When(tags.MONTHS[match["month"].lower()], match["year"] or "", day, match[0]))
                text = text.replace(match[0], " ")
    return found, text


def _shape(term: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]", "a", term))
