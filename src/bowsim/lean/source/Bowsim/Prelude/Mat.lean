import Bowsim.Prelude.Arith
import Bowsim.Prelude.Vec

/-!
# Matrices
-/

namespace Bowsim

/-- An `n × d` matrix is the vector of its rows. -/
abbrev Mat (α : Type) (n d : Nat) := Vec (Vec α d) n

variable {α β : Type}

/-- The matrix whose entry `(i, j)` is `entry i j`. -/
def mat (n d : Nat) (entry : Fin n → Fin d → α) : Mat α n d := vec n fun i => vec d (entry i)

@[simp] theorem mat_apply {n d : Nat} (entry : Fin n → Fin d → α) (i : Fin n) (j : Fin d) :
    mat n d entry i j = entry i j := by
  simp only [mat, vec_apply]

/-- The matrix whose column `j` holds `weight j` in row `source j`, and 0 elsewhere. -/
def selector [Arith α] (n d : Nat) (source : Fin d → Fin n) (weight : Fin d → α) : Mat α n d :=
  mat n d fun i j => if i = source j then weight j else 0

/-- The coordinates of a vector, in order. -/
def entries {n : Nat} (v : Vec β n) : List β := List.ofFn fun i => v i

/-- The vector with these coordinates. -/
def vecOf (n : Nat) (values : List β) (fits : values.length = n := by rfl) : Vec β n :=
  vec n fun i => values[i.val]'(fits ▸ i.isLt)

end Bowsim
