"""One property over a triangle of compositions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, cast

import contourpy
import numpy as np
import pandas as pd

from engine.chemistry.composition import Basis, Compositions
from engine.errors import InputError
from engine.explore.sections import MeasuredPoints, Section
from engine.models.protocol import Estimate, Model

STEPS = 100
_FIRST, _SECOND = np.indices((STEPS + 1, STEPS + 1))
_INSIDE = _FIRST + _SECOND <= STEPS
GRID = np.column_stack([_FIRST[_INSIDE], _SECOND[_INSIDE], (STEPS - _FIRST - _SECOND)[_INSIDE]]) / STEPS
_MOST_BANDS = 12
_LEAST_TOTAL = 1.0  # percent


@dataclass(frozen=True, eq=False)
class Triangle:
    """Three components that share `total` percent, beside a rest that is held fixed."""

    section: Section
    components: tuple[str, ...]
    total: float
    rest: dict[str, float]


@dataclass(frozen=True, eq=False)
class TernaryMap:
    """Arrays follow `GRID`, the weights of 5,151 glasses."""

    triangle: Triangle
    key: str
    estimate: Estimate
    grounded: np.ndarray
    measured: MeasuredPoints

    @property
    def half_width(self) -> np.ndarray:
        return (self.estimate.high - self.estimate.low) / 2

    @property
    def has_area(self) -> bool:
        """False where the model answers along the edges at most, which leaves nothing to fill."""
        return bool(np.isfinite(self.estimate.value[GRID.all(axis=1)]).any())


def triangle_of(components: Sequence[str], basis: Basis, glass: Compositions | None = None) -> Triangle:
    """The three alone, or within a glass whose other components keep their amounts."""
    if len(components) != 3 or len(set(components)) != 3:
        raise InputError("Choose three different components.")
    amounts = {} if glass is None else glass.mapping(basis)
    rest = {name: amount for name, amount in amounts.items() if name not in components and amount > 0}
    total = 100 - sum(rest.values())
    if total < _LEAST_TOTAL:
        raise InputError(
            f"The current glass holds less than {_LEAST_TOTAL:g}% of {', '.join(components)} together, "
            "so there is nothing to vary. Choose one of its components, or map the three alone."
        )
    corners = [dict.fromkeys(components, 0.0) | {name: total} | rest for name in components]
    return Triangle(Section.between(corners, basis), tuple(components), total, rest)


def predict_map(model: Model, triangle: Triangle, key: str) -> TernaryMap:
    prediction = model.predict(triangle.section.at(GRID), [key])
    measured = _merged(triangle.section.measured([key])[key])
    return TernaryMap(triangle, key, prediction.estimates[key], prediction.grounded(key), measured)


def _merged(points: MeasuredPoints) -> MeasuredPoints:
    """One point per grid step, the record with the median value: some glasses were measured 500 times."""
    cells = (points.weights[:, :2] * STEPS).round() @ [STEPS + 1, 1]
    order = np.lexsort((points.values, cells))
    _, starts, counts = np.unique(cells[order], return_index=True, return_counts=True)
    middle = order[starts + (counts - 1) // 2]
    others = pd.Series(counts).map(lambda count: f" (median of {count} records)" if count > 1 else "")
    sources = points.sources[middle] + others.to_numpy(dtype=object)
    return MeasuredPoints(points.weights[middle], points.values[middle], sources)


def contour_levels(values: np.ndarray, grounded: np.ndarray) -> np.ndarray:
    """Round, even levels that span the grounded values, so that guesses do not use up the colours."""
    finite = np.isfinite(values)
    trusted = values[finite & grounded] if (finite & grounded).sum() > 1 else values[finite]
    low, high = np.quantile(trusted, [0.005, 0.995])
    least_step = max(high - low, 1e-6) / _MOST_BANDS
    steps = 10 ** np.floor(np.log10(least_step)) * np.array([1, 2, 2.5, 5, 10])
    step = steps[steps >= least_step][0]
    first = np.floor(low / step)
    return (np.arange(first, max(np.ceil(high / step), first + 1) + 1) * step).round(10)


def contour_bands(values: np.ndarray, levels: np.ndarray) -> list[np.ndarray]:
    """The outline of each band as weights, (n_points, 3), with a row of NaN after each ring.

    The first and last bands also take the values beyond the levels. Holes run against their outer ring.
    """
    square = np.full(_INSIDE.shape, np.nan)
    square[_INSIDE] = values
    generator = contourpy.contour_generator(
        _FIRST / STEPS,
        _SECOND / STEPS,
        np.ma.masked_invalid(square),
        corner_mask=True,
        fill_type="ChunkCombinedOffset",
    )
    bands = []
    for lower, upper in pairwise([-np.inf, *levels[1:-1], np.inf]):
        (points,), (offsets,) = cast(Any, generator.filled(lower, upper))
        if points is None:
            outline = np.empty((0, 2))
        else:
            outline = np.insert(points, offsets[1:].astype(int), np.nan, axis=0)
        bands.append(np.column_stack([outline, 1 - outline.sum(axis=1)]).clip(0))
    return bands
