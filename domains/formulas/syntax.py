"""Reading a formula's text into a tree. Stored formulas name their columns as `[name]`, so labels may change."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from django.utils.translation import gettext as _

from core.formats import Lang
from core.refusals import Refusal
from domains.catalog import Subject
from domains.currencies import find_currency
from domains.units import find_unit

MAX_LENGTH = 1000
MAX_DEPTH = 12  # of brackets, signs and functions
MAX_HEIGHT = 20  # of the tree. Each level is a bracket or two of SQL, and SQLite's parser may take only a hundred
MAX_DIGITS = 18

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_SIGNS = {"<>": "!=", "==": "=", "≠": "!=", "≤": "<=", "≥": ">=", "×": "*", "÷": "/", "−": "-", "–": "-", ";": ","}
_KEYWORDS = {word: word for word in ("and", "or", "not", "in", "is", "blank", "today")}
_KEYWORDS |= {"dan": "and", "atau": "or", "bukan": "not", "tidak": "not", "kosong": "blank", "hari ini": "today"}
_FUNCTIONS = {word: word for word in ("sum", "count", "average", "if", "ifblank", "min", "max", "abs", "round")}
_FUNCTIONS |= {"contains": "contains", "avg": "average", "jumlah": "sum", "jika": "if", "rerata": "average"}
_BINDING = {"or": 1, "and": 2, **dict.fromkeys((*COMPARISONS, "in", "not", "is"), 4), "+": 5, "-": 5, "*": 6, "/": 6}
_NOT, _MINUS = 3, 7

_SIGN = re.compile(r"<=|>=|<>|!=|==|[-+*/()<>=,;≠≤≥×÷−–]")
_QUOTED = re.compile(r"\"([^\"]*)\"|'([^']*)'|“([^”]*)”")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}\b")
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*|\.[0-9]+")
_UNCLEAR_NUMBER = re.compile(r".*,.*|.*\..*\..*|[1-9]\d{0,2}\.\d\d0")  # 1.500 is 1500 in Indonesian
_UNIT = re.compile(r"\s*(%|[^\W\d]\w*)(?:/([^\W\d]\w*))?")
_KEYWORD = re.compile(rf"(?:{'|'.join(_KEYWORDS)})\b", re.IGNORECASE | re.ASCII)
_CALL = re.compile(rf"({'|'.join(_FUNCTIONS)})(?=\s*\()", re.IGNORECASE | re.ASCII)
_WORDS = re.compile(r"\w+(?: \w+)*|\S")


class BadFormula(Refusal):
    pass


def too_long() -> BadFormula:
    return BadFormula(_("The formula is too long to work out. Leave out some of its steps."))


@dataclass(frozen=True)
class Token:
    kind: Literal["column", "number", "text", "date", "function", "sign", "end"]
    value: Any
    start: int
    end: int


@dataclass(frozen=True)
class Node:
    op: str  # a sign, a function, or the kind of a token that stands for a value
    text: str  # as it was written, for messages
    parts: tuple["Node", ...] = ()
    value: Any = None
    height: int = 0


def _folded(label: str) -> str:
    return " ".join(label.lower().split())


class Names:
    """What a subject's fields may be called: by their labels in either language, or by their names."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._called: dict[str, set[str]] = defaultdict(set)
        for field in subject.fields:
            entry = subject.words["fields"].get(field.name, {})
            for label in filter(None, (entry.get("en"), entry.get("id"))):
                self._called[_folded(label)].add(field.name)
        for name in subject.by_name:
            self._called.setdefault(name, {name})
            self._called.setdefault(name.replace("_", " "), {name})
        longest_first = sorted((label for label in self._called if re.search(r"[^\W\d]", label)), key=len, reverse=True)
        options = (r"\s+".join(map(re.escape, label.split())) for label in longest_first)
        self.pattern = re.compile(rf"(?:{'|'.join(options) or '(?!)'})(?!\w)", re.IGNORECASE)

    def bracketed(self, text: str) -> str:
        return text if text in self._subject.by_name else self.labelled(text)

    def labelled(self, text: str) -> str:
        names = sorted(self._called.get(_folded(text), ()))
        if not names:
            raise BadFormula(_("There is no column called “%(name)s”.") % {"name": text})
        names = [name for name in names if self._subject.by_name[name].is_stored] or names  # not its own flag
        if names[1:]:
            options = ", ".join(f"[{name}]" for name in names)
            raise BadFormula(
                _("Several columns are called “%(name)s”. Write one of: %(options)s.")
                % {"name": text, "options": options}
            )
        return names[0]


