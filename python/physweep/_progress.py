"""Shows a run's progress in a terminal or a notebook. Elsewhere it shows nothing but notes."""

import html
import shutil
import sys
import time
from typing import Any

PAUSE_SECONDS = 0.1
BAR_WIDTH = 24


class Progress:
    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted, self._shown_at = is_wanted, time.monotonic()
        self._is_drawn = False
        self._display: Any = None

    def show(self, text: str, fraction: float | None) -> None:
        """A text without a fraction is a note, which stays."""
        if fraction is None:
            self.clear()
            print(text, file=sys.stderr)
        elif self._is_wanted and time.monotonic() - self._shown_at >= PAUSE_SECONDS:
            self._shown_at = time.monotonic()
            bar = ("#" * round(fraction * BAR_WIDTH)).ljust(BAR_WIDTH, "-")
            self._draw(f"{bar} {text}", f'<progress value="{fraction:.3f}"></progress> {html.escape(text)}')
            self._is_drawn = True

    def clear(self) -> None:
        if self._is_drawn:
            self._draw("", "")
        self._is_drawn = False

    def _draw(self, line: str, markup: str) -> None:
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            bundle = {"text/plain": line, "text/html": markup}
            if self._display is None:
                self._display = sys.modules["IPython.display"].display(bundle, raw=True, display_id=True)
            else:
                self._display.update(bundle, raw=True)
        elif sys.stderr.isatty():
            print(
                f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K",
                end="",
                file=sys.stderr,
                flush=True,
            )
