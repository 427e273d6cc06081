"""Turns a table into a small, accurate, honestly scored neural network, with no tuning.

    from mostnet import MostnetClassifier

    model = MostnetClassifier().fit(pumps.drop(columns="state"), pumps["state"])
    model.predict(new_pumps)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mostnet._errors import DataError, ModelError, MostnetError, MostnetWarning, ParameterError

if TYPE_CHECKING:
    from mostnet._estimators import MostnetClassifier, MostnetRegressor, load

__all__ = [
    "DataError",
    "ModelError",
    "MostnetClassifier",
    "MostnetError",
    "MostnetRegressor",
    "MostnetWarning",
    "ParameterError",
    "load",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The mostnet command imports this package too, and must not wait a second for scikit-learn.
        if name in __all__:
            return getattr(import_module("mostnet._estimators"), name)
        if name == "__version__":
            return import_module("importlib.metadata").version("mostnet")
        raise AttributeError(f"module 'mostnet' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
