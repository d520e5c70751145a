"""`atlas` as served: one network for the values, a small one for the intervals, and landmarks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.chemistry.composition import Compositions
from engine.chemistry.elements import element_symbols
from engine.models.features import coordinates, features, log_atomic_mass
from engine.models.landmarks import NEARBY, SPACING
from engine.models.network import Array, forward
from engine.models.physics import LATENTS, scaled_properties, with_possible_moduli
from engine.models.protocol import Estimate, Prediction
from engine.models.surroundings import Surroundings, array_group
from engine.properties import MAIN_KEYS, PROPERTIES

_TILE = 512  # rows that stay in the processor's cache from layer to layer
_ROW_MULTIPLE = 16  # padding to this keeps BLAS on one kernel, so that no batch changes a result
_SOLID = [key for key in MAIN_KEYS if PROPERTIES[key].solid]


def _nearby(to_solid: np.ndarray) -> np.ndarray:
    return to_solid.min(axis=1) <= NEARBY


def half_widths(widths: Array, distances: Array, growth: Array, typical: Array) -> Array:
    """The error expected among measured glasses, grown with the distance from them.

    Half the growth is in proportion to it and half is not, so that a far glass never gets a narrow interval.
    """
    return widths + growth * (distances - SPACING).clip(0, None) * (widths + typical) / 2


def with_atomic_mass(outputs: np.ndarray, log_mass: np.ndarray) -> np.ndarray:
    """The network predicts atoms per volume, which varies far less than density does."""
    latents = outputs.astype(float)
    latents[..., LATENTS.index("density")] += log_mass
    return latents


@dataclass(frozen=True, eq=False)
class Reading:
    """What `atlas` works out for some glasses, before it is put into each property's unit."""

    keys: tuple[str, ...]
    points: np.ndarray  # `features.coordinates`
    latents: np.ndarray  # (n_glasses, n_latents)
    half_widths: np.ndarray  # (n_glasses, n_keys), on each property's scale
    distances: np.ndarray  # (n_glasses, n_keys)
    support: np.ndarray  # (n_glasses, n_keys)
    glass_nearby: np.ndarray

    def prediction(self) -> Prediction:
        centres = scaled_properties(self.latents, self.keys)
        value, low, high = (in_units(centres + sign * self.half_widths, self.keys) for sign in (0, -1, 1))
        estimates = {
            key: Estimate(value[:, i], low[:, i], high[:, i], self.support[:, i])
            for i, key in enumerate(self.keys)
        }
        return Prediction(estimates, self.glass_nearby)


def in_units(scaled: np.ndarray, keys: Sequence[str]) -> np.ndarray:
    """Off each property's scale, and inside its physical range."""
    rows = [PROPERTIES[key] for key in keys]
    return np.column_stack(
        [row.from_scale(scaled[:, i]).clip(*row.physical_range) for i, row in enumerate(rows)]
    )


class Atlas:
    def __init__(self, keys: Sequence[str], arrays: Mapping[str, np.ndarray]) -> None:
        self.keys = tuple(keys)
        self.arrays = arrays
        self._known, self._surroundings = arrays["known_elements"], Surroundings(keys, arrays)
        self._network, self._width_network = array_group(arrays, "network"), array_group(arrays, "width")

    def unseen_elements(self, glasses: Compositions) -> tuple[str, ...]:
        return self._surroundings.unseen_elements(glasses)

    def glass_nearby(self, glasses: Compositions) -> np.ndarray:
        return _nearby(self._surroundings.distances(coordinates(glasses.atom_fractions()), _SOLID))

    def latents(self, glasses: Compositions) -> np.ndarray:
        return self._run(glasses, with_widths=False)[1]

    def values(self, glasses: Compositions, keys: Sequence[str]) -> np.ndarray:
        return in_units(scaled_properties(self.latents(glasses), keys), keys)

    def predict(self, glasses: Compositions, keys: Sequence[str]) -> Prediction:
        return self.read(glasses, keys).prediction()

    def read(self, glasses: Compositions, keys: Sequence[str]) -> Reading:
        points, latents, log_widths = self._run(glasses, with_widths=True)
        columns = [self.keys.index(key) for key in keys]
        distances, to_solid = np.hsplit(self._surroundings.distances(points, [*keys, *_SOLID]), [len(keys)])

        growth, typical = self.arrays["width_growth"][columns], self.arrays["typical_width"][columns]
        widths = half_widths(np.exp(log_widths[:, columns]), distances, growth, typical)
        glass_nearby = _nearby(to_solid)
        support = self._surroundings.support_from(points, keys, distances, glass_nearby)
        return Reading(tuple(keys), points, latents, widths, distances, support, glass_nearby)

    def _run(self, glasses: Compositions, with_widths: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        points = np.empty((len(glasses), len(element_symbols())), np.float32)
        latents = np.empty((len(glasses), len(LATENTS)))
        log_widths = np.empty((len(glasses), len(self.keys) if with_widths else 0), np.float32)
        for start in range(0, len(glasses), _TILE):
            count = min(_TILE, len(glasses) - start)
            rows = slice(start, start + count)
            padded = start + np.minimum(np.arange(count + -count % _ROW_MULTIPLE), count - 1)
            atoms = glasses.take(padded).atom_fractions()
            tile = coordinates(atoms)
            inputs = features(tile, self._known)
            points[rows] = tile[:count]
            latents[rows] = with_atomic_mass(forward(self._network, inputs), log_atomic_mass(atoms))[:count]
            if with_widths:
                log_widths[rows] = forward(self._width_network, inputs)[:count]
        return points, with_possible_moduli(latents), log_widths
