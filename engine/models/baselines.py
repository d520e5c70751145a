"""The standard models that `atlas` is compared with. Each is fitted per property, on its scale."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge

from engine.data.glasses import Glasses
from engine.models.features import coordinates, features
from engine.models.progress import with_progress
from engine.properties import MAIN_KEYS, PROPERTIES

_DEPTHS = (6, 9, 12)
_MOST_TREES = 1500


def linear_model() -> Ridge:
    return Ridge(alpha=0.1)


def baseline_predictions(
    train: Glasses, validation: np.ndarray, test: Glasses, seed: int
) -> dict[str, pd.DataFrame]:
    """By model: a row per test glass and a column per property. `validation` marks rows of `train`."""
    points, asked = (coordinates(glasses.atom_fractions().toarray()) for glasses in (train, test))
    known = np.flatnonzero(points.any(axis=0))

    def described(rows: np.ndarray) -> np.ndarray:
        return np.hstack([rows[:, known], features(rows, known[:0])])

    results: dict[str, dict[str, np.ndarray]] = {"Linear": {}, "Extra trees": {}, "XGBoost": {}}
    for key, row in with_progress(PROPERTIES.items(), "Baselines"):
        measured = train.records[key].notna().to_numpy()
        inputs, targets = points[measured], row.to_scale(train.records[key].to_numpy()[measured])
        scaled = {"Linear": linear_model().fit(inputs, targets).predict(asked)}
        if key in MAIN_KEYS:
            trees = ExtraTreesRegressor(100, max_features=0.3, n_jobs=-1, random_state=seed)
            scaled["Extra trees"] = trees.fit(described(inputs), targets).predict(described(asked))
            scaled["XGBoost"] = tuned_xgboost(inputs, targets, validation[measured], asked, seed)
        for name, values in scaled.items():
            results[name][key] = row.from_scale(values)
    return {
        name: pd.DataFrame(columns, test.records.index, dtype="float32") for name, columns in results.items()
    }


def tuned_xgboost(
    inputs: np.ndarray, targets: np.ndarray, validation: np.ndarray, asked: np.ndarray, seed: int
) -> np.ndarray:
    """Depth and the number of trees are chosen on the validation glasses; then it is fitted to all."""
    from xgboost import XGBRegressor  # a development dependency

    shares = sparse.csr_matrix(inputs)
    fixed = {"learning_rate": 0.06, "subsample": 0.8, "colsample_bytree": 0.7, "random_state": seed}
    trials = [
        XGBRegressor(
            n_estimators=_MOST_TREES, max_depth=depth, eval_metric="mae", early_stopping_rounds=60, **fixed
        )
        for depth in _DEPTHS
    ]
    for trial in trials:
        held = [(shares[validation], targets[validation])]
        trial.fit(shares[~validation], targets[~validation], eval_set=held, verbose=False)
    best = min(trials, key=lambda trial: trial.best_score)
    final = XGBRegressor(n_estimators=best.best_iteration + 1, max_depth=best.max_depth, **fixed)
    return final.fit(shares, targets).predict(sparse.csr_matrix(asked))
