"""`glassatlas predict`."""

import re
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from engine.commands.common import (
    SOME_ROWS_REFUSED,
    BasisOption,
    BundleOption,
    MeasurementsOption,
    OutputOption,
    chosen_basis,
    read_measurements,
    reported_errors,
    say,
)
from engine.errors import GlassRefused, InputError

if TYPE_CHECKING:
    import pandas as pd

    from engine.chemistry.composition import Basis, Compositions
    from engine.data.tables.table import Table
    from engine.models.protocol import Model

_MOST_REFUSALS_SHOWN = 20
_FILE_NAME = re.compile(r"(?i)\.(?:csv|tsv|txt|xls[xmb]?|ods)$|^[.~]*[/\\]")


class PredictCommand(TyperCommand):
    """Takes `-5SiO2-3Na2O` for a formula, so that it is refused for its amount and not as an option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for at, argument in enumerate(args):
            is_a_value = at > 0 and args[at - 1].startswith("-") and args[at - 1] != "--parts"
            if re.match(r"-[\d.]", argument) and not is_a_value and "--" not in args:
                return super().parse_args(ctx, [*args[:at], *args[at + 1 :], "--", argument])
        return super().parse_args(ctx, args)


def _input_file(text: str) -> Path | None:
    """None for a formula. A file that is missing must not be blamed for its chemistry."""
    try:
        return Path(text) if _FILE_NAME.search(text) or Path(text).is_file() else None
    except OSError:  # a formula may be longer than any file name
        return None


def _read_formula(text: str, given: "Basis | None") -> tuple["Compositions", "Basis"]:
    from engine.chemistry.composition import Compositions
    from engine.chemistry.notation import read_formula, write_formula
    from engine.data.tables.frames import agreed_basis

    amounts, stated = read_formula(text)
    basis = agreed_basis(stated, given, "The formula") or "mol"
    glass = Compositions.from_mapping(amounts, basis)
    other: Basis = "wt" if basis == "mol" else "mol"
    say(f"Read as {basis}%: {write_formula(glass.mapping(basis), 2)}")
    say(f"The same in {other}%: {write_formula(glass.mapping(other), 2)}")
    return glass, basis


def _read_file(path: Path, basis: "Basis | None", parts: bool, sheet: str | None) -> "Table":
    from engine.data.tables.reading import MissingBasisError, SeveralSheetsError, read_table

    try:
        return read_table(path, basis=basis, parts=parts, sheet=sheet)
    except MissingBasisError as error:
        raise InputError(f"{error} Add it to the headers, or give --basis mol or --basis wt.") from error
    except SeveralSheetsError as error:
        raise InputError(f"{error} Name it with --sheet.") from error


def _account_for(table: "Table") -> None:
    say("\n".join([*table.account.lines(), *map(table.refusal, islice(table.refused, _MOST_REFUSALS_SHOWN))]))
    if len(table.refused) > _MOST_REFUSALS_SHOWN:
        say(f"{len(table.refused) - _MOST_REFUSALS_SHOWN:,} more rows were refused.")
    if table.refused_totals:
        say("If the amounts are parts, in any total, add --parts.")


def _predict_table(model: "Model", table: "Table", keys: Sequence[str]) -> tuple["Table", "pd.DataFrame"]:
    """The table with the rows that the model refuses marked so, and the results for its other rows."""
    from engine.api import prediction_frame

    if not len(table.glasses):
        _account_for(table)
        raise InputError("Every row was refused.")
    try:
        results = prediction_frame(model, table.glasses, keys)
    except GlassRefused as refusal:
        return _predict_table(model, table.refusing(refusal.rows, str(refusal)), keys)
    _account_for(table)
    return table, results


def _warn(model: "Model", glasses: "Compositions", results: "pd.DataFrame", of_file: bool) -> None:
    if unseen := model.unseen_elements(glasses):
        say(f"Warning: no training glass held {', '.join(unseen)}.")
    if remote := int((~results["glass_nearby"]).sum()):
        which = f"{remote:,} of these compositions" if of_file else "this composition"
        say(f"Warning: nothing like {which} was measured as a solid glass.")
    for column, reasons in results.filter(like="_reason").items():
        if gaps := int((reasons != "").sum()):
            why = f" for {gaps:,} of the glasses; see {column}." if of_file else f". {reasons.iloc[0]}"
            say(f"Warning: {str(column).removesuffix('_reason')} has no value{why}")


def _print_glass(result: "pd.Series", keys: Sequence[str]) -> None:
    import rich.box
    import rich.console
    import rich.table

    from engine.properties import PROPERTIES

    table = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False)
    for heading in ("Property", "Predicted", "95% interval", "Unit", "Support"):
        table.add_column(heading, justify="right" if heading in ("Predicted", "95% interval") else "left")
    for key in keys:
        row, support = PROPERTIES[key], result[f"{key}_support"]
        value, low, high = (f"{result[f'{key}_{part}']:.{row.digits}f}" for part in ("pred", "low", "high"))
        numbers = ("no value", "") if result.get(f"{key}_reason") else (value, f"{low} to {high}")
        table.add_row(row.label, *numbers, row.unit, support, style="dim" * (support == "none"))
    # A Windows pipe cannot carry 10⁻⁶.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    rich.console.Console(markup=False).print(table)


def predict(
    glasses: Annotated[
        str,
        typer.Argument(metavar="FORMULA|FILE", help="Such as 75SiO2-25Na2O, or a CSV, text or Excel file."),
    ],
    basis: BasisOption = None,
    parts: Annotated[bool, typer.Option("--parts", help="A file's amounts may have any total.")] = False,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet to read.")] = None,
    model: Annotated[
        str, typer.Option(metavar="M", help="atlas, kiss-gp or, for binary glasses, informed.")
    ] = "atlas",
    properties: Annotated[
        list[str] | None,
        typer.Option(metavar="KEYS", help="Such as tg,density, or all. By default the main nine."),
    ] = None,
    measurements: MeasurementsOption = None,
    bundle: BundleOption = None,
    output: OutputOption = None,
) -> None:
    """Predict the properties of one glass or of a file of glasses, with 95% intervals."""
    from engine.api import prediction_frame, resolve_model, with_model_name
    from engine.data.tables.writing import check_output, composition_columns, print_csv, write_table
    from engine.properties import choose_properties

    with reported_errors():
        path, given = _input_file(glasses), chosen_basis(basis)
        if output:
            check_output(output, [path, measurements])
        table = _read_file(path, given, parts, sheet) if path else None
        compositions, used = (table.glasses, table.account.basis) if table else _read_formula(glasses, given)
        chosen = resolve_model(model, bundle, read_measurements(measurements, given), used)
        wanted = " ".join(properties).replace(",", " ").lower().split() if properties else None
        keys = choose_properties(wanted, chosen.keys)
        if table:
            table, results = _predict_table(chosen, table, keys)
            frame = table.with_results(with_model_name(results, model, bool(measurements)))
        else:
            results = prediction_frame(chosen, compositions, keys)
            frame = composition_columns(compositions, used).join(
                with_model_name(results, model, bool(measurements))
            )

        _warn(chosen, table.glasses if table else compositions, results, table is not None)
        if output:
            write_table(frame, output)
            say(f"Wrote {output}.")
        elif table:
            print_csv(frame, sys.stdout.buffer)
        else:
            _print_glass(results.iloc[0], keys)
    if table and table.refused:
        raise typer.Exit(SOME_ROWS_REFUSED)
