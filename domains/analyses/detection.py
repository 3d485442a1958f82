"""Finding spikes, level shifts, gaps, frozen values and the end of one series. Times are seconds, in order."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Series = NDArray[np.float64]
AnomalyKind = Literal["spike", "shift", "gap", "frozen", "drift", "stopped"]

GAP_STEPS = 5  # a gap is this many usual steps with no reading
STOPPED_SECONDS = 3600  # tags are often loaded some minutes apart
FROZEN_READINGS = 30
FROZEN_SECONDS = 1800  # fast historians repeat a value for minutes
FROZEN_TIMES_USUAL = 10  # against how long the tag usually holds a value
SPIKE_WINDOW = 11
SPIKE_SIGMAS = 8
SPIKE_FRACTION = 0.05
SHIFT_BLOCKS = (8, 32, 128, 512)
SHIFT_TIMES_USUAL = 12  # against the series' own usual movement over the same distance
SHIFT_FRACTION = 0.05
MAD_TO_SIGMA = 1.4826


@dataclass(frozen=True)
class Anomaly:
    kind: AnomalyKind
    start: float
    end: float  # exclusive
    value: float | None = None
    usual: float | None = None

    def shares_with(self, other: "Anomaly") -> float:
        """The seconds that both cover."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


def usual_step(times: Series) -> float:
    steps = np.diff(times)
    return max(float(np.median(steps)), 1.0) if len(steps) else 1.0


def stays_within(low: float, high: float, fraction: float) -> bool:
    """Whether values from `low` to `high` all differ by less than this fraction of any one of them."""
    return high - low < fraction * min(abs(low), abs(high))


def gaps(times: Series) -> list[Anomaly]:
    step = usual_step(times)
    return [Anomaly("gap", times[i] + step, times[i + 1]) for i in np.flatnonzero(np.diff(times) > GAP_STEPS * step)]


def stopped(last_times: Series, others_until: float) -> list[Anomaly]:
    """A tag that has sent nothing since its last readings, though other tags have. Where all end, the data does."""
    if len(last_times) < 2:
        return []
    step, silence = usual_step(last_times), others_until - last_times[-1]
    # A historian that stores only changes is often silent for long.
    is_long = silence > max(GAP_STEPS * step, STOPPED_SECONDS, 2 * np.quantile(np.diff(last_times), 0.95))
    return [Anomaly("stopped", last_times[-1] + step, others_until)] if is_long else []


def frozen(times: Series, values: Series) -> list[Anomaly]:
    changes = np.flatnonzero(np.diff(values) != 0) + 1
    starts, ends = np.append(0, changes), np.append(changes, len(values))
    lengths = ends - starts
    if lengths.max() < FROZEN_READINGS:
        return []
    step = usual_step(times)
    long = (lengths >= FROZEN_READINGS) & (times[ends - 1] - times[starts] + step >= FROZEN_SECONDS)
    if len(others := lengths[~long]):
        # A historian that stores only changes holds every value for a while; some holds are bound to be long.
        long &= lengths >= FROZEN_TIMES_USUAL * np.quantile(np.repeat(others, others), 0.75)
    return [
        Anomaly("frozen", times[a], times[b - 1] + step, values[a])
        for a, b in zip(starts[long], ends[long], strict=True)
    ]


def spikes(times: Series, values: Series) -> list[Anomaly]:
    if len(values) <= SPIKE_WINDOW or stays_within(values.min(), values.max(), SPIKE_FRACTION):
        return []
    local = np.median(sliding_window_view(np.pad(values, SPIKE_WINDOW // 2, "reflect"), SPIKE_WINDOW), axis=1)
    # Readings a window apart, since neighbours that a historian has interpolated hide the noise.
    noise = MAD_TO_SIGMA * np.median(np.abs(values[SPIKE_WINDOW:] - values[:-SPIKE_WINDOW])) / np.sqrt(2)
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
    if stays_within(values.min(), values.max(), SHIFT_FRACTION):
        return []
    edges = [0, *_change_points(values), len(values)]
    step, usual, typical = usual_step(times), _level(values[: edges[1]]), _level(values)
    if edges[1] < len(values) / 10 and _differ(usual, typical):
        usual = typical  # the series opens inside the anomaly
    found: list[Anomaly] = []
    under_way, drift = None, 0.0  # the level of the shift in progress, and its movement while there
    for start, end in pairwise(edges):
        level = _level(values[start:end])
        if not _differ(usual, level) or (under_way is not None and _has_recovered(usual, under_way, level)):
            usual, under_way = level, None
            continue
        # A slide through several levels is one shift, to where it settles.
        goes_on = under_way is not None and _slides_on(under_way - usual, drift, level - under_way)
        began = found.pop().start if goes_on else times[start]
        found.append(Anomaly("shift", began, times[end - 1] + step, level, usual))
        half = max((end - start) // 2, 1)
        under_way, drift = level, _level(values[end - half : end]) - _level(values[start : start + half])
    return found


def _level(values: Series) -> float:
    return float(np.median(values))


def _differ(a: float, b: float, fraction: float = SHIFT_FRACTION) -> bool:
    return abs(a - b) > fraction * max(abs(a), abs(b))


def _slides_on(so_far: float, drift: float, further: float) -> bool:
    """Whether a further move carries on a shift that had not come to rest."""
    return so_far * further > 0 and drift / further > 0.05


def _has_recovered(usual: float, shifted: float, level: float) -> bool:
    """A well seldom comes back at just the level that it left."""
    return abs(level - usual) < abs(shifted - usual) / 2 and not _differ(usual, level, 2 * SHIFT_FRACTION)


def _change_points(values: Series) -> list[int]:
    """Sharp steps show between short blocks and slow ones between long blocks; the sharpest view of each wins."""
    points: list[int] = []
    typical = _level(np.abs(values))
    # A reading that flickers between two neighbouring values has not moved.
    jumps = np.abs(np.diff(values))
    flicker = _level(jumps[jumps > 0]) if np.count_nonzero(jumps) > len(values) / 10 else 0
    for size in (size for size in SHIFT_BLOCKS if len(values) >= 5 * size):
        blocks = np.median(values[: len(values) // size * size].reshape(-1, size), axis=1)
        before, after = blocks[:-2], blocks[2:]
        moves = np.abs(after - before)
        level = np.maximum(np.maximum(np.abs(before), np.abs(after)), typical)
        # The lower quartile, since a fault may fill half of a short series.
        ordinary = max(SHIFT_TIMES_USUAL * float(np.quantile(moves, 0.25)), 2 * flicker)
        big = moves > np.maximum(ordinary, SHIFT_FRACTION * level)
        # The shortest blocks take only a point inside them as theirs, so that a brief dip keeps both its ends.
        margin = size // 2 if size > SHIFT_BLOCKS[0] else -1
        for block in sorted(np.flatnonzero(big), key=lambda i: -moves[i]):
            start, end = block * size, (block + 3) * size
            if not any(start - margin <= point <= end + margin for point in points):
                points.append(int(start) + _crossing(values[start:end], before[block], after[block]))
    return sorted({point for point in points if point < len(values)})


def _crossing(window: Series, before: float, after: float) -> int:
    """The first reading on the far side of halfway between two levels, allowing for noise."""
    past_halfway = np.sign(after - before) * (window - (before + after) / 2)
    return int(np.argmin(np.cumsum(past_halfway))) + 1
