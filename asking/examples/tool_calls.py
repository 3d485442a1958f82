"""Examples that name a tool in place of a plan, since no frame holds its parameters: any subject, or some days."""

from collections import Counter
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from asking import site
from asking.examples.matching import Match
from asking.examples.terms import PERIOD, Piece, terms_that_are
from asking.grammar.binding import assemble
from asking.grammar.frames import Frame
from asking.memory import Memory
from asking.proposals import Proposal
from asking.tagging import Tagged
from asking.tagging.tags import Tag
from core.caller import Caller
from domains.catalog import SUBJECTS, Purpose, Subject
from domains.query import Filter
from domains.units import Quantity, find_unit
from mcp_router.plans import Route
from mcp_router.registry import tools

_HOURS_A_DAY = 24


def proposal_for(match: Match, tagged: Tagged, caller: Caller, before: Memory) -> Proposal | None:
    """None unless every word beside the example's own becomes a parameter."""
    tool = tools()[match.example.tool]
    given, rest = _days(match.rest, tagged)
    takes_any = "subject" in tool.params.model_fields
    if rest:
        own = SUBJECTS.get(getattr(tool.params, "subject", ""))
        if (frame := _named(rest, tagged, caller, own)) is None:
            return None
        given |= {"filters": frame.filters} | ({} if own else {"subject": frame.subject})
    elif takes_any and any(token.text in terms_that_are("pointing") or token.possessed for token in tagged.tokens):
        if before.asked_of_documents:
            return None
        given |= _last_asked_about(before)
    try:
        tool.params.model_validate(given)
    except ValidationError:
        return None
    return Proposal("example", [Route(tool=tool.name, params=to_jsonable_python(given, exclude_none=True))])


def _covers(tag: Tag, piece: Piece) -> bool:
    return tag.start <= piece.places.start and piece.places.stop <= tag.end


def _days(rest: list[Piece], tagged: Tagged) -> tuple[dict[str, Any], list[Piece]]:
    """The length of time in "for over 2 weeks", and the pieces that are left."""
    for tag in (tag for tag in tagged.tags if tag.sense.kind == "number"):
        if unit := find_unit(tag.sense.value.unit, Quantity.DURATION):
            days = tag.sense.value.value * unit.factor / _HOURS_A_DAY
            return {"days": days}, [piece for piece in rest if not _covers(tag, piece)]
    return {}, rest


def _named(rest: list[Piece], tagged: Tagged, caller: Caller, own: Subject | None) -> Frame | None:
    """The subject that the words name, and the names that narrow it."""
    words = [piece for piece in rest if not piece.slots]
    names = [place for piece in rest if piece.slots for place in piece.places]
    if any(PERIOD in piece.slots for piece in rest) or (own and words):
        return None
    for subject in _candidates(words, tagged, caller):
        reading = assemble(tagged, names, subject, caller)
        is_read = not (reading.leftovers or reading.doubts) and bool(reading.frame.filters) == bool(names)
        if is_read and own in (None, subject) and _names_in(reading.frame) == reading.frame.filters:
            return reading.frame
    return None


def _candidates(words: list[Piece], tagged: Tagged, caller: Caller) -> list[Subject]:
    """Those of which every word is the noun or a field, the likeliest first. With no word, output comes first."""
    tags = [tag for tag in tagged.tags if tag.sense.kind in ("hint", "field") and tag.sense.subject in SUBJECTS]
    weights, found = Counter[str](), []
    for subject in SUBJECTS.values():
        own = [[tag for tag in tags if tag.sense.subject == subject.name and _covers(tag, word)] for word in words]
        if all(own) and (words or (not subject.lists and site.may_read(caller.user, subject))):
            found.append(subject)
            weights[subject.name] = sum(any(tag.sense.kind == "hint" for tag in each) for each in own)
    return sorted(found, key=lambda s: (-weights[s.name], s.purpose != Purpose.OUTPUT, not s.is_series))


def _names_in(frame: Frame) -> list[Filter]:
    return [each for each in frame.filters if each in frame.names or frame.about.entity_of(each.field)]


def _last_asked_about(before: Memory) -> dict[str, Any]:
    """A status draws on every subject, and a comparison with the plan is as fresh as its actuals."""
    if not before.frames or ((tool := tools().get(before.frames[0].analysis)) and not tool.reads):
        return {}
    frame = before.frames[0]
    subject = SUBJECTS[frame.about.words.get("borrows", frame.subject)] if frame.has("actual") else frame.about
    return {"subject": subject.name, "filters": [each for each in _names_in(frame) if each.field in subject.by_name]}
