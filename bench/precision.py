#!/usr/bin/env python3
"""Compares the second-order fit with R's nnet on five noiseless functions, at equal size.

Usage: precision.py [--to-convergence]

Needs Go and Debian's r-cran-nnet. Each side fits the same 2,000 standardised rows from three seeds, and is
scored on 2,000 more; the figures are medians, with the RMSE as a share of the target's deviation.
--to-convergence switches off nnet's abstol, which otherwise stops it once the squared errors sum to 1e-4.
Exits 1 unless our RMSE is at most 0.8 of nnet's in geometric mean, and each fit takes at most half its CPU time.
"""

import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROWS = 2000
SEEDS = (1, 2, 3)
NNET = """
arguments <- as.numeric(commandArgs(TRUE))
rows <- as.matrix(read.table(file("stdin")))
half <- seq_len(nrow(rows) / 2)
x <- rows[, -ncol(rows), drop = FALSE]
y <- rows[, ncol(rows)]
library(nnet)
set.seed(arguments[2])
time <- system.time(net <- nnet(x[half, , drop = FALSE], y[half], size = arguments[1], linout = TRUE, maxit = 3000, abstol = arguments[3], trace = FALSE))
cat(sqrt(mean((predict(net, x[-half, , drop = FALSE]) - y[-half])^2)), time[["user.self"]])
"""


def planck(x: float) -> float:
    return x**3 / math.expm1(x)


def franke(x: float, y: float) -> float:
    x, y = 9 * x, 9 * y
    return (0.75 * math.exp(-((x - 2) ** 2 + (y - 2) ** 2) / 4) + 0.75 * math.exp(-((x + 1) ** 2) / 49 - (y + 1) / 10)
            + 0.5 * math.exp(-((x - 7) ** 2 + (y - 3) ** 2) / 4) - 0.2 * math.exp(-((x - 4) ** 2) - (y - 7) ** 2))


def ishigami(a: float, b: float, c: float) -> float:
    return math.sin(a) * (1 + 0.1 * c**4) + 7 * math.sin(b) ** 2


def circuit(base1: float, base2: float, feedback: float, collector1: float, collector2: float, gain: float) -> float:
    """The midpoint voltage of a push-pull amplifier with no output transformer."""
    load = gain * (collector2 + 9)
    return ((12 * base2 / (base1 + base2) + 0.74) * load + 11.35 * feedback + 0.74 * feedback * load / collector1) / (load + feedback)


def borehole(radius: float, reach: float, upper: float, top: float, lower: float, bottom: float, length: float, conductivity: float) -> float:
    """The flow of water between two aquifers."""
    spread = math.log(reach / radius)
    return 2 * math.pi * upper * (top - bottom) / (spread * (1 + 2 * length * upper / (spread * radius**2 * conductivity) + upper / lower))


class Problem(NamedTuple):
    function: Callable[..., float]
    units: int
    ranges: list[tuple[float, float]]

    def rows(self) -> list[list[float]]:
        draw = random.Random(0)
        points = [[draw.uniform(*ends) for ends in self.ranges] for _ in range(2 * ROWS)]
        columns = [*zip(*points, strict=True), [self.function(*point) for point in points]]
        scales = [(statistics.fmean(column[:ROWS]), statistics.pstdev(column[:ROWS])) for column in columns]
        return [[(x - mean) / deviation for x, (mean, deviation) in zip(row, scales, strict=True)] for row in zip(*columns, strict=True)]


PROBLEMS = [
    Problem(planck, 5, [(0.1, 15)]),
    Problem(franke, 12, [(0, 1)] * 2),
    Problem(ishigami, 14, [(-math.pi, math.pi)] * 3),
    Problem(circuit, 8, [(50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300)]),
    Problem(borehole, 8, [(0.05, 0.15), (100, 50000), (63070, 115600), (990, 1110), (63.1, 116), (700, 820), (1120, 1680), (9855, 12045)]),
]


def medians(commands: list[list[str]], rows: str) -> tuple[float, float]:
    """Each command prints an RMSE and CPU seconds."""
    runs = [subprocess.run(command, input=rows, stdout=subprocess.PIPE, text=True, check=True).stdout.split() for command in commands]
    return statistics.median(float(run[0]) for run in runs), statistics.median(float(run[1]) for run in runs)


def main() -> None:
    if sys.argv[1:] not in ([], ["--to-convergence"]):
        sys.exit(__doc__)
    abstol = "0" if sys.argv[1:] else "1e-4"
    errors, times = [], []
    with tempfile.TemporaryDirectory() as scratch:
        onefit, script = f"{scratch}/onefit", Path(scratch, "nnet.R")
        subprocess.run(["go", "build", "-o", onefit, "./onefit"], cwd=Path(__file__).parent, check=True)
        script.write_text(NNET)
        print("function", "inputs", "units", "RMSE", "nnet's", "ratio", "seconds", "nnet's", "ratio", sep="\t")
        for problem in PROBLEMS:
            rows, units = problem.rows(), str(problem.units)
            error, time = medians([[onefit, "-units", units, "-seed", str(seed)] for seed in SEEDS], json.dumps(rows))
            their_error, their_time = medians([["Rscript", str(script), units, str(seed), abstol] for seed in SEEDS],
                                              "".join(" ".join(map(str, row)) + "\n" for row in rows))
            errors.append(error / their_error)
            times.append(time / their_time)
            figures = (error, their_error, errors[-1], time, their_time, times[-1])
            print(problem.function.__name__, len(problem.ranges), units, *(f"{x:.2g}" for x in figures), sep="\t", flush=True)
    print(f"geometric means: {statistics.geometric_mean(errors):.2g} of nnet's RMSE, {statistics.geometric_mean(times):.2g} of its CPU time")
    sys.exit(statistics.geometric_mean(errors) > 0.8 or max(times) > 0.5)


if __name__ == "__main__":
    main()
