import Bowsim.Proofs.Float.Saturation
import Bowsim.Proofs.Network.Matching

/-!
# Sums and maxima ignore where two long runs meet

A sequence starts with a run of `a` and a run of `b`. If both are long, the sum has stopped changing
before either ends (Lemmas 14 and 15), so the border between them can move by one place.
-/

namespace Bowsim

variable {α : Type} {n first both : Nat}

/-- Position `s` of one sequence and `t` of another hold the same token, if the two sequences are
(`first`, `both`)-similar: they are in the first run, in the second, or at one place of the tail. -/
def SameRun (first both : Nat) (s t : Fin n) : Prop :=
  s.val < first ∧ t.val + 1 < first ∨
    first ≤ s.val ∧ s.val < both ∧ first ≤ t.val + 1 ∧ t.val < both ∨ both ≤ s.val ∧ s = t

section
variable {step : α → α → α} {empty : α}

/-- The fold of `x 0, …, x k`. -/
private def foldUpTo (step : α → α → α) (empty : α) (x : Vec α n) (k : Nat) (less : k < n) : α :=
  foldFirst step empty (k + 1) fun i => x (i.castLE less)

private theorem foldUpTo_succ (x : Vec α n) {k : Nat} (less : k + 1 < n) :
    foldUpTo step empty x (k + 1) less =
      step (foldUpTo step empty x k (by omega)) (x ⟨k + 1, less⟩) := rfl

/-- Over a run of `b`, a fold repeats one step. -/
private theorem foldUpTo_run {x : Vec α n} {b : α} (k length : Nat) {last : Nat} (less : last < n)
    (ends : last = k + length) (run : ∀ t : Fin n, k < t.val → t.val ≤ last → x t = b) :
    foldUpTo step empty x last less =
      length.repeat (step · b) (foldUpTo step empty x k (by omega)) := by
  subst ends
  induction length with
  | zero => rfl
  | succ length ih =>
    refine (foldUpTo_succ (k := k + length) x less).trans ?_
    rw [ih (by omega) (by grind), run _ (by grind) (by grind), Nat.repeat]

/-- Two folds that have met stay together while their terms agree. -/
private theorem foldFirst_of_tail {x y : Vec α n} {k : Nat} (less : k < n)
    (met : foldUpTo step empty x k less = foldUpTo step empty y k less)
    (tail : ∀ t : Fin n, k < t.val → x t = y t) :
    foldFirst step empty n x = foldFirst step empty n y := by
  have later (j : Nat) (after : k ≤ j) (less : j < n) :
      foldUpTo step empty x j less = foldUpTo step empty y j less := by
    induction after with
    | refl => exact met
    | step after ih =>
      rw [foldUpTo_succ, foldUpTo_succ, ih, tail _ (Nat.lt_succ_of_le after)]
  obtain _ | n := n
  · rfl
  · exact later n (by omega) (by omega)

/-- A fold ignores the border between two runs, if it does so when nothing follows them. -/
theorem foldFirst_sameRun {j k : Nat} (fits : j + 2 + (k + 1) ≤ n)
    (border : ∀ a b, (k + 1).repeat (step · b) ((j + 1).repeat (step · a) a) =
      (k + 2).repeat (step · b) (j.repeat (step · a) a))
    {x y : Vec α n} (same : Match (SameRun (j + 2) (j + 2 + (k + 1))) x y) :
    foldFirst step empty n x = foldFirst step empty n y := by
  let start : Fin n := ⟨0, by omega⟩
  let second : Fin n := ⟨j + 2, by omega⟩
  have starts : x start = y start := same _ _ (by grind [SameRun])
  have seconds : x second = y second := same _ _ (by grind [SameRun])
  refine foldFirst_of_tail (k := j + k + 2) (by omega) ?_ fun t _ => same t t (by grind [SameRun])
  rw [foldUpTo_run (x := x) (j + 1) (k + 1) _ (by omega)
      fun t _ _ => same t second (by grind [SameRun]),
    foldUpTo_run (x := x) 0 (j + 1) _ (by omega) fun t _ _ => same t start (by grind [SameRun]),
    foldUpTo_run (x := y) j (k + 2) _ (by omega)
      fun t _ _ => (same second t (by grind [SameRun])).symm,
    foldUpTo_run (x := y) 0 j _ (by omega)
      fun t _ _ => (same start t (by grind [SameRun])).symm]
  rw [show foldUpTo step empty x 0 _ = y start from starts, starts, seconds]
  exact border (y start) (y second)

end

namespace Fp
variable {F : FloatFormat}

theorem repeat_add (z x : Fp F) (k : Nat) : k.repeat (· + x) z = addCopies z x k := by
  induction k with
  | zero => rfl
  | succ k ih => exact congrArg (· + x) ih

/-- A sum that starts at its first term is the sum that starts at 0. -/
theorem addCopies_self (x : Fp F) (k : Nat) : addCopies x x k = addCopies 0 x (k + 1) := by
  rw [Nat.add_comm, addCopies_add, show addCopies 0 x 1 = x from x.zero_add]

theorem repeat_maximum (z x : Fp F) (k : Nat) : (k + 1).repeat (·.maximum x) z = z.maximum x := by
  induction k with
  | zero => rfl
  | succ k ih =>
    rw [Nat.repeat, ih]
    grind [Fp.maximum, le_def]

theorem repeat_maximum_self (x : Fp F) (k : Nat) : k.repeat (·.maximum x) x = x := by
  cases k with
  | zero => rfl
  | succ k => rw [repeat_maximum]; grind [Fp.maximum, le_def]

/-- Lemmas 14 and 15, as Theorem 2 uses them. -/
theorem foldsIgnore_sameRun (bits : 1 ≤ F.p) (long : 3 * 2 ^ F.p ≤ first)
    (longer : first + (6 * 2 ^ F.p - 1) ≤ both) (fits : both ≤ n) :
    FoldsIgnore (Fp F) (SameRun (n := n) first both) := by
  have := Nat.two_pow_pos F.p
  obtain ⟨j, rfl⟩ : ∃ j, first = j + 2 := ⟨first - 2, by omega⟩
  obtain ⟨k, rfl⟩ : ∃ k, both = j + 2 + (k + 1) := ⟨both - j - 3, by omega⟩
  refine ⟨foldFirst_sameRun fits fun a b => ?_,
    foldFirst_sameRun (step := Fp.maximum) fits fun a b => ?_⟩
  · simp only [repeat_add, addCopies_self a]
    exact addCopies_border bits a b (by omega) (by omega)
  · rw [repeat_maximum_self, repeat_maximum_self, repeat_maximum, repeat_maximum]

end Fp
end Bowsim
