import Bowsim.Lemmas.Arithmetic
import Bowsim.Lemmas.Parts
import Bowsim.Lemmas.Sealed
import Bowsim.Lemmas.Triggers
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
    | with_reducible assumption
    | py_arithmetic
    | (intros; simp (disch := py_arithmetic) [Py.InRange, Function.comp_def] <;> first | with_reducible assumption | py_arithmetic)
    | fail)

/-- `simp` everywhere, with arithmetic for the lemmas' conditions. `forall_const` would ask it
about each premise. -/
macro "py_simp" : tactic => `(tactic|
  simp +contextual -failIfUnchanged (disch := py_side) [Function.comp_def, built_eq, eq_built,
    List.filter_map, or_imp, forall_and, forall_below, forall_above, -List.map_inj_left,
    -forall_const] at *)

/-- Restates members, order and equality of lists in terms of their items. -/
macro "py_items" : tactic => `(tactic| (
  simp -failIfUnchanged only [zip_eq_map, enumerate_eq_map] at * <;> py_simp <;>
  simp +contextual -failIfUnchanged (disch := py_arithmetic) only [↓mem_listSlice_iff, ↓mem_listFrom_iff,
    ↓sorted_listSlice_iff, ↓sorted_listFrom_iff, ↓mem_intRange, mem_iff_listItem, sorted_iff_items,
    eq_iff_items, forall_item, clip_of_le, length_listSet, length_chars, List.length_reverse,
    List.length_map, List.length_nil, Nat.min_comm] at *))

/-- `grind`, with room for the case splits that indices bring. -/
macro "py_grind" : tactic => `(tactic| grind -verbose -abstractProof (splits := 30) (ematch := 8) (genLocal := 4))

/-- `grind` with only the lemmas on items, which is quicker, and all that many invariants need. -/
macro "py_array" : tactic => `(tactic|
  py_triggers <;> grind -verbose -abstractProof (splits := 30) (genLocal := 2) only [
    usr AtItems.first, usr AtItems.second, usr listItem_listSet, usr listItem_append_left,
    usr listItem_append_right, usr listItem_cons, usr listItem_of_neg, usr Sorted.item_le,
    = length_listSet, = List.length_append, = List.length_cons, = List.length_nil, = List.mem_append,
    = List.mem_singleton, = Int.min_def, = Int.max_def])

/-- `grind` with only the lemmas on order and items, for a goal on which the others lead it astray. -/
macro "py_order" : tactic => `(tactic|
  grind -verbose -abstractProof (splits := 30) only [usr Sorted.item_le, usr Sorted.le_of_mem_rest,
    usr Sorted.le_of_mem_slice, usr first_mem_rest, usr mem_longer_rest, usr listItem_listSet,
    = length_listSet])

/-- `grind` for arithmetic on lengths, and if that is not enough with every lemma. -/
macro "py_lengths" : tactic => `(tactic| first
  | grind -verbose -abstractProof (splits := 30) only [usr clip_cases, usr eq_empty_iff, usr eq_nil_iff_length,
      = Int.min_def, = Int.max_def]
  | py_grind)

/-- `grind` as a ring solver, without the many facts on the signs of products. -/
macro "py_algebra" : tactic => `(tactic| (
  simp -failIfUnchanged only [Int.mul_pow] at * <;>
  open Bowsim.Lemmas.Algebra in grind -verbose only [usr square_cases, usr pow_halves, usr pow_step, usr pow_bounds,
    usr halves]))

/-- Restates a comparison of sums as one of their terms. -/
macro "py_terms" : tactic => `(tactic| (
  simp -failIfUnchanged only [length_filter_eq_sum, sum_map_filter]
  simp only [sum_eq_sumTo]
  simp -failIfUnchanged (disch := py_side) only [sumTo_add, sumTo_sub, mul_sumTo]
  first | with_reducible apply sumTo_congr | with_reducible apply sumTo_le))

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

private def split : TacticM Unit := do setGoals (← (← getUnsolvedGoals).flatMapM (parts ·))

/-- Whether the goal or a hypothesis has one of these constants. -/
private def isAbout (names : List Name) : TacticM Bool := return mentions names (← wholeOf (← getMainGoal))

/-- Whether the lemmas on items may be all that the goal needs. -/
private def isOfArrays : TacticM Bool := isAbout [``listItem] <&&> do
  return !mentions [``Py.Dict, ``Py.Dict.getD, ``Py.Set, ``listSlice, ``listFrom, ``List.map, ``List.filter,
    ``List.count, ``List.sum] (← getMainTarget)

private def hasSequence : TacticM Bool := withMainContext do
  (← getLocalHyps).anyM fun x => mentions [``List, ``String] <$> inferType x

