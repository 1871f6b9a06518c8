import Bowsim.Proofs.Reals.Sequences

/-!
# The real numbers are an ordered field

A real number is a Cauchy sequence, up to its limit. The laws of a ring hold term by term.
-/

namespace Bowsim
open Lean.Grind Reals Reals.Sequence

/-- The real numbers. -/
def CauchyReal : Type := Quotient Reals.Sequence.setoid

namespace CauchyReal

/-- The limit of a sequence. -/
def limit (f : Sequence) : CauchyReal := Quotient.mk _ f

@[elab_as_elim] theorem ind {P : CauchyReal → Prop} (h : ∀ f, P (limit f)) : ∀ x, P x :=
  Quotient.ind h

theorem limit_congr {f g : Sequence} (same : ∀ n, f.term n = g.term n) : limit f = limit g :=
  Quotient.sound ⟨.of_eq same, .of_eq fun n => (same n).symm⟩

/-- A rational as a real number. -/
def of (q : Rat) : CauchyReal := limit (const q)

/-- x + y. -/
protected def add : CauchyReal → CauchyReal → CauchyReal :=
  Quotient.lift₂ (fun f g => limit (f.add g)) fun _ _ _ _ hf hg =>
    Quotient.sound ⟨hf.1.add hg.1, hf.2.add hg.2⟩

/-- −x. -/
protected def neg : CauchyReal → CauchyReal :=
  Quotient.lift (fun f => limit f.neg) fun _ _ hf => Quotient.sound ⟨hf.2.neg, hf.1.neg⟩

/-- x · y. -/
protected def mul : CauchyReal → CauchyReal → CauchyReal :=
  Quotient.lift₂ (fun f g => limit (f.mul g)) fun _ _ _ _ hf hg => Quotient.sound (mul_congr hf hg)

/-- x ≤ y. -/
protected def le : CauchyReal → CauchyReal → Prop :=
  Quotient.lift₂ Le fun _ _ _ _ hf hg =>
    propext ⟨fun h => hf.2.trans (h.trans hg.1), fun h => hf.1.trans (h.trans hg.2)⟩

/-- xⁿ. -/
protected def pow (x : CauchyReal) : Nat → CauchyReal
  | 0 => of 1
  | n + 1 => (x.pow n).mul x

