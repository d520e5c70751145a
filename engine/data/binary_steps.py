"""The cleaning steps of Maier et al., which leave binary oxide glasses with one value each."""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.svm import OneClassSVM

from engine.chemistry.elements import element_symbols
from engine.data.cleaning import Step
from engine.data.families import OXIDE_OXYGEN
from engine.data.glasses import Glasses

_NOT_IN_OXIDES = ("S", "H", "C", "Pt", "Au", "F", "Cl", "N", "Br", "I")
_MOST_UNSPECIFIED = 0.01  # wt%: the paper wants fractions that total 1 within 0.0001
_EXTREME_SHARE = 0.0005
_RARE_SHARE = 0.01
_SVM_SHARE = 0.01
_SVM_BOUNDARY = 1e-4  # glasses this near the boundary lie on it, and stay
_GP_SIGMAS = 2.0
_FEWEST_FOR_GP = 5


@dataclass(frozen=True)
class Limits:
    """A row of the paper's Table 2."""

    least: float
    most: float
    duplicate_threshold: float


LIMITS = {
    "tg": Limits(50, 1800, 5.0),
    "youngs_modulus": Limits(5, 200, 1.5),
    "shear_modulus": Limits(0.1, 200, 0.75),
}


def pairs(glasses: Glasses) -> pd.DataFrame:
    """Binary glasses as their `first` and `second` component's column and the first one's `fraction`."""
    moles = glasses.moles.sorted_indices()
    first, second = moles.indices.reshape(-1, 2).T
    fraction = moles.data[::2].round(5)
    return pd.DataFrame({"first": first, "second": second, "fraction": fraction}, index=glasses.records.index)


def _values(glasses: Glasses, key: str) -> np.ndarray:
    return glasses.records[key].to_numpy(float)


def _within(glasses: Glasses, key: str, least: float, most: float) -> Glasses:
    return glasses.take(glasses.records[key].between(least, most).to_numpy())


def _drop_extremes(glasses: Glasses, key: str) -> Glasses:
    return _within(glasses, key, *np.quantile(_values(glasses, key), [_EXTREME_SHARE, 1 - _EXTREME_SHARE]))


def _merge_duplicates(glasses: Glasses, key: str) -> Glasses:
    """A composition keeps its first record with the median of its distinct values, if they all agree."""
    table = pairs(glasses).assign(value=_values(glasses, key)).drop_duplicates()
    values = table.groupby(["first", "second", "fraction"])["value"]
    agree = (values.transform("max") - values.transform("min")) / 2 < LIMITS[key].duplicate_threshold
    medians = values.transform("median")[agree & (values.cumcount() == 0)]
    merged = glasses.with_records(glasses.records.assign(**{key: medians}))
    return merged.take(merged.records[key].notna().to_numpy())


def _drop_rare_compounds(glasses: Glasses) -> Glasses:
    while True:
        rare = np.bincount(glasses.moles.indices, minlength=len(glasses.components)) < _RARE_SHARE * len(
            glasses
        )
        common = glasses.moles @ rare == 0
        if common.all():
            return glasses
        glasses = glasses.take(common)


def _drop_svm_outliers(glasses: Glasses, key: str) -> Glasses:
    values = _values(glasses, key)
    points = np.column_stack([glasses.compositions().moles, (values - values.mean()) / values.std()])
    # A narrower kernel bends the boundary through every lone point, and leaves none outside.
    svm = OneClassSVM(nu=_SVM_SHARE, gamma="auto", tol=_SVM_BOUNDARY / 1000).fit(points)
    return glasses.take(svm.decision_function(points) > -_SVM_BOUNDARY)


def _drop_gp_outliers(glasses: Glasses, key: str) -> Glasses:
    """One curve for each pair of compounds."""
    table, values = pairs(glasses), _values(glasses, key)
    fractions, near = table[["fraction"]].to_numpy(), np.ones(len(glasses), bool)
    kernel = ConstantKernel(1, (1e-2, 1e2)) * RBF(0.2, (0.05, 2)) + WhiteKernel(0.1, (1e-3, 2))
    for rows in table.groupby(["first", "second"]).indices.values():
        if len(rows) >= _FEWEST_FOR_GP:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # a bound is reached
                curve = GaussianProcessRegressor(kernel, normalize_y=True).fit(fractions[rows], values[rows])
            mean, sigma = curve.predict(fractions[rows], return_std=True)
            near[rows] = np.abs(values[rows] - mean) <= _GP_SIGMAS * sigma
    return glasses.take(near)


def _keep_measured_oxides(glasses: Glasses, key: str) -> Glasses:
    glasses = glasses.take(glasses.records[key].notna().to_numpy())
    atoms = glasses.atom_fractions()
    foreign = atoms @ np.isin(element_symbols(), _NOT_IN_OXIDES)
    return glasses.take((atoms @ np.isin(element_symbols(), "O") >= OXIDE_OXYGEN) & (foreign == 0))


def record_steps(key: str) -> tuple[Step, ...]:
    """The first steps. They leave single measurements as published, with all their scatter."""
    limits = LIMITS[key]
    return (
        Step("Not an oxide glass", partial(_keep_measured_oxides, key=key)),
        Step(
            "Fractions that do not total 1",
            lambda glasses: glasses.take(glasses.records["unspecified"].to_numpy() <= _MOST_UNSPECIFIED),
        ),
        Step("Not exactly two compounds", lambda glasses: glasses.take(np.diff(glasses.moles.indptr) == 2)),
        Step("Outside the cut-offs", partial(_within, key=key, least=limits.least, most=limits.most)),
    )


def thinning_steps(key: str) -> tuple[Step, ...]:
    """The steps that follow `record_steps`."""
    return (
        Step("Highest and lowest 0.05%", partial(_drop_extremes, key=key)),
        Step("Duplicates merged, or dropped where they disagree", partial(_merge_duplicates, key=key)),
        Step("Compound in under 1% of the glasses", _drop_rare_compounds),
        Step("One-class SVM outlier", partial(_drop_svm_outliers, key=key)),
        Step("Gaussian-process outlier", partial(_drop_gp_outliers, key=key)),
    )
