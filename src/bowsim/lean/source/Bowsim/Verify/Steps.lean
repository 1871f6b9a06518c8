import Bowsim.Verify.Checks
import Bowsim.Verify.Guesses

/-!
# From a program to its obligations

`steps` walks a `do` block by the rules, and leaves a goal of plain logic for each thing that must
be shown: an index is in range, an invariant is kept, a measure falls, a postcondition holds.
-/

namespace Bowsim.Py.Verify

open Lean Meta Elab Lemmas

/-- How hard an obligation is tried. -/
inductive Effort where
  | guess | close | induction
  deriving BEq, Hashable

/-- Whether each obligation that was tried was proved. -/
abbrev Memory := IO.Ref (Std.HashMap (Expr × Effort) Bool)

/-- The theorems for which a script is being sought, each with what its earlier scripts found. -/
initialize searches : IO.Ref (NameMap Memory) ← IO.mkRef {}

/-- How a proof is attempted. -/
structure Strategy where
  defs : Transparent
  formula : Expr → MetaM Simp.Result
  withoutChecks : Expr → MetaM Simp.Result
  /-- Also guess that what is wanted after a loop holds of the part that is done. -/
  generalize : Bool
  /-- Read a loop that states no invariant as a fold, for an induction to follow. -/
  fold : Bool
  /-- Given only while a script is sought, when no proof is kept. -/
  memory : Option Memory
  /-- The other functions of the recursion whose contract is being shown. The walk goes through them. -/
  partners : Array Name := #[]

/-- Where the walk is. -/
structure Position where
  kind : String := "postcondition"
  /-- Where that which is to be shown is stated. -/
  stated : Place := {}
  /-- Where the step is that the walk has come to. -/
  place : Place := {}
  /-- Whether an invariant is being shown before its loop. -/
  entering : Bool := false
  /-- For each invariant that comes next, whether the loop already assumes it. -/
  assumed : List Bool := []
  depth : Nat := 0
  /-- How many calls of partners the walk has gone into. -/
  entered : Nat := 0

/-- An obligation. -/
structure Leaf where
  goal : MVarId
  kind : String
  place : Place

/-! ## Closing an obligation -/

/-- Whether an action succeeds within so many thousand heartbeats. If not, it leaves no trace. -/
def within (heartbeats : Nat) (action : TermElabM Bool) : TermElabM Bool := do
  let before ← saveState
  let limited := withTheReader Core.Context ({ · with maxHeartbeats := heartbeats * 1000 })
  if ← tryCatchRuntimeEx (limited (withCurrHeartbeats action)) fun _ => pure false then return true
  before.restore
  return false

/-- Whether a tactic closes a goal. -/
def closes (goal : MVarId) (tactic : TermElabM Syntax.Tactic) : TermElabM Bool := do
  let tactic ← tactic
  Term.withoutErrToSorry do
    return (← Tactic.run goal (Tactic.withoutRecover (Tactic.evalTactic tactic))).isEmpty

