"""What a model says that each word became, and how far that is taken on trust."""

from collections.abc import Iterator, Mapping, Sequence

from asking.checking.case import field_of
from asking.chosen.parameters import ends_of, periods_in
from asking.chosen.plans import period_of, period_tags
from asking.tagging import Tagged
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import chunks, say, tokenize
from core.phrases import listed
from domains.catalog import Kind
from domains.keys import name_key
from mcp_router.llm.summaries import as_json
from mcp_router.plans import Route

_LONGEST_PART = 80


class Account:
    """A word that it gives a part, or leaves out, passes the check, and the asker is told so.

    A name or a period is in the plan or is left out: it cannot be said to have become a part that is not there.
    """

    def __init__(self, tagged: Tagged, routes: list[Route], words: Mapping[str, str], left_out: Sequence[str]) -> None:
        self.tagged, self.routes = tagged, routes
        self.became = {where: part[:_LONGEST_PART] for text, part in words.items() for where in self._places(text)}
        self.left_out = [where for text in left_out for where in self._places(text)]
        lost = set(self._not_in_the_plan())
        self.effects = {i: part for where, part in self.became.items() for i in where if i not in lost}
        self.effects |= {i: "" for where in self.left_out for i in where}

    def _places(self, text: str) -> Iterator[range]:
        """Where the question has this phrase or, if it is not copied whole, its words."""
        typed, wanted = (
            [token.raw.casefold() for token in self.tagged.tokens],
            [t.raw.casefold() for t in tokenize(text)],
        )
        starts = [i for i in range(len(typed)) if wanted and typed[i : i + len(wanted)] == wanted]
        yield from (range(i, i + len(wanted)) for i in starts)
        yield from (range(i, i + 1) for i, word in enumerate(typed) if word in wanted and not starts)

    def _not_in_the_plan(self) -> Iterator[int]:
        tagged, plan = self.tagged, name_key(as_json([route.params for route in self.routes]))
        names = [tag for tag in tagged.tags if tag.sense.kind == "value" and _is_a_name(tag)]
        applied = tokens_of(tag for tag in names if any(name_key(v) in plan for v in tag.sense.value.values))
        yield from tokens_of(tag for tag in names if not tag.sense.value.is_also_a_word) - applied
        if not any(periods_in(self.routes)):
            yield from (i for i in tokens_of(period_tags(tagged)) if tagged.tokens[i].raw.isdigit())
        known = tokens_of(tag for tag in tagged.tags if tag.sense.kind != "number")
        for start, end in chunks(tagged.tokens):  # A13 is not A12
            code = tagged.typed(start, end)
            is_a_code = code[0].isalpha() and code[-1].isdigit() and end - 1 not in known
            yield from range(start, end) if is_a_code and name_key(code) not in plan else ()

    def reread_periods(self) -> set[int]:
        """The words of each period that the plan does not have as it was found. The check takes any that overlaps."""
        planned = {ends_of(period) for period, _subject in periods_in(self.routes)}

        def is_planned(tag: Tag) -> bool:
            readings = (period_of(tag.sense.value, self.tagged.today, ahead) for ahead in (False, True))
            return any(period is None or ends_of(period) in planned for period in readings)

        return tokens_of(tag for tag in period_tags(self.tagged) if planned and not is_planned(tag))

    def notes(self, doubted: set[int]) -> list[str]:
        """`doubted` are the words that would not pass without it."""
        lang, typed = self.tagged.lang, self.tagged.typed
        became = {typed(at.start, at.stop): part for at, part in self.became.items() if not doubted.isdisjoint(at)}
        readings = [say(lang, "word_as", word=word, meant=part) for word, part in became.items()]
        unused = dict.fromkeys(f"“{typed(at.start, at.stop)}”" for at in self.left_out if not doubted.isdisjoint(at))
        return [
            *[say(lang, "model_took", readings=listed(readings, lang))] * bool(readings),
            *[say(lang, "model_left_out", words=listed(unused, lang))] * bool(unused),
        ]


def _is_a_name(tag: Tag) -> bool:
    field = field_of(tag)
    return field is not None and (field.kind in (Kind.NAME, Kind.ID) or field.entity is not None)
