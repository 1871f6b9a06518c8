import Bowsim.Proofs.Reals.Field

/-!
# The real numbers have least upper bounds

Nothing else is used of their construction. A set's bound is the limit of rationals that are ever
less below it.
-/

namespace Bowsim
open Reals Reals.Sequence

/-- An ordered field with least upper bounds. Up to isomorphism there is one, the reals. -/
class Reals.Complete (α : Type) [OrderedField α] : Prop where
  exists_sup (S : α → Prop) : (∃ x, S x) → (∃ b, ∀ x, S x → x ≤ b) →
    ∃ s, (∀ x, S x → x ≤ s) ∧ ∀ b, (∀ x, S x → x ≤ b) → s ≤ b

namespace Reals
variable {ε : Rat}

theorem eventually_le_mul (x : Rat) (pos : 0 < ε) : Eventually fun n => x ≤ n * ε :=
  ⟨(x / ε).ceil.toNat, fun n _ =>
    (quotient_le_iff pos).mp ((Rat.ceil_le_iff (y := n)).mp (by omega))⟩

/-- Some sequence of positive numbers tends to 0. -/
theorem exists_vanishing :
    ∃ step : Nat → Rat, (∀ n, 0 < step n) ∧ ∀ ε, 0 < ε → Eventually fun n => step n ≤ ε := by
  have size (n : Nat) : (0 : Rat) < n + 1 := by have := Rat.natCast_nonneg (a := n); grind
  exact ⟨fun n => 1 / (n + 1), fun n => quotient_pos (by decide) (size n), fun _ pos =>
    (eventually_le_mul 1 pos).mono fun n _ => (quotient_le_iff (size n)).mpr (by grind)⟩

/-- The lower ends of intervals that all overlap, and whose widths tend to 0, are Cauchy. -/
def Sequence.ofBrackets (low width : Nat → Rat) (overlap : ∀ m n, low m ≤ low n + width n)
    (vanishes : ∀ ε, 0 < ε → Eventually fun n => width n ≤ ε) : Sequence where
  term := low
  settles ε pos := (vanishes ε pos).some.elim fun m _ =>
    ⟨low m, (vanishes ε pos).mono fun n _ => by
      have := overlap m n
      have := overlap n m
      clear overlap vanishes; grind⟩

end Reals

namespace CauchyReal
variable {f : Sequence} {S : CauchyReal → Prop} {ε : Rat}

theorem exists_rational_bounds : ∀ x : CauchyReal, ∃ B, of (-B) ≤ x ∧ x ≤ of B := ind fun f => by
  obtain ⟨B, _, small⟩ := f.bounded
  refine ⟨B, ?_, ?_⟩ <;> exact fun _ _ => small.mono (by simp only [const]; grind)

theorem le_limit {error : Nat → Rat} (vanishes : ∀ ε, 0 < ε → Eventually fun n => error n ≤ ε) :
    ∀ x : CauchyReal, (∀ n, x ≤ of (f.term n + error n)) → x ≤ limit f := ind fun g le ε pos => by
  have quarter := half_pos (half_pos pos)
  obtain ⟨m, near, small⟩ := ((f.near quarter).and (vanishes _ quarter)).some
  refine (near.and (le m _ quarter)).mono ?_
  clear le vanishes
  simp only [const]; grind

theorem limit_le : ∀ x : CauchyReal, (∀ n, of (f.term n) ≤ x) → limit f ≤ x :=
  ind fun g le ε pos => by
    obtain ⟨m, near⟩ := (f.near (half_pos pos)).some
    refine (near.and (le m _ (half_pos pos))).mono ?_
    clear le
    simp only [const]; grind

