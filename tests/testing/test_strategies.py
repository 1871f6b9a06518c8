from dataclasses import dataclass, fields

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import bowsim as bs
from bowsim import floats, testing

FEW = settings(max_examples=15)
DECIDABLE = [
    bs.KeywordList,
    bs.BowEmbedding,
    bs.SentinelAugmentation,
    bs.Attention,
    bs.Transformer,
    bs.SentinelTransformer,
    bs.Affine,
    floats.Head,
    floats.SelfAttention,
    floats.FeedForward,
    floats.Block,
    floats.FloatTransformer,
    floats.Permutation,
]


@bs.definition
@dataclass(frozen=True)
class Interval:
    low: int
    high: int

    @bs.contract("Ordered")
    def is_ordered(self) -> bool:
        return self.low <= self.high


def name(cls):
    return cls.__name__


@pytest.mark.parametrize(
    "cls", [*DECIDABLE, bs.Vec, bs.Occurrence, bs.MLP, bs.DecisionProblem, Interval], ids=name
)
@FEW
@given(data=st.data())
def test_a_valid_instance_can_be_built_again_from_its_fields(cls, data):
    value = data.draw(testing.instances(cls))
    assert isinstance(value, cls)
    assert type(value)(**{f.name: getattr(value, f.name) for f in fields(value) if f.init}) == value


@pytest.mark.parametrize("cls", [*DECIDABLE, bs.Vec, Interval], ids=name)
@FEW
@given(data=st.data())
def test_a_nearly_valid_instance_is_refused_by_a_typed_error(cls, data):
    flawed = data.draw(testing.nearly_valid(cls, max_size=2))
    assert flawed.flaw.split()[0] in flawed.fields
    with pytest.raises(bs.BowsimError):
        flawed.build()


def test_some_nearly_valid_embeddings_have_the_right_shape_and_one_wrong_entry():
    flaws = testing.nearly_valid(bs.BowEmbedding, max_size=1)
    only = settings(phases=[Phase.generate])
    flawed = find(flaws, lambda f: "E has 1 − x" in f.flaw, settings=only)
    assert not bs.valid_bow(**flawed.fields)
    with pytest.raises(bs.ContractError, match=r"ValidBOW fails at row 0, column 0"):
        flawed.build()


@FEW
@given(testing.nearly_valid(bs.DecisionProblem))
def test_a_nearly_valid_problem_is_caught_on_use(flawed):
    problem = flawed.build()
    with pytest.raises(bs.ContractError, match="ExactlyOneAnswer"):
        problem.classify(bs.sparse(problem.rows, problem.columns, problem.numbers, {}))


@FEW
@given(testing.nearly_valid(bs.Occurrence))
def test_a_nearly_valid_occurrence_is_caught_on_use(flawed):
    with pytest.raises(bs.ArgumentError, match="must be True or False"):
        flawed.build().occurs_decidable(0, 0)


@FEW
@given(testing.nearly_valid(bs.MLP))
def test_a_nearly_valid_mlp_jumps(flawed):
    f = flawed.build()
    left, right = (bs.vector([x] + [0] * (f.inputs.size - 1)) for x in (0, "1e-60"))
    assert f.apply(right)[0] - f.apply(left)[0] > 0.99


@given(testing.instances(bs.Mat, bs.FloatFormat(2, 4), sizes={"N": 3}))
def test_the_number_system_and_a_size_can_be_fixed(E):
    assert (E.rows.size, E.numbers) == (3, bs.FloatFormat(2, 4))


@given(testing.binary_matrices(min_rows=2, nonzero_rows=True))
def test_binary_matrices_keep_their_promises(E):
    assert len(E) >= 2 and bs.binary_rows(E) and all(map(bs.is_nonzero, E))


def test_an_unknown_dimension_is_named():
    with pytest.raises(bs.ArgumentError, match="Attention has no dimension Z"):
        testing.instances(bs.Attention, sizes={"Z": 2})
