"""Finding spikes, level shifts, gaps and frozen values in one series. Times are seconds, in order."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Series = NDArray[np.float64]
AnomalyKind = Literal["spike", "shift", "gap", "frozen"]

GAP_STEPS = 5  # a gap is this many usual steps with no reading
FROZEN_READINGS = 30
FROZEN_SECONDS = 1800  # fast historians repeat a value for minutes
SPIKE_WINDOW = 11
SPIKE_SIGMAS = 8
SPIKE_FRACTION = 0.05
SHIFT_BLOCKS = (8, 32, 128, 512)
SHIFT_TIMES_USUAL = 6  # against the series' own usual movement over the same distance
SHIFT_FRACTION = 0.12
_MAD_TO_SIGMA = 1.4826


@dataclass(frozen=True)
class Anomaly:
    kind: AnomalyKind
    start: float
    end: float  # exclusive
    value: float | None = None
    usual: float | None = None


def usual_step(times: Series) -> float:
    return float(np.median(np.diff(times))) or 1.0 if len(times) > 1 else 1.0


def gaps(times: Series) -> list[Anomaly]:
    step = usual_step(times)
    return [Anomaly("gap", times[i] + step, times[i + 1]) for i in np.flatnonzero(np.diff(times) > GAP_STEPS * step)]


def frozen(times: Series, values: Series) -> list[Anomaly]:
    step = usual_step(times)
    starts = np.flatnonzero(np.r_[True, np.diff(values) != 0])
    ends = np.r_[starts[1:], len(values)]
    long = (ends - starts >= FROZEN_READINGS) & (times[ends - 1] - times[starts] + step >= FROZEN_SECONDS)
    return [
        Anomaly("frozen", times[a], times[b - 1] + step, values[a])
        for a, b in zip(starts[long], ends[long], strict=True)
    ]


def spikes(times: Series, values: Series) -> list[Anomaly]:
    if len(values) < SPIKE_WINDOW:
        return []
    local = np.median(sliding_window_view(np.pad(values, SPIKE_WINDOW // 2, "reflect"), SPIKE_WINDOW), axis=1)
    noise = _MAD_TO_SIGMA * np.median(np.abs(np.diff(values))) / np.sqrt(2)
    level = np.maximum(np.abs(local), np.median(np.abs(values)))
    away = np.abs(values - local)
    outliers = np.flatnonzero(away > np.maximum(SPIKE_SIGMAS * noise, SPIKE_FRACTION * level))
    step, found = usual_step(times), []
    for run in np.split(outliers, np.flatnonzero(np.diff(outliers) > 1) + 1) if len(outliers) else ():
        peak = run[np.argmax(away[run])]
        found.append(Anomaly("spike", times[run[0]], times[run[-1]] + step, values[peak], local[peak]))
    return found


def shifts(times: Series, values: Series) -> list[Anomaly]:
    """Each stretch that sits at another level than the one before it, until the series returns or moves on."""
    edges = [0, *_change_points(values), len(values)]
    levels = [float(np.median(values[a:b])) for a, b in pairwise(edges)]
    step, found = usual_step(times), []
    usual = levels[0]
    typical = float(np.median(values))
    if len(levels) > 1 and _differ(usual, typical) and edges[1] < len(values) / 10:
        usual = typical  # the series opens inside the anomaly
    for start, end, level in zip(edges, edges[1:], levels, strict=False):
        if _differ(usual, level):
            found.append(Anomaly("shift", times[start], times[end - 1] + step, level, usual))
        else:
            usual = level
    return found


def _differ(a: float, b: float) -> bool:
    return abs(a - b) > SHIFT_FRACTION * max(abs(a), abs(b))


def _change_points(values: Series) -> list[int]:
    """Sharp steps show between short blocks and slow ones between long blocks; the sharpest view of each wins."""
    points: list[int] = []
    for size in (size for size in SHIFT_BLOCKS if len(values) >= 5 * size):
        blocks = np.median(values[: len(values) // size * size].reshape(-1, size), axis=1)
        before, after = blocks[:-2], blocks[2:]
        moves = np.abs(after - before)
        level = np.maximum(np.maximum(np.abs(before), np.abs(after)), np.median(np.abs(values)))
        # The lower quartile, since a fault may fill half of a short series.
        big = moves > np.maximum(SHIFT_TIMES_USUAL * 2 * np.quantile(moves, 0.25), SHIFT_FRACTION * level)
        for block in sorted(np.flatnonzero(big), key=lambda i: -moves[i]):
            start, end = block * size, (block + 3) * size
            if not any(
                start - size // 2 <= point <= end + size // 2
                for point in points
                if size > SHIFT_BLOCKS[0] or start < point < end
            ):
                window = values[start:end]
                toward = np.sign(after[block] - before[block]) * (window - (before[block] + after[block]) / 2)
                points.append(int(start + np.argmin(np.cumsum(toward)) + 1))
    return sorted({point for point in points if point < len(values)})
