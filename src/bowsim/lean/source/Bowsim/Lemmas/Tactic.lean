import Bowsim.Lemmas.Views
import Lean.Elab.Tactic.ElabTerm
import Lean.Meta.Tactic.Cases
import Lean.Meta.Tactic.Generalize
import Lean.Meta.Tactic.Simp.Simproc

/-!
# The tactics that close a pure goal

Each tries a few methods in turn. A method has a budget of its own in heartbeats, so one that runs
away does not starve the next, and the outcome does not depend on the machine.
-/

namespace Bowsim.Lemmas

open Lean Meta Elab Tactic

/-! ## Evaluation -/

/-- Rewrite a function of a string literal to its value, which the kernel then checks. -/
private def ofLiteral {α : Type} [ToExpr α] (function : String → α) : Simp.Simproc := fun e => do
  let .lit (.strVal text) := e.appArg! | return .continue
  let value := toExpr (function text)
  return .done { expr := value, proof? := ← mkDecideProof (← mkEq e value) }

simproc [simp, seval] reduceChars (Py.chars _) := ofLiteral Py.chars
simproc [simp, seval] reduceLength (String.length _) := ofLiteral String.length
simproc [simp, seval] reduceCodePoint (Py.codePoint _) := ofLiteral Py.codePoint

/-! A claim about the integers between two bounds can be run on them all. -/

section
variable {a b : Int} {p : Int → Prop} [DecidablePred p]

scoped instance : Decidable (∀ i, a ≤ i ∧ i < b → p i) :=
  decidable_of_iff (∀ i ∈ intRange a b, p i) (by simp only [mem_intRange])

scoped instance : Decidable (∀ i, a ≤ i ∧ i ≤ b → p i) :=
  decidable_of_iff (∀ i, a ≤ i ∧ i < b + 1 → p i) (by simp only [Int.lt_add_one_iff])

scoped instance : Decidable (∀ i, a < i ∧ i < b → p i) :=
  inferInstanceAs (Decidable (∀ i, a + 1 ≤ i ∧ i < b → p i))

scoped instance : Decidable (∀ i, a < i ∧ i ≤ b → p i) :=
  inferInstanceAs (Decidable (∀ i, a + 1 ≤ i ∧ i ≤ b → p i))

end

/-! ## The methods -/

/-- Meets the condition of a lemma, such as that an index is in range. -/
macro "py_side" : tactic =>
  `(tactic| first
    | assumption | omega | (intros; simp [Py.InRange] <;> first | assumption | omega) | fail)

/-- `simp` everywhere, with arithmetic for the lemmas' conditions. `forall_const` would ask it
about each premise. -/
macro "py_simp" : tactic => `(tactic|
  simp +contextual -failIfUnchanged (disch := py_side) [Function.comp_def, built_eq, eq_built,
    List.filter_map, or_imp, forall_and, forall_below, forall_above, -List.map_inj_left,
    -forall_const] at *)

/-- Restates members, order and equality of lists in terms of their items. -/
macro "py_items" : tactic => `(tactic| (
  simp -failIfUnchanged only [zip_eq_map, enumerate_eq_map] at * <;> py_simp <;>
  simp +contextual -failIfUnchanged (disch := omega) only [↓mem_listSlice_iff, ↓mem_listFrom_iff,
    ↓sorted_listSlice_iff, ↓sorted_listFrom_iff, ↓mem_intRange, mem_iff_listItem, sorted_iff_items,
    eq_iff_items, forall_item, clip_of_le, length_listSet, length_chars, List.length_reverse,
    List.length_map, List.length_nil, Nat.min_comm] at *))

/-- `grind`, with room for the case splits that indices bring. -/
macro "py_grind" : tactic => `(tactic| grind -verbose -abstractProof (splits := 30) (ematch := 8))

/-- `grind` with only the lemmas on order and items, for a goal on which the others lead it astray. -/
macro "py_order" : tactic => `(tactic|
  grind -verbose -abstractProof (splits := 30) only [usr Sorted.item_le, usr Sorted.le_of_mem_rest,
    usr Sorted.le_of_mem_slice, usr first_mem_rest, usr mem_longer_rest, usr listItem_listSet,
    = length_listSet])

/-- `grind` as a ring solver, without the many facts on the signs of products. -/
macro "py_algebra" : tactic => `(tactic| (
  simp -failIfUnchanged only [Int.mul_pow] at * <;>
  open Bowsim.Lemmas.Algebra in grind -verbose only [usr square_cases, usr pow_halves, usr pow_step]))

