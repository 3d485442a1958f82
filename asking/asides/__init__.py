"""Remarks: what surrounds a question, and only gives a reason or background. They are set aside openly."""

from pathlib import Path

from asking.asides.finding import side_phrases, statements
from asking.asides.lending import kept_from_phrase, lent_by
from asking.asides.message import Message, Stretch
from asking.tagging import Tagged
from asking.tokens import runs_of
from core.phrases import Phrases, listed

_say = Phrases(Path(__file__).with_name("messages.toml"))


def without_asides(tagged: Tagged) -> tuple[list[int], list[str]]:
    """The tokens that remain, and a note for each remark. The check stops a question whose remark could narrow it."""
    message = Message(tagged)
    sentences = statements(message)
    question = [i for i in message.whole if not any(i in sentence for sentence in sentences)]
    remarks = [(sentence, lent_by(message, sentence, question)) for sentence in sentences]
    remarks += [(phrase, kept_from_phrase(message, phrase)) for phrase in side_phrases(message, question)]
    aside = {i for remark, kept in remarks for i in remark if i not in kept}
    if not any(message.tokens[i].is_word for i in message.whole if i not in aside):
        return message.whole, []
    notes = [_note(message, remark, kept) for remark, kept in remarks if not message.is_courtesy(set(remark) - kept)]
    return [i for i in message.whole if i not in aside], notes


def _note(message: Message, remark: Stretch, kept: set[int]) -> str:
    lang = message.tagged.lang
    used = [f"“{text}”" for run in runs_of(kept) if (text := message.text(list(run)))]
    return _say(lang, "lends" if used else "set_aside", text=message.text(remark), used=listed(used, lang))
