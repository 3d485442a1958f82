"""Words that are stored values only in some company: "gas" in "gas wells", "A" in "asset A", "Hope" in "at Hope"."""

from asking.tagging import Tagged
from asking.tagging.entries import EXACT, PART
from asking.tagging.mentions import words_for
from asking.tagging.tags import Tag
from asking.tagging.words import WEAK, stem
from asking.tokens import grammar, singular
from domains.catalog import Entity, Kind, Role, Subject

OF_THE_WELL = (Role.WELL_KIND, Role.WELL_STATUS)


def is_credible(tag: Tag, tags: list[Tag], tagged: Tagged, subject: Subject) -> bool:
    """`tags` are those of the clause that hold for this subject."""
    field, match = subject.by_name[tag.sense.field], tag.sense.value
    if field.role in (Role.STATUS, Role.WELL_STATUS) and _is_another_tense(tag, tagged):
        return False
    is_a_measure = any(t.sense.weight > WEAK and t.sense.kind != "value" and t.start == tag.start for t in tagged.tags)
    if field.role in OF_THE_WELL or (subject.lists == Entity.WELL and field.role == Role.KIND and is_a_measure):
        return (
            _is_labelled(tag, tags, tagged)
            or _stands_by_a_well(tag, tags, tagged, is_a_measure)
            or (subject.lists == Entity.WELL and _is_said_of_wells(tag, tagged))
        )
    if (
        ("__own_" in field.attr or subject.lists == Entity.WELL)
        and match.closeness == PART
        and _is_a_machine(tag, tagged)
    ):
        return _stands_by_a_well(tag, tags, tagged, is_a_measure)  # "the pumps" are not the wells on rod pump
    if match.closeness == PART and _is_a_machine(tag, tagged) and _is_a_verb(tag, tags, tagged):
        return False
    if (field.entity == Entity.WELL or match.wells) and _is_also_a_term(tag, tags, tagged):
        return _word_before(tag, tagged) in grammar("wells") or match.closeness == EXACT
    if not match.is_also_a_word:
        return True
    is_a_kind_of_row = field.kind == Kind.CATEGORY and _qualifies_the_rows(tag, tags, tagged)
    return is_a_kind_of_row or _is_labelled(tag, tags, tagged) or _is_written_as_a_name(tag, tags, tagged, subject)


def _word_before(tag: Tag, tagged: Tagged) -> str:
    return tagged.tokens[tag.start - 1].text if tag.start else ""


def _is_a_machine(tag: Tag, tagged: Tagged) -> bool:
    return tag.end == tag.start + 1 and singular(tagged.tokens[tag.start].text) in words_for("equipment")


def _is_a_verb(tag: Tag, tags: list[Tag], tagged: Tagged) -> bool:
    """As in "how much did we pump?" and "what did A12 pump?"."""
    doers = [t.start for t in tags if t.sense.kind == "value" and t.end == tag.start]
    doers += [tag.start - 1] * (_word_before(tag, tagged) in ("we", "it"))
    return any(at and tagged.tokens[at - 1].text in ("did", "does", "do") for at in doers)


def _is_another_tense(tag: Tag, tagged: Tagged) -> bool:
    """What was opened in May need not be open, and a well that was drilled is not drilling."""
    typed, stored = (
        tagged.tokens[tag.start].text,
        tag.sense.value.values[0].casefold() if tag.sense.value.values else "",
    )
    is_derived = tag.end == tag.start + 1 and typed != stored and stem(typed) == stem(stored)
    return is_derived and (stored.endswith("ing") or typed == "opened")


def _is_labelled(tag: Tag, tags: list[Tag], tagged: Tagged) -> bool:
    """As in "asset A" and "type: gas"."""
    labels = (t for t in tags if t.sense.kind == "field" and t.sense.field == tag.sense.field)
    return any(t.end == tag.start or (t.end == tag.start - 1 and tagged.tokens[t.end].is_mark) for t in labels)


def _stands_by_a_well(tag: Tag, tags: list[Tag], tagged: Tagged, is_a_measure: bool) -> bool:
    """A word that is also a measure must touch it: "gas wells" and "sumur gas", but not "gas from wells"."""
    words = [token.text for token in tagged.tokens]
    opens_a_name = any(t.sense.kind == "value" and t.start == tag.end and t.end > t.start + 1 for t in tags)
    after = [] if opens_a_name else words[tag.end : tag.end + (1 if is_a_measure else 2)]
    earlier = words[max(0, tag.start - (1 if is_a_measure else 3)) : tag.start]
    in_english = grammar("wells") - {"sumur"}
    return "sumur" in earlier or not in_english.isdisjoint(after if is_a_measure else after + earlier)


def _is_said_of_wells(tag: Tag, tagged: Tagged) -> bool:
    """As in "which wells are gas" and "the gas ones"."""
    words, before = [token.text for token in tagged.tokens], _word_before(tag, tagged)
    if before in ("is", "are"):
        return not grammar("wells").isdisjoint(words) or words[: tag.start] in (
            ["which", "are"],
            ["how", "many", "are"],
        )
    return before in grammar("before_a_kind") or words[tag.end : tag.end + 1] == ["ones"]


def _is_also_a_term(tag: Tag, tags: list[Tag], tagged: Tagged) -> bool:
    """m3, Q4 and P1 are seldom the short names of wells."""
    terms = {(t.start, t.end) for t in tags if t.sense.kind in ("unit", "period", "code")}
    return (tag.start, tag.end) in terms and tag.end > tag.start + 1 and "-" not in tagged.typed(tag.start, tag.end)


def _qualifies_the_rows(tag: Tag, tags: list[Tag], tagged: Tagged) -> bool:
    """As in "other incidents"."""
    nouns = (t for t in tags if t.sense.kind == "hint")
    touches = any(t.start == tag.end if tagged.lang == "en" else t.end == tag.start for t in nouns)
    return touches and len(tagged.tokens[tag.start].raw) > 3


def _is_written_as_a_name(tag: Tag, tags: list[Tag], tagged: Tagged, subject: Subject) -> bool:
    raw, before = tagged.tokens[tag.start].raw, _word_before(tag, tagged)
    written, is_shouted = tagged.typed(tag.start, tag.end).split()[0], tagged.text.isupper()
    is_led = before == "," or before in grammar("before_a_name")
    if len(written) > 1 and written.isupper() and not is_shouted:
        return True
    if len(raw) == 1:
        return is_led and raw.isupper() and raw != "I"
    is_a_filler = any(t.sense.kind == "filler" and t.start == tag.start for t in tags)
    is_a_vendor = subject.entity_of(tag.sense.field) == Entity.VENDOR and before in ("from", "with", "dari", "ke")
    return (is_led and raw[0].isupper() and not is_shouted) or (is_a_vendor and not is_a_filler)
