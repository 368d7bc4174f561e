"""Warnings and progress."""

import sys
import time
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# A call that ends sooner than this many seconds shows no bar.
_BRIEF = 0.5


class DataWarning(UserWarning):
    """Something to know before trusting a result."""


def warn(lines: Iterable[str]) -> None:
    """Raises each distinct warning at the line that called the package."""
    level, frame, package = 1, sys._getframe(), Path(__file__).parent
    while frame.f_back and Path(frame.f_code.co_filename).is_relative_to(package):
        level, frame = level + 1, frame.f_back
    for line in dict.fromkeys(lines):
        warnings.warn(line, DataWarning, stacklevel=level)


class Progress:
    """A bar on standard error, in a terminal or a notebook."""

    def __init__(self, quiet: bool) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._start = time.monotonic() + _BRIEF if is_watched and not quiet else float("inf")
        self._bar: Any = None
        self._task = ("", 0)

    def __call__(self, task: str, done: int, steps: int) -> None:
        if time.monotonic() < self._start:
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(leave=False, bar_format="{desc}")
        if self._task != (task, steps):
            self._task, self._bar.desc = (task, steps), task
            self._bar.bar_format = "{desc:32} {bar:30} {percentage:3.0f}% {remaining}" if steps else "{desc}"
            self._bar.reset(steps)
        self._bar.update(min(done, steps) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
