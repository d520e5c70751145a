"""Where a search starts: compositions that were made as glasses, and that come near the brief."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from engine.chemistry.composition import basis_weights
from engine.chemistry.elements import element_symbols
from engine.chemistry.formulas import stoichiometry
from engine.data.glasses import Glasses
from engine.explore.design.brief import Brief
from engine.explore.design.space import Space, exchanged
from engine.explore.nearest import measured_glasses
from engine.properties import MAIN_KEYS, PROPERTIES

SOLID_KEYS = tuple(key for key in MAIN_KEYS if PROPERTIES[key].solid)

# A record's misfit is in spreads by which its measured values miss the targets. These add to it:
_UNMEASURED = 0.4  # for each property of the brief that it lacks
_PER_FOREIGN_ATOM = 20.0  # times the share of its atoms that no allowed component holds
_LACKS_REQUIRED = 1.0
_PER_PERCENT_MOVED = 0.1  # to bring it inside the bounds
_LUCK = 0.15  # so that one large patent does not take every place
_UNMIXING_PASSES = 8
_SHORTLIST = 6  # times the seeds wanted


class Library:
    """The records of solid glasses."""

    def __init__(self, glasses: Glasses) -> None:
        solid = glasses.take(glasses.records[list(SOLID_KEYS)].notna().any(axis=1).to_numpy())
        self._atoms = solid.atom_fractions().astype("float32")
        self._values = {key: solid.records[key].to_numpy() for key in PROPERTIES}
        self._spreads: dict[str, float] = {}

    def spread(self, key: str) -> float:
        """How much a property varies among glasses: a robust standard deviation, in its own unit."""
        if key not in self._spreads:
            low, high = np.nanquantile(self._values[key], [0.16, 0.84])
            self._spreads[key] = float(high - low) / 2
        return self._spreads[key]

    def spreads(self, keys: Sequence[str]) -> np.ndarray:
        return np.array([self.spread(key) for key in keys])

    def _misfits(self, brief: Brief) -> np.ndarray:
        elements = stoichiometry(brief.space.components) > 0
        misfits = _PER_FOREIGN_ATOM * (self._atoms @ (~elements.any(axis=0)).astype("float32"))
        for element in np.flatnonzero(elements[brief.space.low > 0].any(axis=0)):
            present = self._atoms @ (np.arange(elements.shape[1]) == element).astype("float32")
            misfits += _LACKS_REQUIRED * (present == 0)
        usable = misfits <= misfits.min() + 0.5
        for key, span in brief.targets.items():
            short = (-span.margin(self._values[key]) / self.spread(key)).clip(0, 1e3)
            # A missing value counts as a little worse than the best usable records', however far those miss.
            known = short[usable & ~np.isnan(short)]
            misfits += np.nan_to_num(short, nan=_UNMEASURED + (np.quantile(known, 0.01) if len(known) else 0))
        # With two objectives, each record is judged at a random place between them.
        share = np.random.default_rng(0).random(len(misfits), "float32") if len(brief.objectives) > 1 else 0.5
        for (key, sign), weight in zip(brief.objectives.items(), (share, 1 - share), strict=False):
            gain = sign * (self._values[key] - np.nanmean(self._values[key])) / self.spread(key)
            misfits -= weight * np.nan_to_num(gain.clip(-3, 3))
        return misfits

    def _mixtures(self, rows: np.ndarray, space: Space) -> np.ndarray:
        """The records in terms of the allowed components, by their atoms, so that NaPO3 is a phosphate."""
        formulas = stoichiometry(space.components)
        elements = np.flatnonzero(formulas.any(axis=0))
        # Oxygen hardly counts: that of a foreign oxide would be taken for more of the allowed ones.
        weights = np.where(np.array(element_symbols())[elements] == "O", 0.01, 1)
        formulas, atoms = formulas[:, elements] * weights, self._atoms[rows][:, elements].toarray() * weights
        moles = 1.0 * ((atoms == 0) @ formulas.T == 0)
        for _ in range(
            _UNMIXING_PASSES
        ):  # multiplicative updates, which keep the amounts from going negative
            moles *= (atoms / (moles @ formulas + 1e-12)) @ (formulas.T / formulas.sum(axis=1))
        amounts = moles * basis_weights(space.components, space.basis)
        return 100 * amounts / amounts.sum(axis=1, keepdims=True).clip(1e-12)

    def seeds(self, brief: Brief, count: int, random: np.random.Generator) -> np.ndarray:
        """About `count` compositions in the brief's space."""
        space = brief.space
        misfits = self._misfits(brief)
        misfits += _LUCK * random.standard_normal(len(misfits), "float32")
        rows = np.argpartition(misfits, min(_SHORTLIST * count, len(misfits) - 1))[: _SHORTLIST * count]
        mixtures = self._mixtures(rows, space)
        amounts = space.project(mixtures)
        inside = np.flatnonzero(space.holds(amounts))
        amounts = amounts[inside]
        moved = exchanged(amounts, mixtures[inside]) + 100 * space.excess(space.glasses(amounts).moles)
        return amounts[np.argsort(misfits[rows[inside]] + _PER_PERCENT_MOVED * moved)[:count]]


@cache
def sciglass_library() -> Library:
    return Library(measured_glasses())
