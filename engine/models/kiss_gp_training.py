"""Trains one property's `kiss-gp`: the search, the starts in each fold, and the noise. All on validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from engine.models.deep_kernel import Network, Problem, Recipe, marginal_loss
from engine.models.grid_gp import KERNELS, GridGP
from engine.models.grid_interpolation import from_caches, interpolation
from engine.models.kiss_gp import Posterior
from engine.models.protocol import COVERAGE, SIGMAS_IN_INTERVAL

_CLEARLY_BETTER = 0.99  # another kernel must leave less than this share of the RBF's squared error


@dataclass(frozen=True)
class Effort:
    width: int
    depth: int
    epochs: float
    starts: int  # in each fold
    rates: tuple[float, ...]
    weight_decays: tuple[float, ...]
    search_folds: int

    def recipes(self) -> list[Recipe]:
        pairs = product(self.rates, self.weight_decays)
        return [Recipe(self.width, self.depth, self.epochs, rate, decay) for rate, decay in pairs]


EFFORTS = {
    "quick": Effort(80, 3, 80, 3, (0.01, 0.025), (0.1, 0.4), 2),
    "full": Effort(128, 3, 160, 100, (0.005, 0.01, 0.025), (0.03, 0.1, 0.4), 5),
}


@dataclass(frozen=True, eq=False)
class TrainedMixture:
    arrays: dict[str, np.ndarray]  # for `Mixture`
    search: pd.DataFrame  # rate, weight_decay, kernel, validation, chosen
    starts: pd.DataFrame  # fold, start, train, validation, chosen; the scores are R²


def train_mixture(problem: Problem, components: Sequence[str], effort: Effort, label: str) -> TrainedMixture:
    search, recipe, kernel = _search(problem, effort, label)
    held_out = np.repeat(problem.validation, effort.starts, axis=0)
    network = problem.train(marginal_loss, recipe, list(held_out), f"{label}: folds")
    features = problem.features(network)
    starts = pd.DataFrame(
        {"fold": member // effort.starts, "start": member % effort.starts}
        | _scores(problem, features[member], held_out[member], kernel)
        for member in range(len(held_out))
    )
    best = starts.groupby("fold")["validation"].idxmax().to_numpy()
    chosen = {name: weights[best] for name, weights in network.items()}
    arrays = _export(problem, chosen, features[best], kernel)
    arrays["components"] = np.frombuffer(" ".join(components).encode(), np.uint8)
    return TrainedMixture(arrays, search, starts.assign(chosen=starts.index.isin(best)))


def _fitted(problem: Problem, features: np.ndarray, held_out: np.ndarray, kernel: str) -> GridGP:
    process = GridGP(features[~held_out], problem.targets[~held_out], kernel, problem.device)
    process.fit()
    return process


def _scores(problem: Problem, features: np.ndarray, held_out: np.ndarray, kernel: str) -> dict[str, float]:
    predicted = interpolation(features) @ _fitted(problem, features, held_out, kernel).solved()[0]
    return {
        name: r2_score(problem.targets[rows], predicted[rows])
        for name, rows in (("train", ~held_out), ("validation", held_out))
    }


def _search(problem: Problem, effort: Effort, label: str) -> tuple[pd.DataFrame, Recipe, str]:
    held_out, trials = list(problem.validation[: effort.search_folds]), {}
    for recipe in effort.recipes():
        features = problem.features(problem.train(marginal_loss, recipe, held_out, f"{label}: search"))
        for kernel in KERNELS:
            folds = [_scores(problem, *fold, kernel) for fold in zip(features, held_out, strict=True)]
            trials[recipe, kernel] = float(np.mean([scores["validation"] for scores in folds]))
    best = min(trials, key=lambda trial: (1 - trials[trial]) * (_CLEARLY_BETTER if trial[1] == "RBF" else 1))
    table = pd.DataFrame(
        {"rate": recipe.rate, "weight_decay": recipe.weight_decay, "kernel": kernel}
        | {"validation": score, "chosen": (recipe, kernel) == best}
        for (recipe, kernel), score in trials.items()
    )
    return table, *best


def _export(problem: Problem, network: Network, features: np.ndarray, kernel: str) -> dict[str, np.ndarray]:
    folds = zip(features, problem.validation, strict=True)
    means, roots = zip(*(_fitted(problem, *fold, kernel).caches() for fold in folds), strict=True)
    rank = max(root.shape[1] for root in roots)
    padded = np.stack([np.pad(root, [(0, 0), (0, rank - root.shape[1])]) for root in roots])
    on_grid, scale = problem.in_units(np.stack(means)), problem.values.std()
    posterior = Posterior(*from_caches(features, on_grid, scale * padded), noise=0)
    return {f"network.{name}": weights for name, weights in network.items()} | {
        "centre": problem.centre,
        "means": on_grid.astype(np.float32),
        "roots": padded.astype(np.float16),
        "root_scale": np.array([scale]),
        "noise": np.array([_noise(problem, posterior)]),
    }


def _noise(problem: Problem, posterior: Posterior) -> float:
    """The least noise with which intervals around each fold's predictions cover its validation glasses.

    A GP's own estimate is too small, since its features were fitted to the very glasses that it sees.
    """
    needed = ((posterior.means - problem.values) / SIGMAS_IN_INTERVAL) ** 2 - posterior.model_sigma**2
    return float(np.sqrt(max(np.quantile(needed[problem.validation], COVERAGE), 0)))
