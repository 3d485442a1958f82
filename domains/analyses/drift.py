"""Finding a slow drift in a tag's hourly means: a move that is far beyond the noise, and made of many small steps."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from domains.analyses.detection import MAD_TO_SIGMA, Anomaly, Series, stays_within

HOUR = 3600
SCALES = ((24, 7), (6, 8))  # the hours in a block, and the fewest blocks in a drift
# A series of under four days is also seen hour by hour. Even then a drift outlasts the rise of a daily cycle.
SHORT_HOURS, FINEST = 96, (1, 18)
SMOOTHING = 7  # blocks, so that a trip of a few blocks does not end a drift
FRACTION = 0.08
FRACTION_A_DAY = 0.002  # a well's natural decline is slower
SIGMAS = 10
TURN_SIGMAS, TURN_FRACTION = 3, 0.02  # a move back that ends a drift
JUMP_TIMES_USUAL = 8  # against the steps around it
LARGEST_STEP, SMALLEST_THIRD = 0.3, 0.05  # of the whole move
LARGER = 2  # how much further a drift within another must move, to be one of its own


def may_drift(lowest: float, highest: float) -> bool:
    """From a tag's extremes, which are known without reading its hours."""
    return not stays_within(lowest, highest, FRACTION)


def drifts(hours: Series, means: Series) -> list[Anomaly]:
    found: list[Anomaly] = []
    for size, fewest in (*SCALES, FINEST) if len(hours) < SHORT_HOURS else SCALES:
        numbers, firsts = np.unique(hours // (size * HOUR), return_index=True)
        if len(numbers) >= max(fewest, SMOOTHING):
            blocks = _medians(means, firsts)
            starts, ends = hours[firsts], hours[np.r_[firsts[1:], len(hours)] - 1] + HOUR
            seen = (Anomaly("drift", starts[a], ends[b], to, since) for a, b, since, to in _slopes(blocks, fewest))
            found += [new for new in seen if _is_fast_enough(new) and not any(_is_part_of(new, old) for old in found)]
    return found


def _medians(values: Series, firsts: NDArray[np.intp]) -> Series:
    """Of each block, given where each starts. One sort does for them all."""
    sizes = np.diff(np.r_[firsts, len(values)])
    in_order = values[np.lexsort((values, np.repeat(firsts, sizes)))]
    return (in_order[firsts + (sizes - 1) // 2] + in_order[firsts + sizes // 2]) / 2


def _slopes(blocks: Series, fewest: int) -> Iterator[tuple[int, int, float, float]]:
    """The first and last block of each gradual move, and the levels there."""
    smooth = np.median(sliding_window_view(np.pad(blocks, SMOOTHING // 2, "edge"), SMOOTHING), axis=1)
    # Second differences do not see a slope.
    noise = MAD_TO_SIGMA * float(np.median(np.abs(np.diff(blocks, 2)))) / np.sqrt(6)
    typical = float(np.median(np.abs(smooth)))
    turn = max(TURN_SIGMAS * noise, TURN_FRACTION * typical)
    for start, end in pairwise([0, *_jumps(smooth, turn), len(smooth)]):
        for a, b in _legs(smooth[start:end], turn):
            first, last = (start + a + edge for edge in _without_flat_ends(smooth[start + a : start + b + 1], noise))
            move, level = abs(smooth[last] - smooth[first]), max(abs(smooth[first]), typical)
            is_large = last - first + 1 >= fewest and move > max(FRACTION * level, SIGMAS * noise)
            if is_large and _is_gradual(smooth[first : last + 1]):
                yield first, last, float(smooth[first]), float(smooth[last])


def _jumps(levels: Series, least: float) -> list[int]:
    """The blocks that begin a new level."""
    steps = np.abs(np.diff(levels))
    around = np.median(sliding_window_view(np.pad(steps, SMOOTHING, "reflect"), 2 * SMOOTHING + 1), axis=1)
    return [int(at) + 1 for at in np.flatnonzero(steps > np.maximum(2 * least, JUMP_TIMES_USUAL * around))]


def _legs(levels: Series, turn: float) -> Iterator[tuple[int, int]]:
    """Each rise from a low to a high, and each fall, that no move back of more than `turn` interrupts."""
    for signed in (levels, -levels):
        low = high = 0
        for at, value in enumerate(signed):
            if value < signed[high] - turn or value <= signed[low]:
                yield from [(low, high)] if signed[high] - signed[low] > turn else ()
                low = high = at
            elif value > signed[high]:
                high = at
        yield from [(low, high)] if signed[high] - signed[low] > turn else ()


def _without_flat_ends(levels: Series, noise: float) -> tuple[int, int]:
    near = max(noise, abs(levels[-1] - levels[0]) / 50)
    first = int(np.flatnonzero(np.abs(levels - levels[0]) <= near)[-1])
    return first, max(first, int(np.flatnonzero(np.abs(levels - levels[-1]) <= near)[0]))


def _is_gradual(levels: Series) -> bool:
    shares = np.diff(levels) / (levels[-1] - levels[0])
    thirds = [part.sum() for part in np.array_split(shares, 3)]
    return bool(shares.max() < LARGEST_STEP and min(thirds) > SMALLEST_THIRD)


def _move(drift: Anomaly) -> float:
    return (drift.value or 0) - (drift.usual or 0)


def _is_fast_enough(drift: Anomaly) -> bool:
    days = (drift.end - drift.start) / (24 * HOUR)
    return abs(_move(drift)) / days >= FRACTION_A_DAY * abs(drift.usual or 0)


def _is_part_of(new: Anomaly, old: Anomaly) -> bool:
    return new.shares_with(old) > 0 and 0 < _move(new) / _move(old) < LARGER
