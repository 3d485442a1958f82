"""When a question is for the documents, and the routes that ask them."""

from datetime import timedelta
from functools import cache

from asking import site
from asking.grammar.accounting import understood_share
from asking.grammar.clauses import ENOUGH_EVIDENCE
from asking.grammar.frames import Frame, Unclear
from asking.grammar.reading import Reading
from asking.pointing import only_points_back
from asking.tagging import Tagged
from asking.tagging.tags import Sense, Tag, tokens_of
from asking.tagging.words import STRONG
from asking.tokens import phrase_key, singular, vocabulary
from core.caller import Caller
from domains.catalog import SUBJECTS, Field, Kind, Role, split_words
from mcp_router.plans import Route

_MAX_DAYS_RELATED = 62
_SHORTEST_TITLE = 4  # words; fewer may as well be a question for the records
_LONGEST_TOPIC = 300  # characters


def tag_titles(tagged: Tagged, caller: Caller) -> None:
    for doc_id, matched in site.titles_in(tagged.text, caller.user):
        at = tagged.text.casefold().find(matched.casefold())
        inside = [i for i, token in enumerate(tagged.tokens) if at >= 0 and at <= token.start < at + len(matched)]
        if len(inside) > 1:
            tagged.tags.append(Tag(inside[0], inside[-1] + 1, Sense("title", doc_id, subject="documents")))


def is_a_title(tagged: Tagged, caller: Caller) -> bool:
    text = tagged.text.strip(' ?.“”"')
    if len(text.split()) < _SHORTEST_TITLE or not site.has_documents(caller.user):
        return False
    return any(matched == text.rstrip(")") for _doc_id, matched in site.titles_in(text, caller.user))


def are_all_there_is(caller: Caller) -> bool:
    return not any(site.has_rows(caller.user, subject) for subject in SUBJECTS.values())


def may_know_better(tagged: Tagged, caller: Caller) -> bool:
    """Whether to try them on a question that the records' own reasons have stopped."""
    return site.has_documents(caller.user) and (_has(tagged, "prose") or are_all_there_is(caller))


def are_named(reading: Reading) -> bool:
    """Whether the question has a document's title, or a word such as "procedure" that no subject accounts for."""
    has_a_title = any(tag.sense.kind == "title" for tag in reading.tagged.tags)
    return bool(reading.leftovers) and (has_a_title or any(span.get("document") for span in reading.leftovers))


def _has(tagged: Tagged, name: str) -> bool:
    return _is_among([token.text for token in tagged.tokens], name)


def _is_among(words: list[str], name: str) -> bool:
    text = f" {' '.join(map(singular, words))} "
    return any(phrase in text for phrase in _phrases(name))


@cache
def _phrases(name: str) -> list[str]:
    return [f" {' '.join(phrase_key(phrase))} " for phrase in split_words(vocabulary("documents")[name])]


def asks_who_is_responsible(tagged: Tagged) -> bool:
    return _has(tagged, "responsible")


def asks_what_ought_to_be(tagged: Tagged) -> bool:
    return _has(tagged, "ought")


def asks_what_is_held(tagged: Tagged) -> bool:
    """ "How many filters do we have?", but not "how many days do we have?", which a rule may say."""
    kinds = {tag.sense.kind for tag in tagged.tags}
    is_of_things = not kinds.isdisjoint(("count", "amount", "exists")) and kinds.isdisjoint(("bucket", "gt", "lt"))
    return is_of_things and _has(tagged, "holding") and not (are_meant(tagged) or _has(tagged, "leeway"))


def only_says_where(route: Route) -> bool:
    """“According to the audit report” is no question of its own: the rest of the message is for that report."""
    words = (route.query or "").casefold().split() if route.kind == "rag" and not route.params else []
    return _is_among(words, "citing") and not _is_among(words, "questioning")


def are_meant(tagged: Tagged) -> bool:
    """Whether it names a document, or asks for a rule or a story."""
    is_named = any(tag.sense.kind in ("title", "document") for tag in tagged.tags)
    return is_named or any(_has(tagged, name) for name in ("rule", "story", "prose"))


def asks_of_now(tagged: Tagged) -> bool:
    """What is so now, was last or comes next. A document says how things stood when it was written."""
    kinds = {tag.sense.kind for tag in tagged.tags}
    still_holds = not kinds.isdisjoint(("flag", "exists")) and _has(tagged, "still")
    return still_holds or not kinds.isdisjoint(("current", "latest", "upcoming")) or _is_under_way(tagged)


