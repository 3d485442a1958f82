"""Remarks: what surrounds a question, and only gives a reason or background. They are set aside openly."""

from pathlib import Path

from asking.asides.finding import remarks_in
from asking.asides.lending import lent_by
from asking.asides.message import Message, Stretch
from asking.asides.restricting import insists
from asking.tagging import Tagged
from asking.tokens import runs_of
from core.phrases import Phrases, listed

_say = Phrases(Path(__file__).with_name("messages.toml"))


def without_asides(tagged: Tagged) -> tuple[list[int], list[str]]:
    """The tokens that remain, and a note for each remark. The check stops a question whose remark could narrow it."""
    message = Message(tagged)
    found = remarks_in(message)
    question = [i for i in message.whole if not any(i in remark.places for remark in found)]
    if not any(message.tokens[i].is_word for i in question):
        return message.whole, []
    is_insisted_on = any(insists(message, clause) for remark in found for clause in remark.clauses)
    remarks = [(remark.places, lent_by(message, remark, question, is_insisted_on)) for remark in found]
    aside = {i for remark, kept in remarks for i in remark if i not in kept}
    aside.update(*message.find(question[:1], "resumes") if question[0] else ())
    notes = [_note(message, remark, kept) for remark, kept in remarks if not message.is_courtesy(set(remark) - kept)]
    return [i for i in message.whole if i not in aside], notes


def _note(message: Message, remark: Stretch, kept: set[int]) -> str:
    lang = message.tagged.lang
    used = [f"“{text}”" for run in runs_of(kept) if (text := message.text(list(run)))]
    return _say(lang, "lends" if used else "set_aside", text=message.text(remark), used=listed(used, lang))