def _tokens(text: str, names: Names) -> Iterator[Token]:
    if len(text) > MAX_LENGTH:
        raise BadFormula(_("A formula has at most %(most)d characters.") % {"most": MAX_LENGTH})
    at = 0
    while (at := len(text) - len(text[at:].lstrip())) < len(text):
        token = _token_at(text, at, names)
        yield token
        at = token.end
    yield Token("end", None, at, at)


def _token_at(text: str, at: int, names: Names) -> Token:
    if found := _BRACKETED.match(text, at):
        return Token("column", names.bracketed(found[1]), *found.span())
    if found := _QUOTED.match(text, at):
        return Token("text", found[0][1:-1], *found.span())
    label, reserved = names.pattern.match(text, at), _CALL.match(text, at) or _KEYWORD.match(text, at)
    if reserved and not (label and label.end() > reserved.end()):
        word = reserved[0].lower()
        if word in _FUNCTIONS:
            return Token("function", _FUNCTIONS[word], *reserved.span())
        return Token("sign", _KEYWORDS[word], *reserved.span())
    if label:
        return Token("column", names.labelled(label[0]), *label.span())
    if found := _DATE.match(text, at):
        return Token("date", date_from(found[0]), *found.span())
    if found := _NUMBER.match(text, at):
        return _number(text, found)
    if found := _SIGN.match(text, at):
        return Token("sign", _SIGNS.get(found[0], found[0]), *found.span())
    if text[at] in "\"'“[":
        raise BadFormula(_("The %(sign)s is never closed.") % {"sign": text[at]})
    unknown = re.split(r" (?:and|or|dan|atau|is|in) ", next(_WORDS.finditer(text, at))[0])[0]
    raise BadFormula(_("“%(name)s” is no column or function here. A value goes in quotes.") % {"name": unknown})