def _is_under_way(tagged: Tagged) -> bool:
    """ "What bit are we running on P-1?", of a stored name. "What are we planning?" is for the documents."""
    words = [token.text for token in tagged.tokens]
    verbs = (words[at] for at in range(2, len(words)) if words[at - 2 : at] == ["are", "we"])
    is_going_on = any(verb.endswith("ing") for verb in verbs) and not _has(tagged, "intending")
    return is_going_on and any(field.kind == Kind.NAME for field in _fields_of_values(tagged))


def _fields_of_values(tagged: Tagged) -> list[Field]:
    senses = (tag.sense for tag in tagged.tags if tag.sense.kind == "value")
    return [field for sense in senses if (field := SUBJECTS[sense.subject].by_name.get(sense.field))]


def names_an_own_record(tagged: Tagged) -> bool:
    """By its number. A procedure may quote one, as an example of how they are written."""
    return any(field.own and field.own.is_key and field.kind == Kind.ID for field in _fields_of_values(tagged))


def asks_how_things_stand(tagged: Tagged) -> bool:
    """That, or which rows are in some state. The "masalah" of "akar masalah" names no state."""
    kinds = {tag.sense.kind for tag in tagged.tags}
    in_fields = tokens_of(tag for tag in tagged.tags if tag.sense.kind == "field" and tag.end > tag.start + 1)
    states = [tag for tag in tagged.tags if tag.sense.kind == "flag" and not tokens_of([tag]) < in_fields]
    is_pending = "not_yet" in kinds and any(field.role == Role.STATUS for field in _fields_of_values(tagged))
    asks_for_rows = not kinds.isdisjoint(("count", "which", "list", "exists"))
    return asks_of_now(tagged) or _asks_who_has_none(tagged) or (bool(states or is_pending) and asks_for_rows)


def _asks_who_has_none(tagged: Tagged) -> bool:
    """ "Vendors without incidents" needs all the rows."""
    nouns = {tag.start for tag in tagged.tags if tag.sense.kind == "hint" and tag.sense.weight >= STRONG}
    denials = (tag for tag in tagged.tags if tag.sense.kind == "not" and tag.end in nouns)
    return any(tagged.tokens[tag.start].text in ("without", "no", "tanpa") for tag in denials)


def with_its_topic(tagged: Tagged, last: str) -> str:
    return f"{last} {tagged.text}" if last and only_points_back(tagged) and len(last) < _LONGEST_TOPIC else tagged.text


def might_answer(reading: Reading, doubt: Unclear) -> bool:
    """Whether to try the documents before asking back. A passage that is merely near would pass for the figure."""
    frame = reading.frame
    if reading.evidence < ENOUGH_EVIDENCE or not site.has_rows(reading.caller.user, reading.subject):
        return True
    if _has(reading.tagged, "prose"):
        return True
    is_a_near_name = doubt.key == "unknown_name" and doubt.choices and frame.has("amount", "count")
    is_dated = frame.periods and (frame.filters or frame.measures or doubt.choices)
    if reading.evidence >= 2 and (is_a_near_name or is_dated) and not frame.has("why"):
        return False
    is_narrowed = (frame.filters or frame.measures or frame.units) and understood_share(reading) >= 0.5
    asks_for_a_figure = (
        is_narrowed
        or frame.has("count")
        or frame.aggs
        or frame.ranks
        or frame.group_by
        or (frame.measures and frame.has("amount"))
    )
    if asks_for_a_figure and reading.evidence >= 2.5 and not frame.has("often", "why"):
        return False
    return understood_share(reading) < 0.7 or not (frame.measures or frame.has("amount", "list", "show"))


def route(question: str) -> Route:
    return Route(kind="rag", query=question)


def related_route(question: str, frame: Frame) -> Route | None:
    """A passage about the same wells and days, beside an answer that is about what happened."""
    causes = frame.named(Role.CAUSE)
    if not causes and not (frame.has("why", "doing", "summary") and (frame.wells or frame.periods)):
        return None
    dates = []
    for period in frame.periods:
        if (
            period.first_day
            and period.last_day
            and (days := (period.last_day - period.first_day).days) < _MAX_DAYS_RELATED
        ):
            dates += [(period.first_day + timedelta(days=n)).isoformat() for n in range(days + 1)]
    if frame.periods and not dates:
        return None
    topic = " ".join(causes) or question
    return Route(kind="rag", query=topic, params={"related": True, "wells": frame.wells, "dates": dates})
