"""Compare 90% prediction intervals with conformalised LightGBM quantile regression, on score.py's split.

Usage: intervals.py BINARY TABLE... [-- TRAIN_FLAGS]

The target is each table's last column. The peer fits the 5% and 95% quantiles with LightGBM's defaults on
four fifths of the training rows, and is calibrated on the rest (Romano, Patterson and Candès, 2019).
Exits 1 if a fifth of the test rows, by predicted value, is not covered 85% to 95% of the time, give or take two
binomial standard errors, or if the mean width is more than the peer's.
"""

import csv
import json
import math
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from score import is_test, read_rows, run, tables, write_rows

Floats = NDArray[np.float64]
COVERAGE = 0.9


def ours(binary: str, path: Path, flags: Sequence[str]) -> tuple[Floats, Floats, Floats, int]:
    """The test rows' answers and bounds, and the model's parameters."""
    header, *rows = read_rows(path)
    target = header[-1]
    with tempfile.TemporaryDirectory() as folder:
        train, inputs, model = (Path(folder, name) for name in ("train.csv", "inputs.csv", "model.json"))
        write_rows(train, [header] + [row for i, row in enumerate(rows) if not is_test(i)])
        write_rows(inputs, [header[:-1]] + [row[:-1] for i, row in enumerate(rows) if is_test(i)])
        summary = json.loads(run(binary, "train", train, "--target", target, "-o", model, "--json", *flags))
        records = list(csv.DictReader(run(binary, "predict", model, inputs, "--interval", str(COVERAGE)).splitlines()))
    answers, low, high = (np.array([float(record[target + end]) for record in records]) for end in ("", "_low", "_high"))
    return answers, low, high, summary["parameters"]


def peer(train: pd.DataFrame, test: pd.DataFrame) -> tuple[Floats, Floats]:
    shuffled = train.sample(frac=1, random_state=0)
    calibration, fitting = shuffled.iloc[: len(train) // 5], shuffled.iloc[len(train) // 5 :]
    ends = []
    for quantile in ((1 - COVERAGE) / 2, (1 + COVERAGE) / 2):
        model = lightgbm.LGBMRegressor(objective="quantile", alpha=quantile, verbose=-1, n_jobs=1)
        model.fit(fitting.iloc[:, :-1], fitting.iloc[:, -1])
        ends.append([np.asarray(model.predict(part.iloc[:, :-1]), dtype=float) for part in (calibration, test)])
    (calibration_low, low), (calibration_high, high) = ends
    truth = calibration.iloc[:, -1].to_numpy(dtype=float)
    scores = np.sort(np.maximum(calibration_low - truth, truth - calibration_high))
    margin = scores[math.ceil(COVERAGE * (len(scores) + 1)) - 1]
    return low - margin, high + margin


def compare(binary: str, path: Path, flags: Sequence[str]) -> bool:
    """Print a table's row, and say whether it meets both targets."""
    frame = pd.read_csv(path)
    frame = frame.astype({name: "category" for name in frame.select_dtypes(exclude="number")})
    tested = np.array([is_test(i) for i in range(len(frame))])
    truth = frame[tested].iloc[:, -1].to_numpy(dtype=float)
    answers, low, high, parameters = ours(binary, path, flags)
    peer_low, peer_high = peer(frame[~tested], frame[tested])
    fifths = np.array_split(np.argsort(answers, kind="stable"), 5)
    held, peer_held = (low <= truth) & (truth <= high), (peer_low <= truth) & (truth <= peer_high)
    slack = 0.05 + 2 * math.sqrt(COVERAGE * (1 - COVERAGE) / len(fifths[-1]))
    width, peer_width = float(np.mean(high - low)), float(np.mean(peer_high - peer_low))
    meets = width <= peer_width and all(abs(held[fifth].mean() - COVERAGE) <= slack for fifth in fifths)
    coverages = (f"{h.mean():.3f}\t" + " ".join(f"{h[fifth].mean():.2f}" for fifth in fifths) for h in (held, peer_held))
    print(path.name.split(".csv")[0], *coverages, f"{width:.5g}", f"{width / peer_width:.3f}", parameters, meets, sep="\t", flush=True)
    return meets


def main(arguments: list[str]) -> None:
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    if cut < 2:
        sys.exit(__doc__)
    print("dataset\tcoverage\tby fifths\tpeer's coverage\tby fifths\twidth\tover the peer's\tparameters\tmeets")
    results = [compare(arguments[0], path, arguments[cut + 1 :]) for path in tables(arguments[1:cut])]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main(sys.argv[1:])
