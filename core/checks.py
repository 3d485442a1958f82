"""System checks: each names a misconfiguration and its remedy."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, register


@register("sumur")
def check_planner(**_: Any) -> Iterator[CheckMessage]:
    if settings.PLANNER not in {"auto", "llm"}:
        yield Error(f"PLANNER is {settings.PLANNER!r}.", hint="Set it to auto or llm.", id="sumur.E001")
