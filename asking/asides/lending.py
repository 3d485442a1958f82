"""What a remark lends to its question: what that points back at or plainly lacks, and any scope that it sets."""

from asking.asides import signs
from asking.asides.finding import Remark
from asking.asides.message import Message, Stretch, names_a_subject
from asking.asides.restricting import insists, scope_word
from asking.tagging.tags import Tag, tokens_of
from asking.tagging.words import FAINT, STRONG, WEAK
from asking.tokens import chunks
from domains.catalog import SUBJECTS, Entity


def lent_by(message: Message, remark: Remark, question: Stretch, is_insisted_on: bool) -> set[int]:
    places = remark.places
    if remark.is_a_phrase:
        return _kept_from_phrase(message, places, question)
    if _is_what_is_asked_about(message, places, question):
        return set(places) - _chatter(message, places)
    lent = _units(message, places, question) + _left_out(message, remark)
    lent += _periods_of_the_story(message, places, question)
    if is_insisted_on or _points_back(message, question):
        # A name that does not fit is lent too, and stops a question that has nothing else to point at.
        has_a_target = message.names(question) or message.keys(question, "hint")
        lent += _names(message, places, question) or ([] if has_a_target else message.names(places))
        if is_insisted_on or _is_of_the_same_time(message, places, question):
            lent += _past_periods(message, places, question)
    elif _is_its_topic(message, places, question):
        lent += (tag for tag in _names(message, places, question) if tag.sense.weight >= FAINT)
    if not _has_a_subject(message, places, question) or _is_a_fragment(message, question):
        lent += _subject(message, places)
    whole_words = (range(*word) for word in chunks(message.tokens) if tokens_of(lent).intersection(range(*word)))
    last_mark = [i for i in places[-1:] if message.tokens[i].is_mark]
    return tokens_of(lent).union(last_mark, *whole_words, *(_scope(message, clause) for clause in remark.clauses))


def _kept_from_phrase(message: Message, phrase: Stretch, question: Stretch) -> set[int]:
    """A name, a past period or a unit in the question's own sentence is applied."""
    if message.tags(phrase[:1], "on_the_day"):
        return set()
    own = {tag.sense.field for tag in message.names(question)}
    names = [tag for tag in message.names(phrase) if tag.sense.field not in own]
    units = [] if message.tags(phrase, "not", "not_yet") else _units(message, phrase, question)
    periods = [] if _tells_when_it_was_said(message, phrase) else _past_periods(message, phrase, question)
    return tokens_of([*names, *periods, *units])


def _scope(message: Message, clause: Stretch) -> set[int]:
    """All that follows the verb of "I only look after ...", known or not."""
    words = message.words(clause)
    only = scope_word(message, words)
    if not only or insists(message, clause):
        return set()
    verbs = message.find(words, "concerns", "wants")
    before = [tag for tag in message.keys(words, "value", "period") if tag.end == only.start]
    if before and not verbs:
        return tokens_of(before)
    start = max((verb.stop for verb in verbs), default=only.end + (only.end in words and not message.keys([only.end])))
    rest = [i for i in clause if i >= start] if start <= words[-1] or verbs else clause
    ahead = tokens_of(tag for tag in message.tags(rest) if message.is_ahead(tag))
    return set(rest) - ahead


def _is_what_is_asked_about(message: Message, statement: Stretch, question: Stretch) -> bool:
    """As in "Some orders are late. How many?" and "... How many of those are NOV's?"."""
    if _record_numbers(message, statement) or not any(tag.sense.subject for tag in message.keys(statement)):
        return False
    is_bare = not _has_a_subject(message, statement, question) and not message.keys(question, "value")
    is_of_a_name = message.names(statement) and _has_words_of_its_own(message, question)
    is_of_its_rows = _points_at_rows(message, question) and message.keys(statement, "hint")
    return bool(is_of_its_rows or (is_bare and not is_of_a_name))


def _record_numbers(message: Message, stretch: Stretch) -> list[Tag]:
    return [tag for tag in message.names(stretch) if not _entity_of(tag)]


def _entity_of(tag: Tag) -> Entity | None:
    return SUBJECTS[tag.sense.subject].entity_of(tag.sense.field)


def _subject(message: Message, statement: Stretch) -> list[Tag]:
    """A record's number says all that is needed."""
    return _record_numbers(message, statement) or [*filter(names_a_subject, message.tags(statement))]


def _points_at_rows(message: Message, question: Stretch) -> bool:
    """The "itu" of "bulan itu" and of "rig itu" points at one thing."""
    nouns = {tag.end for tag in message.tags(question, "field", "bucket")}
    return any(each.start not in nouns for each in message.find(question, "points_at_rows"))


def _has_a_subject(message: Message, statement: Stretch, question: Stretch) -> bool:
    """Whether the question says what it is about, so that it needs none of the remark's nouns."""
    tags = message.tags(question)
    if message.has_a_subject(question) or any(tag.sense.weight >= STRONG for tag in tags):
        return True
    has_a_category = message.keys(question, "value") and not message.names(question)
    says_which = has_a_category or message.find(question, "subject") or message.tags(question, "exists")
    if message.tags(question, "hint") and says_which:
        return True  # "how many wells do we have?"
    if message.tags(question, "that", "same_time"):
        return False
    if _has_words_of_its_own(message, question) and (message.names(question) or message.tags(question, "period")):
        return True
    has_a_weak_word = any(tag.sense.weight >= WEAK and tag.sense.kind != "value" for tag in tags)
    return has_a_weak_word and bool(message.tags(statement, "occasion"))


def _has_words_of_its_own(message: Message, question: Stretch) -> bool:
    """Beside names, periods and the words that any question has."""
    plain = (tag for tag in message.tags(question) if not tag.sense.subject and tag.sense.kind != "unit")
    return bool(set(message.words(question)) - tokens_of([*plain, *message.names(question)]))