initialize registerTraceClass `py_verify

/-- Run `method` within `budget` thousand heartbeats. Unless it closes every goal, undo it. -/
private def attempt (name : String) (budget : Nat) (method : TacticM Unit) : TacticM Bool := do
  let (saved, start) := (← saveState, ← IO.getNumHeartbeats)
  let run := withCurrHeartbeats <| withoutRecover <| Term.withoutErrToSorry <|
    withTheReader Core.Context ({ · with maxHeartbeats := budget * 1000 }) do
      method
      return (← getUnsolvedGoals).isEmpty
  let closed ← tryCatchRuntimeEx run fun _ => pure false
  unless closed do saved.restore
  trace[py_verify] "{if closed then checkEmoji else crossEmoji} {name}, {((← IO.getNumHeartbeats) - start) / 1000}"
  return closed

private def tactic (quoted : TacticM (TSyntax `tactic)) : TacticM Unit := do evalTactic (← quoted)

/-- Close each goal by `method`, or fail at the first that it leaves. -/
private def each (method : TacticM Bool) : TacticM Unit := do
  for goal in ← getUnsolvedGoals do
    setGoals [goal]
    unless ← method do throwError "no method closes the goal{indentD goal}"

/-- Take the goal apart into conjuncts. A permutation is shown by counting. -/
private def split : TacticM Unit :=
  tactic `(tactic| repeat' first
    | with_reducible intro _
    | with_reducible apply And.intro
    | with_reducible apply Iff.intro
    | with_reducible apply perm_of_count)

/-- Whether the goal or a hypothesis has one of these constants. -/
private def mentions (names : List Name) : TacticM Bool := withMainContext do
  let facts ← (← Meta.getPropHyps).mapM (·.getType)
  (facts.push (← getMainTarget)).anyM fun fact =>
    return (← instantiateMVars fact).getUsedConstants.any names.contains

/-- The declaration of a type, if it is one of the user's enums, unions or dataclasses. -/
private def usersType? (type : Expr) : MetaM (Option InductiveVal) := do
  let env ← getEnv
  let some (.inductInfo info) := type.getAppFn.constName?.bind env.find? | return none
  let root := (env.getModuleIdxFor? info.name).map (env.header.moduleNames[·.toNat]!.getRoot)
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

/-- A goal for each case of the variables that are enums or unions, if those are not too many. -/
private def byCases : TacticM Unit := liftMetaTactic fun goal => do
  let goals ← (← getLCtx).getFVars.foldlM (init := #[goal]) fun goals x =>
    if goals.size > 8 then pure goals else goals.flatMapM (casesOf false · x)
  return goals.toList

/-- Close the goal with no induction, one conjunct at a time. The dear methods are for when it is
`thorough`. -/
private def close (thorough := true) : TacticM Unit := do
  split
  each <| attempt "omega" 500 (tactic `(tactic| first | assumption | omega))
    <||> attempt "grind" 1100 (tactic `(tactic| py_grind))
    <||> attempt "after simp" 40000 do
      tactic `(tactic| (try subst_vars) <;> py_simp)
      if (← getUnsolvedGoals).isEmpty then return
      split
      let cases ← getUnsolvedGoals >>= List.flatMapM fun goal => do
        setGoals [goal]
        byCases
        unless (← getGoals) == [goal] do tactic `(tactic| all_goals py_simp)
        getUnsolvedGoals
      setGoals cases
      each do
        trace[py_verify] "{← getMainGoal}"
        attempt "omega" 500 (tactic `(tactic| omega))
        <||> mentions [``HPow.hPow, ``HMul.hMul] <&&> attempt "algebra" 1500 (tactic `(tactic| py_algebra))
        <||> mentions [``Sorted, ``Py.listSet] <&&> attempt "order" 3000 (tactic `(tactic| py_order))
        <||> attempt "grind" 4000 (tactic `(tactic| py_grind))
        <||> attempt "simp_all" (if thorough then 2000 else 500) (tactic `(tactic| simp_all <;> py_grind))
        <||> pure thorough <&&> mentions [``List] <&&> attempt "items" 12000
          (tactic `(tactic| py_items <;> grind -verbose (splits := 40) (ematch := 8) [-listItem_mem]))
        <||> pure thorough <&&> attempt "search" 8000 (tactic `(tactic| open Bowsim.Lemmas.Search in py_grind))

