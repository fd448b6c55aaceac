"""Pickles objects for another process. What that could not import, such as a notebook's function, goes by value."""

import dataclasses
import dis
import enum
import functools
import hashlib
import importlib
import io
import marshal
import pickle
import sys
import types
from pathlib import Path
from typing import Any

from ._core import InputError
from ._source import is_installed, source_hash

# Python makes these anew for each class, or on first use.
_MADE_FOR_A_CLASS = {"__dict__", "__weakref__", "_abc_impl", "__slotnames__", "__firstlineno__"}
_FUNCTION_ATTRIBUTES = ("__defaults__", "__kwdefaults__", "__qualname__", "__module__", "__dict__")


def dumps(value: object) -> bytes:
    return _Pickler().dumps(value)


def store(value: object, folder: Path) -> str:
    """Writes it into `folder`, and gives a name such as `<Ridge 3fa9…>`. The hash covers its code and its state."""
    name = getattr(value, "__name__", type(value).__name__)
    try:
        pickler = _Pickler(is_for_hash=True)
        digest = hashlib.sha256(pickler.dumps(value))
        for module in sorted(pickler.modules | _package_of(value)):
            digest.update(source_hash(module).encode())
        (folder / f"{digest.hexdigest()[:32]}.pickle").write_bytes(dumps(value))
    except (pickle.PicklingError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"`{name}` cannot be sent to a worker process: {error}") from error
    return f"<{name} {digest.hexdigest()[:32]}>"


def restore(name: str) -> Any:
    """Reads what `store` wrote into the folder that is on the import path."""
    digest = name.rstrip(">").rpartition(" ")[2]
    for file in (Path(folder, f"{digest}.pickle") for folder in sys.path):
        if digest.isalnum() and file.is_file():
            return pickle.loads(file.read_bytes())
    raise InputError(f"{name} was passed as an object, so only `physweep.run` with that object can run it")


def _package_of(value: Any) -> set[str]:
    kind = value if isinstance(value, type | types.FunctionType) else type(value)
    return {kind.__module__.partition(".")[0]} if _is_importable(kind) else set()


def _is_importable(value: Any) -> bool:
    module: Any = sys.modules.get(value.__module__)
    if module is None or value.__module__ == "__main__":
        return False
    found = functools.reduce(lambda it, name: getattr(it, name, None), value.__qualname__.split("."), module)
    return found is value or (isinstance(value, type) and value.__module__ == "builtins")


class _Pickler(pickle.Pickler):
    def __init__(self, is_for_hash: bool = False) -> None:
        """A hash leaves out what differs between sessions, such as the file names of a notebook's cells."""
        self._file, self._is_for_hash = io.BytesIO(), is_for_hash
        super().__init__(self._file, protocol=5)
        self._namespaces: dict[int, dict[str, Any]] = {}
        # The user's own modules that the pickle names.
        self.modules: set[str] = set()

    def dumps(self, value: object) -> bytes:
        self.dump(value)
        return self._file.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType):
            self._note(value.__name__)
            return importlib.import_module, (value.__name__,)
        if isinstance(value, type | types.FunctionType):
            if not _is_importable(value):
                return _reduce_class(value) if isinstance(value, type) else self._reduce_function(value)
            self._note(value.__module__)
        elif isinstance(value, types.CodeType):
            # Version 2 of the format does not depend on reference counts.
            return marshal.loads, (marshal.dumps(_placeless(value) if self._is_for_hash else value, 2),)
        elif isinstance(value, functools._lru_cache_wrapper) and not _is_importable(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        elif isinstance(value, staticmethod | classmethod):
            return type(value), (value.__func__,)
        elif isinstance(value, property):
            return property, (value.fget, value.fset, value.fdel)
        elif isinstance(value, types.MappingProxyType):
            return dict, (dict(value),)
        elif type(value).__module__ == "dataclasses":
            # Its markers are compared by identity.
            for name in (name for name, marker in vars(dataclasses).items() if marker is value):
                return getattr, (dataclasses, name)
        return NotImplemented

    def _note(self, module: str) -> None:
        file = getattr(sys.modules.get(module), "__file__", None)
        if file and not is_installed(file) and module.partition(".")[0] != "physweep":
            self.modules.add(module)

    def _reduce_function(self, function: types.FunctionType) -> tuple[Any, ...]:
        names = _names(function.__code__, ("LOAD_GLOBAL", "LOAD_NAME"))
        used = {name: function.__globals__[name] for name in sorted(names) if name in function.__globals__}
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        # `import a.b` binds only `a`, so `b` has to be imported as well.
        packages = [it.__name__ for it in [*used.values(), *cells] if isinstance(it, types.ModuleType)]
        names = _names(function.__code__, ("LOAD_ATTR", "LOAD_METHOD"))
        parts = [sys.modules.get(f"{package}.{name}") for package in packages for name in sorted(names)]
        attributes = {name: getattr(function, name) for name in _FUNCTION_ATTRIBUTES}
        attributes["__annotations__"] = {
            name: kind for name, kind in function.__annotations__.items() if isinstance(kind, str | type)
        }
        namespace = self._namespaces.setdefault(id(function.__globals__), {})
        state = (used, cells, attributes, [] if self._is_for_hash else [part for part in parts if part])
        return _new_function, (function.__code__, namespace), state, None, None, _fill_function


def _reduce_class(kind: type) -> tuple[Any, ...]:
    members = {name: it for name, it in vars(kind).items() if name not in _MADE_FOR_A_CLASS}
    if isinstance(kind, enum.EnumType):
        values = {name: it.value for name, it in dict[str, Any](kind.__members__).items()}
        methods = {name: it for name, it in members.items() if isinstance(it, types.FunctionType | property)}
        methods = {name: it for name, it in methods.items() if not name.startswith("_")}
        return _new_enum, (kind.__name__, kind.__bases__, values), methods, None, None, _fill_class
    first = {name: members.pop(name) for name in ("__module__", "__slots__") if name in members}
    members = {name: it for name, it in members.items() if not isinstance(it, types.MemberDescriptorType)}
    return type(kind), (kind.__name__, kind.__bases__, first), members, None, None, _fill_class


def _new_enum(name: str, bases: tuple[Any, ...], values: dict[str, Any]) -> Any:
    return bases[-1](name, values, type=bases[0] if len(bases) > 1 else None)


def _cached(function: types.FunctionType, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _fill_class(kind: type, members: dict[str, Any]) -> None:
    for name, member in members.items():
        setattr(kind, name, member)


def _new_function(code: types.CodeType, namespace: dict[str, Any]) -> types.FunctionType:
    namespace.setdefault("__builtins__", __builtins__)
    return types.FunctionType(code, namespace, closure=tuple(types.CellType() for _ in code.co_freevars))


def _fill_function(function: types.FunctionType, state: tuple[Any, ...]) -> None:
    used, cells, attributes, _ = state
    function.__globals__.update(used)
    for cell, contents in zip(function.__closure__ or (), cells, strict=True):
        cell.cell_contents = contents
    for name, value in attributes.items():
        setattr(function, name, value)


def _names(code: types.CodeType, operations: tuple[str, ...]) -> set[str]:
    """The names that these operations load, also in nested functions."""
    own = {it.argval for it in dis.get_instructions(code) if it.opname in operations}
    return own.union(*(_names(it, operations) for it in code.co_consts if isinstance(it, types.CodeType)))


def _placeless(code: types.CodeType) -> types.CodeType:
    constants = tuple(_placeless(it) if isinstance(it, types.CodeType) else it for it in code.co_consts)
    return code.replace(co_filename="", co_firstlineno=1, co_linetable=b"", co_consts=constants)