private def tries (strategy : Strategy) (effort : Effort) (goal : MVarId) : TermElabM Bool :=
  goal.withContext do
    let attempt := within 100000 <| closes goal <| match effort with
      | .guess => `(tactic| py_quick)
      | .close => `(tactic| py_close)
      | .induction => `(tactic| py_induct)
    let some memory := strategy.memory | attempt
    let key := (← instantiateMVars (← mkForallFVars (← getLocalHyps) (← goal.getType)), effort)
    if let some proved := (← memory.get)[key]? then
      if proved then goal.admit
      return proved
    let proved ← attempt
    memory.modify (·.insert key proved)
    return proved

/-- The hypotheses that are about all of something, or that hold a function. -/
private def quantified (goal : MVarId) : MetaM (Array FVarId) := goal.withContext do
  (← goal.getNondepPropHyps).filterM fun hypothesis => do
    let type ← instantiateMVars (← hypothesis.getType)
    return (type.find? fun e => e.isLambda || e.isForall && !e.isArrow).isSome && !isArithmetic type

/-- A proposition about runs, as a formula with no needless check. -/
def Strategy.plain (strategy : Strategy) (e : Expr) : MetaM Simp.Result := do
  let formula ← strategy.formula e
  formula.mkEqTrans (← strategy.withoutChecks formula.expr)

/-- Whether an obligation is proved. Recursive calls are unfolded once, and if need be twice. -/
def prove (strategy : Strategy) (goal : MVarId) (effort := Effort.close) : TermElabM Bool :=
  within 150000 do
    let some goal ← restate strategy.formula goal | return true
    let some goal ← restate strategy.withoutChecks goal (← quantified goal) | return true
    let some goal ← restateTarget strategy.withoutChecks goal | return true
    let calls ← recursiveCalls strategy.defs goal
    let some goal ← unfoldCalls strategy.formula calls goal | return true
    if ← tries strategy effort goal then return true
    let deeper := (← recursiveCalls strategy.defs goal).filter (!calls.contains ·)
    if deeper.isEmpty then return false
    let some goal ← unfoldCalls strategy.formula deeper goal | return true
    tries strategy effort goal

/-- Whether a goal is of linear arithmetic on variables and their lengths. -/
private def isLinear (goal : MVarId) : MetaM Bool := do
  let beyond := [``Int.fdiv, ``Int.fmod, ``HMul.hMul, ``ite, ``SizeOf.sizeOf]
  let isLength (e : Expr) := e.isAppOfArity ``List.length 2 || e.isAppOfArity ``String.length 1
  let isHard (e : Expr) := beyond.any e.isConstOf || isLength e && !e.appArg!.isFVar
  return ((← instantiateMVars (← goal.getType)).find? isHard).isNone

/-- Whether a bound is proved by arithmetic, with no help from what is quantified. -/
def proveBound (goal : MVarId) : TermElabM Bool := within 1000 <| goal.withContext do
  if ← within 300 (closes goal `(tactic| first | with_reducible rfl | py_arithmetic)) then return true
  if ← isLinear goal then return false
  closes (← goal.tryClearMany (← quantified goal)) `(tactic| py_grind)

/-- Whether a measure that is only guessed is shown to fall. -/
def proveMeasure (strategy : Strategy) (goal : MVarId) : TermElabM Bool :=
  proveBound goal <||> notM (isLinear goal) <&&> prove strategy goal .guess

/-! ## Introducing variables and hypotheses -/

private def introNamed (goal : MVarId) (name : Name) : MetaM (FVarId × MVarId) :=
  goal.withContext do goal.intro ((← getLCtx).getUnusedName name.eraseMacroScopes)

private def change (goal : MVarId) (result : Simp.Result) : MetaM MVarId := do
  applySimpResultToTarget goal (← goal.getType) result

/-- Introduce a tuple as a variable for each of its parts. -/
private def introParts (goal : MVarId) : List Name → MetaM MVarId
  | [] => pure goal
  | [name] => (·.2) <$> introNamed goal name
  | name :: names => goal.withContext do
    let goal ← change goal (← rewrite ``Prod.forall (← goal.getType))
    introParts (← introNamed goal name).2 names

/-- Assume the premise of `premise → rest`, a conjunct at a time. -/
partial def assume (strategy : Strategy) (goal : MVarId) (premise rest : Expr) (isPlain := false) :
    MetaM MVarId := do
  let premise ← tidy premise
  let goal ← goal.replaceTargetDefEq (.forallE `h premise rest .default)
  unless rest.hasLooseBVars do
    if premise.isAppOf ``And then return ← change goal (← rewrite ``and_imp (← goal.getType))
    unless isPlain do
      let plain ← if mentions [``Holds, ``Returns, ``Ensures] premise then strategy.plain premise
        else withoutCase premise
      let goal ← change goal (← Simp.mkImpCongr (← goal.getType) plain { expr := rest })
      return ← assume strategy goal plain.expr rest (isPlain := true)
  let isKnown ← (← getLCtx).anyM fun known => return (← instantiateMVars known.type) == premise
  let (hypothesis, goal) ← introNamed goal `h
  if premise.isTrue || isKnown then return ← goal.tryClear hypothesis
  if let some (_, .fvar _, right) := premise.eq? then
    if right.isAppOf ``Option.none then return ← subst goal hypothesis
  return goal

/-! ## Loops -/

private partial def partTypes (type : Expr) : MetaM (Array Expr) := do
  let_expr Prod first rest := ← whnfR type | return #[type]
  return #[first] ++ (← partTypes rest)

private def partsOf (tuple : Expr) : Nat → MetaM (List Expr)
  | 0 | 1 => pure [tuple]
  | count + 1 => do
    return (← tidy (← mkAppM ``Prod.fst #[tuple])) ::
      (← partsOf (← tidy (← mkAppM ``Prod.snd #[tuple])) count)

/-- The names that a loop's body gives to the parts of its state. -/
private partial def namesIn (body : Expr) (parts : Array Expr) : MetaM (Array (Option Name)) := do
  let .letE name _ value rest _ := body.consumeMData | return parts.map fun _ => none
  let value ← tidy value
  let later ← namesIn (rest.instantiate1 value) parts
  return parts.zipWith (fun part found => if part == value && !name.hasMacroScopes then name else found) later

/-- The kind of a loop, as seen from the variable `cursor` that says how far it has come. -/
private structure Course where
  rule : Name
  /-- The item of the round, from the cursor and an unknown item. -/
  item : Expr → Expr → MetaM Expr := fun cursor _ => pure cursor
  cursorType : Expr := .const ``Int []
  rounds : Expr → MetaM (Option Expr) := fun _ => pure none
  changes : Expr → MetaM (Array (Expr × Expr)) := fun _ => pure #[]

/-- What a list is a view of, each with what stands for it when a loop has `done` some items. -/
private def wholes (xs done : Expr) : MetaM (Array (Expr × Expr)) := do
  match_expr xs with
  | listFrom _ ys start =>
    return #[(ys, ← mkAppM ``HAppend.hAppend #[← mkAppM ``listSlice #[ys, mkIntLit 0, start], done])]
  | Dict.items κ ν d =>
    #[(``Dict.keys, ``Prod.fst), (``Dict.values, ``Prod.snd)].mapM fun (view, part) => do
      return (← mkAppM view #[d], ← mkAppM ``List.map #[← mkAppOptM part #[κ, ν], done])
  | chars text => return #[(text, ← mkAppM ``Str.join #[toExpr "", done])]
  | _ => return #[]

private def courseOf (xs : Expr) : MetaM Course := do
  let ofList : Course := {
    rule := ``wp_for, item := fun _ item => pure item, cursorType := ← inferType xs
    rounds := size?, changes := fun done => return #[(xs, done)] ++ (← wholes xs done) }
  let since (start cursor : Expr) := if start.int? == some 0 then cursor else mkIntSub cursor start
  match_expr xs with
  | Lean.Loop.mk =>
    return { rule := ``wp_while, cursorType := .const ``Unit [] }
  | intRange start stop =>
    return {
      rule := ``wp_range, rounds := (pure <| since start ·)
      changes := fun cursor => return #[(xs, xs.appFn!.app cursor)] ++ (← soFar stop cursor) }
  | intRangeBy _ _ _ => return { rule := ``wp_rangeBy }
  | List.reverse _ ys => return if ys.isAppOf ``intRange then { rule := ``wp_reversed } else ofList
  | enumerate _ ys start =>
    return {
      rule := ``wp_enumerate, rounds := (pure <| since start ·)
      item := fun cursor item => do mkAppM ``Prod.mk #[cursor, ← mkAppM ``Prod.snd #[item]]
      changes := fun cursor => do soFar (← size? ys).get! (since start cursor) }
  | _ => return ofList

/-- All that is known or guessed of a loop. Each term is a function of the cursor and the state. -/
private structure Plan where
  rule : Name
  (names : List Name)
  assumed : List Bool
  invariants : Array (Place × Expr)
  /-- With each guess, whether it is a bound. -/
  guesses : Array (Expr × Bool)
  measure : Option (Place × Expr)
  /-- Measures to try in turn. The last is not tried, but left as an obligation. -/
  measures : List Expr
  deriving Inhabited

private def plan (strategy : Strategy) (xs start body post : Expr) : MetaM Plan := do
  let course ← courseOf xs
  let .forallE _ itemType (.forallE _ stateType ..) _ ← whnf (← inferType body) | failure
  let types ← partTypes stateType
  withLocalDeclD `cursor course.cursorType fun cursor => withLocalDeclD `item itemType fun item =>
  withLocalDeclD `state stateType fun state => withLocalDeclsDND (types.map (`part, ·)) fun parts => do
    let tuple (parts : Array Expr) := parts.pop.foldrM (mkAppM ``Prod.mk #[·, ·]) parts.back!
    let projections := (← partsOf state parts.size).toArray
    let abstract (e : Expr) := do mkLambdaFVars #[cursor, state] ((← tidy e).replaceFVars parts projections)
    let round := body.beta #[← course.item cursor item, ← tuple parts]
    let names ← namesIn round parts
    let head ← readHead strategy.defs round
    let firsts := (← partsOf start parts.size).toArray
    let variables := parts.zipWith Variable.mk firsts
    let tests ← if course.rule == ``wp_while then head.tests.flatMapM comparisons else pure #[]
    let mut found ← bounds variables tests (← course.rounds cursor)
    let mut atEnd := parts
    if names[0]!.isNone && firsts[0]!.isAppOf ``Option.none then  -- what a `return` has returned
      (found, atEnd) := (#[← mkEq parts[0]! firsts[0]!] ++ found, parts.set! 0 firsts[0]!)
    let mut guesses := found.map (·, true)
    if strategy.generalize then
      let changes ← tests.flatMapM fun test =>
        soFar test.high (if test.gap == some 0 then mkIntSub test.low (mkIntLit 1) else test.low)
      let wanted := (← strategy.formula (post.beta #[← tuple atEnd])).expr
      guesses := guesses ++ (← generalized wanted (changes ++ (← course.changes cursor))).map (·, false)
    let measures ← (← loopMeasures variables tests).mapM abstract
    let ofState (e : Expr) := return !(← tidy e).containsFVar item.fvarId!
    return {
      rule := course.rule
      names := (names.map (·.getD `state)).toList
      assumed := (← head.invariants.mapM (ofState ·.2)).toList
      invariants := ← (← head.invariants.filterM (ofState ·.2)).mapM fun (place, holds) =>
        return (place, ← abstract holds)
      guesses := ← guesses.mapM fun (guess, isBound) => return (← abstract guess, isBound)
      measure := ← head.measure.mapM fun (place, measure) => return (place, ← abstract measure)
      measures := if measures.size > 1 then measures.toList ++ [measures[0]!] else measures.toList }

