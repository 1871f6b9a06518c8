import Bowsim.Prelude.Float
import Bowsim.Proofs.Float.Nearest

/-!
# From the grid to the floats of a format

A float other than NaN is known by its `place`, and the place of a rounded number is its rounding
to the grid, cut off at the infinities. So facts about floats become facts about integers.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {x y : Fp F} {a c : Int} {b : Nat}

/-- `a` units are a finite float. -/
def Fits (F : FloatFormat) (a : Int) : Prop := F.Representable a ∧ a.natAbs < F.limit

theorem add_def (x y : Fp F) : x + y = x.add y := rfl

theorem mul_def (x y : Fp F) : x * y = x.mul y := rfl

theorem neg_def (x : Fp F) : -x = x.neg := rfl

theorem le_def : x ≤ y ↔ x ≠ nan ∧ y ≠ nan ∧ x.place ≤ y.place := Iff.rfl

theorem lt_def : x < y ↔ x ≠ nan ∧ y ≠ nan ∧ x.place < y.place := Iff.rfl

/-- Addition commutes. -/
protected theorem add_comm (x y : Fp F) : x + y = y + x := by
  rcases x with _ | ⟨_ | _⟩ | _ <;> rcases y with _ | ⟨_ | _⟩ | _ <;> try rfl
  exact congrArg ofUnits (Int.add_comm ..)

/-- Multiplication commutes. -/
protected theorem mul_comm (x y : Fp F) : x * y = y * x := by
  rcases x with _ | ⟨_ | _⟩ | _ <;> rcases y with _ | ⟨_ | _⟩ | _ <;> try rfl
  exact congrArg (ofRatio · _) (Int.mul_comm ..)

theorem isFinite_finite (valid) : (finite a valid : Fp F).IsFinite := by
  simp [IsFinite, IsNaN, IsInfinite]

theorem isFinite_iff : x.IsFinite ↔ x ≠ nan ∧ x.place.natAbs < F.limit := by
  rcases x with ⟨_, valid⟩ | ⟨_ | _⟩ | _ <;> simp [IsFinite, IsNaN, IsInfinite, place]
  exact valid.2

theorem IsFinite.eq_finite (h : x.IsFinite) : ∃ a valid, x = finite a valid := by
  rcases x with ⟨a, valid⟩ | ⟨_ | _⟩ | _
  · exact ⟨a, valid, rfl⟩
  all_goals simp [IsFinite, IsNaN, IsInfinite] at h

theorem IsFinite.mem (h : x.IsFinite) : x ∈ F.finiteValues := by
  obtain ⟨a, valid, rfl⟩ := h.eq_finite
  exact finite_mem_finiteValues a valid

theorem representable_place (x : Fp F) : F.Representable x.place := by
  rcases x with ⟨_, valid⟩ | ⟨_ | _⟩ | _
  · exact valid.1
  · exact (TwoPower.two_pow _).representable
  · exact (TwoPower.two_pow _).representable.neg
  · exact F.representable_zero

theorem natAbs_place_le (x : Fp F) : x.place.natAbs ≤ F.limit := by
  rcases x with ⟨_, valid⟩ | ⟨_ | _⟩ | _ <;> simp only [place, cond] <;> omega

/-- Floats other than NaN are equal if their places are. -/
theorem eq_of_place_eq (hx : x ≠ nan) (hy : y ≠ nan) (same : x.place = y.place) : x = y := by
  have := F.limit_pos
  rcases x with ⟨_, _⟩ | ⟨_ | _⟩ | _ <;> rcases y with ⟨_, _⟩ | ⟨_ | _⟩ | _ <;>
    simp only [place, cond] at same <;> first | contradiction | omega | simp only [same] | rfl

@[simp] theorem ofRatio_ne_nan : (ofRatio a b : Fp F) ≠ nan := by
  unfold ofRatio ofMagnitude
  split <;> simp

@[simp] theorem ofUnits_ne_nan : (ofUnits a : Fp F) ≠ nan := ofRatio_ne_nan

/-- Rounding to the format is rounding to the grid, cut off at the infinities. -/
theorem place_ofRatio (a : Int) (b : Nat) :
    (ofRatio a b : Fp F).place = max (-F.limit : Int) (min (F.limit : Int) (F.roundRatio a b)) := by
  unfold ofRatio ofMagnitude roundRatio
  by_cases negative : a < 0 <;> split <;> simp [place, negative] <;> omega

theorem place_ofUnits (ha : F.Representable a) :
    (ofUnits a : Fp F).place = max (-F.limit : Int) (min (F.limit : Int) a) := by
  rw [ofUnits, place_ofRatio, ha.roundRatio_eq]

theorem Fits.place_eq (fits : Fits F a) : (ofUnits a : Fp F).place = a := by
  rw [ofUnits_eq_finite fits]
  rfl

theorem Fits.isFinite (fits : Fits F a) : (ofUnits a : Fp F).IsFinite :=
  ofUnits_eq_finite fits ▸ isFinite_finite _

theorem fits_zero : Fits F 0 := ⟨F.representable_zero, F.limit_pos⟩

theorem ofRatio_eq (a : Int) (b : Nat) : (ofRatio a b : Fp F) = ofUnits (F.roundRatio a b) :=
  eq_of_place_eq ofRatio_ne_nan ofUnits_ne_nan <| by
    rw [place_ofRatio, place_ofUnits (F.representable_roundRatio a b)]

