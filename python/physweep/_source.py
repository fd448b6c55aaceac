"""Hashes the source of users' code, so that an edit makes new trials. It imports nothing."""

import ast
import functools
import hashlib
import importlib.util
import os
import site
import sysconfig
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

_resolved = functools.cache(os.path.realpath)


@functools.cache
def _installed_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return tuple(os.path.join(_resolved(folder), "") for folder in folders)


def is_installed(file: str) -> bool:
    return os.path.join(_resolved(os.path.dirname(file)), "").startswith(_installed_folders())


def source_hash(module: str) -> str:
    """Covers the module and the user's own modules that it imports, or else its whole installed package."""
    package, files = _find(module.partition(".")[0]), dict[str, Path]()
    if package and package.has_location and package.origin and is_installed(package.origin):
        for folder in map(Path, package.submodule_search_locations or ()):
            files |= {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.py")}
        files[package.name] = Path(package.origin)
    else:
        _collect(module, files)
    digest = hashlib.sha256()
    for name, path in sorted(files.items()):
        digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]


def _collect(module: str, files: dict[str, Path]) -> None:
    if parent := module.rpartition(".")[0]:
        _collect(parent, files)
    spec = None if module in files else _find(module)
    if not (spec and spec.has_location and spec.origin) or (files and _is_library(module, spec.origin)):
        return
    files[module] = path = Path(spec.origin)
    if path.suffix == ".py":
        for imported in _imports(path, spec.parent):
            _collect(imported, files)


def _is_library(module: str, file: str) -> bool:
    return is_installed(file) or module.partition(".")[0] == "physweep"


def _imports(path: Path, package: str | None) -> Iterator[str]:
    """Every module that the file may import, also inside its functions."""
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def _find(module: str) -> ModuleSpec | None:
    parent, _, last = module.rpartition(".")
    if not parent:
        try:
            return importlib.util.find_spec(module)
        except ValueError:
            return None
    package = _find(parent)
    folders = package and package.submodule_search_locations
    # Looking for the last part alone keeps a namespace package from asking for its imported parent.
    spec = PathFinder.find_spec(last, list(folders)) if folders else None
    if spec:
        spec.name = module
    return spec
