"""The `glassatlas` command."""

import typer

from engine.commands.design import design
from engine.commands.predict import PredictCommand, predict
from engine.commands.train import train

app = typer.Typer(
    help="Predict and design glasses, with intervals calibrated on SciGlass.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command(cls=PredictCommand)(predict)
for command in (design, train):
    app.command()(command)