/-- Note the length of each string literal, which `grind` does not work out. -/
private def noteLengths : TacticM Unit := liftMetaTactic1 fun goal => do
  let literals ← IO.mkRef #[]
  (← wholeOf goal).forEachWhere (·.isStringLit) fun literal => literals.modify (·.push literal)
  some <$> (← literals.get).foldlM (init := goal) fun (goal : MVarId) literal => do
    let .lit (.strVal text) := literal | return goal
    let fact ← mkEq (.app (.const ``String.length []) literal) (toExpr text.length)
    return (← goal.note (← mkFreshUserName `length) (← mkDecideProof fact) fact).2

/-- Close a goal that `simp` has been through. The dear methods are for when it is `thorough`. -/
private def finish (thorough : Bool) : TacticM Bool := do
  trace[py_verify] "{← getMainGoal}"
  noteLengths
  attempt "omega" 500 (tactic `(tactic| py_arithmetic))
  <||> isAbout [``listItem] <&&> attempt "array again" 1500 (tactic `(tactic| py_array))
  <||> isAbout [``HPow.hPow, ``HMul.hMul] <&&> attempt "algebra" 1500 (tactic `(tactic| py_algebra))
  <||> isAbout [``Sorted, ``Py.listSet] <&&> attempt "order" 3000 (tactic `(tactic| py_order))
  <||> attempt "shallow" 1200 (tactic `(tactic| grind -verbose -abstractProof (splits := 20) (gen := 2)))
  <||> isAbout [``Py.value] <&&> attempt "calls" 8000 (tactic `(tactic| py_calls <;> py_simp <;> py_lengths))
  <||> isAbout [``listSlice, ``listFrom] <&&>
    attempt "array of items" 2500 (tactic `(tactic| py_items) *> split *> tactic `(tactic| all_goals py_array))
  <||> attempt "grind" 4000 (tactic `(tactic| py_grind))
  <||> attempt "simp_all" (if thorough then 2000 else 500) (tactic `(tactic| simp_all <;> py_grind))
  <||> pure thorough <&&> (
    attempt "steps" 1500 (tactic `(tactic| (with_reducible apply sorted_iff_steps.mp) <;> intros <;> py_array))
    <||> isAbout [``List.sum, ``List.filter] <&&>
      attempt "terms" 6000 (tactic `(tactic| py_terms <;> intros <;> py_simp <;> py_grind))
    <||> hasSequence <&&> attempt "items" 10000 (do
      tactic `(tactic| py_items)
      split
      each <| attempt "array of items" 1500 (tactic `(tactic| py_array)) <||> attempt "any items" 6000
        (tactic `(tactic| grind -verbose (splits := 40) (ematch := 8) (genLocal := 4) [-listItem_mem])))
    <||> attempt "search" 6000 (tactic `(tactic| open Bowsim.Lemmas.Search in py_grind)))

/-- Simplify a goal, and leave one for each of its parts and cases. -/
private def simplify : TacticM Unit := do
  tactic `(tactic| (try subst_vars) <;> py_simp)
  split
  setGoals <| ← (← getUnsolvedGoals).flatMapM fun goal => do
    setGoals [goal]
    liftMetaTactic byCases
    unless (← getGoals) == [goal] do tactic `(tactic| all_goals py_simp)
    getUnsolvedGoals

/-- Close the goal with no induction, one conjunct at a time. -/
private def close (thorough := true) : TacticM Unit := sealed do
  split
  each <| attempt "omega" 500
      (tactic `(tactic| first | with_reducible assumption | py_arithmetic | (exfalso; py_arithmetic)))
    <||> isOfArrays <&&> attempt "array" 1500 (tactic `(tactic| py_array))
    <||> attempt "after simp" 40000 (simplify *> each (finish thorough))
    <||> attempt "as it is" 1500 (tactic `(tactic| py_grind))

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
  let lengths ← lengthRules.mapM fun rule => `(Parser.Tactic.simpLemma| $(mkCIdent rule):ident)
  tactic `(tactic| simp +zetaDelta -failIfUnchanged (disch := decide) only [$lengths,*, Py.InRange,
    Int.fdiv_eq_ediv_of_nonneg, Int.fmod_eq_emod_of_nonneg, eq_listSorted, listSorted_eq,
    sorted_listSorted, listSorted_perm_iff, perm_listSorted_iff, List.Perm.refl, true_and, and_true,
    ForallIn, ExistsIn, ↓sorted_by_next, ↓sorted_by_previous, ↓sorted_by_pairs, ↓sorted_by_zip,
    total_eq_sum, totalOf_eq_sum, entries_eq, vec_apply, mat_apply, mem_intRange, List.forall_mem_map] at *)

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
    let ways ← ((← subjects (← wholeOf (← getMainGoal))).take 3).flatMapM fun subject => do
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
