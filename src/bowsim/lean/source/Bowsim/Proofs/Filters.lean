import Bowsim.Proofs.Blueprint.Cosine
import Bowsim.Spec.Similarity.Filters

/-!
# The length and prefix filters lose no pair

For all sizes and any order of the columns, over any ordered field. The first column that two rows
share is in both prefixes, since all that they share stands at it or after it. The rest is
arithmetic: how much a threshold makes them share.
-/

namespace Bowsim
open Lean.Grind

variable {α : Type} [OrderedField α] {d : Nat} {v w : Vec α d}

private theorem exists_first {p : Fin d → Prop} (k : Fin d) (hk : p k) :
    ∃ r, p r ∧ ∀ s, p s → r ≤ s := by
  induction h : k.val using Nat.strongRecOn generalizing k with
  | _ n ih =>
    by_cases earlier : ∃ s, p s ∧ s < k
    · obtain ⟨s, hs, less⟩ := earlier
      exact ih s.val (by omega) s hs rfl
    · exact ⟨k, hk, fun s hs => Fin.not_lt.mp fun less => earlier ⟨s, hs, less⟩⟩

private theorem inPrefix_of_first (hv : IsBinary v) (hw : IsBinary w) {r : Fin d} {a : α}
    (one : v r = 1) (first : ∀ s, v s = 1 ∧ w s = 1 → r ≤ s) (small : a ≤ dot v w) :
    InPrefix v a r := by
  have : dot v w ≤ total d fun s => if r ≤ s then v s else 0 := total_le_total fun s => by
    have := first s
    rcases hv s with x | x <;> rcases hw s with y | y <;> rw [x, y] <;> grind
  exact ⟨one, by grind⟩

private theorem prefixesMeet_of_le (hv : IsBinary v) (hw : IsBinary w) {a b : α}
    (overlap : 0 < dot v w) (ha : a ≤ dot v w) (hb : b ≤ dot v w) : PrefixesMeet v a w b := by
  obtain ⟨k, shared⟩ : ∃ k, v k = 1 ∧ w k = 1 := Classical.byContradiction fun none => by
    have : dot v w = 0 := total_eq_zero fun k => by
      have := not_exists.mp none k
      rcases hv k with x | x <;> rcases hw k with y | y <;> grind
    grind
  obtain ⟨r, both, first⟩ := exists_first (p := fun k => v k = 1 ∧ w k = 1) k shared
  exact ⟨r, inPrefix_of_first hv hw both.1 first ha,
    inPrefix_of_first hw hv both.2 (fun s h => first s h.symm) (dot_comm v w ▸ hb)⟩

private theorem dot_bounds (hv : IsBinary v) (hw : IsBinary w) :
    0 ≤ dot v w ∧ dot v w ≤ dot v v ∧ dot v w ≤ dot w w :=
  ⟨(dot_binary_bounds hv hw).1, (dot_binary_bounds hv hw).2,
    dot_comm w v ▸ (dot_binary_bounds hw hv).2⟩

/-- The threshold's share of the union is shared, and the union holds either row. -/
private theorem jaccard_overlap (hv : IsBinary v) (hw : IsBinary w) (nonzero : IsNonzero w) {t : α}
    (positive : 0 < t) (near : t ≤ jaccardIndex v w) :
    t * (dot v v - dot v w + dot w w) ≤ dot v w ∧ t * dot w w ≤ dot v w := by
  have ⟨_, _, _⟩ := dot_bounds hv hw
  have := dot_self_pos nonzero
  have := (le_quotient_iff (by grind)).mp near
  have := OrderedRing.mul_nonneg (a := t) (b := dot v v - dot v w) (by grind) (by grind)
  grind

private theorem cosine_overlap (hv : IsBinary v) (hw : IsBinary w) (nv : IsNonzero v)
    (nw : IsNonzero w) {t : α} (near : t * t ≤ cosineSquared v w) :
    t * t * (dot v v * dot w w) ≤ dot v w * dot v w ∧ t * t * dot w w ≤ dot v w := by
  have ⟨nonneg, _, _⟩ := dot_bounds hv hw
  have := (le_quotient_iff (OrderedRing.mul_pos (dot_self_pos nv) (dot_self_pos nw))).mp near
  have := OrderedRing.mul_nonneg (b := dot v v - dot v w) nonneg (by grind)
  refine ⟨by grind, Classical.byContradiction fun more => ?_⟩
  have := OrderedRing.mul_pos (b := t * t * dot w w - dot v w) (dot_self_pos nv) (by grind)
  grind

/-! ## The claims -/

/-- Rows that overlap by no less than their prefixes are cut for meet in those prefixes. -/
theorem prefix_filter_loses_no_pair : PrefixFilterLosesNoPair :=
  fun _ _ _ _ _ _ _ _ ⟨hv, hw⟩ ⟨overlap, ha, hb⟩ => prefixesMeet_of_le hv hw overlap ha hb

/-- At a Jaccard index of t, t·|w| ≤ |v ∩ w| ≤ |v|. -/
theorem jaccard_length_filter_loses_no_pair : JaccardLengthFilterLosesNoPair :=
  fun _ _ _ _ _ _ _ ⟨hv, hw, _, nw⟩ ⟨positive, near⟩ =>
    ⟨(jaccard_overlap hv hw nw positive near).2, (dot_bounds hv hw).2.1⟩

/-- At a cosine of t, t²·|w| ≤ |v ∩ w| ≤ |v|. -/
theorem cosine_length_filter_loses_no_pair : CosineLengthFilterLosesNoPair :=
  fun _ _ _ _ _ _ _ ⟨hv, hw, nv, nw⟩ ⟨_, near⟩ =>
    ⟨(cosine_overlap hv hw nv nw near).2, (dot_bounds hv hw).2.1⟩

/-- At a Jaccard index of t, the lighter row's short prefix meets the other's long one. -/
theorem jaccard_prefix_filter_loses_no_pair : JaccardPrefixFilterLosesNoPair := by
  intro α _ d _ v w t ⟨hv, hw, _, nw⟩ ⟨⟨positive, near⟩, lighter⟩
  have ⟨_, long⟩ := jaccard_overlap hv hw nw positive near
  have := OrderedRing.mul_pos positive (dot_self_pos nw)
  refine prefixesMeet_of_le hv hw (by grind) ?_ long
  have := OrderedRing.mul_nonneg (a := t) (b := dot w w - dot v v) (by grind) (by grind)
  have short : (t + t) * dot v v / (1 + t) ≤ dot v w := (quotient_le_iff (by grind)).mpr (by grind)
  simp only [Field.div_eq_mul_inv] at short ⊢
  grind

/-- At a cosine of t, the lighter row's short prefix meets the other's long one. -/
theorem cosine_prefix_filter_loses_no_pair : CosinePrefixFilterLosesNoPair := by
  intro α _ d _ v w t ⟨hv, hw, nv, nw⟩ ⟨positive, near, lighter⟩
  have ⟨_, long⟩ := cosine_overlap hv hw nv nw near
  have squared := OrderedRing.mul_pos positive positive
  have := OrderedRing.mul_pos squared (dot_self_pos nw)
  refine prefixesMeet_of_le hv hw (by grind) ?_ long
  have := OrderedRing.mul_pos positive (dot_self_pos nv)
  have := OrderedRing.mul_pos squared (dot_self_pos nv)
  have := OrderedRing.mul_nonneg (a := t * t * dot v v) (b := dot w w - dot v v)
    (by grind) (by grind)
  exact (le_iff_square_le (by grind) (dot_bounds hv hw).1).mpr (by grind)

end Bowsim
