"""Every definition of the library that can be evaluated has the same values in Python and Lean."""

import json
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

import bowsim as bs
from bowsim import fast
from bowsim import network as nn
from bowsim.constructions import Table, compile_table, plans
from bowsim.constructions.premises import build_plan
from bowsim.core.types import STATEMENT
from bowsim.fast.layers import embedded, step_of
from bowsim.fast.watch import Watch
from bowsim.files.model import parse_model
from bowsim.floats import FloatTransformer, equivariant_at, preserves_equality_at, swap_first_two
from bowsim.ir.tree import Function, Role
from bowsim.ir.typerules import holds_functions, is_static
from bowsim.ir.values import NoTermError
from bowsim.lean.print.names import Names
from bowsim.library import library_modules
from bowsim.network.encoder import gelu
from bowsim.similarity.problems.reductions import keeps_answer
from bowsim.testing.cases import cases_of
from bowsim.testing.sources import NoCase, Seeded
from bowsim.translate.program import translate
from bowsim.variables import L, N, S
from support.agreement import Case, disagreements, proposition, run_lean
from support.networks import tiny_encoder

pytestmark = [pytest.mark.lean, pytest.mark.xdist_group("tabulated")]

REFERENCE = Path(__file__).parents[1] / "reference" / "floats.json"

# Formats drawn at random have exponents that no power could be taken to, so real ones stand in.
HARDWARE = {type(x): x for x in (nn.quantiser("nvfp4"), nn.tensor_core("h100", "fp8"))}
HARDWARE |= {type(x): x for x in [nn.quantiser("mxfp6").element]}
# Random arguments do not suit these, or √½ is irrational. The encoder's test compares them.
IN_THE_ENCODER = {nn.LeftToRight, nn.Fused, nn.Pairwise, nn.Blocked, nn.OnTensorCore}
IN_THE_ENCODER |= {gelu, nn.GELU, nn.MeanPooling, nn.MaxPooling}

# Lean has no term for an arbitrary Python function, so these hand the library exported ones.


@bs.definition
def with_occurrence(
    D: bs.Vec[N, int], K: bs.Vec[L, int], E: bs.Mat[N, L, S]
) -> tuple[bs.Mat[N, L, S], S, tuple[bool, ...]]:
    doc = bs.Occurrence(int, int, lambda d, k: (d + k) % 3 > 0)
    right = bs.bow_embedding(doc, D, K, E.numbers)
    answers = (
        bs.valid_bow(doc, D, K, E),
        bs.input_contract(doc, D, K, right.E),
        bs.nonzero_rows(doc, D, K, E),
        bs.row_is_bow(doc, D[0], K, E[0]),
        bs.row_is_bow(doc, D[0], K, bs.bow(doc, D[0], K, E.numbers)),
        right.is_valid(),
        right.has_nonzero_rows(),
    )
    return right.E, bs.occurrence_value(doc, D[0], K[0], E.numbers), answers


@bs.definition
def with_problem(marks: bs.Mat[N, L, S], t: Fraction, output: S) -> tuple[bool, ...]:
    n, l, numbers = marks.rows, marks.columns, marks.numbers
    E = bs.mat(n, l, lambda i, r: numbers(1) if marks[i][r] > 0 else numbers(0))
    problem, lifted = bs.max_ip(n, l, t, numbers), bs.SentinelAugmentation(E, E[0])
    return (
        problem.classified_once(E),
        problem.classify(E),
        lifted.lifted_valid(problem),
        lifted.lifted_yes(problem),
        lifted.lifted_no(problem),
        bs.accepts_if_yes(problem, E, output),
        bs.rejects_if_no(problem, E, output),
        keeps_answer(problem, E, bs.ov(n, l, numbers), E),
    )


@bs.definition
def with_function(X: bs.Mat[L, N, S], W: bs.Mat[N, N, S]) -> tuple[bool, bool, bs.Vec[N, S]]:
    f = bs.AssumedContinuous(W.rows, W.rows, W.numbers, lambda x: bs.complement(x))
    return (
        equivariant_at(lambda Y: bs.matmul(Y, W), swap_first_two(X.columns), X),
        preserves_equality_at(lambda Y: bs.matmul(Y, W), X),
        f.apply(W[0]),
    )


@pytest.fixture(scope="module")
def program():
    return translate([*library_modules(), sys.modules[__name__]])


def can_be_evaluated(d):
    return (
        isinstance(d, Function)
        and d.role in (Role.DEFINITION, Role.METHOD, Role.SUBCLASS)
        and d.result != STATEMENT
        and not is_static(d.result)
    )


def takes_functions(d):
    return isinstance(d, Function) and any(map(holds_functions, d.parameters.values()))


def some_cases(program, names, function, numbers, count):
    target = function.origin.target
    owner = function.owner and function.owner.type.cls
    classes = {name: getattr(t, "cls", None) for name, t in function.parameters.items()}
    given = {name: HARDWARE[cls] for name, cls in classes.items() if cls in HARDWARE}
    space = cases_of(target, lambda _: given, numbers=numbers, max_size=3, owner=owner)
    found = []
    for seed in range(200):
        try:
            with bs.rational_exp():
                arguments = space.one(Seeded(seed))[0]
                case = Case(function, arguments, target(**arguments))
                if len(proposition(program, names, case)) < 6000 and case not in found:
                    found.append(case)
        except (NoCase, NoTermError, bs.BowsimError, ArithmeticError, IndexError, ValueError):
            continue  # Lean is promised to agree only where Python returns
        if len(found) == count:
            break
    return found


