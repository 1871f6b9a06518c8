import Bowsim.Proofs.Basic.Cast
import Bowsim.Proofs.Basic.Indices

/-!
# Sums, products and maxima in an ordered field
-/

namespace Bowsim
open Lean.Grind

variable {α : Type} [OrderedField α] {n a b : Nat}

@[simp] theorem total_zero (f : Fin 0 → α) : total 0 f = 0 := rfl

@[simp] theorem total_one (f : Fin 1 → α) : total 1 f = f 0 := rfl

theorem total_succ (f : Fin (n + 1) → α) :
    total (n + 1) f = (total n fun i => f i.castSucc) + f (Fin.last n) := by
  cases n with
  | zero => exact (AddCommMonoid.zero_add (f 0)).symm
  | succ n => rfl

theorem total_congr {f g : Fin n → α} (h : ∀ i, f i = g i) : total n f = total n g :=
  congrArg _ (funext h)

theorem total_const (c : α) : (total n fun _ => c) = ofRat α n * c := by
  induction n with
  | zero => simp [Semiring.zero_mul]
  | succ n ih =>
    simp only [total_succ, ih, Rat.natCast_add, ofRat_add, Rat.natCast_ofNat, ofRat_ofNat]
    grind

theorem total_eq_zero {f : Fin n → α} (h : ∀ i, f i = 0) : total n f = 0 := by
  rw [total_congr h, total_const, Semiring.mul_zero]

theorem total_add (f g : Fin n → α) : (total n fun i => f i + g i) = total n f + total n g := by
  induction n with
  | zero => simp only [total_zero]; grind
  | succ n ih => simp only [total_succ, ih]; grind

theorem total_mul (f : Fin n → α) (c : α) : (total n fun i => f i * c) = total n f * c := by
  induction n with
  | zero => simp only [total_zero]; grind
  | succ n ih => simp only [total_succ, ih]; grind

theorem mul_total (c : α) (f : Fin n → α) : (total n fun i => c * f i) = c * total n f := by
  simp only [CommSemiring.mul_comm c, total_mul]

theorem total_div (f : Fin n → α) (c : α) : (total n fun i => f i / c) = total n f / c := by
  simp only [Field.div_eq_mul_inv, total_mul]

theorem total_sub (f g : Fin n → α) : (total n fun i => f i - g i) = total n f - total n g := by
  induction n with
  | zero => simp only [total_zero]; grind
  | succ n ih => simp only [total_succ, ih]; grind

/-- A sum with one term that may not be zero. -/
theorem total_single (f : Fin n → α) (k : Fin n) (h : ∀ i, i ≠ k → f i = 0) : total n f = f k := by
  induction n with
  | zero => exact k.elim0
  | succ n ih =>
    rw [total_succ]
    cases k using Fin.lastCases with
    | last => rw [total_eq_zero fun i => h _ (by grind)]; grind
    | cast k =>
      rw [ih _ k fun i other => h _ (mt Fin.castSucc_inj.mp other), h (Fin.last n) (by grind)]
      grind

/-- A sum over `a + b` is the sum over `a` and the sum over `b`. -/
theorem total_sum_dim (f : Fin (a + b) → α) :
    total (a + b) f = (total a fun i => f (i.castAdd b)) + total b fun j => f (j.natAdd a) := by
  induction b with
  | zero => exact (Semiring.add_zero _).symm
  | succ b ih =>
    refine (total_succ (n := a + b) f).trans ?_
    rw [ih, Semiring.add_assoc]
    exact congrArg _ (total_succ fun j => f (j.natAdd a)).symm

/-- A sum over `a * b` is a double sum. -/
theorem total_prod_dim (f : Fin (a * b) → α) :
    total (a * b) f = total a fun i => total b fun j => f (pairIndex a b i j) := by
  have of_nat : ∀ (g : Nat → α) (a : Nat),
      (total (a * b) fun k => g k) = total a fun i => total b fun j => g (i * b + j) := by
    intro g a
    induction a with
    | zero => rw [Nat.zero_mul]; rfl
    | succ a ih => rw [Nat.succ_mul, total_sum_dim, total_succ]; simp [ih]
  have := of_nat (fun k => if h : k < a * b then f ⟨k, h⟩ else 0) a
  simp only [Fin.is_lt, dif_pos] at this
  exact this.trans (total_congr fun i => total_congr fun j => dif_pos (pairIndex a b i j).isLt)

theorem total_comm (f : Fin a → Fin b → α) :
    (total a fun i => total b fun j => f i j) = total b fun j => total a fun i => f i j := by
  induction a with
  | zero => exact (total_eq_zero fun _ => rfl).symm
  | succ a ih => simp only [total_succ, ih, total_add]

theorem total_le_total {f g : Fin n → α} (h : ∀ i, f i ≤ g i) : total n f ≤ total n g := by
  induction n with
  | zero => simp only [total_zero]; grind
  | succ n ih =>
    have := ih fun i => h i.castSucc
    have := h (Fin.last n)
    simp only [total_succ]; grind

theorem total_nonneg {f : Fin n → α} (h : ∀ i, 0 ≤ f i) : 0 ≤ total n f := by
  have := total_le_total h
  rwa [total_eq_zero fun _ => rfl] at this

theorem le_total_of_nonneg {f : Fin n → α} (h : ∀ i, 0 ≤ f i) (k : Fin n) : f k ≤ total n f := by
  have := total_le_total (f := fun i => if i = k then f k else 0) (g := f) (by grind)
  rwa [total_single _ k (by grind), if_pos rfl] at this

theorem total_pos [NeZero n] {f : Fin n → α} (h : ∀ i, 0 < f i) : 0 < total n f := by
  have := le_total_of_nonneg (f := f) (fun i => by have := h i; grind) 0
  have := h 0
  grind

/-! ## Products -/

theorem product_succ (f : Fin (n + 1) → α) :
    product (n + 1) f = (product n fun i => f i.castSucc) * f (Fin.last n) := by
  cases n with
  | zero => exact (Semiring.one_mul (f 0)).symm
  | succ n => rfl

theorem product_succ_left (f : Fin (n + 1) → α) :
    product (n + 1) f = f 0 * product n fun i => f i.succ := by
  induction n with
  | zero => exact (Semiring.mul_one (f 0)).symm
  | succ n ih => rw [product_succ, ih, product_succ, Semiring.mul_assoc]; rfl

/-! ## Maxima -/

theorem largest_succ (f : Fin (n + 2) → α) :
    largest (n + 2) f = maximum (largest (n + 1) fun i => f i.castSucc) (f (Fin.last _)) := rfl

theorem le_largest (f : Fin n → α) (k : Fin n) : f k ≤ largest n f := by
  induction n with
  | zero => exact k.elim0
  | succ n ih =>
    cases n with
    | zero => rw [Subsingleton.elim (α := Fin 1) k 0]; exact Std.le_refl _
    | succ n =>
      rw [largest_succ, maximum_eq]
      cases k using Fin.lastCases with
      | last => grind
      | cast k => have := ih (fun i => f i.castSucc) k; grind

theorem exists_eq_largest [NeZero n] (f : Fin n → α) : ∃ k, largest n f = f k := by
  obtain ⟨n, rfl⟩ := Nat.exists_eq_add_one.mpr (Nat.pos_of_neZero n)
  induction n with
  | zero => exact ⟨0, rfl⟩
  | succ n ih =>
    obtain ⟨k, attained⟩ := ih fun i => f i.castSucc
    rw [largest_succ, maximum_eq]
    split
    · exact ⟨_, rfl⟩
    · exact ⟨_, attained⟩

end Bowsim
