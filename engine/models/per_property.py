"""What the papers' models share: a predictor for each property, which may have no answer for a glass."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.chemistry.composition import Compositions
from engine.models.protocol import Estimate, Prediction, Support
from engine.models.surroundings import Surroundings
from engine.properties import PROPERTIES


class Answer(NamedTuple):
    """Each array is (n_glasses,). The numbers are NaN where there is a reason."""

    mean: np.ndarray
    half_width: np.ndarray
    reasons: np.ndarray


class PerProperty(ABC):
    def __init__(
        self,
        keys: Sequence[str],
        arrays: Mapping[str, np.ndarray],
        glass_nearby: Callable[[Compositions], np.ndarray],
    ) -> None:
        self.keys, self._arrays = tuple(keys), arrays
        self._surroundings, self._glass_nearby = Surroundings(keys, arrays), glass_nearby

    @abstractmethod
    def _answers(self, glasses: Compositions, keys: Sequence[str]) -> list[Answer]: ...

    def unseen_elements(self, glasses: Compositions) -> tuple[str, ...]:
        return self._surroundings.unseen_elements(glasses)

    def values(self, glasses: Compositions, keys: Sequence[str]) -> np.ndarray:
        answers = zip(keys, self._answers(glasses, keys), strict=True)
        return np.column_stack([own.mean.clip(*PROPERTIES[key].physical_range) for key, own in answers])

    def predict(self, glasses: Compositions, keys: Sequence[str]) -> Prediction:
        answers, glass_nearby = self._answers(glasses, keys), self._glass_nearby(glasses)
        supports = self._surroundings.support(glasses, keys, glass_nearby).T
        estimates = {}
        for key, (mean, half_width, reasons), support in zip(keys, answers, supports, strict=True):
            limits = PROPERTIES[key].physical_range
            value = mean.clip(*limits)
            low, high = (value - half_width).clip(*limits), (value + half_width).clip(*limits)
            support[np.isnan(value)] = Support.NONE
            estimates[key] = Estimate(value, low, high, support, reasons)
        return Prediction(estimates, glass_nearby)
