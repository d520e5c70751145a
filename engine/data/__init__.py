"""Measured glasses: SciGlass, users' tables, cleaning steps and splits."""
