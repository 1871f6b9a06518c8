/-!
# Vectors

A vector is a function on indices, as in the blueprint.
-/

namespace Bowsim

/-- A family of `n` values. -/
abbrev Vec (β : Type) (n : Nat) := Fin n → β

variable {β : Type}

/-- The vector whose coordinate `i` is `entry i`. -/
def vec (n : Nat) (entry : Fin n → β) : Vec β n := entry

@[simp, grind =] theorem vec_apply {n : Nat} (entry : Fin n → β) (i : Fin n) :
    vec n entry i = entry i := rfl

scoped instance {n : Nat} [DecidableEq β] : DecidableEq (Vec β n) := fun v w =>
  decidable_of_iff (∀ i, v i = w i) funext_iff.symm

end Bowsim
