"""Runs a command on one thread, for its output or its peak memory."""

import os
import subprocess
import sys

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# A child's peak memory counts its parent's, so a small process stands between.
_PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def output_lines(*command: object, **variables: str) -> list[str]:
    words, environment = list(map(str, command)), os.environ | _ONE_THREAD | variables
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout.splitlines()


def output_and_megabytes(*command: object, **variables: str) -> tuple[list[str], float]:
    *lines, peak = output_lines(sys.executable, "-c", _PEAK_MEMORY, *command, **variables)
    return lines, int(peak) * 1024 / 1e6
