import Bowsim.Proofs.Constructions.Quotients
import Bowsim.Proofs.Constructions.Sums
import Bowsim.Spec.Constructions.Probes

/-!
# The terms that uniform attention can carry

Uniform attention on n tokens weighs each by α = 1 ⊘ (1 ⊕ … ⊕ 1). A token whose value is t ⊘ α then
adds t to the sum, if t is 0 or one of the terms of Lemmas 9 and 12.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {n : Nat} {x : Fp F}

/-- α, the weight of uniform attention on n tokens. -/
def uniformWeight (F : FloatFormat) (n : Nat) : Fp F := 1 / total n fun _ => (1 : Fp F)

/-- A sum of ones lies from 1 to 2P. -/
theorem total_ones (condition : F.Condition1) : ∀ n, ∃ s : Int, Fits F s ∧ F.scale ≤ s ∧
    s ≤ 2 * F.binade * F.scale ∧ (total (n + 1) fun _ => (1 : Fp F)) = ofUnits s
  | 0 => ⟨F.scale, fits_scale condition, Int.le_refl _, by
      simpa using Int.mul_le_mul_of_nonneg_right (a := 1) (b := 2 * F.binade) (c := F.scale)
        (by have := F.binade_pos; omega) (by omega), one_units⟩
  | n + 1 => by
    obtain ⟨s, fits, l, h, e⟩ := total_ones condition n
    have ⟨a, b, c⟩ :=
      counter_step condition.bits F.twoPower_scale (room_for_ones condition) (by omega) h
    refine ⟨_, a, b, c, ?_⟩
    show (total (n + 1) fun _ => (1 : Fp F)) + 1 = _
    rw [e, one_units, fits.add_eq (fits_scale condition), ← ofRatio_eq]; rfl

