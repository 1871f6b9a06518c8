"""Every object is a value: equal, hashable, frozen, copied and pickled."""

import copy
import dataclasses
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse as scipy_sparse

import bowsim as bs
from bowsim import DOUBLES, RATIONALS, REALS, Dim, FloatFormat, Vec, matrix, vector
from bowsim.core.matrices import storage_of

SYSTEMS = [RATIONALS, DOUBLES, REALS, FloatFormat(2, 4)]
ROWS = [[1, 0, -0.5], [0, 0, 3]]


def never(E):
    return False


def objects(numbers):
    """One of each kind of object, by name."""
    two, W, s = Dim(2), matrix([[1, 2], [0, "1/2"]], numbers), vector([1, 0], numbers)
    affine, rows = bs.Affine(W, s), bs.Succ(two)
    attention = bs.Attention(W, W, W)
    transformer = bs.Transformer(rows, affine, attention, bs.Maximum(bs.Prod(rows, two), numbers))
    instance = bs.embed(["a b", "c"], ["a", "c"], numbers=numbers)
    return {
        "dimension": bs.Pow(bs.Sum(two, bs.One()), rows),
        "vector": s,
        "matrix": W,
        "array matrix": matrix(np.array(ROWS), numbers),
        "sparse matrix": matrix(scipy_sparse.csr_array(ROWS), numbers),
        "occurrence datum": bs.Occurrence(str, str, bs.occurs),
        "keyword list": instance.K,
        "embedded texts": instance,
        "embedding": bs.bow_embedding(instance.doc, instance.D, instance.K, numbers),
        "augmentation": bs.SentinelAugmentation(W, s),
        "MLP": affine.then(bs.ReLU(two, numbers)).then(bs.Concatenate(affine, affine)),
        "assumed MLP": bs.AssumedContinuous(two, two, numbers, bs.softmax),
        "attention": attention,
        "transformer": transformer,
        "sentinel transformer": bs.SentinelTransformer(s, transformer),
        "problem": bs.DecisionProblem(two, two, numbers, bs.binary_rows, bs.binary_rows, never),
    }


@pytest.mark.parametrize("numbers", SYSTEMS, ids=repr)
@pytest.mark.parametrize("name", objects(RATIONALS))
def test_an_object_equals_its_twin_and_its_copies_and_all_are_frozen(name, numbers):
    value = objects(numbers)[name]
    copies = [copy.copy(value), copy.deepcopy(value), pickle.loads(pickle.dumps(value))]
    for other in (objects(numbers)[name], dataclasses.replace(value), *copies):
        assert (other, hash(other), repr(other)) == (value, hash(value), repr(value))
        assert type(other) is type(value)
        for field in dataclasses.fields(other):
            with pytest.raises(dataclasses.FrozenInstanceError):
                setattr(other, field.name, None)


def test_different_objects_differ():
    everything = objects(RATIONALS)
    alike = [{"array matrix", "sparse matrix"}, {"embedded texts", "embedding"}]
    for a in everything:
        for b in everything:
            assert (everything[a] == everything[b]) == (a == b or {a, b} in alike), (a, b)
    assert matrix([[1, 0]]) not in (matrix([[1], [0]]), matrix([[1, 0, 0]]), matrix([[0, 1]]))
    assert matrix([[1]]) != matrix([[1]], DOUBLES)
    assert vector([1]) not in (vector([1], DOUBLES), vector([2]), [1], (1,))


@pytest.mark.parametrize("numbers", SYSTEMS, ids=repr)
def test_storage_shows_in_no_entry_comparison_or_conversion(numbers):
    entries = {(0, 0): 1, (0, 2): "-1/2", (1, 0): 0, (1, 2): 3}
    forms = [matrix(make(ROWS), numbers) for make in (list, np.array, scipy_sparse.coo_array)]
    forms.append(bs.sparse(Dim(2), Dim(3), numbers, entries))
    assert len(set(forms)) == 1
    for E in forms:
        assert E.to_list() == [[E[i, j] for j in E.columns] for i in E.rows]
        assert E.to_list() == [[numbers(x) for x in row] for row in ROWS]
        assert E.to_numpy().tolist() == np.asarray(E).tolist() == ROWS
        assert E.to_scipy().toarray().tolist() == ROWS
        assert [(i, j) for i, j, _ in E.nonzeros()] == [(0, 0), (0, 2), (1, 2)]
        assert E.to(RATIONALS) == matrix(E) == matrix(ROWS)


