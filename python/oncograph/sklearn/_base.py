"""X and y as a cohort, and a fitted state that is one of the program's files."""

import numbers
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from .._inputs import from_polars
from .._labels import is_positions
from .._matrices import Labelled, is_anndata, is_polars
from .._messages import DataWarning, warn
from .._native import InputError
from .._results import Result

Scale: TypeAlias = Literal["auto", "log", "linear", "counts"]
LayerColumns: TypeAlias = Mapping[str, str | Sequence[str]]
RandomState: TypeAlias = int | np.random.RandomState | None

_NAMED_LAYERS = {"expression", "methylation", "cnv", "mirna"}
_SCALE_FLAG = {"expression": "scale", "mirna": "mirna_scale"}
_CLINICAL = re.compile(
    r"(?i)(^|[_ .])(age|stage|grade|gender|days|months|event|status|time)($|[_ .])|(?-i:^[Ss]ex$)"
)


class Stored(BaseEstimator):  # type: ignore[misc]
    """An estimator whose fitted state, `model_`, is the bytes of a file that the program reads too."""

    _file_name: ClassVar[str]
    _fewest_columns: ClassVar[int] = 1
    scale: Scale
    threads: int | None

    @classmethod
    def load(cls, path: str | os.PathLike[str], X: Any, **parameters: Any) -> Self:
        """A fitted estimator from a file that the program or `save` wrote.

        X has samples like those that will come. Only its columns and its scale are kept. `parameters` say how to
        read it, as `covariates`, `layers` and `scale` do.
        """
        self = cls(**parameters)
        self._frame(X, is_training=True, fewest=1)
        self.model_ = Path(path).expanduser().read_bytes()
        # Nobody sees these scores.
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            self._adopt(self._apply(self._frame(X, is_training=False)))
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes what was learned as the program's own file."""
        check_is_fitted(self)
        Path(path).expanduser().write_bytes(self.model_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _apply(self, frame: pd.DataFrame) -> Result:
        """Scores new samples."""
        raise NotImplementedError

    def _adopt(self, result: Result) -> None:
        """Keeps what later samples need besides the file. A few of them cannot show their scale."""
        self._scales = {layer: scale for layer, scale in result.record["scales"].items() if scale != "counts"}

    def _keep(self, result: Result) -> None:
        self._adopt(result)
        self.model_: bytes = result._native.content(self._file_name)

    def _frame(self, X: Any, is_training: bool, fewest: int = 4) -> pd.DataFrame:
        """X with named columns, checked against the training data. Those of an array are x0, x1 and so on."""
        if is_training:
            # A fit that fails must not leave the old model behind the new columns.
            self.__dict__.pop("model_", None)
            self._scales = {}
        else:
            check_is_fitted(self)
        X = _as_pandas(X)
        if not isinstance(X, pd.DataFrame):
            limits = (
                {"ensure_min_samples": fewest, "ensure_min_features": self._fewest_columns}
                if is_training
                else {}
            )
            X = check_array(X, ensure_all_finite="allow-nan", **limits)
        elif X.columns.has_duplicates:
            raise InputError(f"X has two columns called `{X.columns[X.columns.duplicated()][0]}`; keep one")
        validate_data(self, X, reset=is_training, skip_check_array=True)
        names, unnamed = _column_names(X), [f"x{i}" for i in range(X.shape[1])]
        if is_training:
            self._columns = names or unnamed
        elif names and self._columns not in (names, unnamed):
            # scikit-learn compares only names that are text, which Entrez ids are not.
            raise InputError("X must have the columns that it had in `fit`, in the same order")
        # Ids that sort as the rows lie keep their order, and no barcode makes a row a normal sample.
        ids = pd.Index([f"{'s' if is_training else 'new'}{i:08}" for i in range(len(X))], name="sample")
        frame = X.copy(deep=False) if isinstance(X, pd.DataFrame) else pd.DataFrame(X, copy=False)
        frame.index, frame.columns = ids, pd.Index(self._columns)
        return frame

    def _layers(
        self, frame: pd.DataFrame, layers: LayerColumns | None = None, covariates: Sequence[str] = ()
    ) -> dict[str, Any]:
        """The arguments that name X's layers."""
        arguments: dict[str, Any] = {"threads": self.threads, "quiet": True, "layer": {}, "layout": {}}
        scales = self._scales | ({} if self.scale in {"auto", "counts"} else {"expression": self.scale})
        for layer, (columns, features) in _split(self._columns, layers or {}, covariates).items():
            data = _layer(frame, columns, features)
            if data.empty:
                continue
            flag = "counts" if layer == "expression" and self.scale == "counts" else layer
            (arguments if layer in _NAMED_LAYERS else arguments["layer"])[flag] = data
            arguments["layout"][layer] = "samples-in-rows"
            if flag in _SCALE_FLAG:
                arguments[_SCALE_FLAG[flag]] = scales.get(layer)
        return arguments


def seed(random_state: RandomState) -> int:
    """An integer is the program's `--seed`. A generator, or NumPy's global one for None, draws one for each fit."""
    generator = check_random_state(random_state)
    if isinstance(random_state, numbers.Integral):
        return int(random_state)
    return int(generator.randint(2**31 - 1))


def normals(reference: Any, genes: list[str]) -> Any:
    """A `reference` that lies as X does, as the functions take it."""
    table = _as_pandas(reference)
    if not isinstance(table, pd.DataFrame | np.ndarray):
        return reference
    named = _column_names(table) or genes
    if table.ndim != 2 or table.shape[1] != len(named) or set(named).isdisjoint(genes):
        raise InputError(f"reference, of shape {table.shape}, needs a row for each normal and the genes of X")
    if isinstance(table, pd.DataFrame):
        table = table.to_numpy(np.float64, na_value=np.nan)
    return Labelled(table.T, named, [f"normal{i:08}" for i in range(len(table))])


def _as_pandas(X: Any) -> Any:
    return X.to_df() if is_anndata(X) else from_polars(X) if is_polars(X) else X


def _column_names(X: Any) -> list[str] | None:
    return list(map(str, X.columns)) if isinstance(X, pd.DataFrame) and not is_positions(X.columns) else None


def _layer(frame: pd.DataFrame, columns: list[str], features: list[str]) -> pd.DataFrame:
    """Some columns, as a view if they are neighbours. A sample with no value in them is left out."""
    at = frame.columns.get_indexer(pd.Index(columns))
    part = frame.iloc[:, at[0] : at[-1] + 1] if (np.diff(at) == 1).all() else frame.iloc[:, at]
    if not all(map(pd.api.types.is_numeric_dtype, set(part.dtypes))):
        column = next(name for name, dtype in part.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype))
        raise InputError(f"the column `{column}` of X is not numeric; drop it, or name it as a covariate")
    part = part.copy(deep=False)
    part.columns = pd.Index(features)
    missing = part.iloc[:, 0].isna()
    if not missing.any():
        return part
    is_empty = part[missing].isna().all(axis=1)
    return part.drop(is_empty.index[is_empty]) if is_empty.any() else part


