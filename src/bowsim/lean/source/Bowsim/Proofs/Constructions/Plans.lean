import Bowsim.Proofs.Constructions.Dense
import Bowsim.Spec.Constructions.Plans

/-!
# What a plan means

A plan gives each token the sum of the outputs that the cases which hold list for its letter. This
is all that the planners and the builders know of one another: a planner shows that the sum is the
table's output, and a builder that its blocks compute the sum.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {n : Nat} {a : Int} {alphabet : List (List (Fp F))}
  {X S : Stream F n} {w : Fin n → Int} {probe : List (Int × Fp F)}

/-- A place in the alphabet. -/
def IsLetter (alphabet : List (List (Fp F))) (z : Int) : Prop := 0 ≤ z ∧ z < alphabet.length

/-- The first `a` channels hold the finite `token` at just the places where `P` holds. -/
structure IsToken (a : Int) (X : Stream F n) (token : List (Fp F)) (P : Fin n → Prop) : Prop where
  tests : ∀ test ∈ writtenFrom 0 token, (0 ≤ test.1 ∧ test.1 < a) ∧ test.2.IsFinite
  iff : ∀ t, (∀ test ∈ writtenFrom 0 token, X test.1 t = test.2) ↔ P t

/-- The input's token `t` is the letter `w t`. -/
def Spells (alphabet : List (List (Fp F))) (a : Int) (X : Stream F n) (w : Fin n → Int) : Prop :=
  ∀ z, IsLetter alphabet z → IsToken a X (listItem alphabet z) (w · = z)

/-- A function on the positions, as a list. -/
abbrev listed {β : Type} (w : Fin n → β) : List β := (List.finRange n).map w

/-! ## Probes and readings -/

/-- A probe gives each of some letters one term that attention can carry. -/
structure ValidProbe (alphabet : List (List (Fp F))) (n : Nat) (probe : List (Int × Fp F)) :
    Prop where
  keyed : Keyed probe
  terms : ∀ e ∈ probe, IsLetter alphabet e.1 ∧ Carried n e.2

/-- A probe's sum over a word. -/
def probeSum (probe : List (Int × Fp F)) (word : List Int) : Fp F :=
  addAll 0 (word.map (weightAt F probe))

/-- The reading is true of the word. -/
abbrev Holds (word : List Int) (r : ProbeSum (Fp F)) : Prop := probeSum r.probe word = r.value

/-- A reading that the builders can test. -/
def ValidReading (alphabet : List (List (Fp F))) (n : Nat) (r : ProbeSum (Fp F)) : Prop :=
  ValidProbe alphabet n r.probe ∧ r.value.IsFinite

section
variable [NeZero n] (valid : ValidProbe alphabet n probe) (condition : F.Condition1)
include valid condition

theorem ValidProbe.carried (z : Int) : Carried n (weightAt F probe z) :=
  weightAt_induction _ (carried_zero condition) fun e mem => (valid.terms e mem).2

theorem ValidProbe.nonneg (word : List Int) : NonNeg (probeSum probe word) :=
  nonneg_addAll condition (List.forall_mem_map.mpr fun z _ => (valid.carried condition z).small)

/-- If each token holds its β, uniform attention gives the probe's sum. -/
theorem ValidProbe.attendedSum {c : Int}
    (values : ∀ t, S c t = weightAt F probe (w t) / uniformWeight F n) :
    attendedSum S c = probeSum probe (listed w) := by
  simp only [Constructions.attendedSum, values, (valid.carried condition _).cancels,
    total_eq_addAll, probeSum, List.map_map]
  rfl

end

/-! ## Cases and plans -/

/-- A case whose readings can be tested, and whose outputs are finite tokens. -/
structure ValidCase (plan : TablePlan (Fp F)) (n : Nat) (c : PlanCase (Fp F)) : Prop where
  readings : ∀ r ∈ c.readings, ValidReading plan.alphabet n r
  outputs : ∀ e ∈ c.outputs,
    IsLetter plan.alphabet e.1 ∧ e.2.length = plan.dOut ∧ ∀ y ∈ e.2, y.IsFinite

/-- What one output of a case adds to channel `i`, at a token `z` of the word. -/
def entryTerm (start : Int) (word : List Int) (z i : Int) (c : PlanCase (Fp F))
    (e : Int × List (Fp F)) : Fp F :=
  if z = e.1 ∧ ∀ r ∈ c.readings, Holds word r then weightAt F (writtenFrom start e.2) i else 0

/-- What a plan leaves in channel `i`, at a token `z` of the word. -/
def planOutput (plan : TablePlan (Fp F)) (word : List Int) (z i : Int) : Fp F :=
  addAll 0 (plan.cases.flatMap fun c => c.outputs.map (entryTerm plan.dIn word z i c))

theorem ValidCase.entryTerm_outside {plan : TablePlan (Fp F)} {c e word z i}
    (valid : ValidCase plan n c) (mem : e ∈ c.outputs)
    (outside : i < plan.dIn ∨ plan.dIn + plan.dOut ≤ i) : entryTerm plan.dIn word z i c e = 0 := by
  have := (valid.outputs e mem).2.1
  rw [entryTerm, weightAt_writtenFrom_outside (by omega), ite_self]

/-- A valid plan, and an embedded input that spells `w`, on which the plan's sums are finite. -/
structure Accepts (plan : TablePlan (Fp F)) (X : Stream F n) (w : Fin n → Int) : Prop where
  length : plan.n = n
  sizes : 0 ≤ plan.dIn ∧ 0 ≤ plan.dOut
  finite : Finite X
  fresh : ∀ i t, plan.dIn ≤ i → X i t = 0
  spells : Spells plan.alphabet plan.dIn X w
  cases : ∀ c ∈ plan.cases, ValidCase plan n c
  outputs : ∀ i t, (planOutput plan (listed w) (w t) i).IsFinite

/-- A builder's blocks leave what the plan says in the output channels. -/
def IsBuilder (build : TablePlan (Fp F) → SparseTransformer (Fp F)) : Prop :=
  ∀ {n d : Nat} [NeZero n] {plan} {X : Stream F n} {w}, Accepts plan X w → (build plan).width ≤ d →
    plan.dIn + plan.dOut ≤ d ∧ ∃ S, Runs d (build plan).blocks X S ∧
      ∀ i t, plan.dIn ≤ i → i < plan.dIn + plan.dOut → S i t = planOutput plan (listed w) (w t) i

end Bowsim.Constructions
