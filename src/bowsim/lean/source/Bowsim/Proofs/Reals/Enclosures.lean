import Bowsim.Proofs.Reals.Rounding
import Bowsim.Proofs.Reals.Series

/-!
# The prelude's enclosures hold the true exponential

`seriesTail` and `encloseExp` compute in multiples of 1 / `one`, and round each lower bound down and
each upper bound up.
-/

namespace Bowsim.Fp
open Lean.Grind Reals
attribute [local instance] Semiring.natCast
variable {α : Type} [OrderedField α] {a b one : Nat} {x v : α}

/-- `v` is between the bounds. -/
def Enclosure.Holds (e : Enclosure) (v : α) : Prop := (e.lower : α) ≤ v ∧ v ≤ e.upper

/-- Division, rounded outwards. -/
theorem Enclosure.Holds.div {lower upper : Nat} (hb : 0 < b) (h : Holds ⟨lower, upper⟩ (v * b)) :
    Holds ⟨lower / b, upper / b + 1⟩ v := by
  constructor <;> refine (Field.IsOrdered.mul_le_mul_iff_of_pos_right (cast_pos hb)).mp ?_
  · exact Semiring.natCast_mul (α := α) .. ▸ Std.le_trans (cast_le (Nat.div_mul_le_self ..)) h.1
  · exact Semiring.natCast_mul (α := α) .. ▸ Std.le_trans h.2
      (cast_le (Nat.mul_comm .. ▸ Nat.le_of_lt (Nat.lt_mul_div_succ upper hb)))

theorem Enclosure.Holds.mul {e f : Enclosure} {w : α} (he : e.Holds v) (hf : f.Holds w) :
    Holds ⟨e.lower * f.lower, e.upper * f.upper⟩ (v * w) := by
  have product {p q r s : α} (hp : 0 ≤ p) (hr : 0 ≤ r) (first : p ≤ q) (second : r ≤ s) :
      p * r ≤ q * s :=
    Std.le_trans (OrderedRing.mul_le_mul_of_nonneg_right first hr)
      (OrderedRing.mul_le_mul_of_nonneg_left second (Std.le_trans hp first))
  have nonneg {n : Nat} : (0 : α) ≤ n := OrderedRing.natCast_nonneg
  simp only [Holds, Semiring.natCast_mul]
  exact ⟨product nonneg nonneg he.1 hf.1,
    product (Std.le_trans nonneg he.1) (Std.le_trans nonneg hf.1) he.2 hf.2⟩

theorem Enclosure.holds_self (a : Nat) : Holds ⟨a, a⟩ (a : α) := ⟨Std.le_refl _, Std.le_refl _⟩

theorem le_seriesTail (fuel k : Nat) (term : Enclosure) :
    term.lower ≤ (seriesTail a b fuel k term).lower := by
  cases fuel <;> simp only [seriesTail, Bool.cond_eq_ite, Nat.le_refl]
  split <;> simp

/-- The lower bound is at least 1, so it may be divided by. -/
theorem one_le_encloseExp (positive : 0 < one) :
    ∀ halvings b, one ≤ (encloseExp one a b halvings).lower
  | 0, _ => le_seriesTail _ _ ⟨one, one⟩
  | halvings + 1, b =>
    have le := one_le_encloseExp positive halvings (2 * b)
    (Nat.le_div_iff_mul_le positive).mpr (Nat.mul_le_mul le le)

variable [HasExp α] [Exponential α] [Complete α]

/-- If the sum stops here, the rest is between this term and twice it. -/
theorem Enclosure.Holds.stop {term : Enclosure} {k : Nat} (hx : 0 ≤ x) (small : 2 * x ≤ 1)
    (holds : term.Holds (one * seriesTerm x k)) :
    Holds ⟨term.lower, 2 * term.upper⟩ (one * remainder x k) := by
  have nonneg := OrderedRing.natCast_nonneg (R := α) (a := one)
  have := OrderedRing.mul_nonneg nonneg (remainder_nonneg hx small (k + 1))
  have := OrderedRing.mul_le_mul_of_nonneg_left (remainder_le hx small k) nonneg
  simp only [Holds, remainder, Nat.two_mul, Semiring.natCast_add] at *
  generalize (one : α) = u, (term.lower : α) = low, (term.upper : α) = high at *
  grind

theorem seriesTail_holds (hb : 0 < b) (ratio : x * b = a) (hx : 0 ≤ x) (small : 2 * x ≤ 1)
    (fuel k : Nat) (term : Enclosure) (holds : term.Holds (one * seriesTerm x k)) :
    (seriesTail a b fuel k term).Holds (one * remainder x k) := by
  induction fuel generalizing k term with
  | zero => exact holds.stop hx small
  | succ fuel ih =>
    simp only [seriesTail, Bool.cond_eq_ite]
    split
    · exact holds.stop hx small
    have scaled : one * seriesTerm x (k + 1) * (b * (k + 1) : Nat) = one * seriesTerm x k * a := by
      rw [Semiring.natCast_mul, CommSemiring.mul_comm (b : α), Semiring.mul_assoc,
        ← Semiring.mul_assoc (seriesTerm ..), seriesTerm_succ_mul, ← ratio]
      simp only [Semiring.mul_assoc]
    have rest := ih (k + 1) _ (.div (Nat.mul_pos hb k.succ_pos)
      (scaled ▸ holds.mul (Enclosure.holds_self a)))
    rw [show one * remainder x k = one * seriesTerm x k + one * remainder x (k + 1) by
      rw [← Semiring.left_distrib, remainder, Semiring.add_comm, AddCommGroup.sub_add_cancel]]
    simp only [Enclosure.Holds, Semiring.natCast_add]
    exact ⟨OrderedAdd.add_le_add holds.1 rest.1, OrderedAdd.add_le_add holds.2 rest.2⟩

theorem encloseExp_holds (positive : 0 < one) (halvings : Nat) (hb : 0 < b) (ratio : x * b = a)
    (small : 2 * a ≤ b * 2 ^ halvings) : (encloseExp one a b halvings).Holds (one * exp x) := by
  induction halvings generalizing b x with
  | zero =>
    refine seriesTail_holds hb ratio ?_ ?_ one 0 ⟨one, one⟩
      ((Semiring.mul_one (one : α)).symm ▸ Enclosure.holds_self one)
    all_goals refine (Field.IsOrdered.mul_le_mul_iff_of_pos_right (cast_pos hb)).mp ?_
    · rw [ratio, Semiring.zero_mul]; exact OrderedRing.natCast_nonneg
    · rw [Semiring.mul_assoc, ratio, Semiring.one_mul, Semiring.ofNat_eq_natCast 2,
        ← Semiring.natCast_mul]
      exact cast_le (by omega)
  | succ halvings ih =>
    obtain ⟨h, rfl⟩ : ∃ h, x = h + h := ⟨x / 2, by clear ih ratio small; grind⟩
    have half := ih (b := 2 * b) (x := h) (by omega)
      (by rw [← ratio, Nat.two_mul, Semiring.natCast_add, Semiring.left_distrib,
        Semiring.right_distrib])
      (by rwa [Nat.pow_succ', ← Nat.mul_assoc, Nat.mul_comm b] at small)
    have square : one * exp (h + h) * one = one * exp h * (one * exp h) := by
      rw [exp_add]
      generalize (one : α) = u
      clear ih ratio small half; grind
    exact .div positive (square ▸ half.mul half)

end Bowsim.Fp
