"""The compositions that a design may use, and how any mixture is brought into them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf
from numbers import Integral

import numpy as np

from engine.chemistry.composition import Basis, Compositions, basis_weights
from engine.chemistry.formulas import element_counts
from engine.chemistry.valences import ANION_CHARGES, CATION_CHARGES, usual_oxide, usual_spelling
from engine.errors import InputError
from engine.explore.design.limits import Range
from engine.explore.editing import MOST_COMPONENTS

# Oxides that are neither toxic, radioactive, precious nor colouring, each with the most (mol%) that we
# offer unasked. SciGlass holds far more of some, in splat-quenched flakes and levitated beads.
# fmt: off
COMMON_OXIDES = {
    "SiO2": 100, "B2O3": 80, "P2O5": 65, "Al2O3": 30, "Li2O": 40, "Na2O": 45, "K2O": 35, "MgO": 40,
    "CaO": 55, "SrO": 45, "BaO": 45, "ZnO": 60, "TiO2": 30, "ZrO2": 10, "Nb2O5": 30, "La2O3": 28,
    "Y2O3": 18, "Gd2O3": 15, "WO3": 25, "Bi2O3": 55,
}
# fmt: on
_ALKALIS = ("Li2O", "Na2O", "K2O")
_MOST_TOGETHER: dict[tuple[str, ...], int] = {_ALKALIS: 45, (*_ALKALIS, "MgO", "CaO", "SrO", "BaO"): 60}
_FORMERS = ("SiO2", "B2O3", "P2O5")
# Elements that an oxide melt holds only as oxides.
OXIDISED = CATION_CHARGES.keys() - ANION_CHARGES.keys() - {"Ag", "Au", "Cu", "Pt", "Pd", "C"}
_LEAST_FORMERS = 0.25  # of the cations; niobium phosphates and dense lanthanum flints have little more
_LEAST_AMOUNT = 1.0  # percent: less of an optional component is not worth weighing
_STEPS = (0.1, 0.01, 0.001, 0.0001)
_SLACK = 1e-7
DEFAULT_WITHIN = 10.0
TRACE = 0.5  # percent by which a real glass may stray from the bounds, as fining agents and analyses do


def is_banned(component: str, banned: Iterable[str]) -> bool:
    """Banning an element, such as Pb, bans every component that holds it."""
    return any(
        usual_spelling(name) == usual_spelling(component) or name in element_counts(component)
        for name in banned
    )


@dataclass(frozen=True, eq=False)
class Space:
    """Amounts are percentages in `basis`, as arrays that follow `components`."""

    components: tuple[str, ...]
    basis: Basis
    low: np.ndarray
    high: np.ndarray
    unasked: np.ndarray  # the common oxides that were added to the user's components
    most_components: int
    banned: tuple[str, ...]
    centre: np.ndarray | None = None  # the glass to stay close to; totals under 100 if some of it is banned
    within: float = DEFAULT_WITHIN  # the most of that glass that may be exchanged

    def __post_init__(self) -> None:
        unit, needed = f"{self.basis}%", self.low > 0
        if self.low.sum() > 100 + _SLACK:
            raise InputError(
                f"The minimums total {self.low.sum():g} {unit}, over 100: {self._list(self.low)}."
            )
        if self.high.sum() < 100 - _SLACK:
            raise InputError(
                f"The maximums total {self.high.sum():g} {unit}, under 100: {self._list(self.high)}. "
                "Raise one, name more components, or let the other common oxides fill the rest."
            )
        if needed.sum() > self.most_components:
            raise InputError(
                f"{needed.sum()} components have a minimum ({self._list(self.low)}), "
                f"but at most {self.most_components} may be used."
            )
        roomiest = np.lexsort((-self.high, ~needed))[: self.most_components]
        if self.high[roomiest].sum() < 100 - _SLACK:
            raise InputError(
                f"No {self.most_components} of these components reach 100 {unit} within their maximums: "
                f"{self._list(self.high)}."
            )
        if self.centre is not None:
            forced = max(
                100 - np.minimum(self.centre, self.high).sum(), (self.low - self.centre).clip(0).sum()
            )
            if forced > self.within + _SLACK:
                raise InputError(
                    f"The bounds and bans change {forced:.3g} {unit} of the glass to stay close to, "
                    f"but only {self.within:g} {unit} may change."
                )

    def _list(self, amounts: np.ndarray) -> str:
        return ", ".join(f"{name} {x:g}" for name, x in zip(self.components, amounts, strict=True) if x)

    @cached_property
    def _lattice(self) -> tuple[float, np.ndarray, np.ndarray]:
        """The coarsest step that the bounds leave room for, and the bounds in such steps."""
        for step in _STEPS:
            low, high = np.ceil(self.low / step - _SLACK), np.floor(self.high / step + _SLACK)
            if (low <= high).all() and high.all() and low.sum() <= round(100 / step) <= high.sum():
                return step, low, high
        raise InputError(f"Bounds may have {len(_STEPS)} decimals at most.")

    @cached_property
    def _least(self) -> np.ndarray:
        kept = self.low > 0 if self.centre is None else (self.low > 0) | (self.centre > 0)
        return np.where(kept, 0, np.minimum(_LEAST_AMOUNT, self.high / 10))

    def glasses(self, amounts: np.ndarray) -> Compositions:
        moles = amounts / basis_weights(self.components, self.basis)
        return Compositions(self.components, moles / moles.sum(axis=1, keepdims=True))

    def amounts_of(self, glasses: Compositions) -> np.ndarray:
        """Their percentages of our components. A row totals under 100 where a glass holds others."""
        theirs = dict(zip(glasses.components, glasses.percent(self.basis).T, strict=True))
        return np.column_stack([theirs.get(name, np.zeros(len(glasses))) for name in self.components])

    def holds(self, amounts: np.ndarray, slack: float = _SLACK) -> np.ndarray:
        inside = ((amounts >= self.low - slack) & (amounts <= self.high + slack)).all(axis=1)
        inside &= np.abs(amounts.sum(axis=1) - 100) <= slack
        inside &= (amounts > slack).sum(axis=1) <= self.most_components
        if self.centre is not None:
            inside &= exchanged(amounts, self.centre) <= self.within + slack
        return inside

    def excess(self, moles: np.ndarray) -> np.ndarray:
        """How far the oxides that nobody asked for go beyond ordinary melting, as a fraction; else 0."""
        if not self.unasked.any():
            return np.zeros(len(moles))
        groups, most = self._ordinary_amounts
        cations, forming = self._cations
        formers = (moles @ (cations * forming)) / (moles @ cations).clip(_SLACK)
        return (moles @ groups - most - _SLACK).clip(0).sum(axis=1) + (_LEAST_FORMERS - formers).clip(0)

    @cached_property
    def _ordinary_amounts(self) -> tuple[np.ndarray, np.ndarray]:
        """Which components each limit counts, (n_components, n_limits), and its mole fraction."""
        limits = _MOST_TOGETHER | {(name,): most for name, most in COMMON_OXIDES.items()}
        groups = np.array([np.isin(self.components, names) & self.unasked for names in limits], dtype=float)
        return groups.T, np.array(list(limits.values())) / 100

    @cached_property
    def _cations(self) -> tuple[np.ndarray, np.ndarray]:
        """Each component's number of cations, and whether they form the network."""
        atoms = map(element_counts, self.components)
        cations = [sum(n for symbol, n in counts.items() if symbol != "O") for counts in atoms]
        # A component from outside our list, such as TeO2, may well be the user's former.
        forming = [name in _FORMERS or name not in COMMON_OXIDES for name in self.components]
        return np.array(cations), np.array(forming)

    def project(self, mixtures: np.ndarray) -> np.ndarray:
        """Weighable compositions near these mixtures. Where none is found, the row fails `holds`."""
        step, low, high = self._lattice
        amounts = mixtures.clip(0)
        amounts *= 100 / amounts.sum(axis=1, keepdims=True).clip(_SLACK)
        if self.centre is not None:
            reach = 0.97 * self.within / exchanged(amounts, self.centre).clip(_SLACK)
            amounts = self.centre + (amounts - self.centre) * reach.clip(max=1)[:, None]
        amounts[amounts < self._least] = 0
        if self.most_components < len(self.components):
            by_need = np.argsort(amounts + 100 * (self.low > 0), axis=1)
            np.put_along_axis(amounts, by_need[:, : -self.most_components], 0, axis=1)

        steps = (amounts / step).clip(low, high)
        for _ in self.components:  # each pass reaches the total, or brings another component to its bound
            gap = 100 / step - steps.sum(axis=1, keepdims=True)
            if np.abs(gap).max(initial=0) < 1e-6:
                break
            movable = steps * np.where(gap > 0, steps < high, steps > low)
            moved = (steps + gap * movable / movable.sum(axis=1, keepdims=True).clip(_SLACK)).clip(low, high)
            steps, before = moved, steps
            if np.allclose(steps, before, rtol=0, atol=1e-6):
                break
        # Rounding the running total keeps the sum, and moves no amount past a bound or away from zero.
        return (np.diff(np.floor(steps.cumsum(axis=1) + 0.4999), prepend=0) * step).round(len(_STEPS))


