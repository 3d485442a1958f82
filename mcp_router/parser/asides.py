"""Dropping what surrounds a question: greetings, reasons for asking, and other side remarks."""

from collections.abc import Iterable

from mcp_router.parser.tagging import Tagged
from mcp_router.parser.tagging.directory import PART
from mcp_router.parser.tagging.tags import Tag

_RESTRICTS = ("not", "not_yet", "not_after", "only", "quote", "including", "by", "split", "gt", "lt", "document")
_ASKS = (
    *("count", "often", "amount", "which", "when", "list", "show", "why", "trend", "summary", "compare", "share"),
    *("sum", "mean", "rank", "doing", "since_last", "asks", "correlation"),
)
_OPENS_A_PURPOSE = {
    "for",
    "to",
    "before",
    "ahead",
    "untuk",
    "sebelum",
    "guna",
    "terkait",
    "demi",
    "dalam",
    "sehubungan",
}
_AUXILIARIES = {
    "is",
    "are",
    "was",
    "were",
    "has",
    "have",
    "had",
    "will",
    "looks",
    "seems",
    "sudah",
    "akan",
    "sedang",
    "lagi",
    "mau",
}
_OPENS_A_COMMENT = {"as", "just", "sebagai", "sekadar", "sekedar", "given", "while", "out"}
_OPENS_A_REASON = {
    "that",
    "it",
    "they",
    "we",
    "i",
    "since",
    "because",
    "so",
    "soalnya",
    "karena",
    "biar",
    "supaya",
    "saya",
    "aku",
    "gue",
    "kami",
}
_RESUMES = {"but", "so", "tapi", "jadi", "anyway"}
_POINTS_AT_ROWS = {"those", "them", "these", "of those", "of them", "of these", "itu", "tersebut", "dari situ"}


