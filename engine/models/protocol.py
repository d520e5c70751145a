"""What every model offers to `engine.predict`, the pages and the searches."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from statistics import NormalDist
from typing import Protocol, runtime_checkable

import numpy as np

from engine.chemistry.composition import Compositions

DEFAULT_MODEL = "atlas"
COVERAGE = 0.95  # of every interval
SIGMAS_IN_INTERVAL = NormalDist().inv_cdf((1 + COVERAGE) / 2)  # to each side, where errors are normal


class Support(IntEnum):
    """How near a property's training glasses lie."""

    NONE = 0
    THIN = 1
    GOOD = 2

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, eq=False)
class Estimate:
    """One property in its own unit; each array is (n_glasses,).

    Where the model has no answer, the numbers are NaN, support is NONE, and `reasons` says why.
    """

    value: np.ndarray
    low: np.ndarray  # `low` to `high` is a 95% interval for a new measurement
    high: np.ndarray
    support: np.ndarray  # `Support` values
    reasons: np.ndarray | None = None  # of str, "" beside a value; None from a model that always answers

    def reason(self, row: int = 0) -> str:
        return "" if self.reasons is None else str(self.reasons[row])


@dataclass(frozen=True, eq=False)
class Prediction:
    estimates: dict[str, Estimate]
    glass_nearby: np.ndarray  # whether a similar composition was measured as a solid glass

    def grounded(self, key: str) -> np.ndarray:
        """False where a value must not be taken for a finding."""
        return self.glass_nearby & (self.estimates[key].support != Support.NONE)

    @property
    def reasons(self) -> dict[str, np.ndarray]:
        """By key, from a model that may leave gaps."""
        return {key: own.reasons for key, own in self.estimates.items() if own.reasons is not None}


class Model(Protocol):
    """`values` and `predict` raise `GlassRefused` for glasses of a kind that the model does not take."""

    @property
    def keys(self) -> tuple[str, ...]:
        """The properties that it predicts."""

    def values(self, glasses: Compositions, keys: Sequence[str]) -> np.ndarray:
        """Predictions alone, (n_glasses, n_keys): quicker than `predict`, for searches and slopes."""

    def predict(self, glasses: Compositions, keys: Sequence[str]) -> Prediction: ...

    def unseen_elements(self, glasses: Compositions) -> tuple[str, ...]:
        """Elements of these glasses that no training glass held."""


@runtime_checkable
class PhysicalModel(Model, Protocol):
    """A model whose properties follow from physical quantities, so that it has a viscosity curve."""

    def latents(self, glasses: Compositions) -> np.ndarray:
        """(n_glasses, n_latents): what `physics` turns into properties and viscosity curves."""
