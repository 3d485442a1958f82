"""Which sentences and phrases of a message are remarks."""

import re
from itertools import pairwise

from asking.asides.message import (
    ASKS,
    ASKS_A_FIGURE,
    PHRASE_MARKS,
    RESTRICTS,
    SENTENCE_MARKS,
    Message,
    Stretch,
    word_class,
)
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import runs_of, singular

_SHORT = 4  # words: a fragment such as "night shift only", and no sentence
_LONGEST_OCCASION = 5  # words
_AN_ACTIVITY = re.compile(r"me\w{4,}|\w{4,}(?:an|asi)|cek|isi|hitung|susun")  # as Indonesian forms them


def statements(message: Message) -> list[Stretch]:
    """The sentences that set the scene for the question."""
    sentences = message.split(message.whole, SENTENCE_MARKS)
    found = [each for each in sentences if _tells(message, each) or _is_rhetorical(message, each)]
    if found and len(found) == len(sentences):  # "I need the TRIR" asks, though it is a statement
        found.remove(max(reversed(found), key=lambda s: (bool(message.tags(s, "wish")), len(message.keys(s)))))
    question = [i for sentence in sentences if sentence not in found for i in sentence]
    is_a_question = question and (
        message.word(question[-1]) == "?" or message.tags(question, *ASKS) or message.keys(question)
    )
    return found if is_a_question else []


def _tells(message: Message, sentence: Stretch) -> bool:
    words = [i for i in sentence if message.tokens[i].is_word]
    if words and tokens_of(message.tags(sentence, "greeting", "thanks")).issuperset(words):
        return True
    if not words or _asks(message, sentence, words) or _restricts(message, sentence, words):
        return False
    is_odd = bool(message.unknown(words))
    has_a_verb = any(message.word(i) in word_class("auxiliaries") for i in words)
    if message.tags(sentence, "wish") and not is_odd and not message.tags(sentence, "occasion"):
        return False  # "I want the attainment" is a part of the question
    if message.tags(sentence, "remark", "greeting", "thanks", "occasion", "seems"):
        return is_odd or has_a_verb or len(words) >= _SHORT or not message.keys(sentence)
    return (is_odd and len(words) >= _SHORT) or (has_a_verb and len(words) >= _SHORT - 1)


def _asks(message: Message, sentence: Stretch, words: Stretch) -> bool:
    wants_a_figure = message.keys(sentence) and message.tags(sentence, "count", "amount", "sum", "mean", "when", "why")
    opens_so = message.tags(words[:1], *ASKS, "document") and not message.tags(words[:1], "seems")
    return bool(message.word(sentence[-1]) == "?" or opens_so or wants_a_figure)


def _restricts(message: Message, sentence: Stretch, words: Stretch) -> bool:
    """Such as "I only care about the night shift", which must be understood or asked about."""
    if message.tags(sentence, "not_after"):
        return not message.keys(sentence)
    names_rows = message.keys(sentence) or message.opens(words[1:], "opens_a_noun_phrase")
    if message.word(words[0]) == "just" and not names_rows and len(words) > _SHORT:
        return False  # "Just got back from leave"
    if message.tags(words[:1], *RESTRICTS) or (sentence[0] and message.opens(words, "stands_for_the_rows")):
        return True
    is_the_askers = message.tags(sentence, "wish") or message.opens(words, "the_asker") or len(words) <= _SHORT
    if is_the_askers and message.tags(sentence, "only", "quote", "including", "follow"):
        return bool(message.unknown(words) or message.keys(sentence))
    leaves_out = message.tags(sentence, "not") and message.keys(sentence, "value")
    return bool(leaves_out) and len(message.unknown(words)) < _SHORT - 1


def _is_rhetorical(message: Message, sentence: Stretch) -> bool:
    """Such as the first half of "Who saved the year? Top oil well in 2015"."""
    is_vague = message.unknown(sentence) and not message.has_a_subject(sentence)
    return bool(
        message.word(sentence[-1]) == "?"
        and is_vague
        and not message.tags(sentence, "count", "only", "not", "by")
        and message.has_a_subject(message.whole[sentence[-1] + 1 :])
    )


