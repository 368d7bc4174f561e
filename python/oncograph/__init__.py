"""Pathway survival analysis and patient-specific gene networks from multi-omics cancer cohorts.

Each function is a command of the program. Its flags are keyword arguments, and its tables are attributes:

>>> import oncograph
>>> oncograph.networks(expression=frame).group_edges  # doctest: +SKIP

`PathwayActivity`, `PatientNetworks` and `SurvivalModel` are estimators for scikit-learn, and need it installed.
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
    from .sklearn import PathwayActivity as PathwayActivity
    from .sklearn import PatientNetworks as PatientNetworks
    from .sklearn import SurvivalModel as SurvivalModel
else:
    _HOMES = {"DataWarning": "_messages", "Figure": "_figures", "Labelled": "_matrices", "Result": "_results"}
    # These are not in `__all__`, so that `import *` and `help` work without scikit-learn.
    _HOMES |= dict.fromkeys(["PathwayActivity", "PatientNetworks", "SurvivalModel"], "sklearn")

    def __getattr__(name: str) -> object:
        if name not in __all__ and name not in _HOMES:
            raise AttributeError(f"module 'oncograph' has no attribute {name!r}")
        return getattr(__import__(_HOMES.get(name, "_commands"), globals(), level=1), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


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
