"""Print the tables of docs/papers.md: mostnet's figures beside the MOST papers'.

docs/datasets.md says what DATA holds, and where to get it.
Each command's JSON is kept in the results folder and is not made again,
so a stopped run carries on.
"""

import argparse
import csv
import gzip
import json
import random
import resource
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import NotRequired, TypedDict

# Two cores for two hours. A dataset of a few thousand rows takes minutes with 2,551 architectures.
TWO_LAYER_CPU_SECONDS = 2 * 2 * 3600
MEAN_LAYER_UNITS = 25


class Strategy(TypedDict):
    name: str
    hidden: list[int]
    units: float
    order: float
    rank: float
    visited: float
    optimal: int
    error: float


class Method(TypedDict):
    name: str
    error: float
    deviation: float
    units: float
    cpu_seconds: float


class Setting(TypedDict):
    correction: str
    optimal: list[int]


class Dataset(TypedDict):
    name: str
    task: str
    optimal: list[int]
    sweep: list[Setting]
    strategies: list[Strategy]
    methods: list[Method]
    groups: list[list[str]]


class Average(TypedDict):
    resampling: str
    test: str
    confidence: float
    correction: str
    optimal_units: float
    strategies: list[Strategy]


class Estimate(TypedDict):
    value: float


class Output(TypedDict):
    """The fields used here from train, study and compare, and the time taken."""

    hidden: list[int]
    visited: list[object]
    estimate: list[Estimate]
    datasets: list[Dataset]
    average: Average
    sweep: list[Average]
    complete: NotRequired[bool]
    cpu: float
    wall: float


@dataclass
class Bench:
    mostnet: str
    data: Path
    results: Path

    def printed(self, name: str) -> list[dict[str, str]]:
        with (self.data / name).open() as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def path(self, name: str) -> Path:
        return self.data / f"{name}.csv.gz"

    def lines(self, name: str) -> list[bytes]:
        return gzip.decompress(self.path(name).read_bytes()).splitlines(keepends=True)

    def names(self) -> list[str]:
        files = sorted(path.name.removesuffix(".csv.gz") for path in self.data.glob("*.csv.gz"))
        return [name for name in files if not name.endswith(".test")]

    def run(self, key: str, *arguments: str | Path) -> Output:
        kept = self.results / f"{key}.json"
        if not kept.exists():
            started, cpu = time.monotonic(), children_cpu()
            command = [self.mostnet, *arguments, "--target", "target", "--json"]
            made: Output = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            if not made.get("complete", True):
                raise SystemExit(f"{key} was cut short")
            made["cpu"], made["wall"] = children_cpu() - cpu, time.monotonic() - started
            kept.write_text(json.dumps(made))
        output: Output = json.loads(kept.read_text())
        return output

    def study(self, resampling: str) -> Output:
        tables = map(self.path, self.names())
        return self.run(f"study-{resampling}", "study", *tables, "--resampling", resampling, "--sweep")


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for row in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def print_time(what: str, outputs: Sequence[Output]) -> None:
    cpu, wall = sum(o["cpu"] for o in outputs), sum(o["wall"] for o in outputs)
    print(f"{what}: {cpu:.0f} CPU seconds, {wall:.0f} seconds in all.")


