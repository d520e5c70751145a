"""Which formulas are real substances, judged by the charges that elements take in glasses."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from math import gcd, isclose

# fmt: off
_ELEMENTS_BY_CHARGES = {
    (1,): "H Li Na K Rb Cs Ag",
    (2,): "Be Mg Ca Sr Ba Ra Zn Cd Pd",
    (3,): "B Al Ga In Sc Y La Nd Pm Gd Dy Ho Er Tm Yb Lu",
    (4,): "C Si Ge Zr Hf Th Ru Ir Np Tc",
    (5,): "P Ta",
    (6,): "W",
    (1, 3): "Tl Au",
    (2, 1): "Cu Hg",
    (2, 3): "Co Ni",
    (2, 4): "Pb Pt",
    (2, 3, 4): "Mn",
    (3, 2): "Fe Eu Sm",
    (3, 4): "Pr Tb Rh Am Cm",
    (3, 5): "As Sb Bi",
    (3, 6, 2): "Cr",
    (4, 2): "Sn",
    (4, 3): "Ti Ce Pu",
    (4, 6): "U Se Te",
    (5, 4): "Nb",
    (5, 4, 3): "V",
    (6, 4): "Mo S",
    (7, 6, 4): "Re",
}
CATION_CHARGES = {  # the usual charge first
    element: charges for charges, elements in _ELEMENTS_BY_CHARGES.items() for element in elements.split()
}
ANION_CHARGES = {"O": -2, "F": -1, "Cl": -1, "Br": -1, "I": -1, "S": -2, "Se": -2, "Te": -2, "N": -3}
_IRREGULAR = ("Fe3O4", "Co3O4", "Mn3O4", "Pb3O4", "Pr6O11", "Tb4O7", "U3O8", "Sb2O4", "AsI3",
              "F2", "Cl2", "Br2", "I2", "N2", "OH", "SO4", "SiC")
# fmt: on
_DOUBLED = {"P4O10": "P2O5", "As4O6": "As2O3", "Sb4O6": "Sb2O3"}
_MOST_ELEMENTS = 8


def _compound(cation: str, charge: int, anion: str) -> str:
    shared = gcd(charge, ANION_CHARGES[anion])
    counts = {cation: -ANION_CHARGES[anion] // shared, anion: charge // shared}
    return "".join(f"{element}{count if count > 1 else ''}" for element, count in counts.items())


def usual_oxide(element: str) -> str:
    return _compound(element, CATION_CHARGES[element][0], "O")


@cache
def _oxides_per_cation() -> dict[str, str]:
    return {
        f"{element}O{charge / 2:g}": _compound(element, charge, "O")
        for element, charges in CATION_CHARGES.items()
        for charge in charges
        if charge % 2
    }


def usual_spelling(component: str) -> str:
    """`AlO1.5` as `Al2O3` and `P4O10` as `P2O5`: the same substance, gram for gram."""
    return _oxides_per_cation().get(component) or _DOUBLED.get(component, component)


@cache
def simple_compounds() -> tuple[str, ...]:
    """Oxides (`Al2O3` and `AlO1.5` alike), then halides, chalcogenides and nitrides, of one cation each."""
    cations = [(element, charge) for element, charges in CATION_CHARGES.items() for charge in charges]
    whole = [
        _compound(element, charge, anion)
        for anion in ANION_CHARGES
        for element, charge in cations
        if element != anion and element != "C"
    ]
    return (*whole, *_oxides_per_cation(), *_DOUBLED, *_IRREGULAR)


def is_neutral(atoms: Mapping[str, float]) -> bool:
    """Whether some choice of charges balances."""
    if len(atoms) > _MOST_ELEMENTS:
        return False
    choices = [
        CATION_CHARGES.get(element, ()) + ((ANION_CHARGES[element],) if element in ANION_CHARGES else ())
        for element in atoms
    ]
    return any(
        isclose(sum(c * count for c, count in zip(charges, atoms.values(), strict=True)), 0, abs_tol=0.02)
        for charges in product(*choices)
    )
