import Bowsim.Prelude.FloatFormat

/-!
# Floats and their arithmetic

`Fp F` holds the values of the format `F` and no others: the finite floats with one zero, the two
infinities and NaN. Each operation is the exact one, rounded to nearest with ties to even, and
treats infinities and NaN as IEEE 754 does. Equality is identity of values, so NaN equals NaN.
-/

namespace Bowsim

/-- A value of the floating-point format `F`. -/
inductive Fp (F : FloatFormat) where
  /-- The number `units` × ω, where ω is the smallest positive float. -/
  | finite (units : Int) (valid : F.OnGrid units.natAbs ∧ units.natAbs < F.limit)
  /-- ∞ or −∞. -/
  | infinite (negative : Bool)
  /-- Not a number. -/
  | nan
  deriving DecidableEq

namespace Fp
variable {F : FloatFormat}

/-- The float of a sign and a magnitude on the grid, or an infinity if that overflows. -/
def ofMagnitude (negative : Bool) (m : Nat) (onGrid : F.OnGrid m) : Fp F :=
  if fits : m < F.limit then
    finite (bif negative then -m else m) (by cases negative <;> simpa using ⟨onGrid, fits⟩)
  else infinite negative

/-- The float nearest to `a / b` units. -/
def ofRatio (a : Int) (b : Nat) : Fp F :=
  ofMagnitude (a < 0) (F.roundMagnitude a.natAbs b) (F.onGrid_roundMagnitude ..)

/-- The float nearest to `a` units. -/
def ofUnits (a : Int) : Fp F := ofRatio a 1

/-- The float nearest to an integer. -/
def ofInt (n : Int) : Fp F := ofUnits (n * F.scale)

instance {n : Nat} : OfNat (Fp F) n := ⟨ofInt n⟩

instance : Inhabited (Fp F) := ⟨nan⟩

/-- The value of a finite float; 0 for the infinities and NaN. -/
def exact : Fp F → Rat
  | finite a _ => mkRat a F.scale
  | _ => 0

instance : ToString (Fp F) where
  toString
    | nan => "nan"
    | infinite negative => if negative then "-inf" else "inf"
    | x => toString x.exact

instance : Repr (Fp F) := ⟨fun x _ => toString x⟩

/-- Negation, which is exact. -/
protected def neg : Fp F → Fp F
  | finite a valid => finite (-a) (by simpa using valid)
  | infinite negative => infinite !negative
  | nan => nan

/-- x ⊕ y. Opposite infinities give NaN. -/
protected def add : Fp F → Fp F → Fp F
  | finite a _, finite b _ => ofUnits (a + b)
  | infinite s, finite .. | finite .., infinite s => infinite s
  | infinite s, infinite t => if s = t then infinite s else nan
  | _, _ => nan

/-- x ⊗ y. Zero times an infinity is NaN. -/
protected def mul : Fp F → Fp F → Fp F
  | finite a _, finite b _ => ofRatio (a * b) F.scale
  | infinite s, finite a _ | finite a _, infinite s =>
    if a = 0 then nan else infinite (s != decide (a < 0))
  | infinite s, infinite t => infinite (s != t)
  | _, _ => nan

/-- x ⊘ y. The one zero counts as +0, so x ⊘ 0 is the infinity of the sign of x; 0 ⊘ 0 is NaN. -/
protected def div : Fp F → Fp F → Fp F
  | finite a _, finite b _ =>
    if b = 0 then (if a = 0 then nan else infinite (a < 0))
    else ofRatio (a * b.sign * F.scale) b.natAbs
  | infinite s, finite b _ => infinite (s != decide (b < 0))
  | finite .., infinite _ => 0
  | _, _ => nan

instance : Neg (Fp F) := ⟨Fp.neg⟩
instance : Add (Fp F) := ⟨Fp.add⟩
instance : Sub (Fp F) := ⟨fun x y => x + -y⟩
instance : Mul (Fp F) := ⟨Fp.mul⟩
instance : Div (Fp F) := ⟨Fp.div⟩

