"""Two glasses as files, and how tests look at what was read."""

import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from engine.data.tables.writing import table_bytes

HEADER = "name,SiO2 (wt%),Na2O (wt%),CaO (wt%)"
ROWS = "\na,72.5,15,12.5\nb,80,20,0\n"
CLEAN = HEADER + ROWS


def glasses(table, basis="wt"):
    rows = (table.glasses.mapping(basis, row) for row in range(len(table.glasses)))
    return [{name: x for name, x in row.items() if x} for row in rows]


def near(*expected):
    return [pytest.approx(glass, rel=2e-4) for glass in expected]


def exported(table, file_format="csv"):
    results = pd.DataFrame({"tg_pred": np.full(len(table.glasses), 500.0), "glass_nearby": True})
    return table_bytes(table.with_results(results), file_format)


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(row, 0, cells)
    return file.getvalue()


GLASSES = near({"SiO2": 72.5, "Na2O": 15, "CaO": 12.5}, {"SiO2": 80, "Na2O": 20})
SHEET = [["name", "SiO2", "Na2O", "CaO"], ["a", 72.5, 15, 12.5], ["b", 80, 20]]
