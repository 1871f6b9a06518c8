import json
import math
import operator
from fractions import Fraction

import pytest

from bowsim import (
    DOUBLES,
    MLP,
    RATIONALS,
    REALS,
    Affine,
    ArgumentError,
    AssumedContinuous,
    Attention,
    BowsimError,
    Compose,
    Concatenate,
    ContractError,
    Dim,
    FloatFormat,
    InputError,
    Kronecker,
    LimitError,
    Mat,
    Maximum,
    Occurrence,
    ReLU,
    Select,
    SentinelAugmentation,
    SentinelTransformer,
    Succ,
    Transformer,
    Vec,
    bow_embedding,
    embed,
    exp,
    matrix,
    sparse,
    vector,
)
from bowsim.attention.gates import Constant, Identity, Normalize, Ramp, Scale, SquaredNorm
from bowsim.files import load, objects, save
from bowsim.floats import FloatTransformer

TEXTS = ['say "naïve" \\ -/', "blue jay\n\ud800"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.json"


def sentinel_transformer(numbers):
    two = Dim(2)
    affine = Affine(matrix([["1/3", -1], [0, 0.1]], numbers), vector([1, "1/8"], numbers))
    pick = Select(two, numbers, Vec(Dim(1), [1]))
    both = Concatenate(pick, Maximum(two, numbers))
    phi1 = affine.then(ReLU(two, numbers)).then(Compose(affine, Kronecker(both, pick)))
    attention = Attention(*(matrix([[x], ["1/2"]], numbers) for x in (1, -1, 3)))
    transformer = Transformer(Succ(two), phi1, attention, Maximum(Dim(3), numbers))
    return SentinelTransformer(vector([-1, 0], numbers), transformer)


def edited(path, value, place, replacement):
    save(path, value)
    data = holder = json.loads(path.read_bytes())
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = replacement
    path.write_text(json.dumps(data))
    return path


@pytest.mark.parametrize(
    "numbers", [RATIONALS, DOUBLES, REALS, FloatFormat(2, 4), FloatFormat.named("float8_e4m3fn")]
)
def test_every_kind_of_object_reads_back_equal(path, numbers):
    whole = sentinel_transformer(numbers)
    inner = whole.transformer
    for value in (
        whole,
        whole.sentinel,
        inner,
        inner.phi1,
        Scale(SquaredNorm(Dim(2), numbers), Normalize(Dim(2), numbers)),
        Identity(Dim(3), numbers).then(Constant(Dim(3), whole.sentinel)),
        Ramp(Dim(2), numbers("1/4"), numbers(8)),
        inner.attention,
        inner.attention.Q,
        sparse(Dim(10_000), Dim(10_000), numbers, {(9, 8): "3/4"}),
        embed(TEXTS, ["NAÏVE", "-/"], numbers=numbers),
        embed([f"word{i}" for i in range(20)], numbers=numbers),
        SentinelAugmentation(matrix([[1, 0]], numbers), whole.sentinel),
    ):
        save(path, value)
        assert load(path) == value
        assert path.stat().st_size < 3000


def test_a_loaded_transformer_answers_a_loaded_instance_as_before(tmp_path):
    transformer, instance = sentinel_transformer(DOUBLES), embed(["a b", "b"], numbers=DOUBLES)
    save(tmp_path / "t", transformer)
    save(tmp_path / "i", instance)
    loaded = load(tmp_path / "t", SentinelTransformer)
    assert loaded.answer(load(tmp_path / "i").E) == transformer.answer(instance.E) > 0


@pytest.mark.parametrize("numbers", [DOUBLES, FloatFormat(2, 4)])
def test_a_matrix_with_infinity_and_nan_reads_back_the_same(path, numbers):
    original = matrix([[-math.inf, math.nan, math.inf]], numbers)
    save(path, original)
    assert json.loads(path.read_text())["matrix"] == [["-inf", "nan", "inf"]]
    assert load(path, Mat) == original


def test_a_file_written_by_hand_is_read_exactly(path):
    path.write_text('{"version": 1, "kind": "matrix", "matrix": [[0.1, "1/3"]]}', "utf-16")
    assert load(path).to_list() == [[Fraction(1, 10), Fraction(1, 3)]]


def test_a_version_or_a_size_may_be_a_string(path):
    path.write_text('{"version": "1", "kind": "mlp", "mlp": {"layer": "relu", "inputs": "2"}}')
    assert load(path) == ReLU(Dim(2), RATIONALS)


def test_a_floating_point_transformer_is_saved_as_a_model_file(path):
    W, b = matrix([[2]], FloatFormat(2, 4)), vector([1], FloatFormat(2, 4))
    save(path, FloatTransformer(W, b, (), W, b))
    assert load(path) == FloatTransformer(W, b, (), W, b)


def test_an_instance_over_the_users_own_datum_needs_the_datum_again(path):
    doc = Occurrence(frozenset, int, operator.contains)
    documents = Vec(Dim(2), [frozenset({1, 2}), frozenset()])
    instance = bow_embedding(doc, documents, Vec(Dim(2), [2, 3]), RATIONALS)
    save(path, instance)
    assert load(path, occurrence=doc) == instance
    with pytest.raises(InputError, match="occurrence="):
        load(path)


def test_a_changed_entry_fails_valid_bow_on_loading(path):
    with pytest.raises(ContractError, match=r"ValidBOW fails at row 1, column 0.*saved\.json"):
        load(edited(path, embed(["a", "b"]), ["matrix", 1, 0], 1))


@pytest.mark.parametrize(
    ("place", "replacement", "message"),
    [
        (["version"], 2, "version is 2"),
        (["kind"], "tensor", '"kind" must be one of vector, '),
        (["numbers"], "floats", "unknown format.*rationals"),
        (["rows"], 0, "rows: .*greater than or equal to 1"),
        (["rows"], 3, "MatchingShapes"),
        (["sentinel"], [], "sentinel: a vector needs"),
        (["sentinel"], [1, "inf"], r"sentinel\[1\]: inf is not one of the rationals"),
        (["Q"], [[1]], "MatchingShapes"),
        (["Q"], {"shape": [10**12, 1], "entries": []}, "Q passes the limit"),
        (["phi1", "layers", 1], {"layer": "step"}, r'phi1\.layers\[1\]: "layer" must be one of'),
        (["phi1", "layers", 1, "inputs"], 5, r"phi1\.layers\[1\]: MatchingShapes"),
        (["phi1", "layers", 0, "W", 0, 1], "x", r"phi1\.layers\[0\]\.W\[0\]\[1\]: 'x' is not"),
        (["phi2"], {"layer": "select", "inputs": 3, "sources": [3]}, "phi2: .*no index"),
        (["phi3"], 1, "phi3 is not a known key"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_the_place(path, place, replacement, message):
    with pytest.raises(InputError, match=rf"saved\.json: .*{message}"):
        load(edited(path, sentinel_transformer(RATIONALS), place, replacement))


@pytest.mark.parametrize(
    ("place", "replacement", "message"),
    [(["documents", 1], 7, "expected a string"), (["keywords"], ["a"], "matrix is 2 × 2")],
)
def test_a_faulty_instance_is_refused(path, place, replacement, message):
    with pytest.raises(InputError, match=message):
        load(edited(path, embed(["a", "b"]), place, replacement))


@pytest.mark.parametrize("depth", [1000, 100_000])
def test_layers_nested_without_end_are_refused(path, depth):
    opening, closing = '{"layer": "compose", "layers": [' * depth, "]}" * depth
    relu = '{"layer": "relu", "inputs": 1}'
    path.write_text(f'{{"version": 1, "kind": "mlp", "mlp": {opening}{relu}{closing}}}')
    with pytest.raises(InputError, match="too deeply"):
        load(path)


def test_another_kind_than_the_one_asked_for_is_refused(path):
    save(path, vector([1]))
    with pytest.raises(InputError, match="holds no Mat"):
        load(path, Mat)


def test_what_json_cannot_hold_is_refused_and_the_old_file_stays(path, monkeypatch):
    path.write_text("old")
    anything = Occurrence(object, object, operator.is_)
    opaque = Vec(Dim(1), [(1, 2)])
    for value, error in (
        (AssumedContinuous(Dim(1), Dim(1), RATIONALS, lambda x: x), ArgumentError),
        (bow_embedding(anything, opaque, opaque, RATIONALS), ArgumentError),
        (Vec(Dim(1), [exp(REALS(1))]), BowsimError),
        ([[1]], ArgumentError),
    ):
        with pytest.raises(error):
            save(path, value)
    monkeypatch.setattr("bowsim.files.exact_json.MAX_JSON_BYTES", 10)
    with pytest.raises(LimitError, match="could not be read back"):
        save(path, vector([1]))
    assert path.read_text() == "old"


def test_every_layer_of_the_library_has_a_spelling():
    own = {cls for cls in MLP.__subclasses__() if cls.__module__.startswith("bowsim.")}
    assert {cls.__name__.lower() for cls in own - {AssumedContinuous}} == {
        name.replace("-", "") for name in objects._LAYERS
    }
