"""Retrain what ships. It takes the options of `glassatlas train`; `--out` defaults to the shipped bundle."""

import sys

from engine.cli import app
from engine.paths import SHIPPED_BUNDLE

if __name__ == "__main__":
    app(["train", "--out", str(SHIPPED_BUNDLE), *sys.argv[1:]])  # a later --out wins
