"""Interval widths, learned from the errors of networks on sources that they never saw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from scipy.special import ndtri

from engine.data.glasses import Glasses
from engine.models.atlas import half_widths
from engine.models.atlas_networks import Workbench, dense_atoms, distil
from engine.models.landmarks import REACH, SPACING
from engine.models.protocol import COVERAGE
from engine.models.trainer import Schedule

_DEGREES = 3  # of Student's t: with tails this heavy, a few wrong records cannot widen a whole region
_T_95 = 3.2  # its 95% half-width
_SHRINKAGE = 0.006  # where nothing was measured, the width stays the typical one


@dataclass(frozen=True, eq=False)
class Widths:
    arrays: dict[str, np.ndarray]
    out_of_fold: pd.DataFrame  # the training glasses' half-widths, by networks that did not see their source


def fit_widths(
    bench: Workbench,
    glasses: Glasses,
    errors: pd.DataFrame,
    distances: pd.DataFrame,
    folds: np.ndarray,
    plan: Schedule,
) -> Widths:
    """A small network learns the size of the error; a conformal scale on unseen sources gives 95%."""
    atoms, present, far = dense_atoms(glasses), errors.notna().to_numpy(), distances.to_numpy()
    typical = errors.abs().quantile(COVERAGE).to_numpy()
    sizes = errors.abs().to_numpy() / typical
    growth = np.array([_growth(*pair) for pair in zip(sizes.T, far.T, strict=True)])

    # One source's errors are alike, so a large source is less evidence than its size suggests.
    source_size = glasses.sources().groupby(glasses.sources()).transform("size").to_numpy()[:, None]
    rarity = present.sum(axis=0).max() / present.sum(axis=0)
    pull = bench.tensor(present * 2 * np.sqrt(rarity / (1 + source_size / 30)))
    goal, away, slope = (bench.tensor(array) for array in (np.nan_to_num(sizes), far, growth))

    def student_t(outputs: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
        widths = half_widths(outputs.exp(), away[batch], slope, 1)
        misses = torch.log1p((_T_95 * goal[batch] / widths).square() / _DEGREES)
        surprise = widths.log() + (_DEGREES + 1) / 2 * misses
        return (surprise * pull[batch] + _SHRINKAGE * outputs.square()).sum() / batch.shape[1]

    rows = [np.flatnonzero(folds != fold) for fold in np.unique(folds)]
    weights = bench.train(atoms, errors.shape[1], rows, student_t, plan, "Interval widths")
    unseen = half_widths(np.exp(bench.outputs_by_fold(weights, atoms, folds)), far, growth, 1)
    scale = typical * np.nanquantile(sizes / unseen, COVERAGE, axis=0, method="higher")
    # The members' mean is smoother than any one of them.
    mean = bench.outputs(weights, atoms).mean(axis=0)
    served = distil(bench, atoms, mean, np.where(present, 1, 0.2), plan, "Served widths")
    network = bench.export(served, np.log(scale), np.ones(len(scale)))
    arrays = {f"width.{name}": array for name, array in network.items()}
    return Widths(
        arrays | {"width_growth": growth, "typical_width": scale},
        pd.DataFrame(unseen * scale, errors.index, errors.columns),
    )


def _growth(sizes: np.ndarray, distances: np.ndarray) -> float:
    """How fast the 95th percentile of the error rises from the nearest glasses to the furthest."""
    present = np.isfinite(sizes)
    sizes, excess = sizes[present], np.maximum(distances[present] - SPACING, 0)
    near, far = excess <= np.quantile(excess, 0.4), excess >= np.quantile(excess, 0.85)
    rise = np.quantile(sizes[far], COVERAGE) - np.quantile(sizes[near], COVERAGE)
    run = max(excess[far].mean() - excess[near].mean(), 0.01)
    # Part of the rise is the chemistry of sparse regions, which the network learns.
    return max(0.7 * rise / run, 0.5 / REACH)


def error_shape(relative: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The distribution of (measured − predicted) / half-width, for the chance of meeting targets."""
    normal_scores = ndtri(relative.rank() / (relative.count() + 1))
    return {
        "error_quantiles": relative.quantile((np.arange(200) + 0.5) / 200).astype("float32"),
        "error_correlation": normal_scores.corr(min_periods=200).fillna(0).astype("float32"),
    }
