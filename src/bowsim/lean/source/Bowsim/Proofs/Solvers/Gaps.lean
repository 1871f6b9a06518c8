import Bowsim.Proofs.Solvers.Counting
import Bowsim.Spec.Attention.Solvers.Gaps

/-!
# No cosine falls inside a gap

All the work is in the rationals, on the squares `k² / ab`.
-/

namespace Bowsim.Solvers
open Lean.Grind

variable {l : Nat} {a b k : Int} {x t : Rat}

/-! ## Whole roots -/

private theorem intSqrt_bounds (nonneg : 0 ≤ k) :
    0 ≤ intSqrt k ∧ intSqrt k * intSqrt k ≤ k ∧ k < (intSqrt k + 1) * (intSqrt k + 1) := by
  obtain ⟨k, rfl⟩ := Int.eq_ofNat_of_zero_le nonneg
  rw [intSqrt, Int.toNat_natCast]
  exact ⟨by omega, Int.ofNat_le.mpr k.sqrt_le, Int.ofNat_lt.mpr k.lt_succ_sqrt⟩

private theorem square_le (nonneg : 0 ≤ a) (le : a ≤ b) : a * a ≤ b * b :=
  Int.mul_le_mul le le nonneg (by omega)

theorem wholeRootAbove_pos (x : Rat) : 0 < wholeRootAbove x := by
  rw [wholeRootAbove, intSqrt]
  omega

theorem wholeRootAbove_le_iff (nonneg : 0 ≤ x) (natural : 0 ≤ k) :
    wholeRootAbove x ≤ k ↔ x < (k * k : Int) := by
  have := intSqrt_bounds (k := x.floor) (Rat.le_floor_iff.mpr nonneg)
  have := square_le (a := intSqrt x.floor + 1) (b := k)
  have := square_le (a := k) (b := intSqrt x.floor)
  rw [← Rat.floor_lt_iff, wholeRootAbove]
  omega

theorem le_wholeRootBelow_iff (positive : 0 < x) (natural : 0 ≤ k) :
    k ≤ wholeRootBelow x ↔ (k * k : Int) < x := by
  have := (Rat.lt_ceil_iff (y := 0)).mpr positive
  have := intSqrt_bounds (k := x.ceil - 1) (by omega)
  have := square_le (a := intSqrt (x.ceil - 1) + 1) (b := k)
  have := square_le (a := k) (b := intSqrt (x.ceil - 1))
  rw [← Rat.lt_ceil_iff, wholeRootBelow]
  omega

/-! ## Steps between squares -/

theorem leastPositive_spec (values : List Rat) :
    0 < leastPositive values ∧ ∀ x ∈ values, 0 < x → leastPositive values ≤ x := by
  suffices ∀ start : Rat, 0 < start →
      let least := values.foldl (fun least x => if 0 < x ∧ x < least then x else least) start
      (0 < least ∧ ∀ x ∈ values, 0 < x → least ≤ x) ∧ least ≤ start from (this 1 (by decide)).1
  induction values with
  | nil => simp
  | cons x rest ih =>
    intro start positive
    have := ih (if 0 < x ∧ x < start then x else start) (by grind)
    simp only [List.foldl_cons, List.mem_cons, forall_eq_or_imp] at this ⊢
    exact ⟨⟨this.1.1, by grind, this.1.2⟩, by grind⟩

private theorem mem_intRange {start stop : Int} (h : start ≤ k ∧ k < stop) :
    k ∈ intRange start stop :=
  List.mem_map.mpr ⟨(k - start).toNat, List.mem_range.mpr (by omega), by omega⟩

/-- The squared cosine of rows with `a` and `b` ones that share `k`. -/
abbrev ratio (a b k : Int) : Rat := ((k * k : Int) : Rat) / ((a * b : Int) : Rat)

namespace Overlap

private theorem product_pos (h : Overlap l a b k) : 0 < ((a * b : Int) : Rat) :=
  have := h.ones
  Rat.intCast_pos.mpr (Int.mul_pos (by omega) (by omega))

private theorem ratio_le {i j : Int} (h : Overlap l a b k) (nonneg : 0 ≤ i) (le : i ≤ j) :
    ratio a b i ≤ ratio a b j := by
  rw [quotient_le_iff h.product_pos, Rat.div_mul_cancel (Rat.ne_of_gt h.product_pos)]
  exact Rat.intCast_le_intCast.mpr (square_le nonneg le)

