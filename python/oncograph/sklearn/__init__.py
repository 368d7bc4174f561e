"""Transformers and a survival model for scikit-learn. As always there, X has one row for each sample."""

try:
    from sklearn.utils import Tags as _Tags  # noqa: F401
except ImportError as error:
    raise ImportError(
        "oncograph's estimators need scikit-learn 1.6 or later: pip install --upgrade scikit-learn"
    ) from error

from ._activity import PathwayActivity
from ._networks import PatientNetworks
from ._survival import SurvivalModel

__all__ = ["PathwayActivity", "PatientNetworks", "SurvivalModel"]
