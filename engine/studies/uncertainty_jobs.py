"""The uncertainty study's two jobs for each property: KISS-GP, and Table 1's baselines on the same split."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from engine.bundle import Part
from engine.data.glasses import Glasses, load_sciglass
from engine.data.splits import is_test
from engine.data.uncertainty_steps import Prepared, prepare, validation_folds
from engine.models.baselines import linear_model, tuned_xgboost
from engine.models.deep_kernel import Problem, Recipe, plain_loss
from engine.models.kiss_gp import fractions_of, network_inputs, widened
from engine.models.kiss_gp_training import Effort, train_mixture
from engine.models.network import forward
from engine.models.trainer import choose_device
from engine.properties import PROPERTIES
from engine.studies.run import Run, Stopwatch, data_hash


@dataclass(frozen=True, eq=False)
class Dataset:
    """One property's prepared glasses. The test fifth is that of the accuracy study's random split."""

    key: str
    prepared: Prepared
    development: Glasses
    test: Glasses

    def fractions(self, glasses: Glasses) -> np.ndarray:
        return fractions_of(glasses.compositions(), self.prepared.components)

    def values(self, glasses: Glasses) -> np.ndarray:
        return glasses.records[self.key].to_numpy(float)

    def problem(self, run: Run) -> Problem:
        glasses, folds = self.development, validation_folds(len(self.development), run.seed)
        return Problem(
            self.fractions(glasses), self.values(glasses), folds, choose_device(run.device), run.seed
        )


def dataset_of(records: Glasses, key: str) -> Dataset:
    prepared = prepare(records, key)
    glasses = prepared.account.glasses
    test = is_test(glasses, "random")
    return Dataset(key, prepared, glasses.take(~test), glasses.take(test))


def settings_of(effort: Effort) -> dict[str, Any]:
    """As a manifest gives them back."""
    return json.loads(json.dumps(asdict(effort)))


def _info(stopwatch: Stopwatch, effort: Effort, records: Glasses) -> dict[str, Any]:
    return {"data_hash": data_hash(records), "settings": settings_of(effort)} | stopwatch.account()


def build_mixture(run: Run, effort: Effort, key: str, load: Callable[[], Glasses] = load_sciglass) -> Part:
    stopwatch, records = Stopwatch(run), load()
    data = dataset_of(records, key)
    trained = train_mixture(data.problem(run), data.prepared.components, effort, PROPERTIES[key].label)
    tables = {"search": trained.search, "starts": trained.starts}
    return Part(_info(stopwatch, effort, records), trained.arrays, tables)


def build_baselines(run: Run, effort: Effort, key: str, load: Callable[[], Glasses] = load_sciglass) -> Part:
    """Each is tuned on the first fold's validation glasses, and then fitted to all but the test glasses."""
    stopwatch, records = Stopwatch(run), load()
    data = dataset_of(records, key)
    problem, asked = data.problem(run), data.fractions(data.test)
    percent = 100 * problem.fractions  # so that the linear model's ridge is next to none
    predicted = {
        "Linear regression": linear_model().fit(percent, problem.values).predict(100 * asked),
        "XGBoost": tuned_xgboost(problem.fractions, problem.values, problem.validation[0], asked, run.seed),
        "Deep network": _tuned_network(problem, effort, asked, f"{PROPERTIES[key].label}: baseline"),
    }
    scores = pd.DataFrame(
        {"model": model, "test": r2_score(data.values(data.test), values)}
        for model, values in predicted.items()
    )
    return Part(_info(stopwatch, effort, records), tables={"scores": scores})


def _tuned_network(problem: Problem, effort: Effort, asked: np.ndarray, label: str) -> np.ndarray:
    """The deep kernel's network, with no GP after it."""

    def predicted(recipe: Recipe, held_out: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        network = widened(problem.train(plain_loss, recipe, [held_out], label))
        return problem.in_units(forward(network, inputs)[0, :, 0])

    def score(recipe: Recipe) -> float:
        return r2_score(problem.values[validation], predicted(recipe, validation, problem.inputs[validation]))

    validation = problem.validation[0]
    best = max(effort.recipes(), key=score)
    return predicted(best, np.zeros_like(validation), network_inputs(asked, problem.centre))
