"""`glassatlas train`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from engine.commands.common import BasisOption, chosen_basis, read_measurements, reported_errors, say
from engine.errors import InputError
from engine.paths import SHIPPED_BUNDLE


class What(StrEnum):
    ATLAS = "atlas"
    ACCURACY = "accuracy"


class Device(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


class EffortChoice(StrEnum):
    QUICK = "quick"
    FULL = "full"


class SplitChoice(StrEnum):
    NEW_PUBLICATION = "new-publication"
    RANDOM = "random"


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
    hold_out: Annotated[SplitChoice | None, typer.Option(help="Leave this split's test glasses out.")] = None,
    runs: Annotated[
        Path, typer.Option(metavar="DIR", help="Where accuracy keeps its held-out models.")
    ] = Path("runs"),
) -> None:
    """Train models on SciGlass and your own tables, and write a bundle."""
    from engine.bundle import check_destination, write_bundle
    from engine.data.glasses import load_sciglass
    from engine.data.team import with_team_tables
    from engine.models.atlas_training import EFFORTS, default_effort
    from engine.models.trainer import choose_device
    from engine.studies.atlas import build_atlas
    from engine.studies.held_out import split_hold_out

    with reported_errors():
        check_destination(out)
        if data and out.resolve() == SHIPPED_BUNDLE.resolve():
            raise InputError("The shipped bundle is public. Name another folder for one with your own data.")
        tables = [read_measurements(path, chosen_basis(basis)) for path in data or []]
        records = with_team_tables(load_sciglass(), tables) if tables else load_sciglass()
        on = choose_device(device)
        plan = EFFORTS[effort or default_effort(on)]
        for part in dict.fromkeys(what or [What.ATLAS]):
            if part == What.ATLAS:
                held = split_hold_out(hold_out.value) if hold_out else None
                made = build_atlas(records, plan, on, seed, held)
            else:
                from engine.studies.accuracy import build_accuracy

                made = build_accuracy(plan, on, seed, runs)
            write_bundle(out, {part.value: made})
            say(f"Wrote {part.value} to {out}.")
