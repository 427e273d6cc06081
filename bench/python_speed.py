"""Times the Python package beside the command and default CatBoost.

Usage: python bench/python_speed.py, with mostnet, pandas and catboost installed.
"""

import resource
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

from mostnet import MostnetRegressor, _process
from mostnet.__main__ import BINARY


def processor_seconds() -> float:
    """Counts this process, its finished children and, on Linux, the ones that wait to predict."""
    threads = [path for child in _process.idle for path in Path(f"/proc/{child.process.pid}/task").glob("*/schedstat")]
    finished = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + finished.ru_utime + finished.ru_stime + sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def seconds(work: Callable[[], object], repeats: int) -> tuple[float, float]:
    processor, clock = processor_seconds(), time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - clock) / repeats, (processor_seconds() - processor) / repeats


def side_by_side(title: str, rounds: int, repeats: int, **rivals: Callable[[], object]) -> None:
    """Takes turns, so that a busy machine slows all alike, and prints the medians."""
    times = np.median([[seconds(work, repeats) for work in rivals.values()] for _ in range(rounds)], axis=0)
    for name, (clock, processor) in zip(rivals, 1000 * times, strict=True):
        print(f"{title}, {name}: {clock:,.2f} ms, of CPU {processor:,.2f} ms", flush=True)


def main() -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    million = pd.DataFrame(random.normal(size=(1_000_000, 20)), columns=[f"x{place}" for place in range(20)])
    X = million[:100_000]
    y = (np.sin(X.x0) + X.x1 * X.x2 + X.iloc[:, 3:].sum(axis=1) / 4 + random.normal(0, 0.3, len(X))).rename("y")
    ours = MostnetRegressor()
    with tempfile.TemporaryDirectory() as folder:
        X.assign(y=y).to_csv(Path(folder, "rows.csv"), index=False)
        command = [BINARY, "train", "rows.csv", "--target", "y", "--quiet"]
        run = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
        side_by_side("fit 100,000 rows", 1, 1, python=partial(ours.fit, X, y), command=run)
    theirs = CatBoostRegressor(verbose=False, allow_writing_files=False).fit(X, y)
    for kind, rows in ("frame", million), ("array", np.ascontiguousarray(million)), ("float32 array", np.ascontiguousarray(million, np.float32)):
        row = rows[:1]
        side_by_side(f"one row of a {kind}", 3, 100, mostnet=partial(ours.predict, row), catboost=partial(theirs.predict, row))
        side_by_side(f"a million rows of a {kind}", 3, 1, mostnet=partial(ours.predict, rows), catboost=partial(theirs.predict, rows))


if __name__ == "__main__":
    main()
