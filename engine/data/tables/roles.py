"""Decides which columns make up the glass, and in which basis."""

import re
from collections import Counter, defaultdict

import numpy as np
import pyarrow.compute as pc

from engine.chemistry.basis_words import split_basis
from engine.chemistry.components import atoms_of, plain, quoted
from engine.chemistry.composition import Basis
from engine.chemistry.valences import ANION_CHARGES, CATION_CHARGES, usual_oxide
from engine.data.tables.headers import ALSO_QUANTITIES, COMPONENT_KINDS, Kind
from engine.data.tables.layout import Body, Column, stated_bases
from engine.data.tables.measured import in_range, measured_column
from engine.errors import InputError

_ANALYSED = re.compile("analy|meas|xrf|epma|icp|actual|found")
_ION = re.compile(r"([A-Z][a-z]?)\d?\+[\s()\[\]%]*")
_LUMP_CHARGES = {"2O": 1, "O": 2, "2O3": 3, "O2": 4}


class MissingBasisError(InputError):
    """The table does not say whether it is in mol% or wt%, and the caller did not either."""


def _check_spelling(columns: list[Column]) -> None:
    faulty = [column for column in columns if column.header.kind is Kind.FAULTY]
    problems = [column.header.problem for column in faulty if not column.numbers.unreadable.all()]
    if problems:
        raise InputError(" ".join(dict.fromkeys(problems)))


def _check_lumps(columns: list[Column], components: set[str]) -> None:
    """A sum beside its members is harmless. In their place, it hides what the glass is made of."""
    charges = {CATION_CHARGES.get(next(iter(atoms_of(name))), (0,))[0] for name in components - {"SiO2"}}
    for column in columns:
        name = column.header.name
        if column.header.kind is not Kind.LUMP or not np.nansum(column.numbers.values):
            continue
        generic = re.fullmatch("(?:RE?|M|Ln)(2?O[23]?)", name)
        if not (_LUMP_CHARGES.get(generic[1]) in charges if generic else components >= set(name.split("+"))):
            raise InputError(f"{quoted(column.label)} stands for several oxides. Give each its own column.")


def _check_ions(columns: list[Column], components: set[str]) -> None:
    """`Fe2+` beside Fe2O3 is a detail of the analysis, but `Er3+` alone is a dopant that would be lost."""
    elements = {element for name in components for element in atoms_of(name)}
    for column in columns:
        ion = _ION.fullmatch(plain(split_basis(column.label)[0]))
        if ion and ion[1] in CATION_CHARGES.keys() - elements and np.nansum(column.numbers.values):
            raise InputError(f"{quoted(column.label)} is an ion. Give it as {usual_oxide(ion[1])}.")


def _is_an_amount(column: Column, beside_compounds: bool) -> bool:
    """Whether a column headed by an element's symbol holds that element, and not a pressure or a number."""
    header, values = column.header, column.numbers.values[column.numbers.present]
    if header.per_percent or not column.numbers.mostly_numbers or values.max() > 100:
        return False
    if "%" in column.label or stated_bases(column.label):
        return True
    found = measured_column(column.label)
    if found and in_range(found.key, values).all():  # Nd as the refractive index
        return False
    return not beside_compounds or header.name not in ALSO_QUANTITIES


def _identity(column: Column) -> tuple[str, bool]:
    return column.header.name, column.header.kind is Kind.TOTAL_IRON


def _one_block(columns: list[Column], basis: Basis | None, notes: list[str]) -> list[Column]:
    """Where the glass is given twice, in two bases or as nominal and analysed, one of the two."""
    repeated = [name for (name, _), count in Counter(map(_identity, columns)).items() if count > 1]
    if not repeated:
        return columns
    blocks: dict[tuple[Basis | None, str], list[Column]] = defaultdict(list)
    for column in columns:
        blocks[column.header.basis, column.header.qualifier].append(column)
    everything = set(map(_identity, columns))
    whole = [key for key, block in blocks.items() if sorted(map(_identity, block)) == sorted(everything)]
    if not whole:
        raise InputError(f"{repeated[0]} is given twice. Keep one of them, or head them mol% and wt%.")
    chosen = max(whole, key=lambda key: (bool(_ANALYSED.search(key[1])), key[0] == basis, bool(key[0])))
    words = " ".join(filter(None, (chosen[1], chosen[0] and f"{chosen[0]}%")))
    notes.append(f"The composition is given more than once; the {words or 'first'} columns were used.")
    return blocks[chosen]


def component_columns(body: Body, basis: Basis | None, notes: list[str]) -> list[Column]:
    _check_spelling(body.columns)
    beside_compounds = any(column.header.kind is Kind.COMPOUND for column in body.columns)
    candidates = [
        column
        for column in body.columns
        if column.header.kind in COMPONENT_KINDS
        and (column.header.kind is not Kind.ELEMENT or _is_an_amount(column, beside_compounds))
    ]
    columns = _one_block(candidates, basis, notes)
    names = {column.header.name for column in columns}
    if not names:
        raise InputError("No column holds amounts of a component such as SiO2.")
    if not beside_compounds and not names & ANION_CHARGES.keys():
        raise InputError("The columns name elements but no oxygen or other anion. Write SiO2 in place of Si.")
    _check_lumps(body.columns, names)
    _check_ions(body.columns, names)
    return columns


def basis_by_row(columns: list[Column]) -> np.ndarray | None:
    """From a column that says mol% or wt% for each glass; a blank repeats the one above."""
    for column in columns:
        if column.header.kind is not Kind.OTHER or len(texts := pc.unique(column.cells)) > 8:
            continue
        readings = [split_basis(text[:100]) for text in texts.to_pylist()]
        bases = np.array([next(iter(found)) if len(found) == 1 else "" for _, found in readings])
        only_a_basis = all(
            not rest.strip() or (found and not re.search(r"\d", rest)) for rest, found in readings
        )
        if only_a_basis and any(bases):
            stated = bases[pc.index_in(column.cells, texts).to_numpy()]
            known = np.flatnonzero(stated != "")
            return stated[known[(np.searchsorted(known, np.arange(len(stated)), side="right") - 1).clip(0)]]
    return None


def stated_basis(body: Body, columns: list[Column]) -> Basis | None:
    """Of all that the table says about its basis, the statement nearest to the amounts."""
    in_headers = {column.header.basis: column for column in columns if column.header.basis}
    if len(in_headers) > 1:
        mol, wt = in_headers["mol"].header.name, in_headers["wt"].header.name
        raise InputError(f"{mol} is in mol% but {wt} in wt%. Give every amount in one of them.")
    in_cells = set().union(*(stated_bases(cell) for c in columns for cell in c.cells[:20].to_pylist()))
    in_totals = {c.header.basis for c in body.columns if c.header.kind is Kind.TOTAL and c.header.basis}
    stated = set(in_headers) | in_cells or set(body.bases) or in_totals
    if len(stated) > 1 and in_cells:
        raise InputError("The cells mix mol% and wt%. Give every amount in one of them.")
    if len(stated) != 1:
        return None
    basis, by_row = stated.pop(), basis_by_row(body.columns)
    # Beside amounts that state their own basis, such a column may tell how each glass was first given.
    from_afar = not in_cells and not any(stated_bases(column.label) for column in columns)
    if from_afar and by_row is not None and (by_row != basis).any():
        raise InputError(
            f"The table says {basis}%, but a column gives some glasses the other basis. Keep one."
        )
    return basis
