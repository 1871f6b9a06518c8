import Bowsim.Prelude.FloatFormat

/-!
# A claim in one format
-/

namespace Bowsim

/-- The case `F` of a claim whose first variable is a format: `HoldsFor AdditionCommutes ⟨2, 4⟩`. -/
abbrev HoldsFor (claim : Prop) (F : FloatFormat) {cases : FloatFormat → Prop}
    (_unfolds : claim = ∀ F, cases F := by exact rfl) : Prop :=
  cases F

end Bowsim