/-- The weight of uniform attention lies in [2^(−p−1), 1]. This is where Condition 1 is tight. -/
theorem exists_weight (condition : F.Condition1) (n : Nat) [NeZero n] :
    ∃ a : Nat, IsWeight F a ∧ uniformWeight F n = ofUnits a := by
  obtain ⟨n, rfl⟩ := Nat.exists_eq_add_one.mpr (Nat.pos_of_neZero n)
  obtain ⟨s, fits, least, most, e⟩ := total_ones condition n
  have pos := F.scale_pos
  obtain ⟨s, rfl⟩ := Int.eq_ofNat_of_zero_le (a := s) (by omega)
  obtain ⟨g, power, scale⟩ : ∃ g, TwoPower g ∧ F.scale = g * (2 * F.binade) := by
    refine ⟨_, .two_pow (2 ^ (F.q - 1) - 3), ?_⟩
    have := condition.2
    norm_cast
    rw [scale, binade, ← Nat.pow_succ', ← Nat.pow_add]; congr 1; omega
  have positive := power.pos
  have low := le_roundRatio (F := F) (a := F.scale * F.scale) (b := s) power.representable
    (by omega) (by
      have := Int.mul_le_mul_of_nonneg_left most (Int.le_of_lt positive)
      rwa [← Int.mul_assoc, ← scale] at this)
  have high := roundRatio_le (F := F) (a := F.scale * F.scale) (b := s)
    F.twoPower_scale.representable (by omega) (Int.mul_le_mul_of_nonneg_left least (by omega))
  have rep := F.representable_roundRatio (F.scale * F.scale) s
  rw [uniformWeight, e, one_units, (fits_scale condition).div_eq fits (by omega), ofRatio_eq]
  obtain ⟨a, same⟩ := Int.eq_ofNat_of_zero_le (Int.le_trans (Int.le_of_lt positive) low)
  rw [same] at low high rep ⊢
  exact ⟨a, ⟨⟨rep, by have := (fits_scale condition).2; omega⟩, by omega,
    scale ▸ Int.mul_le_mul_of_nonneg_right low (by omega), by omega⟩, rfl⟩

theorem isFinite_uniformWeight (condition : F.Condition1) (n : Nat) [NeZero n] :
    (uniformWeight F n).IsFinite :=
  have ⟨_, weight, e⟩ := exists_weight condition n
  e ▸ weight.fits.isFinite

theorem attendedValue_eq : attendedValue F n x = x / uniformWeight F n := by
  rw [uniformWeight, total_eq_addAll, addAll_copies (x := 1) (g := fun _ => 1) (fun _ => true) _
    fun _ _ => rfl]
  simp [attendedValue, repeatAdd_eq]

/-- A float from 0 to `bound` units. -/
def AtMost (bound : Int) (x : Fp F) : Prop :=
  ∃ s, Fits F s ∧ 0 ≤ s ∧ s ≤ bound ∧ x = ofUnits s

theorem AtMost.nonneg {bound : Int} : AtMost bound x → NonNeg x :=
  fun ⟨s, fits, low, _, e⟩ => ⟨s, fits, low, e⟩

/-- A sum of floats from 0 to 2 stalls by 4P, and so is finite. -/
theorem nonneg_addAll (condition : F.Condition1) {l : List (Fp F)}
    (small : ∀ x ∈ l, AtMost (2 * F.scale) x) : NonNeg (addAll 0 l) := by
  refine AtMost.nonneg (bound := 2 * F.binade * (2 * F.scale)) (List.foldlRecOn l _
    ⟨0, fits_zero, Int.le_refl _, Int.mul_nonneg (by omega) (by omega), zero_eq⟩ ?_)
  rintro _ ⟨s, sum, low, high, rfl⟩ x mem
  obtain ⟨t, term, _, _, rfl⟩ := small x mem
  have room := (fits_mul (t := 2 * F.binade) condition F.twoPower_scale.double (by omega)
    (by omega) (by omega)).2
  have top := (counter_step condition.bits F.twoPower_scale.double (by omega) low high).2.2
  have := roundRatio_mono (F := F) (a := s + t) (c := s + 2 * F.scale) Nat.one_pos (by omega)
  have nonneg := le_roundRatio (a := s + t) F.representable_zero Nat.one_pos (by omega)
  exact ⟨F.roundRatio (s + t) 1, ⟨F.representable_roundRatio .., by omega⟩, nonneg, by omega,
    (sum.add_eq term).trans (ofRatio_eq _ 1)⟩

/-- A term that uniform attention on n tokens can carry. -/
structure Carried (n : Nat) (x : Fp F) : Prop where
  value : NonNeg (x / uniformWeight F n)
  cancels : x / uniformWeight F n * uniformWeight F n = x
  small : AtMost (2 * F.scale) x

variable [NeZero n]

theorem zero_div_uniformWeight (condition : F.Condition1) : 0 / uniformWeight F n = 0 := by
  obtain ⟨a, weight, e⟩ := exists_weight condition n
  rw [e, zero_eq, fits_zero.div_eq weight.fits weight.pos]
  exact ofRatio_congr weight.pos Nat.one_pos (by simp)

theorem carried_zero (condition : F.Condition1) : Carried n (0 : Fp F) := by
  refine ⟨?_, ?_, 0, fits_zero, by omega, by omega, zero_eq⟩ <;>
    rw [zero_div_uniformWeight condition]
  · exact .zero
  · exact Fp.zero_mul (isFinite_uniformWeight condition n)

/-- 1⁺ and 1⁺⁺ are carried, and at p = 2 so is 1. -/
theorem carried_epsilons (condition : F.Condition1) {T : Int}
    (term : (T = F.binade + 1 ∨ T = F.binade + 2) ∨ T = F.binade ∧ F.p = 2) :
    Carried n (ofEpsilons T : Fp F) := by
  obtain ⟨a, weight, e⟩ := exists_weight condition n
  have four := condition.four_dvd_binade
  have P := F.binade_pos
  have positive := F.twoPower_epsilon.pos
  have fits := fits_epsilons (t := T) condition (by omega) (by omega)
  have nonneg := Int.mul_nonneg (a := T) (by omega) (Int.le_of_lt positive)
  obtain ⟨finite, cancels⟩ := term.elim (div_mul_cancel condition weight)
    fun ⟨one, two⟩ => one ▸ one_div_mul_cancel condition weight two
  refine ⟨?_, e ▸ cancels, _, fits, nonneg, ?_, rfl⟩
  · obtain ⟨s, value, same⟩ := finite.units
    have place := congrArg place same
    rw [value.place_eq, ofEpsilons, fits.div_eq weight.fits weight.pos, place_ofRatio] at place
    have := le_roundRatio (a := T * F.epsilon * F.scale) F.representable_zero weight.pos
      (by rw [Int.zero_mul]; exact Int.mul_nonneg nonneg (by omega))
    exact ⟨s, value, by omega, e ▸ same⟩
  · rw [condition.scale_eq, ← Int.mul_assoc]
    exact Int.mul_le_mul_of_nonneg_right (by omega) (by omega)

theorem carried_one_next (condition : F.Condition1) : Carried n (1 : Fp F).next :=
  one_next condition ▸ carried_epsilons condition (.inl (.inl rfl))

/-! ## Lemmas 22 and 23 -/

/-- The term of the last letter of a triple. The other two have the next float. -/
def smallTerm (F : FloatFormat) : Fp F := if F.mantissaBits = 2 then 1 else (1 : Fp F).next

/-- δ, the sum of two large terms and then a small one. -/
def delta (F : FloatFormat) : Fp F := (smallTerm F).next + (smallTerm F).next + smallTerm F

theorem smallTerm_cases (condition : F.Condition1) :
    F.p = 2 ∧ smallTerm F = ofEpsilons F.binade ∧ (smallTerm F).next = ofEpsilons (F.binade + 1) ∨
    3 ≤ F.p ∧ smallTerm F = ofEpsilons (F.binade + 1) ∧
      (smallTerm F).next = ofEpsilons (F.binade + 2) := by
  have := condition.1
  unfold smallTerm mantissaBits
  split
  · exact .inl ⟨by omega, one_eq condition, one_next condition⟩
  · exact .inr ⟨by omega, one_next condition, one_next_next condition⟩

theorem carried_terms (condition : F.Condition1) :
    Carried n (smallTerm F) ∧ Carried n (smallTerm F).next := by
  rcases smallTerm_cases condition with ⟨_, small, large⟩ | ⟨_, small, large⟩ <;>
    rw [large, small] <;> constructor <;> exact carried_epsilons condition (by omega)

/-- δ is 3⁺ at p = 2, and otherwise 3⁺⁺. -/
theorem delta_eq (condition : F.Condition1) :
    delta F = if F.mantissaBits = 2 then (3 : Fp F).next else (3 : Fp F).next.next := by
  unfold delta smallTerm
  split
  next two => exact (sum_tells_last_term_at_two_bits F condition two).2.2
  next wide =>
    have := condition.1
    exact (sum_tells_last_term F condition (by unfold mantissaBits at *; omega)).2.2

/-- No other sum of up to two large terms and one small one gives δ. -/
theorem ne_delta (condition : F.Condition1) :
    let s := smallTerm F
    ∀ y ∈ [0, s, s.next, s + s.next, s.next + s.next, s + s.next + s.next], y ≠ delta F := by
  have four := condition.four_dvd_binade
  have P := F.binade_pos
  have add {s t} (h) := ofEpsilons_add (s := s) (t := t) condition h
  have ne {u v : Int} (h : u ≠ v ∧ 0 ≤ u ∧ (u ≤ 2 * F.binade ∨ u ≤ 4 * F.binade ∧ 2 ∣ u) ∧ 0 ≤ v ∧
      v ≤ 4 * F.binade ∧ 2 ∣ v) : (ofEpsilons u : Fp F) ≠ ofEpsilons v := fun e =>
    h.1 (Int.eq_of_mul_eq_mul_right (Int.ne_of_gt F.twoPower_epsilon.pos)
      (((fits_epsilons condition h.2.1 h.2.2.1).inj
        (fits_epsilons condition (by omega) (by omega))).mp e))
  have zero : (0 : Fp F) = ofEpsilons 0 := by rw [ofEpsilons, Int.zero_mul, zero_eq]
  have tie {a : Int} (t : Int)
      (h : 4 ∣ t ∧ 2 * F.binade ≤ a ∧ t ≤ 4 * F.binade ∧ (a = t + 1 ∨ a = t - 1)) :=
    ofEpsilons_tie condition h.1 h.2.1 h.2.2.1 h.2.2.2
  simp only [delta, List.forall_mem_cons]
  rcases smallTerm_cases condition with ⟨two, small, large⟩ | ⟨wide, small, large⟩
  · have P : F.binade = 4 := by rw [binade, two]
    rw [large, small, add (s := F.binade + 1) (by omega), add (s := F.binade + 1 + _) (by omega),
      add (s := F.binade) (by omega), tie (a := F.binade + (F.binade + 1)) 8 (by omega),
      add (by omega), tie (a := 8 + (F.binade + 1)) 12 (by omega), zero]
    refine ⟨?_, ?_, ?_, ?_, ?_, ?_, nofun⟩ <;> exact ne (by omega)
  · have eight : 2 ^ 3 ∣ F.binade := Nat.pow_dvd_pow 2 wide
    rw [large, small, add (s := F.binade + 2) (by omega), add (s := F.binade + 2 + _) (by omega),
      add (s := F.binade + 1) (by omega),
      tie (a := F.binade + 1 + (F.binade + 2)) (2 * F.binade + 4) (by omega), add (by omega),
      tie (a := F.binade + 2 + (F.binade + 2) + (F.binade + 1)) (3 * F.binade + 4) (by omega), zero]
    refine ⟨?_, ?_, ?_, ?_, ?_, ?_, nofun⟩ <;> exact ne (by omega)

end Bowsim.Fp
