"""Switch off each step of the method and each column rule in turn, and score the result.

A step or rule is whatever the Go source guards with ablation.On("name"). For each one this prints the loss and the
parameters without it over those with it (geometric means), and the cases and faults that hold only with it.
Standard library only.
"""

import argparse
import contextlib
import importlib
import io
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from score import is_test, read_rows, run, tables, write_rows

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Result:
    holds: bool = True
    loss: float = 1
    parameters: float = 1


@dataclass(frozen=True)
class Trial:
    suite: str
    name: str
    folder: Path  # holds its tables, once it has run
    target: str
    play: Callable[[], Result]


def switches() -> dict[str, bool]:
    """Each guarded name, and whether it is a column rule, whose effect shows in inspect's output."""
    return {name: "infer" in path.parts for path in sorted((ROOT / "internal").rglob("*.go"))
            for name in re.findall(r'ablation\.On\("([^"]+)"\)', path.read_text())}


def score_table(binary: str, folder: Path, target: str, by_error: bool) -> Result:
    """Log loss or RMSE; or with by_error, the error that score.py compares."""
    done = subprocess.run([binary, "train", "train.csv", "--target", target, "--holdout", "test.csv", "-o", "model.json", "--json"],
                          cwd=folder, capture_output=True, check=False)
    if done.returncode:
        return Result(holds=False)
    summary = json.loads(done.stdout)
    scores, classify = summary["holdout"][0], summary["task"] == "classification"
    if by_error:
        loss = 0.01 + 1 - scores["value" if classify else "r2"]
    else:
        loss = scores["log_loss" if classify else "value"]
    return Result(loss=loss, parameters=summary["parameters"])


def table_trials(binary: str, suite: str, place: str, scratch: Path, most_rows: int) -> list[Trial]:
    trials = []
    for path in tables([place]):
        name = path.name.split(".csv")[0]
        folder = scratch / suite / name
        folder.mkdir(parents=True)
        header, *rows = read_rows(path)
        train = [row for i, row in enumerate(rows) if not is_test(i)]
        kept = min(most_rows or len(train), len(train))
        write_rows(folder / "train.csv", [header] + [train[i * len(train) // kept] for i in range(kept)])
        write_rows(folder / "test.csv", [header] + [row for i, row in enumerate(rows) if is_test(i)])
        trials.append(Trial(suite, name, folder, header[-1], partial(score_table, binary, folder, header[-1], suite == "papers")))
    return trials


def fault_trials(binary: str, place: str, scratch: Path) -> list[Trial]:
    sys.path.insert(0, place)
    play = importlib.import_module("trial").play

    def holds(case: Callable[[object], None]) -> Result:
        with contextlib.redirect_stdout(io.StringIO()):
            return Result(holds=not play(binary, [case], seeds=[1], keep=scratch))

    cases = [case for script in sorted(Path(place).glob("*.py")) for case in getattr(importlib.import_module(script.stem), "CASES", [])]
    return [Trial("faults", case.__name__, scratch / f"{case.__name__}-1", "y", partial(holds, case)) for case in cases]


def failing_cases(test_binary: Path) -> set[str]:
    done = subprocess.run([test_binary, "-test.run", "^TestCases$"], cwd=ROOT / "cmd/mostnet", capture_output=True, text=True, check=False)
    return set(re.findall(r"--- FAIL: TestCases/(\S+)", done.stdout)) or ({"all cases"} if done.returncode else set())


def inspect(binary: str, trial: Trial) -> list[bytes]:
    return [subprocess.run([binary, "inspect", path, "--target", trial.target, "--json"], capture_output=True, check=False).stdout
            for path in sorted(trial.folder.glob("*.csv")) if path.name != "test.csv"]


def describe(pairs: list[tuple[Result, Result]]) -> list[str]:
    """Tables changed, the mean and worst ratio of losses, and the mean ratio of parameters."""
    pairs = [(on, off) for on, off in pairs if off.holds]
    losses = [off.loss / on.loss for on, off in pairs]
    parameters = statistics.geometric_mean(off.parameters / on.parameters for on, off in pairs)
    return [str(sum(on != off for on, off in pairs)), *(f"{ratio:.3f}" for ratio in (statistics.geometric_mean(losses), max(losses), parameters))]


def ablate(options: argparse.Namespace, scratch: Path) -> None:
    binary, test_binary = str(scratch / "mostnet"), scratch / "cases"
    run("go", "-C", ROOT, "build", "-tags", "ablation", "-o", binary, "./cmd/mostnet")
    run("go", "-C", ROOT, "test", "-tags", "ablation", "-c", "-o", test_binary, "./cmd/mostnet")
    suites = {"papers": options.papers, "practice": options.practice}
    trials = [trial for suite, place in suites.items() for trial in table_trials(binary, suite, place, scratch, options.rows)]
    trials += fault_trials(binary, options.faults, scratch)

    os.environ["MOSTNET_OFF"] = ""
    baseline = {trial: result for trial in trials if (result := trial.play()).holds}
    readings = {trial: inspect(binary, trial) for trial in baseline}
    already_failing = failing_cases(test_binary)
    print("off", *(f"{suite} {figure}" for suite in suites for figure in ("changed", "loss", "worst", "size")), "broken", sep="\t")
    for name, is_rule in switches().items():
        if options.only and name not in options.only:
            continue
        os.environ["MOSTNET_OFF"] = name
        results = {trial: result if is_rule and inspect(binary, trial) == readings[trial] else trial.play()
                   for trial, result in baseline.items()}
        figures = [figure for suite in suites for figure in describe([(baseline[t], results[t]) for t in results if t.suite == suite])]
        broken = sorted(failing_cases(test_binary) - already_failing) + [trial.name for trial in results if not results[trial].holds]
        print(name, *figures, " ".join(broken), sep="\t", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", help="a folder of tables with the target last, scored by error")
    parser.add_argument("practice", help="another, scored by log loss or RMSE")
    parser.add_argument("faults", help="a folder of fault scripts, beside their trial.py")
    parser.add_argument("--rows", type=int, default=0, help="train on at most this many rows of each table")
    parser.add_argument("--only", nargs="+", choices=switches(), metavar="NAME", help="switch off only these")
    with tempfile.TemporaryDirectory() as temporary:
        ablate(parser.parse_args(), Path(temporary))
