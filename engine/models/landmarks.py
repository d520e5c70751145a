"""How far a glass lies from each property's training glasses.

Distances are between `features.coordinates`, scaled so that swapping 5% of the cations for others is 0.05.
Each property keeps landmarks: a subset of its glasses that leaves none further than `SPACING` from one.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.chemistry.elements import element_symbols
from engine.models.protocol import Support

SPACING = 0.025
GOOD = 0.05
NEARBY = 0.075
REACH = 0.15  # support ends here, and so does the search

# Coordinates are whole multiples of 1/1024. float32 sums are then exact, so no batch can change a distance.
_STEPS = 1024
_PAIRS_AT_ONCE = 400_000


def _squared(distance: float) -> float:
    return 2 * (distance * _STEPS) ** 2


def support_at(distances: np.ndarray) -> np.ndarray:
    levels = np.select([distances <= GOOD, distances < REACH], [Support.GOOD, Support.THIN], Support.NONE)
    return levels.astype(np.int8)


@dataclass(frozen=True, eq=False)
class Landmarks:
    steps: np.ndarray  # (n_elements, n_landmarks), the landmarks of one set side by side
    starts: np.ndarray  # (n_sets + 1,) where each set begins

    @classmethod
    def cover(cls, point_sets: Sequence[np.ndarray]) -> Self:
        thinned = [_thin(np.rint(points * _STEPS)) for points in point_sets]
        starts = np.cumsum([0, *map(len, thinned)])
        return cls(np.ascontiguousarray(np.vstack(thinned).T, dtype=np.float32), starts)

    def pack(self) -> dict[str, np.ndarray]:
        landmarks, elements = np.nonzero(self.steps.T)
        return {
            "starts": self.starts,
            "sizes": np.bincount(landmarks, minlength=self.starts[-1]).astype(np.uint8),
            "elements": elements.astype(np.uint8),
            "steps": self.steps[elements, landmarks].astype(np.uint16),
        }

    @classmethod
    def unpack(cls, packed: Mapping[str, np.ndarray]) -> Self:
        sizes = packed["sizes"]
        steps = np.zeros((len(element_symbols()), len(sizes)), np.float32)
        steps[packed["elements"], np.repeat(np.arange(len(sizes)), sizes)] = packed["steps"]
        return cls(steps, packed["starts"])

    @cached_property
    def _norms(self) -> np.ndarray:
        return np.einsum("ij,ij->j", self.steps, self.steps)

    def distances(self, points: np.ndarray, sets: Sequence[int]) -> np.ndarray:
        """To the nearest landmark of each set, at most `REACH`: (n_points, n_sets)."""
        queries = np.rint(points * _STEPS)
        wanted = np.unique(sets)
        nearest = np.full((len(queries), len(wanted)), _squared(REACH))
        for rows, candidates in self._blocks(queries, wanted):
            block = queries[rows]
            used = np.flatnonzero(block.any(axis=0))
            # |q - x|² = |q|² - 2 (q·x - |x|²/2), and the bracket is one matrix product.
            near = np.vstack(
                [*(self.steps[column].take(candidates) for column in used), self._norms[candidates]]
            )
            closeness = np.hstack([block[:, used], np.full((len(rows), 1), -0.5, np.float32)]) @ near
            firsts, ends = (np.searchsorted(candidates, self.starts[wanted + side]) for side in (0, 1))
            found = np.flatnonzero(firsts < ends)
            best = np.maximum.reduceat(closeness, firsts[found], axis=1)
            nearest[np.ix_(rows, found)] = (block**2).sum(axis=1, keepdims=True) - 2 * best
        distances = np.where(nearest < _squared(REACH), np.sqrt(np.abs(nearest) / 2) / _STEPS, REACH)
        return distances[:, np.searchsorted(wanted, sets)]

    def _blocks(self, queries: np.ndarray, sets: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Groups of similar queries, each with the landmarks that may be within reach of it."""
        if not len(queries):
            return
        limit = _squared(REACH)
        low, high = queries.min(axis=0), queries.max(axis=0)
        # The least squared distance from each landmark to the box around the queries.
        least = self._norms.copy()
        for column in np.flatnonzero(high):
            least += _gap(self.steps[column], low[column], high[column]) - self.steps[column] ** 2
        in_sets = np.repeat(np.isin(np.arange(len(self.starts) - 1), sets), np.diff(self.starts))
        candidates = np.flatnonzero(in_sets & (least < limit))

        pending = [(np.arange(len(queries)), candidates, least[candidates], low, high)]
        while pending:
            rows, candidates, least, low, high = pending.pop()
            if not len(candidates):
                continue
            if len(rows) <= 32 or len(rows) * len(candidates) <= _PAIRS_AT_ONCE:
                yield rows, candidates
                continue
            column = queries[rows[:: len(rows) // 64 + 1]].var(axis=0).argmax()
            along, values = self.steps[column].take(candidates), queries[rows, column]
            elsewhere = least - _gap(along, low[column], high[column])
            below = values < values.mean()
            if below.all() or not below.any():  # equal queries, which no cut can part
                below = np.arange(len(rows)) < len(rows) // 2
            for side in (below, ~below):
                side_low, side_high = low.copy(), high.copy()
                side_low[column], side_high[column] = values[side].min(), values[side].max()
                side_least = elsewhere + _gap(along, side_low[column], side_high[column])
                kept = np.flatnonzero(side_least < limit)
                pending.append((rows[side], candidates[kept], side_least[kept], side_low, side_high))


def _gap(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return (values - values.clip(low, high)) ** 2


def _thin(steps: np.ndarray) -> np.ndarray:
    """Keep a point unless a kept one is within `SPACING`. Large sets are halved first, for speed."""
    if len(steps) > 4096:
        order = np.argsort(steps[:, steps.var(axis=0).argmax()], kind="stable")
        return np.vstack([_thin(steps[half]) for half in np.array_split(order, 2)])
    halved_norms = (steps**2).sum(axis=1) / 2
    close = steps @ steps.T - halved_norms >= (halved_norms - _squared(SPACING) / 2)[:, None]
    covered, kept = np.zeros(len(steps), bool), []
    for row in np.argsort(-close.sum(axis=1), kind="stable"):  # crowded places first
        if not covered[row]:
            kept.append(row)
            covered |= close[row]
    return steps[np.sort(np.array(kept, dtype=int))]
