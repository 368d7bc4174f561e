"""The kinds of data that arguments take."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from ._matrices import Labelled
from ._results import Result


class Shaped(Protocol):
    """A pandas or Polars frame, an array or AnnData."""

    @property
    def shape(self) -> Any: ...


Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Path | Shaped
Matrix: TypeAlias = Table | Labelled
Graph: TypeAlias = Table | Iterable[Any]
Names: TypeAlias = str | Iterable[str]
Genes: TypeAlias = Table | Iterable[str]
Sets: TypeAlias = Path | Mapping[str, Iterable[str]]
Stored: TypeAlias = Result | Path | bytes
