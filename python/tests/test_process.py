"""The child processes serve threads and forks, and never outstay their use."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from jupyter_client.manager import run_kernel

from mostnet import MostnetRegressor, _process

LONG_FIT = """
import numpy as np
from mostnet import MostnetRegressor
X = np.random.default_rng(0).normal(size=(30_000, 20))
y = np.sin(X).sum(axis=1)
"""


def test_threads_and_forks_each_get_their_own_answers(regressor: MostnetRegressor, X: pd.DataFrame) -> None:
    parts = [X.dropna()[start : start + 20] for start in range(0, 300, 10)]
    expected = [regressor.predict(part) for part in parts]
    with multiprocessing.get_context("fork").Pool(2) as forks, ThreadPoolExecutor(6) as threads:
        forked = forks.map_async(regressor.predict, parts)
        np.testing.assert_array_equal(list(threads.map(regressor.predict, parts)), expected)
        np.testing.assert_array_equal(forked.get(), expected)
    assert len(_process.idle) <= _process.MOST_IDLE


def test_more_models_than_a_child_keeps(monkeypatch: pytest.MonkeyPatch, X: pd.DataFrame, sales: pd.DataFrame) -> None:
    _process.close_idle()
    monkeypatch.setattr(_process, "MOST_MODELS", 2)
    models = [MostnetRegressor(hidden=()).fit(X, sales.price + 1000 * shift) for shift in range(3)]
    for shift in 0, 1, 2, 0, 0, 2, 1:
        assert models[shift].predict(X).mean() // 1000 == shift


def test_a_child_that_died_is_replaced(regressor: MostnetRegressor, X: pd.DataFrame) -> None:
    expected = regressor.predict(X)
    for child in _process.idle:
        child.process.kill()
        child.process.wait()
    np.testing.assert_array_equal(regressor.predict(X), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the child through /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_ended_fit_leaves_nothing(ending: signal.Signals, tmp_path: Path) -> None:
    script = LONG_FIT + "try: MostnetRegressor(hidden=[500, 500], committee=100, verbose=True).fit(X, y)\n"
    script += "except KeyboardInterrupt: print('caught', flush=True); input()"
    pipe = subprocess.PIPE
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as python:
        assert python.stdout and python.stderr and "fits" in python.stderr.readline()
        children = Path(f"/proc/{python.pid}/task/{python.pid}/children")
        assert children.read_text()
        python.send_signal(ending)
        if ending == signal.SIGINT:
            assert python.stdout.readline() == "caught\n" and not children.read_text()
        python.communicate("\n", timeout=60)  # the child shares standard error, so this also waits for it
    assert not list(tmp_path.iterdir())


def test_a_notebook_shows_progress_and_the_report() -> None:
    outputs = []
    kernel: Any
    with run_kernel() as kernel:
        cell = LONG_FIT + "MostnetRegressor(effort='thorough', time_limit=3).fit(X[:3000], y[:3000])"
        kernel.execute_interactive(cell, output_hook=lambda message: outputs.append(message["content"]), timeout=60)
    assert any(output.get("name") == "stdout" and "fits" in output["text"] for output in outputs)
    assert any("Predicting “y”" in output.get("data", {}).get("text/html", "") for output in outputs)
