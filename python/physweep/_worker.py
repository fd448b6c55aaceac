"""A worker process. `crates/sweep/src/python/worker.rs` starts it, and describes its messages."""

import faulthandler
import json
import os
import sys
import threading
import time
import traceback
from importlib.machinery import SourceFileLoader
from typing import Any

import numpy as np

from ._calls import Calls
from ._core import InputError
from ._source import is_installed


def main() -> None:
    # What users' code prints or reads must not get among the messages.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable(replies, all_threads=False)
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    sys.path[:0], sys.argv[1:] = sys.argv[1:], []
    _compile_own_code_afresh()

    calls = Calls()
    while line := requests.readline():
        request = json.loads(line)
        shapes = request.pop("shapes")
        matrices = [
            np.frombuffer(requests.read(8 * rows * width), "<f8").reshape(rows, width)
            for rows, width in shapes
        ]
        try:
            reply, results = getattr(calls, request.pop("call"))(*matrices, **request)
        except (Exception, SystemExit) as error:  # noqa: BLE001
            reply, results = {"error": _describe(error)}, []
        replies.write(json.dumps(reply | {"shapes": [result.shape for result in results]}).encode() + b"\n")
        replies.writelines(np.asarray(result, "<f8").tobytes() for result in results)
        replies.flush()


def _describe(error: BaseException) -> str:
    """The exception first, since that is what a table has room for, and then the user's part of its traceback."""
    if isinstance(error, InputError):
        return str(error)
    trace, package = traceback.TracebackException.from_exception(error), os.path.dirname(__file__)
    machinery = (package + os.sep, "<frozen importlib", os.path.dirname(os.__file__) + os.sep + "importlib")
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(machinery)]
    text = f"{type(error).__name__}: {error}" + (
        "\n" + "".join(trace.format()).rstrip() if trace.stack else ""
    )
    return text.encode(errors="replace").decode()


def _end_with_parent(parent: int) -> None:
    """A run that is killed cannot end a worker which is in the middle of a job."""
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)


def _compile_own_code_afresh() -> None:
    """Cached bytecode misses an edit that keeps a file's size and falls in the same second."""
    cached = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if is_installed(loader.path):
            return cached(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


if __name__ == "__main__":
    main()
