import Bowsim.Proofs.Constructions.Arithmetic

/-!
# Dividing by α, and multiplying again

Lemma 17 gives some factor β with β ⊗ α = 1⁺. The constructions use the quotient β = 1⁺ ⊘ α, and
this file shows that it is one, for any α from 2^(−p−1) to 1. Likewise for 1⁺⁺, and at p = 2 for 1.
P is 2^p, and ε is 1/P.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {a T : Int}

/-- Rounding N/D steps of `u`, within one binade, gives a nearest whole number of steps. -/
theorem exists_steps {N u : Int} {D : Nat} (power : TwoPower u) (pos : 0 < D)
    (low : F.binade * D ≤ N) (high : N ≤ 2 * F.binade * D) :
    ∃ B : Int, F.roundRatio (N * u) D = B * u ∧ F.binade ≤ B ∧ B ≤ 2 * F.binade ∧
      2 * N ≤ 2 * (D * B) + D ∧ 2 * (D * B) ≤ 2 * N + D := by
  have up := power.pos
  have := F.binade_pos
  have rep (t : Int) := representable_mul (F := F) (t := t) power
  have l := le_roundRatio (a := N * u) (rep F.binade (by omega)) pos
    (by have := Int.mul_le_mul_of_nonneg_right low (Int.le_of_lt up); grind)
  have h := roundRatio_le (a := N * u) (rep (2 * F.binade) (by omega)) pos
    (by have := Int.mul_le_mul_of_nonneg_right high (Int.le_of_lt up); grind)
  obtain ⟨B, e⟩ := (F.representable_roundRatio (N * u) D).dvd power (by omega)
  rw [Int.mul_comm u] at e
  rw [e, Int.mul_le_mul_right up] at l h
  refine ⟨B, e, l, h, ?_, ?_⟩
  · by_cases top : B = 2 * F.binade
    · subst top; grind
    have := (le_middle_of_lt (a := N * u) pos (rep (B + 1) (by omega))
      (by rw [e, Int.add_mul]; omega)).1
    exact (Int.mul_le_mul_right up).mp (by rw [e] at this; clear e; grind)
  · have := (middle_le_of_lt (a := N * u) pos (rep (B - 1) (by omega))
      (by rw [e, Int.sub_mul]; omega)).1
    exact (Int.mul_le_mul_right up).mp (by rw [e] at this; clear e; grind)

/-- For 2^(−p−1) ≤ α ≤ 1, some power of two scales α to A·ε with P < A ≤ 2P. -/
theorem exists_scaling (condition : F.Condition1) (rep : F.Representable a) (pos : 0 < a)
    (low : F.scale ≤ a * (2 * F.binade)) (high : a ≤ F.scale) :
    ∃ (k : Int) (A : Nat), TwoPower k ∧ k ≤ 4 * F.binade ∧ F.binade < A ∧ A ≤ 2 * F.binade ∧
      a * k = A * F.epsilon := by
  have eps := F.twoPower_epsilon.pos
  have scale := condition.scale_eq
  obtain ⟨k, power, le, lt⟩ := TwoPower.exists_le_lt (x := 2 * F.scale / a)
    (by have := (Int.le_ediv_iff_mul_le (a := 1) (b := 2 * F.scale) pos).mpr (by omega); omega)
  rw [Int.le_ediv_iff_mul_le pos, Int.mul_comm] at le
  rw [Int.ediv_lt_iff_lt_mul pos, Int.mul_assoc, Int.mul_comm k] at lt
  obtain ⟨A, e⟩ := (representable_scaled rep power).dvd F.twoPower_epsilon (by omega)
  rw [Int.mul_comm _ A] at e
  have l : F.binade < A := (Int.mul_lt_mul_right eps).mp (by omega)
  have h : A ≤ 2 * F.binade := (Int.mul_le_mul_right eps).mp (by rw [Int.mul_assoc]; omega)
  exact ⟨k, A.toNat, power, (Int.mul_le_mul_left pos).mp (by clear e scale; grind), by omega,
    by omega, by rw [e, Int.toNat_of_nonneg (by omega)]⟩

