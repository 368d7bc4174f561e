"""Writes python/oncograph/_commands.py from the options and tables that the installed extension declares.

Run it after changing a command, an option or a table: `python tools/python_commands.py`.
"""

import subprocess
import sys
from pathlib import Path

from oncograph._usage import COMMANDS, OPTIONS, Option

HEAD = '''"""One function for each command, with the types of its options and results. Written by tools/python_commands.py."""

import pathlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack, cast

import pandas as pd

from ._call import analyse, describe, locate, tabulate
from ._results import Result
from ._types import Genes, Graph, Matrix, Names, Path, Sets, Stored, Table
from ._usage import documented
'''
# What the commands return that are no analysis, and the function that makes it.
OTHERS = {
    "edges": ("pd.DataFrame", "tabulate"),
    "convert": ("pd.DataFrame", "tabulate"),
    "inspect": ("dict[str, Any]", "describe"),
    "report": ("pathlib.Path", "locate"),
}
PLAIN = {"switch": "bool", "count": "int", "number": "float", "text": "str"}
ANALYSES = [name for name, usage in COMMANDS.items() if usage["tables"]]
WHOLES = ("run", "demo")


def annotation(option: Option) -> str:
    data = " | ".join(mark.title() for mark in option.marks if mark not in {"subject", "clinical", "joined"})
    if option.shape == "pair":
        return f"Mapping[str, {data or 'object'}] | Names"
    if "joined" in option.marks or option.name == "positive":
        return "object"
    if option.choices:
        return "Names" if option.is_list else f"Literal{option.choices}"
    one = PLAIN.get(option.shape) or data or "Path"
    if not option.is_list:
        return one if one == "bool" else f"{one} | None"
    return "Names" if one == "str" else f"{one} | {'Sequence' if one == 'Table' else 'Iterable'}[{one}]"


def declaration(head: str, members: dict[str, str], about: str = "") -> str:
    lines = [f'"""{about}"""'] * bool(about) + [f"{name}: {kind}" for name, kind in members.items()]
    return f"class {head}:\n" + "".join(f"    {line}\n" for line in lines or ["pass"])


def result_class(command: str) -> str:
    return (
        "RunResult" if command in WHOLES else f"{command.title()}Result" if command in ANALYSES else "Result"
    )


def results() -> list[str]:
    classes = []
    for command in ANALYSES:
        tables = COMMANDS[command]["tables"]
        about = f"What `{command}` gives. It has those tables that its data and options allow."
        members = {name: f"pd.DataFrame  # {title}" for name, title in tables}
        classes.append(
            declaration(f"{result_class(command)}(Result, commands=({command!r},))", members, about)
        )
    parts = {command: result_class(command) for command in ANALYSES}
    return [*classes, declaration(f"RunResult(Result, commands={WHOLES})", parts, "The analyses of a run.")]


def shared_options() -> dict[str, dict[str, Option]]:
    """The sets of options that several commands have, which `run` has all of."""
    sets: dict[str, dict[str, Option]] = {}
    for name, option in OPTIONS["run"].items():
        if name not in {"study", "seed"}:
            sets.setdefault("Clinical" if "clinical" in option.marks else option.group, {})[name] = option
    return sets


def function(command: str) -> list[str]:
    options = dict(OPTIONS[command])
    first = [name for name, option in options.items() if "subject" in option.marks] or [
        *options.keys() & {"study"}
    ]
    first += ["out"] if command == "fetch" else []
    parameters = [
        f"{name}: {annotation(options.pop(name))}{' = None' if name == 'study' else ''}" for name in first
    ]
    parameters = ["*files: Path"] if command == "convert" else parameters
    bases = {
        base: shared
        for base, shared in shared_options().items()
        if all(options.get(name) == shared[name] for name in shared)
    }
    rest = {
        name: annotation(option)
        for name, option in options.items()
        if not any(name in shared for shared in bases.values())
    }
    title = f"{command.title()}Options"
    typed = declaration(f"{title}({', '.join(bases) or 'TypedDict'}, total=False)", rest)

    returned, maker = OTHERS.get(command, (result_class(command), "analyse"))
    body = f"{maker}({command!r}, {{{''.join(f'{name!r}: {name}, ' for name in first)}**options}})"
    tables = ", ".join(name for name, _ in COMMANDS[command]["tables"] or [])
    about = COMMANDS[command]["about"] + "." + (f" See `{returned}` for its tables." if tables else "")
    signature = ", ".join([*parameters, f"**options: Unpack[{title}]"])
    body = f"cast({returned}, {body})" if maker == "analyse" else body
    return [
        typed,
        f'@documented\ndef {command}({signature}) -> {returned}:\n    """{about}"""\n    return {body}\n',
    ]


def source() -> str:
    shared = [
        declaration(
            f"{base}(TypedDict, total=False)",
            {name: annotation(option) for name, option in options.items()},
        )
        for base, options in shared_options().items()
    ]
    names = sorted({*COMMANDS, *map(result_class, COMMANDS)} - {"Result"})
    return "\n\n".join(
        [
            HEAD,
            f"__all__ = {names}\n",
            *results(),
            *shared,
            *(part for command in COMMANDS for part in function(command)),
        ]
    )


if __name__ == "__main__":
    path = Path(__file__).parents[1] / "python" / "oncograph" / "_commands.py"
    path.write_text(source(), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", path], check=True)
