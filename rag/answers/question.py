"""What a question asks of the documents."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from core.formats import Lang
from rag import language
from rag.answers import values
from rag.answers.periods import When, take_periods
from rag.answers.ranges import Range, amounts_in
from rag.answers.vocabulary import thesauri
from rag.thesaurus import Concept, Term, concepts_of, shipped, weighted_terms

_ASKING = frozenset(language.GRAMMAR["asking"]["words"].split())
_OTHER_NAMES_WEIGHT = 0.7  # more than in a plain search, since the reranker sorts out what this lets in
_ASIDE_WEIGHT = 0.5
_OVERVIEW = {stem for word in language.GRAMMAR["asking"]["overview"].split() for stem in language.stems(word)}

BEFORE_A_NAME = r"(?:\b(?:on|in|of|for|at|di|pada|dari) )?(?:the )?(?:(?:well|sumur|tanggal) )?\b"
_DOCUMENT = rf"(?:[^\s,?]+ ){{0,7}}(?:{'|'.join(language.GRAMMAR['asking']['documents'].split())})s?\b"
_CITING = r"according to|as per|per|under|menurut|sesuai|berdasarkan"
_SOURCE = re.compile(
    rf"^(?:{_CITING}|in|from|dari|di|dalam|pada) {_DOCUMENT}[^,?]*, | (?:{_CITING}) {_DOCUMENT}[^,?]{{0,40}}(?=\??$)"
    r"| (?:in|di) Indonesia\b",
    re.I,
)
_REQUEST = re.compile(
    r"^(?:please|kindly|mohon|tolong),? (?:(?:state|advise|confirm|explain|describe|identify|informasi|info|penjelasan"
    r"|(?:di)?(?:jelas|sampai|tegas|urai|sebut|informasi)kan) (?:(?:on|whether|mengenai|tentang|terkait) )?)?",
    re.I,
)
# Words that mostly frame a question, where they are its matter: whom we must tell, or what a document must hold.
_MEANT = re.compile(
    r"\b(?:we|i|to|must) (tell)\b(?! (?:me|us|if|whether)\b)|^(dokumen) (?:\w+ ){1,3}(?:harus|wajib)\b", re.I
)
_DOUBLED = re.compile(r"\b([a-z]{4,})2\b")  # rata2 is rata-rata, and no code
_CODE = re.compile(r"(?<![^\W_])[^\W_]+(?:[-/_][^\W_]+)*(?: [A-D]\b(?![-/]))?")
_NUMBERED_PART = re.compile(r"\b(?:pasal|article|tabel|table) \d+\b(?![.,]\d)", re.I)
_UNIT_OR_ORDINAL = re.compile(
    r"\d+(?:/\d+)?-?(?:[a-z][a-z/]*\d?|[MK]{1,2}\w{0,4})|[a-z]+/[a-z]+\d|S?m[23]|(?:Rp|USD|IDR)\d+"
)
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+\b|\b[A-Z]{3,}\b(?!-)")
_NUMBERED_NAME = re.compile(
    r"(?:(?<= )[A-Z]\w+|\d[A-Z]|report|laporan|nomor|block)\b((?:[ #(\[)\]-]+\d+\b(?![.,/]\d))+)"
)
_SEVERAL = re.compile(
    r"\b(?:(?:what|which) (?:\w+ ){0,3}(?:are|were)(?! (?:we|you|they)\b)|list|steps|lessons|recommendations|causes"
    r"|conditions|requirements|sanctions|how (?:do|to|should)|what (?:do|should|must) (?:\w+ ){1,3}do"
    r"|what (?:does|do|did) (?:\w+ ){1,4}(?:advise|recommend)|(?:apa|siapa|mana) (?:saja|aja)|sebutkan|langkah"
    r"|apa yang (?:(?:harus|wajib|perlu) (?:\w+ )?(?:di)?lakukan|disarankan|direkomendasikan)"
    r"|syarat|cara|pelajaran|rekomendasi)\b",
    re.I,
)
_OF_FACTS = re.compile(r"\b(?:actual\w*|aktual\w*|realisasi\w*|ternyata)\b", re.I)
_OF_THE_PAST = re.compile(r"\b(?:was|were|did|sudah|telah)\b", re.I)
_OF_PLANS = re.compile(r"plan|rencana|forecast|prakiraan|prognos|program|expect|schedul|jadwal|target|budget", re.I)


@dataclass(frozen=True)
class Code:
    """A well's name, a numbered article or the like. A document that lacks it cannot answer."""

    terms: frozenset[str]

    def has_rival_in(self, terms: set[str]) -> bool:
        """Tell whether a text has another code of this shape: C03 for B07, or M36 for M40."""
        shape = _shape(min(self.terms, key=len))
        return any(_shape(term) == shape for term in terms - self.terms - {"m2", "m3"})


