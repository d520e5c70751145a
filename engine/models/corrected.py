"""`atlas`, corrected at once by a team's own measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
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
_PAIRS_AT_ONCE = 60_000  # they stay in the processor's cache
_LEAST_AT_ONCE = 128
# The kernel is learned within sources, and its long tail would carry an offset into other families.
_FADING = 0.45  # in `squared_distances`' unit, chosen on validation glasses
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
        self._families = _families(self.measured_keys)
        self._kernel = Kernel(*base.arrays["residuals.kernel"].tolist())
        reading = base.read(glasses, self.measured_keys)
        self._points = reading.points
        covariance = self._covariance(self._points, self._points)

        @cache  # properties that were measured on the same glasses share the costly step
        def process_at(rows: tuple[int, ...]) -> Process:
            return Process.at(covariance[np.ix_(rows, rows)])

        self.review, residuals = review_measurements(values, reading, covariance, process_at)
        used = np.isfinite(residuals)
        patterns, pattern_of = np.unique(used.T, axis=0, return_inverse=True)
        self._groups, self._surprise = [], np.ones(len(self.measured_keys))
        for index, pattern in enumerate(patterns):
            columns, rows = np.flatnonzero(pattern_of == index), np.flatnonzero(pattern)
            process, own = process_at(tuple(rows)), np.ix_(rows, columns)
            self._groups.append(_Group(columns.tolist(), rows, process, process.weights(residuals[own])))
            self._surprise[columns] = process.surprise(residuals[own] / reading.half_widths[own])

        solid = used[:, [PROPERTIES[key].solid for key in self.measured_keys]].any(axis=1)
        self._landmarks = Landmarks.cover([self._points[rows] for rows in (*used.T, solid)])

    def unseen_elements(self, glasses: Compositions) -> tuple[str, ...]:
        return self.base.unseen_elements(glasses)

    def latents(self, glasses: Compositions) -> np.ndarray:
        return self._latents(glasses, self.keys)

    def values(self, glasses: Compositions, keys: Sequence[str]) -> np.ndarray:
        return in_units(scaled_properties(self._latents(glasses, keys), keys), keys)

    def predict(self, glasses: Compositions, keys: Sequence[str]) -> Prediction:
        reading = self.base.read(glasses, keys)
        latents, unexplained = self._shifted(reading.latents, reading.points, keys)
        measured = [key for key in keys if key in self.measured_keys]
        columns = [self.measured_keys.index(key) for key in measured]
        distances = self._landmarks.distances(reading.points, [*columns, len(self.measured_keys)])
        half_widths, support = reading.half_widths.copy(), reading.support.copy()
        for key, own, distance in zip(measured, columns, distances.T[:-1], strict=True):
            column, scale = keys.index(key), self._of_base("residuals.scales", key)
            half_widths[:, column] *= width_factor(unexplained[own], self._surprise[own], scale)
            support[:, column] = np.maximum(support[:, column], support_at(distance))
        nearby = reading.glass_nearby | (distances[:, -1] <= NEARBY)
        changed = replace(
            reading, latents=latents, half_widths=half_widths, support=support, glass_nearby=nearby
        )
        return changed.prediction()

    def _covariance(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        squared = squared_distances(first, second)
        return self._kernel(squared) * np.exp(squared / -(_FADING**2))

    def _of_base(self, array: str, key: str) -> float:
        return float(self.base.arrays[array][self.keys.index(key)])

    def _latents(self, glasses: Compositions, keys: Sequence[str]) -> np.ndarray:
        return self._shifted(self.base.latents(glasses), coordinates(glasses.atom_fractions()), keys)[0]

    def _shifted(
        self, latents: np.ndarray, points: np.ndarray, keys: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The outputs, corrected as far as `keys` depend on them, and the variance left per measured key."""
        needed = {name for key in keys for name in latents_behind(key)}
        families = [(names, columns) for names, columns in self._families if needed.intersection(names)]
        wanted = {column for _, columns in families for column in columns}
        groups = [group for group in self._groups if wanted.intersection(group.columns)]
        shifts, unexplained = np.zeros((2, len(self.measured_keys), len(points)))
        if not groups:
            return latents, unexplained

        elements = np.flatnonzero(points.any(axis=0) | self._points.any(axis=0))
        points, measured = points[:, elements], self._points[:, elements]
        step = max(_LEAST_AT_ONCE, _PAIRS_AT_ONCE // len(measured))
        for start in range(0, len(points), step):
            part = slice(start, start + step)
            cross = self._covariance(points[part], measured)
            for group in groups:
                own = cross if len(group.rows) == len(measured) else cross.take(group.rows, axis=1)
                shifts[group.columns, part] = (own @ group.weights).T
                unexplained[group.columns, part] = group.process.unexplained(own)

        latents = latents.copy()
        for names, columns in families:
            own_keys = [self.measured_keys[column] for column in columns]
            self._move(latents, names, own_keys, shifts[columns].T, unexplained[columns].T)
        return latents, unexplained

    def _move(
        self,
        latents: np.ndarray,
        names: list[str],
        keys: list[str],
        shifts: np.ndarray,
        unexplained: np.ndarray,
    ) -> None:
        """Move the network's outputs, not the properties, so that moduli and viscosities stay consistent.

        Weighted least squares: each property's shift counts by how well the measurements fix it there.
        """
        if names == keys and not _SHAPE_FREEDOM.keys() & names:  # each is an output of its own
            latents[:, [LATENTS.index(name) for name in names]] += shifts
            return
        freedom = [_SHAPE_FREEDOM.get(name) or self._of_base("typical_width", name) for name in names]
        steps = np.zeros((len(names), len(LATENTS)))
        steps[np.arange(len(names)), [LATENTS.index(name) for name in names]] = freedom
        widths = np.array([self._of_base("typical_width", key) for key in keys])
        certainty = 30 * np.sqrt(1.01 / unexplained - 1) / widths

        before = scaled_properties(latents, keys)
        nudged = [scaled_properties(latents + 0.01 * step, keys) - before for step in steps]
        slopes = np.stack(nudged, -1) / 0.01 * certainty[..., None]
        solver = np.linalg.solve(slopes.mT @ slopes + np.eye(len(names)), slopes.mT)
        for _ in range(2):  # the second pass takes up the curvature
            missing = (before + shifts - scaled_properties(latents, keys)) * certainty
            latents += (solver @ missing[..., None])[..., 0] @ steps


def _families(keys: Sequence[str]) -> list[tuple[list[str], list[int]]]:
    """Properties that share network outputs: those outputs, and the properties' positions in `keys`."""
    behind = np.array([[name in latents_behind(key) for name in LATENTS] for key in keys])
    linked = np.linalg.matrix_power(behind @ behind.T, len(keys))  # directly or through others
    return [
        (np.array(LATENTS)[behind[own].any(axis=0)].tolist(), np.flatnonzero(own).tolist())
        for own in np.unique(linked, axis=0)
    ]
