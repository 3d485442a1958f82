"""The tools. One declaration gives a tool its schema, permission, REST route and MCP listing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Model
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from core.access import Person, can
from core.caller import Caller
from core.limits import limits_of
from core.phrases import listed
from core.refusals import Forbidden
from core.validation import validated
from domains.analyses.indicators import IndicatorParams, cut
from domains.catalog import SUBJECTS, Subject, subject_of
from domains.limits import coverage_note
from domains.phrases import say
from domains.query import Table
from domains.sources.noting import differences_in, note_differences, watching_rows
from mcp_router.freshness import qualified
from mcp_router.notes import with_notes


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    params: type[BaseModel]
    run: Callable[[Any, Caller], Any]
    output: Any  # the type that `run` returns, for the output schema
    reads: tuple[type[Model], ...] = ()  # the caller must be allowed to view each
    read_only: bool = True
    plannable: bool = True  # it returns a Table, which chat can phrase, and so a model may plan with it
    describe: Callable[[Person], str] | None = None  # where its description names columns, which may be hidden

    def is_open_to(self, user: Person) -> bool:
        return user.is_active and all(can(user, "view", model) for model in self.reads)

    def validate(self, arguments: Mapping[str, Any]) -> BaseModel:
        return validated(self.params, arguments)

    def call(self, arguments: Mapping[str, Any], caller: Caller) -> Any:
        """Return the result as JSON values, or raise a Refusal."""
        if not self.is_open_to(caller.user):
            raise Forbidden(self._why_closed(caller))
        with watching_rows() as selected:
            result = self.run(params := self.validate(arguments), caller)
        if isinstance(params, IndicatorParams):
            cut(result, caller)
        if isinstance(result, Table):
            note_differences(result, caller)
        notes = [*self._coverage(result, caller), *differences_in(selected, caller)]
        return qualified(with_notes(to_jsonable_python(result), notes), self.name, self.reads, params, caller)

    def _coverage(self, result: Any, caller: Caller) -> list[str]:
        if not limits_of(caller.user):
            return []
        drawn_on = result.summary.get("subjects", ()) if isinstance(result, Table) else ()
        note = coverage_note(caller.user, [*self.reads, *(SUBJECTS[name].model for name in drawn_on)], caller.lang)
        return [note] if note else []

    def described_to(self, user: Person) -> "Tool":
        return replace(self, description=self.describe(user)) if self.describe and limits_of(user) else self

    def _why_closed(self, caller: Caller) -> str:
        """It names the records, which people know, and not the tool."""
        closed = [model for model in self.reads if not can(caller.user, "view", model)]
        labels = [s.label(caller.lang) if (s := subject_of(m)) else str(m._meta.verbose_name_plural) for m in closed]
        return say(caller.lang, "forbidden", subject=listed(labels or [self.name], caller.lang))


_tools: dict[str, Tool] = {}
_subject_tools: list[Callable[[Subject], Tool]] = []


def register(tool: Tool) -> Tool:
    _tools[tool.name] = tool
    return tool


def for_each_subject(make: Callable[[Subject], Tool]) -> Callable[[Subject], Tool]:
    """Give every subject a tool, whenever it is declared."""
    _subject_tools.append(make)
    return make


def tools() -> dict[str, Tool]:
    return {tool.name: tool for make in _subject_tools for tool in map(make, SUBJECTS.values())} | _tools


def tools_for(user: Person) -> dict[str, Tool]:
    return {name: tool.described_to(user) for name, tool in tools().items() if tool.is_open_to(user)}
