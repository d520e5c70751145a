"""`informed` and `blind-N` as served: an ensemble per property, for glasses of two oxides."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from engine.chemistry.composition import Compositions
from engine.chemistry.elements import element_symbols
from engine.data.families import OXIDE_OXYGEN
from engine.errors import GlassRefused
from engine.models.binary_encoding import Encoding
from engine.models.binary_networks import GROUPS, member_outputs
from engine.models.per_property import Answer, PerProperty
from engine.models.protocol import SIGMAS_IN_INTERVAL
from engine.models.surroundings import array_group

_MARGIN = 0.02  # mole fraction: this far past a system's training glasses still counts as among them
_GLASSES_AT_ONCE = 4096


def _two_oxides(fractions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each glass's two columns and their fractions, both (n_glasses, 2)."""
    columns = np.argsort(-fractions, axis=1)[:, :2]
    return columns, np.take_along_axis(fractions, columns, axis=1)


def least_fractions(fractions: np.ndarray) -> np.ndarray:
    """(n_oxides, n_oxides): the least of the row's oxide in a glass with the column's, or infinity."""
    least = np.full((fractions.shape[1],) * 2, np.inf, np.float32)
    columns, amounts = _two_oxides(fractions)
    np.minimum.at(least, (columns, columns[:, ::-1]), amounts)
    return least


class PropertyEnsemble:
    """One property's members. Glasses are given as atom fractions."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.encoding, self._arrays = Encoding(array_group(arrays, "encoding")), arrays
        self._weights = {
            name: half.astype(np.float32) for name, half in array_group(arrays, "weights").items()
        }
        self._informed = f"{GROUPS[0]}.0.weight" in self._weights

    def member_values(self, atoms: np.ndarray) -> np.ndarray:
        """(n_members, n_glasses), for glasses that it takes."""
        centre, spread = self._arrays["scale"]
        return centre + spread * member_outputs(self._weights, self.encoding.inputs(atoms, self._informed))

    def takes(self, atoms: np.ndarray) -> np.ndarray:
        return (self.encoding.oxide_fractions(atoms) > 0).sum(axis=1) == 2

    def among_training_glasses(self, atoms: np.ndarray) -> np.ndarray:
        """Whether it was trained on this pair of oxides, to both sides of each glass."""
        columns, amounts = _two_oxides(self.encoding.oxide_fractions(atoms))
        return (amounts + _MARGIN >= self._arrays["least_fractions"][columns, columns[:, ::-1]]).all(axis=1)

    def answer(self, atoms: np.ndarray) -> Answer:
        (mean, half_width), (near, far) = np.full((2, len(atoms)), np.nan), self._arrays["allowances"]
        for start in range(0, len(atoms), _GLASSES_AT_ONCE):
            rows = start + np.flatnonzero(self.takes(atoms[start : start + _GLASSES_AT_ONCE]))
            members = self.member_values(atoms[rows])
            allowance = np.where(self.among_training_glasses(atoms[rows]), near, far)
            mean[rows] = members.mean(axis=0)
            half_width[rows] = np.hypot(allowance, SIGMAS_IN_INTERVAL * members.std(axis=0))
        return Answer(mean, half_width, self._reasons(atoms, np.isnan(mean)))

    def _reasons(self, atoms: np.ndarray, unanswered: np.ndarray) -> np.ndarray:
        reasons, unknown = np.full(len(atoms), "", object), (atoms > 0) & ~self.encoding.known_elements
        lacking = [f"This property's networks know no oxide of {symbol}." for symbol in element_symbols()]
        reasons[unanswered] = "This property's networks know these elements only in other oxidation states."
        rows = unanswered & unknown.any(axis=1)
        reasons[rows] = np.array(lacking, object)[unknown[rows].argmax(axis=1)]
        return reasons


def _checked_atoms(glasses: Compositions) -> np.ndarray:
    atoms = glasses.atom_fractions()
    refused = ((atoms > 0).sum(axis=1) != 3) | (atoms[:, element_symbols().index("O")] < OXIDE_OXYGEN)
    if refused.any():
        raise GlassRefused(
            "This model takes only binary oxide glasses, such as 70B2O3-30Na2O. Use atlas for any other.",
            np.flatnonzero(refused),
        )
    return atoms


class BinaryEnsemble(PerProperty):
    @cached_property
    def _ensembles(self) -> dict[str, PropertyEnsemble]:
        return {key: PropertyEnsemble(array_group(self._arrays, key)) for key in self.keys}

    def _answers(self, glasses: Compositions, keys: Sequence[str]) -> list[Answer]:
        atoms = _checked_atoms(glasses)
        return [self._ensembles[key].answer(atoms) for key in keys]
