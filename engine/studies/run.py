"""What one training run was asked for, and the account of it that goes into the manifest."""

import hashlib
import sys
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np
import pandas as pd
import torch

from engine.data.glasses import Glasses
from engine.models.trainer import choose_device


@dataclass(frozen=True)
class Run:
    effort: str = "quick"  # or "full"; each study says what these mean
    device: str | None = None  # None takes CUDA wherever the job finds it
    seed: int = 0

    @classmethod
    def chosen(cls, effort: str | None = None, device: str | None = None, seed: int = 0) -> Self:
        on_gpu = (device or choose_device(None).type) == "cuda"
        return cls(effort or ("full" if on_gpu else "quick"), device, seed)


def data_hash(glasses: Glasses) -> str:
    rows = pd.util.hash_pandas_object(glasses.records).to_numpy()
    amounts = np.rint(glasses.moles.data * 1e5).astype(np.int32)
    return hashlib.sha256(rows.tobytes() + amounts.tobytes()).hexdigest()


@dataclass(frozen=True)
class Stopwatch:
    """Made when a job starts."""

    run: Run
    started: float = field(default_factory=time.monotonic)
    started_cpu: float = field(default_factory=time.process_time)

    def account(self) -> dict[str, Any]:
        device = choose_device(self.run.device)
        return {
            "seed": self.run.seed,
            "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
            "threads": torch.get_num_threads(),
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - self.started),
            "cpu_seconds": round(time.process_time() - self.started_cpu),
            "peak_megabytes": _peak_megabytes(),
        }


def _peak_megabytes() -> int | None:
    """Of this process so far. Windows does not say."""
    if sys.platform == "win32":
        return None
    import resource

    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6)
