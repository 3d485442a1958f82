"""What an alert says, in its question's language."""

from itertools import groupby
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils.text import Truncator, capfirst
from pydantic import BaseModel

from chat.alerts.models import Alert
from chat.alerts.observing import Figure, Match, Observation
from chat.alerts.phrases import say
from chat.pages.grids import Cell, Heading, grid_of
from chat.threads import heading_of
from core import formats
from core.formats import Lang

ROWS_TOLD = 20
CELL_LENGTH = 300
TITLE_LENGTH = 150


class Message(BaseModel):
    title: str
    text: str
    question: str = ""
    rows: list[dict[str, Any]] = []  # the first of those that it tells of
    units: dict[str, str] = {}  # of their columns
    row_count: int = 0
    documents: list[str] = []
    url: str = ""


def condition_of(alert: Alert, lang: Lang) -> str:
    return say(lang, f"when_{alert.condition}", **_terms(alert, lang))


def of_change(alert: Alert, found: Observation, new: list[Match], lang: Lang) -> Message:
    what = say(lang, alert.condition, **_terms(alert, lang)) if alert.figure else say(lang, "new_rows", n=len(new))
    told = new[:ROWS_TOLD]
    lines = [f"- {line}" for line in _lines(told, lang)]
    lines += [say(lang, "more_rows", n=len(new) - len(told))] * (len(new) > len(told))
    message = _message(alert, what, ["\n".join(lines), say(lang, "whole_answer", answer=found.answer)], lang)
    message.rows = [{column.name: match.row.get(column.name) for column in match.table.columns} for match in told]
    message.units = {column.name: column.unit for match in told for column in match.table.columns if column.unit}
    message.row_count, message.documents = len(new), found.documents
    return message


def of_problem(alert: Alert, problem: str, lang: Lang) -> Message:
    return _message(alert, say(lang, "broken"), [problem, say(lang, "goes_on")], lang)


def _message(alert: Alert, what: str, paragraphs: list[str], lang: Lang) -> Message:
    question = " ".join(heading_of(alert.thread).split())
    url = f"{settings.SITE_URL}{reverse('chat:alerts')}#alert-{alert.pk}"
    what = capfirst(" ".join(what.split()))
    return Message(
        title=Truncator(f"{what}: {question}").chars(TITLE_LENGTH),
        text="\n\n".join([f"{question}\n{what}.", *paragraphs, say(lang, "manage", url=url)]),
        question=question,
        url=url,
    )


def _terms(alert: Alert, lang: Lang) -> dict[str, str]:
    if not alert.figure:
        return {}
    figure = Figure.model_validate(alert.figure)
    return {"figure": figure.label, "limit": formats.amount(alert.limit, figure.unit, lang)}


def _lines(matches: list[Match], lang: Lang) -> list[str]:
    lines = []
    for table, own in groupby(matches, lambda match: match.table):
        grid = grid_of(table.model_copy(update={"rows": [match.row for match in own]}), lang)
        lines += [
            "; ".join(_cell(heading, cell) for heading, cell in row if cell.rank is not None) for row in grid.rows
        ]
    return lines


def _cell(heading: Heading, cell: Cell) -> str:
    value = Truncator(" ".join([*cell.text.split(), cell.unit.replace("m3", "m³")]).strip()).chars(CELL_LENGTH)
    return f"{heading.column.label}: {value}" if heading.column.label else value
