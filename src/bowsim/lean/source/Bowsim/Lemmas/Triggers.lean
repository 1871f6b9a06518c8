import Bowsim.Lemmas.Lists
import Bowsim.Py.Loop
import Lean.Elab.Tactic.ElabTerm

/-!
# When to use a fact about every index, or about every call

Left to itself, `grind` uses `∀ k, 0 ≤ k → xs[k] ≤ best` for each `k` that is known not to be
negative. It should use it for each `xs[k]` that it meets.
-/

namespace Bowsim.Lemmas

open Lean Meta

variable {α β : Type} {xs : List α} {ys : List β} {p : Int → Prop} {i : Int}

/-- `∀ i, p i`, of use at the items of these lists. -/
def AtItems (_xs : List α) (_ys : List β) (p : Int → Prop) : Prop := ∀ i, p i

theorem AtItems.first [Inhabited α] (h : AtItems xs ys p) : p i := h i

theorem AtItems.second [Inhabited β] (h : AtItems xs ys p) : p i := h i

grind_pattern AtItems.first => AtItems xs ys p, listItem xs i where guard AtItems xs ys p; gen < 4
grind_pattern AtItems.second => AtItems xs ys p, listItem ys i where guard AtItems xs ys p; gen < 4; xs =/= ys

private theorem exists_of_denied {q : α → Prop} (h : (∀ x, ¬q x) → False) : ∃ x, q x :=
  Classical.not_forall_not.mp h

/-- The lists that a formula reads at this very index. -/
private def listsAt (index formula : Expr) : MetaM (Array Expr) := do
  let found ← IO.mkRef #[]
  formula.forEach fun e => do
    let_expr listItem _ _ list i := e | return
    if i == index && !list.hasLooseBVars && !list.containsFVar index.fvarId! then
      found.modify fun lists => if lists.contains list then lists else lists.push list
  found.get

/-- A fact, with `AtItems` for each `∀` that it asserts of an index. -/
private partial def marked (fact : Expr) : MetaM Expr := do
  match_expr fact with
  | And p q => return mkAnd (← marked p) (← marked q)
  | Or p q => return mkOr (← marked p) (← marked q)
  | _ =>
    let .forallE name domain body info := fact.consumeMData | return fact
    withLocalDecl name info domain fun x => do
      let body := body.instantiate1 x
      let lists ← if domain.isConstOf ``Int then listsAt x body else pure #[]
      if lists.isEmpty then return ← mkForallFVars #[x] (← marked body)
      mkAppM ``AtItems #[lists[0]!, lists[1]?.getD lists[0]!, ← mkLambdaFVars #[x] (← marked body)]

private def mark (goal : MVarId) : MetaM (Option MVarId) := do
  some <$> (← goal.getNondepPropHyps).foldlM (init := goal) fun (goal : MVarId) hypothesis => goal.withContext do
    let fact ← instantiateMVars (← hypothesis.getType)
    let changed ← marked fact
    if changed == fact then return goal
    let proof ← mkExpectedTypeHint (.fvar hypothesis) changed
    (← goal.note (← hypothesis.getUserName) proof changed).2.clear hypothesis

/-- Tells `grind` to use the hypotheses about every index at the items that it meets. A goal that
asks for a witness is denied, which gives such a hypothesis. -/
elab "py_triggers" : tactic => do
  if (← Elab.Tactic.getMainTarget).consumeMData.isAppOf ``Exists then
    Elab.Tactic.evalTactic <| ← `(tactic| (
      refine exists_of_denied fun denied => ?_
      simp -failIfUnchanged only [not_exists, not_and] at denied))
  Elab.Tactic.liftMetaTactic1 mark

/-- The results of calls that a formula names, outside any binder. -/
private def resultsIn (formula : Expr) : MetaM (Array Expr) := do
  let found ← IO.mkRef #[]
  formula.forEach fun e => do
    if e.isAppOfArity ``Py.value 3 && !e.hasLooseBVars then found.modify (·.push e)
  found.get

/-- What a general fact says of one result. -/
private def instance? (fact result : Expr) : MetaM (Option Expr) := withNewMCtxDepth do
  let mut proof := fact
  while true do
    let .forallE _ domain _ _ ← instantiateMVars (← inferType proof) | break
    if ← isProp domain then break
    proof := proof.app (← mkFreshExprMVar domain)
  (← resultsIn (← instantiateMVars (← inferType proof))).findSomeM? fun pattern => observing? do
    guard (← withReducible (isDefEq pattern result))
    let known ← instantiateMVars proof
    guard !known.hasExprMVar
    return known

/-- Puts for each general fact about a function what it says of the calls that the goal has. -/
elab "py_calls" : tactic => Elab.Tactic.liftMetaTactic1 fun goal => do
  let known ← (← getPropHyps).mapM fun fact => return (fact, ← instantiateMVars (← fact.getType))
  let (general, particular) := known.partition fun (_, type) =>
    type.isForall && !type.isArrow && (type.find? (·.isConstOf ``Py.value)).isSome
  guard !general.isEmpty
  let results ← resultsIn <| particular.foldl (mkAnd · ·.2) (← instantiateMVars (← goal.getType))
  let facts ← general.flatMapM fun (fact, _) => results.filterMapM (instance? (.fvar fact))
  let goal ← facts.foldlM (init := goal) fun (goal : MVarId) fact => goal.withContext do
    return (← goal.note (← mkFreshUserName `fact) fact).2
  goal.tryClearMany (general.map (·.1))

end Bowsim.Lemmas
