"""Pathway survival analysis and patient-specific gene networks from multi-omics cancer cohorts.

Each function is a command of the program. Its flags are keyword arguments, and its tables are attributes:

>>> import oncograph
>>> oncograph.networks(expression=frame).group_edges  # doctest: +SKIP

`PathwayActivity`, `PatientNetworks` and `SurvivalModel` are estimators for scikit-learn, and need it installed.
"""

from ._native import VERSION
from ._native import InputError as InputError
from ._native import InternalError as InternalError

__version__ = VERSION

# The `oncograph` command passes through here, and must not wait for pandas or even for `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._commands import *
    from ._figures import Figure as Figure
    from ._matrices import Labelled as Labelled
    from ._messages import DataWarning as DataWarning
    from ._results import Result as Result
    from .sklearn import PathwayActivity as PathwayActivity
    from .sklearn import PatientNetworks as PatientNetworks
    from .sklearn import SurvivalModel as SurvivalModel
else:
    _HOMES = {"DataWarning": "_messages", "Figure": "_figures", "Labelled": "_matrices", "Result": "_results"}
    _CLASSES = [*_HOMES, "InputError", "InternalError"]
    # These are not in `__all__`, so that `import *` and `help` work without scikit-learn.
    _HOMES |= dict.fromkeys(["PathwayActivity", "PatientNetworks", "SurvivalModel"], "sklearn")

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return [*_module("_commands").__all__, *_CLASSES]
        if not name.startswith("_") and (name in _HOMES or name in _module("_commands").__all__):
            return getattr(_module(_HOMES.get(name, "_commands")), name)
        raise AttributeError(f"module 'oncograph' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]

    def _module(name: str) -> object:
        return __import__(name, globals(), level=1)
