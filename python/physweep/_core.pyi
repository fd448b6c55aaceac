from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias, final

from ._prior import FunctionPrior
from ._tables import Encoded

_Path: TypeAlias = str | PathLike[str]

__version__: str

class InputError(ValueError): ...
class RunError(RuntimeError): ...

@final
class Model:
    @staticmethod
    def fit(
        table: Encoded,
        problem: str,
        function: FunctionPrior | None,
        method: str,
        settings: Mapping[str, bool | int | float | str],
        seed: int,
    ) -> Model: ...
    @staticmethod
    def read(path: _Path) -> Model: ...
    @staticmethod
    def from_bytes(bytes: bytes, problem: str | None, function: FunctionPrior | None) -> Model: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: _Path) -> None: ...
    def predict(
        self, table: Encoded, share: float | None
    ) -> tuple[bytearray, list[bytearray] | None, bytes | None]: ...
    def explain(self) -> str: ...
    def describe(self) -> str: ...

@final
class Sweep:
    def __new__(
        cls,
        source: _Path | tuple[str, str, Mapping[str, Path]],
        import_path: Sequence[_Path],
        out: _Path | None,
        threads: int | None,
        shard: str | None,
        report: bool,
    ) -> Self: ...
    def run(self, show: Callable[[str, float | None], None]) -> Path: ...
    def plan(self) -> str: ...

def summary_table(folder: _Path) -> str: ...
def main(arguments: Sequence[str]) -> int: ...
