"""The definitions against records that were computed apart from them, with exact fractions."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from bowsim import FloatFormat, matrix, stable_softmax, total, vector
from bowsim.files.model import parse_model
from bowsim.floats import repeat_add
from bowsim.floats.network import affine

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "floats.json").read_text())


def over(kind):
    records = REFERENCE[kind]
    names = [f"{record.get('name', 'F')}-p{record['p']}q{record['q']}" for record in records]
    pairs = [(FloatFormat(record["p"], record["q"]), record) for record in records]
    return pytest.mark.parametrize(("F", "record"), pairs, ids=names)


def text(value):
    """Nested values as the records spell them, so that the expected side is never rounded."""
    if hasattr(value, "__iter__"):
        return [text(x) for x in value]
    return "{}/{}".format(*value.as_integer_ratio()) if value.is_finite else str(value)


@over("formats")
def test_the_constants_are_reproduced(F, record):
    assert [F.emin, F.emax, F.finite_count] == [record[k] for k in ("emin", "emax", "finite_count")]
    constants = [F.smallest, F.largest, F(1).next_up()]
    assert text(constants) == [record[k] for k in ("omega", "Omega", "one_plus")]
    assert F.overflow_threshold == Fraction(record["overflow_threshold"])


@over("formats")
def test_every_operation_is_reproduced(F, record):
    for x, rounded in record["round"]:
        assert text(F(x)) == rounded
    for a, b, *results in record["add_sub_mul"]:
        assert text([F(a) + F(b), F(a) - F(b), F(a) * F(b)]) == results
    for a, b, quotient in record["div"]:
        assert text(F(a) / F(b)) == quotient
    for x, exponential in record["exp"]:
        assert text(F(x).exp()) == exponential


@over("formats")
def test_sums_and_softmax_are_reproduced(F, record):
    for terms, expected in record["sums"]:
        assert text(total(map(F, terms))) == expected
    for x, expected in record["softmax"]:
        assert text(stable_softmax(vector(x, F))) == expected
    for count, expected in enumerate(record.get("one_plus_partial_sums", [])):
        assert text(repeat_add(F(0), F(1).next_up(), count)) == expected
    for case in record.get("saturation", []):
        sums = [repeat_add(F(case["start"]), F(case["x"]), k) for k in range(case["steps"] + 3)]
        assert text(sums).index(case["limit"]) == case["steps"] == len(set(sums)) - 1


@over("forward")
def test_forward_passes_and_their_traces_are_reproduced(F, record):
    model = parse_model({"version": 1, "format": F.name, **record["model"]})
    for case in record["cases"]:
        X = matrix(case["X"], F)
        assert text(model.apply(X)) == case["Y"]
        if "trace" not in case:
            continue
        trace = [affine(model.W_in, model.b_in, X)]
        for block in model.blocks:
            trace.append(block.attention.apply(trace[-1]))
            trace.append(block.feed_forward.apply(trace[-1]))
        assert text(trace) == case["trace"]