theorem ratio_nonneg (h : Overlap l a b k) : 0 ≤ ratio a b k :=
  quotient_nonneg (Rat.intCast_nonneg.mpr (Int.mul_nonneg h.shared.1 h.shared.1)) h.product_pos

theorem step_above (h : Overlap l a b k) (nonneg : 0 ≤ x) (above : x < ratio a b k) :
    leastPositive (stepsAbove l x) ≤ ratio a b k - x := by
  have ⟨ones, shared⟩ := h
  have root {i : Int} (natural : 0 ≤ i) : wholeRootAbove (x * (a * b : Int)) ≤ i ↔ x < ratio a b i :=
    (wholeRootAbove_le_iff (Rat.mul_nonneg nonneg (Rat.le_of_lt h.product_pos)) natural).trans
      (lt_quotient_iff h.product_pos).symm
  have := (root shared.1).mpr above
  have := wholeRootAbove_pos (x * (a * b : Int))
  generalize nearest : max (wholeRootAbove (x * (a * b : Int))) (a + b - l) = i
  have listed : ratio a b i - x ∈ stepsAbove l x := by
    simp only [stepsAbove, List.mem_flatMap, List.mem_map, List.mem_filter, List.mem_singleton,
      decide_eq_true_eq]
    exact ⟨a, mem_intRange (by omega), b, mem_intRange (by omega), i, by omega, rfl⟩
  have still := (root (i := i) (by omega)).mp (by omega)
  have nearer := h.ratio_le (i := i) (j := k) (by omega) (by omega)
  exact Rat.le_trans ((leastPositive_spec _).2 _ listed ((Rat.lt_iff_sub_pos ..).mp still))
    (by simpa only [Rat.sub_eq_add_neg] using Rat.add_le_add_right.mpr nearer)

theorem step_below (h : Overlap l a b k) (positive : 0 < x) (below : ratio a b k < x) :
    leastPositive (stepsBelow l x) ≤ x - ratio a b k := by
  have ⟨ones, shared⟩ := h
  have root {i : Int} (natural : 0 ≤ i) : i ≤ wholeRootBelow (x * (a * b : Int)) ↔ ratio a b i < x :=
    (le_wholeRootBelow_iff (Rat.mul_pos positive h.product_pos) natural).trans
      (Rat.div_lt_iff h.product_pos).symm
  have := (root shared.1).mpr below
  generalize nearest : min (wholeRootBelow (x * (a * b : Int))) b = i
  have listed : x - ratio a b i ∈ stepsBelow l x := by
    simp only [stepsBelow, List.mem_flatMap, List.mem_map, List.mem_filter, List.mem_singleton,
      decide_eq_true_eq]
    exact ⟨a, mem_intRange (by omega), b, mem_intRange (by omega), i, by omega, rfl⟩
  have still := (root (i := i) (by omega)).mp (by omega)
  have nearer := h.ratio_le (i := k) (j := i) shared.1 (by omega)
  exact Rat.le_trans ((leastPositive_spec _).2 _ listed ((Rat.lt_iff_sub_pos ..).mp still))
    (by simpa only [Rat.sub_eq_add_neg] using Rat.add_le_add_left.mpr (Rat.neg_le_neg nearer))

end Overlap

/-! ## From a step between squares to a gap between their roots -/

private theorem root_gap {step root : Rat} (nonneg : 0 ≤ t) (positive : 0 < step ∧ 0 < root)
    (bound : t * t + step ≤ root * root) : 0 < step / (root + t) ∧
      (t + step / (root + t)) * (t + step / (root + t)) ≤ t * t + step := by
  have sum : 0 < root + t := by grind
  have gap := quotient_pos positive.1 sum
  have within := (quotient_le_iff (x := step) (y := root - t) sum).mpr (by grind)
  have := Rat.mul_le_mul_of_nonneg_left within (Rat.le_of_lt gap)
  have undone := Rat.div_mul_cancel (a := step) (Rat.ne_of_gt sum)
  generalize step / (root + t) = g at *
  subst undone
  grind