/-- The quotient of T·ε by A·ε is B half steps, where A·B is near enough to 2P·T. -/
theorem exists_quotient (condition : F.Condition1) {A : Nat} {u : Int} (step : TwoPower u)
    (lower : F.binade < A) (upper : A ≤ 2 * F.binade)
    (term : T = F.binade + 1 ∨ T = F.binade + 2) :
    ∃ B : Int, F.roundRatio (2 * F.binade * T * u) A = B * u ∧ IsFactor F B ∧ 0 ≤ B ∧
      2 * (F.binade * T) + T % 2 ≤ A * B + F.binade ∧
      A * B + T % 2 ≤ 2 * (F.binade * T) + F.binade := by
  have four := condition.four_dvd_binade
  have P := F.binade_pos
  have scaled {v w : Int} (le : v ≤ w) :=
    Int.mul_le_mul_of_nonneg_left le (Int.natCast_nonneg F.binade)
  have below {v w c : Int} (pos : 0 < c) (less : c * v < c * w + c) : v < w + 1 :=
    (Int.mul_lt_mul_left pos).mp (by rw [Int.mul_add]; omega)
  by_cases le : T ≤ A
  · obtain ⟨B, rounded, _, _, near, near'⟩ :=
      exists_steps (F := F) (N := 2 * F.binade * T) (D := A) step (by omega)
        (by have := scaled (v := A) (w := 2 * T) (by omega); clear scaled below; grind)
        (Int.mul_le_mul_of_nonneg_left le (by omega))
    refine ⟨B, rounded, .inl (by omega), by omega, ?_⟩
    rw [Int.mul_assoc] at near near'
    by_cases top : (A : Int) = 2 * F.binade
    · rw [top, Int.mul_assoc] at near near' ⊢
      have : B < T + 1 := below (c := F.binade) (by omega) (by omega)
      have : T < B + 1 := below (c := F.binade) (by omega) (by omega)
      rw [show B = T by omega]; omega
    · omega
  · have hA : (A : Int) = F.binade + 1 := by omega
    have hT : T = F.binade + 2 := by omega
    obtain ⟨B, rounded, _, _, near, near'⟩ :=
      exists_steps (F := F) (N := F.binade * T) (D := A) step.double (by omega) (scaled (by omega))
        (by have := scaled (v := T) (w := 2 * A) (by omega); clear scaled below; grind)
    have square : F.binade * T + 1 = A * A := by rw [hA, hT]; clear scaled below; grind
    have : B < A + 1 := below (c := A) (by omega) (by omega)
    have : A < B + 1 := below (c := A) (by omega) (by omega)
    obtain rfl : B = A := by omega
    refine ⟨2 * A, ?_, .inr (by omega), by omega, by rw [Int.mul_left_comm A]; omega⟩
    rw [show 2 * F.binade * T * u = F.binade * T * (2 * u) by ac_rfl, rounded]; ac_rfl

/-- `a` units lie from 2^(−p−1) to 1, as the weight of uniform attention does. -/
structure IsWeight (F : FloatFormat) (a : Nat) : Prop where
  fits : Fits F a
  pos : 0 < a
  low : (F.scale : Int) ≤ a * (2 * F.binade)
  high : a ≤ F.scale

/-- Dividing 1⁺ or 1⁺⁺ by α, and multiplying again, loses nothing. -/
theorem div_mul_cancel (condition : F.Condition1) {a : Nat} (weight : IsWeight F a)
    (term : T = F.binade + 1 ∨ T = F.binade + 2) :
    (ofEpsilons T / ofUnits a : Fp F).IsFinite ∧
      (ofEpsilons T / ofUnits a * ofUnits a : Fp F) = ofEpsilons T := by
  obtain ⟨fits, pos, low, high⟩ := weight
  obtain ⟨k, A, power, small, lower, upper, e⟩ :=
    exists_scaling condition fits.1 (by omega) low (by omega)
  obtain ⟨h, half, double⟩ := condition.exists_half_epsilon
  have scale := condition.scale_eq
  have four := condition.four_dvd_binade
  have P := F.binade_pos
  have step := power.mul half
  have quotient : (ofEpsilons T / ofUnits a : Fp F) =
      ofUnits (F.roundRatio (2 * F.binade * T * (k * h)) A) := by
    rw [ofEpsilons, (fits_epsilons condition (by omega) (by omega)).div_eq fits pos, ← ofRatio_eq]
    exact ofRatio_congr pos (by omega) (by rw [scale]; clear low scale; grind)
  obtain ⟨B, rounded, factor, nonneg, above, below⟩ :=
    exists_quotient condition step lower upper term
  have beta : Fits F (B * (k * h)) := by
    refine ⟨rounded ▸ F.representable_roundRatio .., ?_⟩
    have bound := Int.mul_le_mul (a := B) (c := 3 * F.binade)
      (by unfold IsFactor at factor; omega)
      (Int.mul_le_mul_of_nonneg_right small (Int.le_of_lt half.pos))
      (Int.le_of_lt step.pos) (by omega)
    rw [show 3 * F.binade * (4 * F.binade * h) = 6 * (F.binade * F.scale : Nat) by
      rw [Int.natCast_mul, scale, double]
      clear bound quotient rounded e low above below scale
      grind] at bound
    have := Int.mul_nonneg nonneg (Int.le_of_lt step.pos)
    have := condition.le_limit
    have := F.limit_pos
    omega
  rw [quotient, rounded]
  refine ⟨beta.isFinite, Eq.trans ?_
    (ofEpsilons_mul (X := A) condition (by omega) factor (by omega) (by omega) above below)⟩
  rw [beta.mul_eq fits, ofEpsilons, ofHalfEpsilons,
    (fits_epsilons condition (by omega) (by omega)).mul_eq (factor.fits condition), ← e,
    show F.epsilon / 2 = h by omega]
  congr 1; ac_rfl

