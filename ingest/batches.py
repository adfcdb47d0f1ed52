"""Cutting work into pieces of about one size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], cost: Callable[[Item], float], limit: float) -> Iterator[list[Item]]:
    """Runs of items, each ended by the item that brings its cost to `limit`."""
    batch, total = [], 0.0
    for item in items:
        batch.append(item)
        total += cost(item)
        if total >= limit:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch
