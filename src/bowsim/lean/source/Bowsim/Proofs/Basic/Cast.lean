import Bowsim.Proofs.Basic.Order

/-!
# Rationals in an ordered field

`ofRat` keeps sums, products, quotients and order.
-/

namespace Bowsim
open Lean.Grind
attribute [local instance] Semiring.natCast Ring.intCast

variable {α : Type} [OrderedField α] (p q : Rat)

private theorem den_pos : (0 : α) < (q.den : α) := OrderedRing.pos_natCast_of_pos _ q.den_pos

private theorem ofRat_mul_den : ofRat α q * (q.den : α) = (q.num : α) := by
  have := den_pos (α := α) q
  show (q.num : α) / (q.den : α) * _ = _
  grind

/-- Any way of writing `q` as a fraction gives its value. -/
private theorem ofRat_eq {q : Rat} {x : α} (num : Int) (den : Nat) (positive : 0 < den)
    (cross : q.num * den = num * q.den) (value : x * (den : α) = (num : α)) : ofRat α q = x := by
  have cast := congrArg (Int.cast (R := α)) cross
  simp only [Ring.intCast_mul, Ring.intCast_natCast] at cast
  have := ofRat_mul_den (α := α) q
  have := OrderedRing.mul_pos (den_pos (α := α) q) (OrderedRing.pos_natCast_of_pos _ positive)
  have : (ofRat α q - x) * ((q.den : α) * (den : α)) = 0 := by grind
  have := Field.of_mul_eq_zero this
  grind

private theorem ofRat_normalize (num : Int) (den : Nat) (nonzero : den ≠ 0) {x : α}
    (value : x * (den : α) = (num : α)) : ofRat α (Rat.normalize num den nonzero) = x := by
  refine ofRat_eq num den (by omega) ?_ value
  exact (Rat.normalize_eq_iff (Rat.den_nz _) nonzero).mp (Rat.normalize_self _)

@[simp] theorem ofRat_add : ofRat α (p + q) = ofRat α p + ofRat α q := by
  have := ofRat_mul_den (α := α) p
  have := ofRat_mul_den (α := α) q
  rw [Rat.add_def]
  apply ofRat_normalize
  simp only [Ring.intCast_add, Ring.intCast_mul, Ring.intCast_natCast, Semiring.natCast_mul]
  grind

@[simp] theorem ofRat_mul : ofRat α (p * q) = ofRat α p * ofRat α q := by
  have := ofRat_mul_den (α := α) p
  have := ofRat_mul_den (α := α) q
  rw [Rat.mul_def]
  apply ofRat_normalize
  simp only [Ring.intCast_mul, Semiring.natCast_mul]
  grind

@[simp] theorem ofRat_ofNat (n : Nat) : ofRat α (no_index (OfNat.ofNat n)) = OfNat.ofNat n := by
  refine ofRat_eq n 1 (by omega) rfl ?_
  rw [Ring.intCast_natCast, Semiring.natCast_one, Semiring.mul_one]
  exact Semiring.ofNat_eq_natCast n

@[simp] theorem ofRat_sub : ofRat α (p - q) = ofRat α p - ofRat α q := by
  have := ofRat_add (α := α) (p - q) q
  rw [Rat.sub_add_cancel] at this
  grind

@[simp] theorem ofRat_neg : ofRat α (-q) = -ofRat α q := by
  rw [show -q = 0 - q by grind, ofRat_sub, ofRat_ofNat]
  grind

private theorem ofRat_pos {q : Rat} (h : 0 < q) : 0 < ofRat α q := by
  have : 0 < q.num := by simpa using (Rat.lt_iff 0 q).mp h
  exact quotient_pos (OrderedRing.pos_intCast_of_pos _ this) (den_pos q)

@[simp] theorem ofRat_lt_ofRat : ofRat α p < ofRat α q ↔ p < q := by
  have less := ofRat_pos (α := α) (q := q - p)
  have more := ofRat_pos (α := α) (q := p - q)
  rw [ofRat_sub] at less more
  by_cases p = q <;> grind

@[simp] theorem ofRat_le_ofRat : ofRat α p ≤ ofRat α q ↔ p ≤ q := by
  have := ofRat_lt_ofRat (α := α) q p
  grind

@[simp] theorem ofRat_inj : ofRat α p = ofRat α q ↔ p = q := by
  have := ofRat_le_ofRat (α := α) p q
  have := ofRat_le_ofRat (α := α) q p
  grind

@[simp] theorem ofRat_div : ofRat α (p / q) = ofRat α p / ofRat α q := by
  by_cases zero : q = 0
  · rw [zero, show p / 0 = 0 by grind, ofRat_ofNat]
    grind
  · have product := ofRat_mul (α := α) (p / q) q
    have nonzero := mt (ofRat_inj (α := α) q 0).mp zero
    rw [Rat.div_mul_cancel zero] at product
    rw [ofRat_ofNat] at nonzero
    grind

end Bowsim