class _Talk:
    def __init__(self, tagged: Tagged, is_future: set[Tag]) -> None:
        self.tagged, self.tokens, self.future = tagged, tagged.tokens, is_future
        covered = _places(tag for tag in tagged.tags if tag.sense.kind != "value" or _is_anchor(tag))
        self.unknown = {i for i, token in enumerate(self.tokens) if token.is_word and i not in covered}

    def tags(self, part: list[int], *kinds: str) -> list[Tag]:
        return [tag for tag in self.tagged.tags if tag.start in part and (not kinds or tag.sense.kind in kinds)]

    def parts(self, marks: str, within: Iterable[int] | None = None) -> list[list[int]]:
        """Each ends with its mark."""
        parts: list[list[int]] = [[]]
        inside = _places(
            t
            for t in self.tagged.tags
            if t.sense.kind in ("period", "number", "quote") or (t.sense.kind == "value" and _is_anchor(t))
        )
        for i in range(len(self.tokens)) if within is None else within:
            parts[-1].append(i)
            is_in_a_word = self.tokens[i].glued and i + 1 < len(self.tokens) and self.tokens[i + 1].glued
            if self.tokens[i].text in marks and not is_in_a_word and i not in inside:
                parts.append([])
        return [part for part in parts if any(not self.tokens[i].is_mark for i in part)]

    def asks(self, part: list[int]) -> bool:
        return self.tokens[part[-1]].text == "?" or bool(self.tags(part, *_ASKS))

    def is_a_statement(self, part: list[int]) -> bool:
        """A sentence that tells something, as opposed to a question or a fragment such as "night shift only"."""
        words = [i for i in part if self.tokens[i].is_word]
        odd, speaks = self.unknown.intersection(words), self.tags(part, "remark", "greeting", "thanks", "occasion")
        anchors = [tag for tag in self.tags(part) if _is_anchor(tag)]
        if self.tokens[part[-1]].text == "?":
            return False
        if (
            not words
            or (anchors and self.tags(part, "count", "amount", "sum", "mean", "when", "why"))
            or self.tags(words[:1], *_ASKS, *_RESTRICTS)
        ):
            return False
        narrows = self.tags(part, "only", "quote", "including") and (self.tags(part, "wish") or len(words) < 5)
        negates = (
            self.tags(part, "not")
            and any(tag.sense.kind == "value" for tag in anchors)
            and not self.tags(part, "not_after")
        )
        if ((narrows or negates) and len(odd) < 3) or (self.tags(part, "not_after") and not anchors):
            return False
        has_a_verb = any(self.tokens[i].text in _AUXILIARIES for i in words)
        return (
            bool(speaks and (odd or has_a_verb or len(words) > 3 or not anchors))
            or (len(words) > 3 and bool(odd))
            or (len(words) > 2 and has_a_verb)
        )

    def context_of(self, statement: list[int], question: list[int]) -> set[int]:
        """What a statement lends the question: its names and past dates, and more if the question leans on it."""
        pointing = self.tags(question, "that", "same_time")
        points_back = pointing or any(self.tokens[i].possessed or self.tokens[i].text == "then" for i in question)
        has_a_subject = any(tag.sense.weight >= 2 and tag.sense.kind != "value" for tag in self.tags(question))
        names_rows = any(tag.sense.kind == "hint" and tag.sense.weight > 1 for tag in self.tags(statement))
        at_rows = any(self.tagged.typed(t.start, t.end).casefold() in _POINTS_AT_ROWS for t in pointing)
        if (not has_a_subject and not any(map(_is_anchor, self.tags(question, "value")))) or (names_rows and at_rows):
            return set(statement) if at_rows else set(statement) - self._loose(statement)
        own = {tag.sense.field for tag in self.tags(question, "value") if _is_anchor(tag)}
        subjects = {
            tag.sense.subject
            for tag in self.tags(question)
            if tag.sense.weight >= 1 and (tag.sense.kind != "value" or _is_anchor(tag))
        }
        lent = [
            tag
            for tag in self.tags(statement, "value")
            if _is_anchor(tag)
            and tag.sense.field not in own
            and tag.sense.subject in subjects
            and (
                points_back
                or (tag.sense.field in ("well_id", "vendor", "tag_id", "field") and statement[0] < question[0])
            )
        ]
        if left_out := self.tags(statement, "not_after"):
            return _places(
                [
                    *left_out,
                    *(
                        tag
                        for tag in self.tags(statement, "value")
                        if tag.start < left_out[0].start and not tag.sense.value.is_shy
                    ),
                ]
            )
        if not self.tags(question, "period", "all_time"):
            lent += [
                tag
                for tag in self.tags(statement, "period")
                if (pointing and self.tags(question, "same_time"))
                or "then" in (self.tokens[i].text for i in question)
                or tag not in self.future
            ]
        if not self.tags(question, "unit") and self.tags(statement, "wish"):
            lent += [
                tag
                for tag in self.tags(statement, "unit")
                if tag.start and self.tokens[tag.start - 1].text in ("in", "dalam")
            ]
        if not has_a_subject:
            lent += [tag for tag in self.tags(statement) if tag.sense.weight >= 2 and tag.sense.kind != "value"]
        return _places(lent) | {statement[-1]}

    def _loose(self, statement: list[int]) -> set[int]:
        """Unknown words that touch nothing that matters."""
        anchors = _places(tag for tag in self.tags(statement) if _is_anchor(tag))
        return {
            i
            for i in statement
            if i in self.unknown
            and not {i - 1, i + 1} & anchors
            and (self.tokens[i].raw.islower() or i == statement[0])
        }

    def _figures_of_speech(self) -> set[int]:
        """The unknown words of a lead-in to a question that stands alone, and a reason tacked on after a comma."""
        dropped: set[int] = set()
        parts = self.parts(".?!:;—,")
        for n, part in enumerate(parts):
            first, rest = self.tokens[part[0]].text, [i for later in parts[n + 1 :] for i in later]
            is_plain = not any(map(_is_anchor, self.tags(part)))
            stands_alone = any(t.sense.weight >= 2 and t.sense.kind != "value" for t in self.tags(rest))
            leads_in = self.tokens[part[-1]].text in ":?" or (
                is_plain and (first.endswith("ing") or first in _OPENS_A_COMMENT)
            )
            if n == 0 and stands_alone and leads_in and not self.tags(part, "count", "only", "not", "by"):
                is_a_label = (
                    self.tokens[part[-1]].text != "?"
                    and len(part) < 4
                    and first not in _OPENS_A_COMMENT
                    and not first.endswith("ing")
                )
                loose = {i for i in part if i in self.unknown and (self.tokens[i].raw.islower() or i == part[0])}
                dropped |= (
                    set()
                    if is_a_label
                    else set(part)
                    if is_plain and loose and self.tokens[part[-1]].text != "?"
                    else loose
                )
            elif (
                n
                and is_plain
                and first in _OPENS_A_REASON
                and len(part) > 3
                and not self.tags(part, "not_after", "only", *_ASKS)
            ):
                dropped |= set(part) - (
                    set() if self.tags(part, "not", "not_yet") else _places(self.tags(part, "unit"))
                )
            elif (
                is_plain
                and rest
                and self.tokens[rest[0]].text in _RESUMES
                and first not in _OPENS_A_PURPOSE
                and not self.tags(part, "only", *_ASKS[:4])
            ):
                dropped |= {*part, rest[0]}  # "Probably a silly question, but ..."
            elif rest and self.tags(part, "confirms") and not self.tags(part, "count", "amount"):
                dropped |= self.unknown.intersection(part)  # "G01 kan sumur baru, ..."
            elif (
                self.tags(part[:1], "exclaims")
                and not self.tokens[part[0]].raw.isupper()
                and rest
                and len(part) < 5
                and all(t.sense.kind != "period" and t.sense.weight < 3 for t in self.tags(part[1:]))
            ):
                dropped |= set(part)
        return dropped

    def purposes(self) -> set[int]:
        """ "For next year's budget, ..." and "... buat rapat besok" name no period and no category."""
        dropped: set[int] = set()
        for part in self.parts(".?!:;—,")[:-1]:
            opens = self.tokens[part[0]].text
            is_a_purpose = opens in _OPENS_A_PURPOSE and (
                self.tags(part, "occasion")
                or (self.tokens[part[min(1, len(part) - 1)]].text == "my")
                or (opens == "to" and self.unknown & set(part))
            )
            if (is_a_purpose or self.tags(part[:1], "greeting", "thanks", "remark")) and not self.tags(
                part, *_ASKS[:4], "only", "not", "wish", "sum", "mean"
            ):
                kept = [
                    t
                    for t in self.tags(part)
                    if _is_anchor(t)
                    and t not in self.future
                    and (t.sense.kind in ("period", "value") or not is_a_purpose)
                ]
                dropped |= (
                    set(part) - _places(kept)
                    if is_a_purpose
                    else self._loose(part) | (self.unknown & set(part) if not kept else set())
                )
        dropped |= self._figures_of_speech()
        step = -1 if self.tagged.lang == "en" else 1
        for occasion in self.tags(list(range(len(self.tokens))), "occasion"):
            at, near = occasion.start - 1 if step < 0 else occasion.end, set[int]()
            while 0 <= at < len(self.tokens) and len(near) < 4:
                timely = next(
                    (
                        t
                        for t in self.tagged.tags
                        if (t in self.future or t.sense.kind in ("clock", "every")) and t.start <= at < t.end
                    ),
                    None,
                )
                if at not in self.unknown and not timely:
                    break
                near.update(range(timely.start, timely.end) if timely else [at])
                at = min(near) - 1 if step < 0 else max(near) + 1
            start = min([occasion.start, *near])
            opening = next(
                (i for i in range(start - 1, max(-1, start - 6), -1) if self.tokens[i].text in _OPENS_A_PURPOSE), None
            )
            if opening is not None:
                lead = list(range(opening, start))
                dropped |= {
                    *near,
                    *range(occasion.start, occasion.end),
                    *([] if any(map(_is_anchor, self.tags(lead))) else lead),
                }
        return dropped


