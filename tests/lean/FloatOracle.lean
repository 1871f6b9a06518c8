import Bowsim.Prelude.Float

/-!
Answers questions about floats, one a line: `p q kind arguments…`. A float is given by its bit
pattern, which Lean's own `Float.Model` decodes. The answer is a line of exact values and booleans.
-/

open Bowsim Float.Model

/-- The value of a bit pattern, with the two zeros merged. -/
def decode (F : FloatFormat) (spec : Format) (bits : BitVec spec.numBits) : Fp F :=
  match UnpackedFloat.unpack spec bits with
  | .notANumber => .nan
  | .infinity sign => .infinite (sign == .negative)
  | .zero _ => 0
  | .finite sign mantissa exponent _ =>
    .ofUnits (sign.apply (mantissa * 2 ^ (exponent - spec.minExponent).toNat))

def tests (holds : List Bool) : List String := holds.map toString

def answer (F : FloatFormat) (spec : Format) : String → List Int → List String
  | "constants", [] =>
    [F.smallest, F.largest].map toString ++ [toString F.overflowThreshold] ++
      [F.mantissaBits, F.exponentBits, F.minExponent, F.maxExponent].map toString ++
      tests [F.Condition1]
  | "values", [] => F.values.map toString
  | "round", [a, b] => [toString (F.round (mkRat a b.toNat))]
  | "unary", [a] =>
    let x := decode F spec a
    [x, -x, x.abs, relu x, exp x, sqrt x, x.next, x.previous].map toString ++
      tests [x.IsFinite, x.IsNaN, x.IsEven, x.IsPowerOfTwo]
  | "binary", [a, b] =>
    let (x, y) := (decode F spec a, decode F spec b)
    [x + y, x - y, x * y, x / y, maximum x y].map toString ++ tests [x < y, x ≤ y, x = y]
  | "model", [a, b] =>
    let (x, y) := (UnpackedFloat.unpack spec a, UnpackedFloat.unpack spec b)
    [UnpackedFloat.add, UnpackedFloat.sub, UnpackedFloat.mul, UnpackedFloat.div].map fun operation =>
      toString (decode F spec ((operation spec x y).pack spec))
  | _, _ => ["unknown question"]

def main : IO Unit := do
  let output ← IO.getStdout
  for line in ← (← IO.getStdin).lines do
    let p :: q :: kind :: arguments := line.splitOn " " | throw (.userError s!"cannot read {line}")
    let F : FloatFormat := ⟨p.toNat!, q.toNat!⟩
    let spec : Format := ⟨F.p - 1 + 1, Nat.succ_pos _, F.q - 1 + 1, Nat.succ_pos _⟩
    output.putStrLn (" ".intercalate (answer F spec kind (arguments.map String.toInt!)))
