"""Whether a reply gives what a case of `demo_questions.jsonl` expects.

`outcome` lists the right outcomes. `numbers` and `text` must stand in the answer's opening, and `data` in its sources.
Any of their items may be a list of alternatives.
"""

import json
import re
from decimal import Decimal

OPENING = 600  # characters: an answer that buries its result has not given it
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Mei|Jun|Jul|Aug|Agu|Sep|Oct|Okt|Nov|Dec|Des)[a-z]*"
_DATES_AND_CODES = re.compile(rf"(?:\b\d\d?–)?(?:\b\d\d? )?{_MONTH}\b(?: \d{{4}}\b)?|\d\d:\d\d|\b(?!Rp)[A-Z][\w-]*\d")


def figures_in(reply):
    """The figures that an answer prints, read by its language's separators."""
    separators = str.maketrans({".": "", ",": "."} if reply["lang"] == "id" else {",": ""})
    prose = _DATES_AND_CODES.sub(" ", reply["answer"][:OPENING])
    return [Decimal(digits.translate(separators)) for digits in re.findall(r"\d+(?:[.,]\d+)*", prose)]


def _rounds_to(value, figure):
    if isinstance(value, int):
        return figure == abs(value)
    last_digit = 10.0 ** figure.as_tuple().exponent
    slack = min(last_digit / 2 + abs(value) / 50_000, abs(value) / 200)  # conversion factors differ in the sixth digit
    return abs(float(figure) - abs(value)) <= slack


def _mentions(text, wanted):
    pattern = r"[\s_-]*".join(re.escape(letter) for letter in wanted if letter not in " _-")
    if wanted[-1].isdigit():
        pattern += r"(?!\d)"
    return bool(re.search(rf"(?<![^\W_]){pattern}", text, re.IGNORECASE))


def lacking(expect, reply):
    """The expected items that the reply does not give."""
    figures, sources = figures_in(reply), json.dumps([s.get("data") for s in reply["sources"]], ensure_ascii=False)
    gives = {
        "numbers": lambda value: any(_rounds_to(value, figure) for figure in figures),
        "text": lambda wanted: _mentions(reply["answer"][:OPENING], wanted),
        "data": lambda wanted: _mentions(sources, wanted),
    }
    return [
        item
        for key, is_given in gives.items()
        for item in expect.get(key, ())
        if not any(map(is_given, item if isinstance(item, list) else [item]))
    ]


def verdict(expect, reply):
    if reply["outcome"] not in expect.get("outcome", ["answered"]):
        return "abstained" if reply["outcome"] in ("clarify", "declined") else "wrong"
    return "wrong" if reply["outcome"] == "answered" and lacking(expect, reply) else "right"
