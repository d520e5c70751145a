"""Accuracy on GlassNet's own test split, with an `atlas` that was trained without those glasses.

`python -m scripts.benchmarks.glassnet` also records the scores in the shipped bundle, for `/accuracy`.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from engine.bundle import Part, load_bundle, write_bundle
from engine.data.glasses import Glasses
from engine.data.splits import composition_texts
from engine.paths import SHIPPED_BUNDLE
from engine.properties import PROPERTIES
from engine.studies.held_out import atlas_jobs
from engine.studies.jobs import run_jobs
from engine.studies.run import Run
from engine.studies.scores import error_ratios, error_scores, geometric_mean
from scripts.benchmarks.glassnet_env import ask_glassnet
from scripts.benchmarks.rows import RUNS, Row

_PEERS = ("GlassNet", "GlassNet, multitask only")


def scores() -> pd.DataFrame:
    folder = RUNS / "glassnet-answers"
    if not (folder / f"{_PEERS[-1]}.csv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        ask_glassnet("test_split", folder)
    atoms, measured = pd.read_csv(folder / "atoms.csv"), pd.read_csv(folder / "measured.csv")
    test = Glasses(tuple(atoms), sparse.csr_array(atoms.to_numpy()), measured)
    texts = set(composition_texts(test))

    def is_held_out(glasses: Glasses) -> np.ndarray:
        return composition_texts(glasses).isin(texts).to_numpy()

    run_jobs(atlas_jobs(("glassnet", is_held_out), Run.chosen(), RUNS))
    bundle, keys = load_bundle(RUNS / "glassnet"), list(measured)
    predictions = {
        "atlas": pd.DataFrame(bundle.model("atlas").values(test.compositions(), keys), columns=keys)
    }
    predictions |= {peer: pd.read_csv(folder / f"{peer}.csv") for peer in _PEERS}

    def score(model: str, key: str) -> dict[str, object]:
        # Its table keeps no sources, so the range comes from resampling glasses.
        rows = pd.DataFrame(
            {"measured": measured[key], "predicted": predictions[model][key], "source": atoms.index}
        )
        physical = rows[rows["measured"].between(*PROPERTIES[key].physical_range)]
        return {"model": model, "property": key, **error_scores(physical)}

    return pd.DataFrame([score(model, key) for model in predictions for key in keys])


def run() -> list[Row]:
    table = scores()
    rows = []
    for peer in _PEERS:
        for measure, label, limit in (
            ("median_error", "median error", 0.5),
            ("mae", "MAE", 1),
            ("rmse", "RMSE", 1),
        ):
            ratio = geometric_mean(error_ratios(table, peer, measure)["atlas"])
            rows.append(Row(f"{label} ÷ {peer}, on its split", f"{ratio:.3f}", f"≤ {limit}", ratio <= limit))
    return rows


if __name__ == "__main__":
    write_bundle(
        SHIPPED_BUNDLE, {"glassnet": Part({"version": "glasspy 0.4.6"}, tables={"errors": scores()})}
    )
