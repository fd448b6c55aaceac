"""Writes Python values as TOML, so that the library reads a dict just as it reads a sweep file."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from ._core import InputError


def document(entries: Mapping[str, Any]) -> str:
    """A key whose value is None is left out."""
    sections = {name: value for name, value in entries.items() if isinstance(value, Mapping)}
    lines = _assignments({name: value for name, value in entries.items() if name not in sections})
    for name, section in sections.items():
        lines += ["", f"[{_key(name)}]", *_assignments(section)]
    return "\n".join(lines) + "\n"


def plain(value: Any) -> Any:
    """Python's own numbers and lists in place of those of numpy and pandas."""
    return value.tolist() if hasattr(value, "tolist") else value


def _assignments(entries: Mapping[str, Any]) -> list[str]:
    return [f"{_key(name)} = {_value(name, value)}" for name, value in entries.items() if value is not None]


def _key(name: object) -> str:
    return name if isinstance(name, str) and re.fullmatch(r"[\w-]+", name, re.ASCII) else _text(str(name))


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _value(name: str, value: Any) -> str:
    match plain(value):
        case bool(flag):
            return "true" if flag else "false"
        case int(number):
            return int.__repr__(number)
        case float(number):
            return float.__repr__(number)
        case str() | os.PathLike() as text:
            return _text(os.fspath(text))
        case Mapping() as table:
            return "{ " + ", ".join(_assignments(table)) + " }"
        case list() | tuple() | range() as items:
            return "[" + ", ".join(_value(name, item) for item in items) + "]"
    raise InputError(f"`{name}` takes numbers, text, lists and dicts, and not a {type(value).__name__}")
