"""Options, messages and exit statuses that the commands share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from engine.errors import BundleError, InputError, MeasurementWarning

if TYPE_CHECKING:
    from engine.api import Measurements
    from engine.chemistry.composition import Basis

SOME_ROWS_REFUSED = 1
NOTHING_WRITTEN = 2


class BasisChoice(StrEnum):
    MOL = "mol"
    WT = "wt"


BasisOption = Annotated[
    BasisChoice | None, typer.Option("--basis", case_sensitive=False, help="Amounts are in mol% or in wt%.")
]
BundleOption = Annotated[
    Path | None,
    typer.Option("--bundle", metavar="DIR", help="A trained bundle, in place of the shipped one."),
]
MeasurementsOption = Annotated[
    Path | None,
    typer.Option("--measurements", metavar="FILE", help="Your own measured glasses, to correct the model."),
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="OUT", help="Write the result to a .csv or .xlsx file."),
]


def chosen_basis(choice: BasisChoice | None) -> "Basis | None":
    return cast("Basis", choice.value) if choice else None


def say(message: str) -> None:
    """To standard error. Control characters in a user's text never reach the terminal."""
    typer.echo("".join(c if c.isprintable() or c == "\n" else " " for c in message), err=True)


@contextmanager
def reported_errors() -> Iterator[None]:
    """Turn an error that was written for users into its message and exit status 2, and say any warning."""
    try:
        with warnings.catch_warnings(action="always", category=MeasurementWarning):
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
            yield
    except (InputError, BundleError) as error:
        say(f"Error: {error}")
        raise typer.Exit(NOTHING_WRITTEN) from None


def read_measurements(path: Path | None, basis: "Basis | None") -> "Measurements | None":
    """Read `--measurements` for `resolve_model`, and say how. `basis` serves if the file states none."""
    if path is None:
        return None
    from engine.data.tables.frames import OtherBasisError
    from engine.data.tables.reading import read_table

    try:
        try:
            table = read_table(path, basis=basis, measured=True)
        except OtherBasisError:  # `--basis` was meant for the glasses to predict
            table = read_table(path, measured=True)
        measurements = table.measurements()
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    say("\n  ".join([f"Measurements from {path.name}:", *table.account.lines()]))
    return measurements