/-- A law of rings, from that law of the rationals. -/
local macro "termwise " law:term : tactic => `(tactic| (
  repeat refine ind fun _ => ?_
  exact limit_congr fun _ => $law))

/-- The ring of the reals. Its instance is that of `OrderedField`. -/
@[implicit_reducible] def ring : CommRing CauchyReal where
  add := CauchyReal.add
  mul := CauchyReal.mul
  neg := CauchyReal.neg
  sub x y := x.add y.neg
  natCast := ⟨fun n => of n⟩
  ofNat n := ⟨of n⟩
  intCast := ⟨fun n => of n⟩
  nsmul := ⟨fun n x => (of n).mul x⟩
  zsmul := ⟨fun n x => (of n).mul x⟩
  npow := ⟨CauchyReal.pow⟩
  add_zero := by termwise Rat.add_zero _
  add_comm := by termwise Rat.add_comm ..
  add_assoc := by termwise Rat.add_assoc ..
  mul_assoc := by termwise Rat.mul_assoc ..
  mul_comm := by termwise Rat.mul_comm ..
  mul_one := by termwise Rat.mul_one _
  one_mul := by termwise Rat.one_mul _
  left_distrib := by termwise Rat.mul_add ..
  right_distrib := by termwise Rat.add_mul ..
  zero_mul := by termwise Rat.zero_mul _
  mul_zero := by termwise Rat.mul_zero _
  neg_add_cancel := by termwise Rat.neg_add_cancel _
  pow_zero _ := rfl
  pow_succ _ _ := rfl
  sub_eq_add_neg _ _ := rfl
  ofNat_succ n := limit_congr fun _ => Rat.natCast_add n 1
  neg_zsmul i := ind fun _ => limit_congr fun _ => by
    simp only [mul, neg, const, Rat.intCast_neg, Rat.neg_mul]
  intCast_neg i := limit_congr fun _ => Rat.intCast_neg i

attribute [local instance] ring

/-! ## Order -/

protected theorem le_refl : ∀ x : CauchyReal, x.le x := ind Le.refl

protected theorem le_total : ∀ x y : CauchyReal, x.le y ∨ y.le x := ind fun f => ind fun g =>
  Classical.or_iff_not_imp_left.mpr fun above =>
    (exists_gap (f := f) (g := g) above).elim fun _ ⟨_, gap⟩ _ _ => gap.mono (by grind)

theorem le_of_of_le_of {a b : Rat} (le : (of a).le (of b)) : a ≤ b :=
  Rat.not_lt.mp fun less => not_le_of_gap (f := const a) (g := const b) (δ := a - b) (by grind)
    (.of_all (by simp only [const]; grind)) le

theorem not_one_le_zero : ¬CauchyReal.le 1 0 := fun le => absurd (le_of_of_le_of le) (by decide)

protected theorem zero_ne_one : (0 : CauchyReal) ≠ 1 := fun same =>
  not_one_le_zero (same ▸ CauchyReal.le_refl _)

protected theorem mul_lt_mul : ∀ a b c : CauchyReal, ¬b.le a → ¬c.le 0 → ¬(c * b).le (c * a) :=
  ind fun a => ind fun b => ind fun c less positive => by
    obtain ⟨δ, d, less⟩ := exists_gap (f := b) (g := a) less
    obtain ⟨ε, e, positive⟩ := exists_gap (f := c) (g := const 0) positive
    refine not_le_of_gap (f := c.mul b) (g := c.mul a) (Rat.mul_pos d e) ?_
    refine (less.and positive).mono fun n both => ?_
    simp only [mul, const] at both ⊢
    have := Rat.mul_nonneg (a := b.term n - a.term n - δ) (b := c.term n) (by grind) (by grind)
    have := Rat.mul_nonneg (a := δ) (b := c.term n - ε) (by grind) (by grind)
    grind

/-! ## Division -/

theorem exists_inverse_of_pos : ∀ x : CauchyReal, ¬x.le 0 → ∃ y, x * y = 1 := ind fun f above => by
  obtain ⟨δ, pos, gap⟩ := exists_gap (f := f) (g := const 0) above
  exact ⟨limit _, Quotient.sound (mul_inv pos (gap.mono fun _ h => Rat.zero_add δ ▸ h))⟩

theorem exists_inverse {x : CauchyReal} (nonzero : x ≠ 0) : ∃ y, x * y = 1 := by
  by_cases below : x.le 0
  case neg => exact exists_inverse_of_pos x below
  have ⟨y, inverse⟩ := exists_inverse_of_pos (-x) fun above => by
    induction x using ind with | h f =>
    refine nonzero (Quotient.sound ⟨below, ?_⟩)
    exact (Le.neg (f := f.neg) (g := const 0) above).trans (.of_eq fun _ => Rat.neg_neg _)
  exact ⟨-y, by rwa [Ring.mul_neg, ← Ring.neg_mul]⟩

open Classical in
/-- 1 / x, and 0 at 0. -/
noncomputable def inverse (x : CauchyReal) : CauchyReal :=
  if zero : x = 0 then 0 else (exists_inverse zero).choose

theorem inverse_zero : inverse 0 = 0 := dif_pos rfl

theorem mul_inverse {x : CauchyReal} (nonzero : x ≠ 0) : x * inverse x = 1 := by
  rw [inverse, dif_neg nonzero]
  exact (exists_inverse nonzero).choose_spec

theorem inverse_inverse (x : CauchyReal) : inverse (inverse x) = x := by
  have := CauchyReal.zero_ne_one
  by_cases zero : x = 0
  · rw [zero, inverse_zero, inverse_zero]
  · have := mul_inverse zero
    have := mul_inverse (x := inverse x) (by grind)
    grind

/-- The field of the reals. Its instance is that of `OrderedField`. -/
@[implicit_reducible] noncomputable def field : Field CauchyReal where
  toCommRing := ring
  inv := inverse
  div x y := x * inverse y
  zpow := ⟨fun | x, .ofNat n => x.pow n | x, .negSucc n => inverse (x.pow (n + 1))⟩
  div_eq_mul_inv _ _ := rfl
  zero_ne_one := CauchyReal.zero_ne_one
  inv_zero := inverse_zero
  mul_inv_cancel := mul_inverse
  zpow_zero _ := rfl
  zpow_succ _ _ := rfl
  zpow_neg _
    | .ofNat 0 => (mul_inverse CauchyReal.zero_ne_one.symm).symm.trans (Semiring.one_mul _)
    | .ofNat (_ + 1) => rfl
    | .negSucc _ => (inverse_inverse _).symm

open Classical in
noncomputable instance : OrderedField CauchyReal where
  toField := field
  le := CauchyReal.le
  lt x y := ¬y.le x
  lt_iff x y := ⟨fun less => ⟨(x.le_total y).resolve_right less, less⟩, And.right⟩
  le_refl := CauchyReal.le_refl
  le_trans := ind fun _ => ind fun _ => ind fun _ => Le.trans
  le_antisymm := ind fun _ => ind fun _ below above => Quotient.sound ⟨below, above⟩
  le_total := CauchyReal.le_total
  add_le_left_iff {a b} c := by
    induction a using ind; induction b using ind; induction c using ind
    constructor <;> exact fun le ε pos => (le ε pos).mono (by simp only [add]; grind)
  zero_lt_one := not_one_le_zero
  mul_lt_mul_of_pos_left := CauchyReal.mul_lt_mul _ _ _
  mul_lt_mul_of_pos_right {a b c} less positive := by
    have := CauchyReal.mul_lt_mul a b c less positive
    rwa [CommSemiring.mul_comm c, CommSemiring.mul_comm c] at this
  decEq _ _ := propDecidable _
  decLe _ _ := propDecidable _
  decLt _ _ := propDecidable _

end CauchyReal
end Bowsim
