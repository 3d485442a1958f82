"""The controls for one plan: its parts, the panel that one of them opens, and what a panel's form makes of the plan."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from asking.chosen import starting
from asking.chosen.answering import is_valid, missing_from
from asking.chosen.parameters import subjects_in
from asking.chosen.plans import Chosen
from chat.editing.changes import changed
from chat.editing.forms import PartForm, offered_tools
from chat.editing.parts import Part, additions, parts_of
from chat.editing.places import TOOL, Step
from core.access import can
from core.caller import Caller
from core.refusals import Refusal
from mcp_router.plans import Route
from mcp_router.registry import tools

ADD = "add"


@dataclass
class Panel:
    """A part with its form, or the menu of what can be added."""

    key: str
    part: Part | None = None
    form: PartForm | None = None
    menu: dict[str, list[Part]] = field(default_factory=dict)
    error: str = ""
    result: Chosen | None = None  # once its form was sent and made a plan


def can_edit(routes: list[Route], caller: Caller) -> bool:
    """A saved plan may name a column that is gone, or a tool that is closed."""
    offered = {tool.name for tool in offered_tools(caller)}
    return (
        bool(routes)
        and all(route.tool in offered and (missing_from(route) or is_valid(route)) for route in routes)
        and all(can(caller.user, "view", subject.model) for subject in subjects_in(routes))
    )


@dataclass(frozen=True)
class Editor:
    chosen: Chosen
    caller: Caller
    url: str  # to which a part's key is added
    question: str = ""  # where the plan is only a guess, what it is to be read from

    @cached_property
    def steps(self) -> list[Step]:
        return [Step(self.chosen, number, self.caller) for number in range(len(self.chosen.routes))]

    @cached_property
    def rows(self) -> list[tuple[list[Part], str]]:
        """Each route's parts, with the key of its menu if anything can be added to it."""
        return [(parts_of(step), f"{step.number}.{ADD}" * bool(step.declared)) for step in self.steps]

    @property
    def unfinished(self) -> str:
        """The key of a part without which the plan cannot run."""
        return next((f"{step.number}.{name}" for step in self.steps for name in missing_from(step.route)), "")

    def panel(self, key: str, data: Any = None) -> Panel:
        """`data` is what its form sent."""
        for step in self.steps:
            menu = additions(step)
            if key == f"{step.number}.{ADD}":
                return Panel(key, menu=menu)
            for part in (*parts_of(step), *(part for parts in menu.values() for part in parts)):
                if part.place.key == key:
                    return self._opened(part, data)
        raise Refusal(_("This answer has no such part."))

    def _opened(self, part: Part, data: Any) -> Panel:
        panel = Panel(part.place.key, part, part.form(part.place, data) if part.form else None)
        try:
            if data and "remove" in data and part.is_removable:
                panel.result = changed(part.place, part.place.holding(None), {})
            elif data and "search" not in data and panel.form and panel.form.is_valid():
                panel.result = self._applied(panel.form)
        except forms.ValidationError as error:
            panel.error = " ".join(error.messages)
        except Refusal as refusal:
            panel.error = _("That does not go with the other parts: %(why)s") % {"why": refusal}
        return panel

    def _applied(self, form: PartForm) -> Chosen:
        if form.place.name == TOOL:
            return self._about(form.step, form.cleaned_data["tool"])
        if form.is_as_it_was:
            return self.chosen
        chosen = changed(form.place, form.params(), form.worded)
        for route in (route for route in chosen.routes if not missing_from(route)):
            tools()[route.tool or ""].validate(route.params)
        return chosen

    def _about(self, step: Step, tool: str) -> Chosen:
        if self.question:
            route = starting.from_question(self.question, tool, self.caller)
            return Chosen.asked_with([route], [self.question], self.caller)
        if tool == step.tool:
            return self.chosen
        route = starting.from_route(step.route, tool, self.caller)
        others = [each.route for each in self.steps if each is step or (each.query and step.query)]
        return self.chosen.with_routes([route if other is step.route else other for other in others])
