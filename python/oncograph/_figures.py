"""Figures, which notebooks show inline."""

import base64
import html
import os
from pathlib import Path

import pandas as pd

from . import _native, _tables


class Figure:
    """One figure of the report, with its `name`, `title`, `caption` and `svg`."""

    def __init__(self, native: _native.Figure) -> None:
        self._native = native
        self.name, self.title, self.caption, self.svg = native.texts()

    @property
    def source(self) -> pd.DataFrame:
        """The numbers that it shows."""
        return _tables.frame(self._native.source())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as SVG, PNG or PDF, by the ending of `path`."""
        ending = Path(path).suffix.lower()
        if ending not in {".svg", ".png", ".pdf"}:
            raise _native.InputError(f"{path}: end the name in .svg, .png or .pdf")
        Path(path).write_bytes(
            self.svg.encode() if ending == ".svg" else self._native.render(ending == ".pdf")
        )

    def __repr__(self) -> str:
        return f"<Figure {self.name}: {self.title}>"

    def _repr_svg_(self) -> str:
        return self.svg


class Figures(dict[str, Figure]):
    """Figures by name."""

    def __missing__(self, name: str) -> Figure:
        raise KeyError(f"there is no figure {name!r}; choose from {', '.join(self)}")

    def _repr_html_(self) -> str:
        return "".join(
            f"<figure><img alt='{html.escape(figure.title)}' "
            f"src='data:image/svg+xml;base64,{base64.b64encode(figure.svg.encode()).decode()}'>"
            f"<figcaption><code>{name}</code>: {html.escape(figure.caption)}</figcaption></figure>"
            for name, figure in self.items()
        )
