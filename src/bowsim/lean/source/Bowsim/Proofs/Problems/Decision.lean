import Bowsim.Proofs.Problems.Rows
import Bowsim.Spec.Similarity.Problems.Deciding

/-!
# The decision problems, and how a best pair answers them
-/

namespace Bowsim.Problems
open Lean.Grind

variable {α : Type} [OrderedField α] {n m l : Nat} {E A : Mat α n l} {B : Mat α m l}

@[simp] theorem joinRows_left (i : Fin n) : joinRows A B (i.castAdd m) = A i := by simp [joinRows]

@[simp] theorem joinRows_right (j : Fin m) : joinRows A B (j.natAdd n) = B j := by simp [joinRows]

theorem forall_joinRows {P : Vec α l → Prop} (hA : ∀ i, P (A i)) (hB : ∀ j, P (B j))
    (k : Fin (n + m)) : P (joinRows A B k) := by
  cases k using Fin.addCases <;> simp [hA, hB]

variable {related : Vec α l → Vec α l → Prop} [DecidableRel related]

section
variable {promise : Mat α n l → Prop} [DecidablePred promise]
variable {value : Vec α l → Vec α l → α} {i j : Fin n}

theorem pairProblem_contracts [NeZero n] [NeZero l] :
    (pairProblem α n l promise related).Contracts :=
  ⟨Nat.pos_of_neZero n, Nat.pos_of_neZero l, fun E _ => by simp [pairProblem]⟩

/-- If a greater value keeps two rows related, the greatest pair decides. -/
theorem greatest_decides (best : IsNearlyGreatest E value 1 i j)
    (monotone : ∀ {v w x y}, value v w ≤ value x y → related v w → related x y) :
    (pairProblem α n l promise related).Yes E ↔ related (E i) (E j) := by
  simp only [IsNearlyGreatest, ofRat_ofNat, Semiring.one_mul] at best
  exact ⟨fun ⟨a, b, different, yes⟩ => monotone ((best.2 a b).resolve_left different) yes,
    fun yes => ⟨i, j, best.1, yes⟩⟩

/-- If a smaller value keeps two rows related, the least pair decides. -/
theorem least_decides (best : IsNearlyLeast E value 1 i j)
    (monotone : ∀ {v w x y}, value x y ≤ value v w → related v w → related x y) :
    (pairProblem α n l promise related).Yes E ↔ related (E i) (E j) := by
  simp only [IsNearlyLeast, ofRat_ofNat, Semiring.one_mul] at best
  exact ⟨fun ⟨a, b, different, yes⟩ => monotone ((best.2 a b).resolve_left different) yes,
    fun yes => ⟨i, j, best.1, yes⟩⟩

end

variable {promise : Mat α (n + m) l → Prop} [DecidablePred promise]
variable {value : Vec α l → Vec α l → α} {i : Fin n} {j : Fin m}

theorem bichromaticProblem_contracts [NeZero n] [NeZero l] :
    (bichromaticProblem α n m l promise related).Contracts :=
  ⟨Nat.add_pos_left (Nat.pos_of_neZero n) m, Nat.pos_of_neZero l,
    fun E _ => by simp [bichromaticProblem]⟩

theorem bichromatic_yes_iff : (bichromaticProblem α n m l promise related).Yes (joinRows A B) ↔
    ∃ i j, related (A i) (B j) := by
  simp [bichromaticProblem]

theorem greatest_across_decides (best : IsNearlyGreatestAcross A B value 1 i j)
    (monotone : ∀ {v w x y}, value v w ≤ value x y → related v w → related x y) :
    (bichromaticProblem α n m l promise related).Yes (joinRows A B) ↔ related (A i) (B j) := by
  simp only [IsNearlyGreatestAcross, ofRat_ofNat, Semiring.one_mul] at best
  exact bichromatic_yes_iff.trans
    ⟨fun ⟨a, b, yes⟩ => monotone (best a b) yes, fun yes => ⟨i, j, yes⟩⟩

theorem least_across_decides (best : IsNearlyLeastAcross A B value 1 i j)
    (monotone : ∀ {v w x y}, value x y ≤ value v w → related v w → related x y) :
    (bichromaticProblem α n m l promise related).Yes (joinRows A B) ↔ related (A i) (B j) := by
  simp only [IsNearlyLeastAcross, ofRat_ofNat, Semiring.one_mul] at best
  exact bichromatic_yes_iff.trans
    ⟨fun ⟨a, b, yes⟩ => monotone (best a b) yes, fun yes => ⟨i, j, yes⟩⟩

end Problems
open Problems

/-! ## Every valid matrix is Yes or No, and not both -/

theorem problems_are_well_formed : ProblemsAreWellFormed := by
  intro α _ n l _ _ t
  simp only [OV, MaxIP, MinIP, MSD, LSD, pairProblem_contracts, and_self]

theorem bichromatic_problems_are_well_formed : BichromaticProblemsAreWellFormed := by
  intro α _ n m l _ _ _ t
  simp only [BichromaticOV, BichromaticMaxIP, BichromaticMinIP, BichromaticMSD, BichromaticLSD,
    bichromaticProblem_contracts, and_self]

/-! ## Search decides -/

theorem ov_search_decides : OvSearchDecides := fun _ _ _ _ _ _ _ => Iff.rfl

theorem max_ip_search_decides : MaxIpSearchDecides := by
  intro α _ n l _ _ E t i j best
  exact greatest_decides best fun more yes => Std.le_trans yes more

theorem min_ip_search_decides : MinIpSearchDecides := by
  intro α _ n l _ _ E t i j best
  exact least_decides best fun less yes => Std.le_trans less yes

theorem msd_search_decides : MsdSearchDecides := by
  intro α _ n l _ _ E t i j _ best
  rw [IsMSDPair, IsApproximateMSDPair, Rat.mul_one] at best
  exact greatest_decides best fun more => .imp_left (Std.le_trans · more)

theorem lsd_search_decides : LsdSearchDecides := by
  intro α _ n l _ _ E t i j _ best
  rw [IsLSDPair, IsApproximateLSDPair, Rat.mul_one] at best
  exact least_decides best fun less => .imp_left (Std.le_trans less)

theorem bichromatic_ov_search_decides : BichromaticOvSearchDecides := by
  intro α _ n l m _ _ _ A B
  exact bichromatic_yes_iff

theorem bichromatic_max_ip_search_decides : BichromaticMaxIpSearchDecides := by
  intro α _ n l m _ _ _ A B t i j best
  exact greatest_across_decides best fun more yes => Std.le_trans yes more

theorem bichromatic_min_ip_search_decides : BichromaticMinIpSearchDecides := by
  intro α _ n l m _ _ _ A B t i j best
  exact least_across_decides best fun less yes => Std.le_trans less yes

theorem bichromatic_msd_search_decides : BichromaticMsdSearchDecides := by
  intro α _ n l m _ _ _ A B t i j _ best
  rw [IsBichromaticMSDPair, IsApproximateBichromaticMSDPair, Rat.mul_one] at best
  exact greatest_across_decides best fun more => .imp_left (Std.le_trans · more)

theorem bichromatic_lsd_search_decides : BichromaticLsdSearchDecides := by
  intro α _ n l m _ _ _ A B t i j _ best
  rw [IsBichromaticLSDPair, IsApproximateBichromaticLSDPair, Rat.mul_one] at best
  exact least_across_decides best fun less => .imp_left (Std.le_trans less)

end Bowsim
