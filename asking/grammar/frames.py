"""A frame holds what one clause asks, slot by slot. It is kept between turns, and a follow-up edits its slots."""

from typing import Any

from pydantic import BaseModel

from asking.cues import Cue
from domains.catalog import SUBJECTS, Agg, Entity, Kind, Role, Subject
from domains.query import Filter, Measure, Period
from domains.units import find_unit
from mcp_router.plans import Route


class Unclear(Exception):
    """The question cannot be answered as it stands. `key` names the reply; `choices` could replace `span`."""

    def __init__(self, key: str, span: tuple[int, int] | None = None, choices: tuple[str, ...] = (), **values: Any):
        self.key, self.span, self.choices, self.values = key, span, choices, values


class Rank(BaseModel):
    descending: bool
    limit: int | None = 1  # None ranks them all
    by: str = ""  # a measure, "count" or a date field, where the words themselves say
    of_rows: bool = False  # single records rather than groups
    prefers_count: bool = False
    seeks_the_best: bool | None = None  # where it was asked by "best" or "worst", whose end depends on the measure


class Frame(BaseModel):
    subject: str
    filters: list[Filter] = []
    thresholds: list[Filter] = []  # on groups, such as days or wells; an empty field means the main measure
    periods: list[Period] = []
    wells: list[str] = []  # those named, even where the subject knows them as locations or tags
    pooled: list[str] = []  # fields whose several values stand for one thing
    measures: list[str] = []
    aggs: list[Agg] = []
    paired: dict[str, Agg] = {}  # where each measure has its own
    units: list[str] = []
    group_by: list[str] = []
    which: list[str] = []  # the dimensions or bucket whose members are the answer
    count_of: str = ""
    shown: list[str] = []
    ranks: list[Rank] = []
    pick: Rank | None = None  # the latest or the first
    share: list[Filter] = []
    ratio: Measure | None = None  # stands in for the measure that is its numerator
    base: float | None = None  # of an injury rate
    days: int | None = None  # how many an analysis takes, as IP90 does 90
    analysis: str = ""  # the tool that answers it, where an example names one
    cues: set[Cue] = set()
    chosen: Route | None = None  # the route that it stands for, where that was chosen by hand

    @property
    def about(self) -> Subject:
        return SUBJECTS[self.subject]

    @property
    def names(self) -> list[Filter]:
        """The filters that select wells, vendors, locations, tags or single records."""
        return [f for f in self.filters if f.op == "in" and self.about.by_name[f.field].kind in (Kind.NAME, Kind.ID)]

    @property
    def filled(self) -> set[str]:
        """The slots that hold something."""
        return {slot for slot, value in self if value} - {"subject", "cues", "chosen"}

    def has(self, *cues: Cue) -> bool:
        return not self.cues.isdisjoint(cues)

    def named(self, field: str | Entity | Role, op: str = "in") -> list[str]:
        """The values that a field is filtered on. It is given by its name, its entity or its role."""
        name = self.about.name_of(field) if isinstance(field, Entity | Role) else field
        return [str(v) for f in self.filters if f.field == name and f.op == op for v in f.values]

    def asks_for(self, *entities: Entity) -> bool:
        """Whether the answer is to name or count such things, as it is to "which well" and "the wells that"."""
        return any(self.about.entity_of(name) in entities for name in (*self.which, *self.shown, self.count_of))

    def but(self, **changes: Any) -> "Frame":
        return self.model_copy(update=changes, deep=True)


def is_a_rate_unit(spelling: str) -> bool:
    unit = find_unit(spelling)
    return bool(unit and unit.is_rate)
