import Bowsim.Py.Monad

/-!
# Loops, recursion and contracts

Lean's own `while` is some fixed point of its body, so a loop that does not end may stand for any
value. In `Py` it is the least fixed point, and such a loop is `Py.diverge`.
-/

namespace Bowsim.Py

open Lean.Order

variable {α σ : Type}

/-! ## `while` -/

/-- Run `round` on a state, again and again, until it says `done`. -/
def loop (round : σ → Py (ForInStep σ)) (state : σ) : Py σ := do
  match ← round state with
  | .done last => pure last
  | .yield next => loop round next
partial_fixpoint

/-- The same, written so that a long loop needs no stack when it is run. -/
@[specialize] def tailLoop (round : σ → Py (ForInStep σ)) (state : σ) : Option (Except PyError σ) :=
  match (round state).run with
  | none => none
  | some (.error error) => some (.error error)
  | some (.ok (.done last)) => some (.ok last)
  | some (.ok (.yield next)) => tailLoop round next
partial_fixpoint

private theorem loop_le_tailLoop (round : σ → Py (ForInStep σ)) :
    ∀ state, loop round state ⊑ ExceptT.mk (tailLoop round state) := by
  refine loop.fixpoint_induct round (fun f => ∀ s, f s ⊑ ExceptT.mk (tailLoop round s)) ?_ ?_
  · exact fun c chain h s => (csup_le chain (x := fun s => ExceptT.mk (tailLoop round s)) h) s
  · intro f ih s
    rw [tailLoop]
    dsimp only
    rcases round s with _ | _ | _ | next
    case some.ok.yield => exact ih next
    all_goals exact PartialOrder.rel_refl

private theorem tailLoop_le_loop (round : σ → Py (ForInStep σ)) :
    ∀ state, tailLoop round state ⊑ (loop round state).run := by
  refine tailLoop.fixpoint_induct round (fun f => ∀ s, f s ⊑ (loop round s).run) ?_ ?_
  · exact fun c chain h s => (csup_le chain (x := fun s => (loop round s).run) h) s
  · intro f ih s
    rw [loop]
    dsimp only
    rcases round s with _ | _ | _ | next
    case some.ok.yield => exact ih next
    all_goals exact PartialOrder.rel_refl

@[csimp] theorem loop_eq_tailLoop : @loop = @tailLoop := by
  funext σ round state
  exact PartialOrder.rel_antisymm (loop_le_tailLoop round state) (tailLoop_le_loop round state)

instance (priority := high) : ForIn Py Lean.Loop Unit where
  forIn _ state round := loop (round ()) state

/-- One round of a `while` loop. -/
@[cbv_eval] theorem loop_unroll (round : σ → Py (ForInStep σ)) (state : σ) :
    loop round state = round state >>= fun
      | .done last => pure last
      | .yield next => loop round next := by
  rw [loop]

/-! ## Recursion inside `while` and `try` -/

variable {γ : Type _} [PartialOrder γ]

@[partial_fixpoint_monotone]
theorem monotone_while (round : γ → Unit → σ → Py (ForInStep σ)) (l : Lean.Loop) (state : σ)
    (monotone_round : monotone round) : monotone fun x => forIn l state (round x) := by
  intro x y le
  refine loop.fixpoint_induct (round x ()) (fun f => ∀ s, f s ⊑ loop (round y ()) s) ?_ ?_ state
  · exact fun c chain h s => (csup_le chain (x := loop (round y ())) h) s
  · intro f ih s
    rw [loop]
    refine PartialOrder.rel_trans (MonoBind.bind_mono_left (monotone_round x y le () s)) ?_
    refine MonoBind.bind_mono_right fun step => ?_
    cases step with
    | done _ => exact PartialOrder.rel_refl
    | yield next => exact ih next

@[partial_fixpoint_monotone]
theorem monotone_tryCatch (body : γ → Py α) (handler : γ → PyError → Py α)
    (monotone_body : monotone body) (monotone_handler : monotone handler) :
    monotone fun x => tryCatch (body x) (handler x) := by
  apply monotone_bind Option _ _ monotone_body
  intro x y le outcome
  cases outcome with
  | ok _ => exact PartialOrder.rel_refl
  | error error => exact monotone_handler x y le error

/-- What follows a loop that may `return`, where Lean's own case split fails. -/
@[partial_fixpoint_monotone]
theorem monotone_afterLoop (returned : Option σ) (leave : γ → σ → Py α) (proceed : γ → Unit → Py α)
    (monotone_leave : monotone leave) (monotone_proceed : monotone proceed) :
    monotone fun x => Break.runK.match_1 (fun _ => Py α) returned (leave x) (proceed x) := by
  cases returned with
  | none => exact monotone_apply () _ monotone_proceed
  | some result => exact monotone_apply result _ monotone_leave

/-! ## Contracts -/

/-- The run ends without raising, and its result satisfies `post`. -/
def Ensures (run : Py α) (post : α → Prop) : Prop := ∃ result, run = pure result ∧ post result

/-- A condition that might raise is evaluated, and is true. -/
def Holds (condition : Py Bool) : Prop := condition = pure true

/-- What a run returns, if it does. -/
def value [Inhabited α] (run : Py α) : α :=
  match run.run with
  | some (.ok result) => result
  | _ => default

/-- A precondition, which is checked as Python checks it. -/
def requires (holds : Prop) [Decidable holds] : Py Unit := check holds .contractError

/-- A loop's invariant. It guides proofs, and does nothing when it is run. -/
def invariant (_holds : Prop) : Py Unit := pure ()

/-- The measure of a loop or a recursion. It guides proofs, and does nothing when it is run. -/
def decreases (_measure : Int) : Py Unit := pure ()

/-- A run with its place in the Python, by which an obligation that stays open is reported. -/
def located (_line : Nat) (_text : String) (run : Py α) : Py α := run

@[partial_fixpoint_monotone]
theorem monotone_located (line : Nat) (text : String) (run : γ → Py α) (h : monotone run) :
    monotone fun x => located line text (run x) := h

end Bowsim.Py
