import Bowsim.Proofs.Float.Ceiling
import Bowsim.Proofs.Float.Place

/-!
# Repeated addition saturates

Lemmas 14, 15 and 16 of "On the Expressive Power of Floating-Point Transformers". They need only
p ≥ 1 of Condition 1. Lemma 15 is proved in a sharper form: from any start, not only from a power of
two, and after 6·2^p − 1 additions, not 6·2^p.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {x z : Fp F} {a c : Int} {m n : Nat}

/-- z ⊕ x ⊕ ⋯ ⊕ x with `n` copies of `x`, from the left. -/
def addCopies (z x : Fp F) : (n : Nat) → Fp F
  | 0 => z
  | n + 1 => addCopies z x n + x

theorem addCopies_add (z x : Fp F) (m n : Nat) :
    addCopies z x (m + n) = addCopies (addCopies z x m) x n := by
  induction n with
  | zero => rfl
  | succ n ih => exact congrArg (· + x) ih

theorem neg_addCopies (z x : Fp F) (n : Nat) : -addCopies z x n = addCopies (-z) (-x) n := by
  induction n with
  | zero => rfl
  | succ n ih => rw [addCopies, Fp.neg_add, ih, addCopies]

/-- A sum that one more addition does not change never changes again. -/
theorem addCopies_eq_of_stuck (stuck : addCopies z x m + x = addCopies z x m) (le : m ≤ n) :
    addCopies z x n = addCopies z x m := by
  induction le with
  | refl => rfl
  | step _ ih => rw [addCopies, ih, stuck]

/-- If a term is not finite, only the first addition counts. -/
theorem addCopies_of_not_finite (special : ¬z.IsFinite ∨ ¬x.IsFinite) (positive : 1 ≤ n) :
    addCopies z x n = z + x := by
  refine addCopies_eq_of_stuck (m := 1) ?_ positive
  rcases z with _ | ⟨_ | _⟩ | _ <;> rcases x with _ | ⟨_ | _⟩ | _ <;> try rfl
  simp [isFinite_finite] at special

theorem addCopies_zero (z : Fp F) (n : Nat) : addCopies z 0 n = z :=
  addCopies_eq_of_stuck (m := 0) z.add_zero (Nat.zero_le n)

/-- A rising sum is the walk on the grid, cut off at ∞. -/
theorem addCopies_ofUnits (hc : Fits F c) (ha : Fits F a) (nonneg : 0 ≤ a) (n : Nat) :
    addCopies (ofUnits c) (ofUnits a : Fp F) n = ofUnits (F.walk a c n) := by
  induction n with
  | zero => rfl
  | succ n ih =>
    have start : c ≤ F.walk a c n := walk_le_walk hc.1 nonneg (Nat.zero_le n)
    have rises := walk_le_walk hc.1 nonneg (Nat.le_add_right n 1)
    rw [addCopies, ih]
    by_cases fits : F.walk a c n < F.limit
    · rw [Fits.add_eq ⟨hc.1.walk n, by have := hc.2; omega⟩ ha]
      exact ofRatio_eq ..
    · rw [ofUnits_eq_infinite (hc.1.walk n) (by omega),
        ofUnits_eq_infinite (hc.1.walk (n + 1)) (by omega), ofUnits_eq_finite ha]
      rfl

theorem IsFinite.eq_ofUnits (h : x.IsFinite) : ∃ a, Fits F a ∧ x = ofUnits a := by
  obtain ⟨a, valid, rfl⟩ := h.eq_finite
  exact ⟨a, valid, (ofUnits_eq_finite valid).symm⟩

/-- **Lemma 15**, sharpened: from any start, the sum is constant from 6·2^p − 1 copies on. -/
theorem addCopies_saturates (bits : 1 ≤ F.p) (z x : Fp F) (many : 6 * 2 ^ F.p - 1 ≤ n) :
    addCopies z x n = addCopies z x (6 * 2 ^ F.p - 1) := by
  have := Nat.two_pow_pos F.p
  have trivial {z x : Fp F} (special : ¬z.IsFinite ∨ ¬x.IsFinite) :
      addCopies z x n = addCopies z x (6 * 2 ^ F.p - 1) := by
    rw [addCopies_of_not_finite special (by omega), addCopies_of_not_finite special (by omega)]
  induction x using sign_cases generalizing z with
  | special x special => exact trivial (.inr special)
  | zero => simp only [addCopies_zero]
  | symmetric x ih => simpa only [← neg_addCopies, Fp.neg_inj] using ih (-z)
  | positive a ha positive =>
    by_cases finite : z.IsFinite
    case neg => exact trivial (.inl finite)
    obtain ⟨c, hc, rfl⟩ := finite.eq_ofUnits
    obtain ⟨top, ceiling⟩ := exists_isCeiling bits ha.1 positive
    simp only [addCopies_ofUnits hc ha (Int.le_of_lt positive)]
    exact congrArg _ (walk_eq_of_stuck (ceiling.stuck_of_any hc.1) many)