def side_phrases(message: Message, question: Stretch) -> list[Stretch]:
    """The remarks within the question's own sentences. Those that touch are one."""
    found: set[int] = set()
    phrases = message.split(question, PHRASE_MARKS)
    for n, phrase in enumerate(phrases):
        rest = [i for later in phrases[n + 1 :] for i in later]
        if phrases[1:] and _is_set_apart(message, phrase, rest, is_first=not n):
            found.update(phrase, rest[:1] if message.opens(rest, "resumes") else ())
        else:
            found.update(_who_wants_it(message, phrase, rest), _in_order_to(message, phrase))
    found.update(*(_occasion(message, tag, question) for tag in message.tags(question, "occasion")))
    return [list(run) for run in runs_of(found)]


def _is_set_apart(message: Message, phrase: Stretch, rest: Stretch, is_first: bool) -> bool:
    if message.tags(phrase, *ASKS_A_FIGURE, "only", "not_after", "follow"):
        return False
    if _is_a_purpose(message, phrase) or _is_in_brackets(message, phrase):
        return True
    leads_in = bool(rest) and (_is_a_heading(message, phrase, rest) or _is_a_preamble(message, phrase, rest))
    return leads_in or (not is_first and _is_a_reason(message, phrase))


def _is_a_purpose(message: Message, phrase: Stretch) -> bool:
    """ "For the discharge permit" is. "For welders" and "untuk yang bergaransi" may name the rows that are meant."""
    if not message.opens(phrase, "opens_a_purpose") or message.tags(phrase, "not", "wish"):
        return False
    opener, *words = [message.word(i) for i in phrase if message.tokens[i].is_word]
    if message.tags(phrase, "occasion") or words[:1] == ["my"]:
        return True
    unknown = message.unknown(phrase)
    if not unknown or message.tags(phrase, "value", *ASKS) or any(not message.tokens[i].raw.islower() for i in unknown):
        return False
    if opener == "for":
        return len(words) > 2 and words[0] in ("a", "an", "the", "our") and singular(words[-1]) == words[-1]
    return opener == "to" or (opener == "untuk" and len(words) > 1 and bool(_AN_ACTIVITY.fullmatch(words[0])))


def _is_in_brackets(message: Message, phrase: Stretch) -> bool:
    """Such as "(my manager is after it)"."""
    is_a_remark = message.word(phrase[-1]) == ")" and message.tags(phrase, "remark", "occasion")
    return bool(is_a_remark) and not message.keys(phrase) and not message.tags(phrase, *RESTRICTS)


def _is_a_heading(message: Message, phrase: Stretch, rest: Stretch) -> bool:
    """Such as "Safety moment prep -". "Warranty:" is none, as it may name the rows."""
    has_a_head = message.tags(phrase, "occasion") or any(
        singular(message.word(i)) in word_class("heads_a_heading") for i in phrase
    )
    is_a_label = message.word(phrase[-1]) in ":-–" and not message.tags(phrase, *RESTRICTS)
    return bool(is_a_label and has_a_head and message.keys(rest) and not message.has_a_subject(phrase))


def _is_a_preamble(message: Message, phrase: Stretch, rest: Stretch) -> bool:
    """Such as "Probably a silly question, but", "Dear Sumur," and "G01 kan sumur baru,"."""
    if message.tags(phrase, "confirms"):
        return bool(message.unknown(phrase))
    if message.keys(phrase[1:]) or message.opens(phrase, "opens_a_purpose"):
        return False
    is_shouted = message.tokens[phrase[0]].raw.isupper()  # WOW is weather
    greets = message.tags(phrase[:1], "greeting", "thanks", "exclaims") and len(phrase) <= _SHORT and not is_shouted
    comments = message.opens(phrase, "opens_a_comment") or message.tags(phrase[:1], "remark")
    leads_on = message.opens(rest, "resumes") or (comments and message.unknown(phrase) and len(phrase) > _SHORT - 1)
    return bool(greets or (leads_on and not message.keys(phrase)))


