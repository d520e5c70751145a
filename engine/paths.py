"""Where the shipped files lie."""

from pathlib import Path

ASSETS = Path(__file__).parent / "assets"
ELEMENT_TABLE = ASSETS / "elements.csv"
ELEMENT_DESCRIPTORS = ASSETS / "element_descriptors.csv"
SNAPSHOT = ASSETS / "sciglass.parquet"
SHIPPED_BUNDLE = ASSETS / "bundle"
