"""Times every command and Python function, but `fetch`, at four sizes, with memory and a peer beside each."""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cases import Case, cases
from harness import HERE, Command, Run, command_line, measure, python_peer, steady

SIZES = ["small", "real", "patients", "features"]
START_UP_TARGET = 0.02
LEGEND = """*Program* is a whole process, with its peak memory, which cannot read less than this script's own 20 MB or so.
*Python* is the call alone on pandas frames, with the growth of peak memory; stores, models and the inputs of `inspect`,
`convert`, `merge` and `report` are files. It writes no tables and, in `run`, no report. A time under 0.2 s is the median
of five.

A peer's time leaves out starting its interpreter and importing; its memory is the peak of its process. ≈ marks a time that
is scaled up from a part, and then the memory is the part's. A ratio is the peer's time over oncograph's, in bold if oncograph
is slower; against Python, the peer's reading is left out. A baseline does less than the command, and its ratio is in brackets.
"""


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:,.{2 if seconds < 10 else 0}f} s"


def cost(run: Run) -> str:
    return f"{duration(run.seconds)}, {run.megabytes:,.0f} MB"


def ratio(theirs: float, ours: float, baseline: bool) -> str:
    text = f"{theirs / ours:.2g}×" if theirs < ours else f"{theirs / ours:,.1f}×"
    return f"({text})" if baseline else f"**{text}**" if theirs < ours else text


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def answer(command: Command) -> tuple[dict[str, Any], Run]:
    """The JSON that a process prints, and its cost."""
    with tempfile.TemporaryFile() as output:
        run = measure(command, output)
        output.seek(0)
        return json.load(output), run


def python_call(name: str, data: Path, results: Path) -> Run:
    return Run(**answer([sys.executable, HERE / "python_call.py", name, data, results])[0])


@dataclass
class Size:
    """One cohort's cases, and what came of them."""

    program: Path
    data: Path
    results: Path
    done: set[str] = field(default_factory=set)
    slower: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)

    def run_program(self, case: Case) -> Run:
        for earlier in cases(self.data, self.results):
            if earlier.name in case.needs and earlier.name not in self.done:
                self.run_program(earlier)
        # `run` would reuse what it finds.
        shutil.rmtree(self.results / case.name, ignore_errors=True)
        run = measure([self.program, *case.arguments(self.results)])
        self.done.add(case.name)
        return run

    def failure(self, case: Case, side: str, error: subprocess.CalledProcessError) -> str:
        self.failed.append(f"{case.name} ({side})")
        return f"stopped with status {error.returncode}"

    def cells(self, case: Case, alone: bool) -> list[str]:
        """The row after the case's name. Whoever stops gives the reason on standard error."""
        try:
            program = steady(lambda: self.run_program(case))
        except subprocess.CalledProcessError as error:
            return [self.failure(case, "program", error)]
        if alone:
            return [cost(program)]
        try:
            python = python_call(case.name, self.data, self.results)
            cells = [cost(program), cost(python)]
        except subprocess.CalledProcessError as error:
            python, cells = None, [cost(program), self.failure(case, "Python", error)]
        try:
            peer, process = answer(python_peer("steps.py", case.peer, self.data, self.results, case.name))
        except subprocess.CalledProcessError as error:
            return [*cells, self.failure(case, "peer", error)]
        whole, baseline = peer["reading"] + peer["computing"], peer["baseline"]
        ratios = [ratio(whole, program.seconds, baseline), ""]
        if python and not baseline:
            # Python's `convert` writes no file, so it is set against the reading.
            theirs = peer["reading" if case.command in {"inspect", "convert"} else "computing"]
            ratios[1] = ratio(theirs, python.seconds, baseline)
        for side, text in zip(("program", "Python"), ratios, strict=True):
            if text.startswith("**"):
                self.slower.append(f"{case.name} ({side})")
        theirs = ("≈ " if peer["scaled"] else "") + cost(Run(whole, process.megabytes))
        return [*cells, theirs, *ratios, ("baseline: " if baseline else "") + peer["description"]]

    def print_table(self, chosen: list[Case], alone: bool) -> None:
        columns = ["program", "Python", "peer", "ratio, program", "ratio, Python", "what the peer does"]
        print_header("command", *columns[: 1 if alone else None])
        for case in chosen:
            print_row(case.name.replace(case.command, f"`{case.command}`", 1), *self.cells(case, alone))
        for title, names in ("Slower than the peer", self.slower), ("Did not finish", self.failed):
            if names:
                print(f"\n{title}: {'; '.join(names)}.")


def print_start_up(program: Path, scratch: Path, alone: bool) -> None:
    print("\n### Start-up\n")
    print_header("step", "time", "target")
    seconds = steady(lambda: measure([program, "--version"]), 101).seconds
    verdict = "met" if seconds < START_UP_TARGET else "missed"
    print_row("`--version`, median of 101", duration(seconds), f"{START_UP_TARGET * 1000:g} ms, {verdict}")
    if not alone:
        print_row("baseline: `true`", duration(steady(lambda: measure(["true"]), 101).seconds), "")
        print_row("`import oncograph`, after pandas", cost(python_call("import", scratch, scratch)), "")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--sizes", default=",".join(SIZES), help="some of %(default)s")
    parser.add_argument("--only", metavar="A,B", help="some commands, or start-up")
    parser.add_argument("--keep-data", type=Path, metavar="DIR", help="keep the cohorts here, and reuse them")
    parser.add_argument("--program-only", action="store_true", help="time neither Python nor the peers")
    options = parser.parse_args()
    names, only = options.sizes.split(","), options.only.split(",") if options.only else []
    if unknown := set(names) - set(SIZES):
        parser.error(f"no such size: {', '.join(sorted(unknown))}")
    if not options.program_only:
        print(LEGEND, end="")
    with tempfile.TemporaryDirectory() as folder:
        if not only or "start-up" in only:
            print_start_up(options.program, Path(folder), options.program_only)
        for name in names if only != ["start-up"] else []:
            data, results = (options.keep_data or Path(folder)).resolve() / name, Path(folder, "results")
            print(f"\n### {name.capitalize()}\n", flush=True)
            subprocess.run([sys.executable, HERE / "cohorts.py", name, options.cohorts, data], check=True)
            timed = [case for case in cases(data, results) if case.timed]
            if unknown := set(only) - {"start-up", *(case.command for case in timed)}:
                parser.error(f"no such command: {', '.join(sorted(unknown))}")
            # `demo` has its own cohort, so once is enough.
            chosen = [case for case in timed if case.command != "demo" or name == names[0]]
            chosen = [case for case in chosen if not only or case.command in only]
            print()
            results.mkdir()
            Size(options.program, data, results).print_table(chosen, options.program_only)
            shutil.rmtree(results)


if __name__ == "__main__":
    main()
