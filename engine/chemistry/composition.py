"""Compositions, and the one place that converts between mol% and wt%."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from engine.chemistry.formulas import molar_mass, stoichiometry
from engine.errors import InputError

Basis = Literal["mol", "wt"]


def check_basis(basis: str) -> None:
    if basis not in ("mol", "wt"):
        raise InputError(f"The basis must be 'mol' or 'wt', got {basis!r}.")


def basis_weights(components: Sequence[str], basis: Basis) -> np.ndarray:
    """How much one mole of each component counts in this basis."""
    check_basis(basis)
    return np.array([molar_mass(component) if basis == "wt" else 1.0 for component in components])


def amount_faults(components: Sequence[str], amounts: np.ndarray) -> dict[int, str]:
    """Why each unusable row of amounts is no composition, by row position."""
    unusable = ~np.isfinite(amounts) | (amounts < 0)
    faults = {}
    for row in np.flatnonzero(unusable.any(axis=1) | ~amounts.any(axis=1)).tolist():
        if unusable[row].any():
            column = int(unusable[row].argmax())
            amount = amounts[row, column]
            problem = "is negative" if amount < 0 else "is not a finite number"
            faults[row] = f"the amount of {components[column]} {problem} ({amount:g})".replace("nan", "NaN")
        else:
            faults[row] = "the composition is empty: all amounts are zero"
    return faults


def _fractions(amounts: np.ndarray) -> np.ndarray:
    return amounts / amounts.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Compositions:
    """One or many glasses over the same components."""

    components: tuple[str, ...]
    moles: np.ndarray  # mole fractions, (n_glasses, n_components)

    @classmethod
    def from_amounts(
        cls, components: Sequence[str], amounts: ArrayLike, basis: Basis, names: Sequence | None = None
    ) -> Self:
        """From parts in any total. An error names the first bad row, by `names` where given."""
        parts = np.atleast_2d(np.asarray(amounts, dtype=float))
        weights = basis_weights(components, basis)
        for row, fault in amount_faults(components, parts).items():
            if names is None and len(parts) == 1:
                raise InputError(f"{fault[0].upper()}{fault[1:]}.")
            raise InputError(f"Row {row if names is None else names[row]}: {fault}.")
        largest = parts.max(axis=1, keepdims=True, initial=0)  # keeps huge parts from overflowing
        return cls(tuple(components), _fractions(parts / largest / weights))

    @classmethod
    def from_mapping(cls, amounts: Mapping[str, float], basis: Basis) -> Self:
        return cls.from_amounts(list(amounts), [list(amounts.values())], basis)

    def __len__(self) -> int:
        return len(self.moles)

    def take(self, rows: np.ndarray | slice | list[int]) -> Self:
        return type(self)(self.components, self.moles[rows])

    def percent(self, basis: Basis) -> np.ndarray:
        """(n_glasses, n_components), each row totalling 100."""
        return 100 * _fractions(self.moles * basis_weights(self.components, basis))

    def mapping(self, basis: Basis, row: int = 0) -> dict[str, float]:
        """One glass's percentages by component, zeros included."""
        return dict(zip(self.components, self.take([row]).percent(basis)[0].tolist(), strict=True))

    def atom_fractions(self) -> np.ndarray:
        """(n_glasses, n_elements), in the order of `element_symbols()`."""
        return _fractions(self.moles @ stoichiometry(self.components))
