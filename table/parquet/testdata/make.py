"""Writes one table as Parquet, in several ways, and as CSV, all with pyarrow."""
import datetime as dt
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

here = Path(__file__).parent
moments = [dt.datetime(2024, 1, 31, 8, 0, 1, 500000), None, dt.datetime(1965, 3, 1)]  # noqa: DTZ001 (no zone, on purpose)
table = pa.table({
    "double": [0.1 + 0.2, None, 1e-7],
    "float": pa.array([0.1, 1.234, None], pa.float32()),
    "small": pa.array([-5, None, 7], pa.int8()),
    "unsigned": pa.array([4_000_000_000, 0, None], pa.uint32()),
    "id": pa.array([2**63 + 1, 2**63 + 2, 1], pa.uint64()),
    "signed_id": [2**62 + 1, 2**62 + 2, 1],
    "money": pa.array([Decimal("-12.34"), Decimal("1234.50"), None], pa.decimal128(12, 2)),
    "paid": [True, False, None],
    "code": ["007", "010", None],
    "site": pa.array(["Zürich", "NA", "Zürich"]).dictionary_encode(),
    "day": [dt.date(2024, 2, 29), dt.date(1960, 1, 1), None],
    "ms": pa.array(moments, pa.timestamp("ms")),
    "us": pa.array(moments, pa.timestamp("us", tz="UTC")),
    "ns": pa.array(moments, pa.timestamp("ns")),
    "opens": pa.array([dt.time(8, 30), None, dt.time(23, 59, 59)], pa.time32("s")),
    "nothing": pa.nulls(3),
})
pyarrow.csv.write_csv(table, here / "types.csv")
pyarrow.parquet.write_table(table, here / "types.parquet")
pyarrow.parquet.write_table(table, here / "types-old.parquet", compression="zstd", row_group_size=2, data_page_version="2.0",
                            use_deprecated_int96_timestamps=True, store_decimal_as_integer=True, store_schema=False)
pyarrow.parquet.write_table(pa.table({
    "tags": [["a", "b"], []],
    "place": [{"x": 1, "y": 2.5}, None],
    "half": pa.array([-1.5, 0.25], pa.float32()).cast(pa.float16()),
}), here / "nested.parquet")

waits = [dt.timedelta(seconds=90), dt.timedelta(days=-400), None]
pyarrow.parquet.write_table(pa.table({
    "tags": [["a"], [], []],
    **{unit: pa.array(waits, pa.duration(unit)) for unit in ["s", "ms", "us", "ns"]},
    "trip": pa.array([{"stops": 2, "wait": dt.timedelta(milliseconds=1118)}, None, None]),
}), here / "durations.parquet")
frame = pd.DataFrame({"x": [1, 2], "shop": ["a", "b"]}, index=[7, 3]).set_index("shop", append=True)
frame.to_parquet(here / "index.parquet")
