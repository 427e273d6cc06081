"""Turns arrays and data frames into typed columns. It decides only how a cell travels; what it means is decided in Go."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from mostnet._errors import DataError

# These are Any so that neither pandas nor polars has to be installed.
Rows = Any  # a pandas or polars DataFrame, or what NumPy can make a matrix of
Cells = Any  # a pandas or polars Series, or what NumPy can make a vector of

LONGEST_WHOLE = 1e15  # beyond this a whole number is an identifier, whose every digit counts
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
FIRST_LEVEL = np.zeros(1, np.int32)
NUMBERS = (int, float, Decimal, np.integer, np.floating)


@dataclass
class Column:
    name: str
    type: str
    cells: NDArray[Any]
    details: dict[str, object] = field(default_factory=dict)


@dataclass
class Table:
    name: str
    columns: list[Column]

    def describe(self) -> dict[str, object]:
        return {"name": self.name, "columns": [{"name": c.name, "type": c.type, **c.details} for c in self.columns]}


def is_from(library: str, kind: str, value: object) -> bool:
    return library in sys.modules and isinstance(value, getattr(sys.modules[library], kind))


class Matrix:
    """X, whichever library it comes from. Its names are None unless they are all strings."""

    def __init__(self, rows: Rows, least_rows: int = 0) -> None:
        self.library = next((name for name in ("pandas", "polars") if is_from(name, "DataFrame", rows)), "numpy")
        self.names: list[str] | None = None
        if self.library == "numpy":
            if hasattr(type(rows), "columns"):  # as an array it would lose its names, and be matched by position
                raise TypeError(f"X cannot be a {type(rows).__name__}; convert it to a pandas or polars DataFrame")
            rows = check_array(unmasked(rows), dtype=None, ensure_all_finite=False, ensure_min_samples=least_rows, input_name="X")
        else:
            names = rows.columns.tolist() if self.library == "pandas" else rows.columns
            if all(isinstance(name, str) for name in names):
                self.names = names
            elif any(isinstance(name, str) for name in names):
                raise TypeError("X has column names that are strings and others that are not; try X.columns = X.columns.astype(str)")
        self.rows = rows
        self.length, self.width = rows.shape

    def columns(self, places: Sequence[int], names: Sequence[str]) -> list[Column]:
        if self.library == "numpy":
            cells = self.rows.T
        elif self.library == "polars":
            cells = self.rows.get_columns()
        elif self.length == 1:  # a Series for each column would take most of one row's time
            row, dtypes = self.rows.to_numpy(object)[0], self.rows.dtypes.tolist()
            return [lone_cell(name, row[place], dtypes[place]) for place, name in zip(places, names, strict=True)]
        else:
            cells = [series for _, series in self.rows.items()]
        return [column(name, cells[place]) for place, name in zip(places, names, strict=True)]

    def like(self, columns: dict[str, NDArray[Any]]) -> Rows:
        """Gives columns of answers as a frame of X's kind, or for an array as they are."""
        if self.library == "pandas":
            return sys.modules["pandas"].DataFrame(columns, index=self.rows.index)
        if self.library == "polars":
            return sys.modules["polars"].DataFrame({name: c.tolist() if c.dtype == object else c for name, c in columns.items()})
        return columns


def unmasked(cells: Any) -> Any:
    """Keeps what NumPy's conversion would lose: a mask's blanks, and numbers that are listed beside text."""
    if isinstance(cells, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(cells), np.array(None), cells.data.astype(object))
    if isinstance(cells, list | tuple):
        array = np.asarray(cells)
        return np.array(cells, dtype=object) if array.dtype.kind in "US" else array
    return cells


def column(name: str, cells: Cells) -> Column:
    if isinstance(cells, np.ndarray):
        return array_column(name, unmasked(cells))
    if is_from("pandas", "Series", cells):
        if cells.dtype.name == "category":
            return label_column(name, "category", cells.array.codes, cells.dtype.categories.tolist())
        if getattr(cells.dtype, "tz", None):
            return zoned_column(name, cells.dt.tz_convert(None).to_numpy(), cells.dt.tz_localize(None).to_numpy())
        whole = cells.dtype.kind in "iu"
    elif is_from("polars", "Series", cells):
        if cells.dtype.base_type().__name__ in ("Categorical", "Enum"):
            return label_column(name, "category", *factorize(name, cells.to_list()))
        if cells.dtype.is_nested() or str(cells.dtype).endswith("Int128"):  # which NumPy cannot hold
            return object_column(name, cells.to_list())
        if getattr(cells.dtype, "time_zone", None):
            return zoned_column(name, cells.to_numpy(), cells.dt.replace_time_zone(None).to_numpy())
        whole = cells.dtype.is_integer()
    else:
        return array_column(name, np.asarray(unmasked(cells)))
    array = cells.to_numpy()
    if whole and array.dtype.kind == "f":  # blanks made floats of them
        if (np.abs(array) >= LONGEST_WHOLE).any():
            return object_column(name, cells.to_list())
        array = array.astype(np.float64, copy=False)
    return array_column(name, array)