/-- Apply a loop's rule. Returns the goals: before the loop, in a round, and after a `for`. -/
private def applyPlan (plan : Plan) (goal : MVarId) (tag : String)
    (measure : Expr) (ends : Expr → Expr) : MetaM (Array MVarId) := do
  let (proof, premises) ← instantiate plan.rule id (← goal.getType)
  let arguments := proof.getAppArgs
  let isWhile := plan.rule == ``wp_while
  let inv := arguments[arguments.size - if isWhile then 6 else 4]!.mvarId!
  let unit := Lean.mkConst ``Unit.unit
  inv.assign <| ← forallBoundedTelescope (← inv.getType) (some (if isWhile then 1 else 2)) fun xs _ => do
    let given := if isWhile then #[unit] ++ xs else xs
    let guessed := plan.guesses.mapIdx fun line (e, _) => obligation tag { line } (e.beta given)
    let stated := plan.invariants.map fun (place, e) => obligation "invariant" place (e.beta given)
    mkLambdaFVars xs (mkAndN (guessed ++ stated).toList)
  if isWhile then
    let (lower, falls) := (arguments[arguments.size - 5]!.mvarId!, premises.back!.mvarId!)
    arguments[arguments.size - 4]!.mvarId!.assign (measure.beta #[unit])
    lower.assign <| ← forallBoundedTelescope (← lower.getType) (some 2) fun xs _ => do
      let (now, next) := (measure.beta #[unit, xs[0]!], measure.beta #[unit, xs[1]!])
      mkLambdaFVars xs (ends (mkAnd (mkIntLE (mkIntLit 0) now) (← mkLt next now)))
    falls.assign <| ← forallBoundedTelescope (← falls.getType) (some 3) fun xs _ =>
      mkLambdaFVars xs xs[2]!
  goal.assign proof
  return (if isWhile then premises.pop else premises).map (·.mvarId!)

private def errorKind (error : Expr) : String :=
  match error.getAppFnArgs with
  | (``PyError.other, #[.lit (.strVal name)]) => s!"raises {name}"
  | (.str ``PyError name, _) => s!"raises {name.capitalize}"
  | _ => "raises"

/-- A hypothesis that is the contract of this call, with the premises that are left to show. -/
private def contract? (call : Expr) : MetaM (Option (Expr × Array Expr)) := do
  (← getLCtx).findDeclRevM? fun hypothesis => do
    if hypothesis.isImplementationDetail then return none
    let type ← instantiateMVars hypothesis.type
    let_expr Ensures _ run _ := type.getForallBody | return none
    unless run.getAppFn.constName? == call.getAppFn.constName? do return none
    let (arguments, _, conclusion) ← forallMetaTelescope type
    unless ← isDefEq conclusion.appFn!.appArg! call do return none
    return (mkAppN hypothesis.toExpr arguments, ← arguments.filterM (notM ·.mvarId!.isAssigned))

/-- Whether this is the test of a branch that `and` or `or` has already decided against. -/
private def isAbsurd (premise : Expr) : MetaM Bool := do
  let premise ← tidy premise
  let isTest (value : Bool) (e : Expr) := e.eq?.any fun (_, a, b) => a == toExpr value && b == toExpr true
  return isTest false premise || premise.not?.any (isTest true)

mutual

/-- The obligations of a goal. -/
partial def steps (strategy : Strategy) (here : Position) (goal : MVarId) :
    TermElabM (Array Leaf) := goal.withContext do
  checkSystem "py_verify"
  let target ← whnfCore (← instantiateMVars (← goal.getType))
  let continueWith (here : Position) (target : Expr) := do
    steps strategy here (← goal.replaceTargetDefEq target)
  let byRule (rule : Name) := do steps strategy here (← change goal (← rewrite rule target))
  let leaf : MetaM Leaf := return ⟨← goal.replaceTargetDefEq (← tidy target), here.kind, here.stated⟩
  if let .forallE name domain rest _ := target then
    if ← isAbsurd domain then (← goal.intro1).2.contradiction; return #[]
    if ← isProp domain then return ← steps strategy here (← assume strategy goal domain rest)
    return ← steps strategy here (← introNamed (← goal.replaceTargetDefEq target) name).2
  match_expr target with
  | True => goal.assign (.const ``True.intro []); return #[]
  | And _ _ =>
    let goal ← goal.replaceTargetDefEq target
    (← goal.applyConst ``And.intro).toArray.flatMapM (steps strategy here)
  | Obligation kind line text inner =>
    let kind := (Place.read line kind).text
    let kind := if kind != "invariant" then kind else if here.entering then "entry" else "kept"
    let place := Place.read line text
    let place := if kind == "measure" && place.line == 0 then here.place else place
    if kind.startsWith "guess" then
      return #[⟨← goal.replaceTargetDefEq (← tidy inner), kind, place⟩]
    if (kind == "entry" || kind == "kept") && (← tidy inner).isForall then
      return #[⟨← goal.replaceTargetDefEq (← tidy inner), kind, place⟩]
    continueWith { here with kind, place, stated := place } inner
  | Round _ again after outcome =>
    let outcome ← whnfCore outcome
    continueWith here (mkApp (if outcome.isAppOf ``ForInStep.yield then again else after) outcome.appArg!)
  | Never error =>
    return #[⟨← goal.replaceTargetDefEq (.const ``False []), errorKind error, here.place⟩]
  | Holds _ =>
    if here.kind == "claim" then byRule ``holds_iff else return #[← leaf]
  | ForallIn _ _ _ =>
    if mentions [``Holds] target then continueWith here (← unfoldDefinition target) else return #[← leaf]
  | Ensures _ _ _ => byRule ``ensures_iff
  | Returns _ _ => byRule ``returns_iff
  | Wp α run post raises =>
    let wp (run : Expr) := mkApp4 target.getAppFn α run post raises
    runSteps strategy here (← goal.replaceTargetDefEq target) run post raises wp
  | _ =>
    if ← isMatcherApp target then
      let goal ← goal.replaceTargetDefEq target
      return ← (← Split.splitMatch goal target).toArray.flatMapM (steps strategy here)
    return #[← leaf]

/-- The obligations of `wp run`. -/
partial def runSteps (strategy : Strategy) (here : Position) (goal : MVarId)
    (run post raises : Expr) (wp : Expr → Expr) : TermElabM (Array Leaf) := do
  let run ← expose strategy.defs run primitives
  let goal ← goal.replaceTargetDefEq (wp run)
  let next (here : Position) := steps strategy here
  let skip := wp (← mkAppOptM ``Pure.pure #[Lean.mkConst ``Py, none, none, Lean.mkConst ``Unit.unit])
  let asserting (kind : String) (holds : Expr) (here : Position) := do
    let fact ← mkFreshExprSyntheticOpaqueMVar holds
    let rest ← (← goal.replaceTargetDefEq skip).assert `h holds fact
    return (← next { here with kind, stated := here.place } fact.mvarId!) ++ (← next here rest)
  match_expr run with
  | located _ line text inner =>
    return ← next { here with place := .read line text } (← goal.replaceTargetDefEq (wp inner))
  | invariant holds =>
    let later := { here with assumed := here.assumed.tail }
    if here.assumed.headD false then return ← next later (← goal.replaceTargetDefEq skip)
    return ← asserting "kept" holds later
  | decreases measure =>
    let zero := mkIntLit 0
    unless measure.isAppOf ``value do return ← asserting "negative" (mkIntLE zero measure) here
    let post := .lam `m (.const ``Int []) (mkIntLE zero (.bvar 0)) .default
    return ← asserting "negative" (← mkAppM ``Ensures #[measure.appArg!, post]) here
  | ForIn.forIn _ _ _ _ _ xs start body =>
    let isPlain := !mentions [``invariant, ``decreases] body
    unless ← pure (strategy.fold && isPlain) <&&> Option.isSome <$> (givesFold? strategy.defs run).run do
      let plan ← plan strategy (← tidy xs) start body post
      return ← loopSteps strategy here goal plan (if body.isLambda then body.bindingName! else `x)
  | diverge _ => return #[⟨← goal.replaceTargetDefEq (.const ``False []), "ends", here.place⟩]
  | _ => pure ()
  if let some rule := rule? run raises then
    let goal ← change goal (← rewrite rule (wp run))
    unless rule == ``wp_guard do return ← next here goal
    let_expr And condition rest := ← goal.getType | failure
    let [safe, goal] ← goal.apply (← mkAppOptM ``guarded #[condition, rest]) | failure
    let kind := errorKind run.appArg!.consumeMData.appArg!
    return (← next { here with kind, stated := here.place } safe) ++ (← next here goal)
  if ← isMatcherApp run then
    return ← (← Split.splitMatch goal run).toArray.flatMapM (next here)
  let α := (wp run).getArg! 0
  if let some (contract, premises) ← contract? run then
    let rule ← mkAppOptM ``Wp.of_contract #[α, post, raises, run, none, contract]
    let goal :: _ ← goal.apply rule | failure
    let before ← premises.flatMapM (next { here with kind := "precondition", stated := here.place } ·.mvarId!)
    return before ++ (← next here goal)
  if here.entered < 4 && run.getAppFn.constName?.any strategy.partners.contains then
    return ← next { here with entered := here.entered + 1 } (← enterCall goal wp run)
  if run.isAppOf ``List.allM && raises.isConstOf ``Never then
    let onFalse ← strategy.formula (post.beta #[toExpr false])
    if onFalse.expr.isFalse then return ← next here (← change goal (← rewriteAll (wp run) onFalse))
  let (_, proof) ← gives strategy.defs run
  let [returns, goal] ← goal.apply (← mkAppOptM ``Wp.of_call #[α, post, raises, run, none, proof])
    | failure
  let before ← match comprehension? run with
    | some (_, ``returns_mapM) => next here (← change returns (← rewrite ``returns_mapM (← returns.getType)))
    | some (_, enough) => (← returns.applyConst enough).toArray.flatMapM (next here)
    | none => pure #[⟨returns, "returns", here.place⟩]
  return before ++ (← next here goal)

/-- The obligations of a loop. Guesses that cannot be shown are dropped, until the rest can. -/
partial def loopSteps (strategy : Strategy) (here : Position) (goal : MVarId) (plan : Plan)
    (item : Name) : TermElabM (Array Leaf) := do
  let before ← saveState
  let again (plan : Plan) := do before.restore; goal.withContext (loopSteps strategy here goal plan item)
  let (tag, measureTag) := (s!"guess {here.depth}", s!"guess {here.depth} of a measure")
  let isTrial := plan.rule == ``wp_while && plan.measure.isNone && plan.measures.length > 1
  let none' := .lam `u (.const ``Unit []) (.lam `s (← goal.getType).appFn!.appFn!.appFn!.appArg! (mkIntLit 0) .default) .default
  let (measure, ends) := match plan.measure with
    | some (place, measure) => (measure, obligation "measure" place)
    | none => (plan.measures.headD none', obligation (if isTrial then measureTag else "ends") here.place)
  let goals ← applyPlan plan goal tag measure ends
  let inside := { here with depth := here.depth + 1, assumed := plan.assumed }
  let failures (leaves : Array Leaf) : TermElabM (Array Nat) :=
    leaves.foldlM (init := #[]) fun failed leaf => do
      if leaf.kind != tag || failed.contains leaf.place.line then return failed
      let shown ← if plan.guesses[leaf.place.line]!.2 then proveBound leaf.goal
        else prove strategy leaf.goal .guess
      return if shown then failed else failed.push leaf.place.line
  let without (failed : Array Nat) :=
    { plan with guesses := (plan.guesses.zipIdx.filter (!failed.contains ·.2)).map (·.1) }
  let first ← steps strategy { here with entering := true } goals[0]!
  if let failed@⟨_ :: _⟩ ← failures first then return ← again (without failed)
  let cursors : List Name × List Name := match plan.rule with
    | ``wp_while => ([], [])
    | ``wp_for => ([`done, item, `rest], [])
    | ``wp_enumerate => ([`i], [])
    | _ => ([item], [item])
  let enter (names : List Name) (goal : MVarId) := do
    introParts (← names.foldlM (fun goal name => (·.2) <$> introNamed goal name) goal) plan.names
  let round ← steps strategy inside (← enter cursors.1 goals[1]!)
  if let failed@⟨_ :: _⟩ ← failures round then return ← again (without failed)
  unless ← (round.filter (·.kind == measureTag)).allM (proveMeasure strategy ·.goal) do
    return ← again { plan with measures := plan.measures.tail }
  let last ← goals[2:].toArray.flatMapM fun goal => do steps strategy here (← enter cursors.2 goal)
  (first ++ round ++ last).filterM (notM ·.goal.isAssigned)

end

end Bowsim.Py.Verify
