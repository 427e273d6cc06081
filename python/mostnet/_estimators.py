"""The scikit-learn estimators."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from mostnet._base import Estimator, FilePath
from mostnet._errors import DataError, ModelError
from mostnet._process import Answers, Json, ModelFile, call, warn
from mostnet._tables import Column, Rows, Table, column, factorize, label_column, spell


@dataclass(kw_only=True, eq=False, repr=False)
class MostnetClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Finds the smallest network that no larger one clearly beats at predicting classes.

    Parameters
    ----------
    positive : label
        The class of interest, of two. None means the rarer.
    threshold : float
        The probability from which predict answers with that class. None means 0.5.
    min_recall, min_precision : float
        Choose that threshold so as to reach this on held-out rows.
    """

    positive: object = None
    threshold: float | None = None
    min_recall: float | None = None
    min_precision: float | None = None

    def _training_options(self, names: list[str]) -> Json:
        positive = None if self.positive is None else spell(self.positive)
        return {**super()._training_options(names), "task": "classification", "positive": positive}

    def _target_column(self, name: str, cells: NDArray[Any]) -> Column:
        codes, labels = factorize(name, cells.tolist() if cells.dtype.kind not in "Mm" else list(cells))
        if any(spell(label).strip() == "" or isinstance(label, float) and np.isinf(label) for label in labels):
            raise DataError("y contains NaN, infinity or blanks; leave out the rows that have no label")
        if any(isinstance(label, float) and not label.is_integer() for label in labels):
            raise DataError("Unknown label type: continuous. Use MostnetRegressor, or make y's classes strings")
        if len({isinstance(label, str) for label in labels}) > 1:
            raise DataError("y mixes strings with other labels, so its classes have no order; make them all strings")
        return label_column(name, "category", codes, labels)

    def _learn_targets(self, targets: list[NDArray[Any]], two_dimensional: bool) -> None:
        self._classes = [np.unique(cells) for cells in targets]
        labels = [
            Table("y", [label_column(output["Name"], "text", np.arange(len(classes)), list(classes))])
            for output, classes in zip(self._outputs, self._classes, strict=True)
        ]
        self._places = []  # in classes_, of each of the model's classes
        for output, classes, counts_as in zip(self._outputs, self._classes, call("classes", self._file, labels).head["value"], strict=True):
            spelt = {spell(label): place for place, label in enumerate(classes)}
            places = [spelt[name] if name in spelt else counts_as.index(own) for own, name in enumerate(output["Classes"])]
            self._places.append(np.array(places))
            if lost := np.delete(classes, places).tolist():
                warn(f"The model never answers {', '.join(map(repr, lost[:8]))}, which it took for other labels' spellings or left out.")
        self.classes_ = self._classes[0] if len(targets) == 1 else self._classes

    def predict(self, X: Rows) -> NDArray[Any]:
        """Gives each row's class, decided by the model's threshold."""
        answers = self._answers(X)
        labels = []
        for output, classes, places in zip(self._outputs, self._classes, self._places, strict=True):
            answer = answers[output["Name"]]
            labels.append(classes[places[[output["Classes"].index(level) for level in answer.levels]]][answer.values])
        if len(labels) == 1:
            return np.asarray(labels[0])
        return np.column_stack(labels if len({c.dtype.kind for c in labels}) == 1 else [c.astype(object) for c in labels])

    def predict_proba(self, X: Rows) -> Any:
        """Gives an array with a column for each of classes_, or for several targets a list of such arrays."""
        answers = self._answers(X, predict_proba=True)
        arrays = []
        for output, classes, places in zip(self._outputs, self._classes, self._places, strict=True):
            by_class = np.zeros((len(classes), len(answers[output["Name"]].values)))
            for place, name in zip(places, output["Probabilities"], strict=True):
                by_class[place] = answers[name].values
            # The network works in float32, and scikit-learn's scores check the sum to float64's precision.
            arrays.append(np.ascontiguousarray((by_class / by_class.sum(axis=0)).T))
        return arrays[0] if len(arrays) == 1 else arrays


@dataclass(kw_only=True, eq=False, repr=False)
class MostnetRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """Finds the smallest network that no larger one clearly beats at predicting numbers.

    Parameters
    ----------
    loss : "squared", "absolute", "poisson", "gamma", "tweedie" or "quantile:0.9"
        What y is fitted and judged by. None chooses among those for the mean, by cross-validation.
    exposure : column
        The time or amount at risk, to which the answer is proportional.
    max_error : float, or one for each target
        Take the smallest network whose largest held-out error is at most this.
    """

    loss: str | None = None
    exposure: str | int | None = None
    max_error: float | Sequence[float] | None = None

    def _training_options(self, names: list[str]) -> Json:
        return {**super()._training_options(names), "task": "regression"}

    def _target_column(self, name: str, cells: NDArray[Any]) -> Column:
        target = column(name, cells.astype(np.float64) if cells.dtype == bool else cells)
        if not np.isfinite(target.cells).all():
            raise DataError("y contains NaN, infinity or blanks; leave out the rows that have no value")
        return target

    def _learn_targets(self, targets: list[NDArray[Any]], two_dimensional: bool) -> None:
        self._two_dimensional = two_dimensional

    def _shaped(self, columns: list[Answers]) -> NDArray[np.float64]:
        values = [c.values.astype(np.float64, copy=False) for c in columns]
        return np.column_stack(values) if self._two_dimensional else values[0]

    def predict(self, X: Rows) -> NDArray[np.float64]:
        """Gives each row's number, or its numbers if y had several columns."""
        return self._shaped(list(self._answers(X).values()))

    def predict_interval(self, X: Rows, coverage: float = 0.9) -> NDArray[np.float64]:
        """Gives low and high bounds, along the last axis, that hold the truth with this probability."""
        bounds = list(self._answers(X, coverage=coverage).values())[len(self._outputs) :]
        return np.stack([self._shaped(bounds[0::2]), self._shaped(bounds[1::2])], axis=-1)


for estimator in MostnetClassifier, MostnetRegressor:
    if estimator.__doc__ and Estimator.__doc__:  # python -OO drops them
        estimator.__doc__ = estimator.__doc__.rstrip() + "\n" + Estimator.__doc__.split("\n\n", 1)[1]


def load(path: FilePath) -> MostnetClassifier | MostnetRegressor:
    """Opens a model file, whether it was saved from Python, the command or Go.

    The file spells labels as text. They come back as whole numbers or booleans if all are spelt as such.
    """
    file = ModelFile(Path(path).read_bytes())
    try:
        task = call("describe", file).head["value"]["Summary"]["task"]
    except ModelError as cause:
        raise ModelError(f"{path}: {cause}") from None
    if task == "mixed":
        raise ModelError(f"{path} predicts both classes and numbers, which no one estimator can; use the command or an export")
    model = MostnetClassifier() if task == "classification" else MostnetRegressor()
    model._adopt(file)
    model._learn_targets([typed_labels(output["Classes"] or []) for output in model._outputs], len(model._outputs) > 1)
    return model


def typed_labels(spelt: list[str]) -> NDArray[Any]:
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in spelt):
        return np.array([int(label) for label in spelt])
    if sorted(label.lower() for label in spelt) == ["false", "true"]:
        return np.array([False, True])
    return np.array(spelt, dtype=object)
