"""How much a table may hold."""

from engine.errors import InputError

MOST_FILE_MB = 200
MOST_UNPACKED_MB = 300
MOST_ROWS = 1_000_000
MOST_COLUMNS = 1_000
MOST_CELLS = 50_000_000
HEAD_ROWS = 100  # titles and headers must lie within this many rows of the top


def refuse_beyond(limit: int, found: float, what: str) -> None:
    if found > limit:
        raise InputError(f"The limit is {limit:,} {what}, and this has more. Split it into smaller files.")
