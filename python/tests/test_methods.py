"""What the estimators offer beyond scikit-learn's conventions."""

import json
import re
import runpy
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError

import mostnet
from mostnet import DataError, ModelError, MostnetClassifier, MostnetRegressor, MostnetWarning, ParameterError


def test_intervals_cover(regressor: MostnetRegressor, X: pd.DataFrame, sales: pd.DataFrame) -> None:
    low, high = regressor.predict_interval(X, 0.8).T
    assert 0.7 < np.mean((low <= sales.price) & (sales.price <= high)) < 0.92


def test_reasons_and_notes(regressor: MostnetRegressor, X: pd.DataFrame) -> None:
    odd = X.dropna()[:2].assign(size=[20.0, 50.0], town=["Ashby", "Moon"]).set_axis(["a", "b"])
    with pytest.warns(MostnetWarning, match="Moon.*in row 2") as caught:
        reasons = regressor.explain(odd, reasons=2)
    assert caught[0].filename == __file__
    assert list(reasons.columns) == ["reason_1", "effect_1", "reason_2", "effect_2", "notes"]
    assert reasons.reason_1["a"] == "size" and reasons.effect_1["a"] < 0 and reasons.notes["b"] == "town: unseen"
    assert regressor.explain(pl.from_pandas(odd), reasons=2).to_dicts() == reasons.to_dict("records")


def test_holdout_and_evaluate_agree(X: pd.DataFrame, sales: pd.DataFrame) -> None:
    model = MostnetClassifier(hidden=(), time_limit=timedelta(minutes=5)).fit(X[:300], sales.band[:300], holdout=(X[300:], sales.band[300:]))
    accuracy = pytest.approx(model.score(X[300:], sales.band[300:]))
    assert model.summary()["holdout"][0]["value"] == accuracy
    assert model.evaluate(X[300:], sales.band[300:])["scores"][0]["value"] == accuracy


def test_subgroups_and_drift(regressor: MostnetRegressor, X: pd.DataFrame, sales: pd.DataFrame) -> None:
    assert "mid" in json.dumps(regressor.evaluate(sales, sales.price, by="band"))
    moved = regressor.drift(X.assign(size=X["size"] + 15))
    assert [column["name"] for column in moved["columns"] if column["drifted"]] == ["size"]


def test_saving_loading_and_retraining(X: pd.DataFrame, sales: pd.DataFrame, tmp_path: Path) -> None:
    rows, y, path = X[["size", "weight"]].to_numpy(), np.where(sales.price > 85, 10, 9), tmp_path / "model.json"
    model = MostnetClassifier(hidden=(), ignore=1).fit(rows, y, sample_weight=np.arange(len(y)) % 2 + 1, groups=np.arange(len(y)) % 50)
    model.save(path)
    loaded = mostnet.load(path)
    np.testing.assert_array_equal(loaded.predict(rows), model.predict(rows), strict=True)
    assert loaded.n_features_in_ == 2 and not hasattr(loaded, "feature_names_in_")
    again = MostnetClassifier(hidden=(), like=path).fit(rows, y, sample_weight=np.ones(len(y)), groups=np.arange(len(y)) % 50)
    assert again.summary()["columns"][1]["role"] == "ignored"
    with pytest.raises(OSError, match="nowhere"):
        model.save(tmp_path / "nowhere/model.json")
    path.write_text("{}")
    with pytest.raises(ModelError, match="model.json"):
        mostnet.load(path)


def test_an_export_answers_alike(regressor: MostnetRegressor, X: pd.DataFrame, tmp_path: Path) -> None:
    regressor.export(tmp_path / "exported.py")
    row = X.dropna()[:1]
    record = runpy.run_path(str(tmp_path / "exported.py"))["predict"](json.loads(row.astype({"built": str}).to_json(orient="records"))[0])
    assert record["price"] == pytest.approx(regressor.predict(row)[0], rel=1e-4)
    with pytest.raises(ParameterError, match="format"):
        regressor.export(tmp_path / "exported.txt")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"effort": "hard"}, "`effort` is quick"),
        ({"max_parameters": 0}, "`max_parameters` must be a whole number above 0"),
        ({"tolerance": float("nan")}, "`tolerance` cannot be nan"),
        ({"threshold": 2}, "`threshold` must be between"),
        ({"time_limit": "10m"}, "`time_limit` must be a number of seconds"),
        ({"random_state": -1}, "`random_state`"),
        ({"n_jobs": 0}, "`n_jobs`"),
        ({"ignore": [9]}, "`ignore` names column 9"),
        ({"options": {"presett": "2009"}}, "did you mean `preset`"),
        ({"options": {"task": "regression"}}, "cannot set 'task'"),
    ],
)
def test_errors_name_parameters(parameters: dict[str, Any], message: str, X: pd.DataFrame, sales: pd.DataFrame) -> None:
    with pytest.raises(ParameterError, match=message):
        MostnetClassifier(**parameters).fit(X, sales.band)


def test_a_leak_is_a_warning_that_names_a_parameter(X: pd.DataFrame, sales: pd.DataFrame) -> None:
    with pytest.warns(MostnetWarning, match='"price".*`keep`'):
        model = MostnetRegressor(hidden=()).fit(X.assign(price=sales.price), sales.price)
    assert model.feature_importances_[-1] == 0
    assert not re.search(r"--[a-z]|Columns\.", json.dumps(model.summary()))


def test_a_bad_cell_is_located(regressor: MostnetRegressor, X: pd.DataFrame) -> None:
    with pytest.raises(DataError, match='row 2, column "size": "big" is not a number'):
        regressor.predict(X[:2].assign(size=[1.5, "big"]))
    with pytest.raises(NotFittedError):
        MostnetRegressor().summary()


def test_every_flag_of_train_can_be_set(command: Callable[..., str], X: pd.DataFrame, sales: pd.DataFrame) -> None:
    flags = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", command("train", "--help"), re.MULTILINE)
    elsewhere = {"target", "task", "seed", "jobs", "weight", "group", "split", "holdout", "output", "report", "out-of-fold", "json", "quiet", "help"}
    parameters = {*MostnetClassifier().get_params(), *MostnetRegressor().get_params()}
    rest = {flag.replace("-", "_") for flag in set(flags) - elsewhere if not flag.startswith("cluster")} - parameters
    assert "preset" in rest
    for name in rest:
        with pytest.raises(ParameterError, match=f"`{name}` must be"):
            MostnetRegressor(options={name: [[]]}).fit(X[:9], sales.price[:9])
