import Bowsim.Proofs.Constructions.Equality
import Bowsim.Spec.Constructions.Neurons

/-!
# Counts of failures

A test adds `failureWeight` to a channel if it fails. The count may stall, but it stays finite and
never returns to 0, so one ReLU gives the exact indicator of any number of tests.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {β : Type} {x y c : Fp F} {P Q : Prop}

/-! ## The constants -/

theorem round_two_pow (k : Nat) : F.round (2 ^ k) = ofUnits ((2 ^ k : Nat) * F.scale) := by
  rw [← ofInt, ← round_intCast]; simp

/-- 2^(p−1), which takes `failureWeight` to 1. -/
theorem exists_half_binade (condition : F.Condition1) : ∃ H : Nat, F.scale = H * (2 * F.epsilon) ∧
    Fits F (H * F.scale) ∧ F.round (2 ^ (F.mantissaBits - 1)) = ofUnits (H * F.scale) ∧
    failureWeight F = ofUnits (2 * F.epsilon) := by
  have p := condition.1
  have half : F.binade = 2 * 2 ^ (F.p - 1) := by rw [binade, ← Nat.pow_succ']; congr 1; omega
  have exponent : F.mantissaBits - 1 = (F.p - 1 : Nat) := by unfold mantissaBits; omega
  have scale : F.scale = (2 ^ (F.p - 1) : Nat) * (2 * F.epsilon) := by
    rw [condition.scale_eq, half, Int.natCast_mul]; simp only [Int.cast_ofNat_Int]; ac_rfl
  refine ⟨2 ^ (F.p - 1), scale,
    fits_mul condition F.twoPower_scale (by omega) (Int.natCast_nonneg _) (by omega),
    by rw [exponent, Rat.zpow_natCast, round_two_pow], ?_⟩
  have fraction : (2 : Rat) ^ (1 - F.mantissaBits) = mkRat 1 (2 ^ (F.p - 1)) := by
    rw [show 1 - F.mantissaBits = -(F.p - 1 : Nat) by omega, Rat.zpow_neg, Rat.zpow_natCast]
    simp [Rat.mkRat_eq_div, Rat.div_def]
  rw [failureWeight, fraction, round_mkRat _ (Nat.two_pow_pos _)]
  exact ofRatio_congr (Nat.two_pow_pos _) Nat.one_pos
    (by rw [scale, Int.one_mul, Int.natCast_one, Int.mul_one, Int.mul_comm])

theorem failureWeight_eq (condition : F.Condition1) : failureWeight F = ofUnits (2 * F.epsilon) :=
  (exists_half_binade condition).elim fun _ h => h.2.2.2

theorem fits_failure (condition : F.Condition1) : Fits F (2 * F.epsilon) :=
  fits_epsilons condition (by omega) (by have := F.binade_pos; omega)

theorem isFinite_failureWeight (condition : F.Condition1) : (failureWeight F).IsFinite :=
  failureWeight_eq condition ▸ (fits_failure condition).isFinite

theorem isFinite_vetoWeight (condition : F.Condition1) : (vetoWeight F).IsFinite :=
  have ⟨_, _, fits, e, _⟩ := exists_half_binade condition
  isFinite_neg.mpr (e ▸ fits.isFinite)

/-- 2^emax. -/
abbrev topPower (F : FloatFormat) : Fp F := F.round ((2 ^ F.maxExponent.toNat : Int) : Rat)

/-- 2^emax is finite, and takes ω to one failure. -/
theorem topPower_spec (condition : F.Condition1) :
    (topPower F).IsFinite ∧ topPower F * F.smallest = failureWeight F := by
  have := condition.2
  have := condition.two_pow_q
  have exponent : (2 : Int) ^ F.maxExponent.toNat = 2 * F.epsilon := by
    have : F.maxExponent.toNat = 2 ^ (F.q - 1) - 2 + 1 := by
      have : ((2 ^ (F.q - 1) : Nat) : Int) = 2 ^ (F.q - 1) := by simp
      unfold maxExponent; omega
    rw [this, Int.pow_succ, epsilon, Int.mul_comm]; simp
  have top : Fits F (2 * F.epsilon * F.scale) := by
    refine ⟨(F.twoPower_epsilon.double.mul F.twoPower_scale).representable, ?_⟩
    show 2 * 2 ^ _ * 2 ^ _ < 2 ^ _
    rw [← Nat.pow_succ', ← Nat.pow_add]
    exact Nat.pow_lt_pow_right (by decide) (by omega)
  rw [topPower, round_intCast, exponent, failureWeight_eq condition]
  exact ⟨top.isFinite, top.mul_exact (fits_one condition) (Int.mul_one _)⟩

/-! ## One test -/

/-- What a test of `P` adds to a count. -/
def failure (F : FloatFormat) (P : Prop) [Decidable P] : Fp F := if P then 0 else failureWeight F

/-- The layer of `matchNeuron` adds one failure, and takes it off again if x = c. -/
theorem match_eq (condition : F.Condition1) (hx : x.IsFinite) (hc : c.IsFinite) :
    -topPower F * relu (F.smallest - gap x c) + failureWeight F = failure F (x = c) := by
  have ⟨top, scaled⟩ := topPower_spec condition
  rw [relu_smallest_sub_gap condition hx hc, failure]
  split
  · rw [Fp.neg_mul top (fits_one condition).isFinite (y := F.smallest), scaled, Fp.add_comm,
      add_neg_self (isFinite_failureWeight condition)]
  · rw [Fp.mul_zero (isFinite_neg.mpr top), Fp.zero_add]

theorem equalityFailure_eq (condition : F.Condition1) (hx : x.IsFinite) (hc : c.IsFinite) :
    equalityFailure F x c = failure F (x = c) := by
  have ⟨top, scaled⟩ := topPower_spec condition
  have hidden : (relu (F.smallest - gap x c)).IsFinite := by
    rw [relu_smallest_sub_gap condition hx hc]
    split
    · exact (fits_one condition).isFinite
    · exact isFinite_zero
  rw [← match_eq condition hx hc, Fp.neg_mul top hidden, Fp.add_comm, ← scaled]; rfl

/-! ## Counts -/

/-- A count in steps of `g` units: 0 if `P` holds, and otherwise from one step to 2^(p+1). -/
def CountsBy (g : Int) (P : Prop) (x : Fp F) : Prop :=
  ∃ s, Fits F s ∧ x = ofUnits s ∧ s ≤ 2 * F.binade * g ∧ (s = 0 ∧ P ∨ g ≤ s ∧ ¬P)

/-- A sum of zeros and of copies of a power of two that is at most 1 is such a count. -/
theorem countsBy_addAll (condition : F.Condition1) {g : Int} (power : TwoPower g)
    (small : g ≤ F.scale) (holds : β → Prop) [DecidablePred holds] (l : List β) :
    CountsBy g (∀ y ∈ l, holds y)
      (addAll 0 (l.map fun y => if holds y then 0 else ofUnits g) : Fp F) := by
  have := power.pos
  rw [← l.reverse_reverse]
  induction l.reverse with
  | nil => exact ⟨0, fits_zero, zero_eq, Int.mul_nonneg (by omega) (by omega), .inl ⟨rfl, nofun⟩⟩
  | cons y l ih =>
    obtain ⟨s, fits, e, high, cases⟩ := ih
    rw [List.reverse_cons, List.map_append, addAll_append, e, List.forall_mem_append]
    by_cases yes : holds y
    · exact ⟨s, fits, by simp [yes, Fp.add_zero], high, by simpa [yes] using cases⟩
    have step : Fits F g := ⟨power.representable, by have := (fits_scale condition).2; omega⟩
    have ⟨next, low, high⟩ := counter_step condition.bits power
      (Int.lt_of_le_of_lt (Int.mul_le_mul_of_nonneg_left small (by omega))
        (room_for_ones condition)) (by rcases cases with h | h <;> omega) high
    refine ⟨_, next, ?_, high, .inr ⟨low, by simp [yes]⟩⟩
    simp only [List.map_singleton, if_neg yes, addAll_cons, addAll_nil, fits.add_eq step]
    exact ofRatio_eq _ 1

/-- A count of failures, which is 0 exactly if `P` holds. -/
abbrev Counts (P : Prop) (x : Fp F) : Prop := CountsBy (2 * F.epsilon) P x

theorem counts_addAll (condition : F.Condition1) (holds : β → Prop) [DecidablePred holds]
    (l : List β) : Counts (∀ y ∈ l, holds y) (addAll 0 (l.map fun y => failure F (holds y))) := by
  have := F.twoPower_epsilon.pos
  simp only [failure, failureWeight_eq condition]
  exact countsBy_addAll condition F.twoPower_epsilon.double
    (by have := condition.four_epsilon_le; omega) holds l

theorem counts_failure (condition : F.Condition1) (P : Prop) [Decidable P] :
    Counts P (failure F P) := by
  simpa [Fp.zero_add] using counts_addAll condition (fun _ => P) [()]

theorem Counts.nonneg : Counts P x → NonNeg x := fun ⟨s, fits, e, _, cases⟩ =>
  ⟨s, fits, by have := F.twoPower_epsilon.pos; rcases cases with h | h <;> omega, e⟩

theorem Counts.eq_zero : Counts P x → (x = 0 ↔ P) := by
  rintro ⟨s, fits, rfl, _, cases⟩
  have := F.twoPower_epsilon.pos
  rw [zero_eq, fits.inj fits_zero]
  rcases cases with h | h <;> simp only [h.2, iff_true, iff_false] <;> omega

/-! ## The indicator of several counts -/

/-- A float from −∞ to −1: it keeps a neuron with the bias 1 from firing. -/
def Vetoes (x : Fp F) : Prop := x ≠ nan ∧ x.place ≤ -F.scale

theorem vetoes_ofRatio (condition : F.Condition1) {a : Int} {b : Nat} (pos : 0 < b)
    (low : a ≤ -F.scale * b) : Vetoes (ofRatio a b : Fp F) := by
  have one := fits_scale condition
  have := roundRatio_le one.1.neg pos low
  exact ⟨ofRatio_ne_nan, by rw [place_ofRatio]; have := one.2; omega⟩

theorem Vetoes.cases (h : Vetoes x) :
    x = infinite true ∨
      ∃ (a : Int) (valid : Fits F a), a ≤ -(F.scale : Int) ∧ x = finite a valid := by
  rcases x with ⟨a, valid⟩ | ⟨_ | _⟩ | _
  · exact .inr ⟨a, valid, h.2, rfl⟩
  · have := F.limit_pos
    have : (F.limit : Int) ≤ _ := h.2
    omega
  · exact .inl rfl
  · exact absurd rfl h.1

theorem Vetoes.add (condition : F.Condition1) (hx : Vetoes x) (hy : Vetoes y) : Vetoes (x + y) := by
  rcases hx.cases with rfl | ⟨a, _, _, rfl⟩ <;> rcases hy.cases with rfl | ⟨b, _, _, rfl⟩
  · exact hx
  · exact hx
  · exact hy
  · exact vetoes_ofRatio condition Nat.one_pos (by omega)

theorem Vetoes.relu_add_one (condition : F.Condition1) (h : Vetoes x) : relu (x + 1) = 0 := by
  rw [one_units, ofUnits_eq_finite (fits_scale condition)]
  rcases h.cases with rfl | ⟨a, _, _, rfl⟩
  · exact relu_of_nonpos h.1 (Int.le_trans h.2 (by omega))
  · exact relu_ofUnits_of_nonpos (by omega)

theorem Counts.vetoes (condition : F.Condition1) (h : Counts P x) (fails : ¬P) :
    Vetoes (vetoWeight F * x) := by
  obtain ⟨s, fits, rfl, _, cases⟩ := h
  obtain ⟨H, scale, weight, e, _⟩ := exists_half_binade condition
  rw [vetoWeight, e, neg_ofUnits, weight.negate.mul_eq fits]
  have low := Int.mul_le_mul_of_nonneg_left (cases.resolve_left (fails ·.2)).1
    (Int.natCast_nonneg H)
  have := Int.mul_le_mul_of_nonneg_right (scale ▸ low) (Int.natCast_nonneg F.scale)
  refine vetoes_ofRatio condition F.scale_pos ?_
  rw [Int.neg_mul, Int.neg_mul, Int.mul_right_comm]; omega

/-- A sum of zeros and vetoes is a veto, unless all are zeros. -/
theorem vetoes_addAll (condition : F.Condition1) {l : List (Fp F)}
    (terms : ∀ y ∈ l, y = 0 ∨ Vetoes y)
    (one : Vetoes x ∨ x = 0 ∧ ∃ y ∈ l, Vetoes y) : Vetoes (addAll x l) := by
  induction l generalizing x with
  | nil => simpa using one
  | cons y l ih =>
    obtain ⟨first, rest⟩ := List.forall_mem_cons.mp terms
    refine ih (x := x + y) rest ?_
    rcases one with veto | ⟨rfl, some⟩
    · exact .inl (first.elim (fun e => by rwa [e, Fp.add_zero]) (veto.add condition))
    · rw [Fp.zero_add]; clear ih terms rest; grind

end Bowsim.Fp
