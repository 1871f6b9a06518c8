import Bowsim.Prelude

/-!
# Indices

How the index functions of the prelude undo one another.
-/

namespace Bowsim

variable {β : Type} {n a b : Nat}

theorem index_val [NeZero n] {k : Nat} (h : k < n) : (index n k).val = k := by
  simpa [index] using Nat.mod_eq_of_lt h

@[simp] theorem index_self [NeZero n] (i : Fin n) : index n i.val = i := Fin.ext (index_val i.isLt)

@[simp] theorem succCases_castSucc (i : Fin n) (lifted : Fin n → β) (last : β) :
    succCases n i.castSucc lifted last = lifted i := by
  simp [succCases]

@[simp] theorem succCases_last (lifted : Fin n → β) (last : β) :
    succCases n (Fin.last n) lifted last = last := by
  simp [succCases]

@[simp] theorem sumCases_left (i : Fin a) (left : Fin a → β) (right : Fin b → β) :
    sumCases a b (i.castAdd b) left right = left i := by
  simp [sumCases]

@[simp] theorem sumCases_right (j : Fin b) (left : Fin a → β) (right : Fin b → β) :
    sumCases a b (j.natAdd a) left right = right j := by
  rw [sumCases, dif_neg (by simp)]
  simp

@[simp] theorem firstIndex_pair (i : Fin a) (j : Fin b) : firstIndex a b (pairIndex a b i j) = i := by
  apply Fin.ext
  simp [firstIndex, pairIndex, Nat.mul_comm _ b, Nat.mul_add_div j.pos, Nat.div_eq_of_lt j.isLt]

@[simp] theorem secondIndex_pair (i : Fin a) (j : Fin b) :
    secondIndex a b (pairIndex a b i j) = j := by
  apply Fin.ext
  simp [secondIndex, pairIndex, Nat.mod_eq_of_lt j.isLt]

@[simp] theorem pairIndex_first_second (k : Fin (a * b)) :
    pairIndex a b (firstIndex a b k) (secondIndex a b k) = k :=
  Fin.ext (Nat.div_add_mod' k b)

end Bowsim