def _is_a_fragment(message: Message, question: Stretch) -> bool:
    return bool(message.tags(question[:1], "only"))


def _points_back(message: Message, question: Stretch) -> bool:
    """With a pronoun, or by being incomplete. The "there" of "were there" points at nothing."""
    existential = tokens_of(message.tags(question, "exists"))
    pronouns = [tag for tag in message.tags(question, "that", "same_time") if tag.start not in existential]
    says_whose = message.find(question, "subject") or message.tags(question, "hint")
    is_whole = message.has_a_subject(question) or (says_whose and _has_a_subject(message, [], question))
    relative = min((each.start for each in message.find(question, "opens_a_relative")), default=len(message.whole))
    is_possessed = any(message.tokens[i].possessed for i in question if i < relative)  # not "sumur yang airnya naik"
    is_incomplete = not is_whole or _is_a_fragment(message, question)
    return bool(pronouns) or is_incomplete or is_possessed


def _is_its_topic(message: Message, statement: Stretch, question: Stretch) -> bool:
    """As in "I am reviewing A12. How much oil...?" and "A12 is sick. What is the water cut?"."""
    if message.names(question) or message.find(question, "widens") or message.tags(statement, "not"):
        return False
    objects = {verb.stop + n for verb in message.find(statement, "concerns") for n in range(3)}
    if any(tag.start in objects for tag in message.names(statement)):
        return True
    is_of_a_life = message.tags(question, "all_time") and message.tags(question, "since")  # "since first oil"
    is_definite = "the" in map(message.word, question) or message.tags(question, "latest") or is_of_a_life
    ranks = message.tags(question, "by", "count", "highest", "lowest", "most", "best", "worst")
    is_of_many = (
        ranks or message.find(question, "is_of_everything") or any(map(_entity_of, message.tags(question, "field")))
    )
    return bool(is_definite and not is_of_many and message.names(message.words(statement)[:3]))


def _chatter(message: Message, statement: Stretch) -> set[int]:
    """Unknown words that touch nothing that matters and look like no name, and what the asker will do about it."""
    keys = tokens_of(message.keys(statement))
    plain = [i for i in message.unknown(statement) if message.tokens[i].raw.islower() or i == statement[0]]
    verb = next((i for i in statement if message.word(i) in ("will", "akan", "mau")), statement[-1])
    intent = [tag for tag in message.tags(statement, "field") if tag.start > verb and tag.sense.weight < WEAK]
    talk = tokens_of(message.tags(statement, "remark", "occasion")).union(*message.find(statement, "speaks"))
    idle = {i for i in plain if not {i - 1, i + 1} & keys}
    return (idle | talk | tokens_of(intent)) - keys


def _names(message: Message, statement: Stretch, question: Stretch) -> list[Tag]:
    """Those that the question's subject has, and for which the question gives none of its own."""
    own = message.keys(question, "value")
    filled = {tag.sense.field for tag in own}
    telling = [*own, *(tag for tag in message.tags(question) if tag.sense.kind != "value")]
    subjects = {tag.sense.subject for tag in telling if tag.sense.weight >= WEAK} or set(SUBJECTS)
    named = _record_numbers(message, statement) or message.keys(statement, "value")
    return [tag for tag in named if tag.sense.field not in filled and tag.sense.subject in subjects]


def _past_periods(message: Message, remark: Stretch, question: Stretch) -> list[Tag]:
    if message.tags(question, "period", "all_time"):
        return []
    return [tag for tag in message.tags(remark, "period") if not message.is_ahead(tag)]


def _is_of_the_same_time(message: Message, statement: Stretch, question: Stretch) -> bool:
    """Not in "We use the crane on Saturday. Is any work open on it?"."""
    is_apart = message.is_in_the_present(question) or message.find(statement, "future")
    return not (is_apart or _tells_when_it_was_said(message, statement))


def _tells_when_it_was_said(message: Message, statement: Stretch) -> bool:
    """The "yesterday" of "NOV phoned yesterday" is not the period of their orders."""
    is_a_day = any(message.is_a_day(tag) for tag in message.tags(statement, "period"))
    return (is_a_day and signs.is_about_the_asking(message, statement)) or bool(_record_numbers(message, statement))


def _periods_of_the_story(message: Message, statement: Stretch, question: Stretch) -> list[Tag]:
    """ "Then" points back at a time, and so does a plain past tense: "May was bad. How much oil did we lose?"."""
    if message.tags(question, "same_time") or "then" in map(message.word, message.words(question)[1:]):
        return message.tags(statement, "period")
    has_its_own_time = message.names(question) or message.tags(question, "when", "latest", "earliest")
    periods = _past_periods(message, statement, question)
    if has_its_own_time or not message.find(question, "past") or len(periods) != 1:
        return []
    return periods if message.opens([periods[0].end], "past") else []  # it is what the remark is about


def _units(message: Message, remark: Stretch, question: Stretch) -> list[Tag]:
    """As in "The regulator wants it in litres"."""
    asked = [tag for tag in message.tags(remark, "unit") if message.word(tag.start - 1) in ("in", "dalam")]
    return [] if message.tags(question, "unit") else asked


def _left_out(message: Message, remark: Remark) -> list[Tag]:
    """As in "Weather is not our fault, so leave it out". What "leave the others out" keeps is not left out."""
    cues = [] if message.tags(remark.places, "others") else message.tags(remark.places, "not_after")
    named = [tag for tag in message.tags(remark.places, "value") if cues and tag.start < cues[0].start]
    return [*cues, *(tag for tag in named if not tag.sense.value.is_also_a_word)]
