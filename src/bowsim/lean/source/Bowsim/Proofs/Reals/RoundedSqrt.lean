import Bowsim.Proofs.Reals.Rounding

/-!
# `Fp.sqrt` rounds the true root

In half units the root is √n for a whole number n. Either that is whole, or it lies strictly between
two whole numbers, and there rounding does not change.
-/

namespace Bowsim.Fp
open Lean.Grind FloatFormat
attribute [local instance] Semiring.natCast
variable {α : Type} [OrderedField α] {F : FloatFormat} {a b n k : Nat} {s : α}

/-- All that is strictly between k and k + 1 half units rounds as their middle does. -/
theorem ofRatio_eq_middle (hb : 0 < b) (low : k * b < 2 * a) (high : 2 * a < (k + 1) * b) :
    (ofRatio a b : Fp F) = ofRatio (2 * k + 1 : Nat) 4 := by
  have low : (k * b : Int) < 2 * a := by exact_mod_cast low
  have high : 2 * a < ((k + 1) * b : Int) := by exact_mod_cast high
  rw [ofRatio_eq, ofRatio_eq _ 4]
  refine congrArg _ (Int.le_antisymm ?_ ?_) <;> refine Int.not_lt.mp fun less => ?_
  · have here := (middle_le_of_lt hb (F.representable_roundRatio ..) less).1
    have middle := (le_middle_of_lt (by decide) (F.representable_roundRatio ..) less).1
    rw [← Int.add_mul] at here
    have := Int.lt_of_mul_lt_mul_right (Int.lt_of_le_of_lt here high) (Int.natCast_nonneg b)
    omega
  · have here := (le_middle_of_lt hb (F.representable_roundRatio ..) less).1
    have middle := (middle_le_of_lt (by decide) (F.representable_roundRatio ..) less).1
    rw [← Int.add_mul] at here
    have := Int.lt_of_mul_lt_mul_right (Int.lt_of_lt_of_le low here) (Int.natCast_nonneg b)
    omega

/-- A fraction a / b compares with √n as their squares do. -/
theorem compare_root (nonneg : 0 ≤ s) (square : s * s = n) (a b : Nat) :
    (a * a ≤ n * (b * b) → a ≤ s * b) ∧ (n * (b * b) ≤ a * a → s * b ≤ a) := by
  have left := OrderedRing.natCast_nonneg (R := α) (a := a)
  have right := OrderedRing.mul_nonneg nonneg (OrderedRing.natCast_nonneg (a := b))
  have scaled : s * b * (s * b) = (n * (b * b) : Nat) := by
    rw [Semiring.natCast_mul, Semiring.natCast_mul, ← square]
    generalize (b : α) = B
    clear square left right; grind
  rw [le_iff_square_le left right, le_iff_square_le right left, scaled, ← Semiring.natCast_mul]
  exact ⟨cast_le, cast_le⟩

/-- The rounding of √n half units. -/
theorem isRoundingOf_root {r : α} (nonneg : 0 ≤ s) (square : s * s = n)
    (halves : r * F.scale * (2 : Nat) = s) :
    (ofRatio (2 * n.sqrt + if n.sqrt * n.sqrt = n then 0 else 1 : Nat) 4 : Fp F).IsRoundingOf r := by
  have between {y : Fp F} (a c b : Nat) (hb : 0 < b) (low : a * a ≤ n * (b * b))
      (high : n * (b * b) ≤ c * c) : ofRatio a (2 * b) = y → ofRatio c (2 * b) = y →
      y.IsRoundingOf r := by
    refine isRoundingOf_of_ratios (by omega) (by omega) ?_ ?_ <;>
      rw [Semiring.natCast_mul, ← Semiring.mul_assoc, halves]
    · exact (compare_root nonneg square a b).1 low
    · exact (compare_root nonneg square c b).2 high
  have lower := Nat.sqrt_le n
  have upper : n < (n.sqrt + 1) * (n.sqrt + 1) := Nat.lt_succ_sqrt n
  clear nonneg square halves
  generalize n.sqrt = k at *
  split
  · have same : (ofRatio k (2 * 1) : Fp F) = ofRatio (2 * k + 0 : Nat) 4 :=
      ofRatio_congr (by decide) (by decide) (by omega)
    exact between k k 1 (by decide) (by omega) (by omega) same same
  · -- The root is at least 1 / (2k + 2) away from k, and from k + 1.
    refine between (k * (2 * k + 2) + 1) (k * (2 * k + 2) + (2 * k + 1)) (2 * k + 2) (by omega)
      (Nat.le_trans ?_ (Nat.mul_le_mul_right _ (show k * k + 1 ≤ n by omega)))
      (Nat.le_trans (Nat.mul_le_mul_right _ (show n ≤ k * k + 2 * k by clear between; grind)) ?_)
      (ofRatio_eq_middle (by omega) ?_ ?_) (ofRatio_eq_middle (by omega) ?_ ?_)
    all_goals clear between lower upper; grind

variable [HasSqrt α] [SqrtLaws α]

theorem isRoundingOf_sqrt {x : Fp F} (finite : x.IsFinite) (nonneg : 0 ≤ x) :
    x.sqrt.IsRoundingOf (sqrt (ofRat α x.exact)) := by
  obtain ⟨a, valid, rfl⟩ := finite.eq_finite
  obtain ⟨a, rfl⟩ := Int.eq_ofNat_of_zero_le (a := a) (place_zero (F := F) ▸ nonneg.2.2)
  have units := exact_mul_scale (α := α) (F := F) (a := a) valid
  have hx : 0 ≤ ofRat α (Fp.finite a valid : Fp F).exact := by
    rw [exact, ofRat_mkRat]
    exact quotient_nonneg OrderedRing.natCast_nonneg (cast_pos F.scale_pos)
  generalize ofRat α (Fp.finite a valid : Fp F).exact = v at *
  refine isRoundingOf_root (n := 4 * a * F.scale) (OrderedRing.mul_nonneg (OrderedRing.mul_nonneg
    (SqrtLaws.sqrt_nonneg v hx) OrderedRing.natCast_nonneg) OrderedRing.natCast_nonneg) ?_ rfl
  have := SqrtLaws.sqrt_mul_self v hx
  rw [Semiring.natCast_mul, Semiring.natCast_mul, ← units, ← Semiring.ofNat_eq_natCast 2,
    ← Semiring.ofNat_eq_natCast 4]
  clear finite nonneg units hx
  generalize (F.scale : α) = S
  grind

theorem sqrt_of_neg {x : Fp F} (negative : x < 0) : x.sqrt = nan := by
  have less : x.place < 0 := place_zero (F := F) ▸ negative.2.2
  rcases x with ⟨_ | _, _⟩ | ⟨_ | _⟩ | _ <;>
    first | rfl | exact absurd less (Int.not_lt.mpr (Int.natCast_nonneg _))

end Bowsim.Fp
