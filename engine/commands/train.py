"""`glassatlas train`."""

from enum import StrEnum
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from engine.commands.common import (
    NOTHING_WRITTEN,
    BasisOption,
    chosen_basis,
    read_measurements,
    reported_errors,
    say,
)
from engine.errors import InputError
from engine.paths import SHIPPED_BUNDLE


class What(StrEnum):
    ATLAS = "atlas"
    ACCURACY = "accuracy"
    EXTRAPOLATION = "extrapolation"
    UNCERTAINTY = "uncertainty"


class Device(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


class EffortChoice(StrEnum):
    QUICK = "quick"
    FULL = "full"


def train(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or a bundle to update.")],
    what: Annotated[list[What] | None, typer.Argument(help="What to make. Default: atlas.")] = None,
    data: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Your own measured glasses. May be repeated.")
    ] = None,
    basis: BasisOption = None,
    device: Annotated[Device | None, typer.Option(help="Default: CUDA where there is one.")] = None,
    effort: Annotated[
        EffortChoice | None, typer.Option(help="Default: full on CUDA, quick on a CPU.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the jobs on this Dask scheduler's workers.")
    ] = None,
    runs: Annotated[Path, typer.Option(metavar="DIR", help="Where finished jobs are kept.")] = Path("runs"),
) -> None:
    """Train models on SciGlass and your own tables, and write a bundle."""
    if find_spec("torch") is None:  # the serving image leaves it out
        say("Error: Training needs torch. Install it with: pip install torch")
        raise typer.Exit(NOTHING_WRITTEN)

    from engine.bundle import check_destination, load_bundle, write_bundle
    from engine.data.team import removal_messages
    from engine.models.binary_networks import BLIND
    from engine.studies.atlas import build_atlas
    from engine.studies.jobs import Job, run_jobs
    from engine.studies.run import Run

    with reported_errors():
        wanted, paths = what or [What.ATLAS], data or []
        check_destination(out)
        if paths and What.ATLAS not in wanted:
            raise InputError("--data is for training atlas. The studies use SciGlass alone.")
        ships = out.resolve() == SHIPPED_BUNDLE.resolve()
        if paths and ships:
            raise InputError("The shipped bundle is public. Name another folder for one with your own data.")
        tables = [table for path in paths if (table := read_measurements(path, chosen_basis(basis)))]
        run = Run.chosen(effort and effort.value, device and device.value, seed)

        studies = {name: import_module(f"engine.studies.{name}") for name in wanted if name != What.ATLAS}
        jobs = [Job(out, "atlas", partial(build_atlas, run, None, tables))] if What.ATLAS in wanted else []
        jobs += [job for study in studies.values() for job in study.jobs(run, runs)]
        run_jobs(list({(job.folder, job.part): job for job in jobs}.values()), cluster)  # studies share some
        for study in studies.values():
            parts = study.parts(run, runs)
            write_bundle(out, {name: parts[name] for name in parts if not (ships and name in BLIND)})
        if paths:
            for line in removal_messages(load_bundle(out).table("atlas.cleaning_removed")):
                say(line)
        say(f"Wrote {out}.")
