"""The estimators keep scikit-learn's conventions."""

import pickle
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from mostnet import MostnetClassifier, MostnetRegressor, MostnetWarning

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": "repeating a row changes the folds and the batches, which a weight does not",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [MostnetClassifier, MostnetRegressor])
def test_check_estimator(kind: Any) -> None:
    results = check_estimator(kind(), expected_failed_checks=EXPECTED_FAILURES)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_grid_search_over_a_pipeline_in_two_processes(X: pd.DataFrame, sales: pd.DataFrame) -> None:
    numbers = X[["size", "weight"]].to_numpy()
    pipeline = make_pipeline(StandardScaler(), MostnetRegressor(hidden=()))
    search = GridSearchCV(pipeline, {"mostnetregressor__ignore": [[0], None]}, cv=2, n_jobs=2, error_score="raise").fit(numbers, sales.price)
    assert search.best_params_ == {"mostnetregressor__ignore": None}
    assert search.predict(numbers).shape == (len(X),)


def test_cross_validating_a_raw_frame(X: pd.DataFrame, sales: pd.DataFrame) -> None:
    assert cross_val_score(MostnetClassifier(hidden=[2]), X, sales.band, cv=2, n_jobs=2, error_score="raise").min() > 0.7


def test_a_pickle_answers_alike_and_a_clone_is_unfitted(classifier: MostnetClassifier, X: pd.DataFrame) -> None:
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(classifier)).predict_proba(X), classifier.predict_proba(X))
    assert not hasattr(clone(classifier), "classes_")


def test_fitted_attributes(regressor: MostnetRegressor, X: pd.DataFrame) -> None:
    assert list(regressor.feature_names_in_) == list(X.columns)
    assert regressor.feature_importances_.sum() == pytest.approx(1, abs=0.01)
    assert X.columns[regressor.feature_importances_.argmax()] == "size"


@pytest.mark.parametrize(
    "labels",
    [
        np.array([10, 2, -1]),
        np.array([3, 1, 2], dtype=np.uint8),
        np.array([2**62 + 1, 2**62 + 2, 5]),
        np.array([1.0, 0.0, 12.0]),
        np.array([True, False]),
        np.array(["10", "9", "007"]),
        np.array(["NA", "EU", "=1+1"], dtype=object),
        np.array(["a", "A", " b "], dtype=object),
        np.array(["None", "Mild", "Severe"], dtype=object),
    ],
    ids=str,
)
def test_labels_keep_their_type_and_order(labels: Any) -> None:
    random = np.random.default_rng(1)
    truth = random.integers(len(labels), size=300)
    rows = 3 * np.eye(len(labels))[truth] + random.normal(size=(len(truth), len(labels)))
    y = labels[truth]
    model = MostnetClassifier(hidden=()).fit(rows, y)
    answers, probabilities = model.predict(rows), model.predict_proba(rows)
    np.testing.assert_array_equal(model.classes_, np.sort(labels), strict=True)
    assert answers.dtype == y.dtype and np.mean(answers == y) > 0.9
    np.testing.assert_array_equal(model.classes_[probabilities.argmax(axis=1)], answers)
    assert log_loss(y, probabilities) < 0.3


def test_a_label_without_weight_keeps_its_column(X: pd.DataFrame, sales: pd.DataFrame) -> None:
    with pytest.warns(MostnetWarning, match="never answers 'low'"):
        model = MostnetClassifier(hidden=()).fit(X, sales.band, sample_weight=sales.band != "low")
    assert list(model.classes_) == ["high", "low", "mid"]
    assert not model.predict_proba(X)[:, 1].any()


def test_groups_are_held_out_together(X: pd.DataFrame, sales: pd.DataFrame) -> None:
    streets = np.arange(len(X)) % 40
    apart = MostnetRegressor(hidden=()).fit(X, sales.price, groups=streets)
    within = MostnetRegressor(hidden=()).fit(X.assign(street=streets), sales.price, groups="street")
    assert apart.summary()["validation"]["scheme"] == "grouped"
    np.testing.assert_array_equal(apart.predict(X), within.predict(X))


def test_the_positive_class_and_its_threshold(X: pd.DataFrame, sales: pd.DataFrame) -> None:
    model = MostnetClassifier(hidden=(), positive=False, threshold=0.9).fit(X, sales.band == "high")
    np.testing.assert_array_equal(~model.predict(X), model.predict_proba(X)[:, 0] >= 0.9)


def test_several_targets(X: pd.DataFrame, sales: pd.DataFrame) -> None:
    numbers = MostnetRegressor(hidden=()).fit(X, pd.DataFrame({"up": sales.price, "down": -sales.price}))
    answers, bounds = numbers.predict(X), numbers.predict_interval(X)
    assert (answers[:, 0] > 0).all() and (bounds[..., 0] < answers).all() and (answers < bounds[..., 1]).all()
    y = pd.DataFrame({"band": sales.band, "dear": sales.price > 90})
    classes = MostnetClassifier(hidden=()).fit(X, y)
    assert [p.shape[1] for p in classes.predict_proba(X)] == [3, 2]
    assert np.mean(classes.predict(X) == y.to_numpy()) > 0.8
