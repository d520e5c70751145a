"""What one percent of each oxide does to a glass."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.chemistry.composition import Basis, Compositions
from engine.errors import InputError
from engine.models.protocol import Model

_USUAL_ADDITIONS = (
    "SiO2",
    "B2O3",
    "Al2O3",
    "Li2O",
    "Na2O",
    "K2O",
    "MgO",
    "CaO",
    "BaO",
    "ZnO",
    "TiO2",
    "ZrO2",
)


@dataclass(frozen=True, eq=False)
class Effects:
    components: tuple[str, ...]  # the glass's own, then usual additions
    changes: dict[str, np.ndarray]  # by property, (n_components,)
    grounded: dict[str, np.ndarray]  # whether the glass is grounded both before and after
    reasons: dict[str, np.ndarray]  # why a change is NaN, from a model that may leave gaps


def replaceable(glass: Compositions, basis: Basis) -> list[str]:
    """The components that have one percent to give, largest first."""
    amounts = glass.mapping(basis)
    return sorted((name for name in amounts if round(amounts[name], 9) >= 1), key=lambda name: -amounts[name])


def one_percent_effects(
    model: Model, glass: Compositions, basis: Basis, replaced: str, keys: Sequence[str]
) -> Effects:
    """The change in each property when 1% of each other component takes the place of 1% of `replaced`."""
    if replaced not in replaceable(glass, basis):
        raise InputError(f"The glass holds less than 1 {basis}% of {replaced}.")
    amounts = glass.mapping(basis)
    added = tuple(name for name in dict.fromkeys((*amounts, *_USUAL_ADDITIONS)) if name != replaced)
    components = (replaced, *added)
    steps = np.eye(len(components))
    steps[:, 0] -= 1  # which leaves the first row as the glass itself
    parts = (np.array([amounts.get(name, 0.0) for name in components]) + steps).clip(0)
    prediction = model.predict(Compositions.from_amounts(components, parts, basis), keys)
    return Effects(
        added,
        {key: estimate.value[1:] - estimate.value[0] for key, estimate in prediction.estimates.items()},
        {key: prediction.grounded(key)[1:] & prediction.grounded(key)[0] for key in keys},
        {key: np.where(own[0] == "", own[1:], own[0]) for key, own in prediction.reasons.items()},
    )
