import pandas as pd
import pytest

import sentiquant
from sentiquant import InputError

pytestmark = pytest.mark.filterwarnings("ignore:Drift")


@pytest.fixture
def rows_by(exported):
    model = sentiquant.load(exported)

    def rows_by(every, dates, **options):
        frame = pd.DataFrame({"Review": "great", "Day": dates})
        shares = model.quantify(frame, date="Day", every=every, **options)
        return shares.groupby(every)["rows"].first().to_dict()

    return rows_by


@pytest.mark.parametrize(
    ("name", "dates"),
    [
        ("unix", [1709596799, 1709596800.5]),
        ("unix", ["1709596799", "1.7095968E+09"]),
        ("unix-ms", [1709596799999, 1709596800000]),
        ("excel", ["45355,99", 45356]),
    ],
)
def test_the_error_names_the_format_that_reads_numbers(rows_by, name, dates):
    for wrong in {None, "%d/%m/%Y", "unix", "unix-ms", "excel"} - {name}:
        for bad_dates in ("stop", "skip"):
            with pytest.raises(InputError, match=rf"pass --date-format {name}\. 2 cells"):
                rows_by("day", dates, date_format=wrong, bad_dates=bad_dates)
    assert rows_by("day", dates, date_format=name) == {"2024-03-04": 1, "2024-03-05": 1}


def test_percent_s_is_unix_seconds(rows_by):
    assert rows_by("week", [1709550000, None], date_format="%s") == {"": 1, "2024-03-04": 1}


def test_cells_that_are_no_date_are_counted_and_can_be_skipped(rows_by):
    dates = ["2024-01-02", "n/a", "", "n/a", "2024-02-31", "2024-01-03"]
    with pytest.raises(
        InputError, match=r"row 1: 'n/a' .* 3 cells are not dates: --bad-dates skip"
    ):
        rows_by("month", dates)
    assert rows_by("month", dates, bad_dates="skip") == {"": 4, "2024-01-01": 2}


def test_skipping_settles_no_doubt_about_the_order(rows_by):
    with pytest.raises(InputError, match="could be day-first"):
        rows_by("month", ["01/02/2024", "n/a"], bad_dates="skip")


def test_weeks_start_on_monday(rows_by):
    assert rows_by("week", ["2024-03-03", "2024-03-04"]) == {"2024-02-26": 1, "2024-03-04": 1}


@pytest.mark.parametrize("rows_a_chunk", [2, 100])
def test_with_mixed_orders_only_dates_that_read_one_way_are_kept(
    rows_by, monkeypatch, rows_a_chunk
):
    monkeypatch.setattr("sentiquant.files.source._FRAME_ROWS", rows_a_chunk)
    dates = ["13/01/2024", "01/02/2024", "03/03/2024", "04/13/2024"]
    with pytest.raises(InputError, match=r"unlike row 0.*--bad-dates skip"):
        rows_by("month", dates)
    with pytest.warns(UserWarning, match="So 1 that could be either count as undated"):
        months = rows_by("month", dates, bad_dates="skip")
    assert months == {"": 1, "2024-01-01": 1, "2024-03-01": 1, "2024-04-01": 1}
    in_one_order = rows_by("month", dates[:3], bad_dates="skip")
    assert in_one_order == {"2024-01-01": 1, "2024-02-01": 1, "2024-03-01": 1}


def test_quarters_and_years(rows_by):
    dates = ["2023-12-31", "2024-01-01", "2024-03-31", "2024-04-01", "9999-12-31"]
    assert rows_by("quarter", dates) == {
        "2023-10-01": 1,
        "2024-01-01": 2,
        "2024-04-01": 1,
        "9999-10-01": 1,
    }
    assert rows_by("year", dates) == {"2023-01-01": 1, "2024-01-01": 3, "9999-01-01": 1}
