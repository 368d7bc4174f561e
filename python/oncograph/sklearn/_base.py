"""X and y as a cohort, and a fitted state that is one of the program's files."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from .._matrices import Labelled, is_anndata, is_polars
from .._native import InputError
from .._results import Result

Scale: TypeAlias = Literal["auto", "log", "linear", "counts"]
LayerColumns: TypeAlias = Mapping[str, str | Sequence[str]]

_OWN_FLAG = {"expression", "methylation", "cnv", "mirna"}


class Stored(BaseEstimator):  # type: ignore[misc]
    """An estimator whose fitted state, `model_`, is the bytes of a file that the program reads too."""

    _file_name: ClassVar[str]
    scale: Scale
    threads: int | None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes what was learned as the program's own file."""
        check_is_fitted(self)
        Path(path).write_bytes(self.model_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _keep(self, result: Result) -> None:
        self.model_: bytes = result.file(self._file_name).read_bytes()

    @contextlib.contextmanager
    def _model_file(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="oncograph-") as folder:
            self.save(Path(folder, self._file_name))
            yield Path(folder, self._file_name)

    def _frame(self, X: Any, is_training: bool) -> pd.DataFrame:
        """X with named columns, checked against the training data. Those of an array are x0, x1 and so on."""
        if not is_training:
            check_is_fitted(self)
        if is_anndata(X):
            X = X.to_df()
        elif is_polars(X):
            X = pd.DataFrame({column.name: column.to_numpy() for column in X}, copy=False)
        if not isinstance(X, pd.DataFrame):
            X = check_array(X, ensure_all_finite="allow-nan", ensure_min_samples=4 if is_training else 1)
        elif X.columns.has_duplicates:
            raise InputError(f"X has two columns called `{X.columns[X.columns.duplicated()][0]}`; keep one")
        validate_data(self, X, reset=is_training, skip_check_array=True)
        if is_training:
            is_named = isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex)
            self._columns = list(map(str, X.columns)) if is_named else [f"x{i}" for i in range(X.shape[1])]
        frame = X.copy(deep=False) if isinstance(X, pd.DataFrame) else pd.DataFrame(X, copy=False)
        # Ids that sort as the rows lie keep their order, and no barcode makes a row a normal sample.
        frame.index = pd.Index(
            [f"{'s' if is_training else 'new'}{i:08}" for i in range(len(frame))], name="sample"
        )
        frame.columns = pd.Index(self._columns)
        return frame

    def _layers(
        self, frame: pd.DataFrame, layers: LayerColumns | None, covariates: Sequence[str], is_training: bool
    ) -> dict[str, Any]:
        """The arguments that name X's layers."""
        named, others = _split(list(frame.columns), layers or {}, covariates), {}
        arguments: dict[str, Any] = {"threads": self.threads, "quiet": True}
        if is_training:
            self._scales: dict[str, str] = {}
        for layer, (columns, features) in named.items():
            values = _numbers(frame, columns)
            # A sample with no value at all lacks the layer.
            has = (
                ~np.isnan(values).all(axis=1)
                if values.dtype.kind == "f" and np.isnan(values[:, 0]).any()
                else None
            )
            if has is not None and not has.any():
                continue
            rows = slice(None) if has is None else has
            data = Labelled(values[rows].T, features, frame.index[rows])
            if layer not in _OWN_FLAG:
                others[layer] = data
            elif layer == "expression" and self.scale == "counts":
                arguments["counts"] = data
            else:
                arguments[layer] = data
        if self.scale not in {"auto", "counts"} and "expression" in arguments:
            arguments["scale"] = self.scale
        if not is_training:
            for layer, keyword in [("expression", "scale"), ("mirna", "mirna_scale")]:
                arguments |= (
                    {keyword: self._scales[layer]} if layer in arguments and layer in self._scales else {}
                )
        return arguments | {"layer": others}

    def _learn_scales(self, result: Result) -> None:
        """A few new samples cannot show their scale, so they get that of the training data."""
        self._scales = {layer: own for layer, own in result.record["scales"].items() if own != "counts"}


def _numbers(frame: pd.DataFrame, columns: list[str]) -> NDArray[Any]:
    part = frame if len(columns) == frame.shape[1] and columns == list(frame.columns) else frame[columns]
    dtypes = set(part.dtypes)
    if not all(map(pd.api.types.is_numeric_dtype, dtypes)):
        column = next(name for name, dtype in part.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype))
        raise InputError(f"the column `{column}` of X is not numeric; name it in `covariates`, or drop it")
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind != "b" for dtype in dtypes)
    return part.to_numpy() if is_plain else part.to_numpy(np.float64, na_value=np.nan)


def _split(
    columns: list[str], layers: LayerColumns, covariates: Sequence[str]
) -> dict[str, tuple[list[str], list[str]]]:
    """Each layer's columns and their ids as features. Expression has all that nothing else claims."""
    named, known = {}, set(columns)
    for layer, own in layers.items():
        chosen = (
            [column for column in columns if column.startswith(own)] if isinstance(own, str) else list(own)
        )
        if not chosen:
            raise InputError(f"X has no column of the layer `{layer}`, whose columns were given as {own!r}")
        named[layer] = (
            chosen,
            [column.removeprefix(own) for column in chosen] if isinstance(own, str) else chosen,
        )
    claimed = {column for chosen, _ in named.values() for column in chosen} | set(covariates)
    for column in sorted(claimed - known):
        raise InputError(f"X has no column `{column}`")
    rest = [column for column in columns if column not in claimed]
    return named if "expression" in named or not rest else {"expression": (rest, rest), **named}


def survival(y: Any) -> tuple[NDArray[np.bool_], NDArray[np.float64]] | None:
    """The events and times of a structured array or a frame of two columns, in either order; else None."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 2:
        fields = [y[name].to_numpy() for name in y]
    elif len(getattr(getattr(y, "dtype", None), "names", None) or ()) == 2:
        fields = [y[name] for name in y.dtype.names]
    else:
        return None
    is_event = [own.dtype == bool for own in fields]
    if not any(is_event):
        is_event = [bool(np.isin(own, (0, 1)).all()) for own in fields]
    if sum(is_event) != 1:
        raise InputError("y needs one field of events, as booleans or 0 and 1, and one of times")
    events, times = fields if is_event[0] else fields[::-1]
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
    named = {"time": "y time", "event": "y event"} if pair else {"class_": "y"}
    return {"clinical": frame[list(covariates)].assign(**columns), "covariates": list(covariates), **named}
