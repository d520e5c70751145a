"""For charts and tables, which show what they can: a refused glass becomes a gap with its reason."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.chemistry.composition import Compositions
from engine.errors import GlassRefused
from engine.models.protocol import Estimate, Model, Prediction, Support


@dataclass(frozen=True)
class WithGaps:
    """A model that refuses no glass, and always gives `reasons`."""

    model: Model
    glass_nearby: Callable[[Compositions], np.ndarray]

    @property
    def keys(self) -> tuple[str, ...]:
        return self.model.keys

    def unseen_elements(self, glasses: Compositions) -> tuple[str, ...]:
        return self.model.unseen_elements(glasses)

    def values(self, glasses: Compositions, keys: Sequence[str]) -> np.ndarray:
        estimates = self.predict(glasses, keys).estimates
        return np.column_stack([estimates[key].value for key in keys])

    def predict(self, glasses: Compositions, keys: Sequence[str]) -> Prediction:
        taken, reason, found = np.arange(len(glasses)), "", None
        try:
            found = self.model.predict(glasses, keys)
            nearby = found.glass_nearby
        except GlassRefused as refusal:
            taken, reason, nearby = np.delete(taken, refusal.rows), str(refusal), self.glass_nearby(glasses)
            if len(taken):
                found = self.model.predict(glasses.take(taken), keys)

        def estimate(key: str) -> Estimate:
            numbers = np.full((3, len(glasses)), np.nan)
            support, reasons = np.full(len(glasses), Support.NONE), np.full(len(glasses), reason, object)
            if found is not None:
                own = found.estimates[key]
                numbers[:, taken], support[taken] = (own.value, own.low, own.high), own.support
                reasons[taken] = found.reasons.get(key, "")
            return Estimate(numbers[0], numbers[1], numbers[2], support, reasons)

        return Prediction({key: estimate(key) for key in keys}, nearby)