def _is_a_reason(message: Message, phrase: Stretch) -> bool:
    """Such as ", that one is not on us", and the last words of "on 14 May, the day of the leak"."""
    opens_with_the = message.word(phrase[0]) == "the"
    if opens_with_the and message.tags(phrase[:1], "on_the_day"):
        return bool(message.tags(message.whole[: phrase[0]], "period"))
    tells = opens_with_the and any(message.word(i) in word_class("auxiliaries") for i in phrase)
    is_long_enough = len(phrase) >= _SHORT - 1
    opens = message.opens(phrase, "opens_a_reason") or tells
    return opens and is_long_enough and not message.keys(phrase) and not message.tags(phrase, *ASKS)


def _who_wants_it(message: Message, phrase: Stretch, rest: Stretch) -> Stretch:
    """Such as "Head office wants", "For the forecast I need" and "My manager keeps nagging about"."""
    point = min((tag.start for tag in message.keys(phrase)), default=phrase[-1] + 1)
    wish = next((tag.start for tag in message.tags([*phrase, *rest[:2]], "wish") if tag.start <= point), None)
    opening = [i for i in phrase if i < (point - 1 if wish is None else wish)]
    if wish is None:
        speaks = [i for i in opening if message.opens([i], "speaks")]
        opening = [i for i in opening if speaks and i <= speaks[-1]] if message.tags(opening[:2], "remark") else []
    if message.tags(opening, *ASKS, *RESTRICTS):
        return []
    says_something = message.unknown(opening) or not message.is_courtesy(set(opening))
    return opening if says_something else []


def _in_order_to(message: Message, phrase: Stretch) -> Stretch:
    """Such as "... to check an invoice", after the question itself."""
    for at, following in pairwise(phrase):
        if message.word(at) in ("to", "untuk") and message.word(following) in word_class("verbs_of_purpose"):
            aim = [i for i in phrase if i >= at]
            is_asked = message.has_a_subject(message.whole[:at]) and not message.tags(aim, *ASKS_A_FIGURE)
            return aim if is_asked and not message.keys(aim, "value", "period") else []
    return []


def _occasion(message: Message, occasion: Tag, question: Stretch) -> set[int]:
    """Such as "for tomorrow's steering meeting" or "buat rapat besok", wherever it stands."""
    noun = _with_its_description(message, occasion)
    earlier = [i for i in reversed(range(min(noun) - _LONGEST_OCCASION, min(noun))) if i in question]
    opening = next((i for i in earlier if message.opens([i], "opens_a_purpose")), None)
    if opening is None or opening in tokens_of(message.tags(question, "document", "all_time")):
        return set()  # "according to the report", "cost to date vs AFE"
    lead = list(range(opening, min(noun)))
    elsewhere = [i for i in question if i not in noun and i not in lead]
    is_needed = message.keys(lead, "value", "period") or (message.keys(lead) and not message.has_a_subject(elsewhere))
    return noun if is_needed else noun.union(lead)


def _with_its_description(message: Message, occasion: Tag) -> set[int]:
    """English describes a noun before it, and Indonesian after."""
    unknown, tokens = message.unknown(message.whole), message.tokens
    timely = tokens_of(t for t in message.tagged.tags if message.is_ahead(t) or t.sense.kind in ("clock", "every"))
    codes = {i for i in message.whole if tokens[i].glued and tokens[i].is_number and i - 1 in unknown}
    found = tokens_of([occasion])
    at, step = (occasion.start - 1, -1) if message.tagged.lang == "en" else (occasion.end, 1)
    addressed = {i - 1 for i in unknown if step > 0 and i and message.word(i - 1) in ("ke", "kepada")}  # "laporan ke X"
    while at in unknown | timely | codes | addressed and len(found) <= _LONGEST_OCCASION:
        found.add(at)
        at += step
    return found
