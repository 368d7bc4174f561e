"""Transformers and a survival model for scikit-learn. As always there, X has one row for each sample."""

from ._activity import PathwayActivity
from ._networks import PatientNetworks
from ._survival import SurvivalModel

__all__ = ["PathwayActivity", "PatientNetworks", "SurvivalModel"]
