"""A table means the same in Python as in a file."""

import json
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mostnet
from mostnet import DataError, MostnetClassifier, MostnetRegressor, MostnetWarning


def table_hash(rows: Any, y: Any) -> str:
    return str(MostnetRegressor(hidden=(), effort="quick").fit(rows, y).summary()["table_hash"])


def test_the_command_makes_the_same_file(regressor: MostnetRegressor, sales: pd.DataFrame, command: Callable[..., str], tmp_path: Path) -> None:
    sales.drop(columns="band").to_parquet(tmp_path / "sales.parquet")
    command("train", "sales.parquet", "--target", "price", "--task", "regression", "--effort", "quick")
    regressor.save(tmp_path / "python.json")
    assert (tmp_path / "python.json").read_bytes() == (tmp_path / "model.json").read_bytes()


def test_the_command_gives_the_same_answers(classifier: MostnetClassifier, sales: pd.DataFrame, command: Callable[..., str], tmp_path: Path) -> None:
    sales.drop(columns="price").to_csv(tmp_path / "sales.csv", index=False)
    command("train", "sales.csv", "--target", "band", "--effort", "quick")
    records = [json.loads(line) for line in command("predict", "model.json", "sales.csv", "--probabilities", "--format", "jsonl").splitlines()]
    loaded = mostnet.load(tmp_path / "model.json")
    assert isinstance(loaded, MostnetClassifier)
    for model in classifier, loaded:
        assert list(model.predict(sales)) == [record["band"] for record in records]
        expected = [[record[f"probability_{label}"] for label in model.classes_] for record in records]
        np.testing.assert_allclose(model.predict_proba(sales), expected, rtol=1e-6)


def test_every_holder_gives_the_same_cells(regressor: MostnetRegressor, X: pd.DataFrame, sales: pd.DataFrame) -> None:
    forms = {
        "polars": pl.from_pandas(X),
        "polars dates": pl.from_pandas(X).with_columns(pl.col("built").dt.date(), pl.col("town").cast(pl.Categorical)),
        "arrow": pl.from_pandas(X).to_pandas(use_pyarrow_extension_array=True),
        "nullable": X.convert_dtypes(),
        "objects": X.astype({name: object for name in X if name != "weight"}),
        "universal time": X.assign(built=X.built.dt.tz_localize("UTC")),
        "shuffled index": X.set_axis(range(len(X), 0, -1)),
        "decimals": X.assign(size=[None if np.isnan(size) else Decimal(str(size)) for size in X["size"]]),
        "dates": X.assign(built=[None if pd.isna(day) else date(day.year, day.month, day.day) for day in X.built]),
    }
    expected = table_hash(X, sales.price)
    assert [name for name, form in forms.items() if table_hash(form, sales.price) != expected] == []
    for name, form in forms.items():  # one row takes another way
        rows = [form[row : row + 1] for row in range(25)]
        np.testing.assert_allclose([regressor.predict(row)[0] for row in rows], regressor.predict(X[:25]), rtol=1e-6, err_msg=name)


def test_time_zones_are_kept(regressor: MostnetRegressor, X: pd.DataFrame, sales: pd.DataFrame) -> None:
    zoned = X.assign(built=X.built.dt.tz_localize("UTC").dt.tz_convert("Europe/London"))
    assert table_hash(zoned, sales.price) == table_hash(pl.from_pandas(zoned), sales.price) == table_hash(X, sales.price)
    assert regressor.feature_importances_[X.columns.get_loc("built")] > 0
    summer = zoned[zoned.built.dt.month == 7]
    for rows in zoned, pl.from_pandas(zoned), summer[:1]:
        with pytest.raises(DataError, match="has a time zone"):
            regressor.predict(rows)


def test_masks_and_lists_keep_blanks_and_numbers(X: pd.DataFrame, sales: pd.DataFrame) -> None:
    numbers = X[["size", "rooms"]].to_numpy(float, na_value=np.nan)
    masked = np.ma.masked_array(np.nan_to_num(numbers), np.isnan(numbers))
    assert table_hash(masked, sales.price) == table_hash(numbers, sales.price) == table_hash(numbers.tolist(), sales.price)


def test_categories_and_long_identifiers_stay_labels() -> None:
    codes = np.random.default_rng(2).integers(12, size=400)
    y = np.sin(7 * codes) + np.random.default_rng(3).normal(0, 0.3, len(codes))
    model = MostnetRegressor(hidden=()).fit(pd.DataFrame({"shop": pd.Categorical(codes)}), y)
    assert model.summary()["columns"][0]["role"] == "categorical"
    assert model.score(pd.DataFrame({"shop": codes}), y) > 0.7
    long = pd.DataFrame({"shop": pd.array([None, *(2**60 + codes[1:])], dtype="Int64")})
    assert MostnetRegressor(hidden=(), categorical="shop").fit(long, y).score(pl.from_pandas(long), y) > 0.7


def test_columns_are_matched_by_name(regressor: MostnetRegressor, X: pd.DataFrame) -> None:
    expected = regressor.predict(X)
    np.testing.assert_array_equal(regressor.predict(X[X.columns[::-1]].assign(extra=[[1]] * len(X))), expected)
    assert regressor.predict(X[:0]).shape == (0,)
    with pytest.raises(DataError, match='no column "size".*"sise"'):
        regressor.predict(X.rename(columns={"size": "sise"}))
    with pytest.raises(TypeError, match="cannot be a Table"):
        regressor.predict(pl.from_pandas(X).to_arrow())
    with pytest.warns(MostnetWarning, match="no column names"):
        np.testing.assert_allclose(regressor.predict(X.to_numpy()), expected, rtol=1e-5)


def test_dates_that_could_be_read_two_ways(sales: pd.DataFrame) -> None:
    random = np.random.default_rng(4)
    rows = pd.DataFrame({"size": sales["size"], "sold": [f"{day:02}/{month:02}/2024" for day, month in random.integers(1, 13, (len(sales), 2))]})
    with pytest.raises(DataError, match="`date_order`"):
        MostnetRegressor(hidden=()).fit(rows, sales.price)
    model = MostnetRegressor(hidden=(), options={"date_order": "month-first"}).fit(rows, sales.price)
    assert any("month first" in note for note in model.notes_)


def test_a_long_table_is_answered_as_its_rows_are(regressor: MostnetRegressor, X: pd.DataFrame) -> None:
    np.testing.assert_allclose(regressor.predict(pd.concat([X] * 200)), np.tile(regressor.predict(X), 200), rtol=1e-5)