/-- A bounded set reaches some rational, and not beyond ε more. Otherwise steps of ε would climb
past its bound. -/
theorem exists_bracket (inhabited : ∃ x, S x) (bounded : ∃ b, ∀ x, S x → x ≤ b) (pos : 0 < ε) :
    ∃ q, (∃ x, S x ∧ of q ≤ x) ∧ ∀ x, S x → x ≤ of (q + ε) := by
  obtain ⟨x, inside⟩ := inhabited
  obtain ⟨b, above⟩ := bounded
  obtain ⟨A, low, _⟩ := exists_rational_bounds x
  obtain ⟨B, _, high⟩ := exists_rational_bounds b
  refine Classical.byContradiction fun never => ?_
  have climb (n : Nat) : ∃ x, S x ∧ of (-A + n * ε) ≤ x := by
    induction n with
    | zero => exact ⟨x, inside, by rwa [show -A + (0 : Nat) * ε = -A by simp [Rat.add_zero]]⟩
    | succ n ih =>
      rw [Rat.natCast_add, Rat.add_mul, ← Rat.add_assoc, show ((1 : Nat) : Rat) * ε = ε by simp]
      exact Classical.byContradiction fun none => never ⟨_, ih, fun x inside =>
        (x.le_total _).resolve_right fun le => none ⟨x, inside, le⟩⟩
  obtain ⟨n, far⟩ := (eventually_le_mul (A + B + 1) pos).some
  obtain ⟨y, inside, le⟩ := climb n
  have := le_of_of_le_of (Std.le_trans le (Std.le_trans (above y inside) high))
  clear never climb above
  grind

instance : Complete CauchyReal where
  exists_sup S inhabited bounded := by
    obtain ⟨width, pos, vanishes⟩ := exists_vanishing
    obtain ⟨low, bracket⟩ := Classical.axiomOfChoice fun n =>
      exists_bracket inhabited bounded (pos n)
    have overlap (m n : Nat) : low m ≤ low n + width n :=
      (bracket m).1.elim fun x h => le_of_of_le_of (Std.le_trans h.2 ((bracket n).2 x h.1))
    refine ⟨limit (.ofBrackets low width overlap vanishes), fun x inside => ?_, fun b above => ?_⟩
    · exact le_limit vanishes x fun n => (bracket n).2 x inside
    · exact limit_le b fun n => (bracket n).1.elim fun x h => Std.le_trans h.2 (above x h.1)

end CauchyReal

namespace Reals
open Lean.Grind
attribute [local instance] Semiring.natCast
variable {α : Type} [OrderedField α] [Complete α]

/-- No real number is above all the natural ones. -/
theorem archimedes (x : α) : ∃ n : Nat, x < n := by
  refine Classical.byContradiction fun none => ?_
  obtain ⟨s, above, least⟩ := Complete.exists_sup (fun y : α => ∃ n : Nat, y = n) ⟨_, 0, rfl⟩
    ⟨x, fun _ ⟨n, e⟩ => e ▸ Std.not_lt.mp fun less => none ⟨n, less⟩⟩
  have := least (s - 1) fun _ ⟨n, e⟩ => by
    have := above _ ⟨n + 1, rfl⟩
    rw [Semiring.natCast_succ] at this
    clear above least none; grind
  clear above least none; grind

/-- x splits into equal parts `a`, with |a| < 1 and x · a as small as we like. -/
theorem exists_parts (x : α) {ε : α} (pos : 0 < ε) :
    ∃ (n : Nat) (a : α), (n + 1 : Nat) * a = x ∧ 0 < 1 + a ∧ 0 < 1 + -a ∧ x * a < ε := by
  obtain ⟨n, large⟩ := archimedes (x * x / ε + x * x + 1)
  refine ⟨n, x / (n + 1), ?_⟩
  rw [Semiring.natCast_succ]
  generalize (n : α) = N at *
  have ⟨size, below, above, many⟩ :
      0 < N + 1 ∧ 0 < N + 1 + x ∧ 0 < N + 1 + -x ∧ x * x / ε < N + 1 := by
    have := quotient_nonneg (square_nonneg x) pos
    have := square_nonneg (x - 1)
    have := square_nonneg (x + 1)
    generalize x * x / ε = q at *
    grind
  have back : (N + 1) * (x / (N + 1)) = x := by clear large below above many; grind
  generalize x / (N + 1) = a at *
  refine ⟨back, ?_, ?_, ?_⟩ <;> apply (Field.IsOrdered.mul_lt_mul_iff_of_pos_left size).mp
  · rwa [Semiring.left_distrib, back, Semiring.mul_zero, Semiring.mul_one]
  · rwa [Semiring.left_distrib, Ring.mul_neg, back, Semiring.mul_zero, Semiring.mul_one]
  · rw [CommSemiring.mul_left_comm, back]
    exact Std.not_le.mp (mt (le_quotient_iff pos).mpr (Std.not_le.mpr many))

end Reals
end Bowsim
