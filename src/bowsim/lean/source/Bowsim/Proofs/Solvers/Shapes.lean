import Bowsim.Proofs.Solvers.Penalty
import Bowsim.Proofs.Solvers.Scores
import Bowsim.Spec.Similarity.Problems.Decision

/-!
# The two shapes of solver are correct

Each solves any problem about pairs whose relation it separates: related rows have a similarity on
one side of `t`, and the other rows keep a distance on the other side.
-/

namespace Bowsim.Solvers
open Lean.Grind

variable {α : Type} [OrderedField α] {n l : Nat} {embed : MLPData α l l}

/-- What both shapes need of a valid matrix. -/
structure Comparable (embed : MLPData α l l) (E : Mat α n l) : Prop where
  binary : BinaryRows E
  /-- No row is more similar to another than to itself. -/
  dominant : ∀ i j, similarity embed (E i) (E j) ≤ similarity embed (E i) (E i)

private theorem shortfall_self {t : Rat} (v : Vec α l) : 0 ≤ shortfall embed t v v := by
  rw [shortfall, maximum_eq]
  split
  · exact square_nonneg _
  · rw [AddCommGroup.sub_self, Semiring.mul_zero]
    exact Std.le_refl _

private theorem shortfall_nonpos {t : Rat} {v w : Vec α l} (above : ofRat α t ≤ similarity embed v w)
    (below : similarity embed v w ≤ similarity embed v v) : shortfall embed t v w ≤ 0 :=
  OrderedRing.mul_nonpos_of_nonpos_of_nonneg (by grind) (by grind [maximum_eq])

variable [NeZero n]

private theorem weight_nonneg {gap : Rat} (positive : 0 < gap) : 0 ≤ ofRat α (penalty n / gap) := by
  simpa only [ofRat_ofNat] using
    (ofRat_le_ofRat (α := α) _ _).mpr (quotient_nonneg (penalty_nonneg n) positive)

/-- With the weight `penalty n / gap`, an excess of `gap` costs the whole penalty. -/
private theorem penalised {gap : Rat} (positive : 0 < gap) {x : α} (excess : ofRat α gap ≤ x) :
    -(ofRat α (penalty n / gap) * x) ≤ -ofRat α (penalty n) := by
  have := OrderedRing.mul_le_mul_of_nonneg_left excess (weight_nonneg (n := n) positive)
  rw [← ofRat_mul, Rat.div_mul_cancel (by grind)] at this
  exact OrderedAdd.neg_le_iff.mpr (by rwa [AddCommGroup.neg_neg])

private theorem rewarded {β x : α} (nonneg : 0 ≤ β) (deficit : x ≤ 0) : 0 ≤ -(β * x) := by
  have := OrderedRing.mul_nonpos_of_nonneg_of_nonpos nonneg deficit
  grind

private theorem unrewarded {β x : α} (nonneg : 0 ≤ β) (excess : 0 ≤ x) : -(β * x) ≤ 0 := by
  have := OrderedRing.mul_nonneg nonneg excess
  grind

variable [NeZero l] {t gap : Rat}

theorem atMostSolver_contracts (h : embed.IsContinuous) :
    (atMostSolver α n l embed t gap).Contracts :=
  massDetector_contracts (h.andThen linearFeatures_continuous) _ _ _ (by omega) (by omega)

theorem atLeastSolver_contracts (h : embed.IsContinuous) :
    (atLeastSolver α n l embed t gap).Contracts :=
  massDetector_contracts (h.andThen (quadraticFeatures_continuous t)) _ _ _ (by omega) (by omega)

variable [HasExp α] [ExpLaws α] {E : Mat α n l}

theorem atMostSolver_accepts (valid : Comparable embed E) (positive : 0 < gap) {i j : Fin n}
    (low : similarity embed (E i) (E j) ≤ ofRat α t) :
    (atMostSolver α n l embed t gap).answer E = 1 :=
  (linear_realises embed (penalty n / gap) t).accepts (low := 1 / 8) (high := 3 / 8) valid.binary 1
    (by decide +kernel) i (one_le_total_exp j (rewarded (weight_nonneg positive) (by grind)))

