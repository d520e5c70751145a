"""What follows a viewer across pages, and how a link writes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import isclose

from engine.chemistry.composition import Basis, Compositions
from engine.chemistry.notation import read_formula, write_formula
from engine.errors import InputError
from engine.explore.editing import MOST_COMPONENTS
from engine.explore.nearest import measured_glasses
from engine.models.protocol import DEFAULT_MODEL

FORMAT_VERSION = "1"
UPLOAD_FLAG = "corrected"  # all that a link says of its maker's private measurements
SHARED_NAMES = ("v", "model", "basis", "glass", "lock", "pin", "present", UPLOAD_FLAG)
BASES: tuple[Basis, ...] = ("mol", "wt")
_DIGITS = 6


@dataclass(frozen=True)
class Workspace:
    glass: Compositions
    basis: Basis
    locked: frozenset[str] = frozenset()
    pinned: Compositions | None = None
    model: str = DEFAULT_MODEL
    presenting: bool = False

    def __post_init__(self) -> None:
        count = max(len(glass.components) for glass in (self.glass, self.pinned or self.glass))
        if count > MOST_COMPONENTS:
            raise InputError(f"A glass may have {MOST_COMPONENTS} components here, got {count}.")

    @property
    def amounts(self) -> dict[str, float]:
        return self.glass.mapping(self.basis)

    def with_glass(self, glass: Compositions) -> "Workspace":
        """Another glass altogether, to which the old one's locks do not apply."""
        return replace(self, glass=glass, locked=frozenset())

    def with_amounts(self, amounts: Mapping[str, float]) -> "Workspace":
        glass = Compositions.from_mapping(amounts, self.basis)
        return replace(self, glass=glass, locked=self.locked & set(amounts))


def to_parameters(workspace: Workspace) -> dict[str, str]:
    parameters = {
        "v": FORMAT_VERSION,
        "model": workspace.model,
        "basis": workspace.basis,
        "glass": write_formula(workspace.amounts, _DIGITS),
    }
    if workspace.locked:
        parameters["lock"] = " ".join(sorted(workspace.locked))
    if workspace.pinned is not None:
        parameters["pin"] = write_formula(workspace.pinned.mapping(workspace.basis), _DIGITS)
    if workspace.presenting:
        parameters["present"] = "1"
    return parameters


def read_parts(formula: str) -> tuple[dict[str, float], Basis | None]:
    """A measured glass may hold components that nobody may type, such as VO6, and its link must open."""
    terms = [re.fullmatch(r"(\d+(?:\.\d+)?)(.+)", term) for term in formula.split("-", MOST_COMPONENTS)]
    parts = {term[2]: float(term[1]) for term in terms if term and term[2] in measured_glasses().components}
    return (parts, None) if len(parts) == len(terms) and any(parts.values()) else read_formula(formula)


def read_glass(parameters: Mapping[str, str], name: str) -> tuple[Compositions, Basis]:
    """The glass under that name, and the basis it was read in."""
    parts, stated = read_parts(parameters[name])
    basis = stated or read_basis(parameters)
    total = sum(parts.values())
    # A link cut short can still read as a formula: 9CaO becomes 9Ca. Only typed links may hold parts.
    if "v" in parameters and not isclose(total, 100, abs_tol=1e-4):
        raise InputError(f"Its amounts total {total:g} instead of 100, so the link may have been cut short.")
    return Compositions.from_mapping(parts, basis), basis


def read_basis(parameters: Mapping[str, str]) -> Basis:
    for basis in BASES:
        if parameters.get("basis", None if "v" in parameters else "mol") == basis:
            return basis
    raise InputError("Its basis must be mol or wt.")


def from_parameters(parameters: Mapping[str, str], before: Workspace) -> tuple[Workspace, list[str]]:
    """The link's workspace, and what is wrong with the link. A damaged part leaves that part as before."""
    if parameters.get("v", FORMAT_VERSION) != FORMAT_VERSION:
        return before, [
            f"This link is not in format {FORMAT_VERSION}, which is the one this dashboard reads."
        ]
    workspace, problems = before, []
    for name, label in (("glass", "glass"), ("pin", "pinned glass")):
        try:
            if name == "pin" and name in parameters:
                workspace = replace(workspace, pinned=read_glass(parameters, name)[0])
            elif name in parameters:
                glass, basis = read_glass(parameters, name)
                locked = frozenset(parameters.get("lock", "").split()) & set(glass.components)
                workspace = Workspace(glass, basis, locked)
            elif name == "glass" and "basis" in parameters:
                workspace = replace(workspace, basis=read_basis(parameters))
        except InputError as error:
            problems.append(f"The link's {label} could not be read, so it is not the one shown. {error}")
    model, presenting = parameters.get("model", DEFAULT_MODEL), parameters.get("present") == "1"
    return replace(workspace, model=model, presenting=presenting), problems
