"""`engine.design`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from engine.api import Measurements, resolve_bundle, resolve_model
from engine.bundle import Bundle
from engine.chemistry.components import read_component
from engine.chemistry.composition import Basis, Compositions, check_basis
from engine.data.tables.frames import given_glasses
from engine.errors import InputError
from engine.explore.design.brief import Brief, read_objectives
from engine.explore.design.chance import error_shape
from engine.explore.design.evolution import Progress
from engine.explore.design.limits import GivenLimits, listed, read_component_limits, read_property_limits
from engine.explore.design.results import DEFAULT_COUNT, Design, run_design
from engine.explore.design.space import design_space

Names = str | Iterable[str] | None


def read_brief(
    targets: GivenLimits,
    vary: GivenLimits = None,
    basis: Basis = "mol",
    *,
    maximise: Names = None,
    minimise: Names = None,
    ban: Names = None,
    others: bool = False,
    max_components: int | None = None,
    near: Compositions | None = None,
    within: float | None = None,
) -> Brief:
    check_basis(basis)
    limits, objectives = read_property_limits(targets), read_objectives(maximise, minimise)
    space = design_space(
        read_component_limits(vary, basis),
        basis,
        banned=map(read_component, listed(ban)),
        others=others,
        most_components=max_components,
        near=near,
        within=within,
    )
    return Brief(limits, objectives, space)


def design_with_bundle(
    brief: Brief,
    bundle: Bundle | Path | str | None,
    measurements: Measurements | None,
    count: int,
    seed: int,
    progress: Progress = lambda _share: None,
) -> Design:
    bundle = resolve_bundle(bundle)
    model = resolve_model("atlas", bundle, measurements, brief.space.basis)
    return run_design(brief, model, error_shape(bundle), count=count, seed=seed, progress=progress)


def design(
    targets: GivenLimits,
    *,
    vary: GivenLimits = None,
    basis: Basis = "mol",
    measurements: Measurements | None = None,
    bundle: Bundle | Path | str | None = None,
    maximise: Names = None,
    minimise: Names = None,
    ban: Names = None,
    others: bool = False,
    max_components: int | None = None,
    near: str | Mapping[str, float] | None = None,
    within: float | None = None,
    count: int = DEFAULT_COUNT,
    next_melts: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Find distinct, weighable glasses that are predicted to meet the targets and lie near measured ones.

    A measured glass nearby is evidence of glass forming, not a promise. Chemical durability is not predicted.

    Args:
        targets: Such as ["refractive_index>=1.8", "tg=500:600"], or {"tg": (None, 600)}.
        vary: The components to use and their bounds in percent: ["SiO2=0:40", "B2O3"], or
            {"SiO2": (0, 40)}. By default, common glass oxides.
        basis: "mol" or "wt", for `vary`, `near`, `measurements` and the result.
        measurements: Your own glasses, with measured `<key>` columns, to correct the model.
        bundle: A bundle's folder, in place of the shipped one.
        maximise: Properties to make large. With `minimise`, two at most; two give a Pareto front.
        minimise: Properties to make small.
        ban: Components, or elements such as "Pb", to leave out.
        others: Let the common oxides join the components in `vary`.
        max_components: The most components in one glass.
        near: A glass to stay close to, as a formula or a dict.
        within: The most of that glass, in percent, that may be exchanged. By default 10.
        count: The most candidates to return.
        next_melts: Return this many glasses to melt next, chosen by expected improvement, instead.
        seed: The same seed gives the same result.

    Returns:
        A row per glass, best first: a column per component, `meets_targets`, `misses`, `chance`, the columns
        of `predict`, and the nearest measured glass. If the targets cannot be met, the rows are the closest
        misses, and `attrs["blocking"]` is the key of the target that blocks.

    Raises:
        InputError: Names the target, bound or option that cannot be used.
    """
    check_basis(basis)
    start = None if near is None else given_glasses(near, basis)[0]
    if start is not None and len(start) != 1:
        raise InputError(f"`near` must be one glass, got {len(start)}.")
    brief = read_brief(
        targets,
        vary,
        basis,
        maximise=maximise,
        minimise=minimise,
        ban=ban,
        others=others,
        max_components=max_components,
        near=start,
        within=within,
    )
    found = design_with_bundle(brief, bundle, measurements, count, seed)
    frame = (found.candidates if next_melts is None else found.next_melts(next_melts)).frame()
    frame.attrs = {"basis": basis, "blocking": found.blocking}
    return frame
