"""The progress bar of a long job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str, total: float, *, is_shown: bool) -> Iterator[Callable[[float], None]]:
    """A function that advances a bar on stderr."""
    if not (is_shown and total):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=total)
        yield lambda amount: bar.advance(task, amount)