def exchanged(amounts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The percentage of a glass that has to be replaced to make it the other."""
    return 100 - np.minimum(amounts, others).sum(axis=-1)


def design_space(
    bounds: Mapping[str, Range],
    basis: Basis,
    *,
    banned: Iterable[str] = (),
    others: bool = False,
    most_components: int | None = None,
    near: Compositions | None = None,
    within: float | None = None,
) -> Space:
    """The bounded components and those of `near`; with `others`, or if none is bounded, the common oxides."""
    banned = [*banned, *(name for name, span in bounds.items() if span.high == 0)]
    named = {name: span for name, span in bounds.items() if span.high > 0}
    for name, span in named.items():
        if span.low > 0 and is_banned(name, banned):
            raise InputError(f"{name} is banned, but has a minimum of {span.low:g} {basis}%.")
    if most_components is not None and not (isinstance(most_components, Integral) and most_components > 0):
        raise InputError(
            f"The most number of components must be 1 or more, and whole, got {most_components}."
        )
    if within is not None and near is None:
        raise InputError("A limit on the change needs a glass to stay close to.")
    within = DEFAULT_WITHIN if within is None else within
    if not 0 < within <= 100:
        raise InputError(f"The change allowed must be over 0 and at most 100 {basis}%, got {within:g}.")
    start = {} if near is None else {name: x for name, x in near.mapping(basis).items() if x > 0}
    spelt = set(map(usual_spelling, [*named, *start]))
    offered = [
        *named,
        *start,
        *(name for name in COMMON_OXIDES if (others or not named) and name not in spelt),
    ]
    components = tuple(name for name in dict.fromkeys(offered) if not is_banned(name, banned))
    if not components:
        raise InputError("Every component is banned.")
    if any("O" in element_counts(name) for name in components):
        for metal in sorted(named.keys() & OXIDISED):
            raise InputError(f"{metal} would be the bare element. Give the limits of {usual_oxide(metal)}.")
    if len(chosen := {*named, *start}) > MOST_COMPONENTS:
        raise InputError(f"A design may name {MOST_COMPONENTS} components at most, got {len(chosen)}.")
    low, high = np.array([named.get(name, (-inf, inf)) for name in components]).clip(0, 100).T
    return Space(
        components,
        basis,
        low,
        high,
        unasked=np.array([name not in chosen for name in components]),
        most_components=min(most_components or MOST_COMPONENTS, MOST_COMPONENTS),
        banned=tuple(banned),
        centre=None if near is None else np.array([start.get(name, 0.0) for name in components]),
        within=within,
    )