/-- At p = 2 the same holds of 1. The product may be 15/16, which reaches 1 only by a tie. -/
theorem one_div_mul_cancel (condition : F.Condition1) {a : Nat} (weight : IsWeight F a)
    (two : F.p = 2) :
    (ofEpsilons F.binade / ofUnits a : Fp F).IsFinite ∧
      (ofEpsilons F.binade / ofUnits a * ofUnits a : Fp F) = ofEpsilons F.binade := by
  obtain ⟨fits, pos, low, high⟩ := weight
  have P : F.binade = 4 := by rw [binade, two]
  obtain ⟨k, A, power, small, lower, upper, e⟩ :=
    exists_scaling condition fits.1 (by omega) low (by omega)
  obtain ⟨h, half, double⟩ := condition.exists_half_epsilon
  have positive := half.pos
  have scaled {v w : Int} (le : v ≤ w) := Int.mul_le_mul_of_nonneg_right le (Int.le_of_lt positive)
  have step := power.mul half
  have scale : (F.scale : Int) = 8 * h := by rw [condition.scale_eq, P]; omega
  obtain ⟨B, rounded, _, most, _, _⟩ := exists_steps (F := F) (N := 32) (D := A) step (by omega)
    (by rw [P]; omega) (by rw [P]; omega)
  have near : 30 ≤ A * B ∧ A * B ≤ 36 := by
    obtain rfl | rfl | rfl | rfl : A = 5 ∨ A = 6 ∨ A = 7 ∨ A = 8 := by omega
    all_goals omega
  have quotient : (ofEpsilons F.binade / ofUnits a : Fp F) = ofUnits (B * (k * h)) := by
    rw [ofEpsilons, (fits_epsilons condition (by omega) (by omega)).div_eq fits pos, ← rounded,
      ← ofRatio_eq]
    refine ofRatio_congr pos (by omega) ?_
    rw [scale, P, show 32 * (k * h) * a = 32 * h * (a * k) by ac_rfl, e]
    generalize F.epsilon = E
    simp only [Int.cast_ofNat_Int, show (32 : Int) = 4 * 8 from rfl]; ac_rfl
  have beta : Fits F (B * (k * h)) := fits_mul condition step
    (by have := scaled (v := k) (w := 16) (by omega); omega) (by omega) most
  have := scaled near.1
  have := scaled near.2
  have up := roundRatio_le_mul (a := A * B * h) (b := 4) (t := 4) condition.bits (by omega)
    half.double (by omega) (by omega) (by omega)
  have down := mul_le_roundRatio (a := A * B * h) (b := 4) (t := 8) condition.bits (by omega) half
    (by omega) (by omega) (by omega)
  have ratio : B * (k * h) * a * (4 : Nat) = A * B * h * F.scale := by
    rw [scale, show B * (k * h) * a = B * h * (a * k) by ac_rfl, e, double]
    simp only [Int.cast_ofNat_Int, show (8 : Int) = 2 * 4 from rfl]; ac_rfl
  rw [quotient, beta.mul_eq fits, ofRatio_congr F.scale_pos (by omega) ratio, ofRatio_eq,
    ofEpsilons, P]
  exact ⟨beta.isFinite, congrArg _ (by omega)⟩

end Bowsim.Fp