def _split(
    columns: list[str], layers: LayerColumns, covariates: Sequence[str]
) -> dict[str, tuple[list[str], list[str]]]:
    """Each layer's columns and their ids as features. Expression has all that nothing else claims."""
    named, known = {}, set(columns)
    for layer, given in layers.items():
        chosen = (
            [column for column in columns if column.startswith(given)]
            if isinstance(given, str)
            else list(map(str, given))
        )
        if not chosen:
            raise InputError(f"X has no column of the layer `{layer}`, whose columns were given as {given!r}")
        named[layer] = (
            chosen,
            [column.removeprefix(given) for column in chosen] if isinstance(given, str) else chosen,
        )
    claimed = {column for chosen, _ in named.values() for column in chosen} | set(covariates)
    for column in sorted(claimed - known):
        raise InputError(f"X has no column `{column}`")
    rest = [column for column in columns if column not in claimed]
    if "expression" in named or not rest:
        return named
    # As a gene, an age would spoil the scale, and an outcome would predict itself.
    for column in filter(_CLINICAL.search, rest):
        raise InputError(
            f"the column `{column}` of X seems clinical, and would count as a gene; drop it, "
            "name it as a covariate, or list the genes as the layer `expression`"
        )
    return {"expression": (rest, rest), **named}


def survival(y: Any) -> tuple[NDArray[np.bool_], NDArray[np.float64]] | None:
    """The events and times of a structured array or a frame of two columns, in either order; else None."""
    y = _as_pandas(y)
    if isinstance(y, pd.DataFrame) and y.shape[1] == 2:
        fields = [y[name].to_numpy() for name in y]
    elif len(getattr(getattr(y, "dtype", None), "names", None) or ()) == 2:
        fields = [y[name] for name in y.dtype.names]
    else:
        return None
    is_event = [field.dtype == bool for field in fields]
    if not any(is_event):
        is_event = [bool(np.isin(field, (0, 1)).all()) for field in fields]
    if sum(is_event) != 1:
        raise InputError("y needs one field of events, as booleans or 0 and 1, and one of times")
    events, times = fields if is_event[0] else fields[::-1]
    if times.dtype.kind in "mM":
        raise InputError("y has dates or durations; give the times as numbers, such as days")
    return events.astype(bool), times.astype(np.float64)


def outcome(y: Any, frame: pd.DataFrame, covariates: Sequence[str]) -> dict[str, Any]:
    """The arguments that name y and the covariates."""
    if y is None:
        return {}
    pair = survival(y)
    columns = (
        {"y event": pair[0].astype(int), "y time": pair[1]} if pair else {"y": column_or_1d(y, warn=True)}
    )
    for values in columns.values():
        if len(values) != len(frame):
            raise InputError(f"X has {len(frame)} samples, and y {len(values)}")
        if pd.isna(values).any():
            raise InputError("y has missing values (NaN); leave those samples out")
    if pair and (left_out := int((pair[1] <= 0).sum())):
        warn([f"samples whose time is not above 0 are left out: {left_out}"])
    # Only the survival model's results depend on the unit, and it gives its own.
    named = {"time": "y time", "event": "y event", "time_unit": "days"} if pair else {"class_": "y"}
    return {"clinical": frame[list(covariates)].assign(**columns), "covariates": list(covariates), **named}
