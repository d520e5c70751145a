"""Reads one component as people type it, so that a typo never becomes another substance."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache

from engine.chemistry.elements import element_symbols
from engine.chemistry.formulas import element_counts
from engine.chemistry.valences import CATION_CHARGES, is_neutral, simple_compounds, usual_oxide
from engine.errors import InputError

LONGEST_COMPONENT = 40
_MOST_ATOMS_IN_ALLOY = 20  # beyond this the counts are atomic percentages, as in Ge20Se80

# fmt: off
_TRIVIAL_NAMES = {
    "silica": "SiO2", "alumina": "Al2O3", "soda": "Na2O", "lime": "CaO", "calcia": "CaO", "potash": "K2O",
    "magnesia": "MgO", "boria": "B2O3", "lithia": "Li2O", "baria": "BaO", "titania": "TiO2",
    "zirconia": "ZrO2", "ceria": "CeO2", "yttria": "Y2O3", "germania": "GeO2",
}
# fmt: on
# Cyrillic and Greek capitals that print exactly as Latin ones do, every dash, and every raised dot.
_SAME_IN_PRINT = str.maketrans(
    "АВСЕНКМОРТаеосрΑΒΕΚΜΝΟΡΤΖ" + "‐‑‒–—―−⁃" + "•∙⋅・×∗" + "’",
    "ABCEHKMOPTaeocpABEKMNOPTZ" + "-" * 8 + "·" * 6 + "'",
    "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad$",
)
_MARKUP = re.compile(r"</?sub>|_\{([\d.]+)\}|(?<=[A-Za-z)])_(\d)(?!\d)")
_EASILY_CONFUSED = str.maketrans("0i1", "oll")
_LUMP = re.compile(r"(R|RE|Re|M|Me|Ln|REE|X)[2x]?O[23y]?")
_SOFT_ANIONS = {"S", "Se", "Te", "As", "Sb", "P", "Ge"}


def plain(text: str) -> str:
    """Without subscripts, markup, invisible marks and typographic dashes."""
    text = unicodedata.normalize("NFKC", text).translate(_SAME_IN_PRINT)
    return _MARKUP.sub(lambda match: match[1] or match[2] or "", text).strip()


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return repr(text if len(text) <= LONGEST_COMPONENT else text[:LONGEST_COMPONENT] + "…")


@cache
def _by_letters() -> dict[str, str]:
    """Known components by their lower-case spelling. Of two alike, the more usual wins."""
    known = (*simple_compounds(), *element_symbols())
    return {formula.lower(): formula for formula in reversed(known)} | _TRIVIAL_NAMES


@cache
def _by_looks() -> dict[str, str]:
    return {formula.lower().translate(_EASILY_CONFUSED): formula for formula in reversed(simple_compounds())}


def _is_ion(text: str) -> bool:
    """`Bi3` is what is left of Bi3+, and no boron iodide."""
    return text[:-1] in element_symbols() and text[-1] in "123456"


def lookalike(text: str) -> str | None:
    """The compound meant where a zero stands for an O, or an I or 1 for an l."""
    return None if _is_ion(text) else _by_looks().get(text.lower().translate(_EASILY_CONFUSED))


def atoms_of(text: str) -> Mapping[str, float]:
    """The atoms of a well-formed formula; none for other text."""
    try:
        return element_counts(text)
    except InputError:
        return {}


def _recased(text: str) -> str:
    """`NAPO3` as `NaPO3`: metals first, since in a salt few letters stand alone."""
    if not (text.islower() or text.isupper()):
        return text
    metals = "Li|Na|Mg|Al|Si|Ca|Zn|Sr|Ba|Ag|La|Ti|Zr|Fe|Mo|Cl"
    return re.sub(f"{metals}|[a-z]", lambda match: match[0].capitalize(), text, flags=re.IGNORECASE)


def _is_raw_material(formula: str) -> bool:
    """Carbonates, nitrates, hydroxides, acids and ammonium salts, which lose mass in the melt."""
    atoms = atoms_of(formula)
    volatile = re.search(r"CO3|C2O4|NO3|NH4", formula) or {"H", "O"} <= atoms.keys()
    return bool(volatile) and any(element in CATION_CHARGES for element in atoms.keys() - {"H", "C"})


def _is_compound(formula: str) -> bool:
    """A salt or mineral whose charges balance, or an alloy such as GeSe4, which need not."""
    atoms = atoms_of(formula)
    if len(atoms) < 2 or atoms.keys() & {"C", "H"}:
        return False
    if atoms.keys() & _SOFT_ANIONS and not atoms.keys() & {"O", "F", "Cl", "N"}:
        repeats = len(re.findall("[A-Z]", formula)) > len(atoms)
        misspelt = formula.isupper() and (len(atoms) > 2 or formula.isalpha())  # SIS2, WP
        return not repeats and not misspelt and 2 <= sum(atoms.values()) <= _MOST_ATOMS_IN_ALLOY
    return len(atoms) > 2 and is_neutral(atoms)


def _refusal(text: str) -> str:
    if text.lower() in ("nan", "inf"):
        return f"{text} is not a finite number."
    if _LUMP.fullmatch(text):
        return f"{text} stands for several oxides. Give each by name."
    if text.upper() in ("CO", "CO2"):
        return f"{text} leaves the melt and is no component of a glass. For cobalt, write CoO."
    suggestion = lookalike(text)
    cation = re.fullmatch(r"([A-Za-z]{1,2}?)[\d.]*[Oo0][\d.]*", text)
    if not suggestion and cation and cation[1].capitalize() in CATION_CHARGES:
        suggestion = usual_oxide(cation[1].capitalize())
    if not suggestion and text[:1] in ("x", "y") and text[1:].lower() in _by_letters():
        return f"{quoted(text)} has no amount. Put a number in place of {text[0]}."
    advice = f"Did you mean {suggestion}?" if suggestion else "Write a formula such as SiO2 or BaF2."
    return f"{quoted(text)} is not a known component. {advice}"


@lru_cache(maxsize=4096)
def _read(text: str) -> str:
    known = _by_letters().get(text.lower())
    if known and (text in element_symbols() or text in simple_compounds()):
        return text
    is_lump = known in element_symbols() and text.endswith("O")  # MO is not molybdenum
    if known and not is_lump and not _is_ion(text):
        return known
    for formula in (_recased(text), text):
        if _is_raw_material(formula):
            cations = [e for e in atoms_of(formula) if e in CATION_CHARGES and e not in ("H", "C")]
            raise InputError(
                f"{formula} is a raw material, not a component of the glass. "
                f"Give the {' and '.join(map(usual_oxide, cations))} that it leaves in the melt."
            )
        if _is_compound(formula) and not lookalike(text):
            return formula
    raise InputError(_refusal(text))


def read_component(text: str) -> str:
    """The formula that `text` names: `sio2`, `SiO₂` and `silica` all give `SiO2`."""
    if len(text) > 4 * LONGEST_COMPONENT or len(name := plain(text)) > LONGEST_COMPONENT:
        raise InputError(f"{quoted(text)} is too long for a component.")
    return _read(name)


def as_component(text: str) -> str | None:
    """As `read_component`, with None in place of an error."""
    try:
        return read_component(text)
    except InputError:
        return None
