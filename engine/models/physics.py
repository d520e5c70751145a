"""From the network's outputs to properties. Relations that must hold are built in here.

Each function serves NumPy and torch alike, through the module `xp`. Temperatures are log kelvin.
"""

from collections.abc import Mapping, Sequence
from types import ModuleType

import numpy as np

from engine.data.sciglass_values import MEASURED
from engine.models.network import Array
from engine.properties import PROPERTIES

_GLASSY = 12.0  # log Pa·s at the annealing point
_DERIVED = {"shear_modulus", "bulk_modulus", "liquidus_viscosity"} | {
    key for key, row in MEASURED.items() if row.log_viscosity not in (None, _GLASSY)
}
# The network has an output for each of these. The last two shape the viscosity curve.
LATENTS = (*(key for key in PROPERTIES if key not in _DERIVED), "fragility", "melt_limit")
CURVE_LATENTS = ("annealing_point", "fragility", "melt_limit")


def latents_behind(key: str) -> tuple[str, ...]:
    """The network outputs that a property depends on."""
    if key in ("shear_modulus", "bulk_modulus"):
        return ("youngs_modulus", "poisson_ratio")
    if key == "liquidus_viscosity":
        return (*CURVE_LATENTS, "liquidus")
    return CURVE_LATENTS if key in _DERIVED else (key,)


def scaled_properties(latents: Array, keys: Sequence[str], xp: ModuleType = np) -> Array:
    """(..., n_latents) to (..., n_keys), each on its property's scale."""
    named = dict(zip(LATENTS, xp.moveaxis(latents, -1, 0), strict=True))
    poisson = 0.25 + 0.2 * xp.tanh(named["poisson_ratio"])
    scaled = named | {
        "poisson_ratio": poisson,
        "shear_modulus": named["youngs_modulus"] - xp.log(2 * (1 + poisson)),
        "bulk_modulus": named["youngs_modulus"] - xp.log(3 * (1 - 2 * poisson)),
    }
    points = [key for key in keys if key in _DERIVED and MEASURED[key].log_viscosity is not None]
    if points:
        levels = [MEASURED[key].log_viscosity for key in points]
        scaled |= dict(zip(points, temperatures_at(named, levels, xp), strict=True))
    if "liquidus_viscosity" in keys:
        scaled["liquidus_viscosity"] = log_viscosity_at(named, named["liquidus"], xp)
    return xp.stack([scaled[key] for key in keys], -1)


def with_possible_moduli(latents: np.ndarray) -> np.ndarray:
    """Limit E so that G and K stay in range too. Clipping each alone would break their relations."""
    moduli = ("youngs_modulus", "shear_modulus", "bulk_modulus")
    least, most = np.log([PROPERTIES[key].physical_range for key in moduli]).T
    scaled = scaled_properties(latents, moduli)
    shift = np.clip(0, (least - scaled).max(axis=-1), (most - scaled).min(axis=-1))
    return latents + np.outer(shift, np.equal(LATENTS, moduli[0]))


def myega_parameters(named: Mapping[str, Array], xp: ModuleType = np) -> tuple[Array, Array]:
    """The fragility m and log η∞. m stays above 12 − log η∞, which makes the curve monotone."""
    melt_limit = -3.2 + 1.8 * xp.tanh(named["melt_limit"])
    return _GLASSY - melt_limit + 20 * xp.exp(2.5 * xp.tanh(named["fragility"] / 2.5)), melt_limit


def log_viscosity_at(named: Mapping[str, Array], temperature: Array, xp: ModuleType = np) -> Array:
    """The MYEGA equation (Mauro, Yue, Ellison, Gupta and Allan, 2009), in log Pa·s."""
    fragility, melt_limit = myega_parameters(named, xp)
    span = _GLASSY - melt_limit
    coldness = xp.clip(named["annealing_point"] - temperature, None, 0.1)  # log(T12 / T)
    return melt_limit + span * xp.exp(coldness + (fragility / span - 1) * xp.expm1(coldness))


def temperatures_at(named: Mapping[str, Array], levels: Sequence, xp: ModuleType = np) -> Array:
    """The inverse of `log_viscosity_at`: (n_levels, ...)."""
    fragility, melt_limit = myega_parameters(named, xp)
    span = _GLASSY - melt_limit
    bend = fragility / span - 1
    goal = xp.log(xp.stack([level - melt_limit for level in levels]) / span)
    coldness = goal / (1 + bend)
    for _ in range(4):  # Newton's method on a convex, rising function
        coldness = coldness - (coldness + bend * xp.expm1(coldness) - goal) / (1 + bend * xp.exp(coldness))
    return named["annealing_point"] - coldness