/-- Unfold the definitions among `hints`, take the others as facts, and read `sorted` in an
equation as a statement about order and permutation. -/
private def prepare (hints : Array Term) (unfolding := true) : TacticM Unit := withMainContext do
  let mut definitions := #[]
  for hint in hints do
    let fact ← elabTerm (← `(@$hint)) none
    if ← isProof fact then
      let statement ← inferType fact
      let statement := (← unfoldDefinition? statement).getD statement
      liftMetaTactic1 fun goal => return (← goal.note (← mkFreshUserName `fact) fact statement).2
    else if unfolding then
      definitions := definitions.push (← `(Parser.Tactic.simpLemma| $hint:term))
  let target := (← getMainTarget).cleanupAnnotations
  if target.isConst then
    liftMetaTactic1 fun goal => do goal.change ((← unfoldDefinition? target).getD target)
  unless definitions.isEmpty do
    tactic `(tactic| simp +zetaDelta -failIfUnchanged only [$definitions,*] at *)
    if (← getUnsolvedGoals).isEmpty then return
  tactic `(tactic| simp +zetaDelta -failIfUnchanged (disch := decide) only [
    Int.fdiv_eq_ediv_of_nonneg, Int.fmod_eq_emod_of_nonneg, eq_listSorted, listSorted_eq,
    sorted_listSorted, listSorted_perm_iff, perm_listSorted_iff, List.Perm.refl, true_and, and_true,
    ForallIn, ExistsIn, ↓sorted_by_next, ↓sorted_by_previous, ↓sorted_by_pairs, ↓sorted_by_zip,
    total_eq_sum, totalOf_eq_sum, entries_eq, vec_apply, mat_apply, mem_intRange] at *)

/-! ## Induction -/

/-- The lists, strings and counts that a fold or comprehension in `statement` goes through. -/
private def subjects (statement : Expr) : MetaM (Array Expr) := do
  let consumers := [``List.foldl, ``List.map, ``List.filter, ``List.flatMap, ``List.sum, ``List.prod,
    ``List.count, ``List.reverse, ``Py.chars, ``Py.Str.join, ``maxOf, ``minOf, ``intRange]
  let consumes (e : Expr) := consumers.any e.isAppOf
  let found ← IO.mkRef (#[] : Array Expr)
  statement.forEach fun e => do
    unless consumes e && e.isApp && !e.appArg!.hasLooseBVars do return
    let last := e.appArg!
    let type ← inferType last
    let candidates :=
      if last.isAppOf ``HAppend.hAppend || type.isConstOf ``Int then (collectFVars {} last).fvarIds.map .fvar
      else if consumes last || !last.hasFVar then #[] else #[last]
    for candidate in candidates do
      let type ← inferType candidate
      if type.isAppOf ``List || type.isConstOf ``String || type.isConstOf ``Int then
        found.modify fun all => if all.contains candidate then all else all.push candidate
  found.get

/-- Close the goal by induction on `subject` with `principle`. -/
private def induct (subject : Expr) (principle : Name) (thorough : Bool) : TacticM Unit := do
  let name ← mkFreshUserName `subject
  liftMetaTactic1 fun goal => do
    let (_, goal) ← goal.revert (← goal.getNondepPropHyps)
    return (← goal.generalize #[{ expr := subject, xName? := name }]).2
  tactic `(tactic| induction $(mkIdent name):ident using $(mkIdent principle))
  each <| attempt "case" 15000 (close thorough)

/-- Close the goal by induction on one of its subjects: from the end, or else from the start. -/
private def byInduction : TacticM Bool := do
  tactic `(tactic| intros)
  withMainContext do
    let facts ← (← (← getMainGoal).getNondepPropHyps).mapM (·.getType)
    let statement ← instantiateMVars (facts.foldl mkAnd (← getMainTarget))
    let ways ← ((← subjects statement).take 3).flatMapM fun subject => do
      let type ← inferType subject
      let principles := if type.isConstOf ``Int then #[``int_induction]
        else if type.isConstOf ``String then #[``string_induction] else #[``snoc_induction, ``List.rec]
      return principles.map (induct subject)
    ways.anyM (attempt "induction" 30000 <| · false) <||> (ways.take 1).anyM (attempt "induction" 30000 <| · true)

/-! ## The tactics -/

private def solve (hints : Array Term) (method : TacticM Unit) : TacticM Unit := focus do
  let goal ← getMainGoal
  let type ← instantiateMVars (← goal.getType)
  let evaluate := tactic `(tactic| all_goals open Bowsim.Lemmas in decide +kernel)
  let hasFacts ← withMainContext <| hints.anyM fun hint => do isProof (← elabTerm (← `(@$hint)) none)
  let closed ← (pure !type.hasFVar) <&&> attempt "evaluation" 5000 (do prepare #[]; evaluate)
    <||> pure hasFacts <&&> attempt "facts" 3000 (do prepare hints false; tactic `(tactic| all_goals grind))
    <||> attempt "all" 90000 do
      prepare hints
      unless (← getUnsolvedGoals).isEmpty do method
  unless closed do throwError "no method closes the goal{indentD goal}"

/-- Closes a goal about pure functions by evaluation, `omega`, `simp_all` and `grind`, or fails.
The list holds definitions to unfold and theorems to use. -/
syntax "py_close" (" [" term,* "]")? : tactic

/-- Closes a goal by induction on a list, string or count that it goes through, and then as
`py_close` does. -/
syntax "py_induct" (" [" term,* "]")? : tactic

elab_rules : tactic
  | `(tactic| py_close $[[$hints,*]]?) => solve (hints.elim #[] (·.getElems)) close
  | `(tactic| py_induct $[[$hints,*]]?) => solve (hints.elim #[] (·.getElems)) (discard byInduction)

/-- The cheap start of `py_close`, for a goal that may well be false. -/
elab "py_quick" : tactic => solve #[] (close (thorough := false))

end Bowsim.Lemmas
