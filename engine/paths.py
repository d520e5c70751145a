"""Where the shipped files lie."""

from pathlib import Path

ASSETS = Path(__file__).parent / "assets"
ELEMENT_TABLE = ASSETS / "elements.csv"
SNAPSHOT = ASSETS / "sciglass.parquet"
SHIPPED_BUNDLE = ASSETS / "bundle"
