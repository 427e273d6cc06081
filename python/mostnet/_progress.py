"""Shows that a long fit is at work."""

import sys
import time
from typing import Any


class Progress:
    """One line that is rewritten in a notebook or a terminal, and a line now and then in a log."""

    def __init__(self, verbose: bool | None) -> None:
        ipython = sys.modules.get("IPython")
        in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
        self.stream = sys.stdout if in_notebook else sys.stderr  # a notebook paints standard error red
        self.rewrites = in_notebook or self.stream is not None and self.stream.isatty()
        self.wanted = self.rewrites if verbose is None else bool(verbose)
        self.started = time.monotonic()
        self.due = 0.0 if verbose else 1.0  # unasked, a quick fit says nothing
        self.width = 0

    def show(self, event: dict[str, Any]) -> None:
        seconds = time.monotonic() - self.started
        if not self.wanted or seconds < self.due:
            return
        line = f"[{seconds:.0f}s] {event['Fits']:,} fits"
        if best := event["Best"]:
            line += f"; best so far: {best['parameters']:,} parameters, {event['Metric']} {best['error']:.4g}"
        if self.rewrites:
            self.width = max(self.width, len(line))
            print("\r" + line.ljust(self.width), end="", file=self.stream, flush=True)
        else:
            self.due = seconds + 10
            print(line, file=self.stream, flush=True)

    def clear(self) -> None:
        if self.width:
            print("\r" + " " * self.width + "\r", end="", file=self.stream, flush=True)
            self.width = 0
