import Bowsim.Prelude.Field

/-!
# Conversion, fused multiply-add, erf and tanh

The operations that a network needs beyond `Arith`. Each is defined once, on exact values, and a
float format rounds its result.
-/

namespace Bowsim

/-- A rational, an infinity or NaN: the exact value of a float. -/
inductive ExactValue where
  | finite (value : Rat)
  | infinite (negative : Bool)
  | nan
  deriving DecidableEq

namespace ExactValue

protected def neg : ExactValue → ExactValue
  | finite a => finite (-a)
  | infinite s => infinite !s
  | nan => nan

protected def add : ExactValue → ExactValue → ExactValue
  | finite a, finite b => finite (a + b)
  | infinite s, finite _ | finite _, infinite s => infinite s
  | infinite s, infinite t => if s = t then infinite s else nan
  | _, _ => nan

protected def mul : ExactValue → ExactValue → ExactValue
  | finite a, finite b => finite (a * b)
  | infinite s, finite a | finite a, infinite s =>
    if a = 0 then nan else infinite (s != decide (a < 0))
  | infinite s, infinite t => infinite (s != t)
  | _, _ => nan

/-- The one zero counts as +0. -/
protected def div : ExactValue → ExactValue → ExactValue
  | finite a, finite b =>
    if b = 0 then (if a = 0 then nan else infinite (a < 0)) else finite (a / b)
  | infinite s, finite b => infinite (s != decide (b < 0))
  | finite _, infinite _ => finite 0
  | _, _ => nan

/-- The order of the line. Every comparison with NaN is false. -/
protected def le : ExactValue → ExactValue → Bool
  | nan, _ | _, nan => false
  | finite a, finite b => a ≤ b
  | infinite s, infinite t => s || !t
  | infinite s, _ => s
  | _, infinite t => !t

end ExactValue

/-- A number system whose values are rationals, infinities or NaN. -/
class HasExact (α : Type) where
  /-- The exact value. -/
  exact : α → ExactValue
  /-- An exact value, rounded once. -/
  round : ExactValue → α

/-- A number system with a fused multiply-add. -/
class HasFma (α : Type) where
  /-- x · y + z, rounded once. -/
  fma : α → α → α → α

/-- A number system with an error function. -/
class HasErf (α : Type) where
  erf : α → α

/-- A number system with a hyperbolic tangent. -/
class HasTanh (α : Type) where
  tanh : α → α

namespace HasExact
variable {α : Type} [HasExact α]

/-- `x` in another number system, rounded once. -/
def convert (β : Type) [HasExact β] (x : α) : β := round (exact x)

/-- The value of a finite `x`; 0 for the infinities and NaN. -/
def fraction (x : α) : Rat :=
  match exact x with
  | .finite a => a
  | _ => 0

/-- `x` is neither an infinity nor NaN. -/
def IsFinite (x : α) : Prop := exact x = .finite (fraction x)

instance (x : α) : Decidable (IsFinite x) := inferInstanceAs (Decidable (_ = _))

/-- x · y + z on the exact values, rounded once. -/
def fused (x y z : α) : α := round (((exact x).mul (exact y)).add (exact z))

end HasExact

/-- Python refuses to make a fraction of an infinity or NaN. -/
instance : HasExact Rat where
  exact := .finite
  round | .finite a => a | _ => 0

instance {α : Type} [OrderedField α] : HasFma α := ⟨fun x y z => x * y + z⟩

/-- A rational stand-in, like that for exp. It is odd, increasing, and between −1 and 1. -/
instance : HasErf Rat := ⟨fun x => x / (1 + x.abs)⟩

/-- The same stand-in as for erf. -/
instance : HasTanh Rat := ⟨HasErf.erf⟩

/-- `x` in exact arithmetic, and `mend x` in rounded. It is a `match`, and no function, so that
over a field `unfold`, `rw`, `simp` and `grind` see through it to `x`. -/
scoped macro "ifRounded " x:term:max mend:term:max : term =>
  `(match Arith.mends (type_of% $x) with | true => $mend $x | false => $x)

end Bowsim
