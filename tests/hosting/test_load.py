"""The load benchmark's light viewers still speak the pages' language."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs

from scripts.benchmarks.load import opened


def test_viewers_who_move_at_once_each_keep_their_own_glass(dashboard):
    async def glass_after_move(amount):
        async with opened(dashboard) as viewer:
            await viewer.move(amount)
            return parse_qs(viewer.query)["glass"][0]

    amounts = (5, 21, 33)
    with ThreadPoolExecutor() as threads:  # Playwright may hold this thread's event loop
        glasses = threads.map(asyncio.run, map(glass_after_move, amounts))
        assert all(f"-{amount}Na2O" in glass for amount, glass in zip(amounts, glasses, strict=True))
