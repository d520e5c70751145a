"""What a column holds, as far as its header tells."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from engine.chemistry.basis_words import split_basis
from engine.chemistry.components import as_component, atoms_of, lookalike, plain, read_component
from engine.chemistry.composition import Basis
from engine.errors import InputError


class Kind(Enum):
    COMPOUND = auto()
    ELEMENT = auto()  # or a symbol that only looks like one: P may be a pressure, Tm a temperature
    TOTAL_IRON = auto()
    LOSS = auto()  # on ignition
    OXYGEN_EQUIVALENT = auto()  # O=F: oxygen that the oxides count but a halogen has replaced
    TOTAL = auto()
    LUMP = auto()  # R2O or Na2O+K2O
    FAULTY = auto()  # meant as a component, but a typo or a raw material
    OTHER = auto()


COMPONENT_KINDS = (Kind.COMPOUND, Kind.ELEMENT, Kind.TOTAL_IRON)


@dataclass(frozen=True)
class Header:
    kind: Kind
    name: str = ""  # the component; for total iron, the oxide in which it is expressed
    basis: Basis | None = None
    qualifier: str = ""  # further words, such as "nominal"
    per_percent: float = 0  # for a trace unit such as ppm, how many make one percent
    problem: str = ""


# Beside oxides, these symbols are elements only with a unit such as wt%.
ALSO_QUANTITIES = {*"BCHIKNPUVWY", "Pa", "Ra", "Re", "Tc", "Tm"}
NAME_HEADER = re.compile(r"(?i)name|sample|glass\b|id\b|code|label|probe")
TRACE_UNITS = {
    r"ppmw?|mg ?/ ?kg|[μµu]g ?/ ?g": 1e4,
    r"ppbw?|[μµu]g ?/ ?kg|ng ?/ ?g": 1e7,
    r"‰|mg ?/ ?g|g ?/ ?kg": 10,
}

_LONGEST_HEADER = 80
_FOOTNOTE = re.compile(r"[†‡§#ᵃᵇᶜᵈᵉᶠ]|\([a-e]\)|(?<=[\d₀-₉])[¹²³]$")
_TOTAL = r"(?:t|tot|total(?: fe| iron)?(?: as)?|[σ∑])"
_PHRASES = {
    Kind.LOSS: r"l ?o ?i|loss on ign\w*|ig\w* loss|gl(?:ü|ue)hverlust|gv|paf|perte au feu|h2o ?-|(?-i:CO2)",
    Kind.OXYGEN_EQUIVALENT: r"(?:less |-)? ?o ?[=≡] ?(?:f|cl|s).{0,8}|less o\b.{0,12}|-o",
    Kind.TOTAL: r"(?:original )?(?:totals?|sum|summe|somme|suma|[σ∑])",
}
_TOTAL_IRON = re.compile(rf"{_TOTAL} ?(feo|fe2o3)|(feo|fe2o3)[ -]?(?:{_TOTAL}|\*)")
_DERIVED = re.compile(
    r"(?i)σ|\b(?:\d?s ?d|\d?s|se|std\w*|err\w*|unc\w*|sigma|dev|rsd|lod|dl|ratio|m(?:in|ax))\b"
    r"|solub|\bloss|releas|leach|retention|activity|volatil|evapor|diffus"
)
_FILLERS = {"x", "w", "c", "in", "of", "content", "amount", "conc", "pct", "percent", "fraction"}
_OXIDE_SHAPE = re.compile(r"[A-Za-z]{1,2}\d+[Oo]\d*|[A-Za-z]{1,2}(?:O\d\d?|o[2-9])|[A-Z][A-Za-z]?O")
_STRUCTURE = re.compile(r"N?BO[34]?|[fp]O2|(?:Al|Si|P|Ge)O[456]|NO|ISO")  # or other things that are no oxides
_LUMP = re.compile(r"(?:R|RE|M|Ln)2?O[23]?")


def _component(word: str) -> str | None:
    """Stricter about letter case than `read_component`, since `rate`, `base` and `nd` are words."""
    if word[0].isdigit():
        return None
    for spelling in (word, re.sub(r"^[xXw](?=[A-Z][a-z\d])", "", word)):
        name = as_component(spelling)
        if name and (name == spelling or "O" in name[1:] or re.search(r"\d|F|Cl", name)):
            return name
    return None


def _fault(word: str) -> str:
    """Why a word that was meant as a component is none; empty for an ordinary word."""
    if _STRUCTURE.fullmatch(word):
        return ""
    try:
        read_component(word)
    except InputError as error:
        is_formula = len(atoms_of(word)) > 1 and re.search(r"[a-z].*[A-Z]|O\d|F\d", word)
        if is_formula or lookalike(word) or _OXIDE_SHAPE.fullmatch(word) or "raw material" in str(error):
            return str(error)
    return ""


def _words(text: str) -> list[str]:
    """Split at punctuation, but not inside `Ba(PO3)2` or `AlO1.5`."""
    text = re.sub(
        r"\b([A-Z][a-z]?) ?(\d?) ?O ?(\d?)(?![\w.]|\)\d)", r"\1\2O\3 ", text
    )  # Al 2 O 3, from a PDF
    return re.findall(r"(?:\(\w+\)\d|\d\.5|[^\W_])+", text)


def _split_trace_unit(text: str) -> tuple[str, float]:
    for unit, per_percent in TRACE_UNITS.items():
        rest, found = re.subn(rf"(?i)(?<![^\W\d_])(?:{unit})(?![^\W_])", " ", text)
        if found:
            return rest, per_percent
    return text, 0


def read_header(text: str) -> Header:
    if len(text) > _LONGEST_HEADER or re.match(r"\W*(?:\d|$)", text):
        return Header(Kind.OTHER)
    bare, bases = split_basis(_FOOTNOTE.sub("", text))
    basis = bases.pop() if len(bases) == 1 else None
    bare = plain(bare)
    phrase = " ".join(re.sub(r"[()\[\]%._/,]", " ", bare).split())
    if iron := _TOTAL_IRON.fullmatch(phrase.lower()):
        return Header(Kind.TOTAL_IRON, read_component(iron[1] or iron[2]), basis)
    for kind, pattern in _PHRASES.items():
        if re.fullmatch(pattern, phrase.rstrip("* "), re.IGNORECASE):
            return Header(kind, basis=basis)

    bare, per_percent = _split_trace_unit(bare)
    words = _words(bare)
    if len(words) > 1:
        words = [word for word in words if word.lower() not in _FILLERS]
    names = [_component(word) for word in words]
    compounds = [name for name in names if name and len(atoms_of(name)) > 1]
    others = [word for word, name in zip(words, names, strict=True) if name not in compounds]
    if len(words) == 1 and names[0] and not compounds:
        return Header(Kind.ELEMENT, names[0], basis, per_percent=per_percent)
    if len(compounds) > 1 and "+" in bare and "/" not in bare:
        return Header(Kind.LUMP, "+".join(compounds), basis)
    if len(words) == 1 and _LUMP.fullmatch(words[0]):
        return Header(Kind.LUMP, words[0], basis)
    qualifier = " ".join(others).lower()
    is_ratio = re.search(r"\w\)? ?[/:] ?\(?[A-Z]", bare)
    if is_ratio or _DERIVED.search(qualifier) or re.search(r"±(?! ?\d)", bare):
        return Header(Kind.OTHER, basis=basis)
    if len(compounds) == 1 and len(others) <= 2 and not re.search(r"\d[a-z]", qualifier):
        return Header(
            Kind.COMPOUND, compounds[0], "wt" if qualifier == "g" else basis, qualifier, per_percent
        )
    if re.fullmatch(r"\w+(?:um|on|ic|ous|ead|inc) (?:di|tri|pent)?oxide", qualifier):
        return Header(Kind.FAULTY, qualifier, basis, problem=f"Write {qualifier} as a formula, such as Na2O.")
    if not compounds and 0 < len(words) <= 2 and (problem := _fault(words[0])):
        return Header(Kind.FAULTY, words[0], basis, problem=problem)
    return Header(Kind.OTHER, basis=basis)
