"""The uncertainty study (Bishnoi et al.): its jobs, and the parts `kiss-gp` and `uncertainty`."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from engine.bundle import Bundle, Part, load_bundle
from engine.data.glasses import Glasses, load_sciglass
from engine.data.uncertainty_steps import FOLDS
from engine.models.kiss_gp import Mixture
from engine.models.kiss_gp_training import EFFORTS
from engine.models.protocol import Model
from engine.models.surroundings import Surroundings
from engine.models.trainer import choose_device
from engine.properties import MAIN_KEYS
from engine.studies.held_out import atlas_jobs, split_hold_out
from engine.studies.jobs import Job, unless_done
from engine.studies.run import Run
from engine.studies.uncertainty_jobs import build_baselines, build_mixture, dataset_of, settings_of
from engine.studies.uncertainty_tables import property_tables

_HOLD_OUT = split_hold_out("random")
_BUILDERS = {"mixture": build_mixture, "baselines": build_baselines}


def jobs(run: Run, runs: Path) -> list[Job]:
    """What is still needed, with the held-out `atlas` that KISS-GP is shown beside."""
    return own_jobs(run, runs) + atlas_jobs(_HOLD_OUT, run, runs)


def own_jobs(run: Run, runs: Path) -> list[Job]:
    effort, on_gpu = EFFORTS[run.effort], choose_device(run.device).type == "cuda"
    wanted = (
        Job(runs / "uncertainty" / key, part, partial(build, run, effort, key), None if on_gpu else 1)
        for part, build in _BUILDERS.items()
        for key in MAIN_KEYS
    )
    return [left for job in wanted for left in unless_done(job, settings=settings_of(effort), seed=run.seed)]


def parts(run: Run, runs: Path) -> dict[str, Part]:
    finished = {key: load_bundle(runs / "uncertainty" / key) for key in MAIN_KEYS}
    return assemble(load_sciglass(), finished, load_bundle(runs / _HOLD_OUT[0]).model("atlas"))


def assemble(records: Glasses, finished: Mapping[str, Bundle], atlas: Model) -> dict[str, Part]:
    """`finished` has each property's two jobs."""
    arrays: dict[str, np.ndarray] = {}
    trained_on, made = {}, []
    for key, bundle in finished.items():
        data, own = dataset_of(records, key), bundle.arrays("mixture")
        arrays |= {f"{key}.{name}": array for name, array in own.items()}
        trained_on[key] = data.development.compositions()
        tables = property_tables(data, Mixture(own), bundle.table("mixture.starts"), atlas)
        tables |= {
            "scores": pd.concat([bundle.table("baselines.scores"), tables["scores"]]),
            "search": bundle.table("mixture.search"),
            "starts": bundle.table("mixture.starts"),
            "selection": data.prepared.selection,
            "cleaning_counts": data.prepared.account.counts,
            "cleaning_removed": data.prepared.account.removed,
        }
        made.append({name: table.assign(property=key) for name, table in tables.items()})
    joined = {name: pd.concat([tables[name] for tables in made], ignore_index=True) for name in made[0]}
    infos = {part: [bundle.manifest["parts"][part] for bundle in finished.values()] for part in _BUILDERS}
    model_info = {"properties": list(finished), "folds": FOLDS} | _in_all(infos["mixture"])
    return {
        "kiss-gp": Part(model_info, arrays | Surroundings.arrays_for(trained_on)),
        "uncertainty": Part({"baselines": _in_all(infos["baselines"])}, tables=joined),
    }


def _in_all(infos: list[dict[str, Any]]) -> dict[str, Any]:
    """The last job's account, with the times of all added up and the greatest memory."""
    times = {name: sum(info[name] for info in infos) for name in ("seconds", "cpu_seconds")}
    memory = max(info["peak_megabytes"] or 0 for info in infos) or None
    return max(infos, key=lambda info: info["finished"]) | times | {"peak_megabytes": memory}
