"""The ensembles of the extrapolation study: which glasses each sees, and the job that trains it."""

from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.stats import zscore

from engine.bundle import Part
from engine.chemistry.elements import element_symbols
from engine.data.binary_steps import LIMITS, record_steps, thinning_steps
from engine.data.cleaning import Cleaned, clean
from engine.data.glasses import Glasses, load_sciglass
from engine.models.binary_encoding import Encoding
from engine.models.binary_networks import BLIND, INFORMED, Inputs, Stacks, parameter_count
from engine.models.binary_training import Protocol, train_binary_ensemble
from engine.models.trainer import choose_device
from engine.studies.jobs import Job, unless_done
from engine.studies.run import Run, Stopwatch, data_hash

KEYS = tuple(LIMITS)
SODIUM = "Na"
OTHER_ELEMENTS = ("K", "Li", "Ba")
BEST_BLIND = "blind-2"  # in the paper, for all three properties
PROTOCOLS = {"full": Protocol(), "quick": Protocol(members=10, most_epochs=60, halve_after=10, stop_after=20)}
PART = "ensemble"
_FRACTION_GAINS = {"tg": 10.0, "youngs_modulus": 10.0, "shear_modulus": 30.0}  # chosen on K, Li and Ba


@cache
def cleaned(key: str) -> Cleaned:
    return clean(load_sciglass(), record_steps(key) + thinning_steps(key), [key])


def holds(glasses: Glasses, *elements: str) -> np.ndarray:
    """Whether each glass holds any of them."""
    return glasses.atom_fractions() @ np.isin(element_symbols(), elements) > 0


@dataclass(frozen=True)
class Ensemble:
    model: str
    key: str
    held_out: str = SODIUM

    def folder(self, run: Run, runs: Path) -> Path:
        """By effort, so that a quick run never replaces a full one."""
        return runs / "extrapolation" / run.effort / f"{self.key}-{self.model}-without-{self.held_out}"

    def training_glasses(self) -> Glasses:
        """Sodium stays out of every ensemble, so that no setting chosen on another element has seen it."""
        glasses = cleaned(self.key).glasses
        return glasses.take(~holds(glasses, SODIUM, self.held_out))

    def encoding(self) -> Encoding:
        """Over all the cleaned glasses' oxides, since the held-out one needs an input too."""
        return Encoding.for_oxides(
            cleaned(self.key).glasses.compositions().components, _FRACTION_GAINS[self.key]
        )

    def problem(self) -> tuple[Stacks, Inputs, np.ndarray]:
        """The architecture, its inputs and the standardised targets."""
        glasses, encoding = self.training_glasses(), self.encoding()
        inputs = encoding.inputs(glasses.atom_fractions().toarray(), self.model == INFORMED)
        return encoding.stacks(self.model), inputs, zscore(glasses.records[self.key].to_numpy(float))

    def job(self, run: Run, runs: Path) -> list[Job]:
        """Nothing, if it is saved already."""
        job = Job(self.folder(run, runs), PART, partial(self.train, run), threads=1)
        return unless_done(job, protocol=asdict(PROTOCOLS[run.effort]), seed=run.seed)

    def train(self, run: Run) -> Part:
        stopwatch, protocol = Stopwatch(run), PROTOCOLS[run.effort]
        stacks, inputs, targets = self.problem()
        label = f"{self.model}, {self.key}, without {self.held_out}"
        trained = train_binary_ensemble(
            stacks, inputs, targets, protocol, choose_device(run.device), run.seed, label
        )
        glasses, encoding = self.training_glasses(), self.encoding()
        values = glasses.records[self.key].to_numpy(float)
        arrays = {
            # Halved here, so that the study reports the very networks that are served.
            **{f"weights.{name}": value.astype(np.float16) for name, value in trained.weights.items()},
            **{f"encoding.{name}": value for name, value in encoding.arrays.items()},
            "scale": np.array([values.mean(), values.std()]),
            "validation_records": glasses.records.index.to_numpy(np.int32)[trained.validation_rows],
        }
        info = {
            "protocol": asdict(protocol),
            "data_hash": data_hash(load_sciglass()),
            "parameters": parameter_count(stacks),
            "width": stacks["property"][1],
            "epochs": trained.epochs.tolist(),
        }
        return Part(info | stopwatch.account(), arrays)


# The slowest come first, so that no core is left with a long job at the end.
ENSEMBLES = tuple(
    Ensemble(model, key, held_out)
    for key in KEYS
    for model in (INFORMED, *reversed(BLIND))
    for held_out in (SODIUM, *(OTHER_ELEMENTS if model in (INFORMED, BEST_BLIND) else ()))
)
