import Bowsim.Lemmas.Views
import Lean.Meta.Tactic.Apply
import Lean.Meta.Tactic.Assumption
import Lean.Meta.Tactic.Cases

/-!
# Taking a goal apart

Several small goals are closed more quickly, and more often, than the one that they come from.
-/

namespace Bowsim.Lemmas

open Lean Meta

/-! ## By what is asked -/

/-- The last of a range stands apart, as that is the one that a round of a loop has added. -/
private theorem forall_to_succ {a b : Int} {p : Int → Prop}
    (earlier : ∀ i, a ≤ i ∧ i < b → p i) (last : a ≤ b → p b) : ∀ i, a ≤ i ∧ i < b + 1 → p i :=
  fun i h => if same : i = b then same ▸ last (same ▸ h.1) else earlier i (by omega)

private theorem forall_to_last {α : Type} {xs : List α} {y : α} {p : α → Prop}
    (earlier : ∀ x ∈ xs, p x) (last : p y) : ∀ x ∈ xs ++ [y], p x := by
  simpa [or_imp, forall_and] using ⟨earlier, last⟩

/-- The parts of a goal. A permutation is shown by counting. -/
partial def parts (goal : MVarId) (isWhole := true) : MetaM (List MVarId) := goal.withContext do
  if ← withReducible goal.assumptionCore then return []
  let target ← whnfR (← instantiateMVars (← goal.getType))
  let apart (rule : Name) (parameters : Nat) : MetaM (Expr × Expr) := do
    let proof ← mkConstWithFreshMVarLevels rule
    let (arguments, _, conclusion) ← forallMetaBoundedTelescope (← inferType proof) (parameters + 2)
    guard (← pure isWhole <&&> withReducible (isDefEq conclusion target))
    goal.assign (mkAppN proof arguments)
    return (arguments[parameters]!, arguments.back!)
  if target.isForall then
    for (rule, parameters) in [(``forall_to_succ, 3), (``forall_to_last, 4)] do
      if let some (earlier, last) ← observing? (apart rule parameters) then
        return (← parts earlier.mvarId! false) ++ (← parts last.mvarId!)
    return ← parts (← goal.intro1).2
  let rules := [(``And, ``And.intro), (``Iff, ``Iff.intro), (``List.Perm, ``perm_of_count)]
  let some rule := target.getAppFn.constName?.bind (rules.lookup ·) | return [goal]
  let some goals ← observing? (goal.applyConst rule) | return [goal]
  goals.flatMapM (parts ·)

/-! ## By the cases of a variable -/

/-- The goal and its hypotheses, as one term. -/
def wholeOf (goal : MVarId) : MetaM Expr := goal.withContext do
  instantiateMVars <| (← (← getPropHyps).mapM (·.getType)).foldl mkAnd (← goal.getType)

/-- The declaration of a type, if it is one of the user's enums, unions or dataclasses, or such
a one that may be `None`. -/
private def usersType? (type : Expr) : MetaM (Option InductiveVal) := do
  let env ← getEnv
  let some (.inductInfo info) := type.getAppFn.constName?.bind env.find? | return none
  let some name := (if type.isAppOf ``Option then type.appArg! else type).getAppFn.constName? | return none
  let root := (env.getModuleIdxFor? name).map (env.header.moduleNames[·.toNat]!.getRoot)
  return if root.any [`Init, `Std, `Lean, `Bowsim].contains then none else info

/-- Take a variable apart down to its first enum or union, and the dataclasses in that. -/
private partial def casesOf (isWithin : Bool) (goal : MVarId) (x : Expr) : MetaM (Array MVarId) :=
  goal.withContext do
    unless x.isFVar && (← getLCtx).containsFVar x do return #[goal]
    let some type ← usersType? (← inferType x) | return #[goal]
    let isChoice := type.numCtors > 1
    let holdsChoice ← forallTelescope (← getConstInfo type.ctors.head!).type fun fields _ =>
      fields.anyM fun field => return (← usersType? (← inferType field)).any (·.numCtors > 1)
    unless (if isWithin then !isChoice else isChoice || holdsChoice) do return #[goal]
    (← goal.cases x.fvarId!).flatMapM fun case =>
      case.fields.foldlM (init := #[case.mvarId]) fun goals field =>
        goals.flatMapM (casesOf (isWithin || isChoice) · field)

/-- Name what a hypothesis says there is. -/
private def withWitnesses (goal : MVarId) : MetaM MVarId := goal.withContext do
  let states (names : List Name) (fact : LocalDecl) := return names.any (← instantiateMVars fact.type).isAppOf
  unless ← (← getLCtx).anyM (states [``Exists]) do return goal
  substVars (← goal.casesRec (states [``Exists, ``And])).head!

/-- Whether a list is read as `xs[0]` and `xs[1:]`, and at no other index. -/
private def isTakenApart (whole xs : Expr) : Bool :=
  let has (name : Name) (test : Option Int → Bool) :=
    (whole.find? fun e => e.isAppOf name && e.getAppNumArgs > 2 && e.appFn!.appArg! == xs && test e.appArg!.int?).isSome
  has ``listFrom (· == some 1) && !has ``listItem (· != some 0)

/-- A goal for each case of the variables that are enums, unions or such lists, if those are not too
many. A dataclass that is compared is taken apart too. -/
def byCases (goal : MVarId) : MetaM (List MVarId) := do
  let goal ← withWitnesses goal
  let whole ← wholeOf goal
  let goals ← goal.withContext do (← getLCtx).getFVars.foldlM (init := #[goal]) fun goals x => do
    if goals.size > 8 then return goals
    let isCompared := (whole.find? fun e => e.eq?.any fun (_, a, b) => a == x || b == x).isSome
    let isRecord := (← usersType? (← inferType x)).any (·.numCtors == 1)
    goals.flatMapM fun goal => do
      unless isTakenApart whole x && (← goal.getDecl).lctx.containsFVar x do
        return ← casesOf (isCompared && isRecord) goal x
      return (← goal.cases x.fvarId!).map (·.mvarId)
  return goals.toList

end Bowsim.Lemmas
