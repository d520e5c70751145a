"""The `glassatlas-dashboard` command."""

import os
from pathlib import Path
from typing import Annotated

import typer

_EVERY_INTERFACE = ("0.0.0.0", "::")


def launch(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. Default: this machine alone.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    bundle: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Serve this bundle instead of the shipped one.")
    ] = None,
    measurements: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Correct every viewer's predictions with these measured glasses."),
    ] = None,
) -> None:
    """Serve the Glass Atlas dashboard."""
    # Imported late, so that --help is quick.
    from streamlit.web import cli

    from dashboard import models
    from dashboard.hosting import require_hosting

    if bundle is not None:
        os.environ[models.BUNDLE_VARIABLE] = str(bundle.resolve())
    if measurements is not None:
        os.environ[models.MEASUREMENTS_VARIABLE] = str(measurements.absolute())
    models.require_bundle()
    # The server checks again, but only after Streamlit has announced it.
    hosting = require_hosting(host or "localhost", models.serves_private_data())

    options = {
        "server.port": port,
        "server.address": host,
        "server.baseUrlPath": hosting.path or None,
        "browser.serverAddress": None if host in _EVERY_INTERFACE else host,
        "server.headless": "true" if no_browser else None,
    }
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    # Only Streamlit's own command reads the config.toml that is packaged beside the script.
    cli.main(["run", str(Path(__file__).with_name("server.py")), *flags], prog_name="streamlit")


def main() -> None:
    command = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    command.command()(launch)
    command()


if __name__ == "__main__":
    main()
