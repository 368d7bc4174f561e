"""Pathway survival analysis and patient-specific gene networks from multi-omics cancer cohorts.

Each function is a command of the program. Its flags are keyword arguments, and its tables are attributes:

>>> import oncograph
>>> oncograph.networks(expression=frame).group_edges  # doctest: +SKIP

`oncograph.sklearn` has the transformers and the survival model.
"""

from ._native import VERSION, InputError, InternalError

__version__ = VERSION

# The `oncograph` command passes through here, and must not wait for pandas or even for `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._commands import (
        check,
        classify,
        compare,
        convert,
        correlate,
        demo,
        differential,
        edges,
        evaluate,
        fetch,
        inspect,
        merge,
        networks,
        pathways,
        predict,
        propagate,
        report,
        run,
        subtypes,
        train,
    )
    from ._figures import Figure
    from ._matrices import Labelled
    from ._messages import DataWarning
    from ._results import Result
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'oncograph' has no attribute {name!r}")
        homes = {
            "Figure": "_figures",
            "Labelled": "_matrices",
            "DataWarning": "_messages",
            "Result": "_results",
        }
        return getattr(__import__(homes.get(name, "_commands"), globals(), level=1), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "DataWarning",
    "Figure",
    "InputError",
    "InternalError",
    "Labelled",
    "Result",
    "check",
    "classify",
    "compare",
    "convert",
    "correlate",
    "demo",
    "differential",
    "edges",
    "evaluate",
    "fetch",
    "inspect",
    "merge",
    "networks",
    "pathways",
    "predict",
    "propagate",
    "report",
    "run",
    "subtypes",
    "train",
]
