/-!
# Indices

A dimension is a natural number, and its indices are `Fin n`. These functions move between the
indices of `n + 1`, `a + b`, `a * b` or `a ^ b` and those of the parts.
-/

namespace Bowsim

variable {β : Type}

/-- The integer `k` as an index. Python refuses a `k` that is out of range. -/
def index (n : Nat) [NeZero n] (k : Int) : Fin n := Fin.ofNat n k.toNat

/-- An index of `n`, as the same index of `n + 1`. -/
abbrev succIndex (n : Nat) (i : Fin n) : Fin (n + 1) := i.castSucc

/-- `lifted i` at an index `i` of `n`, and `last` at the one more. -/
def succCases (n : Nat) (k : Fin (n + 1)) (lifted : Fin n → β) (last : β) : β :=
  if h : k.val < n then lifted ⟨k, h⟩ else last

/-- The place in `a + b` of an index of `a`. -/
abbrev leftIndex (a b : Nat) (i : Fin a) : Fin (a + b) := i.castAdd b

/-- The place in `a + b` of an index of `b`. -/
abbrev rightIndex (a b : Nat) (j : Fin b) : Fin (a + b) := j.natAdd a

/-- `left i` at an index `i` of `a`, and `right j` at an index `j` of `b`. -/
def sumCases (a b : Nat) (k : Fin (a + b)) (left : Fin a → β) (right : Fin b → β) : β :=
  if h : k.val < a then left ⟨k, h⟩ else right ⟨k - a, by omega⟩

/-- The place of the pair `(i, j)`, in lexicographic order. -/
def pairIndex (a b : Nat) (i : Fin a) (j : Fin b) : Fin (a * b) :=
  ⟨i * b + j, calc
    i * b + j < (i + 1) * b := by rw [Nat.succ_mul]; omega
    _ ≤ a * b := Nat.mul_le_mul_right b i.isLt⟩

/-- The first member of the pair at `k`. -/
def firstIndex (a b : Nat) (k : Fin (a * b)) : Fin a :=
  ⟨k / b, Nat.div_lt_of_lt_mul (Nat.mul_comm a b ▸ k.isLt)⟩

/-- The second member of the pair at `k`. -/
def secondIndex (a b : Nat) (k : Fin (a * b)) : Fin b :=
  ⟨k % b, Nat.mod_lt _ (Nat.pos_of_mul_pos_left k.pos)⟩

/-- The value at `t` of the function at `k`: digit `t` of `k` in base `a`, from the left. -/
def digitIndex (a b : Nat) (k : Fin (a ^ b)) (t : Fin b) : Fin a :=
  ⟨k / a ^ (b - 1 - t) % a, Nat.mod_lt _ <| by
    have := Nat.pow_pos_iff.mp k.pos
    have := t.pos
    omega⟩

end Bowsim
