from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from .._commands import edges, networks
from .._native import InputError
from .._results import Result
from ._base import Scale, Stored, normals

_TABLES = {"degree": "degree", "pathways": "pathway_scores"}


class PatientNetworks(TransformerMixin, Stored):  # type: ignore[misc]
    """Expression to features of each patient's gene network (Lee et al. 2020). It uses no outcome.

    `fit` learns the reference and the background; `transform` scores each sample alone against them. The methods
    that need no normals take the training samples as the reference. `fit_transform` scores each of those against
    the others, as `oncograph.networks` does, and so it differs from `fit` and then `transform`.

    Parameters
    ----------
    reference : the normal samples: a frame or array with the columns of X, or the path of a matrix.
    method : as in `oncograph.networks` [default: delta with a reference, else lioness].
    features : each edge's weight, each gene's degree, or each pathway's score.
    scale : that of X and the reference. Raw counts need "counts".
    background, min_r, ppi, pathways, threads : as in `oncograph.networks`.
    """

    _file_name = "networks.ogn"
    _fewest_columns = 2

    def __init__(
        self,
        *,
        reference: Any = None,
        method: Literal["delta", "ssn", "lioness", "sweet", "bonobo"] | None = None,
        features: Literal["edges", "degree", "pathways"] = "edges",
        scale: Scale = "auto",
        background: Any = "cancer",
        min_r: float | None = None,
        ppi: Any = None,
        pathways: Any = None,
        threads: int | None = None,
    ) -> None:
        self.reference = reference
        self.method = method
        self.features = features
        self.scale = scale
        self.background = background
        self.min_r = min_r
        self.ppi = ppi
        self.pathways = pathways
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns the reference and the background."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        """Fits, and returns the features of the training samples."""
        frame = self._frame(X, is_training=True)
        settings = {name: getattr(self, name) for name in ("background", "min_r", "ppi", "pathways")}
        settings |= {
            "reference": normals(self.reference, self._columns),
            "method": self.method or ("lioness" if self.reference is None else "delta"),
        }
        result = networks(**self._layers(frame), **settings)
        self._keep(result)
        return self._features(result, frame)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each sample's features, from its own values alone; NaN where a value is missing."""
        frame = self._frame(X, is_training=False)
        return self._features(self._apply(frame), frame)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The edges as `A|B`, the genes, or the pathways."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        names = ["|".join(row) if isinstance(row, tuple) else row for row in self._rows]
        return np.array(names, dtype=object)

    def _apply(self, frame: pd.DataFrame) -> Result:
        # Each row is scored alone, so a duplicate distorts nothing.
        return networks(
            **self._layers(frame), reference=self.model_, pathways=self.pathways, keep_samples=True
        )

    def _adopt(self, result: Result) -> None:
        super()._adopt(result)
        self._rows = self._table(result, sample=result.table("degree").columns[0]).index

    def _features(self, result: Result, frame: pd.DataFrame) -> NDArray[np.float64]:
        return self._table(result).reindex(index=self._rows, columns=frame.index).to_numpy(np.float64).T

    def _table(self, result: Result, sample: str | None = None) -> pd.DataFrame:
        if self.features == "edges":
            return edges(result, matrix=True, sample=sample or (), threads=self.threads, quiet=True)
        if self.features not in _TABLES:
            raise InputError(f"features is {self.features!r}; choose 'edges', 'degree' or 'pathways'")
        if _TABLES[self.features] not in result.table_names:
            raise InputError(
                "no pathway has 3 edges of the background; give other `pathways` or `background`"
            )
        return result.table(_TABLES[self.features])
