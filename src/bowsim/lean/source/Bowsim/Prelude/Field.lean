import Bowsim.Prelude.Arith

/-!
# Ordered fields, and the laws of exp and √

These are all that the proofs assume of the real numbers.
-/

namespace Bowsim
open Lean Std

/-- A linearly ordered field. -/
class OrderedField (α : Type) extends
    Grind.Field α, LE α, LT α, LawfulOrderLT α, IsLinearOrder α, Grind.OrderedRing α where
  [decEq : DecidableEq α]
  [decLe : DecidableLE α]
  [decLt : DecidableLT α]

attribute [local instance] Grind.Semiring.natCast Grind.Ring.intCast in
instance OrderedField.toArith {α : Type} [field : OrderedField α] : Arith α where
  ofNat := field.ofNat
  decEq := field.decEq
  decLe := field.decLe
  decLt := field.decLt
  ofRat q := (q.num : α) / (q.den : α)
  maximum x y := @ite _ (x ≤ y) (field.decLe x y) y x
  rounds := false

/-- The four laws of the exponential that the proofs use. -/
class ExpLaws (α : Type) [OrderedField α] [HasExp α] : Prop where
  exp_pos : ∀ x : α, 0 < exp x
  exp_lt_exp : ∀ x y : α, x < y → exp x < exp y
  exp_zero : exp (0 : α) = 1
  two_mul_exp_le : ∀ x : α, 2 * exp x ≤ exp (x + 1)

/-- The laws of the square root. No rational function has them. -/
class SqrtLaws (α : Type) [OrderedField α] [HasSqrt α] : Prop where
  sqrt_nonneg : ∀ x : α, 0 ≤ x → 0 ≤ sqrt x
  sqrt_mul_self : ∀ x : α, 0 ≤ x → sqrt x * sqrt x = x

instance : OrderedField Rat where

/-- A rational stand-in for exp. It is not the exponential, but it has the four laws. -/
instance : HasExp Rat where
  exp x := 2 ^ x.floor * (1 + x - x.floor)

/-- The square root of a rational that has one, which is all that Python returns. -/
instance : HasSqrt Rat where
  sqrt x := mkRat x.num.toNat.sqrt x.den.sqrt

end Bowsim