theorem gapAbove_spec [NeZero l] (nonneg : 0 ≤ t) : 0 < gapAbove l t ∧
    (t + gapAbove l t) * (t + gapAbove l t) ≤ t * t + leastPositive (stepsAbove l (t * t)) := by
  have length : (0 : Rat) < l := Rat.natCast_pos.mpr (Nat.pos_of_neZero l)
  have step := (leastPositive_spec (stepsAbove l (t * t))).1
  rw [gapAbove, if_neg (Rat.not_lt.mpr nonneg)]
  refine root_gap nonneg
    ⟨step, quotient_pos (Rat.intCast_pos.mpr (wholeRootAbove_pos _)) length⟩ ?_
  have next := Rat.add_nonneg (square_nonneg t) (Rat.le_of_lt step)
  generalize t * t + leastPositive _ = x at next
  have above := (wholeRootAbove_le_iff
    (Rat.mul_nonneg (Rat.mul_nonneg next Rat.natCast_nonneg) Rat.natCast_nonneg)
    (Int.le_of_lt (wholeRootAbove_pos (x * l * l)))).mp (Int.le_refl _)
  generalize wholeRootAbove _ = root at above ⊢
  rw [Rat.intCast_mul, Rat.mul_assoc, ← lt_quotient_iff (Rat.mul_pos length length)] at above
  refine Rat.le_trans (Rat.le_of_lt above) (Std.le_of_eq ?_)
  clear above
  simp only [Rat.div_def, Rat.inv_mul_rev]
  generalize (root : Rat) = r, (l : Rat)⁻¹ = s
  clear length step next nonneg
  grind

theorem gapAbove_pos [NeZero l] (t : Rat) : 0 < gapAbove l t := by
  by_cases negative : t < 0
  · rw [gapAbove, if_pos negative]; grind
  · exact (gapAbove_spec (by grind)).1

theorem gapBelow_pos (l : Nat) (t : Rat) : 0 < gapBelow l t := by
  unfold gapBelow
  split
  · decide
  · exact quotient_pos (leastPositive_spec _).1 (by grind)

theorem gapBelow_spec (positive : 0 < t) (nonneg : 0 ≤ x)
    (step : leastPositive (stepsBelow l (t * t)) ≤ t * t - x) :
    x ≤ (t - gapBelow l t) * (t - gapBelow l t) ∧ 0 ≤ t - gapBelow l t := by
  have undone : gapBelow l t * (2 * t) = leastPositive (stepsBelow l (t * t)) := by
    rw [gapBelow, if_neg (by grind), Rat.div_mul_cancel (by grind)]
  rw [← undone] at step
  clear undone
  generalize gapBelow l t = g at step
  have := square_nonneg g
  refine ⟨by grind, Rat.not_lt.mp fun beyond => ?_⟩
  have := Rat.mul_pos (a := 2 * g - t) (by grind) positive
  grind

end Solvers

open Solvers

theorem no_cosine_is_just_above : NoCosineIsJustAbove := by
  intro α _ l _ v w t binary nonzero
  obtain ⟨a, b, k, overlap, value⟩ := cosineSquared_overlap binary nonzero
  refine ⟨gapAbove_pos t, ?_⟩
  simp only [CosineAtMost, CosineAtLeast, value, ofRat_le_ofRat]
  by_cases negative : t < 0
  · rw [gapAbove, if_pos negative, Rat.add_neg_cancel]
    exact .inr (.inr Rat.le_refl)
  · have nonneg := Rat.not_lt.mp negative
    refine Decidable.or_iff_not_imp_left.mpr fun above => .inl ?_
    have step := overlap.step_above (square_nonneg t) (Rat.not_le.mp fun h => above ⟨h, nonneg⟩)
    exact Rat.le_trans (gapAbove_spec nonneg).2 (Rat.add_comm .. ▸ Rat.add_le_iff_le_sub.mpr step)

theorem no_cosine_is_just_below : NoCosineIsJustBelow := by
  intro α _ l _ v w t binary nonzero
  obtain ⟨a, b, k, overlap, value⟩ := cosineSquared_overlap binary nonzero
  refine ⟨gapBelow_pos l t, Decidable.or_iff_not_imp_left.mpr ?_⟩
  simp only [CosineAtMost, CosineAtLeast, value, ofRat_le_ofRat, not_or, Rat.not_le]
  exact fun ⟨below, positive⟩ => gapBelow_spec positive overlap.ratio_nonneg
    (overlap.step_below (Rat.mul_pos positive positive) below)

end Bowsim
