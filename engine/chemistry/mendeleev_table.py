"""Builds the shipped element table from mendeleev, which nothing else imports."""

import pandas as pd
from mendeleev.fetch import fetch_table

_LAST_ELEMENT = 96  # curium: nothing heavier has been melted into a glass
_COLUMNS = [
    "atomic_number",
    "name",
    "atomic_weight",
    "period",
    "group_id",
    "covalent_radius_pyykko",
    "atomic_radius_rahm",
    "vdw_radius",
    "dipole_polarizability",
    "en_pauling",
    "en_ghosh",
    "electron_affinity",
    "evaporation_heat",
    "heat_of_formation",
    "density",
    "pettifor_number",
]


def build_element_table() -> pd.DataFrame:
    elements = fetch_table("elements").query(f"atomic_number <= {_LAST_ELEMENT}").sort_values("atomic_number")
    table = elements.set_index("symbol")[_COLUMNS]

    energies = fetch_table("ionizationenergies")
    for charge in (0, 1, 2):
        of_ion = energies[energies["ion_charge"] == charge].set_index("atomic_number")["ionization_energy"]
        table[f"ionization_energy_{charge + 1}"] = table["atomic_number"].map(of_ion)

    # An element's usual ion is the one for which Shannon lists the most coordinations.
    radii = fetch_table("ionicradii")
    usual_charge = radii.groupby("atomic_number")["charge"].agg(lambda charges: charges.mode().max())
    usual = radii[radii["charge"] == radii["atomic_number"].map(usual_charge)].groupby("atomic_number")
    table["ion_charge"] = table["atomic_number"].map(usual_charge)
    table["ionic_radius"] = table["atomic_number"].map(usual["ionic_radius"].median())
    return table.round(5)
