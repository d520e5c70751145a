import sys

import pytest

from scripts.benchmarks.processes import output_and_megabytes


@pytest.mark.skipif(sys.platform != "linux", reason="The benchmarks read Linux's account of memory")
def test_a_commands_peak_memory_is_its_own():
    ballast = b"x" * 200_000_000
    lines, megabytes = output_and_megabytes(sys.executable, "-c", "print(len(b'x' * 50_000_000))")
    assert lines == ["50000000"]
    assert 50 < megabytes < 100 < len(ballast) / 1e6
