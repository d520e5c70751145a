"""Builds the shipped element tables from mendeleev, which nothing else imports."""

import pandas as pd
from mendeleev.econf import ElectronicConfiguration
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
_LIQUID_OXYGEN = 1.141  # g/cm³; the gas's density would give O 170 times the volume of Cs
_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV"


def _elements() -> pd.DataFrame:
    elements = fetch_table("elements").query(f"atomic_number <= {_LAST_ELEMENT}").sort_values("atomic_number")
    return elements.set_index("symbol")


def _ionization_energies(charge: int) -> pd.Series:
    energies = fetch_table("ionizationenergies")
    return energies[energies["ion_charge"] == charge].set_index("atomic_number")["ionization_energy"]


def build_element_table() -> pd.DataFrame:
    table = _elements()[_COLUMNS]
    for charge in (0, 1, 2):
        table[f"ionization_energy_{charge + 1}"] = table["atomic_number"].map(_ionization_energies(charge))

    # An element's usual ion is the one for which Shannon lists the most coordinations.
    radii = fetch_table("ionicradii")
    usual_charge = radii.groupby("atomic_number")["charge"].agg(lambda charges: charges.mode().max())
    usual = radii[radii["charge"] == radii["atomic_number"].map(usual_charge)].groupby("atomic_number")
    table["ion_charge"] = table["atomic_number"].map(usual_charge)
    table["ionic_radius"] = table["atomic_number"].map(usual["ionic_radius"].median())
    return table.round(5)


def build_descriptor_table() -> pd.DataFrame:
    """The element properties of Table 7 in Maier et al., in its order."""
    elements = _elements()
    by_number = elements["atomic_number"].map
    # Of several allotropes, the first that melts: white phosphorus and white tin.
    phases = fetch_table("phasetransitions").query("is_transition != 1").groupby("atomic_number").first()
    states = fetch_table("oxidationstates").query("category == 'main'").groupby("atomic_number")
    radii = fetch_table("ionicradii")
    numerals = {numeral: number for number, numeral in enumerate(_ROMAN.split(), 1)}
    coordination = (
        radii["coordination"].str.extract("^([IVX]+)")[0].map(numerals).groupby(radii["atomic_number"])
    )
    valence_electrons = [
        ElectronicConfiguration(row.electronic_configuration).nvalence(row.block, row.period)
        for row in elements.itertuples()
    ]
    density = elements["density"].mask(elements.index == "O", _LIQUID_OXYGEN)
    columns = {
        "Atomic number": elements["atomic_number"],
        "Atomic radius": elements["atomic_radius"],
        "Atomic radius (Rahm)": elements["atomic_radius_rahm"],
        "Atomic volume": elements["atomic_weight"] / density,
        "Atomic weight": elements["atomic_weight"],
        "Boiling temperature": by_number(phases["boiling_point"]),
        "C6 dispersion coefficient (Gould and Bučko)": elements["c6_gb"],
        "Covalent radius (Cordero)": elements["covalent_radius_cordero"],
        "Single-bond covalent radius (Pyykkö)": elements["covalent_radius_pyykko"],
        "Double-bond covalent radius (Pyykkö)": elements["covalent_radius_pyykko_double"],
        "Density": density,
        "Dipole polarisability": elements["dipole_polarizability"],
        "Electron affinity": elements["electron_affinity"],
        "Electronegativity (Allen)": elements["en_allen"],
        "Electronegativity (Ghosh)": elements["en_ghosh"],
        "Electronegativity (Pauling)": elements["en_pauling"],
        "Glawe's number": elements["glawe_number"],
        "Group": elements["group_id"],
        "Heat of formation": elements["heat_of_formation"],
        "First ionisation energy": by_number(_ionization_energies(0)),
        "Lattice constant": elements["lattice_constant"],
        "Highest coordination number": by_number(coordination.max()),
        "Highest oxidation state": by_number(states["oxidation_state"].max()),
        "Melting temperature": by_number(phases["melting_point"]),
        "Mendeleev's number": elements["mendeleev_number"],
        "Lowest coordination number": by_number(coordination.min()),
        "Lowest oxidation state": by_number(states["oxidation_state"].min()),
        "Period": elements["period"],
        "Pettifor's number": elements["pettifor_number"],
        "Chemical series": elements["series_id"],
        "Valence electrons": valence_electrons,
        "Van der Waals radius": elements["vdw_radius"],
        "Van der Waals radius (Alvarez)": elements["vdw_radius_alvarez"],
        "Van der Waals radius (Batsanov)": elements["vdw_radius_batsanov"],
        "Van der Waals radius (MM3)": elements["vdw_radius_mm3"],
        "Van der Waals radius (UFF)": elements["vdw_radius_uff"],
    }
    return pd.DataFrame(columns).round(5)
