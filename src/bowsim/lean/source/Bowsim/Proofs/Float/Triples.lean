import Bowsim.Proofs.Float.One

/-!
# Sums that show which of three terms came last

Lemma 22 and the first part of Lemma 23 of "On the Expressive Power of Floating-Point Transformers".
Numbers are counted in steps of 2^(−p), so that 1 is P, 1⁺ is P + 1, and 3⁺ is 3P + 2.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {s t : Int}

/-- Adds a float of [0, 4] and one of [0, 2]. -/
theorem ofEpsilons_add (condition : F.Condition1)
    (floats : 0 ≤ s ∧ (s ≤ 2 * F.binade ∨ s ≤ 4 * F.binade ∧ 2 ∣ s) ∧ 0 ≤ t ∧ t ≤ 2 * F.binade) :
    (ofEpsilons s + ofEpsilons t : Fp F) = ofEpsilons (s + t) := by
  have ⟨hs, hs', ht, ht'⟩ := floats
  simp only [ofEpsilons, Int.add_mul]
  exact (fits_epsilons condition hs hs').add_eq (fits_epsilons condition ht (.inl ht'))

theorem three_eq (condition : F.Condition1) : (3 : Fp F) = ofEpsilons (3 * F.binade) :=
  ofInt_eq condition 3

/-- **Lemma 22**: for p ≥ 3, the sum of 1⁺, 1⁺⁺ and 1⁺⁺ is 3⁺⁺ if 1⁺ is last, and else 3⁺⁺⁺. -/
theorem triple_sums_of_three_le (condition : F.Condition1) (wide : 3 ≤ F.p) :
    let a := (1 : Fp F).next
    let b := a.next
    a + b + b = (3 : Fp F).next.next.next ∧ b + a + b = (3 : Fp F).next.next.next ∧
      b + b + a = (3 : Fp F).next.next := by
  intro a b
  have : 8 ∣ F.binade := Nat.pow_dvd_pow 2 wide
  have := F.binade_pos
  have ha : a = ofEpsilons (F.binade + 1) := one_next condition
  have hb : b = ofEpsilons (F.binade + 2) := one_next_next condition
  have first : a + b = ofEpsilons (2 * F.binade + 4) := by
    rw [ha, hb, ofEpsilons_add condition (by omega)]
    exact ofEpsilons_tie condition (by omega) (by omega) (by omega) (by omega)
  rw [Fp.add_comm b a, first, and_self_left, ha, hb, three_eq condition]
  simp (disch := omega) only [ofEpsilons_add condition, next_ofEpsilons_of_two_le condition]
  exact ⟨congrArg _ (by omega),
    ofEpsilons_tie condition (by omega) (by omega) (by omega) (by omega)⟩

/-- **Lemma 23**, first part: for p = 2, the sum of 1, 1⁺ and 1⁺ is 3⁺ if 1 is last, and else 3. -/
theorem triple_sums_of_eq_two (condition : F.Condition1) (narrow : F.p = 2) :
    let a := (1 : Fp F).next
    a + 1 + a = 3 ∧ 1 + a + a = 3 ∧ a + a + 1 = (3 : Fp F).next := by
  intro a
  have : F.binade = 4 := by rw [binade, narrow]
  have ha : a = ofEpsilons (F.binade + 1) := one_next condition
  have first : a + 1 = ofEpsilons 8 := by
    rw [ha, one_eq condition, ofEpsilons_add condition (by omega)]
    exact ofEpsilons_tie condition (by omega) (by omega) (by omega) (by omega)
  rw [Fp.add_comm 1 a, first, and_self_left, ha, one_eq condition, three_eq condition]
  simp (disch := omega) only [ofEpsilons_add condition, next_ofEpsilons_of_two_le condition]
  exact ⟨ofEpsilons_tie condition (by omega) (by omega) (by omega) (by omega),
    congrArg _ (by omega)⟩

end Bowsim.Fp
