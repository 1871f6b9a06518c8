import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bowsim.core.errors import InputError, LimitError
from bowsim.core.exact import parse_exact, parse_threshold
from bowsim.files.exact_json import (
    ExactMatrix,
    Positive,
    Versioned,
    exact_text,
    parse_json,
    read_json,
    validate,
    write_json,
)


class Sample(Versioned):
    size: Positive
    rows: ExactMatrix


@pytest.mark.parametrize("text", ["0.7", "7/10", " 7 / 10 ", ".70", "+7E-1", "70e-002", "0.7e0"])
def test_a_threshold_is_exact_however_it_is_typed(text):
    assert parse_threshold(text) == Fraction(7, 10)


@pytest.mark.parametrize("text", ["", "0,7", "1/0", "nan", "inf", "1/2/3", "1_0", "e5", "٣", "."])
def test_what_is_no_finite_number_is_no_threshold(text):
    with pytest.raises(InputError, match="threshold"):
        parse_threshold(text)


@pytest.mark.parametrize(
    "text", ["1e999999999", "1e-10001", "1e" + "9" * 5000, "9" * 100_001], ids=len
)
def test_an_absurd_number_is_refused_in_text_and_in_json(text):
    with pytest.raises(LimitError, match="limit"):
        parse_exact(text)
    with pytest.raises(LimitError, match=r"f\.json.*limit"):
        parse_json(f"[{text}]", "f.json")


@given(st.fractions() | st.floats(allow_nan=False))
def test_a_number_reads_back_as_itself(value):
    assert parse_exact(exact_text(value)) == value


def test_numbers_past_pythons_own_digit_limit_read_back_and_longer_ones_are_not_written():
    assert parse_exact(exact_text(Fraction(7**9000, 2**20000))) == Fraction(7**9000, 2**20000)
    with pytest.raises(LimitError):
        exact_text(Fraction(1 << 400_000))


def test_plain_json_numbers_do_not_pass_through_a_float():
    assert parse_json("[0.1, 1e400, 1.00000000000000000001, 9007199254740993]", "f") == [
        Fraction(1, 10),
        10**400,
        1 + Fraction(1, 10**20),
        2**53 + 1,
    ]


def test_infinity_and_nan_survive_a_file(tmp_path):
    rows = [[-math.inf, Fraction(3, 4)], [math.inf, math.nan]]
    write_json(tmp_path / "f.json", Sample(version=1, size=2, rows=rows))
    assert '["-inf", "3/4"],\n' in (tmp_path / "f.json").read_text()
    assert repr(validate(Sample, read_json(tmp_path / "f.json"), "f").rows) == repr(rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "f is empty"),
        ("[1,\n]", r"f, line \d, column \d: not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "f: expected an object, found a list"),
        ('{"size": 1, "size": 2}', '"size" is given twice'),
        ('{"size": 1}', "f: there is no version"),
        ('{"version": 2, "new": 1}', "version is 2, but this bowsim reads version 1"),
        ('{"version": true}', "version is true"),
        ('{"version": 1, "rows": [[1]]}', "f: size is missing"),
        ('{"version": 1, "sise": 1, "rows": [[1]]}', "f: sise is not a known key"),
        ('{"version": 1, "size": true, "rows": [[1]]}', "size: expected a whole number"),
        ('{"version": 1, "size": 1, "rows": [[1, "x"]]}', r"rows\[0\]\[1\]: 'x' is not a number"),
        ('{"version": 1, "size": 1, "rows": [[1, true]]}', "expected a number, found true"),
        ('{"version": 1, "size": 1, "rows": [[1], [1, 2]]}', "rows: row 1 has 2 entries"),
        ('{"version": 1, "size": 1, "rows": [[]]}', "at least one row and one column"),
    ],
    ids=lambda text: text[:45],
)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        validate(Sample, parse_json(text, "f"), "f")
