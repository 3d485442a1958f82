"""The "by more than 5 bbl" of a comparison."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field as Parameter

from domains.query.spec import Strict
from domains.units import find_unit

_NOISE = 1e-9


class Margin(Strict):
    value: float = Parameter(ge=0, allow_inf_nan=False)
    unit: str = Parameter(
        "", max_length=20, description="A unit, a currency, or % of the larger figure. By default each figure's own."
    )

    def size_of(self, row: Mapping[str, Any]) -> float | None:
        """A comparison's difference in this unit, or None if it cannot be told in it."""
        if row["difference"] is None:
            return None
        size: float = abs(row["difference"])
        if self.unit.casefold() in ("", row["unit"].casefold()):
            return size
        if self.unit == "%":
            return size and 100 * size / max(abs(row["one"]), abs(row["other"]))
        given, shown = find_unit(self.unit), find_unit(row["unit"])
        if given and shown and given.is_rate == shown.is_rate and set(given.quantities) & set(shown.quantities):
            return size * shown.factor / given.factor
        return None

    def is_passed_by(self, row: Mapping[str, Any]) -> bool:
        return (self.size_of(row) or 0) > self.value * (1 + _NOISE)
