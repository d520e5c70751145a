"""`glassatlas design`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from engine.commands.common import (
    BasisOption,
    BundleOption,
    MeasurementsOption,
    OutputOption,
    chosen_basis,
    read_measurements,
    reported_errors,
    say,
)

if TYPE_CHECKING:
    from engine.explore.design.brief import Brief
    from engine.explore.design.results import Candidates


def _print_candidates(found: "Candidates", brief: "Brief") -> None:
    import rich.box
    import rich.console
    import rich.table

    from engine.properties import PROPERTIES

    table = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, leading=1
    )
    table.add_column(f"Glass ({found.basis}%) and nearest measured", overflow="fold")
    for heading in ("Chance", *(PROPERTIES[key].title for key in brief.keys)):
        table.add_column(heading, justify="right")
    for at, row in found.results.iterrows():
        cells = []
        for key in brief.keys:
            digits = min(PROPERTIES[key].digits, 3)
            value, low, high = (f"{row[f'{key}_{part}']:.{digits}f}" for part in ("pred", "low", "high"))
            remarks = " miss" * (key in row["misses"].split()) + " thin" * (row[f"{key}_support"] == "thin")
            cells.append(f"{value}{remarks}\n{low} to {high}")
        formula = found.formula(at).replace("-", " ")
        table.add_row(f"{formula}\n({row['nearest_source']})", f"{row['chance']:.0%}", *cells)
    rich.console.Console(markup=False).print(table)


def design(
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="LIMIT", help='Such as "refractive_index>=1.8" or "tg=500:600".'),
    ] = None,
    maximise: Annotated[
        list[str] | None, typer.Option("--maximise", "--maximize", metavar="KEY", help="A property to raise.")
    ] = None,
    minimise: Annotated[
        list[str] | None, typer.Option("--minimise", "--minimize", metavar="KEY", help="A property to lower.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOUND", help='A component to use, such as "SiO2=0:40". Default: common oxides.'
        ),
    ] = None,
    others: Annotated[bool, typer.Option("--others", help="Common oxides may join those in --vary.")] = False,
    ban: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A component or element to leave out.")
    ] = None,
    max_components: Annotated[int | None, typer.Option(metavar="N", help="The most in one glass.")] = None,
    near: Annotated[str | None, typer.Option(metavar="FORMULA", help="A glass to stay close to.")] = None,
    within: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="The most of it to exchange. Default: 10.")
    ] = None,
    basis: BasisOption = None,
    count: Annotated[int, typer.Option(metavar="N", help="The most candidates.")] = 20,
    next_melts: Annotated[
        int | None, typer.Option(metavar="N", help="Give a batch to melt next, by expected improvement.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")] = 0,
    measurements: MeasurementsOption = None,
    bundle: BundleOption = None,
    output: OutputOption = None,
) -> None:
    """Find glasses that meet targets and lie near measured ones."""
    import rich.console
    import rich.progress

    from engine.api import with_model_name
    from engine.chemistry.composition import Compositions
    from engine.chemistry.notation import read_formula
    from engine.data.tables.frames import agreed_basis
    from engine.data.tables.writing import check_output, print_csv, write_table
    from engine.explore.design.api import design_with_bundle, read_brief
    from engine.explore.design.brief import target_text
    from engine.explore.design.results import CAVEAT
    from engine.models.protocol import DEFAULT_MODEL

    with reported_errors():
        if output:
            check_output(output, [measurements])
        given = chosen_basis(basis)
        amounts, stated = ({}, None) if near is None else read_formula(near)
        used = agreed_basis(stated, given, "The formula") or "mol"
        brief = read_brief(
            target,
            vary,
            used,
            maximise=maximise,
            minimise=minimise,
            ban=ban,
            others=others,
            max_components=max_components,
            near=Compositions.from_mapping(amounts, used) if amounts else None,
            within=within,
        )
        for key, span in brief.targets.items():
            say(f"Target: {target_text(key, span)}")
        say(f"Choosing among, in {used}%: {', '.join(brief.space.components)}")
        own = read_measurements(measurements, given)

        console = rich.console.Console(stderr=True)
        with rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Searching", total=1)
            result = design_with_bundle(
                brief, bundle, own, count, seed, lambda share: bar.update(task, completed=share)
            )
        found = result.candidates if next_melts is None else result.next_melts(next_melts)
        say(result.obstacle() or f"Found {len(found.amounts)} glasses.")
        say(CAVEAT)
        exported = with_model_name(found.export(), DEFAULT_MODEL, bool(measurements))
        if output:
            write_table(exported, output)
            say(f"Wrote {output}.")
        elif sys.stdout.isatty():
            _print_candidates(found, brief)
        else:
            print_csv(exported, sys.stdout.buffer)
