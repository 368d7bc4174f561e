"""The program's flags, as keyword arguments with their help."""

import functools
import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from . import _native

Function = TypeVar("Function", bound=Callable[..., Any])

# Python has the table itself, and so no use for these ways to print it.
_PRINTING = {("inspect", "json"), ("edges", "graphml")}
PATHS_ONLY = {"out", "study", "cache", "gtf", "string_info"}


class Flag(NamedTuple):
    name: str
    value: str | None
    """What the help calls its value, such as FILE. A switch has none."""
    help: str
    choices: list[str]
    default: str | None
    repeats: bool


def keyword(flag: str) -> str:
    return "class_" if flag == "class" else flag.replace("-", "_")


FLAGS = {
    command: {keyword(own[0]): Flag(*own) for own in flags if (command, own[0]) not in _PRINTING}
    for command, flags in _native.flags().items()
}


@functools.cache
def _pattern() -> re.Pattern[str]:
    names = sorted({flag.name for flags in FLAGS.values() for flag in flags.values()}, key=len, reverse=True)
    return re.compile(rf"(?<![\w-])--({'|'.join(names)})(?![\w-])( <[^>]*>)?")


def in_python_terms(text: str) -> str:
    """The text with each flag spelled as its keyword."""
    return _pattern().sub(lambda match: f"`{keyword(match[1])}`", text).replace("'`", "`").replace("`'", "`")


def documented(function: Function) -> Function:
    """Lists a command's flags in its function's docstring and signature."""
    flags, signature = FLAGS[function.__name__], inspect.signature(function)
    named = [own for own in signature.parameters.values() if own.kind is not own.VAR_KEYWORD]
    lines = [inspect.cleandoc(function.__doc__ or ""), "", "Keyword arguments", "-----------------"]
    for name, flag in flags.items():
        text = in_python_terms(flag.help).replace("; may be repeated", "")
        if name == "out":
            text = "Also write the results here, as the program does"
        if flag.value is not None and flag.default is not None and name != "out":
            text += f" [default: {flag.default}]"
        lines += [f"{name} : {_kind(name, flag)}", textwrap.indent(textwrap.fill(text, 100), "    ")]
        if name not in signature.parameters:
            default = False if flag.value is None else None
            named.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default))
    function.__doc__ = "\n".join(lines)
    function.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
    return function


def _kind(name: str, flag: Flag) -> str:
    if name in PATHS_ONLY:
        return "path"
    if flag.value is None:
        return "bool"
    if "=" in flag.value:
        return "dict"
    kinds = {"FILE": "path or data", "DIR": "path", "N": "int", "K": "int", "MIB": "int", "SECONDS": "int"}
    kinds |= dict.fromkeys(["X", "R", "Q", "SHARE", "FRACTION"], "float")
    kind = " | ".join(flag.choices) or kinds.get(flag.value, "str")
    return f"{kind}, or a list" if flag.repeats else kind
