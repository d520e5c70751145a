"""Finds measured glasses near a composition.

Glasses are compared by their atoms, so NaPO3 and Na2O + P2O5 are the same glass. A distance is the share
of atoms that would have to be exchanged: 0 for the same glass, 1 for glasses with no element in common.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy import sparse

from engine.chemistry.components import as_component
from engine.chemistry.composition import Compositions
from engine.data.cleaning import PLAUSIBLE, apply_steps
from engine.data.glasses import Glasses, load_sciglass
from engine.properties import MAIN_KEYS

_SAME_SYSTEM = 0.003  # about half a mol% of a foreign oxide, as analyses of a nominal glass report


@dataclass(frozen=True, eq=False)
class Neighbours:
    glasses: Glasses  # nearest first
    distances: np.ndarray

    def glass(self, row: int) -> Compositions:
        """One of them, its largest component first."""
        moles = self.glasses.moles
        held = slice(*moles.indptr[row : row + 2])
        columns, amounts = moles.indices[held], moles.data[held]
        order = np.lexsort((columns, -amounts))
        return Compositions(tuple(self.glasses.components[i] for i in columns[order]), amounts[None, order])


@cache
def measured_glasses() -> Glasses:
    """Every plausible record as published. Shared: do not change it in place."""
    return apply_steps(load_sciglass(), PLAUSIBLE)


@cache
def common_components() -> tuple[str, ...]:
    """The components of at least 100 measured glasses, commonest first."""
    measured = measured_glasses()
    counts = np.bincount(measured.moles.indices)
    common = (measured.components[i] for i in np.argsort(-counts, kind="stable") if counts[i] >= 100)
    return tuple(name for name in common if as_component(name) == name)  # some records list raw materials


def nearest_glasses(glass: Compositions, count: int = 8, keys: Sequence[str] = MAIN_KEYS) -> Neighbours:
    """The records nearest to one glass, among those with a value for any of `keys`."""
    distances = _distances(glass)
    return _neighbours(_nearest_rows(distances, count, keys), distances)


def nearest_evidence(glass: Compositions, count: int = 6, keys: Sequence[str] = MAIN_KEYS) -> Neighbours:
    """The nearest records without reprints, and after them the nearest one for each property they lack."""
    distances = _distances(glass)
    rows = _nearest_rows(distances, 10 * count, keys)
    values = np.column_stack([distances[rows], *(_values(key)[rows] for key in keys)])
    _, first = np.unique(np.nan_to_num(values, nan=np.inf), axis=0, return_index=True)
    rows = rows[np.sort(first)][:count]
    for key in keys:
        if np.isnan(_values(key)[rows]).all():
            rows = np.append(rows, _nearest_rows(distances, 1, [key]))
    return _neighbours(rows[np.argsort(distances[rows], kind="stable")], distances)


def _distances(glass: Compositions) -> np.ndarray:
    atoms = glass.atom_fractions()[0].astype("float32")
    distances = np.ones(len(measured_glasses()), dtype="float32")
    for element in np.flatnonzero(atoms).tolist():
        distances -= np.minimum(_element_fractions(element), atoms[element])
    return distances


def _nearest_rows(distances: np.ndarray, count: int, keys: Sequence[str]) -> np.ndarray:
    rows = _rows_with_any(tuple(keys))
    if len(rows) > count:
        among = distances[rows]
        rows = rows[among <= np.partition(among, count - 1)[count - 1]]
    return rows[np.argsort(distances[rows], kind="stable")[:count]]


def _neighbours(rows: np.ndarray, distances: np.ndarray) -> Neighbours:
    return Neighbours(measured_glasses().take(rows), distances[rows].clip(0).astype(float))


def glasses_between(corners: Compositions, keys: Sequence[str]) -> tuple[Glasses, np.ndarray]:
    """The records that are mixtures of the corners, edges included, with a value for any of `keys`.

    Also returns the share of each record's atoms that comes from each corner, (n_records, n_corners).
    """
    corner_atoms = corners.atom_fractions()
    elements = np.flatnonzero(corner_atoms.any(axis=0))
    columns = [_element_fractions(element) for element in elements.tolist()]
    foreign = 1 - sum(columns[1:], columns[0])
    rows = _rows_with_any(tuple(keys))
    rows = rows[foreign[rows] <= _SAME_SYSTEM]

    atoms = np.column_stack([column[rows] for column in columns])
    shares = (atoms @ np.linalg.pinv(corner_atoms[:, elements])).clip(1e-12)
    shares /= shares.sum(axis=1, keepdims=True)
    inside = 1 - np.minimum(shares @ corner_atoms[:, elements], atoms).sum(axis=1) <= _SAME_SYSTEM
    return measured_glasses().take(rows[inside]), shares[inside]


@cache
def _values(key: str) -> np.ndarray:
    return measured_glasses().records[key].to_numpy()


@cache
def _atom_fractions() -> sparse.csc_array:
    return measured_glasses().atom_fractions().astype("float32").tocsc()


@lru_cache(maxsize=32)
def _element_fractions(element: int) -> np.ndarray:
    """Dense, since whole-column arithmetic is several times quicker than sparse indexing."""
    return _atom_fractions()[:, [element]].toarray().ravel()


@lru_cache(maxsize=32)
def _rows_with_any(keys: tuple[str, ...]) -> np.ndarray:
    return np.flatnonzero(measured_glasses().records[list(keys)].notna().any(axis=1))
