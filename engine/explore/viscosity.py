"""One glass's viscosity against temperature."""

from dataclasses import dataclass

import numpy as np

from engine.chemistry.composition import Compositions
from engine.models.physics import LATENTS, myega_parameters, temperatures_at
from engine.models.protocol import PhysicalModel
from engine.properties import PROPERTIES

_LEVELS = np.linspace(0, 14, 57)
_POINTS = {key: row.log_viscosity for key, row in PROPERTIES.items() if row.log_viscosity is not None}
_TG_LEVELS = (10.0, 13.5)  # log Pa·s between which a measured Tg is expected, whatever the method


@dataclass(frozen=True, eq=False)
class ViscosityCurve:
    log_viscosity: np.ndarray  # log Pa·s
    celsius: np.ndarray
    low: np.ndarray  # the 95% band, in temperature at each viscosity
    high: np.ndarray
    fragility: float
    disagrees_with_tg: bool


def viscosity_curve(model: PhysicalModel, glass: Compositions) -> ViscosityCurve:
    """The MYEGA curve. Its band joins the calibrated intervals of the five reference points."""
    named = dict(zip(LATENTS, model.latents(glass)[0], strict=True))
    scaled = temperatures_at(named, list(_LEVELS))
    temperature = PROPERTIES["annealing_point"]
    estimates = model.predict(glass, [*_POINTS, "tg"]).estimates

    def band_edge(side: str) -> np.ndarray:
        ends = np.array([[getattr(estimates[key], side)[0], estimates[key].value[0]] for key in _POINTS])
        offsets = np.subtract(*temperature.to_scale(ends).T)
        return temperature.from_scale(scaled + np.interp(_LEVELS, list(_POINTS.values()), offsets))

    celsius = temperature.from_scale(scaled)
    hottest, coldest = np.interp(_TG_LEVELS, _LEVELS, celsius)
    agrees = coldest <= estimates["tg"].value[0] <= hottest
    fragility = float(myega_parameters(named)[0])
    return ViscosityCurve(_LEVELS, celsius, band_edge("low"), band_edge("high"), fragility, not agrees)
