import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from engine.cli import app

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")


def test_the_python_example_runs():
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", README)[1], names)
    assert 400 < names["result"]["tg_pred"].iloc[0] < 600


def test_the_commands_run():
    commands = re.findall(r"(?m)^glassatlas (.*)$", README)
    assert commands
    for command in commands:
        result = CliRunner().invoke(app, shlex.split(command))
        assert result.exit_code == 0, result.output


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert [link for page, link in links if not (page.parent / link).exists()] == []
