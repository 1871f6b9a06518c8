"""Lean computes the same bits as Python, for the operations and formats of hardware."""

import random
from fractions import Fraction

import pytest

from bowsim.lean.toolchain import run_lake
from bowsim.numbers.formats import FloatFormat, Rounding
from bowsim.numbers.functions import convert, erf, fma, tanh

pytestmark = [pytest.mark.lean, pytest.mark.xdist_group("tabulated")]

named = FloatFormat.named
UNARY = {"HasErf.erf": erf, "HasTanh.tanh": tanh, "exp": lambda x: x.exp()}
UNARY["sqrt"] = lambda x: x.sqrt()
BINARY = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__"}


def lean_type(F):
    if F.is_ieee:
        return f"Fp ⟨{F.p}, {F.q}⟩"
    first, *rest = F.rounding.value.split("_")
    rule = first + "".join(map(str.title, rest))
    fields = f"{F.p}, {F.emin}, {F.largest}, .{F.overflow.value}, HardwareFormat.{rule}"
    return f"HardwareFloat ⟨{fields}⟩"


def word(x):
    return f"{x.dyadic[0]} {x.dyadic[1]}" if x.is_finite else f"{x} 0"


def cases(F, count):
    draw, last, other = random.Random(F.name), F.grid.last_ordinal, named("bf16")
    edges = [F.zero, F.smallest, -F.smallest, F.largest, -F.largest, F.nan, -F.infinity]
    xs = edges + [F(Fraction(draw.randint(-7000, 7000), 1001)) for _ in range(count)]
    xs += [F.at(draw.randint(-last, last)) for _ in range(count)]
    for x in xs:
        y, z = draw.choice(xs), draw.choice(xs)
        results = [f(x) for f in UNARY.values()] + [getattr(x, m)(y) for m in BINARY.values()]
        yield x, y, z, *results, fma(x, y, z), x.maximum(y), convert(convert(x, other), F)


PROGRAM = """import Bowsim.Prelude
open Bowsim HasExact
def values : List String → List ExactValue
  | m :: e :: rest => (match m with
    | "nan" => .nan | "inf" => .infinite false | "-inf" => .infinite true
    | _ => .finite (m.toInt! * (2 : Rat) ^ e.toInt!)) :: values rest
  | _ => []
def wrong (α : Type) [Arith α] [HasExact α] [HasErf α] [HasTanh α] [HasExp α] [HasSqrt α]
    [HasFma α] (lines : List String) : List String :=
  lines.filter fun line => match values (line.splitOn " ") with
    | x :: y :: z :: expected =>
      let (x, y, z) : α × α × α := (round x, round y, round z)
      [RESULTS, HasFma.fma x y z, maximum x y, convert α (convert (Fp ⟨7, 8⟩) x)].map exact
        != expected
    | _ => true
example : exact (HasErf.erf (1 : Fp ⟨10, 5⟩)) = .finite (863 / 1024) := by decide +kernel
#eval (wrong (Fp ⟨2, 4⟩) ["1 0 1 0 1 0 1 0"]).length
"""


def test_every_operation_agrees_in_every_kind_of_format(tabulated_library, tmp_path):
    names = "p2q4 fp16 bf16 fp32 fp64 fp8 e4m3fnuz fp4 fp6 float8_e5m2_saturating fp8_up".split()
    formats = [*map(named, names), *(named("fp16").with_rounding(rule) for rule in Rounding)]
    results = [f"{name} x" for name in UNARY] + [f"x {symbol} y" for symbol in BINARY]
    text = PROGRAM.replace("RESULTS", ", ".join(results))
    for F in formats:
        lines = ", ".join(f'"{" ".join(map(word, case))}"' for case in cases(F, 15))
        text += f"#eval wrong ({lean_type(F)}) [{lines}]\n"
    file = tmp_path / "Hardware.lean"
    file.write_text(text, "utf-8")
    output = run_lake(tabulated_library, "env", "lean", str(file))
    assert output.split() == ["1"] + ["[]"] * len(formats), output
