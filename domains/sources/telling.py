"""What the notes on answers and the comparison of two sources share."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core import formats
from core.formats import Lang
from core.phrases import Phrases
from domains.query import Table
from domains.query.showing import rounded

say = Phrases(Path(__file__).with_name("phrases.toml"))


def difference(ours: float, theirs: float) -> float:
    """Each figure has twelve digits, so their difference has fewer. Money keeps its cents."""
    return rounded(round(theirs - ours, max(2, 11 - len(str(int(max(abs(ours), abs(theirs))))))))


def apart(difference: float, unit: str, lang: Lang) -> str:
    size = formats.amount(abs(difference), say(lang, "points") if unit == "%" else unit, lang)
    return say(lang, "more" if difference > 0 else "less", figure=size)


@dataclass(frozen=True)
class Pair:
    """One figure of a result, as two sources have it."""

    group: dict[str, Any]
    column: str
    label: str
    unit: str
    ours: float
    theirs: float

    @property
    def difference(self) -> float:
        return difference(self.ours, self.theirs)

    @property
    def names(self) -> list[str]:
        """Its plan or tag, where a result is kept apart by those."""
        return [str(value) for value in self.group.values() if value and value != self.unit]


def paired(ours: Table, theirs: Table) -> Iterator[Pair]:
    """The figures of one query's two results, group by group."""
    keys = [column.name for column in ours.columns if column.type != "number"]
    others = {tuple(map(row.get, keys)): row for row in theirs.rows}
    units = {column.name: column.unit for column in theirs.columns}
    for row in ours.rows:
        other = others.get(tuple(map(row.get, keys)), {})
        for column in (column for column in ours.columns if column.type == "number"):
            figures = row.get(column.name), other.get(column.name)
            if figures[0] is not None and figures[1] is not None and units[column.name] == column.unit:
                unit = row.get(column.unit_from, column.unit)
                yield Pair({key: row[key] for key in keys}, column.name, column.label, unit, figures[0], figures[1])
