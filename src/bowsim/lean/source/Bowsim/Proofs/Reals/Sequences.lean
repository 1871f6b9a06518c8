import Bowsim.Proofs.Basic.Order

/-!
# Cauchy sequences of rationals

Their sums, products and inverses, and their order in the limit.
-/

namespace Bowsim.Reals

/-- `P n` holds from some `n` on. -/
def Eventually (P : Nat → Prop) : Prop := ∃ N, ∀ n, N ≤ n → P n

namespace Eventually
variable {P Q : Nat → Prop}

theorem of_all (h : ∀ n, P n) : Eventually P := ⟨0, fun n _ => h n⟩

theorem mono (h : Eventually P) (implies : ∀ n, P n → Q n) : Eventually Q :=
  h.elim fun N h => ⟨N, fun n late => implies n (h n late)⟩

theorem and (p : Eventually P) (q : Eventually Q) : Eventually fun n => P n ∧ Q n :=
  p.elim fun M p => q.elim fun N q => ⟨M + N, fun n _ => ⟨p n (by omega), q n (by omega)⟩⟩

theorem some (h : Eventually P) : ∃ n, P n := h.elim fun N h => ⟨N, h N (Nat.le_refl _)⟩

end Eventually

/-- |x| ≤ ε. -/
abbrev Small (ε x : Rat) : Prop := -ε ≤ x ∧ x ≤ ε

variable {ε δ a b x y : Rat}

theorem Small.mul (hx : Small a x) (hy : Small b y) : Small (a * b) (x * y) := by
  have ⟨xUp, xDown, yUp, yDown⟩ : 0 ≤ a - x ∧ 0 ≤ a + x ∧ 0 ≤ b - y ∧ 0 ≤ b + y := by grind
  have := Rat.mul_nonneg xUp yUp
  have := Rat.mul_nonneg xDown yUp
  have := Rat.mul_nonneg xUp yDown
  have := Rat.mul_nonneg xDown yDown
  grind

