"""Which clauses of a message are remarks: those that neither ask nor restrict, and stand by themselves."""

from collections.abc import Iterator
from dataclasses import dataclass

from asking.asides import signs
from asking.asides.clauses import clauses_of, who_wants_it
from asking.asides.message import ASKS, RESTRICTS, SENTENCE_MARKS, Message, Stretch
from asking.asides.purposes import is_a_purpose, purposes_in
from asking.asides.restricting import insists, restricts, scope_word
from asking.tagging.tags import tokens_of
from asking.tokens import runs_of, singular

_SHORT = 4  # words: fewer make a fragment such as "night shift crews", and no sentence


@dataclass(frozen=True)
class Remark:
    clauses: list[Stretch]
    is_a_phrase: bool = False  # a purpose or a heading, whose names are the question's own

    @property
    def places(self) -> Stretch:
        return [i for clause in self.clauses for i in clause]


def remarks_in(message: Message) -> list[Remark]:
    sentences = [clauses_of(message, sentence) for sentence in message.split(message.whole, SENTENCE_MARKS)]
    asking = [clause for sentence in sentences for clause in _asking(message, sentence)]
    clauses = [clause for sentence in sentences for clause in sentence]
    asking = asking or [clause for clause in clauses if _is_wanted(message, clause) and message.has_a_subject(clause)]
    told = [clause for sentence in sentences for clause in _telling(message, sentence, asking)]
    if told and not asking and not any(message.keys(clause) for clause in clauses if clause not in told):
        told.remove(max(reversed(told), key=lambda clause: _how_much_it_asks(message, clause)))
    told += [clause for clause in clauses if clause not in told + asking and _only_insists(message, clause, told)]
    question = [i for clause in clauses if clause not in told for i in clause]
    within = {
        i
        for clause in (clause for clause in clauses if clause not in told)
        for i in (*who_wants_it(message, clause), *purposes_in(message, clause, question))
    }
    remarks = [remark for sentence in sentences for remark in _joined(message, [c for c in sentence if c in told])]
    remarks += [Remark([list(run)], is_a_phrase=True) for run in runs_of(within)]
    return sorted(remarks, key=lambda remark: remark.places)


def _asking(message: Message, sentence: list[Stretch]) -> list[Stretch]:
    """A question mark makes its clause a question, unless that is a remark after one: "oil today, boss is asking?"."""
    found = [clause for clause in sentence if signs.asks(message, clause)]
    last = sentence[-1] if sentence else []
    if not last or message.word(last[-1]) != "?":
        return found
    if _is_rhetorical(message, [i for clause in sentence for i in clause]) or _asks_nothing_more(message, last):
        return [clause for clause in found if clause is not last]
    is_of_the_asking = signs.is_about_the_asking(message, last) and not message.has_a_subject(last)
    is_a_remark = is_of_the_asking or _describes_a_name(message, last) or signs.gives_a_reason(message, last)
    return found if last in found or (is_a_remark and sentence[1:]) else [*found, last]


def _telling(message: Message, sentence: list[Stretch], asking: list[Stretch]) -> list[Stretch]:
    others = [clause for clause in sentence if clause not in asking]
    found = [clause for clause in others if _tells(message, clause)]
    if others != sentence:
        return [clause for clause in others if clause in found or _leads_in(message, clause, asking)]
    scene = _scene(message, sentence, found, asking)
    return [clause for clause in sentence if clause in found + scene or _is_a_heading(message, clause)]


def _scene(message: Message, sentence: list[Stretch], told: list[Stretch], asking: list[Stretch]) -> list[Stretch]:
    """In a sentence of prose that is no part of the question, the fragments go with the rest."""

    def goes_on(clause: Stretch) -> bool:
        """As "in the lift" does after "I met him,"."""
        is_between = told and asking and told[0] < clause < asking[0]
        describes = message.opens(signs.body(message, clause), "opens_a_description")
        return bool(is_between and describes and not message.tags(clause, *RESTRICTS))

    free = [clause for clause in sentence if goes_on(clause) or not restricts(message, clause)]
    words = [i for clause in free for i in message.words(clause)]
    is_prose = free == sentence and len(words) >= _SHORT and message.unknown(words)
    says_something = any(not message.is_courtesy(set(clause)) for clause in told)
    rest = [i for i in message.whole if i not in words]
    is_asked_elsewhere = asking or (message.has_a_subject(rest) and not message.has_a_subject(words))
    is_a_scene = is_asked_elsewhere and (is_prose or says_something)
    return [clause for clause in free if is_a_scene and not _is_wanted(message, clause)]


def _tells(message: Message, clause: Stretch) -> bool:
    words = signs.body(message, clause)
    is_shouted = message.tokens[words[0]].raw.isupper()  # WOW is weather
    if tokens_of(message.tags(clause, "greeting", "thanks", "exclaims")).issuperset(words) and not is_shouted:
        return True
    if _is_rhetorical(message, clause) or _asks_nothing_more(message, clause) or _describes_a_name(message, clause):
        return True
    is_a_reason = signs.gives_a_reason(message, words)
    if is_a_purpose(message, words) or (is_a_reason and insists(message, clause)):
        return True
    if restricts(message, clause) or _is_wanted(message, clause):
        return False
    if message.opens(words, "opens_a_purpose", "opens_a_reason", "opens_a_reason_or_a_time"):
        return is_a_reason
    is_of_the_asking = signs.is_about_the_asking(message, words) and message.word(clause[-1]) == ")"
    return (len(words) > 1 and signs.stands_by_itself(message, words)) or (is_of_the_asking and not message.keys(words))


