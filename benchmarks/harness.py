"""Times oncograph and a peer side by side, each as a whole process, and checks that they agree."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import IO, TypeVar

HERE = Path(__file__).resolve().parent
# These pin OpenBLAS to one kernel, which may be slower than the one it would choose.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

Command = Sequence[str | Path]
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float


def measure(command: Command, output: IO[bytes] | int = subprocess.DEVNULL) -> Run:
    """The wall time and peak memory of one process."""
    environment = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
    started = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=output)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def clocked(call: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = call()
    return time.perf_counter() - started, result


def steady(once: Callable[[], Run], repeats: int = 5) -> Run:
    """One run, or the median time and greatest memory of several if one is too short to trust."""
    runs = [once()]
    if runs[0].seconds < 0.2:
        runs += [once() for _ in range(repeats - 1)]
    return Run(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))


def apart(function: Callable[..., T], *arguments: object) -> T:
    """Calls a function in another process. A child's peak memory starts at its parent's, so this one stays small."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


@dataclass(frozen=True)
class Bench:
    cohorts: Path
    program: Path
    repeats: int
    scratch: Path

    def compare(
        self, title: str, ours: Command, peer: Command, agree: Callable[[Path, Path], str], target: float
    ) -> None:
        """Runs oncograph's arguments and the peer's command in turns, and prints their medians.

        Each gets `--out` and a new folder. `agree` takes the two folders, and raises unless the answers match.
        Taking turns keeps a side from finding its own memory still warm, which a user's one run never does.
        """
        commands: dict[str, Command] = {"oncograph": [self.program, *ours, "--quiet"], "peer": peer}
        runs: dict[str, list[Run]] = {side: [] for side in commands}
        print(title)
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            outs = [Path(folder, side) for side in commands]
            for _ in range(self.repeats):
                for (side, command), out in zip(commands.items(), outs, strict=True):
                    shutil.rmtree(out, ignore_errors=True)
                    runs[side].append(measure([*command, "--out", out]))
            print(f"  same answer: {apart(agree, *outs)}")
        medians = {side: statistics.median(run.seconds for run in timings) for side, timings in runs.items()}
        for side, timings in runs.items():
            spread = f"{min(run.seconds for run in timings):.2f}–{max(run.seconds for run in timings):.2f}"
            print(
                f"  {side:10}{medians[side]:7.2f} s ({spread}){max(run.megabytes for run in timings):7.0f} MB"
            )
        ratio = medians["peer"] / medians["oncograph"]
        print(f"  {ratio:.1f}× faster; the target of {target:g}× is {'met' if ratio >= target else 'missed'}")


def python_peer(script: str, *arguments: str | Path) -> Command:
    """The command that runs a script of `peers/`."""
    return [sys.executable, HERE / "peers" / script, *arguments]


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cohorts", type=Path, help="the folder of cohorts; see docs/benchmarks.md")
    parser.add_argument("--program", type=Path, default=HERE.parent / "target/release/oncograph")
    return parser


@contextmanager
def bench(description: str | None) -> Iterator[Bench]:
    """Reads a benchmark's command line, and provides a scratch folder."""
    parser = command_line(description)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        yield Bench(options.cohorts, options.program, options.repeats, Path(scratch))
