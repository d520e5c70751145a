"""Print every measured figure beside its target. Run it on a quiet machine, from the checkout."""

import sys
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer


class Topic(StrEnum):
    ACCURACY = "accuracy"
    GLASSNET = "glassnet"
    EXTRAPOLATION = "extrapolation"
    UNCERTAINTY = "uncertainty"
    SPEED = "speed"
    MEASUREMENTS = "measurements"
    DESIGN = "design"
    PAGES = "pages"
    LOAD = "load"


def main(topics: Annotated[list[Topic] | None, typer.Argument(help="Default: all.")] = None) -> None:
    """Held-out models that are missing from runs/ are trained first."""
    sys.path.insert(0, str(Path(__file__).parents[1]))
    verdicts = {True: "met", False: "**missed**", None: ""}
    typer.echo("| Job | Measured | Target | |\n|---|---|---|---|")
    for topic in topics or Topic:
        for row in import_module(f"scripts.benchmarks.{topic}").run():
            typer.echo(f"| {row.job} | {row.measured} | {row.target} | {verdicts[row.met]} |")


if __name__ == "__main__":
    typer.run(main)
