"""Places where any app may add a box to a page: the admin's home page, a well's page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string

Context = dict[str, Any]
Source = Callable[..., Context | list[Context | None] | None]


@dataclass(frozen=True)
class _Panel:
    position: int
    template: str
    source: Source


class Panels:
    def __init__(self) -> None:
        self._panels: list[_Panel] = []

    def register(self, template: str, position: int = 50) -> Callable[[Source], Source]:
        """Show this template with each context that the function returns, unless that is None."""

        def add(source: Source) -> Source:
            self._panels.append(_Panel(position, template, source))
            return source

        return add

    def render(self, request: HttpRequest, *about: Any) -> list[str]:
        return [
            render_to_string(panel.template, context, request)
            for panel in sorted(self._panels, key=lambda panel: panel.position)
            for context in _each(panel.source(request, *about))
            if context is not None
        ]


def _each(given: Any) -> list[Context | None]:
    return given if isinstance(given, list) else [given]


HOME_PANELS = Panels()  # its functions take the request
WELL_PANELS = Panels()  # its functions take the request and the well


def home(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    return {**context, "panels": HOME_PANELS.render(request)}
