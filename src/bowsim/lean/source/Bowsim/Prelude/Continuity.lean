import Bowsim.Prelude.Arith
import Bowsim.Prelude.Vec

/-!
# Continuity

The ε–δ definition, coordinate by coordinate. Over the reals it is the usual notion.
-/

namespace Bowsim

variable {α : Type} [Arith α]

/-- `x` and `y` differ by less than `δ`. -/
def Within (δ x y : α) : Prop := x - y < δ ∧ y - x < δ

/-- A scalar function of a vector is continuous everywhere. -/
def IsContinuousScalar {a : Nat} (f : Vec α a → α) : Prop :=
  ∀ (x : Vec α a) (ε : α), 0 < ε →
    ∃ δ, 0 < δ ∧ ∀ y : Vec α a, (∀ i, Within δ (x i) (y i)) → Within ε (f x) (f y)

variable (α) in
/-- Each coordinate of `f` is continuous everywhere. -/
def IsContinuous (a : Nat) {b : Nat} (f : Vec α a → Vec α b) : Prop :=
  ∀ j, IsContinuousScalar fun x => f x j

end Bowsim
