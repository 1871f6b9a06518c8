import Bowsim.Proofs.Blueprint.Cosine

/-!
# Inner products of binary vectors are counts
-/

namespace Bowsim.Solvers
open Lean.Grind

variable {α : Type} [OrderedField α] {l : Nat} {v w : Vec α l}

theorem ofRat_intCast_le {j k : Int} : ofRat α j ≤ ofRat α k ↔ j ≤ k := by
  rw [ofRat_le_ofRat, Rat.intCast_le_intCast]

/-- Two binary vectors share a whole number of ones, from 0 to `l`. -/
theorem dot_whole (hv : IsBinary v) (hw : IsBinary w) :
    ∃ k : Int, dot v w = ofRat α k ∧ 0 ≤ k ∧ k ≤ l := by
  induction l with
  | zero => exact ⟨0, (ofRat_ofNat 0).symm, by omega⟩
  | succ l ih =>
    obtain ⟨k, earlier, _⟩ := ih (v := fun i => v i.castSucc) (w := fun i => w i.castSucc)
      (fun _ => hv _) fun _ => hw _
    have last : v (.last l) * w (.last l) = 0 ∨ v (.last l) * w (.last l) = 1 := by
      rcases hv (.last l) with h | h <;> rcases hw (.last l) with k | k <;> rw [h, k] <;> grind
    rw [dot] at earlier ⊢
    rw [total_succ, earlier]
    rcases last with h | h <;> rw [h]
    · exact ⟨k, Semiring.add_zero _, by omega⟩
    · exact ⟨k + 1, by simp, by omega⟩

/-- Two rows of length `l` with `a` and `b` ones, neither zero, can share `k` of them. -/
structure Overlap (l : Nat) (a b k : Int) : Prop where
  ones : 1 ≤ b ∧ b ≤ a ∧ a ≤ l
  shared : 0 ≤ k ∧ a + b - l ≤ k ∧ k ≤ b

/-- Between them, two binary vectors have ones in no more than `l` places. -/
private theorem union_le (hv : IsBinary v) (hw : IsBinary w) :
    dot v v + dot w w - dot v w ≤ ofRat α l := by
  rw [← Semiring.mul_one (ofRat α l), ← total_const, dot, dot, dot, ← total_add, ← total_sub]
  refine total_le_total fun i => ?_
  rcases hv i with h | h <;> rcases hw i with k | k <;> rw [h, k] <;> grind

theorem one_le_dot_self (binary : IsBinary v) (nonzero : IsNonzero v) : 1 ≤ dot v v := by
  obtain ⟨i, entry⟩ := nonzero
  have := le_total_of_nonneg (fun i => square_nonneg (v i)) i
  rwa [(binary i).resolve_left entry, Semiring.mul_one] at this

/-- The squared cosine of two nonzero binary vectors is `k² / ab`. -/
theorem cosineSquared_overlap (binary : IsBinary v ∧ IsBinary w)
    (nonzero : IsNonzero v ∧ IsNonzero w) : ∃ a b k, Overlap l a b k ∧
      cosineSquared v w = ofRat α (((k * k : Int) : Rat) / ((a * b : Int) : Rat)) := by
  obtain ⟨hv, hw⟩ := binary
  obtain ⟨a, ha, _⟩ := dot_whole hv hv
  obtain ⟨b, hb, _⟩ := dot_whole hw hw
  obtain ⟨k, hk, _⟩ := dot_whole hv hw
  have : k ≤ a := ofRat_intCast_le.mp (hk ▸ ha ▸ (dot_binary_bounds hv hw).2)
  have : k ≤ b := ofRat_intCast_le.mp (hk ▸ hb ▸ dot_comm w v ▸ (dot_binary_bounds hw hv).2)
  have : 1 ≤ a := (ofRat_intCast_le (α := α)).mp (by simpa [ha] using one_le_dot_self hv nonzero.1)
  have : 1 ≤ b := (ofRat_intCast_le (α := α)).mp (by simpa [hb] using one_le_dot_self hw nonzero.2)
  have : a + b - k ≤ l := (ofRat_intCast_le (α := α)).mp <| by
    simpa only [ha, hb, hk, Rat.intCast_sub, Rat.intCast_add, ofRat_add, ofRat_sub,
      Rat.intCast_natCast] using union_le hv hw
  have value : cosineSquared v w = ofRat α (((k * k : Int) : Rat) / ((a * b : Int) : Rat)) := by
    simp only [cosineSquared, ha, hb, hk, Rat.intCast_mul, ofRat_mul, ofRat_div]
  by_cases b ≤ a
  · exact ⟨a, b, k, ⟨by omega, by omega⟩, value⟩
  · exact ⟨b, a, k, ⟨by omega, by omega⟩, Int.mul_comm a b ▸ value⟩

end Bowsim.Solvers
