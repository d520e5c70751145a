"""Reads and writes compositions in the notations of journals and lab books."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isclose, isfinite

import numpy as np

from engine.chemistry.basis_words import split_basis
from engine.chemistry.components import as_component, atoms_of, plain, quoted, read_component
from engine.chemistry.composition import Basis
from engine.chemistry.valences import ANION_CHARGES
from engine.errors import InputError

__all__ = ["read_component", "read_formula", "subscripted", "write_formula"]

LONGEST_FORMULA = 2000
DEEPEST_NESTING = 4
_LARGEST_COEFFICIENT = 12  # in a compound's notation, such as Li2O-Al2O3-4SiO2

_ION = r"\((?i:PO3|PO4|P2O7|SO4|NO3|CO3|OH|NH4|H2PO4|BO2|BO3|WO4|MoO4)\)"
_TOKEN = re.compile(
    r"(?P<number>(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?)"
    rf"|(?P<word>(?:[A-Za-z]|\(NH4\))(?:[A-Za-z\d]|\.(?=[A-Za-z\d])|{_ION})*)"
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"|(?P<mark>[-+,;:=/|·*.])|[\s%\"']+|(?P<other>.)",
    re.ASCII,
)
_ONLY_DOPANT_HAS_BASIS = re.compile(r"[^\0A-Z]*[A-Z][^\0]*\d\s*\0\s*[A-Z]\w*\W*")  # … + 1 wt% Er2O3
_EXAMPLE = "Write it like 75SiO2-25Na2O."
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass
class _Item:
    """An amount, a substance (one component or a bracketed mixture), or both."""

    marks: str  # the punctuation before it
    text: str
    amount: float | None = None
    parts: dict[str, float] | None = None


def _is_whole(total: float) -> bool:
    return isclose(total, 100, rel_tol=0.02) or isclose(total, 1, rel_tol=0.02)


def _atomic_percentages(word: str) -> dict[str, float] | None:
    """The elements of `Ge20Se80`. None for a component, and for a typo such as `Na20`."""
    atoms = atoms_of(word)
    if not atoms or as_component(word) or len(re.findall("[A-Z]", word)) > len(atoms):
        return None
    total = sum(atoms.values())
    return dict(atoms) if _is_whole(total) or (len(atoms) > 1 and total > 20 and "O" not in atoms) else None


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    position = 0
    while match := _TOKEN.match(text, position):
        kind, token = match.lastgroup or "space", match[0]
        position = match.end()
        head = token.partition(".")[0]
        dotted = kind == "word" and head != token and not (as_component(token) or _atomic_percentages(token))
        if dotted and len(atoms_of(as_component(head) or "")) > 1:  # the dot of Na2O.2SiO2 is no decimal
            yield from ((kind, head), ("mark", "·"))
            position = match.start() + len(head) + 1
        else:
            yield kind, token


def _word_item(marks: str, word: str, after_amount: bool, oxide_glass: bool) -> _Item:
    if atoms := _atomic_percentages(word):
        return _Item(marks, word, parts=atoms)
    atoms_here = atoms_of(word)
    if len(atoms_here) == 1 and not (after_amount or oxide_glass or as_component(word)):
        [(element, count)] = atoms_here.items()  # Ag10 in (GeSe2)90Ag10
        return _Item(marks, word, count, {element: 1.0})
    return _Item(marks, word, parts={read_component(word): 1.0})


def _items(tokens: Iterator[tuple[str, str]], depth: int, oxide_glass: bool) -> list[_Item]:
    """The items up to the bracket that closes this level."""
    if depth > DEEPEST_NESTING:
        raise InputError(f"Brackets may be nested {DEEPEST_NESTING} deep at most.")
    items: list[_Item] = []
    marks, subscript_next = "", False
    for kind, token in tokens:
        takes_subscript, subscript_next = subscript_next, False
        after_amount = bool(items) and items[-1].parts is None
        if kind in ("mark", "space"):
            marks += token if kind == "mark" else ""
            continue
        if kind == "other":
            raise InputError(f"{token!r} has no meaning in a composition. {_EXAMPLE}")
        if kind == "close":
            if depth == 0:
                raise InputError(f"The bracket {token!r} closes nothing.")
            return items
        if kind == "word":
            items.append(_word_item(marks, token, after_amount, oxide_glass))
        elif kind == "number" and takes_subscript:
            items[-1].amount = float(token.replace(",", "."))
        elif kind == "number":
            items.append(_Item(marks, token, float(token.replace(",", "."))))
        elif inner := _items(tokens, depth + 1, oxide_glass):
            if len(inner) == 1 and inner[0].parts is None:  # SiO2 (75)
                items.append(_Item(marks + inner[0].marks, inner[0].text, inner[0].amount))
            else:
                parts = _mixture(inner)
                items.append(_Item(marks, f"({write_formula(parts)})", parts=parts))
                subscript_next = not after_amount
        marks = ""
    if depth:
        raise InputError("A bracket is not closed.")
    return items


def _pair_up(items: list[_Item]) -> list[_Item]:
    """Give each substance the amount that stands before it, after it, or in a list behind them all."""
    loose = [item for item in items if item.parts is None or item.amount is None]
    substances = [item for item in loose if item.parts is not None]
    amounts = [item for item in loose if item.parts is None]
    shape = "".join("n" if item.parts is None else "s" for item in loose)
    if shape in ("sn" * len(amounts), "s" * len(amounts) + "n" * len(amounts)):
        pairs = list(zip(substances, amounts, strict=True))
        # In `SiO2-75, Na2O-25` every amount has a dash; in `SiO2 80, Na2O -5` one is negative.
        linked = len(amounts) > 1 and all(amount.marks == "-" for amount in amounts)
        negative = [pair for pair in pairs if pair[1].marks.endswith("-") and not linked]
    elif re.fullmatch("(n?s)+", shape):
        pairs = [(loose[at + 1], item) for at, item in enumerate(loose) if item.parts is None]
        negative = [
            (substance, amount)
            for substance, amount in pairs
            if amount.marks.endswith("-") and (amount is items[0] or len(amount.marks) > 1)
        ]
    else:
        raise InputError(f"Amounts and components do not pair up. {_EXAMPLE}")
    for substance, amount in negative:
        raise InputError(f"The amount of {substance.text} is negative (-{amount.text}).")
    for substance, amount in pairs:
        substance.amount = amount.amount
        substance.marks += amount.marks
    return [item for item in items if item.parts is not None]


def _check_implied_amounts(terms: list[_Item]) -> None:
    """A missing amount means 1 in `Na2O·2SiO2` and `99SiO2-Er2O3`, but `Na2O-SiO2` names a whole system."""
    given = [term.amount for term in terms if term.amount is not None]
    bare = [term for term in terms if term.amount is None]
    if not bare or len(terms) == 1 or isclose(sum(given) + len(bare), 100):
        return
    if terms[-1].parts == {"H2O": 1.0}:
        raise InputError(f"A hydrate is a raw material. Give {terms[0].text} without its water.")
    dotted = all(term.marks in ("·", "*", ".") for term in terms[1:])
    coefficients = all(amount <= _LARGEST_COEFFICIENT for amount in given)
    if not (coefficients and (dotted or (given and max(given) > 1))):
        raise InputError(f"{bare[0].text} has no amount. {_EXAMPLE}")


def _mixture(items: list[_Item]) -> dict[str, float]:
    terms = _pair_up(items)
    _check_implied_amounts(terms)
    for name, count in Counter(tuple(term.parts or ()) for term in terms).items():
        if count > 1 and len(name) == 1:
            raise InputError(f"{name[0]} is given twice.")
    if len(terms) == 1 and terms[0].amount is None and len(terms[0].parts or ()) > 1:
        return terms[0].parts or {}
    amounts: dict[str, float] = {}
    for term in terms:
        parts = term.parts or {}
        total = sum(parts.values())
        if not total or (len(terms) > 1 and not _is_whole(total)):
            raise InputError(
                f"The amounts in {quoted(term.text)} total {total:g}, so its share could be read two ways. "
                "Make them total 1 or 100, or multiply them out."
            )
        share = 1.0 if term.amount is None else term.amount
        for component, part in parts.items():
            amounts[component] = amounts.get(component, 0.0) + share * (part / total)
    return amounts


def _check_doubts(text: str, items: list[_Item], amounts: dict[str, float]) -> None:
    """Refuse what has been read one way but more likely meant another."""
    whole = _is_whole(sum(amounts.values()))
    if not (whole and any(atoms_of(component).keys() & ANION_CHARGES.keys() for component in amounts)):
        for item in items:
            if item.parts and len(item.parts) == 1 and item.text[0] != "(":
                read_component(item.text)  # Na20 is a typo unless it completes an alloy
    if not whole and (number := re.search(r"(?<![\w.,])[1-9]\d{0,2},\d{3}(?!\d)", text)):
        raise InputError(f"{number[0]} may have a decimal or a thousands comma. Write it without one.")
    if "O" in amounts and (split := re.search(r"[A-Z][a-z]? 2 ?O\b", text)):
        raise InputError(f"Take the spaces out of {split[0]!r}.")


def read_formula(text: str) -> tuple[dict[str, float], Basis | None]:
    """The parts of each component, and the basis if the text states or implies one."""
    if len(text) > LONGEST_FORMULA:
        raise InputError(f"A formula may have {LONGEST_FORMULA:,} characters at most, got {len(text):,}.")
    spaced = re.sub(r"(?<=[₀-₉])(?=[0-9])", " ", text)  # 75SiO₂25Na₂O
    bare, bases = split_basis(spaced)
    if len(bases) > 1:
        raise InputError("The formula mixes mol% and wt%. Give every amount in one of them.")
    if bases == {"wt"} and _ONLY_DOPANT_HAS_BASIS.fullmatch(split_basis(spaced, "\0")[0]):
        raise InputError(
            "Only the last amount is in wt%, and the others may be in mol%. "
            "Give every amount in one basis, and write it at the end."
        )
    bare = re.sub(r"\b(?:in|and|glass)\b", " ", plain(bare))
    oxide_glass = bool(re.search(r"O(?![a-z])|o\d|[A-Za-z]\d?0[2-5](?!\d)", bare))
    items = _items(_tokens(bare), 0, oxide_glass)
    if not items:
        raise InputError(f"The composition is empty. {_EXAMPLE}")
    amounts = _mixture(items)
    _check_doubts(bare, items, amounts)
    if not isfinite(sum(amounts.values())):
        raise InputError("An amount is not a finite number.")
    if not any(amounts.values()):
        raise InputError("The composition is empty: all amounts are zero.")
    counts_units = len(amounts) > 1 and len(items) > 1 and any(item.amount is None for item in items)
    if counts_units and not bases and not _is_whole(sum(amounts.values())):
        return amounts, "mol"  # Na2O·2SiO2 is a disilicate in any basis
    return amounts, bases.pop() if bases else None


def is_formula(text: str) -> bool:
    """Whether the text is a composition of several components."""
    try:
        return len(read_formula(text)[0]) > 1
    except InputError:
        return False


def _amount_text(amount: float, digits: int | None) -> str:
    if digits is not None and round(amount, digits) == 0:  # a trace keeps two significant digits
        return np.format_float_positional(abs(amount), 2, fractional=False, trim="-")
    return np.format_float_positional(amount, digits, trim="-")


def write_formula(amounts: Mapping[str, float], digits: int | None = None) -> str:
    """`75SiO2-25Na2O`, exact or to `digits` decimals. Zeros are kept, and a trace never rounds to one."""
    return "-".join(f"{_amount_text(float(amount), digits)}{name}" for name, amount in amounts.items())


def subscripted(formula: str) -> str:
    """`75SiO2-25Na2O` as `75SiO₂-25Na₂O`."""
    return re.sub(r"(?<=[A-Za-z)])\d+(?:\.\d+)?", lambda match: match[0].translate(_SUBSCRIPTS), formula)
