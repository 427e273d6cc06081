"""These tests run against an installed package, and the command that it put beside Python."""

import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mostnet import MostnetClassifier, MostnetRegressor


@pytest.fixture
def command(tmp_path: Path) -> Callable[..., str]:
    def run(*arguments: str) -> str:
        program = Path(sysconfig.get_path("scripts"), "mostnet")
        return subprocess.run([program, *arguments], cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True).stdout

    return run


@pytest.fixture(scope="session")
def sales() -> pd.DataFrame:
    """A table with a column of each common type, and blanks in most."""
    random, rows = np.random.default_rng(0), 400
    frame = pd.DataFrame(
        {
            "size": random.normal(50, 10, rows),
            "weight": random.uniform(0, 3, rows).astype(np.float32),
            "rooms": pd.array(random.integers(1, 40, rows), dtype="Int64"),
            "town": random.choice(["Ashby", "Brill", "Côte, la"], rows),
            "garden": random.random(rows) < 0.5,
            "built": pd.Timestamp("1990-01-01") + pd.to_timedelta(random.integers(0, 9000, rows), unit="D"),
        }
    )
    frame["price"] = frame["size"] + 8 * frame.weight + frame.rooms.astype(float) / 2 + 15 * (frame.town == "Brill") + 9 * frame.garden
    frame["price"] += (frame.built.dt.year - 2002) / 2 + random.normal(0, 2, rows)
    frame["band"] = pd.qcut(frame.price, 3, labels=["low", "mid", "high"]).astype(str)
    for name in "size", "rooms", "town", "built":
        frame[name] = frame[name].mask(random.random(rows) < 0.04)
    return frame


@pytest.fixture(scope="session")
def X(sales: pd.DataFrame) -> pd.DataFrame:
    return sales.drop(columns=["price", "band"])


@pytest.fixture(scope="session")
def regressor(X: pd.DataFrame, sales: pd.DataFrame) -> MostnetRegressor:
    return MostnetRegressor(effort="quick").fit(X, sales.price)


@pytest.fixture(scope="session")
def classifier(X: pd.DataFrame, sales: pd.DataFrame) -> MostnetClassifier:
    return MostnetClassifier(effort="quick").fit(X, sales.band)
