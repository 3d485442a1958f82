"""The language layer knows a field by what is declared of it. So renaming every field changes no answer."""

import json
import random
from dataclasses import replace

import pytest

from asking import examples
from domains.catalog import SUBJECTS
from mcp_router.tools.queries import PREFIX
from tests.asking.talking import converse
from tests.asking.test_demo_questions import LINES, demo  # noqa: F401

pytestmark = pytest.mark.any_database

SAMPLE = 80
NAMES_A_FIELD = ("implies", "once_done", "dated", "of")  # in a words file


class Renamed:
    """A rule still reads its row by the old names."""

    def __init__(self, row, new):
        self.row, self.new, self.today = row, new, row.today

    def __getitem__(self, name):
        return self.row[self.new[name]]

    def __getattr__(self, method):
        return lambda name, *more: getattr(self.row, method)(self.new[name], *more)


def with_fields_renamed(subject):
    old_names = [*subject.by_name, *subject.ratio_by_name]
    new = {name: f"{subject.name[:2]}{n}" for n, name in enumerate(old_names)} | {"": "", "count": "count"}

    def field(old):
        compute = old.compute and (lambda row: old.compute(Renamed(row, new)))
        needs = tuple("|".join(new[name] for name in need.split("|")) for need in old.needs)
        return replace(old, name=new[old.name], compute=compute, needs=needs)

    def renamed(declared, *parts):
        return {part: new[getattr(declared, part)] for part in parts}

    copy = replace(
        subject,
        fields=tuple(map(field, subject.fields)),
        ratios=tuple(
            replace(r, **renamed(r, "name", "over", "under", "where", "given", "within")) for r in subject.ratios
        ),
        **renamed(subject, "time", "trusted", "exceptions", "mention"),
        **{part: tuple(map(new.get, getattr(subject, part))) for part in ("key", "required", "summary", "never_mixed")},
    )
    entries = {
        new[name]: entry | {key: new[entry[key]] for key in NAMES_A_FIELD if key in entry}
        for name, entry in subject.words["fields"].items()
    }
    vars(copy)["words"] = {**subject.words, "fields": entries}
    return copy


def is_a_query(reply):
    tools = [route.get("tool") or "" for route in reply["plan"]["routes"]] if reply["plan"] else []
    return bool(tools) and all(tool.startswith(PREFIX) for tool in tools)


@pytest.mark.usefixtures("demo")
def test_subjects_with_every_field_renamed_give_the_same_answers(administrator, monkeypatch):
    """Examples and analyses are written for the shipped subjects, and are left out."""
    monkeypatch.setattr(examples, "propose", lambda *_: [])
    conversations = [tuple(json.loads(line)["turns"]) for line in random.Random(7).sample(LINES, SAMPLE)]
    replies = {turns: converse(administrator, *turns) for turns in conversations}
    before = {turns: reply["answer"] for turns, reply in replies.items() if is_a_query(reply)}
    assert len(before) > SAMPLE / 2

    for subject in list(SUBJECTS.values()):
        monkeypatch.setitem(SUBJECTS._all, subject.name, with_fields_renamed(subject))
    for turns, answer in before.items():
        assert converse(administrator, *turns)["answer"] == answer, turns