def tally(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """Count the pairs in which ours is lower, higher and equal."""
    gaps = [round(a - b, 2) for a, b in zip(ours, theirs, strict=True)]
    return f"{sum(g < 0 for g in gaps)}-{sum(g > 0 for g in gaps)}-{sum(g == 0 for g in gaps)}"


def table3(bench: Bench) -> None:
    """Tables 3 and 4 of the 2009 paper."""
    printed = {row["dataset"]: row for row in bench.printed("table3.tsv")}
    names = [name for name in printed if bench.path(name).exists()]
    scratch = bench.results / "model"
    searches = {
        column: [
            bench.run(
                f"{strategy}-{name}",
                *("train", bench.path(name), "--preset", "2009", "--strategy", strategy, "--quiet", "-o", scratch),
            )
            for name in names
        ]
        for column, strategy in [("multifwd", "multifwd"), ("fwd1", "1-fwd")]
    }
    rivals = bench.run("rivals", "compare", *map(bench.path, names), "--preset", "2009", "--methods", "dnc,cascade")
    errors = {column: [100 * (1 - o["estimate"][0]["value"]) for o in outputs] for column, outputs in searches.items()}
    units = {column: [float(sum(o["hidden"])) for o in outputs] for column, outputs in searches.items()}
    for place, column in enumerate(["dnc", "cc"]):
        errors[column] = [100 * d["methods"][place]["error"] for d in rivals["datasets"]]
        units[column] = [d["methods"][place]["units"] for d in rivals["datasets"]]

    rows, missed = [], []
    for i, name in enumerate(names):
        paper = printed[name]
        within = errors["multifwd"][i] <= float(paper["multifwd_err"]) + float(paper["multifwd_std"])
        missed += [] if within else [name]
        row = [name if within else f"{name} †"]
        for column in errors:
            spread = f" ± {paper['multifwd_std']}" if column == "multifwd" else ""
            row += [
                f"{errors[column][i]:.2f} ({units[column][i]:.3g})",
                f"{paper[column + '_err']}{spread} ({float(paper[column + '_units']):.3g})",
            ]
        rows.append([*row, f"{len(searches['multifwd'][i]['visited'])} / {paper['multifwd_states']}"])
    titles = {"multifwd": "MultiFwd", "fwd1": "1-Fwd", "dnc": "DNC", "cc": "CC"}
    print_table(["Dataset", *(text for title in titles.values() for text in (title, "paper")), "States"], rows)
    print(f"Within one printed deviation: {len(names) - len(missed)} of {len(names)}. Not: {', '.join(missed)}.")
    print(f"No hidden layer: {units['multifwd'].count(0)}.")

    def theirs(column: str, figure: str) -> list[float]:
        return [float(printed[name][f"{column}_{figure}"]) for name in names]

    print_table(
        ["Lower-higher-equal", "Error", "paper", "Units", "paper"],
        [
            [
                f"{titles[a]} against {titles[b]}",
                *(tally(errors[a], errors[b]), tally(theirs(a, "err"), theirs(b, "err"))),
                *(tally(units[a], units[b]), tally(theirs(a, "units"), theirs(b, "units"))),
            ]
            for a, b in [("multifwd", "dnc"), ("multifwd", "cc"), ("fwd1", "dnc"), ("fwd1", "cc"), ("multifwd", "fwd1")]
        ],
    )
    for column, outputs in searches.items():
        print_time(titles[column], outputs)
    print_time("DNC and CC", [rivals])
    for place, title in enumerate(["DNC", "CC"]):
        print(f"{title}'s fits: {sum(d['methods'][place]['cpu_seconds'] for d in rivals['datasets']):.0f} CPU seconds.")


def orders(bench: Bench, resampling: str, tests: Sequence[str]) -> None:
    """Order and rank against the exhaustive search, and the sweep."""
    study = bench.study(resampling)
    print_table(
        ["Strategy", "Units", "Order", "Rank", "States visited", "Optima found"],
        [
            [s["name"], *(f"{mean:.1f}" for mean in (s["units"], s["order"], s["rank"], s["visited"])), s["optimal"]]
            for s in study["average"]["strategies"]
        ],
    )
    for task in ["classification", "regression"]:
        optima = [sum(d["optimal"]) for d in study["datasets"] if d["task"] == task]
        print(
            f"Optima of {len(optima)} {task} tables: {optima.count(0)} have no hidden layer and "
            f"{sum(units <= 5 for units in optima)} at most 5 units; mean {mean(optima):.1f}, median {median(optima)}."
        )
    sweep = {(a["test"], a["correction"], a["confidence"]): a for a in study["sweep"]}
    confidences = [0.95, 0.99, 0.995, 0.999]
    print_table(
        ["Test", "Correction", "Optimal units at 0.95, 0.99, 0.995, 0.999"]
        + [s["name"] for s in study["average"]["strategies"]],
        [
            [
                *(test, correction),
                ", ".join(f"{sweep[key]['optimal_units']:.1f}" for c in confidences if (key := (test, correction, c)) in sweep),
                *(f"{s['order']:.1f} / {s['rank']:.1f}" for s in average["strategies"]),
            ]
            for (test, correction, confidence), average in sweep.items()
            if confidence == confidences[0] and test in tests
        ],
    )
    print_time(f"The {resampling} study", [study])


def two_layers(bench: Bench) -> None:
    """The optimum of 2,551 architectures, cheapest dataset first, until TWO_LAYER_CPU_SECONDS are spent."""

    def cost(name: str) -> int:
        """Rows times the weights of a first-layer unit in the average network."""
        header, *lines = bench.lines(name)
        return len(lines) * (header.count(b",") + MEAN_LAYER_UNITS)

    flags = ["--max-layers", "2", "--resampling", "5x2", "--test", "5x2-t", "--confidence", "0.95", "--sweep"]
    outputs: list[Output] = []
    for name in sorted(bench.names(), key=cost):
        if sum(output["cpu"] for output in outputs) >= TWO_LAYER_CPU_SECONDS:
            break
        outputs.append(bench.run(f"two-layers-{name}", "study", bench.path(name), *flags))
    studied = [output["datasets"][0] for output in outputs]
    rows = []
    for correction in ["none", "bonferroni", "holm"]:
        optima = {d["name"]: s["optimal"] for d in studied for s in d["sweep"] if s["correction"] == correction}
        depths = [len(hidden) for hidden in optima.values()]
        deep = ", ".join(f"{name} ({hidden[0]}-{hidden[1]})" for name, hidden in optima.items() if len(hidden) == 2)
        rows.append([correction, *(depths.count(depth) for depth in range(3)), deep])
    print_table(["Correction", "No hidden layer", "One", "Two", "Two layers on"], rows)
    print_time(f"2,551 architectures on {len(studied)} datasets", outputs)


def split(bench: Bench, name: str, train_rows: int, test_rows: int) -> tuple[Path, Path]:
    """Give a dataset's standard training and test files, or draw parts of the paper's sizes."""
    if bench.path(f"{name}.test").exists():
        return bench.path(name), bench.path(f"{name}.test")
    header, *lines = bench.lines(name)
    random.Random(0).shuffle(lines)
    train, test = bench.results / f"{name}.csv", bench.results / f"{name}.test.csv"
    train.write_bytes(b"".join([header, *lines[:train_rows]]))
    test.write_bytes(b"".join([header, *lines[train_rows : train_rows + test_rows]]))
    return train, test


def table2003(bench: Bench) -> None:
    """Tables II and III of the 2003 paper."""
    rows, outputs = [], []
    for paper in bench.printed("table2003.tsv"):
        name = paper["dataset"]
        if not bench.path(name).exists():
            continue
        train, test = split(bench, name, int(paper["train_rows"]), int(paper["test_rows"]))
        methods = f"fixed:{paper['mlp_units']},cascade,dnc,2003"
        outputs.append(bench.run(f"2003-{name}", "compare", train, "--holdout", test, "--preset", "2003", "--methods", methods))
        dataset, row = outputs[-1]["datasets"][0], [name]
        for method, column in zip(dataset["methods"], ["mlp", "cc", "dnc", "most"], strict=True):
            second = paper["most_units2"] if column == "most" else "0"
            layers = paper[f"{column}_units"] + ("" if second == "0" else f"-{second}")
            row += [f"{method['error']:.3f} ({method['units']:.3g})", f"{paper[column + '_err']} ({layers})"]
        titles = dict(zip(methods.split(","), ["MLP", "CC", "DNC", "MOST"], strict=True))
        rows.append([*row, " ".join("{" + ", ".join(titles[m] for m in group) + "}" for group in dataset["groups"])])
    print_table(["Dataset", "MLP", "paper", "CC", "paper", "DNC", "paper", "MOST", "paper", "Groups"], rows)
    print_time("The 2003 table", outputs)


PARTS: dict[str, Callable[[Bench], None]] = {
    "table3": table3,
    "10-fold": lambda bench: orders(bench, "10-fold", ["t", "rank-sum", "sign", "none"]),
    "5x2": lambda bench: orders(bench, "5x2", ["5x2-t"]),
    "2003": table2003,
    "two-layers": two_layers,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--part", action="append", choices=PARTS, help="make only this part; may be repeated")
    parser.add_argument("--mostnet", default="mostnet", help="the program to run")
    parser.add_argument("--results", type=Path, default=Path("papers-results"), help="where results are kept")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    for part in options.part or PARTS:
        PARTS[part](Bench(options.mostnet, options.data, options.results))


if __name__ == "__main__":
    main()
