"""Learns the settings of `residuals` from SciGlass: each source plays a team that reveals a few glasses."""

from dataclasses import astuple

import numpy as np
import pandas as pd
from scipy import optimize, special

from engine.models.protocol import COVERAGE
from engine.models.residuals import Kernel, Process, squared_distances, width_factor
from engine.properties import MAIN_KEYS

REVEALED = 5
_ASKED = 5
_TRIALS_PER_PROPERTY = 1500


def fit_residual_settings(
    points: np.ndarray, sources: pd.Series, errors: pd.DataFrame, half_widths: pd.DataFrame, seed: int
) -> dict[str, np.ndarray]:
    """From out-of-fold errors. The kernel minimises the error left; a scale per property gives 95%."""
    random = np.random.default_rng(seed)
    trials = {key: _trials(sources, errors[key].notna().to_numpy(), random) for key in errors}
    squared = {
        key: squared_distances(points[rows], points[rows[:, :REVEALED]]) for key, rows in trials.items()
    }

    def play(kernel: Kernel, key: str) -> tuple[np.ndarray, Process, np.ndarray]:
        covariance, residuals = kernel(squared[key]), errors[key].to_numpy()[trials[key], None]
        process, cross = Process.at(covariance[:, :REVEALED]), covariance[:, REVEALED:]
        left = residuals[:, REVEALED:] - cross @ process.weights(residuals[:, :REVEALED])
        return np.abs(left[..., 0]), process, cross

    def kernel_at(free: np.ndarray) -> Kernel:
        return Kernel(float(special.expit(free[0])), *np.exp(free[1:]).tolist())

    def log_error(free: np.ndarray) -> float:
        return sum(np.log(play(kernel_at(free), key)[0].mean()) for key in errors if key in MAIN_KEYS)

    start = np.array([0.3, -0.7, -2.0])
    kernel = kernel_at(optimize.minimize(log_error, start, method="Nelder-Mead", tol=0.01).x)

    def covering_scale(key: str) -> float:
        left, process, cross = play(kernel, key)
        relative = (errors[key] / half_widths[key]).to_numpy()[trials[key][:, :REVEALED], None]
        unexplained, surprise = process.unexplained(cross), process.surprise(relative)
        before = half_widths[key].to_numpy()[trials[key][:, REVEALED:]]
        scales = np.geomspace(0.5, 4, 60)
        coverage = [(left <= before * width_factor(unexplained, surprise, scale)).mean() for scale in scales]
        return float(np.interp(COVERAGE, coverage, scales))

    return {
        "residuals.kernel": np.array(astuple(kernel)),
        "residuals.scales": np.array([covering_scale(key) for key in errors]),
    }


def _trials(sources: pd.Series, measured: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Rows of one source per trial, the revealed ones first: (n_trials, revealed + asked)."""
    size, rows = REVEALED + _ASKED, np.flatnonzero(measured)
    groups = [rows[own] for own in sources[measured].groupby(sources).indices.values() if len(own) >= size]
    shares = np.array([len(group) - REVEALED for group in groups])
    chosen = random.choice(len(groups), _TRIALS_PER_PROPERTY, p=shares / shares.sum())
    return np.array([random.choice(groups[index], size, replace=False) for index in chosen])
