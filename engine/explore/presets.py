"""Typical compositions of familiar glasses, rounded: starting points, not any maker's analysis."""

from engine.chemistry.composition import Compositions

_WEIGHT_PERCENT: dict[str, dict[str, float]] = {
    "Float glass": {"SiO2": 72.5, "Na2O": 13.5, "CaO": 8.7, "MgO": 4.0, "Al2O3": 1.0, "K2O": 0.3},
    "Borosilicate 3.3": {"SiO2": 80.6, "B2O3": 13.0, "Na2O": 4.0, "Al2O3": 2.4},
    "E-glass": {"SiO2": 54.5, "CaO": 18.5, "Al2O3": 14.5, "B2O3": 7.5, "MgO": 4.3, "Na2O": 0.7},
    "S-glass": {"SiO2": 65, "Al2O3": 25, "MgO": 10},
    "Lead crystal": {"SiO2": 59, "PbO": 25, "K2O": 12, "Na2O": 2.5, "ZnO": 1.5},
    "Bioglass 45S5": {"SiO2": 45, "Na2O": 24.5, "CaO": 24.5, "P2O5": 6},
    "Container glass": {"SiO2": 73, "Na2O": 13, "CaO": 11, "Al2O3": 1.7, "MgO": 0.8, "K2O": 0.5},
    "Cover glass": {"SiO2": 61, "Al2O3": 17, "Na2O": 13, "MgO": 4, "K2O": 4, "CaO": 1},
    "Display glass": {"SiO2": 62, "Al2O3": 17, "B2O3": 10, "CaO": 7.5, "SrO": 2, "MgO": 1.5},
    "Borosilicate crown": {"SiO2": 70, "B2O3": 11, "Na2O": 9, "K2O": 7, "BaO": 3},
    "Dense flint": {"PbO": 62, "SiO2": 34, "K2O": 4},
    "Fused silica": {"SiO2": 100},
}
_MOLE_PERCENT: dict[str, dict[str, float]] = {
    "Lanthanum borate": {"B2O3": 60, "La2O3": 20, "ZnO": 15, "Nb2O5": 5},
    "Iron phosphate": {"P2O5": 60, "Fe2O3": 40},
    "Zinc tellurite": {"TeO2": 75, "ZnO": 20, "Na2O": 5},
    "ZBLAN fluoride": {"ZrF4": 53, "BaF2": 20, "NaF": 20, "LaF3": 4, "AlF3": 3},
}

PRESETS = {name: Compositions.from_mapping(parts, "wt") for name, parts in _WEIGHT_PERCENT.items()} | {
    name: Compositions.from_mapping(parts, "mol") for name, parts in _MOLE_PERCENT.items()
}
