"""What one turn leaves for the next."""

from typing import Any

from pydantic import BaseModel, ValidationError

from asking import site
from asking.grammar.followups import Focus, focus_of
from asking.grammar.frames import Frame
from core.formats import Lang
from core.models import User
from domains.catalog import SUBJECTS
from domains.query import Query, Table
from domains.sources.margins import Margin
from mcp_router.plans import Route
from mcp_router.tools.queries import query_in


class Pending(BaseModel):
    """A question that waits for one name: `before` + the name + `after`."""

    before: str
    after: str
    choices: list[str]


class OfSources(BaseModel):
    """The source whose figures were asked for, or those to be compared."""

    names: list[str] = []
    compares: bool = False
    more_than: Margin | None = None


class Memory(BaseModel):
    lang: Lang = "en"
    frames: list[Frame] = []
    routes: list[Route] = []  # the last plan
    asked_of_documents: str = ""  # the last question, where it went to them
    was_unanswered: bool = False  # the last question, by the records
    focus: Focus = Focus()
    pending: Pending | None = None
    of_sources: OfSources | None = None  # `frames` and `routes` are without them

    @classmethod
    def read(cls, stored: dict[str, Any]) -> "Memory":
        """A conversation outlives upgrades and columns; what no longer fits is forgotten, and the next stands alone."""
        try:
            memory = cls.model_validate(stored)
            for route in memory.routes:
                query_in(route)
        except ValidationError:
            return cls()
        return memory if all(frame.subject in SUBJECTS for frame in memory.frames) else cls()

    @property
    def names(self) -> list[str]:
        """Those that the last answer picked out, or else that its question was about."""
        if not self.frames:
            return []
        last = self.frames[-1]
        members = self.focus.members or {f.field: list(map(str, f.values)) for f in last.filters if f.op == "in"}
        return [name for field, names in members.items() if last.about.entity_of(field) for name in names]

    def open_to(self, user: User) -> "Memory":
        """Without the questions about what this user may not read, and the names that their answers picked out."""
        frames = [frame for frame in self.frames if site.may_read(user, frame.about)]
        return (
            self
            if frames == self.frames
            else self.model_copy(update={"frames": frames, "routes": [], "focus": Focus()})
        )

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True) | {"lang": self.lang}


def remember(stored: dict[str, Any], query: Query | None, table: Table) -> dict[str, Any]:
    """Add what the answer picked out, for a follow-up's "that well". An analysis says so in its summary's `picked`."""
    focus = focus_of(query, table) if query else Focus(members=table.summary.get("picked", {}))
    return Memory.read(stored).model_copy(update={"focus": focus}).stored() if stored else {}