/-- A row's own score is penalised too, as it is no less similar to itself than to another row. -/
theorem atMostSolver_rejects (valid : Comparable embed E) (positive : 0 < gap) (rows : 2 ≤ n)
    (high : ∀ i j, i ≠ j → ofRat α t + ofRat α gap ≤ similarity embed (E i) (E j)) :
    (atMostSolver α n l embed t gap).answer E = 0 :=
  have all (i j : Fin n) : ofRat α gap ≤ similarity embed (E i) (E j) - ofRat α t := by
    obtain ⟨k, other⟩ : ∃ k, i ≠ k := ⟨⟨if i.val = 0 then 1 else 0, by grind⟩, by grind⟩
    have := high i k other
    have := high i j
    have := valid.dominant i k
    grind
  (linear_realises embed (penalty n / gap) t).rejects (low := 1 / 8) (high := 3 / 8) valid.binary
    (1 / 16) (by decide +kernel) fun i => total_exp_small fun j => penalised positive (all i j)

theorem atLeastSolver_accepts (valid : Comparable embed E) (positive : 0 < gap) {i j : Fin n}
    (differ : i ≠ j) (high : ofRat α t ≤ similarity embed (E i) (E j)) :
    (atLeastSolver α n l embed t gap).answer E = 1 :=
  have own := shortfall_nonpos (Std.le_trans high (valid.dominant i j)) (valid.dominant i i)
  have pair := shortfall_nonpos high (valid.dominant i j)
  have nonneg := weight_nonneg (α := α) (n := n) positive
  (quadratic_realises embed (penalty n / gap) t).accepts (low := 11 / 20) (high := 31 / 50)
    valid.binary 2 (by decide +kernel) i
    (two_le_total_exp differ (rewarded nonneg own) (rewarded nonneg pair))

theorem atLeastSolver_rejects (valid : Comparable embed E) (positive : 0 < gap)
    (short : ∀ i j, i ≠ j → ofRat α gap ≤ shortfall embed t (E i) (E j)) :
    (atLeastSolver α n l embed t gap).answer E = 0 :=
  (quadratic_realises embed (penalty n / gap) t).rejects (low := 11 / 20) (high := 31 / 50)
    valid.binary (17 / 16) (by decide +kernel) fun i =>
      total_exp_near_one i (unrewarded (weight_nonneg positive) (shortfall_self (E i)))
        fun j other => penalised positive (short i j other.symm)

variable {promise : Mat α n l → Prop} [∀ E, Decidable (promise E)]
  {related : Vec α l → Vec α l → Prop} [∀ v w, Decidable (related v w)]

/-- The linear solver is right if related rows are at most `t`, and the others `gap` above it. -/
theorem atMostSolver_solves (rows : 2 ≤ n) (positive : 0 < gap)
    (valid : ∀ E, promise E → Comparable embed E)
    (separates : ∀ E, promise E → ∀ i j,
      (related (E i) (E j) → similarity embed (E i) (E j) ≤ ofRat α t) ∧
      (¬related (E i) (E j) → ofRat α t + ofRat α gap ≤ similarity embed (E i) (E j))) :
    SentinelSolves (atMostSolver α n l embed t gap) (pairProblem α n l promise related) :=
  ⟨fun E ⟨kept, i, j, _, pair⟩ =>
    atMostSolver_accepts (valid E kept) positive ((separates E kept i j).1 pair),
  fun E ⟨kept, apart⟩ => atMostSolver_rejects (valid E kept) positive rows fun i j differ =>
    (separates E kept i j).2 ((apart i j).resolve_left differ)⟩

/-- The quadratic solver is right if related rows are at least `t`, and the others `gap` short. -/
theorem atLeastSolver_solves (positive : 0 < gap) (valid : ∀ E, promise E → Comparable embed E)
    (separates : ∀ E, promise E → ∀ i j,
      (related (E i) (E j) → ofRat α t ≤ similarity embed (E i) (E j)) ∧
      (¬related (E i) (E j) → ofRat α gap ≤ shortfall embed t (E i) (E j))) :
    SentinelSolves (atLeastSolver α n l embed t gap) (pairProblem α n l promise related) :=
  ⟨fun E ⟨kept, i, j, differ, pair⟩ =>
    atLeastSolver_accepts (valid E kept) positive differ ((separates E kept i j).1 pair),
  fun E ⟨kept, apart⟩ => atLeastSolver_rejects (valid E kept) positive fun i j differ =>
    (separates E kept i j).2 ((apart i j).resolve_left differ)⟩

end Bowsim.Solvers
