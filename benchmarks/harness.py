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
from typing import TypeVar

HERE = Path(__file__).resolve().parent
# These pin OpenBLAS to one kernel, which may be slower than the one it would choose.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

Command = Sequence[str | Path]
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float


def measure(command: Command) -> Run:
    """The wall time and peak memory of one process."""
    environment = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
    started = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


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
        """Runs oncograph's arguments and the peer's command, and prints their medians.

        Each gets `--out` and a new folder. `agree` takes the two folders, and raises unless the answers match.
        A side's first run is shown apart: it also pays for cold caches and, in a virtual machine, fresh memory.
        """
        commands: dict[str, Command] = {"oncograph": [self.program, *ours, "--quiet"], "peer": peer}
        medians = {}
        print(title)
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            outs = [Path(folder, side) for side in commands]
            for (side, command), out in zip(commands.items(), outs, strict=True):
                runs = []
                for _ in range(1 + self.repeats):
                    shutil.rmtree(out, ignore_errors=True)
                    runs.append(measure([*command, "--out", out]))
                first, *later = (run.seconds for run in runs)
                medians[side] = statistics.median(later)
                spread = f"{min(later):.2f}–{max(later):.2f}; first run {first:.2f}"
                print(
                    f"  {side:10}{medians[side]:7.2f} s ({spread}){max(run.megabytes for run in runs):7.0f} MB"
                )
            print(f"  same answer: {apart(agree, *outs)}")
        ratio = medians["peer"] / medians["oncograph"]
        print(f"  {ratio:.1f}× faster; the target of {target:g}× is {'met' if ratio >= target else 'missed'}")


def python_peer(script: str, *arguments: str | Path) -> Command:
    """The command that runs a script of `peers/`."""
    return [sys.executable, HERE / "peers" / script, *arguments]


@contextmanager
def bench(description: str | None) -> Iterator[Bench]:
    """Reads a benchmark's command line, and provides a scratch folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cohorts", type=Path, help="the folder of cohorts; see docs/benchmarks.md")
    parser.add_argument("--program", type=Path, default=HERE.parent / "target/release/oncograph")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        yield Bench(options.cohorts, options.program, options.repeats, Path(scratch))
