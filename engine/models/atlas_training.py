"""The recipe for `atlas`.

Scouts, each blind to some sources, show the real errors: those give the intervals and expose wrong records.
A large ensemble then learns from the cleaned glasses, and teaches one network small enough to serve.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from engine.data.cleaning import Step, apply_steps
from engine.data.glasses import Glasses
from engine.data.splits import source_folds
from engine.data.training_steps import TRAINING_ONLY
from engine.models.atlas import Atlas, in_units
from engine.models.atlas_networks import Workbench, dense_atoms, distil, fit_measurements
from engine.models.baselines import linear_model
from engine.models.calibration import error_shape, fit_widths
from engine.models.features import coordinates
from engine.models.landmarks import Landmarks
from engine.models.lessons import lessons
from engine.models.physics import scaled_properties
from engine.models.residual_settings import fit_residual_settings
from engine.models.slips import slip_steps
from engine.models.surroundings import Surroundings
from engine.models.trainer import Schedule
from engine.properties import MAIN_KEYS, PROPERTIES


@dataclass(frozen=True)
class Effort:
    folds: int
    scout: Schedule
    teachers: int
    teacher: Schedule
    variations: float  # per measured glass, on which the student also copies the teacher
    student: Schedule
    widths: Schedule


_FEWEST_VALUES = 300  # for calibrating a further property
_WIDTHS = Schedule(width=64, depth=2, epochs=10, weight_decay=0.3)
EFFORTS = {
    "quick": Effort(
        folds=5,
        scout=Schedule(width=256, depth=4, epochs=14, rate=1.2e-2),
        teachers=2,
        teacher=Schedule(width=384, depth=5, epochs=64, weight_decay=0.02),
        variations=1.5,
        student=Schedule(width=256, depth=5, epochs=30, weight_decay=0.01),
        widths=_WIDTHS,
    ),
    "full": Effort(
        folds=10,
        scout=Schedule(width=256, depth=4, epochs=20, rate=1.2e-2),
        teachers=12,
        teacher=Schedule(width=512, depth=5, epochs=80, weight_decay=0.02),
        variations=8,
        student=Schedule(width=256, depth=5, epochs=60, weight_decay=0.01),
        widths=_WIDTHS,
    ),
}


@dataclass(frozen=True, eq=False)
class TrainedAtlas:
    model: Atlas
    teacher: Callable[[Glasses], pd.DataFrame]
    steps: tuple[Step, ...]  # what cleaned the glasses that it was given
    tables: dict[str, pd.DataFrame]


def train_atlas(given: Glasses, effort: Effort, device: torch.device, seed: int) -> TrainedAtlas:
    glasses = apply_steps(given, TRAINING_ONLY)
    index, everything = glasses.records.index, np.arange(len(glasses))
    points = coordinates(dense_atoms(glasses))
    bench = Workbench.for_data(glasses, device, seed)

    folds = source_folds(glasses, effort.folds)
    other_folds = [np.flatnonzero(folds != fold) for fold in range(effort.folds)]
    scouts = fit_measurements(bench, glasses, other_folds, effort.scout, "Scouts")

    def scout(versions: Glasses) -> pd.DataFrame:
        atoms = dense_atoms(versions)
        latents = bench.latents(bench.outputs_by_fold(scouts, atoms, folds), atoms)
        return pd.DataFrame(scaled_properties(latents, list(PROPERTIES)), index, list(PROPERTIES))

    targets = pd.DataFrame({key: row.to_scale(glasses.records[key]) for key, row in PROPERTIES.items()})
    errors = targets - scout(glasses)
    against_linear = _against_linear(points, targets, errors, folds)
    worthwhile = (against_linear["ratio"] < 1) & (errors.count() >= _FEWEST_VALUES)
    keys = [key for key in PROPERTIES if key in MAIN_KEYS or worthwhile[key]]
    errors = errors[keys]

    # Wrong records stay in the calibration, because a new measurement can be wrong too.
    distances = _distances_to_other_folds(points, errors.notna(), folds)
    widths = fit_widths(bench, glasses, errors, distances, folds, effort.widths)
    residual_settings = fit_residual_settings(points, glasses.sources(), errors, widths.out_of_fold, seed)
    slips = slip_steps(glasses, scout, widths.out_of_fold, distances)
    cleaned = apply_steps(glasses, slips)

    teachers = fit_measurements(bench, cleaned, [everything] * effort.teachers, effort.teacher, "Teachers")
    asked, pull = lessons(cleaned, effort.variations, np.random.default_rng(seed))
    student = distil(
        bench, asked, bench.outputs(teachers, asked).mean(axis=0), pull, effort.student, "Served network"
    )

    def teacher(others: Glasses) -> pd.DataFrame:
        atoms = dense_atoms(others)
        latents = bench.latents(bench.outputs(teachers, atoms).mean(axis=0), atoms)
        return pd.DataFrame(in_units(scaled_properties(latents, keys), keys), others.records.index, keys)

    network = bench.export(student, bench.latent_centre, bench.latent_spread)
    arrays = {
        **{f"network.{name}": array for name, array in network.items()},
        **Surroundings.arrays_at([points[cleaned.records[key].notna()] for key in keys]),
        **widths.arrays,
        **residual_settings,
        "known_elements": bench.known,
    }
    tables = error_shape(errors / widths.out_of_fold) | {"against_linear": against_linear}
    return TrainedAtlas(Atlas(keys, arrays), teacher, (*TRAINING_ONLY, *slips), tables)


def _distances_to_other_folds(points: np.ndarray, measured: pd.DataFrame, folds: np.ndarray) -> pd.DataFrame:
    distances = np.empty(measured.shape)
    for fold in np.unique(folds):
        others = Landmarks.cover([points[rows & (folds != fold)] for rows in measured.to_numpy().T])
        distances[folds == fold] = others.distances(points[folds == fold], range(measured.shape[1]))
    return pd.DataFrame(distances, measured.index, measured.columns)


def _against_linear(
    points: np.ndarray, targets: pd.DataFrame, errors: pd.DataFrame, folds: np.ndarray
) -> pd.DataFrame:
    """The scouts' mean error over a linear model's. A further property needs it to be below 1."""

    def ratio(key: str) -> float:
        rows = targets[key].notna().to_numpy()
        linear = cross_val_predict(
            linear_model(), points[rows], targets[key][rows], cv=PredefinedSplit(folds[rows])
        )
        return errors[key].abs().mean() / (targets[key][rows] - linear).abs().mean()

    return pd.DataFrame({"ratio": {key: ratio(key) for key in targets}})
