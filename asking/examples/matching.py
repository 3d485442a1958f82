"""Which examples a question matches: it has a wording's telling terms and names, in any order."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

from asking.examples.library import Example, Wording, terms_in, wordings
from asking.examples.terms import PERIOD, Piece, terms_that_are

# What each difference from a wording costs, where a term that both have counts 2.
LIGHT_TERM = 0.1  # such as "total", in one and not the other
KNOWN_TERM = 0.3  # from another of the example's wordings
NARROWING_TERM = 1.1  # the example does not know it, so the grammar must read it as a filter or a grouping
NARROWING_AN_ANALYSIS = 0.4  # less, as the grammar has no such plan of its own
EXTRA_NAME = 0.05  # also a name taken for its less likely kind, as a well's is for an asset's
OPEN_LIKENESS = 0.8  # of any match that leaves its other words to the documents


@dataclass(frozen=True)
class Match:
    wording: Wording
    likeness: float
    own: list[Piece]  # the question's words that belong to the example
    rest: list[Piece]  # its names, periods and other words

    @property
    def example(self) -> Example:
        return self.wording.example


def matches(pieces: list[Piece]) -> list[Match]:
    """The best of each example, the closest first. Of two as close, the one with conditions is tried first."""
    terms, best = terms_in(pieces), dict[str, Match]()
    for match in (_match(wording, pieces) for wording in wordings() if wording.telling <= terms):
        if match and match.likeness > getattr(best.get(match.example.name), "likeness", 0):
            best[match.example.name] = match
    found = [match for match in best.values() if not _is_a_near_miss(match, pieces)]
    return sorted(found, key=lambda match: (-match.likeness, -match.example.conditions))


def _match(wording: Wording, pieces: list[Piece]) -> Match | None:
    names = [piece for piece in pieces if piece.slots and PERIOD not in piece.slots]
    kinds = (piece.slots if wording.example.is_of_records else piece.slots[:1] for piece in names)
    if not wording.slots <= Counter(chain(*kinds)):
        return None
    belongs = wording.terms | wording.example.vocabulary
    own = [piece for piece in pieces if piece.term in belongs]
    rest = [piece for piece in pieces if piece.slots or (piece.term and piece.term not in belongs)]
    if wording.example.is_of_records and terms_in(rest) & terms_that_are("asking"):
        return None
    shared = 2 * (len(wording.terms & terms_in(own)) + wording.slots.total())
    differing = wording.terms ^ terms_in(own)
    cost = sum(LIGHT_TERM if term in terms_that_are("light") else KNOWN_TERM for term in differing)
    is_an_analysis = wording.example.tool or any(part.analysis for part in wording.example.plan)
    cost += (NARROWING_AN_ANALYSIS if is_an_analysis else NARROWING_TERM) * len(terms_in(rest))
    cost += EXTRA_NAME * sum(piece.slots[0] not in wording.slots for piece in names)
    likeness = shared / (shared + cost) if shared else 0
    return Match(wording, likeness if wording.example.is_of_records else OPEN_LIKENESS + likeness / 100, own, rest)


def _is_a_near_miss(match: Match, pieces: list[Piece]) -> bool:
    terms = terms_in(pieces)
    misses = (_match(miss, pieces) for miss in match.example.misses if miss.telling <= terms)
    return any(miss and (miss.likeness >= match.likeness or _names_fit_only(miss, match)) for miss in misses)


def _names_fit_only(miss: Match, match: Match) -> bool:
    """A well is an asset too, but "downtime of {well}" holds against any wording with {asset}."""
    likeliest = {piece.slots[0] for piece in match.rest if piece.slots}
    return (
        bool(miss.wording.slots) and likeliest >= set(miss.wording.slots) and not likeliest >= set(match.wording.slots)
    )
