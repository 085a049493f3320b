import datetime as dt
from decimal import Decimal

import pandas as pd
import pytest

from sentiquant.files.cells import as_text


@pytest.mark.parametrize(
    ("cells", "dtype", "texts"),
    [
        ([" 5.0 ", None], "str", [" 5.0 ", ""]),
        (["NA", None], "string[pyarrow]", ["NA", ""]),
        (["a", None], "category", ["a", ""]),
        ([5.0, None], "float64", ["5", ""]),
        ([0.1, None], "float32[pyarrow]", ["0.1", ""]),
        ([2**60 + 1, None], "int64[pyarrow]", ["1152921504606846977", ""]),
        ([Decimal("5.00"), float("inf")], object, ["5", "inf"]),
        ([True, ["é"]], object, ["True", '["é"]']),
        ([dt.datetime(2024, 1, 31), None], "datetime64[us]", ["2024-01-31 00:00:00", ""]),
    ],
)
def test_any_cells_become_text(cells, dtype, texts):
    result = as_text(pd.Series(cells, index=[4, 9], dtype=dtype))
    pd.testing.assert_series_equal(result, pd.Series(texts, index=[4, 9], dtype="str"))