/-- **Lemma 16**, first part: if the start and the term are not negative, the sum is constant from
3·2^p − 1 copies on. -/
theorem addCopies_saturates_of_nonneg (bits : 1 ≤ F.p) (hz : 0 ≤ z) (hx : 0 ≤ x)
    (many : 3 * 2 ^ F.p - 1 ≤ n) : addCopies z x n = addCopies z x (3 * 2 ^ F.p - 1) := by
  have := Nat.two_pow_pos F.p
  by_cases special : ¬z.IsFinite ∨ ¬x.IsFinite
  · rw [addCopies_of_not_finite special (by omega), addCopies_of_not_finite special (by omega)]
  obtain ⟨c, hc, rfl⟩ := IsFinite.eq_ofUnits (x := z) (by grind)
  obtain ⟨a, ha, rfl⟩ := IsFinite.eq_ofUnits (x := x) (by grind)
  have hz : 0 ≤ c := by simpa [hc.place_eq] using hz.2.2
  have hx : 0 ≤ a := by simpa [ha.place_eq] using hx.2.2
  rcases Int.lt_or_eq_of_le hx with positive | rfl
  · obtain ⟨top, ceiling⟩ := exists_isCeiling bits ha.1 positive
    simp only [addCopies_ofUnits hc ha hx]
    exact congrArg _ (walk_eq_of_stuck (ceiling.stuck_of_nonneg hc.1 hz) many)
  · simp only [← zero_eq, addCopies_zero]

theorem zero_le_ofUnits (ha : F.Representable a) (nonneg : 0 ≤ a) : (0 : Fp F) ≤ ofUnits a :=
  ⟨ofUnits_ne_nan, ofUnits_ne_nan, by rw [place_zero, place_ofUnits ha]; omega⟩

/-- **Lemma 14**, first part: a sum of copies of any float is constant from 3·2^p − 1 copies on. -/
theorem sum_copies_saturates (bits : 1 ≤ F.p) (x : Fp F) (many : 3 * 2 ^ F.p - 1 ≤ n) :
    addCopies 0 x n = addCopies 0 x (3 * 2 ^ F.p - 1) := by
  have := Nat.two_pow_pos F.p
  induction x using sign_cases with
  | special x special =>
    rw [addCopies_of_not_finite (.inr special) (by omega),
      addCopies_of_not_finite (.inr special) (by omega)]
  | zero => simp only [addCopies_zero]
  | symmetric x ih => exact Fp.neg_inj.mp (by simpa only [neg_addCopies, Fp.neg_zero] using ih)
  | positive a ha positive =>
    exact addCopies_saturates_of_nonneg bits ⟨ofUnits_ne_nan, ofUnits_ne_nan, Int.le_refl _⟩
      (zero_le_ofUnits ha.1 (by omega)) many

/-- The step behind Theorem 2: where a long run of `a` meets a long run of `b`, it does not matter
which of the two the term at the border is. -/
theorem addCopies_border (bits : 1 ≤ F.p) (a b : Fp F) (first : 3 * 2 ^ F.p - 1 ≤ m)
    (second : 6 * 2 ^ F.p - 1 ≤ n) :
    addCopies (addCopies 0 a (m + 1)) b n = addCopies (addCopies 0 a m) b (n + 1) := by
  rw [sum_copies_saturates bits a (n := m + 1) (by omega), sum_copies_saturates bits a first,
    addCopies_saturates bits _ b (n := n + 1) (by omega), addCopies_saturates bits _ b second]

/-- A power of two, cut off at ∞, is ∞ or a positive power of two. -/
theorem ofUnits_twoPower (power : TwoPower a) :
    (ofUnits a : Fp F) = infinite false ∨
      (ofUnits a : Fp F).IsPowerOfTwo ∧ (0 : Fp F) < ofUnits a := by
  by_cases small : a < F.limit
  · refine .inr ⟨isPowerOfTwo_ofUnits power small, ofUnits_ne_nan, ofUnits_ne_nan, ?_⟩
    have := power.pos
    rw [place_zero, place_ofUnits power.representable]
    omega
  · exact .inl (ofUnits_eq_infinite power.representable (by omega))