def _is_wanted(message: Message, clause: Stretch) -> bool:
    """ "I want the attainment" and "I need it by well" are parts of the question. "They need it by noon" is none."""
    if message.unknown(clause) or signs.occasions(message, clause) or scope_word(message, clause):
        return False
    groups = {tag.start for tag in message.tags(clause, "field", "bucket")}
    is_split = any(tag.end in groups for tag in message.tags(clause, "by")) or message.tags(clause, "split", "every")
    keys = [tag for tag in message.keys(clause) if not message.is_ahead(tag)]
    is_a_figure = message.find(clause, "the_asker") and message.tags(clause, "count", "sum", "mean", "share", "unit")
    return bool((message.tags(clause, "wish") or message.find(clause, "wants")) and (keys or is_split or is_a_figure))


def _leads_in(message: Message, clause: Stretch, asking: list[Stretch]) -> bool:
    """Prose with no known verb, before the question: "Hectic morning here,". "Warranty jobs," may name the rows."""
    words, rest = signs.body(message, clause), message.whole[clause[-1] + 1 :]
    if clause > asking[-1] or restricts(message, clause) or message.opens(words, "opens_a_purpose"):
        return False
    if message.opens(rest, "resumes") or message.tags(words[:1], "greeting", "thanks"):
        return not message.keys(words[1:]) and not message.keys(words, "value")
    if message.opens(words, "opens_a_reason_or_a_time"):
        return message.word(words[0]) == "as" and _is_a_heading(message, clause)
    last = message.word(words[-1])
    may_name_rows = message.keys(words, "hint") or message.find(words, "opens_a_relative") or singular(last) != last
    is_prose = len(words) >= _SHORT - 1 and message.unknown(words) and not message.tags(words, "by", "split", "quote")
    has_a_name = any(message.tokens[i].raw[0].isupper() for i in message.unknown(words[1:]))  # though no stored one
    return _is_a_heading(message, clause) or bool(is_prose and not (may_name_rows or has_a_name) and message.keys(rest))


def _is_a_heading(message: Message, clause: Stretch) -> bool:
    """Such as "Safety moment prep -". "Warranty:" is none, as it may name the rows."""
    rest = message.whole[clause[-1] + 1 :]
    has_a_head = signs.occasions(message, clause) or message.find(clause, "heads_a_heading", "person")
    is_needed = message.tags(clause, *RESTRICTS, "compare", "flag") or (
        message.has_a_subject(clause) and not (message.has_a_subject(rest) and signs.asks(message, rest))
    )
    return bool(has_a_head and not is_needed and message.keys(rest))


def _describes_a_name(message: Message, clause: Stretch) -> bool:
    """As in "A12, the one with the new pump," and "on 14 May, the day of the leak"."""
    earlier = message.whole[: clause[0]]
    if message.word(clause[0]) == "the" and message.tags(clause[:1], "on_the_day"):
        return bool(message.tags(earlier, "period"))
    follows_a_name = any(tag.end == clause[0] - 1 for tag in message.names(earlier))
    says_more = message.names(clause) or message.tags(clause, "period", *RESTRICTS)
    return follows_a_name and not says_more and message.opens(clause, "opens_an_apposition")


def _is_rhetorical(message: Message, sentence: Stretch) -> bool:
    """Such as the first half of "Who saved the year? Top oil well in 2015"."""
    is_vague = message.unknown(sentence) and not message.has_a_subject(sentence)
    return bool(
        message.word(sentence[-1]) == "?"
        and is_vague
        and not message.tags(sentence, "count", "only", "not", "by")
        and message.has_a_subject(message.whole[sentence[-1] + 1 :])
    )


def _asks_nothing_more(message: Message, clause: Stretch) -> bool:
    """Such as "what do I tell them?"."""
    phrases = message.find(signs.body(message, clause)[:1], "asks_nothing_more")
    return bool(phrases) and len(message.words(clause)) <= len(phrases[-1]) + 2 and not message.keys(clause)


def _how_much_it_asks(message: Message, statement: Stretch) -> tuple[bool, bool, int]:
    """Where nothing else asks, a statement does: "I need the TRIR"."""
    wishes = message.tags(statement, "wish", *ASKS) or message.find(statement, "wants", "speaks")
    return message.has_a_subject(statement), bool(wishes), len(message.keys(statement))


def _only_insists(message: Message, clause: Stretch, told: list[Stretch]) -> bool:
    """ "So only that field" and "so leave it out" say what to do with a remark's name or period."""
    is_left_out = message.tags(clause, "not_after") and not message.keys(clause) and not message.unknown(clause)
    has_a_target = any(message.keys(other, "value", "period") for other in told)
    return has_a_target and bool(is_left_out or insists(message, clause))


def _joined(message: Message, clauses: list[Stretch]) -> Iterator[Remark]:
    """Clauses that touch are one remark."""
    for run in runs_of(i for clause in clauses for i in clause):
        own = [clause for clause in clauses if clause[0] in run]
        has_a_clause = any(signs.stands_by_itself(message, signs.body(message, clause)) for clause in own)
        yield Remark(own, is_a_phrase=not has_a_clause and message.word(run[-1]) not in ".!?")
