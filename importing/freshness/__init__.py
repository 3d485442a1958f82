"""Which feeds are not keeping the data current, and what a reader is told of that."""

from importing.freshness.caveats import caveats, caveats_for_all
from importing.freshness.states import State, state_of

__all__ = ["State", "caveats", "caveats_for_all", "state_of"]
