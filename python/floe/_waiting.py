"""Progress and Ctrl-C, while the engine works."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

_QUIET_SECONDS = 1.0


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run or a sweep between two ticks. `partial` is what it had come to."""

    __module__ = "floe"

    def __init__(self, partial: Any = None) -> None:
        super().__init__("what was finished is in this exception's `partial`")
        self.partial = partial


class Watch:
    """The engine calls it now and then with how far it is, and stops if that returns true."""

    def __init__(self, unit: str, is_shown: bool) -> None:
        self.unit, self.is_shown, self.is_interrupted = unit, is_shown, False
        self.next_line, self.line = time.monotonic() + _QUIET_SECONDS, ""

    def __call__(self, done: int, total: int) -> bool:
        if self.is_shown and total and time.monotonic() >= self.next_line:
            self.show(f"{'█' * (30 * done // total):░<30} {done:,} of {total:,} {self.unit}")
        return self.is_interrupted

    def show(self, line: str) -> None:
        print(f"\r{line:{len(self.line)}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self.line, self.next_line = line, time.monotonic() + 0.2

    def interrupt(self, *_: object) -> None:
        """The second stops a rule in mid-tick, if it is interpreted."""
        if self.is_interrupted:
            raise KeyboardInterrupt
        self.is_interrupted = True


@contextlib.contextmanager
def watching(unit: str, progress: bool | None) -> Iterator[Watch]:
    """By default progress shows on a terminal and in a notebook."""
    is_seen = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    watch = Watch(unit, is_seen if progress is None else progress)
    is_ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if is_ours:
        signal.signal(signal.SIGINT, watch.interrupt)
    try:
        yield watch
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if watch.line:
            watch.show("")
