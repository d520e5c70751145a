"""Formulas, mol% and wt%, and the element table."""