@pytest.mark.parametrize(
    ("numbers", "count"),
    [
        (bs.RATIONALS, 2),
        pytest.param(bs.RATIONALS, 6, marks=pytest.mark.sweep),
        pytest.param(bs.FloatFormat(2, 4), 2, marks=pytest.mark.sweep),
    ],
    ids=str,
)
def test_every_definition_agrees(program, tabulated_library, numbers, count):
    names = Names(program)
    functions = list(filter(can_be_evaluated, program.declarations))
    functions = [f for f in functions if f.origin.target not in IN_THE_ENCODER]
    cases = [case for f in functions for case in some_cases(program, names, f, numbers, count)]
    compared = {case.function for case in cases}
    # What takes a function is compared through a definition that calls it.
    compared |= {used for f in compared for used in f.uses if takes_functions(used)}
    assert [f.origin.name for f in functions if f not in compared] == []
    with bs.rational_exp():  # A layer is compared by applying it.
        assert disagreements(tabulated_library, program, cases) == []


def test_a_wrong_value_is_seen(program, tabulated_library):
    v, layer = bs.vector([1, 2]), bs.ReLU(bs.Dim(2), bs.RATIONALS)
    right = [
        Case(program.find(bs.inner), {"v": v, "w": v}, 5),
        Case(program.find(bs.is_binary), {"v": v}, False),
        Case(program.find(bs.ReLU), {"dim": v.dim, "numbers": v.numbers}, layer),
    ]
    results = 6, True, bs.Affine(bs.matrix([[1, 0], [0, 1]]), v)
    wrong = [replace(case, result=result) for case, result in zip(right, results, strict=True)]
    assert disagreements(tabulated_library, program, right + wrong) == wrong


def test_forward_passes_agree_between_the_definition_the_kernels_and_lean(
    program, tabulated_library
):
    cases, apply = [], program.find(FloatTransformer.apply)
    for record in json.loads(REFERENCE.read_text())["forward"]:
        if len(str(record["model"])) > 6000:  # Lean takes minutes to read such a literal
            continue
        F = bs.FloatFormat(record["p"], record["q"])
        model = parse_model({"version": 1, "format": F.name, **record["model"]})
        for X in (bs.matrix(case["X"], F) for case in record["cases"][:1]):
            assert fast.forward(model, X, method="kernel") == model.apply(X)
            cases.append(Case(apply, {"self": model, "X": X}, model.apply(X)))
    assert len({case.result.numbers for case in cases}) >= 4
    assert disagreements(tabulated_library, program, cases) == []


def test_lean_plans_and_builds_a_table_as_the_compiler_does(program, tabulated_library):
    """Random arguments seldom make a table, and seldom a plan."""
    F, inputs = bs.FloatFormat(2, 4), [[1, 2, 3], [2, 1, 3], [1, 3, 2], [2, 2, 2]]
    rows = Table.of([([X], [[X[2] - x for x in X]]) for X in inputs], F).rows
    cases = [
        Case(program.find(planner), {"F": F, "rows": rows}, planner(F, rows))
        for planner in (plans.plan_by_token, plans.plan_by_counts, plans.plan_by_order)
    ]
    for narrow, plan in (False, cases[2].result), (True, plans.plan_by_counts(F, rows[:1])):
        arguments = {"F": F, "plan": plan, "narrow": narrow}
        cases.append(Case(program.find(build_plan), arguments, build_plan(**arguments)))
    assert all(case.result.n == 3 and case.result.cases for case in cases[:3])
    assert disagreements(tabulated_library, program, cases) == []


def test_an_encoder_has_the_same_bits_by_definition_by_kernel_and_in_lean(
    program, tabulated_library
):
    cases, apply, ids, watch = [], program.find(nn.Encoder.apply), (3, 0, 6), Watch((3,))
    for precision in (
        nn.Precision("float32", sums="fused"),
        nn.Precision("float16", softmax="float32", norm="float32", sums="pairwise"),
        nn.Precision("bfloat16", accumulate="float32"),
        nn.Precision("float8_e5m2", accumulate="float16", sums="blocked3"),
        nn.Precision("bfloat16", accumulate="h100", operands="nvfp4"),
    ):
        encoder = tiny_encoder(precision, by_maximum=precision.sums == "blocked3")
        X = step_of(encoder.layers).run(embedded(encoder.embedding, [list(ids)], watch), watch)
        defined = encoder.apply(ids)
        assert all(x.is_finite for x in defined) and X[:, 0].tolist() == list(map(float, defined))
        cases.append(Case(apply, {"self": encoder, "ids": ids}, defined))
    off = replace(cases[-1], result=bs.Vec(defined.dim, [x.next_up() for x in defined]))
    assert disagreements(tabulated_library, program, [*cases, off]) == [off]


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([([[1, -224]], [["1/256", 3]])], id="lookup"),
        pytest.param(
            [([[1, 2]], [[2, 3]]), ([[1, 1]], [[-4, -4]])], id="counting", marks=pytest.mark.sweep
        ),
    ],
)
def test_the_kernel_checks_the_outputs_of_a_compiled_model(program, tabulated_library, rows):
    F = bs.FloatFormat(2, 4)
    model, apply = compile_table(rows, F).transformer, program.find(FloatTransformer.apply)
    commands = []
    for k, (X, Y) in enumerate(rows):
        case = Case(apply, {"self": model, "X": bs.matrix(X, F)}, bs.matrix(Y, F))
        statement = proposition(program, Names(program), case)
        commands += [f"theorem row{k} : {statement} := by decide +kernel", f"#print axioms row{k}"]
    output = run_lean(tabulated_library, program, commands)
    assert output.count("'User.row") == len(rows)
    assert "sorryAx" not in output and "native" not in output
