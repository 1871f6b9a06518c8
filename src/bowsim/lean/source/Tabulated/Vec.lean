/-!
# Vectors, tabulated

This file takes the place of `Bowsim/Prelude/Vec.lean` in a package that evaluates definitions.
A vector that is a function is computed again at each index; this one is computed once.
-/

namespace Bowsim

/-- A family of `n` values. -/
structure Vec (β : Type) (n : Nat) where
  values : Vector β n
  deriving DecidableEq

variable {β : Type}

instance {n : Nat} : CoeFun (Vec β n) fun _ => Fin n → β := ⟨fun v i => v.values[i]⟩

/-- The vector whose coordinate `i` is `entry i`. -/
def vec (n : Nat) (entry : Fin n → β) : Vec β n := ⟨Vector.ofFn entry⟩

@[simp] theorem vec_apply {n : Nat} (entry : Fin n → β) (i : Fin n) : vec n entry i = entry i := by
  simp [vec]

instance {n : Nat} [Nonempty β] : Nonempty (Vec β n) := ⟨vec n fun _ => Classical.ofNonempty⟩

instance {n : Nat} [Inhabited β] : Inhabited (Vec β n) := ⟨vec n fun _ => default⟩

end Bowsim