/-- **Lemma 16**, last part: copies of a float that is not negative sum to 0, ∞ or some 2^e. -/
theorem sum_copies_limit_of_nonneg (bits : 1 ≤ F.p) (hx : 0 ≤ x) :
    let sum := addCopies 0 x (3 * 2 ^ F.p - 1)
    sum = 0 ∨ sum = infinite false ∨ sum.IsPowerOfTwo ∧ 0 < sum := by
  have nonneg : 0 ≤ x.place := by simpa using hx.2.2
  by_cases finite : x.IsFinite
  case neg =>
    have := Nat.two_pow_pos F.p
    simp only [addCopies_of_not_finite (.inr finite) (show 1 ≤ 3 * 2 ^ F.p - 1 by omega),
      Fp.zero_add]
    refine .inr (.inl (eq_of_place_eq hx.2.1 nofun ?_))
    have := mt isFinite_iff.mpr finite
    have := natAbs_place_le x
    have := hx.2.1
    show x.place = F.limit
    grind
  obtain ⟨a, ha, rfl⟩ := finite.eq_ofUnits
  rw [ha.place_eq] at nonneg
  rcases Int.lt_or_eq_of_le nonneg with positive | rfl
  · obtain ⟨top, ceiling⟩ := exists_isCeiling bits ha.1 positive
    have : addCopies 0 (ofUnits a : Fp F) (3 * 2 ^ F.p - 1) = ofUnits top := by
      rw [zero_eq, addCopies_ofUnits fits_zero ha nonneg]
      exact congrArg _ (ceiling.walk_eq (Int.le_refl 0) (Int.le_of_lt ceiling.power.pos))
    exact this ▸ .inr (ofUnits_twoPower ceiling.power)
  · exact .inl (zero_eq (F := F) ▸ addCopies_zero ..)

/-- **Lemma 14**, second part: the saturated sum is 0, an infinity, NaN or some ±2^e. -/
theorem sum_copies_limit (bits : 1 ≤ F.p) (x : Fp F) :
    let sum := addCopies 0 x (3 * 2 ^ F.p - 1)
    sum = 0 ∨ ¬sum.IsFinite ∨ sum.IsPowerOfTwo := by
  have := Nat.two_pow_pos F.p
  induction x using sign_cases with
  | special x special =>
    exact .inr (.inl (by rwa [addCopies_of_not_finite (.inr special) (by omega), Fp.zero_add]))
  | zero => exact .inl (addCopies_zero ..)
  | symmetric x ih =>
    rw [← Fp.neg_zero, ← neg_addCopies] at ih
    simpa only [Fp.neg_inj, isFinite_neg, isPowerOfTwo_neg] using ih
  | positive a ha positive =>
    rcases sum_copies_limit_of_nonneg bits (zero_le_ofUnits ha.1 (by omega)) with h | h | h
    · exact .inl h
    · exact .inr (.inl fun finite => finite.2 (.inl h))
    · exact .inr (.inr h.1)

/-- A step that passes no float goes nowhere, or to the next float. -/
theorem eq_or_eq_next (hc : Fits F c) (nonneg : 0 ≤ c) (ha : F.Representable a) (lower : c ≤ a)
    (upper : ∀ y, F.Representable y → c < y → a ≤ y) :
    (ofUnits a : Fp F) = ofUnits c ∨ (ofUnits a : Fp F) = (ofUnits c).next := by
  have := F.spacing_pos c.natAbs
  have := upper _ (hc.1.add_spacing nonneg) (by omega)
  rcases Int.lt_or_eq_of_le lower with less | rfl
  case inr => exact .inl rfl
  refine .inr (hc.next_eq nonneg ▸ congrArg ofUnits ?_)
  rcases spacing_eq_one_or_le (F := F) nonneg with one | coarse
  · omega
  · have := Coarse.add_le (.inl coarse) (F.twoPower_spacing _) hc.1 ha less
    omega

/-- **Lemma 16**, second part: from a start z ≥ 0, the saturated sum is z, z⁺, ∞ or some 2^e. -/
theorem addCopies_limit_of_nonneg (bits : 1 ≤ F.p) (hz : 0 ≤ z) (hx : 0 ≤ x) (finite : x.IsFinite) :
    let sum := addCopies z x (3 * 2 ^ F.p - 1)
    sum = z ∨ sum = z.next ∨ sum = infinite false ∨ sum.IsPowerOfTwo ∧ 0 < sum := by
  by_cases finite' : z.IsFinite
  case neg =>
    refine .inl (addCopies_eq_of_stuck (m := 0) ?_ (Nat.zero_le _))
    obtain ⟨a, valid, rfl⟩ := finite.eq_finite
    cases z <;> first | rfl | exact absurd (isFinite_finite _) finite'
  obtain ⟨c, hc, rfl⟩ := finite'.eq_ofUnits
  obtain ⟨a, ha, rfl⟩ := finite.eq_ofUnits
  have hz : 0 ≤ c := by simpa [hc.place_eq] using hz.2.2
  have hx : 0 ≤ a := by simpa [ha.place_eq] using hx.2.2
  rcases Int.lt_or_eq_of_le hx with positive | rfl
  case inr => exact .inl (zero_eq (F := F) ▸ addCopies_zero ..)
  obtain ⟨top, ceiling⟩ := exists_isCeiling bits ha.1 positive
  simp only [addCopies_ofUnits hc ha hx, show 2 ^ F.p = F.binade from rfl]
  rcases Int.le_total c top with low | high
  · rw [ceiling.walk_eq hz low]
    exact .inr (.inr (ofUnits_twoPower ceiling.power))
  · rw [ceiling.walk_eq_advance hc.1 high]
    exact (eq_or_eq_next hc hz (F.representable_advance ..) (le_advance hc.1 (by omega))
      (ceiling.above hc.1 high).2).imp_right .inl

end Bowsim.Fp