/-- A product of bounded factors moves little if both factors do. -/
theorem Small.mul_sub_mul {x' y' : Rat} (ha : 0 < a) (hb : 0 < b) (hx : Small a x)
    (hy : Small b y') (dx : Small (ε / 2 / b) (x - x')) (dy : Small (ε / 2 / a) (y - y')) :
    Small ε (x * y - x' * y') := by
  have first := dx.mul hy
  have second := dy.mul hx
  rw [Rat.div_mul_cancel (Rat.ne_of_gt hb)] at first
  rw [Rat.div_mul_cancel (Rat.ne_of_gt ha)] at second
  clear ha hb hx hy dx dy
  grind

theorem small_inv (pos : 0 < δ) (large : δ ≤ x) : Small δ⁻¹ x⁻¹ := by
  have upper : 0 < δ⁻¹ := Rat.inv_pos.mpr pos
  have lower : 0 < x⁻¹ := Rat.inv_pos.mpr (by grind)
  have := Rat.mul_nonneg (a := x - δ) (by grind) (Rat.le_of_lt (Rat.mul_pos upper lower))
  rw [show (x - δ) * (δ⁻¹ * x⁻¹) = δ⁻¹ - x⁻¹ by clear this upper lower; grind] at this
  generalize δ⁻¹ = u, x⁻¹ = v at *
  grind

/-- Away from 0, an inverse moves little if its argument does. -/
theorem Small.inv_sub_inv (pos : 0 < δ) (hx : δ ≤ x) (hy : δ ≤ y)
    (near : Small (ε * δ * δ) (x - y)) : Small ε (x⁻¹ - y⁻¹) := by
  have ⟨cancel, difference⟩ : ε * δ * δ * δ⁻¹ * δ⁻¹ = ε ∧ (x - y) * y⁻¹ * x⁻¹ = y⁻¹ - x⁻¹ := by
    have : δ ≠ 0 ∧ x ≠ 0 ∧ y ≠ 0 := by clear near; grind
    clear near pos hx hy; grind
  have := (near.mul (small_inv pos hy)).mul (small_inv pos hx)
  rw [cancel, difference] at this
  clear cancel difference near
  generalize x⁻¹ = u, y⁻¹ = v at *
  grind

theorem half_pos (pos : 0 < ε) : 0 < ε / 2 := quotient_pos pos (by decide)

/-- A Cauchy sequence: for each ε, it ends within ε of one rational. -/
structure Sequence where
  /-- The terms. -/
  term : Nat → Rat
  /-- Cauchy's condition. -/
  settles : ∀ ε, 0 < ε → ∃ c, Eventually fun n => Small ε (term n - c)

namespace Sequence
variable {f g h : Sequence}

theorem bounded (f : Sequence) : ∃ B, 0 < B ∧ Eventually fun n => Small B (f.term n) := by
  obtain ⟨c, near⟩ := f.settles 1 (by decide)
  by_cases 0 ≤ c
  · exact ⟨c + 1, by grind, near.mono (by grind)⟩
  · exact ⟨1 - c, by grind, near.mono (by grind)⟩

/-- The terms end within ε of any one of the late terms. -/
theorem near (f : Sequence) (pos : 0 < ε) :
    Eventually fun m => Eventually fun n => Small ε (f.term n - f.term m) := by
  obtain ⟨c, near⟩ := f.settles _ (half_pos pos)
  exact near.mono fun m _ => near.mono (by grind)

/-! ## Arithmetic, term by term -/

/-- The constant sequence. -/
def const (c : Rat) : Sequence := ⟨fun _ => c, fun _ _ => ⟨c, .of_all (by grind)⟩⟩

/-- −f. -/
def neg (f : Sequence) : Sequence where
  term n := -f.term n
  settles ε pos := (f.settles ε pos).elim fun c near => ⟨-c, near.mono (by grind)⟩

/-- f + g. -/
def add (f g : Sequence) : Sequence where
  term n := f.term n + g.term n
  settles ε pos := by
    obtain ⟨c, hf⟩ := f.settles _ (half_pos pos)
    obtain ⟨d, hg⟩ := g.settles _ (half_pos pos)
    exact ⟨c + d, (hf.and hg).mono (by grind)⟩

/-- f · g. -/
def mul (f g : Sequence) : Sequence where
  term n := f.term n * g.term n
  settles ε pos := by
    obtain ⟨A, a, hA⟩ := f.bounded
    obtain ⟨B, b, hB⟩ := g.bounded
    have hf := f.near (quotient_pos (half_pos pos) b)
    have hg := g.near (quotient_pos (half_pos pos) a)
    obtain ⟨m, ⟨hf, hg⟩, hB⟩ := ((hf.and hg).and hB).some
    exact ⟨_, ((hf.and hg).and hA).mono fun n ⟨⟨hf, hg⟩, hA⟩ => .mul_sub_mul a b hA hB hf hg⟩

/-- 1 / f, for a sequence that ends above a positive number. -/
def inv (f : Sequence) (pos : 0 < δ) (away : Eventually fun n => δ ≤ f.term n) : Sequence where
  term n := (f.term n)⁻¹
  settles _ positive :=
    have ⟨_, near, large⟩ := ((f.near (Rat.mul_pos (Rat.mul_pos positive pos) pos)).and away).some
    ⟨_, (near.and away).mono fun _ ⟨near, larger⟩ => .inv_sub_inv pos larger large near⟩

/-! ## Order -/

/-- f ≤ g in the limit. -/
def Le (f g : Sequence) : Prop := ∀ ε, 0 < ε → Eventually fun n => f.term n ≤ g.term n + ε

theorem Le.of_eq (same : ∀ n, f.term n = g.term n) : f.Le g := fun _ _ => .of_all (by grind)

theorem Le.refl (f : Sequence) : f.Le f := .of_eq fun _ => rfl

theorem Le.trans (first : f.Le g) (second : g.Le h) : f.Le h := fun _ pos =>
  ((first _ (half_pos pos)).and (second _ (half_pos pos))).mono (by grind)

/-- Unless f ≤ g, f ends a fixed distance above g. This is where Cauchy's condition counts. -/
theorem exists_gap (above : ¬f.Le g) :
    ∃ δ, 0 < δ ∧ Eventually fun n => g.term n + δ ≤ f.term n := by
  obtain ⟨ε, above⟩ := Classical.not_forall.mp above
  obtain ⟨pos, above⟩ := Classical.not_imp.mp above
  obtain ⟨c, near⟩ := (f.add g.neg).settles _ (half_pos (half_pos pos))
  simp only [add, neg] at near
  by_cases c ≤ ε / 2
  · exact absurd (near.mono (by grind)) above
  · exact ⟨_, half_pos (half_pos pos), near.mono (by grind)⟩

theorem not_le_of_gap (pos : 0 < δ) (gap : Eventually fun n => g.term n + δ ≤ f.term n) :
    ¬f.Le g := fun le => by
  obtain ⟨n, _⟩ := (gap.and (le _ (half_pos pos))).some
  grind

/-- Two sequences have the same limit. -/
instance setoid : Setoid Sequence where
  r f g := f.Le g ∧ g.Le f
  iseqv := ⟨fun f => ⟨.refl f, .refl f⟩, And.symm, fun a b => ⟨a.1.trans b.1, b.2.trans a.2⟩⟩

theorem equiv_iff : f ≈ g ↔ ∀ ε, 0 < ε → Eventually fun n => Small ε (f.term n - g.term n) :=
  ⟨fun h ε pos => ((h.1 ε pos).and (h.2 ε pos)).mono (by grind),
    fun h => ⟨fun ε pos => (h ε pos).mono (by grind), fun ε pos => (h ε pos).mono (by grind)⟩⟩

theorem Le.neg (le : f.Le g) : g.neg.Le f.neg := fun ε pos =>
  (le ε pos).mono (by simp only [Sequence.neg]; grind)

theorem Le.add {f' g' : Sequence} (hf : f.Le f') (hg : g.Le g') : (f.add g).Le (f'.add g') :=
  fun _ pos => ((hf _ (half_pos pos)).and (hg _ (half_pos pos))).mono <| by
    simp only [Sequence.add]; grind

theorem mul_congr {f' g' : Sequence} (hf : f ≈ f') (hg : g ≈ g') : f.mul g ≈ f'.mul g' := by
  refine equiv_iff.mpr fun ε pos => ?_
  obtain ⟨A, a, hA⟩ := f.bounded
  obtain ⟨B, b, hB⟩ := g'.bounded
  have hf := equiv_iff.mp hf _ (quotient_pos (half_pos pos) b)
  have hg := equiv_iff.mp hg _ (quotient_pos (half_pos pos) a)
  exact ((hf.and hg).and (hA.and hB)).mono fun n ⟨⟨hf, hg⟩, hA, hB⟩ => .mul_sub_mul a b hA hB hf hg

/-- A sequence that ends above a positive number has an inverse. -/
theorem mul_inv (pos : 0 < δ) (away : Eventually fun n => δ ≤ f.term n) :
    f.mul (f.inv pos away) ≈ const 1 :=
  equiv_iff.mpr fun ε _ => away.mono fun n large => by
    simp only [mul, inv, const, Rat.mul_inv_cancel _ (Rat.ne_of_gt (Std.lt_of_lt_of_le pos large))]
    grind

end Sequence
end Bowsim.Reals
