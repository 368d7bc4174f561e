from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from .._call import call
from .._commands import predict
from .._messages import warn
from .._results import Result
from ._base import LayerColumns, RandomState, Scale, Stored, outcome, seed


class PathwayActivity(TransformerMixin, Stored):  # type: ignore[misc]
    """Genes to pathway activities, by a directed random walk (Kim et al. 2018).

    y is a class, survival as scikit-survival has it, or None for activities that use no outcome. With a y,
    `fit_transform` is cross-fitted, so that the next step does not learn from activities that saw their own
    outcome, and so it differs from `fit` and then `transform`.

    Parameters
    ----------
    layers : for each layer besides expression, the prefix of its columns or a list of them, such as
        `{"methylation": "meth_"}`. The other columns are expression.
    scale : that of expression. Raw counts need "counts".
    graph, pathways, links, restart, test, threads : as in `oncograph.pathways`.
    random_state : the seed of the cross-fitting, a `RandomState`, or None for NumPy's global one.
    """

    _file_name = "activity.ogm"
    pathways_: list[str]

    def __init__(
        self,
        *,
        layers: LayerColumns | None = None,
        scale: Scale = "auto",
        graph: Any = None,
        pathways: Any = None,
        links: Literal["all", "anti", "none"] = "all",
        restart: float | None = None,
        test: Literal["auto", "limma", "deseq2", "t", "anova", "cox"] = "auto",
        random_state: RandomState = 1,
        threads: int | None = None,
    ) -> None:
        self.layers = layers
        self.scale = scale
        self.graph = graph
        self.pathways = pathways
        self.links = links
        self.restart = restart
        self.test = test
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> Self:
        """Tests the genes, walks the graph, and keeps each pathway's formula."""
        self._fit(X, y, in_sample=True)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        """Fits, and returns the cross-fitted activities: the table `activity` of `oncograph.pathways`."""
        return self._fit(X, y, in_sample=False)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each sample's activities, from its own values alone."""
        frame = self._frame(X, is_training=False)
        return self._arranged(self._apply(frame).table("activity"), frame)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The pathways that have a measured gene. One without a significant gene is 0 throughout."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array(self.pathways_, dtype=object)

    def _fit(self, X: Any, y: Any, in_sample: bool) -> NDArray[np.float64]:
        frame = self._frame(X, is_training=True)
        options = {name: getattr(self, name) for name in ("graph", "pathways", "links", "restart", "test")}
        options |= {"in_sample": in_sample, "permutations": 0, "seed": seed(self.random_state)}
        native = call("pathways", options | self._layers(frame, self.layers) | outcome(y, frame, []))
        result = Result.of(native)
        # `fit` does not return the activities that one warning is about.
        warnings = zip(result.warnings, result.record["warnings_data"], strict=True)
        warn(line for line, warning in warnings if warning["is"] != "in_sample")
        self._keep(result)
        classes = [
            column.removeprefix("score_")
            for column in result.table("gene_weights").filter(regex="^score_").columns
        ]
        ids = sorted(result.table("pathways")["pathway"])
        self.pathways_ = [f"{pathway}|{name}" for pathway in ids for name in classes] or ids
        return self._arranged(result.table("activity"), frame)

    def _apply(self, frame: pd.DataFrame) -> Result:
        return predict(self.model_, **self._layers(frame, self.layers))

    def _adopt(self, result: Result) -> None:
        super()._adopt(result)
        self.pathways_ = sorted(result.table("activity").index)

    def _arranged(self, activity: pd.DataFrame, frame: pd.DataFrame) -> NDArray[np.float64]:
        """Samples × pathways; NaN for a sample that lacks a layer."""
        return (
            activity.reindex(self.pathways_, fill_value=0.0)
            .reindex(columns=frame.index)
            .to_numpy(np.float64)
            .T
        )
