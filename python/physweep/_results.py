"""A results folder."""

import base64
import html
import os
from pathlib import Path
from typing import TYPE_CHECKING

from . import _core

if TYPE_CHECKING:
    import pyarrow as pa


class Results:
    """A sweep's results. Each Parquet table is an attribute that gives an Arrow table, such as `trials`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()

    @property
    def tables(self) -> list[str]:
        """The names of the tables. A folder in which only shards have run has none yet."""
        return sorted(path.stem for path in self.path.glob("*.parquet"))

    @property
    def figures(self) -> dict[str, Path]:
        """The report's figures as SVG files, by name. PNG and PDF files lie beside them."""
        return {path.stem: path for path in sorted(self.path.glob("figures/*.svg"))}

    def __getattr__(self, name: str) -> "pa.Table":
        if name.startswith("_") or name == "path":
            raise AttributeError(name)
        if name not in self.tables:
            raise AttributeError(f"{self.path} has no table `{name}`; it has {self.tables}")
        import pyarrow.parquet as pq

        with pq.ParquetFile(self.path / f"{name}.parquet") as file:
            return file.read()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return _core.summary_table(self.path).rstrip() if self.tables else f"{self.path} has no tables yet"

    def _repr_html_(self) -> str:
        text = f"<pre>{html.escape(repr(self))}</pre>"
        # The error against an axis of the grid, where it has one, comes before that of each seed.
        for path in [path for name, path in self.figures.items() if name.startswith(("error", "seeds"))][:1]:
            image = base64.b64encode(path.read_bytes()).decode()
            text += f'<img alt="The test error of each method" src="data:image/svg+xml;base64,{image}">'
        return text


def open(path: str | os.PathLike[str]) -> Results:
    """Opens the results folder of a sweep that has run. It runs no code that the folder names."""
    _core.summary_table(path)
    return Results(path)
