"""The compositions on which the served network copies its teacher. They carry no measurements."""

import numpy as np

from engine.chemistry.elements import element_table
from engine.data.glasses import Glasses
from engine.data.sciglass_values import MEASURED
from engine.models.atlas_networks import dense_atoms, with_repeats
from engine.models.features import is_anion
from engine.models.physics import LATENTS, latents_behind
from engine.properties import MAIN_KEYS


def lessons(glasses: Glasses, per_glass: float, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Atom fractions, and how much each of the network's outputs counts there.

    Beside the measured glasses come variations of them: amounts jittered, a minor element left out, or
    part of another glass mixed in. An output counts most where its property was measured.
    """
    atoms = dense_atoms(glasses)
    feeds = np.array([[latent in latents_behind(key) for latent in LATENTS] for key in MEASURED])
    importance = np.where(feeds[np.isin(list(MEASURED), MAIN_KEYS)].any(axis=0), 1, 0.3)
    measured = glasses.records[list(MEASURED)].notna().to_numpy() @ feeds
    pull = (importance * np.where(measured, 1, 0.08)).astype(np.float32)

    rows = with_repeats(glasses, np.arange(len(atoms)))
    parents, partners = random.choice(rows, size=(2, int(per_glass * len(atoms))))
    varied = atoms[parents]
    mixed = random.random(len(varied)) < 0.3
    varied[mixed] += atoms[partners[mixed]] * random.random((mixed.sum(), 1), np.float32) ** 3
    return (
        np.vstack([atoms[rows], _vary_cations(varied, random)]),
        np.vstack([pull[rows], 0.5 * pull[parents]]),
    )


def _vary_cations(atoms: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Rescale each cation, and the anions so that the charges still balance."""
    rows, columns = np.nonzero(atoms * ~is_anion())
    strength = random.exponential(0.2, len(atoms))[rows]
    kept = (random.random(len(rows)) > 0.06) | (atoms[rows, columns] > 0.1)
    varied = atoms.copy()
    varied[rows, columns] *= np.exp(strength * random.standard_normal(len(rows))) * kept
    charges = element_table()["ion_charge"].fillna(0).to_numpy(np.float32) * ~is_anion()
    varied[:, is_anion()] *= ((varied @ charges + 1e-6) / (atoms @ charges + 1e-6))[:, None]
    return varied / varied.sum(axis=1, keepdims=True)