def date_from(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadFormula(_("“%(text)s” is not a date. Write one as 2025-01-31.") % {"text": text}) from None


def _number(text: str, found: re.Match[str]) -> Token:
    """With the unit that follows it."""
    if _UNCLEAR_NUMBER.fullmatch(found[0]) or len(found[0]) > MAX_DIGITS:
        message = _("“%(text)s” is unclear. Write numbers as 1500 or 1.5, and leave a space after a comma.")
        raise BadFormula(message % {"text": found[0]})
    unit, end = "", found.end()
    if (after := _UNIT.match(text, end)) and not _KEYWORD.match(text, after.start(1)):
        is_per = after[2] and (find_unit(after[2]) or find_currency(after[2]) or after[2] == "d")
        end = after.end() if is_per else after.end(1)
        unit = text[after.start(1) : end]
    return Token("number", (float(found[0]), unit), found.start(), end)


class _Parser:
    def __init__(self, text: str, names: Names) -> None:
        self.text, self.tokens, self.at = text, list(_tokens(text, names)), 0

    def whole(self) -> Node:
        self._skip("=")  # as spreadsheets begin
        tree = self._expression(0, 0)
        if self._next.kind != "end":
            raise self._unexpected()
        return tree

    @property
    def _next(self) -> Token:
        return self.tokens[self.at]

    def _skip(self, sign: str) -> bool:
        is_there = self._next.kind == "sign" and self._next.value == sign
        self.at += is_there
        return is_there

    def _expect(self, sign: str) -> None:
        if not self._skip(sign):
            raise self._unexpected()

    def _unexpected(self) -> BadFormula:
        if self._next.kind == "end":
            return BadFormula(_("The formula ends too soon: a value or a closing bracket is missing."))
        return BadFormula(
            _("The formula makes no sense from here on: %(rest)s") % {"rest": self.text[self._next.start :]}
        )

    def _node(self, op: str, start: int, *parts: Node, value: Any = None) -> Node:
        if (height := max((part.height + 1 for part in parts), default=0)) > MAX_HEIGHT:
            raise too_long()
        return Node(op, self.text[start : self.tokens[self.at - 1].end], parts, value, height)

    def _expression(self, tighter_than: int, depth: int) -> Node:
        start = self._next.start
        left = self._operand(depth)
        while self._next.kind == "sign" and _BINDING.get(op := self._next.value, 0) > tighter_than:
            if op in ("is", "in", "not"):
                left = self._test(left, start, depth)
            else:
                self.at += 1
                left = self._node(op, start, left, self._expression(_BINDING[op], depth))
        return left

    def _test(self, left: Node, start: int, depth: int) -> Node:
        """`is blank`, `in (…)`, or the opposite of either."""
        is_blank, is_negated = self._skip("is"), self._skip("not")
        self._expect("blank" if is_blank else "in")
        test = self._node("blank", start, left) if is_blank else self._node("in", start, left, *self._list(depth))
        return self._node("not", start, test) if is_negated else test

    def _operand(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise BadFormula(_("A formula is nested at most %(most)d deep.") % {"most": MAX_DEPTH})
        token = self._next
        if self._skip("("):
            inner = self._expression(0, depth + 1)
            self._expect(")")
            return inner
        if self._skip("not"):
            return self._node("not", token.start, self._expression(_NOT, depth + 1))
        if self._skip("-"):
            return self._node("negative", token.start, self._expression(_MINUS, depth + 1))
        if self._skip("today"):
            if self._skip("("):
                self._expect(")")
            return self._node("today", token.start)
        if token.kind in ("sign", "end"):
            raise self._unexpected()
        self.at += 1
        if token.kind == "function":
            return self._node(token.value, token.start, *self._list(depth))
        return self._node(token.kind, token.start, value=token.value)

    def _list(self, depth: int) -> list[Node]:
        self._expect("(")
        parts: list[Node] = []
        while not self._skip(")"):
            if parts:
                self._expect(",")
            parts.append(self._expression(0, depth + 1))
        return parts


def parse(text: str, subject: Subject) -> Node:
    return _Parser(text, Names(subject)).whole()


def as_stored(text: str, subject: Subject) -> str:
    """The formula with each column as `[name]`."""
    for token in reversed(list(_tokens(text, Names(subject)))):
        if token.kind == "column":
            text = f"{text[: token.start]}[{token.value}]{text[token.end :]}"
    return text.strip()


def _mentions(stored: str) -> list[re.Match[str]]:
    return [found for found in re.finditer(rf"{_QUOTED.pattern}|\[(?P<name>\w+)\]", stored) if found["name"]]


def columns_in(stored: str) -> list[str]:
    return list(dict.fromkeys(found["name"] for found in _mentions(stored)))


def as_shown(stored: str, subject: Subject, lang: Lang) -> str:
    """A stored formula with today's labels, wherever they read back as the same columns."""
    text = stored
    for found in reversed(_mentions(stored)):
        if found["name"] in subject.by_name:
            labelled = text[: found.start()] + subject.label(lang, found["name"]) + text[found.end() :]
            text = labelled if _reads_as(labelled, stored, subject) else text
    return text


def _reads_as(text: str, stored: str, subject: Subject) -> bool:
    try:
        return as_stored(text, subject) == stored
    except BadFormula:
        return False
