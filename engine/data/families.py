"""Glass families, by anion and main network former."""

import numpy as np

from engine.chemistry.elements import element_symbols
from engine.data.glasses import Glasses

OXIDE_OXYGEN = 0.3  # the least atom fraction of oxygen in an oxide glass, as in Maier et al.
OXIDE_FAMILIES = ("Silicate", "Borosilicate", "Borate", "Phosphate", "Germanate", "Tellurite", "Other oxide")
ALL_OXIDES = "All oxides"
FAMILIES = (*OXIDE_FAMILIES, "Halide", "Chalcogenide", "Other")


def glass_families(glasses: Glasses) -> np.ndarray:
    """A name from `FAMILIES` per glass."""
    atoms = glasses.atom_fractions().tocsc()

    def share(*symbols: str) -> np.ndarray:
        return atoms[:, [element_symbols().index(symbol) for symbol in symbols]].sum(axis=1)

    oxygen, halogens, chalcogens = share("O"), share("F", "Cl", "Br", "I"), share("S", "Se", "Te")
    formers = np.stack([share(symbol) for symbol in ("Si", "B", "P", "Ge", "Te")])
    main = np.array(["Silicate", "Borate", "Phosphate", "Germanate", "Tellurite"])[formers.argmax(axis=0)]
    silicon, boron = formers[:2]
    mixed = np.isin(main, ["Silicate", "Borate"]) & (np.minimum(silicon, boron) >= 0.15 * (silicon + boron))
    oxide = oxygen >= OXIDE_OXYGEN
    return np.select(
        [
            oxide & (formers.sum(axis=0) < 0.1 * (1 - oxygen)),
            oxide & mixed,
            oxide,
            halogens > np.maximum(chalcogens, 0.2),
            chalcogens > 0.1,
        ],
        ["Other oxide", "Borosilicate", main, "Halide", "Chalcogenide"],
        "Other",
    )
