"""How far a glass lies from each property's training glasses.

Distances are between `features.coordinates`, scaled so that swapping 5% of the cations for others is 0.05.
Each property keeps landmarks: a subset of its glasses that leaves none further than `SPACING` from one.
They are stored in cells of similar glasses, and a search opens only the cells whose box is near enough.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from engine.models.protocol import Support

SPACING = 0.025
GOOD = 0.05
NEARBY = 0.075
REACH = 0.15  # support ends here, and so does the search

# Coordinates are whole multiples of 1/1024. float32 sums are then exact, so no batch can change a distance.
_STEPS = 1024
_CELL = 1024  # landmarks at most
_BIN = 16  # queries' coordinates are grouped by this many steps when boxes are measured
_QUERIES_AT_ONCE = 8192
_MANY = 200  # queries in one cell


def _squared(distance: float) -> float:
    return 2 * (distance * _STEPS) ** 2


def support_at(distances: np.ndarray) -> np.ndarray:
    levels = np.where(distances < REACH, Support.THIN, Support.NONE)
    return np.where(distances <= GOOD, Support.GOOD, levels).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Sets own runs of cells, cells own runs of landmarks, and landmarks own runs of entries."""

    set_starts: np.ndarray  # (n_sets + 1,)
    cell_starts: np.ndarray  # (n_cells + 1,)
    entry_starts: np.ndarray  # (n_cells + 1,)
    low: np.ndarray  # the cells' boxes, (n_elements, n_cells)
    high: np.ndarray
    sizes: np.ndarray  # entries per landmark
    elements: np.ndarray  # per entry
    steps: np.ndarray
    _opened: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def cover(cls, point_sets: Sequence[np.ndarray]) -> Self:
        by_set = [list(_cells(_thin(np.rint(points * _STEPS)))) for points in point_sets]
        cells, width = [cell for own in by_set for cell in own], point_sets[0].shape[1]
        entries = sparse.csr_array(np.vstack([np.empty((0, width), np.float32), *cells]))
        cell_starts = np.cumsum([0, *map(len, cells)])
        low, high = (
            np.array([edge(cell, axis=0) for cell in cells], np.uint16).reshape(-1, width).T.copy()
            for edge in (np.min, np.max)
        )
        return cls(
            np.cumsum([0, *map(len, by_set)]),
            cell_starts,
            entries.indptr[cell_starts],
            low,
            high,
            np.diff(entries.indptr).astype(np.uint8),
            entries.indices.astype(np.uint8),
            entries.data.astype(np.uint16),
        )

    def pack(self) -> dict[str, np.ndarray]:
        """The constructor's arguments."""
        return {name: array for name, array in vars(self).items() if not name.startswith("_")}

    def distances(self, points: np.ndarray, sets: Sequence[int]) -> np.ndarray:
        """To the nearest landmark of each set, at most `REACH`: (n_points, n_sets)."""
        wanted = sorted(set(sets))
        nearest = np.full((len(wanted), len(points)), _squared(REACH))
        for start in range(0, len(points), _QUERIES_AT_ONCE):
            rows = slice(start, start + _QUERIES_AT_ONCE)
            self._search(np.rint(points[rows] * _STEPS), wanted, nearest[:, rows])
        distances = np.where(nearest < _squared(REACH), np.sqrt(nearest / 2) / _STEPS, REACH)
        return distances[np.searchsorted(wanted, sets)].T

    def _search(self, queries: np.ndarray, sets: list[int], nearest: np.ndarray) -> None:
        """Lowers `nearest`, the squared distances (n_sets, n_queries)."""
        used = np.append(queries.any(axis=0), True)
        # |q - x|² = |q|² - 2 (q·x - |x|²/2), and the bracket is one matrix product.
        extended = np.hstack([queries, np.full((len(queries), 1), -0.5, np.float32)]).compress(used, axis=1)
        norms, places = np.einsum("ij,ij->i", queries, queries), np.cumsum(used) - 1

        def visit(cell: int, rows: np.ndarray, best: np.ndarray) -> None:
            columns, block = self._open(cell)
            shared = used[columns]
            block = block[shared]
            if len(rows) > _MANY:  # then it pays to drop landmarks that their other elements put too far
                own = np.einsum("ij,ij->j", block[:-1], block[:-1])
                block = block.compress(block[-1] - own < best[rows].max(), axis=1)
            asked = extended.take(rows, 0)[:, places[columns[shared]]]
            # A maximum is quickest when the longer side runs along memory.
            closeness = (block.T @ asked.T).T if len(rows) > block.shape[1] else asked @ block
            best[rows] = np.minimum(best[rows], norms[rows] - 2 * closeness.max(axis=1, initial=-np.inf))

        for best, (cells, least) in zip(nearest, self._bounds(queries, sets), strict=True):
            if not len(cells):
                continue
            # A query's likeliest cell goes first: what it finds there rules out most of the others.
            likeliest = np.zeros(least.shape, bool)
            likeliest[least.argmin(axis=0), np.arange(len(queries))] = True
            for stage in (likeliest, ~likeliest):
                stage &= least < best
                for at in np.flatnonzero(stage.any(axis=1)):
                    visit(cells[at], stage[at].nonzero()[0], best)

    def _bounds(self, queries: np.ndarray, sets: list[int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Per set: the cells within reach, and their boxes' least squared distances (n_cells, n_queries)."""
        rows, elements = queries.nonzero()
        bins, which = np.unique(
            elements * _STEPS + queries[rows, elements].astype(int) // _BIN, return_inverse=True
        )
        starts = np.searchsorted(rows, np.arange(len(queries) + 1))
        has_bin = sparse.csr_array((np.ones(len(rows), np.float32), which, starts), (len(queries), len(bins)))
        bottom = (bins % _STEPS * _BIN).astype(np.float32)[:, None]
        cells = np.concatenate([np.arange(*self.set_starts[own : own + 2]) for own in sets])
        low, high = (edge[:, cells].astype(np.float32) for edge in (self.low, self.high))
        low_of_bin, high_of_bin = low[bins // _STEPS], high[bins // _STEPS]
        gaps = np.maximum(np.maximum(low_of_bin - (bottom + _BIN - 1), bottom - high_of_bin), 0)
        # From the origin, then mended for the elements that a query holds.
        least = has_bin @ (gaps**2 - low_of_bin**2)
        least += np.einsum("ij,ij->j", low, low)
        near = np.flatnonzero(least.min(axis=0) < _squared(REACH))
        edges = np.searchsorted(cells[near], [*self.set_starts[sets], self.set_starts[-1]])
        for first, end in pairwise(edges):
            yield cells[near[first:end]], least.T[near[first:end]]

    def _open(self, cell: int) -> tuple[np.ndarray, np.ndarray]:
        """The elements that a cell holds, and a row of steps for each. A last row holds the norms."""
        if cell not in self._opened:
            sizes = self.sizes[slice(*self.cell_starts[cell : cell + 2])]
            entries = slice(*self.entry_starts[cell : cell + 2])
            block = np.zeros((len(self.low) + 1, len(sizes)), np.float32)
            block[self.elements[entries], np.repeat(np.arange(len(sizes)), sizes)] = self.steps[entries]
            block[-1] = np.einsum("ij,ij->j", block, block)
            columns = np.flatnonzero(block.any(axis=1))
            self._opened[cell] = columns, block[columns]
        return self._opened[cell]


def _cells(steps: np.ndarray) -> Iterator[np.ndarray]:
    """Cut along the widest element, between the means of its two sides, until the parts are small."""
    if len(steps) > _CELL:
        along = steps[:, steps.var(axis=0).argmax()]
        below = along < along.mean()
        below = along < (2 * along.mean() + along[below].mean() + along[~below].mean()) / 4
        yield from _cells(steps[below])
        yield from _cells(steps[~below])
    elif len(steps):
        yield steps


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
