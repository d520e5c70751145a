"""Properties along a line of compositions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.chemistry.composition import Basis, Compositions
from engine.errors import InputError
from engine.explore.editing import with_amount
from engine.explore.sections import MeasuredPoints, Section
from engine.models.protocol import Model, Prediction
from engine.properties import choose_properties

_POINTS = 201
_LEAST_ROOM = 0.1  # percent


@dataclass(frozen=True, eq=False)
class Line:
    """The glasses in which one component runs from 0 to `most` percent."""

    section: Section
    component: str
    most: float

    def at(self, amounts: ArrayLike) -> Compositions:
        share = np.atleast_1d(amounts) / self.most
        return self.section.at(np.column_stack([1 - share, share]))

    def amounts(self, weights: np.ndarray) -> np.ndarray:
        return weights[..., 1] * self.most


@dataclass(frozen=True, eq=False)
class Series:
    line: Line
    amounts: np.ndarray
    prediction: Prediction
    measured: dict[str, MeasuredPoints]


def binary_line(component: str, other: str, basis: Basis) -> Line:
    return swap_line(Compositions.from_mapping({other: 100}, basis), component, other, basis)


def sweep_line(glass: Compositions, component: str, basis: Basis, locked: Collection[str] = ()) -> Line:
    """The path of that component's slider: the unlocked others keep their proportions."""
    start, end = (with_amount(glass.mapping(basis), component, amount, locked) for amount in (0, 100))
    if end[component] < _LEAST_ROOM:
        raise InputError(f"There is no room to vary {component}: less than {_LEAST_ROOM}% can be exchanged.")
    return Line(Section.between([start, end], basis), component, round(end[component], 9))


def swap_line(glass: Compositions, component: str, replaced: str, basis: Basis) -> Line:
    """One component takes the place of another, and the rest stay as they are."""
    if component == replaced:
        raise InputError(f"Choose two different components: both are {component}.")
    widened = Compositions.from_mapping({replaced: 0.0} | glass.mapping(basis), basis)
    return sweep_line(widened, component, basis, locked=set(glass.components) - {replaced})


def supported_span(model: Model, line: Line) -> tuple[float, float]:
    """The stretch worth showing first, where the properties have most support, rounded outwards to 5%."""
    amounts = np.linspace(0, line.most, _POINTS)
    prediction = model.predict(line.at(amounts), choose_properties(None, model.keys))
    counts = np.sum(
        [prediction.glass_nearby * estimate.support for estimate in prediction.estimates.values()], axis=0
    )
    best = amounts[counts >= 0.8 * counts.max()]
    if len(best) < 2:
        return 0.0, line.most
    return float(5 * np.floor(best[0] / 5)), min(float(5 * np.ceil(best[-1] / 5)), line.most)


def predict_series(model: Model, line: Line, keys: Sequence[str], span: tuple[float, float]) -> Series:
    amounts = np.linspace(*span, _POINTS)
    measured = {}
    for key, points in line.section.measured(keys).items():
        position = line.amounts(points.weights).round(3)
        shown = (position >= span[0]) & (position <= span[1])
        measured[key] = MeasuredPoints(points.weights[shown], points.values[shown], points.sources[shown])
    return Series(line, amounts, model.predict(line.at(amounts), keys), measured)
