"""The data preparation of Bishnoi et al., one property at a time, and their split."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import lars_path_gram

from engine.data.cleaning import PLAUSIBLE, Cleaned, Step, apply_steps, clean
from engine.data.glasses import Glasses
from engine.data.splits import composition_texts, is_test
from engine.properties import PROPERTIES, ZERO_KELVIN

FOLDS = 5
_AGREEMENT = 0.025
_MOST_DEVIATIONS = 3
_SUM_TOLERANCE = 0.1  # percent
_LARS_STEPS = 100
_ENOUGH = 0.99  # of the R² at the end of the curve
_VALIDATION_SHARE = 0.25  # of the glasses outside the test fifth: 60:20:20


@dataclass(frozen=True)
class Prepared:
    account: Cleaned
    selection: pd.DataFrame  # step, component, r2, kept

    @property
    def components(self) -> tuple[str, ...]:
        return _kept(self.selection)


def prepare(records: Glasses, key: str) -> Prepared:
    """The paper's steps, after the product's own two.

    Those come first because 75SiO2-25R2O would pass for a duplicate of silica, and a density of 4,122
    would set the standard deviation.
    """
    measured = records.take(records.records[key].notna().to_numpy())
    steps = [
        *PLAUSIBLE,
        Step(f"Duplicate over {_AGREEMENT:.1%} from its composition's mean", partial(_drop_discordant, key)),
        Step("Duplicates merged into their mean", partial(_merge, key)),
        Step(f"Beyond ±{_MOST_DEVIATIONS}σ", partial(_drop_extremes, key)),
    ]
    candidates = apply_steps(measured, steps)
    candidates = candidates.take(~is_test(candidates, "random"))
    selection = select_components(candidates, key)
    # A component that comes only beside unselected ones has no glass left to learn from.
    left = _keep_complete(_keep_within(_kept(selection), candidates))
    selection["kept"] &= selection["component"].isin(np.array(left.components)[left.used_columns()])
    steps += [
        Step("Holds a component that LARS left out", partial(_keep_within, _kept(selection))),
        Step(f"Components do not total 100 ± {_SUM_TOLERANCE}%", _keep_complete),
    ]
    return Prepared(clean(measured, steps, [key]), selection)


def _kept(selection: pd.DataFrame) -> tuple[str, ...]:
    return tuple(selection["component"][selection["kept"]])


def _drop_discordant(key: str, glasses: Glasses) -> Glasses:
    """Temperatures are compared in kelvin: a percentage of °C means nothing."""
    values = glasses.records[key].astype(float) - (ZERO_KELVIN if PROPERTIES[key].unit == "°C" else 0)
    means = values.groupby(composition_texts(glasses)).transform("mean")
    return glasses.take(((values - means).abs() <= _AGREEMENT * means.abs()).to_numpy())


def _merge(key: str, glasses: Glasses) -> Glasses:
    texts = composition_texts(glasses)
    merged = glasses.records.assign(**{key: glasses.records[key].groupby(texts).transform("mean")})
    return glasses.with_records(merged).take(~texts.duplicated().to_numpy())


def _drop_extremes(key: str, glasses: Glasses) -> Glasses:
    values = glasses.records[key].to_numpy(float)
    return glasses.take(np.abs(values - values.mean()) <= _MOST_DEVIATIONS * values.std())


def _keep_within(components: tuple[str, ...], glasses: Glasses) -> Glasses:
    return glasses.take(glasses.moles @ ~np.isin(glasses.components, components) == 0)


def _keep_complete(glasses: Glasses) -> Glasses:
    """The snapshot's amounts total 100 by construction, so what can be missing is a lump such as R2O."""
    return glasses.take(glasses.records["unspecified"].to_numpy() <= _SUM_TOLERANCE)


def select_components(glasses: Glasses, key: str) -> pd.DataFrame:
    """Components in the order that least-angle regression takes them, with the R² of a fit to those so far.

    Fractions are centred but not scaled: scaled, a trace in ten glasses would outrank SiO2.
    """
    used = glasses.used_columns()
    fractions, values = glasses.moles[:, used], glasses.records[key].to_numpy(float)
    values, means = values - values.mean(), fractions.mean(axis=0)
    gram = (fractions.T @ fractions).toarray() - len(values) * np.outer(means, means)
    covariances = fractions.T @ values
    # With the lasso modification: scikit-learn's plain path goes astray when a coefficient changes sign.
    path = lars_path_gram(covariances, gram, n_samples=len(values), method="lasso", max_iter=_LARS_STEPS)[2]
    entered = np.flatnonzero(path.any(axis=1))
    order = entered[np.argsort((path[entered] != 0).argmax(axis=1), kind="stable")]

    def explained(columns: np.ndarray) -> float:
        slopes = np.linalg.lstsq(gram[np.ix_(columns, columns)], covariances[columns])[0]
        return covariances[columns] @ slopes / (values @ values)

    steps = np.arange(1, len(order) + 1)
    r2 = np.array([explained(order[:step]) for step in steps])
    last = steps[r2 >= _ENOUGH * r2[-1]][0]
    names = np.array(glasses.components)[used[order]]
    return pd.DataFrame({"step": steps, "component": names, "r2": r2, "kept": steps <= last})


def validation_folds(count: int, seed: int) -> np.ndarray:
    """(FOLDS, count): whether each fold validates on each glass.

    A fold holds out a quarter, so that five folds keep the 60:20 ratio. Neighbouring folds overlap a little.
    """
    places = np.random.default_rng(seed).permutation(count) / count
    return (places - np.arange(FOLDS)[:, None] / FOLDS) % 1 < _VALIDATION_SHARE
