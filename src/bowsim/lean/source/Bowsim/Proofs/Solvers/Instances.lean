import Bowsim.Proofs.Basic.ExpModel
import Bowsim.Proofs.Solvers.Counting
import Bowsim.Spec.Attention.Solvers.Weights

/-!
# The solvers' premises can be met

Each problem has a valid yes-instance and a valid no-instance, in every ordered field. So neither
half of `SentinelSolves` is vacuous, and no constant function solves a problem.
-/

namespace Bowsim.Solvers
open Lean.Grind

variable {α : Type} [OrderedField α]

/-- The problem has a valid instance with each answer. -/
def HasBothAnswers {n l : Nat} (problem : DecisionProblemData α n l) : Prop :=
  (∃ E, problem.Valid E ∧ problem.Yes E) ∧ ∃ E, problem.Valid E ∧ problem.No E

variable (α) in
/-- The rows 10 and 01. -/
def unlike : Mat α 2 2 := fun i r => if i = r then 1 else 0

variable (α) in
/-- The row 10, twice. -/
def alike : Mat α 2 2 := fun _ => unlike α 0

private theorem unlike_valid : NonzeroBinaryRows (unlike α) :=
  ⟨fun _ _ => by grind [unlike], fun i => ⟨i, by grind [unlike]⟩⟩

private theorem alike_valid : NonzeroBinaryRows (alike α) :=
  ⟨fun _ => unlike_valid.1 0, fun _ => unlike_valid.2 0⟩

private theorem dot_unlike (i j : Fin 2) :
    dot (unlike α i) (unlike α j) = ofRat α (if i = j then 1 else 0) := by
  rw [dot, total_single _ i (by grind [unlike])]
  simp only [unlike, apply_ite (ofRat α), ofRat_ofNat]
  grind

private theorem cosineSquared_unlike (i j : Fin 2) :
    cosineSquared (unlike α i) (unlike α j) = ofRat α (if i = j then 1 else 0) := by
  simp only [cosineSquared, dot_unlike, ← ofRat_mul, ← ofRat_div, ofRat_inj]
  revert i j
  decide +kernel

section
variable {promise : Mat α 2 2 → Prop} [∀ E, Decidable (promise E)]
  {related : Vec α 2 → Vec α 2 → Prop} [∀ v w, Decidable (related v w)]
  (kept : ∀ E, NonzeroBinaryRows E → promise E)
include kept

private theorem finds_unlike (h : ∀ i j, related (unlike α i) (unlike α j) ↔ i ≠ j) :
    HasBothAnswers (pairProblem α 2 2 promise related) :=
  ⟨⟨unlike α, kept _ unlike_valid, 0, 1, by decide, (h 0 1).mpr (by decide)⟩,
    alike α, kept _ alike_valid, fun _ _ => .inr fun pair => (h 0 0).mp pair rfl⟩

private theorem finds_alike (h : ∀ i j, related (unlike α i) (unlike α j) ↔ i = j) :
    HasBothAnswers (pairProblem α 2 2 promise related) :=
  ⟨⟨alike α, kept _ alike_valid, 0, 1, by decide, (h 0 0).mpr rfl⟩,
    unlike α, kept _ unlike_valid, fun i j => (Decidable.em (i = j)).imp_right (mt (h i j).mp)⟩

end

theorem ov_has_both_answers : HasBothAnswers (OV α 2 2) :=
  finds_unlike (fun _ => And.left) <| by
    simp only [Orthogonal, dot_unlike]
    simp only [← ofRat_ofNat (α := α) 0, ofRat_inj]
    decide +kernel

theorem minIP_has_both_answers : HasBothAnswers (MinIP α 2 2 (1 / 2)) :=
  finds_unlike (fun _ => And.left) <| by
    simp only [InnerAtMost, dot_unlike, ofRat_le_ofRat]
    decide +kernel

theorem maxIP_has_both_answers : HasBothAnswers (MaxIP α 2 2 (1 / 2)) :=
  finds_alike (fun _ => And.left) <| by
    simp only [InnerAtLeast, dot_unlike, ofRat_le_ofRat]
    decide +kernel

theorem lsd_has_both_answers : HasBothAnswers (LSD α 2 2 (1 / 2)) :=
  finds_unlike (fun _ => id) <| by
    simp only [CosineAtMost, cosineSquared_unlike, ofRat_le_ofRat]
    decide +kernel

theorem msd_has_both_answers : HasBothAnswers (MSD α 2 2 (1 / 2)) :=
  finds_alike (fun _ => id) <| by
    simp only [CosineAtLeast, cosineSquared_unlike, ofRat_le_ofRat]
    decide +kernel

/-- The kernel runs the exported weights, with the rational model of exp. -/
theorem ovSolver_runs :
    (ovSolver Rat 2 2).answer (unlike Rat) = 1 ∧ (ovSolver Rat 2 2).answer (alike Rat) = 0 := by
  decide +kernel

end Bowsim.Solvers
