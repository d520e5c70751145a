"""`atlas`, corrected at once by a team's own measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from engine.chemistry.composition import Compositions
from engine.errors import InputError
from engine.models.atlas import Atlas, in_units
from engine.models.features import coordinates
from engine.models.landmarks import NEARBY, Landmarks, support_at
from engine.models.physics import LATENTS, latents_behind, scaled_properties
from engine.models.protocol import Model, Prediction
from engine.models.residuals import Kernel, Process, squared_distances, width_factor
from engine.models.review import review_measurements
from engine.properties import PROPERTIES

# A row of values per glass, a column per property key, and NaN for not measured. The index names each glass.
Measured: TypeAlias = tuple[Compositions, pd.DataFrame]

MOST_MEASUREMENTS = 2000  # glasses: the cost grows with the cube of this
_PAIRS_AT_ONCE = 200_000
# How freely the outputs that are no property move when a measurement could be met in several ways.
_SHAPE_FREEDOM = {"poisson_ratio": 0.1, "fragility": 0.15, "melt_limit": 0.05}


def correct(model: Model, glasses: Compositions, values: pd.DataFrame) -> "Corrected":
    """`glasses` and `values` are a `Measured`."""
    if not isinstance(model, Atlas):
        raise InputError("Measurements can correct the model 'atlas' only.")
    values = values[[key for key in model.keys if key in values]].dropna(axis=1, how="all")
    rows = np.flatnonzero(values.notna().any(axis=1))
    if not len(rows):
        raise InputError(f"The measurements hold no value of a predicted property: {', '.join(model.keys)}.")
    if len(rows) > MOST_MEASUREMENTS:
        raise InputError(
            f"There are {len(rows):,} measured glasses, and the limit is {MOST_MEASUREMENTS:,}. "
            "Train on a larger table with `glassatlas train --data FILE --out DIR`."
        )
    return Corrected(model, glasses.take(rows), values.iloc[rows])


def joined(*tables: Measured) -> Measured:
    moles = pd.concat([pd.DataFrame(glasses.moles, columns=glasses.components) for glasses, _ in tables])
    glasses = Compositions(tuple(moles), moles.fillna(0).to_numpy())
    return glasses, pd.concat([values for _, values in tables])


@dataclass(frozen=True, eq=False)
class _Group:
    """Properties that were measured on the same glasses, and so share one solution."""

    columns: list[int]
    rows: np.ndarray
    process: Process
    weights: np.ndarray


class Corrected:
    def __init__(self, base: Atlas, glasses: Compositions, values: pd.DataFrame) -> None:
        self.base, self.keys, self.measured_keys = base, base.keys, tuple(values)
        self.measured: Measured = (glasses, values)
        self._kernel = Kernel(*base.arrays["residuals.kernel"].tolist())
        reading = base.read(glasses, self.measured_keys)
        self._points = reading.points
        covariance = self._kernel(squared_distances(self._points, self._points))
        self.review, residuals = review_measurements(values, reading, covariance)

        used = np.isfinite(residuals)
        patterns, pattern_of = np.unique(used.T, axis=0, return_inverse=True)
        self._groups, self._surprise = [], np.ones(len(self.measured_keys))
        for index, pattern in enumerate(patterns):
            columns, rows = np.flatnonzero(pattern_of == index).tolist(), np.flatnonzero(pattern)
            process, own = Process.at(covariance[np.ix_(rows, rows)]), np.ix_(rows, columns)
            self._groups.append(_Group(columns, rows, process, process.weights(residuals[own])))
            self._surprise[columns] = process.surprise(residuals[own] / reading.half_widths[own])

        solid = used[:, [PROPERTIES[key].solid for key in self.measured_keys]].any(axis=1)
        self._landmarks = Landmarks.cover([self._points[rows] for rows in (*used.T, solid)])

    def unseen_elements(self, glasses: Compositions) -> tuple[str, ...]:
        return self.base.unseen_elements(glasses)

    def latents(self, glasses: Compositions) -> np.ndarray:
        return self._shifted(self.base.latents(glasses), coordinates(glasses.atom_fractions()))[0]

    def values(self, glasses: Compositions, keys: Sequence[str]) -> np.ndarray:
        return in_units(scaled_properties(self.latents(glasses), keys), keys)

    def predict(self, glasses: Compositions, keys: Sequence[str]) -> Prediction:
        reading = self.base.read(glasses, keys)
        latents, unexplained = self._shifted(reading.latents, reading.points)
        distances = self._landmarks.distances(reading.points, range(len(self.measured_keys) + 1))
        half_widths, support = reading.half_widths.copy(), reading.support.copy()
        for column, key in enumerate(keys):
            if key in self.measured_keys:
                own, scale = self.measured_keys.index(key), self._of_base("residuals.scales", key)
                half_widths[:, column] *= width_factor(unexplained[:, own], self._surprise[own], scale)
                support[:, column] = np.maximum(support[:, column], support_at(distances[:, own]))
        nearby = reading.glass_nearby | (distances[:, -1] <= NEARBY)
        changed = replace(
            reading, latents=latents, half_widths=half_widths, support=support, glass_nearby=nearby
        )
        return changed.prediction()

    def _of_base(self, array: str, key: str) -> float:
        return float(self.base.arrays[array][self.keys.index(key)])

    def _shifted(self, latents: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The corrected outputs, and the variance left per measured property."""
        shifts, unexplained = np.zeros((2, len(points), len(self.measured_keys)))
        step = max(1, _PAIRS_AT_ONCE // len(self._points))
        for start in range(0, len(points), step):
            part = slice(start, start + step)
            cross = self._kernel(squared_distances(points[part], self._points))
            for group in self._groups:
                own = cross if len(group.rows) == len(self._points) else cross[:, group.rows]
                shifts[part, group.columns] = own @ group.weights
                unexplained[part, group.columns] = group.process.unexplained(own)[:, None]
        return self._reconcile(latents, shifts, unexplained), unexplained

    def _reconcile(self, latents: np.ndarray, shifts: np.ndarray, unexplained: np.ndarray) -> np.ndarray:
        """Move the network's outputs, not the properties, so that moduli and viscosities stay consistent.

        Weighted least squares: each property's shift counts by how well the measurements fix it there.
        """
        keys = self.measured_keys
        moved = [name for name in LATENTS if any(name in latents_behind(key) for key in keys)]
        freedom = np.array(
            [_SHAPE_FREEDOM.get(name) or self._of_base("typical_width", name) for name in moved]
        )
        steps = np.zeros((len(moved), len(LATENTS)))
        steps[np.arange(len(moved)), [LATENTS.index(name) for name in moved]] = freedom
        widths = np.array([self._of_base("typical_width", key) for key in keys])
        certainty = 30 * np.sqrt(1.01 / unexplained - 1) / widths

        before = scaled_properties(latents, keys)
        slopes = (
            np.stack([scaled_properties(latents + 0.01 * step, keys) - before for step in steps], -1) / 0.01
        )
        slopes *= certainty[..., None]
        solver = np.linalg.solve(slopes.mT @ slopes + np.eye(len(moved)), slopes.mT)
        for _ in range(2):  # the second pass takes up the curvature
            missing = (before + shifts - scaled_properties(latents, keys)) * certainty
            latents = latents + (solver @ missing[..., None])[..., 0] @ steps
        return latents
