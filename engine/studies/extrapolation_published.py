"""Tables 1, 5 and 6 of G. Maier, J. Hamaekers, D.-S. Martilotti and B. Ziebarth, "Predicting Properties of
Oxide Glasses Using Informed Neural Networks". Their data are INTERGLAD merged with SciGlass.
"""

import numpy as np
import pandas as pd

from engine.models.binary_networks import BLIND, INFORMED

_OXIDE_GLASSES, _COMPOUNDS = 420_973, 439
_DROPPED = {  # by each step: samples, then compounds
    "tg": ((344_247, 17_483, 50_681, 16, 10, 5_902, 229, 22, 205), (283, 1, 83, 0, 0, 0, 40, 0, 0)),
    "youngs_modulus": ((396_460, 5_482, 16_651, 21, 4, 1_577, 79, 5, 62), (329, 0, 57, 0, 0, 0, 30, 0, 0)),
    "shear_modulus": ((410_589, 1_867, 6_386, 15, 4, 1_253, 67, 10, 63), (356, 0, 38, 0, 0, 2, 19, 0, 0)),
}
_SIZES = {"tg": (1_385, 347, 125), "youngs_modulus": (415, 104, 42), "shear_modulus": (477, 120, 73)}
_ERRORS = {  # blind depths 2 to 32, then informed
    "tg": {
        "rmse": (86.2, 111, 112, 109, 86.5, 62.5),
        "mae": (63.0, 77.2, 81.7, 84.4, 73.6, 44.4),
        "max": (265, 341, 338, 311, 205, 186),
        "varying": (50, 50, 50, 48, 0, 24),
    },
    "youngs_modulus": {
        "rmse": (9.88, 10.7, 12.0, 11.6, 15.6, 4.67),
        "mae": (8.58, 9.44, 10.7, 10.3, 12.5, 3.50),
        "max": (16.8, 18.2, 19.5, 19.8, 33.7, 12.5),
        "varying": (50, 50, 50, 43, 0, 48),
    },
    "shear_modulus": {
        "rmse": (2.92, 3.65, 4.02, 3.81, 5.94, 1.39),
        "mae": (2.43, 3.09, 3.39, 3.13, 5.08, 1.12),
        "max": (6.10, 7.24, 7.89, 8.37, 12.2, 2.95),
        "varying": (50, 50, 50, 39, 0, 48),
    },
}


def published_counts(key: str) -> dict[str, np.ndarray]:
    """What was left at the start, which the paper does not count by property, and after each step."""
    samples, compounds = (np.cumsum([0, *dropped], dtype=float) for dropped in _DROPPED[key])
    samples[0] = compounds[0] = np.nan
    return {"paper_samples": _OXIDE_GLASSES - samples, "paper_compounds": _COMPOUNDS - compounds}


def published_sizes(key: str) -> dict[str, int]:
    return dict(zip(("paper_training", "paper_validation", "paper_test"), _SIZES[key], strict=True))


def published_errors() -> pd.DataFrame:
    tables = (
        pd.DataFrame({"property": key, "model": [*BLIND, INFORMED], **own}) for key, own in _ERRORS.items()
    )
    return pd.concat(tables, ignore_index=True)
