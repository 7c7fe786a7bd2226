"""Progress on standard error: a bar on a terminal, an occasional line in a log."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

_LOG_INTERVAL, _LONGEST_LOG_INTERVAL = 10.0, 600.0
_nested: ContextVar[bool] = ContextVar("nested", default=False)


def announce(text: str) -> bool:
    """Print why there will be a wait, unless progress is hidden. Return whether it was printed."""
    is_shown = os.environ.get("ROGEO_PROGRESS") != "0" and sys.stderr is not None
    if is_shown:
        print(text, file=sys.stderr, flush=True)
    return is_shown


@contextmanager
def progress(
    label: str, total: float | None, delay: float = 2.0
) -> Iterator[Callable[[float], None]]:
    """Show a job's progress, once it has run for ``delay`` seconds.

    It yields a function to call with the amount done so far.
    """
    if _nested.get() or os.environ.get("ROGEO_PROGRESS") == "0":
        yield lambda done: None
        return
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    due = time.monotonic() + (delay if on_terminal else _LOG_INTERVAL)
    draw: Callable[[float], None] | None = None
    interval = _LOG_INTERVAL

    def update(done: float) -> None:
        nonlocal due, draw, interval
        if time.monotonic() < due:
            return
        if on_terminal:
            draw = draw or stack.enter_context(_bar(label, total))
            draw(done)
        elif total is None or done < total:
            amount = f"{round(done, 1):,}" if total is None else f"{done / total:.0%}"
            print(f"{label}: {amount}", file=sys.stderr, flush=True)
            interval = min(2 * interval, _LONGEST_LOG_INTERVAL)
            due = time.monotonic() + interval

    with ExitStack() as stack, silenced():
        yield update


@contextmanager
def silenced() -> Iterator[None]:
    """Hide the progress of the jobs inside, which are parts of a larger one."""
    token = _nested.set(True)
    try:
        yield
    finally:
        _nested.reset(token)


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        if total is None:
            yield lambda done: bar.update(task, description=f"{label}: {round(done, 1):,}")
        else:
            yield lambda done: bar.update(task, completed=done)
