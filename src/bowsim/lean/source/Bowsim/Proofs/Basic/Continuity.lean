import Bowsim.Proofs.Basic.Sums

/-!
# Continuous functions

Constants and coordinates are continuous, and arithmetic keeps continuity.
-/

namespace Bowsim.IsContinuousScalar
open Lean.Grind

variable {α : Type} [OrderedField α] {a b n : Nat} {f g : Vec α a → α}

theorem const (c : α) : IsContinuousScalar fun _ : Vec α a => c :=
  fun _ ε positive => ⟨ε, positive, fun _ _ => by grind [Within]⟩

theorem coordinate (i : Fin a) : IsContinuousScalar fun x : Vec α a => x i :=
  fun _ ε positive => ⟨ε, positive, fun _ near => near i⟩

/-- One `δ` serves two functions. -/
theorem both (hf : IsContinuousScalar f) (hg : IsContinuousScalar g) (x : Vec α a) {ε : α}
    (positive : 0 < ε) : ∃ δ, 0 < δ ∧ ∀ y : Vec α a, (∀ i, Within δ (x i) (y i)) →
      Within ε (f x) (f y) ∧ Within ε (g x) (g y) := by
  obtain ⟨δ, _, first⟩ := hf x ε positive
  obtain ⟨δ', _, second⟩ := hg x ε positive
  refine ⟨if δ ≤ δ' then δ else δ', by grind, fun y near => ⟨first y ?_, second y ?_⟩⟩ <;>
    intro i <;> have := near i <;> grind [Within]

/-- An operation that moves by less than `ε` when its operands move by less than `ε / 2`. -/
private theorem combine (op : α → α → α) (hf : IsContinuousScalar f) (hg : IsContinuousScalar g)
    (gentle : ∀ ε u v u' v', Within ε u u' → Within ε v v' → Within (2 * ε) (op u v) (op u' v')) :
    IsContinuousScalar fun x => op (f x) (g x) := fun x ε positive => by
  obtain ⟨δ, small, close⟩ := both hf hg x (ε := ε / 2) (by grind)
  refine ⟨δ, small, fun y near => ?_⟩
  have := gentle _ _ _ _ _ (close y near).1 (close y near).2
  rwa [show 2 * (ε / 2) = ε by grind] at this

theorem add (hf : IsContinuousScalar f) (hg : IsContinuousScalar g) :
    IsContinuousScalar fun x => f x + g x :=
  combine (· + ·) hf hg (by grind [Within])

theorem sub (hf : IsContinuousScalar f) (hg : IsContinuousScalar g) :
    IsContinuousScalar fun x => f x - g x :=
  combine (· - ·) hf hg (by grind [Within])

theorem neg (hf : IsContinuousScalar f) : IsContinuousScalar fun x => -f x :=
  combine (fun u _ => -u) hf hf (by grind [Within])

theorem maximum (hf : IsContinuousScalar f) (hg : IsContinuousScalar g) :
    IsContinuousScalar fun x => Arith.maximum (f x) (g x) :=
  combine Arith.maximum hf hg (by simp only [Within, maximum_eq]; grind)

theorem relu (hf : IsContinuousScalar f) : IsContinuousScalar fun x => Bowsim.relu (f x) :=
  hf.maximum (const 0)

private theorem small_mul_bounded {u v η c : α} (small : -η < u ∧ u < η)
    (bounded : -c < v ∧ v < c) : -(η * c) < u * v ∧ u * v < η * c := by
  have := OrderedRing.mul_pos (a := η - u) (b := c - v) (by grind) (by grind)
  have := OrderedRing.mul_pos (a := η + u) (b := c + v) (by grind) (by grind)
  have := OrderedRing.mul_pos (a := η - u) (b := c + v) (by grind) (by grind)
  have := OrderedRing.mul_pos (a := η + u) (b := c - v) (by grind) (by grind)
  grind

theorem mul (hf : IsContinuousScalar f) (hg : IsContinuousScalar g) :
    IsContinuousScalar fun x => f x * g x := fun x ε positive => by
  obtain ⟨c, large, first, second⟩ :
      ∃ c : α, 0 < c ∧ (1 - c < f x ∧ f x < c - 1) ∧ (1 - c < g x ∧ g x < c - 1) :=
    ⟨(if 0 ≤ f x then f x else -f x) + (if 0 ≤ g x then g x else -g x) + 2, by grind⟩
  obtain ⟨η, small, below_one, scaled⟩ : ∃ η : α, 0 < η ∧ η ≤ 1 ∧ 2 * (η * c) ≤ ε := by
    by_cases wide : 2 * c ≤ ε
    · exact ⟨1, by grind⟩
    · have double : 0 < 2 * c := by grind
      refine ⟨ε / (2 * c), quotient_pos positive double, (quotient_le_iff double).mpr (by grind), ?_⟩
      have := (le_quotient_iff (y := ε) double).mp (Std.le_refl _)
      generalize ε / (2 * c) = η at this
      grind
  obtain ⟨δ, tiny, close⟩ := both hf hg x small
  refine ⟨δ, tiny, fun y near => ?_⟩
  have := close y near
  simp only [Within] at this ⊢
  have := small_mul_bounded (u := f x - f y) (v := g x) (η := η) (c := c) (by grind) (by grind)
  have := small_mul_bounded (u := g x - g y) (v := f y) (η := η) (c := c) (by grind) (by grind)
  grind

theorem total {terms : Fin n → Vec α a → α} (each : ∀ i, IsContinuousScalar (terms i)) :
    IsContinuousScalar fun x => Bowsim.total n fun i => terms i x := by
  induction n with
  | zero => exact const 0
  | succ n ih => simpa only [total_succ] using (ih fun i => each i.castSucc).add (each _)

theorem largest {terms : Fin n → Vec α a → α} (each : ∀ i, IsContinuousScalar (terms i)) :
    IsContinuousScalar fun x => Bowsim.largest n fun i => terms i x := by
  induction n with
  | zero => exact const 0
  | succ n ih =>
    cases n with
    | zero => exact each 0
    | succ n => exact (ih fun i => each i.castSucc).maximum (each _)

/-- One `δ` serves every coordinate of a continuous function. -/
theorem all {inner : Vec α a → Vec α b} (each : IsContinuous α a inner) (x : Vec α a) {ε : α}
    (positive : 0 < ε) : ∃ δ, 0 < δ ∧ ∀ y : Vec α a, (∀ i, Within δ (x i) (y i)) →
      ∀ j, Within ε (inner x j) (inner y j) := by
  induction b with
  | zero => exact ⟨ε, positive, fun _ _ j => j.elim0⟩
  | succ b ih =>
    obtain ⟨δ, _, earlier⟩ := ih (inner := fun x j => inner x j.castSucc) fun j => each _
    obtain ⟨δ', _, last⟩ := each (Fin.last b) x ε positive
    refine ⟨if δ ≤ δ' then δ else δ', by grind, fun y near => Fin.lastCases ?_ ?_⟩
    · exact last y fun i => by have := near i; grind [Within]
    · exact earlier y fun i => by have := near i; grind [Within]

theorem comp {outer : Vec α b → α} {inner : Vec α a → Vec α b} (second : IsContinuousScalar outer)
    (first : IsContinuous α a inner) : IsContinuousScalar fun x => outer (inner x) :=
  fun x ε positive =>
    let ⟨_, small, outside⟩ := second (inner x) ε positive
    let ⟨δ, tiny, inside⟩ := all first x small
    ⟨δ, tiny, fun y near => outside _ (inside y near)⟩

end Bowsim.IsContinuousScalar
