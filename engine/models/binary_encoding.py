"""Turns glasses into what a blind or informed network reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.chemistry.elements import element_symbols
from engine.chemistry.formulas import stoichiometry
from engine.models.binary_networks import (
    BLIND,
    GROUPS,
    INFORMED,
    Inputs,
    Stacks,
    blind_stacks,
    informed_inputs,
    informed_stacks,
    parameter_count,
)
from engine.models.element_vectors import FORMERS, element_vectors


@dataclass(frozen=True, eq=False)
class Encoding:
    """One property's oxides and element vectors, as arrays that a bundle can hold."""

    arrays: Mapping[str, np.ndarray]

    @classmethod
    def for_oxides(cls, oxides: Sequence[str], fraction_gain: float) -> Self:
        """Without a gain, the one input that varies would drown among the element's properties."""
        atoms, symbols = stoichiometry(oxides), np.array(element_symbols())
        used = np.flatnonzero(atoms.any(axis=0))
        vectors, former = (
            element_vectors(list(symbols[used])).to_numpy(),
            np.isin(symbols[used], list(FORMERS)),
        )
        arrays = {"oxides": atoms.astype(np.float32), "fraction_gain": np.array([fraction_gain])}
        for group, own in zip(GROUPS, (former, ~former), strict=True):
            arrays |= {f"{group}.columns": used[own], f"{group}.vectors": vectors[own]}
        return cls(arrays)

    @property
    def known_elements(self) -> np.ndarray:
        """A mask over `element_symbols()`."""
        return self.arrays["oxides"].sum(axis=0) > 0

    def stacks(self, model: str) -> Stacks:
        formers, others = (self.arrays[f"{group}.vectors"] for group in GROUPS)
        informed = informed_stacks(formers.shape[1] + 1, len(formers), len(others))
        if model == INFORMED:
            return informed
        return blind_stacks(len(self.arrays["oxides"]), BLIND[model], parameter_count(informed))

    def oxide_fractions(self, atoms: np.ndarray) -> np.ndarray:
        """From atom fractions, so that NaPO3 is Na2O-P2O5. NaN where these oxides cannot make the glass."""
        oxides = self.arrays["oxides"].astype(float)
        moles = (atoms @ np.linalg.pinv(oxides)).round(12)
        moles[np.abs(moles @ oxides - atoms).max(axis=1) > 1e-9] = np.nan
        return moles / moles.sum(axis=1, keepdims=True)

    def inputs(self, atoms: np.ndarray, informed: bool) -> Inputs:
        if not informed:
            return Inputs({"fractions": self.oxide_fractions(atoms).astype(np.float32)}, {})
        gained = atoms * self.arrays["fraction_gain"]
        return informed_inputs(
            {group: self.arrays[f"{group}.vectors"] for group in GROUPS},
            {group: gained[:, self.arrays[f"{group}.columns"]] for group in GROUPS},
        )