@pytest.mark.parametrize("numbers", SYSTEMS, ids=repr)
def test_a_vector_converts_from_and_to_lists_numpy_and_scipy(numbers):
    row = ROWS[0]
    v = vector(row, numbers)
    assert v == vector(np.array(row), numbers) == vector(v.to_scipy(), numbers)
    assert v.to_numpy().tolist() == v.to_scipy().toarray().tolist() == row
    assert v.to(RATIONALS).to_list() == [1, 0, Fraction(-1, 2)]


def test_a_vector_of_anything_becomes_an_array_of_its_entries():
    assert Vec(Dim(2), [(1, 2), (3,)]).to_numpy().tolist() == [(1, 2), (3,)]
    assert np.asarray(Vec(Dim(2), ["a", "b"])).tolist() == ["a", "b"]


@pytest.mark.parametrize("numbers", [DOUBLES, FloatFormat(2, 4)], ids=repr)
def test_nan_equals_nan_and_there_is_one_zero(numbers):
    rows = [[float("nan"), -0.0, -math.inf]], [[float("nan"), 0.0, -math.inf]]
    assert len({matrix(make(each), numbers) for each in rows for make in (list, np.array)}) == 1
    assert len({vector(each[0], numbers) for each in rows}) == 1


@pytest.mark.parametrize("numbers", SYSTEMS, ids=repr)
def test_changing_what_went_in_or_came_out_changes_no_matrix(numbers):
    for rows in ([[1.0, 2.0]], [[1.0, 1.0]]):
        listed, array, compressed = [list(rows[0])], np.array(rows), scipy_sparse.csr_array(rows)
        built = [matrix(data, numbers) for data in (listed, array, compressed)]
        listed[0][0] = array[0, 0] = compressed.data[0] = 7
        compressed.indices[:] = 0
        for E in built:
            E.to_list()[0][0] = E.to_numpy()[0, 0] = np.asarray(E)[0, 0] = 7
            E.to_scipy().data[0] = E.to_scipy().indices[0] = 1
            assert matrix(rows, numbers) == E
            with pytest.raises(TypeError):
                E[0][0] = 7
            with pytest.raises(ValueError, match="cannot share"):
                np.asarray(E, copy=False)


def test_reading_a_sparse_array_leaves_it_as_it_was():
    repeated = scipy_sparse.csr_array(([1, 0, 1], [1, 0, 1], [0, 3]), shape=(1, 2))
    assert matrix(repeated) == matrix([[0, 2]])
    assert repeated.indices.tolist() == [1, 0, 1]


@pytest.mark.parametrize("make", [np.array, scipy_sparse.csr_array])
def test_the_arrays_inside_a_copy_cannot_be_made_writable(make):
    E = matrix(make(ROWS), DOUBLES)
    for each in (E, copy.deepcopy(E), pickle.loads(pickle.dumps(E))):
        arrays = [x for x in vars(storage_of(each)).values() if isinstance(x, np.ndarray)]
        assert arrays
        for array in arrays:
            with pytest.raises(ValueError, match="WRITEABLE"):
                array.flags.writeable = True


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("vector", {"dim": Dim(3)}),
        ("matrix", {"rows": Dim(3)}),
        ("array matrix", {"columns": Dim(2)}),
        ("sparse matrix", {"columns": Dim(2)}),
        ("keyword list", {"entries": ["a"]}),
        ("embedded texts", {"E": matrix([[1, 0]])}),
        ("embedding", {"E": matrix([[1, 0]])}),
        ("augmentation", {"s": vector([1])}),
        ("attention", {"K": matrix([[1], [1]])}),
        ("transformer", {"rows": Dim(4)}),
        ("sentinel transformer", {"sentinel": vector([1])}),
    ],
)
def test_a_copy_with_a_wrong_shape_is_refused(name, change):
    with pytest.raises(bs.ShapeError, match="MatchingShapes"):
        dataclasses.replace(objects(RATIONALS)[name], **change)


def test_an_error_keeps_its_witness_when_pickled():
    error = pickle.loads(pickle.dumps(bs.ShapeError("MatchingShapes", "at row 1", {"row": 1})))
    assert (type(error), str(error)) == (bs.ShapeError, "MatchingShapes fails at row 1")
    assert error.witness == {"row": 1}
