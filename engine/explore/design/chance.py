"""The chance that a melt measures within its targets, from the model's errors on unseen publications.

Each property's errors keep their own heavy-tailed shape, and a Gaussian copula joins them.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from engine.bundle import Bundle
from engine.explore.design.limits import Range
from engine.models.protocol import Prediction
from engine.properties import PROPERTIES

_FARTHEST_ERROR, _FARTHEST_SCORE = 50.0, 5.0  # where the tails end, in half-widths and as a normal score
_LEAST_EIGENVALUE = 0.02
_DRAWS = 256


def scaled(values: np.ndarray, keys: Sequence[str]) -> np.ndarray:
    """(..., n_keys) onto each property's scale. A limit below a logarithm's origin becomes -inf."""
    with np.errstate(all="ignore"):
        columns = [PROPERTIES[key].to_scale(values[..., at]) for at, key in enumerate(keys)]
    stacked = np.stack(columns, axis=-1) if keys else values[..., :0]
    return np.where(np.isnan(stacked), -np.inf, stacked)


def values_and_widths(prediction: Prediction, keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Predicted values, and the intervals' half-widths on each property's scale: both (n_glasses, n_keys)."""
    estimates = [prediction.estimates[key] for key in keys]
    parts = np.array([(estimate.low, estimate.value, estimate.high) for estimate in estimates])
    parts = parts.transpose(1, 2, 0)
    # The physical range may have cut one side short.
    return parts[1], np.diff(scaled(parts, keys), axis=0).max(axis=0)


class ErrorShape:
    """Errors are (measured − predicted) / half-width."""

    def __init__(self, quantiles: pd.DataFrame, correlation: pd.DataFrame) -> None:
        self._scores = np.r_[-_FARTHEST_SCORE, ndtri(quantiles.index.to_numpy(float)), _FARTHEST_SCORE]
        typical = quantiles.median(axis=1)  # for a property with no held-out errors of its own
        self._errors = {
            key: np.arcsinh(np.r_[-_FARTHEST_ERROR, column.fillna(typical).clip(-40, 40), _FARTHEST_ERROR])
            for key, column in quantiles.items()
        }
        self._correlation = correlation

    def errors_at(self, scores: np.ndarray, key: str) -> np.ndarray:
        return np.sinh(np.interp(scores, self._scores, self._errors[key]))

    def mixing(self, keys: Sequence[str]) -> np.ndarray:
        """A triangular factor of the correlation, which was measured pair by pair and may be indefinite."""
        pairs = self._correlation.loc[list(keys), list(keys)].to_numpy(float, copy=True)
        np.fill_diagonal(pairs, 1)
        sizes, axes = np.linalg.eigh(pairs)
        factor = np.linalg.cholesky((axes * sizes.clip(_LEAST_EIGENVALUE)) @ axes.T)
        return factor / np.linalg.norm(factor, axis=1, keepdims=True)

    def _limit_scores(
        self, targets: Mapping[str, Range], values: np.ndarray, widths: np.ndarray
    ) -> np.ndarray:
        """The normal scores of the errors that would reach each limit: (2, n_glasses, n_targets)."""
        keys = list(targets)
        limits = scaled(np.array(list(targets.values())).reshape(-1, 2).T, keys)
        errors = np.arcsinh((limits[:, None] - scaled(values, keys)) / widths[:, : len(keys)])
        for at, key in enumerate(keys):
            errors[..., at] = np.interp(errors[..., at], self._errors[key], self._scores)
        return errors

    def separate_chances(
        self, targets: Mapping[str, Range], values: np.ndarray, widths: np.ndarray
    ) -> np.ndarray:
        """Of meeting each target, (n_glasses, n_targets). The arrays' first columns follow `targets`."""
        low, high = ndtr(self._limit_scores(targets, values, widths))
        return high - low

    def chance(self, targets: Mapping[str, Range], values: np.ndarray, widths: np.ndarray) -> np.ndarray:
        """Of meeting all targets at once. Each draw takes the errors in turn, given the earlier ones."""
        low, high = self._limit_scores(targets, values, widths)[:, :, None]
        factor = self.mixing(list(targets))
        # The same stratified draws for every glass, so that its chance does not depend on its company.
        strata = np.tile((np.arange(_DRAWS) + 0.5) / _DRAWS, (len(targets), 1))
        draws = np.random.default_rng(0).permuted(strata, axis=1)
        chances = np.ones((len(values), _DRAWS))
        earlier = np.zeros((len(values), _DRAWS, len(targets)))
        for at, row in enumerate(factor):
            shift = earlier @ row
            below, above = (ndtr((ends[..., at] - shift) / row[at]) for ends in (low, high))
            chances *= above - below
            earlier[..., at] = ndtri((below + draws[at] * (above - below)).clip(1e-12, 1 - 1e-12))
        return chances.mean(axis=1)


@lru_cache(maxsize=2)
def error_shape(bundle: Bundle) -> ErrorShape:
    return ErrorShape(bundle.table("atlas.error_quantiles"), bundle.table("atlas.error_correlation"))
