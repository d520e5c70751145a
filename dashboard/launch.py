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
) -> None:
    """Serve the Glass Atlas dashboard."""
    # Imported late, so that --help is quick.
    from streamlit.web import cli

    from dashboard import models

    if bundle is not None:
        os.environ[models.BUNDLE_VARIABLE] = str(bundle.resolve())
    models.require_bundle()

    options = {
        "server.port": port,
        "server.address": host,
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
