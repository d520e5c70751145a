"""From a glass to the raw materials that are weighed for it, and back."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import ceil, log10

import numpy as np
import pandas as pd

from engine.chemistry.components import as_component, quoted
from engine.chemistry.composition import Compositions, basis_weights
from engine.chemistry.formulas import element_counts, molar_mass
from engine.chemistry.valences import usual_oxide, usual_spelling
from engine.errors import InputError

MASS_RANGE = (0.1, 1e6)  # grams of glass
PURITY_RANGE = (50.0, 100.0)  # percent by mass
DEFAULT_PURITY = 100.0


@dataclass(frozen=True)
class RawMaterial:
    formula: str
    name: str
    leaves: Mapping[str, float]  # moles of each component that a mole of it leaves in the glass


def _salts(kind: str, **metals: str) -> dict[str, str]:
    return {formula: f"{metal} {kind}" for formula, metal in metals.items()}


# A sulfate serves SO3, and any other material its first oxide. Of several, the first is the usual choice.
# fmt: off
_NAMES = {
    **_salts("carbonate", Li2CO3="Lithium", Na2CO3="Sodium", K2CO3="Potassium", Rb2CO3="Rubidium",
             Cs2CO3="Caesium", CaCO3="Calcium", SrCO3="Strontium", BaCO3="Barium", MnCO3="Manganese"),
    "H3BO3": "Boric acid", "NH4H2PO4": "Ammonium dihydrogen phosphate", "AgNO3": "Silver nitrate",
    "MgO": "Magnesium oxide", "Al2O3": "Alumina", "PbO": "Litharge", "SiO2": "Silica",
    **_salts("nitrate", LiNO3="Lithium", NaNO3="Sodium", KNO3="Potassium"),
    "Sr(NO3)2": "Strontium nitrate", "Ba(NO3)2": "Barium nitrate", "MgCO3": "Magnesium carbonate",
    "Al(OH)3": "Aluminium hydroxide", "Pb3O4": "Red lead", "(NH4)2HPO4": "Diammonium hydrogen phosphate",
    "H3PO4": "Phosphoric acid", "Na2B4O7": "Anhydrous borax",
    **_salts("metaphosphate", LiPO3="Lithium", NaPO3="Sodium", KPO3="Potassium"),
    "Ca(PO3)2": "Calcium metaphosphate", "Ba(PO3)2": "Barium metaphosphate",
    "Al(PO3)3": "Aluminium metaphosphate", "CaHPO4": "Calcium hydrogen phosphate",
    **_salts("sulfate", Na2SO4="Sodium", K2SO4="Potassium", Li2SO4="Lithium", CaSO4="Calcium",
             BaSO4="Barium"),
}
# fmt: on
_LEAVE_AS_GAS = ("H", "C", "N", "O")
_GASES = {*_LEAVE_AS_GAS, "F", "Cl", "Br"}
_OXIDES = {"Mn": "MnO", "Pb": "PbO"}  # of metals with several


def _decomposed(formula: str) -> RawMaterial:
    leaves = {}
    for element, count in element_counts(formula).items():
        if element not in _LEAVE_AS_GAS:
            oxide = _OXIDES.get(element) or usual_oxide(element)
            leaves[oxide] = count / element_counts(oxide)[element]
    return RawMaterial(formula, _NAMES[formula], leaves)


@cache
def _by_component() -> dict[str, list[RawMaterial]]:
    served: dict[str, list[RawMaterial]] = {}
    for material in map(_decomposed, _NAMES):
        oxide = "SO3" if "SO3" in material.leaves else next(iter(material.leaves))
        served.setdefault(oxide, []).append(material)
    return served


def raw_materials(component: str) -> dict[str, RawMaterial]:
    """What can supply a component, by formula, the usual choice first. The component itself always can."""
    offered = {material.formula: material for material in _by_component().get(component, [])}
    return offered | {component: RawMaterial(component, _NAMES.get(component, ""), {component: 1})}


@dataclass(frozen=True, eq=False)
class Batch:
    """Arrays follow `components`, each of which has one raw material."""

    components: tuple[str, ...]
    materials: tuple[RawMaterial, ...]
    purities: np.ndarray  # percent
    grams: np.ndarray  # to weigh, rounded to `decimals`
    decimals: int
    wanted: np.ndarray  # wt%
    melted: np.ndarray  # grams of each component that the rounded amounts leave

    @property
    def obtained(self) -> np.ndarray:
        """In wt%."""
        return 100 * self.melted / self.melted.sum()

    def sheet(self) -> pd.DataFrame:
        rows = {
            "raw_material": [material.formula for material in self.materials],
            "name": [material.name for material in self.materials],
            "purity (%)": self.purities,
            "weigh (g)": self.grams,
            "supplies": self.components,
            "in_glass (g)": self.melted,
            "wanted (wt%)": self.wanted,
            "converted_back (wt%)": self.obtained,
        }
        return pd.DataFrame(rows)


def _chosen_material(component: str, formula: str | None, components: tuple[str, ...]) -> RawMaterial:
    if element_counts(component).keys() <= _GASES:
        raise InputError(f"{component} cannot be weighed. Write the glass with the compound that brings it.")
    offered = raw_materials(component)
    if formula is None:  # the usual one that brings nothing unwanted
        return next(material for material in offered.values() if set(material.leaves) <= set(components))
    if formula not in offered:
        raise InputError(f"{component} can be weighed as {', '.join(offered)}, got {quoted(formula)}.")
    if unwanted := [name for name in offered[formula].leaves if name not in components]:
        raise InputError(f"{formula} would bring {unwanted[0]}, which this glass does not hold.")
    return offered[formula]


def weigh_out(
    glass: Compositions,
    mass: float,
    materials: Mapping[str, str] | None = None,
    purities: Mapping[str, float] | None = None,
) -> Batch:
    """The batch for `mass` grams of one glass, with nothing lost from the melt but gas.

    `materials` and `purities` go by component. What is impure in a material is taken to leave, as water does.
    """
    if not MASS_RANGE[0] <= mass <= MASS_RANGE[1]:
        raise InputError(f"The melt must be {MASS_RANGE[0]:g} to {MASS_RANGE[1]:,.0f} g, got {mass:g}.")
    held: dict[str, float] = defaultdict(float)
    for name, amount in glass.mapping("wt").items():
        if amount > 0:
            held[usual_spelling(name)] += amount
    components, wanted = tuple(held), np.array(list(held.values()))
    materials, purities = materials or {}, purities or {}
    # A material for a component that this glass lacks is harmless.
    strays = [name for name in materials if as_component(name) != name] + [*purities.keys() - held.keys()]
    if strays:
        raise InputError(
            f"Materials and purities go by component ({', '.join(components)}), got {quoted(strays[0])}."
        )
    chosen = tuple(_chosen_material(name, materials.get(name), components) for name in components)
    purity = np.array([purities.get(name, DEFAULT_PURITY) for name in components], dtype=float)
    for material, value in zip(chosen, purity, strict=True):
        if not PURITY_RANGE[0] <= value <= PURITY_RANGE[1]:
            raise InputError(
                f"The purity of {material.formula} must be {PURITY_RANGE[0]:g}–100%, got {value:g}."
            )

    # Grams of each component (row) from a gram of each material (column).
    moles = np.array([[material.leaves.get(name, 0) for material in chosen] for name in components])
    per_gram = purity / 100 / np.array([molar_mass(material.formula) for material in chosen])
    yields = basis_weights(components, "wt")[:, None] * moles * per_gram
    exact = np.linalg.solve(yields, wanted / 100 * mass)
    for at in np.flatnonzero(exact < -1e-9 * mass):
        culprits = [m.formula for m in chosen if components[at] in m.leaves and m is not chosen[at]]
        raise InputError(
            f"{' and '.join(culprits)} would bring more {components[at]} than the glass holds. "
            "Choose another raw material."
        )
    # Enough decimals for six digits of the melt and three of a dopant.
    smallest = exact[exact > 1e-9 * mass].min()
    decimals = min(max(ceil(5 - log10(mass)), ceil(2 - log10(smallest)), 0), 6)
    grams = exact.clip(0).round(decimals)
    return Batch(components, chosen, purity, grams, decimals, wanted, yields @ grams)
