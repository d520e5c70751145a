"""Runs in GlassNet's own environment, and only calls its public interface. Prints its answer as JSON."""

import json
import sys
import time
from collections.abc import Callable

_COLUMNS = {
    "density": "Density293K",
    "youngs_modulus": "YoungModulus",
    "shear_modulus": "ShearModulus",
    "cte": "CTEbelowTg",
    "hardness": "Microhardness",
    "refractive_index": "RefractiveIndex",
    "tg": "Tg",
    "liquidus": "Tliquidus",
}


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def test_split(folder: str) -> None:
    """Its test glasses as atom fractions, their values, and its predictions, in our units."""
    from glasspy.predict import GlassNet, GlassNetMTMH

    model = GlassNet()
    test = model.get_test_dataset()
    atoms = test["elements"]
    tables = {"measured": test["property"], "GlassNet": model.predict(atoms)}
    tables["GlassNet, multitask only"] = GlassNetMTMH().predict(atoms)
    atoms.to_csv(f"{folder}/atoms.csv", index=False)
    for name, table in tables.items():
        ours = table[list(_COLUMNS.values())].set_axis(list(_COLUMNS), axis=1)
        ours[["tg", "liquidus"]] -= 273.15
        ours["cte"] = 10 ** ours["cte"] * 1e6
        ours.to_csv(f"{folder}/{name}.csv", index=False)


def predict(path: str, repeats: str) -> float:
    """The median time to predict the glasses of a CSV file in mol%."""
    import pandas as pd
    from glasspy.predict import GlassNet

    model, glasses = GlassNet(), pd.read_csv(path)
    model.predict(glasses.head(1))
    return sorted(_seconds(lambda: model.predict(glasses)) for _ in range(int(repeats)))[int(repeats) // 2]


def cold() -> None:
    from glasspy.predict import GlassNet

    GlassNet().predict({"SiO2": 75, "Na2O": 25})


def load() -> float:
    """The time of the second load of SciGlass."""
    from glasspy.data import SciGlass

    SciGlass()
    return _seconds(SciGlass)


if __name__ == "__main__":
    jobs: list[Callable[..., object]] = [test_split, predict, cold, load]
    print(json.dumps({job.__name__: job for job in jobs}[sys.argv[1]](*sys.argv[2:])))
