"""One module per topic. Each has `run() -> list[Row]`, which `scripts/benchmark.py` prints."""