theorem ofUnits_place (hx : x ≠ nan) : ofUnits x.place = x :=
  eq_of_place_eq ofUnits_ne_nan hx <| by
    have := natAbs_place_le x
    rw [place_ofUnits x.representable_place]
    omega

theorem ofUnits_eq_infinite (ha : F.Representable a) (large : F.limit ≤ a) :
    (ofUnits a : Fp F) = infinite false :=
  eq_of_place_eq ofUnits_ne_nan nofun <| by rw [place_ofUnits ha, place, cond]; omega

theorem zero_eq : (0 : Fp F) = ofUnits 0 := congrArg ofUnits (Int.zero_mul _)

theorem zero_eq_finite : (0 : Fp F) = finite 0 fits_zero := zero_eq.trans (ofUnits_eq_finite _)

@[simp] theorem place_zero : (0 : Fp F).place = 0 := by rw [zero_eq_finite]; rfl

theorem isFinite_zero : (0 : Fp F).IsFinite := zero_eq (F := F) ▸ fits_zero.isFinite

theorem Fits.add_eq (ha : Fits F a) (hc : Fits F c) :
    (ofUnits a + ofUnits c : Fp F) = ofUnits (a + c) := by
  rw [ofUnits_eq_finite ha, ofUnits_eq_finite hc]
  rfl

theorem Fits.mul_eq (ha : Fits F a) (hc : Fits F c) :
    (ofUnits a * ofUnits c : Fp F) = ofRatio (a * c) F.scale := by
  rw [ofUnits_eq_finite ha, ofUnits_eq_finite hc]
  rfl

protected theorem add_zero (x : Fp F) : x + 0 = x := by
  rw [zero_eq_finite]
  rcases x with ⟨a, valid⟩ | _ | _ <;> try rfl
  exact (congrArg ofUnits (Int.add_zero a)).trans (ofUnits_eq_finite valid)

protected theorem zero_add (x : Fp F) : 0 + x = x := (Fp.add_comm ..).trans x.add_zero

@[simp] theorem place_neg (x : Fp F) : (-x).place = -x.place := by
  rcases x with _ | ⟨_ | _⟩ | _ <;> simp [neg_def, Fp.neg, place]

@[simp] theorem neg_eq_nan : -x = nan ↔ x = nan := by
  cases x <;> simp [neg_def, Fp.neg]

@[simp] protected theorem neg_neg (x : Fp F) : - -x = x := by
  cases x <;> simp [neg_def, Fp.neg]

protected theorem neg_inj : -x = -y ↔ x = y :=
  ⟨fun same => by simpa using congrArg (-·) same, congrArg _⟩

@[simp] theorem isFinite_neg : (-x).IsFinite ↔ x.IsFinite := by simp [isFinite_iff]

theorem neg_ofUnits (a : Int) : -(ofUnits a : Fp F) = ofUnits (-a) :=
  eq_of_place_eq (by simp) ofUnits_ne_nan <| by
    simp only [place_neg, ofUnits, place_ofRatio, roundRatio_neg]
    omega

@[simp] protected theorem neg_zero : -(0 : Fp F) = 0 := by rw [zero_eq, neg_ofUnits]; rfl

/-- Addition is symmetric about zero. -/
protected theorem neg_add (x y : Fp F) : -(x + y) = -x + -y := by
  rcases x with _ | ⟨_ | _⟩ | _ <;> rcases y with _ | ⟨_ | _⟩ | _ <;> try rfl
  exact (neg_ofUnits _).trans (congrArg ofUnits Int.neg_add)

/-- The next float up from one that is finite and not negative is one spacing away. -/
theorem Fits.next_eq (fits : Fits F a) (nonneg : 0 ≤ a) :
    (ofUnits a : Fp F).next = ofUnits (a + F.spacing a.natAbs) := by
  simp [ofUnits_eq_finite fits, next, place, Int.not_lt.mpr nonneg]

theorem isPowerOfTwo_ofUnits (power : TwoPower a) (small : a < F.limit) :
    (ofUnits a : Fp F).IsPowerOfTwo := by
  have fits : Fits F a := ⟨power.representable, by have := power.pos; omega⟩
  obtain ⟨k, rfl⟩ := power
  exact ⟨fits.isFinite, by rw [fits.place_eq, Int.natAbs_natCast, Nat.log2_two_pow]⟩

@[simp] theorem isPowerOfTwo_neg : (-x).IsPowerOfTwo ↔ x.IsPowerOfTwo := by simp [IsPowerOfTwo]

/-- To prove a thing of all floats, prove it of those that are not finite, of zero and of the
positive ones, and show that it passes from −x to x. -/
theorem sign_cases {motive : Fp F → Prop} (special : ∀ x, ¬x.IsFinite → motive x) (zero : motive 0)
    (positive : ∀ a, Fits F a → 0 < a → motive (ofUnits a))
    (symmetric : ∀ x, motive (-x) → motive x) (x : Fp F) : motive x := by
  by_cases finite : x.IsFinite
  case neg => exact special x finite
  obtain ⟨a, valid, rfl⟩ := finite.eq_finite
  rw [← ofUnits_eq_finite valid]
  rcases Int.lt_trichotomy a 0 with sign | rfl | sign
  · exact symmetric _ (neg_ofUnits (F := F) a ▸ positive _ ⟨Representable.neg valid.1, by omega⟩
      (by omega))
  · exact zero_eq (F := F) ▸ zero
  · exact positive a valid sign

end Bowsim.Fp