def zoned_column(name: str, universal: NDArray[Any], local: NDArray[Any]) -> Column:
    """Sends the instants, and one offset to show that they have a zone, which a model trained without one must know."""
    minutes = np.nan_to_num((local - universal) / np.timedelta64(1, "m"))
    times = array_column(name, universal)
    times.details["offset"] = round(minutes[np.abs(minutes).argmax()]) if len(minutes) else 0
    return times


def lone_cell(name: str, cell: object, dtype: Any) -> Column:
    if type(cell) is str:
        return Column(name, "text", FIRST_LEVEL, {"levels": [cell]})
    if type(cell) is float:
        is_single = dtype.kind == "f" and dtype.itemsize == 4
        return Column(name, "float32", np.array([cell], np.float32)) if is_single else Column(name, "float64", np.array([cell]))
    if type(cell) is int and abs(cell) < LONGEST_WHOLE:
        return Column(name, "float64", np.array([float(cell)]))
    return object_column(name, [cell])


def array_column(name: str, array: NDArray[Any]) -> Column:
    kind = array.dtype.kind
    if array.dtype == np.float32:
        return Column(name, "float32", array)
    if kind == "f" or kind in "iu" and (array.itemsize < 8 or not is_long(array)):
        return Column(name, "float64", array.astype(np.float64, copy=False))
    if kind == "b":
        return label_column(name, "text", array, [False, True])
    if kind == "m":
        return Column(name, "float64", array / np.timedelta64(1, "s"))
    if kind == "M":
        unit = np.datetime_data(array.dtype)[0]
        unit = unit if unit in TICKS_PER_SECOND else "s"
        return Column(name, "time", array.astype(f"datetime64[{unit}]").view(np.int64), {"per_second": TICKS_PER_SECOND[unit]})
    return object_column(name, array.tolist())


def is_long(whole: NDArray[Any]) -> bool:
    return bool(whole.size and max(-int(whole.min()), int(whole.max())) >= LONGEST_WHOLE)


def object_column(name: str, cells: list[object]) -> Column:
    codes, levels = factorize(name, cells)
    if all(is_number(level) or is_blank(level) for level in levels):
        return Column(name, "float64", np.array([number(level) for level in levels], dtype=np.float64)[codes])
    return label_column(name, "text", codes, levels)


def factorize(name: str, cells: list[object]) -> tuple[NDArray[np.int32], list[object]]:
    try:
        places = {level: place for place, level in enumerate(dict.fromkeys(cells))}
    except TypeError:
        raise DataError(f"column {name!r} holds lists or other collections; drop it from the table, or join each cell's items into one string") from None
    return np.fromiter(map(places.__getitem__, cells), np.int32, len(cells)), list(places)


def label_column(name: str, type: str, codes: NDArray[Any], levels: Sequence[object]) -> Column:
    if len(levels) > len(codes):  # a few rows need not carry all of a category's levels
        levels = [levels[code] if code >= 0 else None for code in codes.tolist()]
        codes = np.arange(len(codes))
    return Column(name, type, codes.astype(np.int32, copy=False), {"levels": [spell(level) for level in levels]})


def is_blank(cell: object) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)  # noqa: PLR0124 - only NaN and NaT differ from themselves


def is_number(cell: object) -> bool:
    if isinstance(cell, int | np.integer) and not isinstance(cell, np.timedelta64):
        return not isinstance(cell, bool) and abs(int(cell)) < LONGEST_WHOLE
    return isinstance(cell, (*NUMBERS, timedelta))


def number(cell: Any) -> float:
    if is_blank(cell):
        return np.nan
    if isinstance(cell, np.timedelta64):
        return float(cell / np.timedelta64(1, "s"))
    return cell.total_seconds() if isinstance(cell, timedelta) else float(str(cell))  # a float32's 0.1 means 0.1


def spell(cell: object) -> str:
    """Writes a cell as a file would hold it."""
    if isinstance(cell, str):
        return str.__str__(cell)
    if is_blank(cell):
        return ""
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if is_number(cell):
        return repr(number(cell)).removesuffix(".0")
    return str(cell)
