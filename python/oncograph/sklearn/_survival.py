from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._commands import predict, train
from .._native import InputError
from .._results import Result
from ._base import LayerColumns, RandomState, Scale, Stored, normals, outcome, seed, survival

# A survival function has a step at this many of the training times, at most.
_STEPS = 200
_DAYS = {"days": 1.0, "months": 365.25 / 12, "years": 365.25, "weeks": 7.0, "hours": 1 / 24}


class SurvivalModel(Stored):
    """oncograph's model of survival, from covariates and every layer. For research, not for clinical decisions.

    y is a structured array of events and times, as scikit-survival has it, or a frame of those two columns.

    Parameters
    ----------
    covariates : the columns of X that are clinical, such as age and stage.
    layers : for each layer besides expression, the prefix of its columns or a list of them, such as
        `{"methylation": "meth_"}`. The other columns are expression. A sample whose values of a layer are all
        missing lacks that layer.
    scale : that of expression. Raw counts need "counts".
    reference : normal samples, for the block of patient networks: a frame or array with X's columns of
        expression, or the path of a matrix.
    model, time_unit, graph, pathways, threads : as in `oncograph.train`.
    random_state : the seed of the inner folds, a `RandomState`, or None for NumPy's global one.
    """

    _file_name = "model.ogm"

    def __init__(
        self,
        *,
        covariates: Sequence[str] = (),
        layers: LayerColumns | None = None,
        scale: Scale = "auto",
        reference: Any = None,
        model: str = "default",
        time_unit: Literal["days", "months", "years", "weeks", "hours"] = "days",
        graph: Any = None,
        pathways: Any = None,
        random_state: RandomState = 1,
        threads: int | None = None,
    ) -> None:
        self.covariates = covariates
        self.layers = layers
        self.scale = scale
        self.reference = reference
        self.model = model
        self.time_unit = time_unit
        self.graph = graph
        self.pathways = pathways
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any) -> Self:
        """Fits the model, tuning included, on these samples alone."""
        frame, (_, times) = self._frame(X, is_training=True), _survival(y)
        layers = self._layers(frame, self.layers, self._covariates())
        genes = list(layers.get("counts", layers.get("expression", ())))
        settings = {name: getattr(self, name) for name in ("model", "time_unit", "graph", "pathways")}
        settings |= {"reference": normals(self.reference, genes), "seed": seed(self.random_state)}
        result = train(**layers, **(outcome(y, frame, self._covariates()) | settings))
        times = times[times > 0]
        if len(times) > _STEPS:
            times = np.quantile(times, np.linspace(0, 1, _STEPS), method="nearest")
        self.unique_times_: NDArray[np.float64] = np.unique(times)
        self.blocks_: pd.DataFrame = result.blocks
        self._keep(result)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each sample's log relative hazard: the higher, the earlier the event."""
        return self.predict_table(X)["risk"].to_numpy(np.float64)

    def predict_table(self, X: Any, times: Sequence[str] = ()) -> pd.DataFrame:
        """The table `predictions` of `oncograph.predict`, in the order of X."""
        frame = self._frame(X, is_training=False)
        table: pd.DataFrame = (
            self._apply(frame, times).table("predictions").set_index("sample").reindex(frame.index)
        )
        return table.set_axis(X.index) if isinstance(X, pd.DataFrame) else table.reset_index(drop=True)

    def predict_survival_function(
        self, X: Any, return_array: bool = False, times: Sequence[float] | None = None
    ) -> NDArray[Any]:
        """Each sample's survival probabilities, as an array or as scikit-survival's step functions.

        `times` are in `time_unit`, and by default `unique_times_`. The probabilities are NaN, with a warning, for a
        sample that is unlike the training data.
        """
        steps, probabilities = self._survival_probabilities(X, times)
        return probabilities if return_array else _step_functions(steps, probabilities)

    def predict_cumulative_hazard_function(
        self, X: Any, return_array: bool = False, times: Sequence[float] | None = None
    ) -> NDArray[Any]:
        """The same for the cumulative hazard, which is minus the logarithm of the probabilities."""
        steps, probabilities = self._survival_probabilities(X, times)
        return -np.log(probabilities) if return_array else _step_functions(steps, -np.log(probabilities))

    def _survival_probabilities(
        self, X: Any, times: Sequence[float] | None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        check_is_fitted(self)
        if times is None and not hasattr(self, "unique_times_"):
            raise InputError("a model's file has no patient's time; give `times`")
        steps = self.unique_times_ if times is None else np.asarray(times, dtype=np.float64)
        if steps.ndim != 1 or not len(steps) or (np.diff(steps, prepend=0) <= 0).any():
            raise InputError("times must be positive and increasing")
        days = steps * _DAYS[self.time_unit]
        table = self.predict_table(X, [f"{np.format_float_positional(day, trim='-')}d" for day in days])
        return steps, table.filter(regex="^survival_").to_numpy(np.float64)

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C: 0.5 is chance, and 1 is perfect."""
        events, times = _survival(y)
        return _native.concordance(times.tolist(), events.tolist(), self.predict(X).tolist())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _apply(self, frame: pd.DataFrame, times: Sequence[str] = ()) -> Result:
        arguments = self._layers(frame, self.layers, self._covariates())
        if self._covariates():
            arguments |= {"clinical": frame[self._covariates()], "no_outcome": True}
        return predict(self.model_, times=times, **arguments)

    def _covariates(self) -> list[str]:
        return [self.covariates] if isinstance(self.covariates, str) else list(self.covariates)


def _survival(y: Any) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    if y is None:
        raise InputError("SurvivalModel requires y to be passed, but the target y is None")
    pair = survival(y)
    if pair is None:
        raise InputError("y must be a structured array or a frame with one field of events and one of times")
    return pair


def _step_functions(steps: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.object_]:
    from sksurv.functions import StepFunction

    return np.array([StepFunction(steps, curve) for curve in values], dtype=object)
