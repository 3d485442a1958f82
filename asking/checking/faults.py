"""Why a plan does not answer its question."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from asking.tagging import Tagged
from asking.tokens import runs_of
from core.phrases import Phrases, listed

Rule = Literal["effect", "form", "scope", "period", "guess", "follow_up", "topic", "remark"]
say = Phrases(Path(__file__).with_name("messages.toml"))


@dataclass(frozen=True)
class Fault:
    rule: Rule
    message: str  # a sentence for the asker, in the question's language, that names the words
    words: tuple[int, ...] = ()  # the tokens at fault


def fault(rule: Rule, key: str, tagged: Tagged, tokens: Iterable[int] = (), **values: str) -> Fault:
    at_fault = tuple(sorted(set(tokens)))
    return Fault(rule, say(tagged.lang, key, words=_quoted(tagged, at_fault), **values), at_fault)


def _quoted(tagged: Tagged, tokens: tuple[int, ...]) -> str:
    runs = (f"“{tagged.typed(run.start, run.stop)}”" for run in runs_of(tokens))
    return listed(dict.fromkeys(runs), tagged.lang)