/-- The place of a float on the line, in units, with the infinities just past the finite floats. -/
def place : Fp F → Int
  | finite a _ => a
  | infinite negative => bif negative then -F.limit else F.limit
  | nan => 0

/-- The float is NaN. -/
def IsNaN (x : Fp F) : Prop := x = nan

/-- The float is ∞ or −∞. -/
def IsInfinite (x : Fp F) : Prop := x = infinite false ∨ x = infinite true

/-- The float is neither an infinity nor NaN. -/
def IsFinite (x : Fp F) : Prop := ¬x.IsNaN ∧ ¬x.IsInfinite

instance (x : Fp F) : Decidable x.IsNaN := inferInstanceAs (Decidable (_ = _))
instance (x : Fp F) : Decidable x.IsInfinite := inferInstanceAs (Decidable (_ ∨ _))
instance (x : Fp F) : Decidable x.IsFinite := inferInstanceAs (Decidable (_ ∧ _))

/-- The float is finite, and the last bit of its mantissa is zero. -/
def IsEven (x : Fp F) : Prop := x.IsFinite ∧ x.place.natAbs / F.spacing x.place.natAbs % 2 = 0

/-- The float is 2^e or −2^e, for an integer e. -/
def IsPowerOfTwo (x : Fp F) : Prop := x.IsFinite ∧ x.place.natAbs = 2 ^ x.place.natAbs.log2

instance (x : Fp F) : Decidable x.IsEven := inferInstanceAs (Decidable (_ ∧ _))
instance (x : Fp F) : Decidable x.IsPowerOfTwo := inferInstanceAs (Decidable (_ ∧ _))

/-- Every comparison with NaN is false. -/
instance : LE (Fp F) := ⟨fun x y => x ≠ nan ∧ y ≠ nan ∧ x.place ≤ y.place⟩

/-- Every comparison with NaN is false. -/
instance : LT (Fp F) := ⟨fun x y => x ≠ nan ∧ y ≠ nan ∧ x.place < y.place⟩

instance : DecidableLE (Fp F) := fun _ _ => inferInstanceAs (Decidable (_ ∧ _))
instance : DecidableLT (Fp F) := fun _ _ => inferInstanceAs (Decidable (_ ∧ _))

/-- The greater of two floats; NaN if either is NaN. -/
protected def maximum (x y : Fp F) : Fp F :=
  if x ≤ y then y else if y ≤ x then x else nan

/-- The greater of `x` and 0; NaN at NaN. -/
protected def relu (x : Fp F) : Fp F := x.maximum 0

/-- The absolute value. -/
protected def abs (x : Fp F) : Fp F := if x.place < 0 then -x else x

/-- x⁺, the least float above `x`. Ω⁺ is ∞; ∞ and NaN stay as they are. -/
def next : Fp F → Fp F
  | nan => nan
  | infinite false => infinite false
  | x => ofUnits (x.place + F.spacing (if x.place < 0 then x.place.natAbs - 1 else x.place.natAbs))

/-- x⁻, the greatest float below `x`. -/
def previous (x : Fp F) : Fp F := -(-x).next

end Fp

namespace FloatFormat
variable (F : FloatFormat)

/-- The float nearest to `x`, ties to even; an infinity from `overflowThreshold` on. -/
def round (x : Rat) : Fp F := .ofRatio (x.num * F.scale) x.den

/-- ∞. -/
def infinity : Fp F := .infinite false

/-- Not a number. -/
def nan : Fp F := .nan

/-- ω, the smallest positive float. -/
def smallest : Fp F := .ofUnits 1

/-- Ω, the largest finite float. -/
def largest : Fp F := F.infinity.previous

/-- Ω plus half of the last step: the least number that rounds to ∞. -/
def overflowThreshold : Rat := mkRat (2 * F.limit - F.spacing (F.limit - 1)) (2 * F.scale)

end FloatFormat
end Bowsim
