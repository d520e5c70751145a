"""What a model's training glasses say about a new glass: how near they lie, and which elements they held."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.chemistry.composition import Compositions
from engine.chemistry.elements import element_symbols
from engine.chemistry.formulas import stoichiometry
from engine.models.features import coordinates
from engine.models.landmarks import Landmarks, support_at
from engine.models.protocol import Support
from engine.properties import PROPERTIES

_TRACE = 0.002  # more than this of an element that a property never met rules out good support


def array_group(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    """The arrays named `<prefix>.<rest>`, by the rest."""
    named = ((name.partition("."), array) for name, array in arrays.items())
    return {rest: array for (first, _, rest), array in named if first == prefix}


class Surroundings:
    def __init__(self, keys: Sequence[str], arrays: Mapping[str, np.ndarray]) -> None:
        self._keys, self._seen = list(keys), arrays["seen_elements"]
        self._landmarks = Landmarks(**array_group(arrays, "landmarks"))

    @staticmethod
    def arrays_for(glasses_by_key: Mapping[str, Compositions]) -> dict[str, np.ndarray]:
        """From each property's training glasses, in the order of the model's keys."""
        return Surroundings.arrays_at([coordinates(own.atom_fractions()) for own in glasses_by_key.values()])

    @staticmethod
    def arrays_at(point_sets: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        packed = {f"landmarks.{name}": array for name, array in Landmarks.cover(point_sets).pack().items()}
        return packed | {"seen_elements": np.stack([points.any(axis=0) for points in point_sets])}

    def unseen_elements(self, glasses: Compositions) -> tuple[str, ...]:
        unseen = (glasses.moles.any(axis=0) @ stoichiometry(glasses.components) > 0) & ~self._seen.any(axis=0)
        return tuple(element_symbols()[column] for column in np.flatnonzero(unseen))

    def support(self, glasses: Compositions, keys: Sequence[str], glass_nearby: np.ndarray) -> np.ndarray:
        """`Support` values, (n_glasses, n_keys)."""
        points = coordinates(glasses.atom_fractions())
        return self.support_from(points, keys, self.distances(points, keys), glass_nearby)

    def distances(self, points: np.ndarray, keys: Sequence[str]) -> np.ndarray:
        return self._landmarks.distances(points, [self._keys.index(key) for key in keys])

    def support_from(
        self, points: np.ndarray, keys: Sequence[str], distances: np.ndarray, glass_nearby: np.ndarray
    ) -> np.ndarray:
        support = support_at(distances)
        foreign = points @ ~self._seen[[self._keys.index(key) for key in keys]].T > _TRACE
        doubtful = foreign | np.outer(~glass_nearby, [PROPERTIES[key].solid for key in keys])
        support[doubtful] = np.minimum(support[doubtful], Support.THIN)
        return support
