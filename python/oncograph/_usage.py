"""The commands and their options, as the extension describes them."""

import inspect
import json
import textwrap
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from . import _native

Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    name: str
    help: str
    group: str
    shape: str
    choices: list[str]
    is_list: bool
    value_name: str | None
    marks: list[str]
    default: Any


def _options(fields: list[dict[str, Any]]) -> dict[str, Option]:
    """By keyword. Python has the data itself, and so no use for the ways to print it."""
    options = {}
    for field in fields:
        is_choice = isinstance(field["shape"], dict)
        field |= {"shape": "choice", "choices": field["shape"]["choice"][0]} if is_choice else {"choices": []}
        if "printing" not in field["marks"]:
            options["class_" if field["name"] == "class" else field["name"]] = Option._make(
                map(field.get, Option._fields)
            )
    return options


COMMANDS: dict[str, dict[str, Any]] = {usage["name"]: usage for usage in json.loads(_native.usage())}
OPTIONS = {name: _options(usage["fields"]) for name, usage in COMMANDS.items()}


def documented(function: Function) -> Function:
    """Lists a command's options in its function's docstring and signature."""
    signature = inspect.signature(function)
    named = [
        parameter
        for parameter in signature.parameters.values()
        if parameter.kind is not parameter.VAR_KEYWORD
    ]
    lines = [inspect.cleandoc(function.__doc__ or ""), "", "Arguments", "---------"]
    for name, option in OPTIONS[function.__name__].items():
        text = "Also write the results here, as the program does" if name == "out" else option.help
        if option.shape != "switch" and option.default not in (None, [], ""):
            text += f" [default: {option.default}]"
        lines += [f"{name} : {_kind(option)}", textwrap.indent(textwrap.fill(text, 100), "    ")]
        if name not in signature.parameters:
            default = False if option.shape == "switch" else None
            named.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default))
    function.__doc__ = "\n".join(lines)
    function.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
    return function


def _kind(option: Option) -> str:
    kinds = {
        "switch": "bool",
        "count": "int",
        "number": "float",
        "text": "str",
        "input": "path",
        "pair": "dict",
    }
    kind = " | ".join(option.choices) or kinds[option.shape]
    if kind == "path" and set(option.marks) - {"subject", "clinical"}:
        kind += " or data"
    return f"{kind}, or a list" if option.is_list and kind != "dict" else kind
