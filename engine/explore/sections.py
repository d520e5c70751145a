"""A section through composition space: every mixture of two or three corner glasses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.chemistry.composition import Basis, Compositions, basis_weights
from engine.chemistry.formulas import stoichiometry
from engine.errors import InputError
from engine.explore.nearest import glasses_between


@dataclass(frozen=True, eq=False)
class MeasuredPoints:
    """Measurements of one property in a section."""

    weights: np.ndarray  # (n_points, n_corners), each row totalling 1
    values: np.ndarray
    sources: np.ndarray  # author and year


@dataclass(frozen=True, eq=False)
class Section:
    """Mixtures are linear in `basis`, so equal steps in weight are equal steps in mol% or in wt%."""

    corners: Compositions
    basis: Basis

    @classmethod
    def between(cls, corners: Sequence[Mapping[str, float]], basis: Basis) -> Self:
        components = list(dict.fromkeys(name for corner in corners for name in corner))
        parts = [[corner.get(name, 0.0) for name in components] for corner in corners]
        glasses = Compositions.from_amounts(components, parts, basis)
        if np.linalg.matrix_rank(glasses.atom_fractions(), tol=1e-9) < len(corners):
            raise InputError("Choose different components: one of these is a mixture of the others.")
        return cls(glasses, basis)

    def at(self, weights: ArrayLike) -> Compositions:
        """The mixtures with these weights, (n_glasses, n_corners)."""
        parts = np.asarray(weights, dtype=float) @ self.corners.percent(self.basis)
        return Compositions.from_amounts(self.corners.components, parts.clip(0), self.basis)

    def locate(self, glass: Compositions) -> np.ndarray | None:
        """The weights of one glass, or None where it lies outside the section."""
        atoms, corner_atoms = glass.atom_fractions(), self.corners.atom_fractions()
        shares = (atoms @ np.linalg.pinv(corner_atoms)).clip(0)
        return self._weights(shares)[0] if np.allclose(shares @ corner_atoms, atoms, atol=1e-6) else None

    def measured(self, keys: Sequence[str]) -> dict[str, MeasuredPoints]:
        glasses, shares = glasses_between(self.corners, keys)
        weights, sources = self._weights(shares), citations(glasses.records)
        columns = {key: glasses.records[key].to_numpy(dtype=float) for key in keys}
        return {
            key: MeasuredPoints(weights[has], values[has], sources[has])
            for key, values in columns.items()
            for has in [np.isfinite(values)]
        }

    def _weights(self, atom_shares: np.ndarray) -> np.ndarray:
        components, moles = self.corners.components, self.corners.moles
        atoms_per_mole = moles @ stoichiometry(components).sum(axis=1)
        amounts = atom_shares / atoms_per_mole * (moles @ basis_weights(components, self.basis))
        return amounts / amounts.sum(axis=1, keepdims=True)


def citations(records: pd.DataFrame) -> np.ndarray:
    """`Author, Year` for each record."""
    pairs = zip(records["author"].tolist(), records["year"].tolist(), strict=True)
    return np.array([f"{author}, {year}" for author, year in pairs], dtype=object)