@dataclass(frozen=True)
class Question:
    text: str
    core: str  # without the sentences that set the scene, and the words that say where to look
    lang: Lang
    concepts: list[Concept]
    asides: list[Concept]  # those that are not in the core
    names: dict[Concept, str]  # those that are codes, dates or proper names, as written
    codes: list[Code]
    periods: list[When]  # the document must mention each year, and one of the days and months
    amounts: list[Range]
    kind: values.Kind | None

    @property
    def dates(self) -> list[When]:
        return [when for when in self.periods if when.month]

    @property
    def narrowing(self) -> list[Concept]:
        """Its codes and dates, which choose the documents that are searched."""
        dates = [when.concept for when in self.dates]
        return [name for name in self.names if isinstance(name.asked, Term) or name in dates]

    @property
    def wants_list(self) -> bool:
        return bool(_SEVERAL.search(self.text))

    @property
    def wants_actual(self) -> bool:
        is_of_a_past_value = self.kind and self.kind.required and _OF_THE_PAST.search(self.text)
        return bool(_OF_FACTS.search(self.text) or is_of_a_past_value) and not _OF_PLANS.search(self.text)

    @property
    def wants_overview(self) -> bool:
        dates = [when.concept for when in self.dates]
        return all(concept.asked.terms & _OVERVIEW or concept in dates for concept in self.concepts)

    def core_without(self, concepts: Collection[Concept]) -> str:
        """The core without these, unless nothing would be left to ask."""
        text = self.core
        if any(one not in concepts and one not in self.asides for one in self.concepts):
            for concept in concepts:
                text = re.sub(
                    BEFORE_A_NAME + written_as(self.names.get(concept, concept.asked.text)), "", text, flags=re.I
                )
        return " ".join(text.split())

    def weighted_terms(self) -> dict[str, float]:
        asides = weighted_terms(self.asides, _OTHER_NAMES_WEIGHT)
        return (
            {term: weight * _ASIDE_WEIGHT for term, weight in asides.items()}
            | weighted_terms([one for one in self.concepts if one not in self.asides], _OTHER_NAMES_WEIGHT)
            | dict.fromkeys(language.identifiers(self.text), 1.0)
        )


def read_question(text: str, lang: Lang) -> Question:
    text = _REQUEST.sub("", " ".join(text.split()))
    text = _DOUBLED.sub(r"\1-\1", text) if lang == "id" else text
    periods, rest = take_periods(text)
    dates, known = [when for when in periods if when.month], thesauri()
    written = {} if text.isupper() else {"".join(language.words(name)): name for name in _CAPITALISED.findall(rest)}
    written |= {number: number for name in _NUMBERED_NAME.findall(rest) for number in re.findall(r"\d+", name)}
    codes = {}
    for code in _NUMBERED_PART.findall(rest) + list(filter(_is_code, _CODE.findall(rest))):
        aliases = [way for one in known for way in one.as_written(language.words(code))]
        whole, short = _code_terms(code)
        terms = {whole, short, *(term for way in aliases if _is_code(way.text) for term in _code_terms(way.text))}
        codes[Concept(Term(short), (*aliases, *map(Term, sorted(terms - {whole, short}))))] = Code(frozenset(terms))
        written[short] = code
        rest = re.sub(rf"(?<![^\W_])(?i:well |sumur )?{re.escape(code)}(?![^\W_])", " ", rest)
    concepts = concepts_of(language.words(rest), lang, known)
    framing = _ASKING - {"".join(words).lower() for words in _MEANT.findall(rest)}
    concepts = [concept for concept in concepts if concept.asked.text not in framing] + list(codes)
    names = {concept: written[concept.asked.text] for concept in concepts if concept.asked.text in written}
    names |= {when.concept: when.written for when in dates}
    concepts += [when.concept for when in dates]
    core = _core(text)
    in_core = set(language.words(core))
    asides = [one for one in concepts if core != text and one not in codes and in_core.isdisjoint(one.asked.words)]
    kind = values.kind_asked(core) or values.kind_asked(text)
    return Question(text, core, lang, concepts, asides, names, list(codes.values()), periods, amounts_in(text), kind)


def written_as(words: str) -> str:
    """A pattern for these words, whatever stands between them."""
    return r"\b" + r"\W+".join(map(re.escape, words.split())) + r"\b"


def _core(text: str) -> str:
    asking = [sentence for sentence in language.sentences(text) if sentence.endswith("?")]
    return _SOURCE.sub("", " ".join(asking) or text)


def _is_code(text: str) -> bool:
    mixed = re.search(r"\d", text) and re.search(r"[^\W\d_]|/\d+-", text)
    is_a_word = any(shipped(name).as_written(language.words(text)) for name in ("thesaurus", "everyday"))  # as H2S
    return bool(mixed) and not _UNIT_OR_ORDINAL.fullmatch(text) and not is_a_word


def _code_terms(code: str) -> tuple[str, str]:
    """Whole and short: a wellbore's name is also written without its block, as in F-14."""
    parts = [part for part in language.words(code) if part not in ("well", "sumur")]
    return language.joined(parts), language.joined(parts[2:] if len(parts) > 3 and parts[0].isdigit() else parts)


def _shape(term: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]", "a", term))
