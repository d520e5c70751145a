"""Errors and coverage, each with a 90% range from resampling sources, since one source's errors are alike."""

import numpy as np
import pandas as pd

from engine.models.protocol import COVERAGE
from engine.properties import MAIN_KEYS

POOLED = "main nine"
THIRDS = ("nearest third", "middle third", "furthest third")
_RESAMPLES = 400


def mean_with_range(values: pd.Series, sources: pd.Series, name: str) -> dict[str, float]:
    totals = values.astype(float).groupby(sources, observed=True).agg(["sum", "count"]).to_numpy()
    picks = np.random.default_rng(0).integers(len(totals), size=(_RESAMPLES, len(totals)))
    low, high = np.quantile(np.divide(*totals[picks].sum(axis=1).T), [0.05, 0.95])
    return {name: float(values.mean()), f"{name}_low": low, f"{name}_high": high}


def error_scores(rows: pd.DataFrame) -> dict[str, float]:
    """From the columns `measured`, `predicted` and `source`."""
    errors = (rows["predicted"] - rows["measured"]).abs()
    return {
        "glasses": len(rows),
        **mean_with_range(errors, rows["source"], "mae"),
        "median_error": float(errors.median()),
        "rmse": float(np.sqrt(errors.pow(2).mean())),
    }


def interval_score(measured: pd.Series, low: pd.Series, high: pd.Series) -> float:
    """Width plus a penalty for misses (Gneiting and Raftery, 2007). Smaller is better."""
    misses = (low - measured).clip(lower=0) + (measured - high).clip(lower=0)
    return float((high - low + 2 / (1 - COVERAGE) * misses).mean())


def coverage_scores(rows: pd.DataFrame) -> dict[str, float]:
    """From those columns and `low` and `high`. The constant width is the best one for these very glasses."""
    measured, predicted = rows["measured"], rows["predicted"]
    errors = (predicted - measured).abs()
    constant = errors.quantile(COVERAGE)
    own = interval_score(measured, rows["low"], rows["high"])
    return {
        "glasses": len(rows),
        **mean_with_range(measured.between(rows["low"], rows["high"]), rows["source"], "coverage"),
        "mae": float(errors.mean()),
        "interval_score_ratio": own / interval_score(measured, predicted - constant, predicted + constant),
    }


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def error_ratios(errors: pd.DataFrame, beside: str, measure: str = "mae") -> pd.DataFrame:
    """From rows of `error_scores` with a `model` and a `property`: the main properties by model."""
    table = errors.pivot(index="property", columns="model", values=measure)
    main = table.loc[[key for key in MAIN_KEYS if key in table.index]]
    return main.div(main[beside], axis=0)
