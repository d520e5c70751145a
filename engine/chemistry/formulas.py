"""What a correctly written chemical formula holds. `notation` reads what people type."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from engine.chemistry.elements import atomic_weights, element_symbols
from engine.errors import InputError

_TOKEN = re.compile(r"(\(|\)|[A-Z][a-z]?)([1-9]\d{0,2}(?:\.\d{1,6})?|0\.\d{0,5}[1-9])?")


@lru_cache(maxsize=4096)
def element_counts(formula: str) -> Mapping[str, float]:
    """Atoms per formula unit: `Ba(PO3)2` holds Ba 1, P 2 and O 6."""
    tokens = _TOKEN.findall(formula)
    malformed = InputError(f"{formula!r} is not a chemical formula.")
    if "".join(symbol + count for symbol, count in tokens) != formula:
        raise malformed
    groups: list[Counter[str]] = [Counter()]
    for symbol, count in tokens:
        if symbol == "(" and not count:
            groups.append(Counter())
            continue
        if symbol == ")" and len(groups) > 1:
            atoms = groups.pop()
        elif symbol in atomic_weights():
            atoms = Counter({symbol: 1})
        else:
            raise malformed
        groups[-1].update({element: number * float(count or 1) for element, number in atoms.items()})
    if len(groups) > 1 or not groups[0]:
        raise malformed
    return dict(groups[0])


@lru_cache(maxsize=4096)
def molar_mass(formula: str) -> float:
    """In g/mol."""
    return sum(atomic_weights()[element] * count for element, count in element_counts(formula).items())


def stoichiometry(components: Sequence[str]) -> np.ndarray:
    """Atoms per formula unit, (n_components, n_elements)."""
    symbols = element_symbols()
    matrix = np.zeros((len(components), len(symbols)))
    for row, component in enumerate(components):
        for element, count in element_counts(component).items():
            matrix[row, symbols.index(element)] = count
    return matrix