def _places(tags: Iterable[Tag]) -> set[int]:
    return {i for tag in tags for i in range(tag.start, tag.end)}


def _is_anchor(tag: Tag) -> bool:
    sense = tag.sense
    if sense.kind == "value":
        return not sense.value.is_shy and sense.value.closeness > PART
    return sense.kind in ("period", "title") or sense.weight > 1


def without_asides(tagged: Tagged) -> list[int]:
    """The tokens that remain."""
    future = {tag for tag in tagged.tags if tag.sense.kind == "period" and tag.sense.value.is_ahead_of(tagged.today)}
    talk = _Talk(tagged, future)
    dropped = talk.purposes()
    sentences = talk.parts(".?!:;—")
    statements = [part for part in sentences if talk.is_a_statement(part)]
    if len(statements) == len(sentences) > 1:  # "I need the TRIR" asks, though it is a statement
        statements.remove(
            max(
                reversed(statements),
                key=lambda part: (bool(talk.tags(part, "wish")), sum(map(_is_anchor, talk.tags(part)))),
            )
        )
    question = [i for part in sentences if part not in statements for i in part]
    for statement in (
        statements if question and (talk.asks(question) or any(map(_is_anchor, talk.tags(question)))) else ()
    ):
        dropped |= set(statement) - talk.context_of(statement, question)
    for part in talk.parts(".?!:;—,"):
        # "My manager keeps nagging about late orders": the talk before the first word that matters.
        first = min((tag.start for tag in talk.tags(part) if _is_anchor(tag)), default=part[0])
        opening = [i for i in part if i < first - 1]
        for wish in talk.tags([*opening, first - 1], "wish"):
            dropped |= {i for i in part if i < wish.start and i in talk.unknown}  # whoever wants it
        if talk.tags(opening, "remark") and not talk.tags(opening, "count", "amount", "which", *_RESTRICTS):
            dropped |= {i for i in opening if i in talk.unknown and tagged.tokens[i].raw.islower()}
    return [i for i in range(len(tagged.tokens)) if i not in dropped] or list(range(len(tagged.tokens)))
