"""Finding the ruled tables of a page, and the cell in which each word stands."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rag.extraction.blocks import Box, Word

_TOUCH = 2.0  # points within which two rules meet
_LABEL_WORDS = 9
_MOST_RULES = 1500  # more than any table has: a chart or a drawing


@dataclass
class RuledCell:
    box: Box
    words: list[Word]


Table = list[list[RuledCell]]


def split_tables(words: list[Word], rules: list[Box]) -> tuple[list[Table], list[Word]]:
    """Return the tables, row by row, and the words that stand in none."""
    across = _merged([(rule.top + rule.bottom) / 2, rule.left, rule.right] for rule in rules if _is_across(rule))
    down = _merged([(rule.left + rule.right) / 2, rule.top, rule.bottom] for rule in rules if not _is_across(rule))
    if not words or not 1 < len(across) < _MOST_RULES or not 0 < len(down) < _MOST_RULES:
        return [], words
    boxes = np.array([word.box for word in words])
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    above, below = _neighbours(across, y, x)
    left, right = _neighbours(down, x, y)
    table_across, table_down = _tables(across, down)

    cells: dict[int, dict[float, dict[Box, list[Word]]]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    free = []
    for word, top, bottom, start, end in zip(words, above, below, left, right, strict=True):
        table = table_across[top]
        has_start, has_end = (side >= 0 and table_down[side] == table for side in (start, end))
        if top < 0 or bottom < 0 or table_across[bottom] != table or not (has_start or has_end):
            free.append(word)
            continue
        sides = down[start, 0] if has_start else across[top, 1], down[end, 0] if has_end else across[top, 2]
        box = Box(sides[0], across[top, 0], sides[1], across[bottom, 0])
        cells[table][round(box.top)][box].append(word)
    tables = [
        _with_tall_labels([[RuledCell(*cell) for cell in sorted(row.items())] for _, row in sorted(rows.items())])
        for rows in cells.values()
    ]
    return tables, free


def _with_tall_labels(table: Table) -> Table:
    """A short label that stands beside several rows belongs to each."""
    for above, row in pairwise(table):
        start, foot = row[0].box.left, max(cell.box.bottom for cell in row)
        beside = [cell for cell in above if cell.box.right <= start + _TOUCH and cell.box.bottom >= foot - _TOUCH]
        if beside == above[: len(beside)] and all(len(cell.words) <= _LABEL_WORDS for cell in beside):
            row[:0] = beside
    return table


def _is_across(rule: Box) -> bool:
    return rule.right - rule.left > rule.bottom - rule.top


def _merged(rules: Iterable[list[float]]) -> np.ndarray:
    """Join rules, given as [position, start, end], that continue one another."""
    levels: list[list[list[float]]] = []
    for rule in sorted(rules):
        if not levels or rule[0] - levels[-1][0][0] > _TOUCH:
            levels.append([])
        levels[-1].append(rule)
    merged: list[list[float]] = []
    for level in levels:
        position = level[0][0]
        for _, start, end in sorted(level, key=lambda rule: rule[1]):
            if merged and merged[-1][0] == position and start <= merged[-1][2] + _TOUCH:
                merged[-1][2] = max(merged[-1][2], end)
            else:
                merged.append([position, start, end])
    return np.array([rule for rule in merged if rule[2] - rule[1] > 2 * _TOUCH]).reshape(-1, 3)


def _neighbours(rules: np.ndarray, position: np.ndarray, along: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the nearest rule that passes before it and after it; -1 for none."""
    passes = (rules[:, 1] <= along[:, None]) & (along[:, None] <= rules[:, 2])
    before, after = passes & (rules[:, 0] <= position[:, None]), passes & (rules[:, 0] > position[:, None])
    last_before = len(rules) - 1 - before[:, ::-1].argmax(axis=1)
    return np.where(before.any(axis=1), last_before, -1), np.where(after.any(axis=1), after.argmax(axis=1), -1)


def _tables(across: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the rules so that those which meet, directly or through others, share a number."""
    meet = (across[:, 1:2] - _TOUCH <= down[:, 0]) & (down[:, 0] <= across[:, 2:3] + _TOUCH)
    meet &= (down[:, 1] - _TOUCH <= across[:, 0:1]) & (across[:, 0:1] <= down[:, 2] + _TOUCH)
    numbers, unmet = np.arange(len(across)), len(across)
    while True:
        of_down = np.where(meet, numbers[:, None], unmet).min(axis=0)
        lowered = np.minimum(numbers, np.where(meet, of_down, unmet).min(axis=1))
        if (lowered == numbers).all():
            return numbers, of_down
        numbers = lowered
