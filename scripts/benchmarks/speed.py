"""The engine's speed beside GlassNet's, each on one thread."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import engine
from engine.explore.nearest import common_components, measured_glasses
from scripts.benchmarks.glassnet_env import ask_glassnet
from scripts.benchmarks.processes import output_and_megabytes, output_lines
from scripts.benchmarks.rows import Row, median_seconds

_LOAD = """
import time
from engine.data.glasses import load_sciglass
load_sciglass(); load_sciglass.cache_clear()
start = time.perf_counter(); load_sciglass()
print(time.perf_counter() - start)
"""


def _faster(job: str, ours: float, theirs: float, target: float | None) -> Row:
    measured = f"{theirs / ours:.1f}× ({1000 * ours:,.1f} ms against {1000 * theirs:,.0f} ms)"
    return Row(job, measured, f"{target}×" if target else "", theirs / ours >= target if target else None)


def _prediction_row(job: str, glasses: pd.DataFrame, target: float | None) -> Row:
    with threadpool_limits(1):
        ours = median_seconds(partial(engine.predict, glasses, basis="mol"))
    with tempfile.TemporaryDirectory() as folder:
        glasses.to_csv(Path(folder, "glasses.csv"), index=False)
        return _faster(job, ours, ask_glassnet("predict", Path(folder, "glasses.csv"), 5)[0], target)


def _varied_glasses(count: int) -> pd.DataFrame:
    """Measured compositions of all kinds, over the forty most common components."""
    glasses = measured_glasses()
    common = np.isin(glasses.components, common_components()[:40])
    rows = np.random.default_rng(0).choice(np.flatnonzero(glasses.moles @ ~common == 0), count, replace=False)
    chosen = glasses.take(rows).compositions()
    return pd.DataFrame(chosen.percent("mol"), columns=chosen.components)


def run() -> list[Row]:
    grid = [(soda, boron, 100 - soda - boron) for soda in range(101) for boron in range(101 - soda)]
    ternary = pd.DataFrame(grid, columns=["Na2O", "B2O3", "SiO2"])
    command = Path(sys.executable).with_name("glassatlas")
    cold = median_seconds(partial(output_lines, command, "predict", "75SiO2-25Na2O"), 3)
    helping = median_seconds(partial(output_lines, command, "--help"), 3)
    importing = median_seconds(partial(output_lines, sys.executable, "-c", "import torch"), 3)
    [seconds], memory = output_and_megabytes(sys.executable, "-c", _LOAD)
    their_seconds, their_memory = ask_glassnet("load")
    share = memory / their_memory
    return [
        _prediction_row("One glass with intervals and support, beside GlassNet", ternary.iloc[[1500]], 5),
        _prediction_row("A map of 5,151 glasses, beside GlassNet", ternary, 25),
        _prediction_row("5,151 unrelated glasses, beside GlassNet", _varied_glasses(len(ternary)), 25),
        _faster(
            "Cold `glassatlas predict`, beside GlassNet",
            cold,
            median_seconds(partial(ask_glassnet, "cold"), 3),
            2,
        ),
        _faster("`glassatlas --help`, beside importing torch", helping, importing, 3),
        _faster("Loading the measured glasses, beside GlassPy", float(seconds), their_seconds, 10),
        Row(
            "Peak memory of that load ÷ GlassPy's",
            f"{share:.2f} ({memory:.0f} MB)",
            "≤ 0.2",
            share <= 0.2,
        ),
    ]
