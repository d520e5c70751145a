"""What `atlas` sees of a glass. Every feature is smooth in the atom fractions, so a trace changes little."""

from functools import cache

import numpy as np

from engine.chemistry.elements import element_symbols, element_table

_ANIONS = ("O", "F", "Cl", "Br", "I")  # S, Se and Te count as cations: they form networks of their own
_SOFTENING = 0.002  # gives the square root a finite slope at zero
_SKEWED = ["atomic_weight", "dipole_polarizability", "ionization_energy_2", "ionization_energy_3", "density"]


@cache
def is_anion() -> np.ndarray:
    return np.isin(element_symbols(), _ANIONS)


@cache
def _descriptors() -> np.ndarray:
    """Standardised element properties, then their squares: (n_elements, 2 × n_descriptors)."""
    table = element_table().select_dtypes("number").drop(columns="atomic_number")
    table["group_id"] = table["group_id"].fillna(3)  # lanthanides and actinides
    table["field_strength"] = table["ion_charge"] / (table["ionic_radius"] + 140) ** 2
    table[_SKEWED] = np.log(table[_SKEWED])
    standard = ((table - table.mean()) / table.std()).fillna(0).clip(-3, 3).to_numpy(np.float32)
    return np.hstack([standard, standard**2])


def coordinates(atoms: np.ndarray) -> np.ndarray:
    """Each cation's share of the cations and each anion's share of all atoms, (n_glasses, n_elements)."""
    cations = atoms[:, ~is_anion()].sum(axis=1, keepdims=True)
    return (atoms / np.where(is_anion(), 1, np.maximum(cations, 0.01))).astype(np.float32)


def log_atomic_mass(atoms: np.ndarray) -> np.ndarray:
    return np.log(atoms @ element_table()["atomic_weight"].to_numpy()).astype(np.float32)


def features(points: np.ndarray, known: np.ndarray) -> np.ndarray:
    """From `coordinates`. Elements outside the columns `known` act through their properties alone."""
    shares = points[:, known]
    mean, mean_square = np.hsplit(np.where(is_anion(), 0, points) @ _descriptors(), 2)
    anions = points[:, is_anion()].sum(axis=1, keepdims=True)
    anions_per_cation = anions / np.maximum(1 - anions, 0.1)
    spread = soft_root(np.maximum(mean_square - mean**2, 0))
    return np.hstack([shares, soft_root(shares), mean, spread, anions_per_cation])


def soft_root(values: np.ndarray) -> np.ndarray:
    return np.sqrt(values + _SOFTENING) - _SOFTENING**0.5
