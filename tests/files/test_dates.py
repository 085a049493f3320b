import re

import pandas as pd
import pytest

from sentiquant import InputError
from sentiquant.files.dates import parse_dates


def days(*texts, date_format=None):
    column = pd.Series(texts, index=range(2, 2 + len(texts)), dtype="str")
    return parse_dates(column, date_format).dt.strftime("%Y-%m-%d").fillna("").tolist()


@pytest.mark.parametrize(
    "text",
    [
        " 2024-01-31 ",
        "2024-01-31T23:59:59.123-08:00",
        "2024-01-31T00:10Z",
        "2024-01-31 00:10:00 UTC",
        "2024/1/31",
        "2024年1月31日",
        "20240131",
        "20240131T101500Z",
        "31.01.2024",
        "31.01.24",
        "1/31/24 9:05 PM",
        "01/31/2024",
        "31 Jan 2024",
        "31-JAN-24",
        "January 31, 2024",
        "Wednesday, January 31st, 2024 at 9:05 p.m.",
        "Wed, 31 Jan 2024 23:00:00 GMT",
        "Wed Jan 31 23:19:24 +0000 2024",
        "2024/01/31 10:54:08 PM GMT+1",
        "2024/01/31 1:54:08 AM GMT+5:30",
        "2024/01/31 10:54:08 pm GMT−8",
        "1/31/2024, 9:05:00\u202fPM",
        "Wed Jan 31 2024 23:19:24 GMT+0100 (Central European Standard Time)",
        "Wed Jan 31 2024 23:19:24 GMT+0100 (GMT+01:00)",
        "2024-01-31 23:19:24.123456789 +0100 CET m=+0.000012345",
        "2024-01-31 23:19:24 +0530 +0530",
        "Wed Jan 31 23:19:24 MST 2024",
        "2024-01-31T23:19+01:00[Europe/Paris]",
        "9:05 PM · Jan 31, 2024",
        "Reviewed in India on 31 January 2024",
        "Reviewed in the United States 🇺🇸 on January 31, 2024",
        "Reviewed in Denmark on Jan. 31, 2024 (verified)",
        "2024年1月31日に日本でレビュー済み",
        "Marketplace: 31 January 2024",
        "Updated 1/31/24 by Ann",
    ],
)
def test_usual_spellings(text):
    assert days(text, "") == ["2024-01-31", ""]


def test_one_clear_date_settles_the_column():
    assert days("01/02/2024", "13/02/2024") == ["2024-02-01", "2024-02-13"]
    assert days("01/02/2024", "02/13/2024") == ["2024-01-02", "2024-02-13"]
    assert days("03/03/2024", "4 Sept 2024") == ["2024-03-03", "2024-09-04"]


def test_no_dates_at_all():
    assert days() == []
    assert days(" ") == [""]


@pytest.mark.parametrize(
    "text",
    ["45322", "2024", "1706659200", "Jan 2024", "31 Jan", "10:30", "T10:30", "2024-02-30", "now"],
)
def test_what_is_no_full_date_is_refused(text):
    with pytest.raises(InputError, match=f"row 3: '{text}' is not a date.*--date-format"):
        days("2024-01-31", text)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1.1.2024", "1.2.2024"], "row 3: '1.2.2024' could be day-first (--date-format '%d.%m.%Y"),
        (["24-01-15"], "or year-first (--date-format '%y-%m-%d')"),
        (["13/01/2024", "01/13/2024"], "row 3: '01/13/2024' is month-first, unlike row 2"),
        (["24/01/65"], "row 2: '24/01/65' is not a date"),
    ],
)
def test_the_order_is_never_guessed(texts, message):
    with pytest.raises(InputError, match=re.escape(message)):
        days(*texts)


@pytest.mark.parametrize(
    ("text", "date_format"),
    [
        ("01/02/2024", "%d/%m/%Y"),
        ("01/02/2024 23:30", "%d/%m/%Y"),
        ("02/01/24 11:30 PM -0800", "%m/%d/%y %I:%M %p %z"),
        ("01.02.2024 23h30", "%d.%m.%Y %Hh%M"),
        ("2024-02-01 00:00:00", "%m/%d/%Y"),
    ],
)
def test_a_given_format_is_followed(text, date_format):
    assert days(text, date_format=date_format) == ["2024-02-01"]


@pytest.mark.parametrize(
    ("date_format", "message"),
    [("%m/%d/%Y", "row 2: '13/02/2024' doesn't fit"), ("%d/%m", "must give"), ("dd/mm", "must")],
)
def test_a_wrong_format_is_refused(date_format, message):
    with pytest.raises(InputError, match=message):
        days("13/02/2024", date_format=date_format)


@pytest.mark.parametrize(
    "text",
    [
        "March 3, 12 replies",
        "3 March 10am",
        "Q1 12/2024",
        "3 people found this helpful on 31 January 2024",
        "31 January 2024, edited 2 February 2024",
        "um 10 Uhr am 3. März 2024",
        "Bewertet in Deutschland am 3. März 2024",
        "2 days ago",
    ],
)
def test_other_numbers_and_unknown_months_are_not_made_into_a_date(text):
    with pytest.raises(InputError, match="is not a date"):
        days("2024-01-31", text)


def test_words_around_a_date_leave_its_order_open():
    texts = ["Posted on 01/02/2024", "Edited 03/04/2024 by Ann"]
    with pytest.raises(InputError, match=re.escape("day-first (--date-format '%d/%m/%Y')")):
        days(*texts)
    assert days(*texts, date_format="%d/%m/%Y") == ["2024-02-01", "2024-04-03"]
    assert days(texts[0], date_format="Posted on %m/%d/%Y") == ["2024-01-02"]
