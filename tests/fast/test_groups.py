"""Groups of near duplicates, by every method, against all pairs."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bowsim import RATIONALS, cosine_squared, vector
from bowsim.fast.pairs import groups
from bowsim.fast.pairs.goal import Measure
from bowsim.fast.pairs.groups import DropRule, representatives
from bowsim.fast.pairs.rows import Pattern, Rows, from_dense
from bowsim.similarity.overlap import jaccard_index

CHOICES = list(product([Measure.COSINE, Measure.JACCARD], DropRule))


def from_all_pairs(similar, rule):
    """Each row's kept row, from the symmetric matrix that says which rows are similar."""
    kept = np.arange(len(similar))
    for row in range(len(similar)):
        earlier = np.flatnonzero(similar[row, :row])
        if rule == DropRule.DIRECT:
            kept[row] = min(earlier[kept[earlier] == earlier], default=row)
        elif len(earlier):
            kept[np.isin(kept, [row, *kept[earlier]])] = kept[earlier].min()
    return kept.tolist()


def found(rows, measure, threshold, rule, method=None):
    rows = Rows.stacked(from_dense(np.array(rows)))
    return representatives(rows, measure, threshold, rule, method=method).tolist()


@pytest.mark.parametrize(("measure", "rule"), CHOICES)
@given(data=st.data())
def test_groups_are_those_that_the_definitions_give(measure, rule, data):
    row = st.tuples(*[st.integers(0, 1)] * data.draw(st.integers(1, 7)))
    rows = data.draw(st.lists(row, min_size=1, max_size=9))
    t = data.draw(st.fractions(0, 1, max_denominator=6))
    value, least = (cosine_squared, t * t) if measure == Measure.COSINE else (jaccard_index, t)
    vectors = [vector(each, RATIONALS) for each in rows]
    similar = np.array(
        [[any(v) and any(w) and value(v, w) >= least for w in vectors] for v in vectors]
    )
    for method in "tiles", "prefixes":
        assert found(rows, measure, t, rule, method) == from_all_pairs(similar, rule), method


@pytest.mark.parametrize(
    "seeds", [range(40), pytest.param(range(40, 2000), marks=pytest.mark.sweep)]
)
def test_families_of_edited_rows_group_as_all_pairs_do(seeds):
    for seed in seeds:
        random, (measure, rule) = np.random.default_rng(seed), CHOICES[seed % 4]
        count, width = random.choice([30, 200, 600]), random.choice([6, 40, 200, 900])
        rows = random.random((count, width)) < random.choice([0.03, 0.2, 0.7])
        for row in range(1, count):  # Most rows are an edit of an earlier one, so groups chain.
            if random.random() < 0.8:
                rows[row] = rows[random.integers(row)] ^ (random.random(width) < 0.02)
        rows, t = random.permutation(rows), Fraction(int(random.integers(3, 20)), 20)
        inner = (rows.astype(float) @ rows.T).astype(int)
        a, b = inner.diagonal()[:, None], inner.diagonal()
        if measure == Measure.COSINE:
            similar = (inner * t.denominator) ** 2 >= a * b * t.numerator**2
        else:
            similar = inner * t.denominator >= (a + b - inner) * t.numerator
        expected = from_all_pairs(similar & (inner > 0), rule)
        for method in "tiles", "prefixes":
            assert found(rows, measure, t, rule, method) == expected, (seed, method)


@pytest.mark.parametrize("rule", DropRule)
def test_rows_that_are_all_alike_take_a_few_steps_each(rule, monkeypatch):
    count, join, pauses = 50_000, groups._join, []
    words = np.column_stack([np.tile(np.arange(9), (count, 1)), 9 + np.arange(count)]).ravel()
    rows = Rows.stacked(Pattern(np.arange(count + 1) * 10, words, 9 + count))
    monkeypatch.setattr(groups, "_join", lambda *given: pauses.append(1) or join(*given))
    assert not representatives(rows, Measure.JACCARD, Fraction(4, 5), rule).any()
    assert len(pauses) == 1  # All 1,249,975,000 pairs would take hundreds.
