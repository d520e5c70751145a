"""How good a composition is for a brief.

Merits are in units of log chance: a glass that is half as likely to meet the targets has 0.69 less.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from engine.chemistry.composition import Compositions
from engine.explore.design.brief import Brief
from engine.explore.design.chance import ErrorShape, values_and_widths
from engine.explore.design.space import exchanged
from engine.models.protocol import Model, Support
from engine.properties import PROPERTIES

_PER_COMPONENT = 0.02
_PER_PERCENT_DRIFT = 0.004  # from the measured glass that it descends from, or the one to stay close to
_THIN_SUPPORT = 0.25
_EASY_LIQUIDUS, _PER_DEGREE_HOTTER = 1400.0, 0.001  # °C: about what a laboratory furnace melts with ease
_PER_SPREAD_GAINED = 7.0  # of an objective
_MISS, _PER_SPREAD_MISSED = 100.0, 30.0
_CONCEDED = 0.15  # what a miss of a conceded target counts, beside the others'
_UNUSUAL, _PER_EXCESS = 1e4, 1e4
_UNGROUNDED = 1e6


@dataclass(frozen=True, eq=False)
class Pool:
    """Judged compositions. Columns of `values` and `widths` follow the brief's keys."""

    amounts: np.ndarray
    origins: np.ndarray  # the compositions that they descend from
    values: np.ndarray
    widths: np.ndarray
    support: np.ndarray
    glass_nearby: np.ndarray
    merit: np.ndarray  # apart from the objectives

    def __len__(self) -> int:
        return len(self.amounts)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def join(self, other: Self) -> Self:
        names = [field.name for field in fields(self)]
        return type(self)(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))

    @property
    def grounded(self) -> np.ndarray:
        return self.glass_nearby & (self.support > Support.NONE).all(axis=1)


@dataclass(frozen=True, eq=False)
class Judge:
    brief: Brief
    model: Model
    errors: ErrorShape
    spreads: np.ndarray  # of the brief's keys
    conceded: int | None = None  # a target that is out of reach, by position

    @property
    def limits(self) -> np.ndarray:
        """(2, n_targets)"""
        return np.array(list(self.brief.targets.values())).reshape(-1, 2).T

    def margins(self, values: np.ndarray) -> np.ndarray:
        """How far inside each target, in spreads: (..., n_targets)."""
        count, (low, high) = len(self.brief.targets), self.limits
        return np.minimum(values[..., :count] - low, high - values[..., :count]) / self.spreads[:count]

    def inside_targets(self, values: np.ndarray, depth: np.ndarray | float) -> np.ndarray:
        """The targets' values moved `depth` spreads inside their limits, or to a narrow range's middle."""
        low, high = self.limits
        inside = np.minimum(depth * self.spreads[: len(low)], (high - low) / 2)
        possible = np.array([PROPERTIES[key].physical_range for key in self.brief.targets]).T
        return values.clip(low + inside, high - inside).clip(*possible)

    def meets(self, values: np.ndarray) -> np.ndarray:
        return self.margins(values).min(axis=-1, initial=0) >= 0

    def gains(self, values: np.ndarray) -> np.ndarray:
        """The objectives in spreads, larger being better: (..., n_objectives)."""
        columns = [self.brief.keys.index(key) for key in self.brief.objectives]
        return values[..., columns] * list(self.brief.objectives.values()) / self.spreads[columns]

    def gain(self, values: np.ndarray, leaning: np.ndarray | float = 0.0) -> np.ndarray:
        """The objectives as one number. `leaning` names a place on a front of two, even in a hollow of it."""
        gains = self.gains(values)
        if gains.shape[-1] < 2:
            return gains.sum(axis=-1)
        return 0.9 * np.minimum(gains[..., 0] - leaning, gains[..., 1] + leaning) + 0.05 * gains.sum(axis=-1)

    def score(self, merit: np.ndarray, values: np.ndarray, leaning: np.ndarray | float = 0.0) -> np.ndarray:
        """Merit with the objectives. Gaining a spread counts for less than missing a target by one."""
        return merit + _PER_SPREAD_GAINED * self.gain(values, leaning) if self.brief.objectives else merit

    def merit(
        self, amounts: np.ndarray, origins: np.ndarray, values: np.ndarray, widths: np.ndarray
    ) -> np.ndarray:
        """Before support is known."""
        space = self.brief.space
        chances = self.errors.separate_chances(self.brief.targets, values, widths)
        missed = (-self.margins(values)).clip(0)
        if self.conceded is not None:
            missed[:, self.conceded] *= _CONCEDED
        excess = space.excess(space.glasses(amounts).moles)
        return (
            np.log(chances.clip(1e-6)).sum(axis=1)
            - _PER_COMPONENT * (amounts > 0).sum(axis=1)
            - _PER_PERCENT_DRIFT * exchanged(amounts, origins)
            - _MISS * missed.any(axis=1)
            - _PER_SPREAD_MISSED * missed.sum(axis=1).clip(max=300)
            - np.where(excess > 0, _UNUSUAL + _PER_EXCESS * excess, 0)
        )

    def quick_values(self, amounts: np.ndarray) -> np.ndarray:
        return self.model.values(self.brief.space.glasses(amounts), self.brief.keys)

    def _melting_cost(self, glasses: Compositions) -> np.ndarray | float:
        """A slight preference, where the choice of oxides and of the liquidus is left to us."""
        if not self.brief.space.unasked.any() or "liquidus" not in set(self.model.keys) - set(
            self.brief.keys
        ):
            return 0.0
        return _PER_DEGREE_HOTTER * (self.model.values(glasses, ["liquidus"])[:, 0] - _EASY_LIQUIDUS).clip(0)

    def judge(self, amounts: np.ndarray, origins: np.ndarray) -> Pool:
        keys, glasses = self.brief.keys, self.brief.space.glasses(amounts)
        prediction = self.model.predict(glasses, keys)
        values, widths = values_and_widths(prediction, keys)
        support = np.column_stack([prediction.estimates[key].support for key in keys])
        merit = (
            self.merit(amounts, origins, values, widths)
            - self._melting_cost(glasses)
            - _THIN_SUPPORT * (support == Support.THIN).sum(axis=1)
            - _UNGROUNDED * ((support == Support.NONE).sum(axis=1) + ~prediction.glass_nearby)
        )
        return Pool(amounts, origins, values, widths, support, prediction.glass_nearby, merit)
