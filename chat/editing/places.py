"""Where in a plan a part stands."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from asking.chosen.parameters import Json, subjects_read
from asking.chosen.plans import Chosen
from core.caller import Caller
from domains.catalog import SUBJECTS, Field, Subject
from domains.query import Query
from mcp_router.plans import Route
from mcp_router.registry import tools
from mcp_router.tools.queries import query_in

TOOL = "tool"  # stands among the parameters for the subject or the indicator itself
RANKING = ("order", "limit", "limit_per", "with_ties")  # one part, under the first name


@dataclass(frozen=True)
class Step:
    """One route of a plan, as one caller sees it."""

    chosen: Chosen
    number: int
    caller: Caller

    @property
    def route(self) -> Route:
        return self.chosen.routes[self.number]

    @property
    def params(self) -> Json:
        return self.route.params

    @property
    def tool(self) -> str:
        return self.route.tool or ""

    @cached_property
    def query(self) -> Query | None:
        return query_in(self.route)

    @cached_property
    def subject(self) -> Subject:
        return SUBJECTS.get(self.params.get("subject", "")) or subjects_read(self.tool)[0]

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """None for an analysis that reads whichever subjects are open to its caller."""
        return self.subject.fields if self.params.get("subject") in SUBJECTS or subjects_read(self.tool) else ()

    @cached_property
    def declared(self) -> dict[str, Any]:
        return tools()[self.tool].params.model_fields

    def label(self, name: str) -> str:
        return self.subject.label(self.caller.lang, name)


@dataclass(frozen=True)
class Place:
    """A parameter, or with `index` one item of a list. An index past its end stands for a new item."""

    step: Step
    name: str
    index: int | None = None
    field: str = ""  # of a condition that is still to be added

    @property
    def key(self) -> str:
        index = "" if self.index is None else str(self.index)
        return ".".join(filter(None, (str(self.step.number), self.name, index, self.field)))

    @property
    def held(self) -> Any:
        value = self.step.params.get(self.name)
        return value if self.index is None else next(iter((value or [])[self.index :]), None)

    def holding(self, value: Any) -> Json:
        """The route's parameters with this value here. None takes the part out."""
        params = dict(self.step.params)
        if self.index is not None:
            items = params.get(self.name, [])
            value = [*items[: self.index], *([] if value is None else [value]), *items[self.index + 1 :]] or None
        for name in RANKING if self.name == RANKING[0] else (self.name,):
            params.pop(name, None)
        return params if value is None else params | {self.name: value}
