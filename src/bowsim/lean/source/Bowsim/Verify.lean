import Bowsim.Verify.Steps

/-!
# Proving a claim or a contract

`py_verify [f, g, lemma]` proves the statement of a claim or of a function's contract. It looks into
the definitions that it is given, and uses the theorems that it is given; the theorem of a function's
contract stands for each call of that function.

* `+induction` tries induction along each recursion, and along each list, fold and plain `for` loop.
* `+generalize` guesses invariants from what is wanted after a loop.
* `+partially` does not fail, but leaves each obligation that it cannot prove as a named goal.
-/

namespace Bowsim.Py.Verify

open Lean Meta Elab

/-- A statement, with the definition that names it unfolded. -/
private def stated (statement : Expr) : MetaM Expr := do
  let statement := (← instantiateMVars statement).consumeMData
  unless statement.isConst do return statement
  return (← delta? statement).getD statement

private partial def introAll (strategy : Strategy) (goal : MVarId) : MetaM MVarId := goal.withContext do
  let target ← whnfCore (← instantiateMVars (← goal.getType))
  let goal ← goal.replaceTargetDefEq target
  let .forallE name domain rest _ := target | return goal
  if ← isProp domain then return ← introAll strategy (← assume strategy goal domain rest)
  introAll strategy (← goal.intro ((← getLCtx).getUnusedName name.eraseMacroScopes)).2

/-- The variables and premises that may differ from one call to the next. -/
private def varying : MetaM (Array Expr) := do
  (← getLocalHyps).filterM fun x => return !(← isTypeFormer x) && (← isClass? (← inferType x)).isNone

/-- Assume the goal of all values of its variables that have a smaller measure. -/
private def induct (goal : MVarId) (place : Place) (measure : Expr) : MetaM MVarId := do
  let xs ← varying
  let target ← goal.getType
  let int := Lean.mkConst ``Int
  let motive ← withLocalDeclD `k int fun k => do
    mkLambdaFVars #[k] (← mkForallFVars xs (← mkArrow (mkIntEq measure k) target))
  -- The hypothesis is about `ys`, and the goal about `xs`.
  let hypothesis ← forallBoundedTelescope (← mkForallFVars xs target) xs.size fun ys wanted => do
    let smaller := mkAnd (mkIntLE (mkIntLit 0) measure) (← mkLt (measure.replaceFVars xs ys) measure)
    mkForallFVars ys (← mkArrow (obligation "measure" place smaller) wanted)
  let general ← mkForallFVars xs (← mkArrow hypothesis target)
  let proved ← mkFreshExprSyntheticOpaqueMVar general
  let step ← withLocalDeclD `k int fun k => do
    let below ← withLocalDeclD `j int fun j => do
      mkForallFVars #[j] (← mkArrow (mkAnd (mkIntLE (mkIntLit 0) k) (← mkLt j k)) (motive.beta #[j]))
    withLocalDeclD `below below fun below => withLocalDeclD `same (mkIntEq measure k) fun same => do
      let ih ← forallBoundedTelescope hypothesis (some (xs.size + 1)) fun ys _ => do
        let less := measure.replaceFVars xs ys.pop
        let smaller ← mkAppOptM ``lowered #[measure, k, less, same, ys.back!]
        mkLambdaFVars ys (mkApp (mkAppN (mkApp2 below less smaller) ys.pop) (← mkEqRefl less))
      mkLambdaFVars #[k, below] (← mkLambdaFVars (xs.push same) (mkApp (mkAppN proved xs) ih))
  let all := mkApp3 (.const ``by_measure []) motive step measure
  goal.assign (mkApp (mkAppN all xs) (← mkEqRefl measure))
  let (_, goal) ← (← proved.mvarId!.tryClearMany (xs.map (·.fvarId!))).introNP xs.size
  return (← goal.intro `ih).2

private structure Request where
  strategy : Strategy
  lemmas : Array Name
  partially : Bool
  /-- The function whose contract this is, if its body is to be walked. -/
  own : Option Name := none

/-- A request for a function's contract. Its recursion is known by induction alone, since that is
where the measure is shown: no call within it is unfolded, and no lemma on it is used. -/
private def Request.about (request : Request) (function : Name) : MetaM Request := do
  let group := (PartialFixpoint.eqnInfoExt.find? (← getEnv) function).elim #[] (·.declNames)
  let lemmas ← request.lemmas.filterM fun name =>
    return !Lemmas.mentions group.toList (← stated (← getConstInfo name).type)
  let defs := request.strategy.defs.filter (!group.contains ·)
  return { request with own := function, lemmas, strategy.defs := defs, strategy.partners := group.erase function }

/-- An obligation without the contracts whose every use is behind it. Of a function's own recursion,
only the results are then left. -/
private def withoutContracts (own : Option Name) (leaf : Leaf) : MetaM Leaf := leaf.goal.withContext do
  let facts ← (← leaf.goal.getNondepPropHyps).mapM fun fact => return (fact, ← instantiateMVars (← fact.getType))
  let target ← instantiateMVars (← leaf.goal.getType)
  let spent := facts.flatMap fun (contract, statement) => Id.run do
    let (``Ensures, #[_, call, _]) := statement.getForallBody.getAppFnArgs | return #[]
    let some function := call.getAppFn.constName? | return #[]
    let about := facts.filter fun (fact, type) => fact != contract && Lemmas.mentions [function] type
    unless about.all (·.2.eq?.any (·.2.1.isAppOf function)) && !Lemmas.mentions [function] target do return #[]
    return #[contract] ++ if own == function then about.map (·.1) else #[]
  return { leaf with goal := ← leaf.goal.tryClearMany spent }

/-- Add the lemmas, look into the function whose contract this is, and find the obligations. -/
private def obligations (request : Request) (goal : MVarId) : TermElabM (Array Leaf) := do
  let mut goal := goal
  for name in request.lemmas do
    let proof ← mkConstWithFreshMVarLevels name
    goal := (← goal.note (.mkSimple name.getString!) proof (← stated (← inferType proof))).2
  goal.withContext do
    let walk (here : Position) (goal : MVarId) (own : Option Name := none) := do
      (← steps request.strategy here goal).mapM (withoutContracts own ·)
    let_expr Ensures α call post := ← goal.getType | walk { kind := "claim" } goal
    let some own := request.own | walk {} goal
    walk {} (← enterCall goal (mkApp3 (.const ``Ensures []) α · post) call) own

/-- The obligations that cannot be proved. Unless the request is partial, just the first. -/
private def unproved (request : Request) (leaves : Array Leaf)
    (efforts := [Effort.close]) : TermElabM (Array Leaf) := do
  leaves.foldlM (init := #[]) fun left leaf => do
    unless left.isEmpty || request.partially do return left
    if ← leaf.goal.isAssigned <||> efforts.anyM (prove request.strategy leaf.goal ·) then return left
    return left.push leaf

private def statedMeasure (call : Expr) : MetaM (Option (Place × Expr)) := do
  return (← readHead #[] (← inferType (← unfoldCall call)).appArg!).measure

/-- The contract of a recursive function, by induction on its measure or on one that fits. -/
private def ofRecursion (request : Request) (goal : MVarId) (call : Expr) :
    TermElabM (Array Leaf) := do
  let stepsBy (place : Place) (measure : Expr) := do obligations request (← induct goal place measure)
  if let some (place, measure) ← statedMeasure call then
    return ← unproved request (← stepsBy place measure)
  let measures ← recursionMeasures call.getAppArgs
  let before ← saveState
  for measure in measures do
    let leaves ← stepsBy {} measure
    if ← (leaves.filter (·.kind == "measure")).allM (prove request.strategy ·.goal .guess) then
      return ← unproved request leaves
    before.restore
  let leaves ← stepsBy {} (measures.getD 0 (mkIntLit 0))
  unproved request (leaves.map fun leaf => if leaf.kind == "measure" then { leaf with kind := "ends" } else leaf)

private theorem returns_of_ensures {α : Type} {run : Py α} (h : Ensures run fun _ => True) : Returns run :=
  h.imp fun _ => And.left

/-- A proof that a recursive function returns on every input, if that is quickly found. -/
private def returning? (request : Request) (function : Name) : TermElabM (Option Expr) := withLCtx {} {} do
  let request ← request.about function
  let function ← mkConstWithLevelParams function
  let found ← IO.mkRef none
  discard <| within 8000 do
    let statement ← forallTelescope (← inferType function) fun xs run => do
      let always := .lam `result run.appArg! (.const ``True []) .default
      mkForallFVars xs (← mkAppM ``Ensures #[mkAppN function xs, always])
    let proof ← mkFreshExprSyntheticOpaqueMVar statement
    let goal ← introAll request.strategy proof.mvarId!
    let left ← goal.withContext do ofRecursion request goal (← goal.getType).appFn!.appArg!
    unless left.isEmpty do return false
    found.set <| some <| ← forallTelescope statement fun xs _ => do
      mkLambdaFVars xs (← mkAppM ``returns_of_ensures #[mkAppN (← instantiateMVars proof) xs])
    return true
  found.get

/-- A request that knows which of its recursions with no contract always return. -/
private def withReturning (request : Request) : TermElabM Request := do
  let env ← getEnv
  let defs := request.strategy.defs
  let knowing (facts : Array Expr) : MetaM Request :=
    return { request with strategy.formula := ← formulas defs facts }
  let bare := defs.reverse.filter fun name => isRecursive env name && !env.contains (name ++ `Spec)
  if bare.isEmpty then return request
  knowing <| ← bare.foldlM (init := #[]) fun facts name =>
    return facts ++ (← returning? { ← knowing facts with partially := false } name).toArray

/-- A claim, by induction along a recursion that it mentions, or else along a list. -/
private def byInduction (request : Request) (goal : MVarId) : TermElabM (Array Leaf) := do
  let before ← saveState
  let some restated ← restate request.strategy.formula goal | return #[]
  let calls ← recursiveCalls request.strategy.defs restated
  before.restore
  let stated ← calls.filterMapM fun call => return (← statedMeasure call).map (·.2)
  let guessed ← if calls.isEmpty then pure #[] else do
    recursionMeasures ((← varying).filter fun x => calls.any (·.containsFVar x.fvarId!))
  for measure in (stated ++ guessed).toList.eraseDups.take 4 do
    let leaves ← obligations request (← induct goal {} measure)
    if (← unproved { request with partially := false } leaves).isEmpty then return #[]
    before.restore
  unproved request (← obligations request goal) [.close, .induction]

/-- Marks a proof that has shown each `invariant` and `decreases` on its way. No statement says so. -/
private theorem walked (statement : Prop) (proof : statement) : statement := proof

/-- The function whose contract a statement is. -/
private def specified? (statement : Expr) : MetaM (Option Name) := do
  let_expr Ensures _ call _ := (← stated statement).getForallBody | return none
  return call.getAppFn.constName?

/-- Prove a claim or a contract; see the head of `Bowsim.Verify`. -/
syntax "py_verify" (ppSpace "+" noWs ident)* (" [" ident,* "]")? : tactic

elab_rules : tactic
  | `(tactic| py_verify $[+$flags]* $[[$given,*]]?) => Tactic.withMainContext do
    let flags := flags.map (·.getId.eraseMacroScopes)
    if let some flag := flags.find? (![`induction, `generalize, `partially].contains ·) then
      throwError "py_verify has no option +{flag}"
    let given ← (given.elim #[] (·.getElems)).mapM (realizeGlobalConstNoOverloadWithInfo ·)
    let lemmas ← given.filterM fun name => do isProp (← getConstInfo name).type
    let defs := given.filter (!lemmas.contains ·)
    let memory := (← searches.get).find? ((← Term.getDeclName?).getD .anonymous)
    let strategy : Strategy :=
      { defs, formula := ← formulas defs, withoutChecks := ← withoutChecks, memory
        generalize := flags.contains `generalize, fold := flags.contains `induction }
    let mut goal ← Tactic.getMainGoal
    let statement := (← instantiateMVars (← goal.getType)).consumeMData
    let function ← specified? statement
    let own := function.filter defs.contains
    let request : Request := { strategy, lemmas, partially := flags.contains `partially }
    let request ← withReturning (← own.elim (pure request) (request.about ·))
    let strategy := request.strategy
    if own == function && (← getPropHyps).isEmpty then
      goal := (← goal.apply (.app (.const ``walked []) statement)).head!
    goal ← introAll strategy (← goal.replaceTargetDefEq (← stated statement))
    let left ← goal.withContext do
      let env ← getEnv
      if let (``Ensures, #[_, call, _]) := (← goal.getType).getAppFnArgs then
        if call.getAppFn.constName?.any (isRecursive env) then return ← ofRecursion request goal call
      if strategy.fold then byInduction request goal
      else unproved request (← obligations request goal)
    if let (some leaf, false) := (left[0]?, request.partially) then
      throwError "py_verify cannot prove this ({leaf.kind}):\n{leaf.goal}"
    Tactic.replaceMainGoal <| ← left.toList.zipIdx.mapM fun (⟨goal, kind, place⟩, index) => do
      let goal := (← observing? (restate strategy.plain goal)).join.getD goal
      let label := MData.empty.setString `kind kind |>.setNat `line place.line |>.setString `text place.text
      let labelled ← goal.withContext do
        mkFreshExprSyntheticOpaqueMVar (.mdata label (← goal.getType))
          (.mkSimple s!"{(kind.splitOn " ").head!}_{index + 1}")
      goal.assign labelled
      return labelled.mvarId!

/-- Prove a statement with no variables by running it. -/
macro "py_evaluate" : tactic =>
  `(tactic| first | py_close | (with_unfolding_all show Holds _; unfold Holds; cbv))

/-! ## The search for a script -/

/-- For each theorem that `#attempt` has been given, whether a script proves it. -/
initialize attempted : IO.Ref (NameMap (Task Bool)) ← IO.mkRef {}

/-- The thousands of heartbeats after which only a theorem's last script is still tried. -/
private def patience := 120000

/-- Whether a name stands for a definition, or for a theorem that has been proved. -/
private def isUsable (name : String) : TermElabM Bool := do
  let some parsed := (Parser.runParserCategory (← getEnv) `term name).toOption | return false
  let some constant ← observing? (realizeGlobalConstNoOverload parsed) | return false
  ((← attempted.get).find? constant).elim (pure true) fun outcome => IO.wait outcome

/-- The first script that runs on a statement, and the goals that it leaves. -/
private def firstScript (statement : Expr) (scripts : Array (String × Array String)) :
    TermElabM (Option (String × Array Json)) := do
  let start ← IO.getNumHeartbeats
  let mut tried := #[]
  for (tactic, given) in scripts, number in [1:scripts.size + 1] do
    if number < scripts.size && (← IO.getNumHeartbeats) - start > patience * 1000 then continue
    let given ← given.filterM isUsable
    let script := if given.isEmpty then tactic else s!"{tactic} [{", ".intercalate given.toList}]"
    if tried.contains script then continue
    tried := tried.push script
    trace[py_verify] script
    let parsed ← ofExcept (Parser.runParserCategory (← getEnv) `tactic s!"({script})")
    let left ← IO.mkRef #[]
    let ran ← withoutModifyingEnv <| withoutModifyingState <| within 400000 <| Term.withoutErrToSorry do
      let goal ← mkFreshExprSyntheticOpaqueMVar statement
      for goal in ← Tactic.run goal.mvarId! (Tactic.withoutRecover (Tactic.evalTactic parsed)) do
        let .mdata label _ ← goal.getType | failure
        let fields := [("case", toJson (← goal.getTag)), ("kind", toJson (label.getString `kind)),
          ("line", toJson (label.getNat `line)), ("text", toJson (label.getString `text))]
        left.modify (·.push (Json.mkObj fields))
      return !(← MonadLog.hasErrors)
    if ran then return some (script, ← left.get)
  return none

/-- Seek a script for a statement, and print it as JSON with the goals that it leaves. Each of the
given scripts is a tactic and the names to give it, of which unproved theorems are left out.

Attempts run side by side. Each theorem is assumed at once, and an attempt that would use it waits
for its outcome. So nothing here is a proof: a script counts once it has been compiled by itself. -/
syntax "#attempt " ident " : " ident (" unless " ident)? str : command

elab_rules : command
  | `(#attempt $name : $statement $[unless $stronger]? $scripts) => do
    let name := (← getCurrNamespace) ++ name.getId
    let type := Lean.mkConst (← Command.liftCoreM (realizeGlobalConstNoOverload statement))
    let scripts ← ofExcept (Json.parse scripts.getString >>= fromJson?)
    let memory ← IO.mkRef {}
    searches.modify (·.insert name memory)
    let outcome : IO.Promise Bool ← IO.Promise.new
    let search : TermElabM Unit := Term.withDeclName name do
      if ← stronger.toList.anyM (isUsable ·.raw.prettyPrint.pretty) then return
      let start ← IO.getNumHeartbeats
      let found ← firstScript type scripts
      outcome.resolve (found.any (·.2.isEmpty))
      let fields := [("statement", toJson statement.raw.prettyPrint.pretty.trimAscii.toString),
        ("heartbeats", toJson (((← IO.getNumHeartbeats) - start) / 1000))]
      IO.eprintln <| Json.compress <| Json.mkObj <|
        fields ++ found.elim [] fun (script, left) => [("script", toJson script), ("left", Json.arr left)]
    let run ← Command.wrapAsyncAsSnapshot (cancelTk? := none) fun _ : Unit =>
      try Command.liftTermElabM search finally outcome.resolve false
    Command.logSnapshotTask { stx? := none, task := ← BaseIO.asTask (run ()), cancelTk? := none }
    attempted.modify (·.insert name (outcome.resultD false))
    Command.liftCoreM <| addDecl <| .axiomDecl { name, levelParams := [], type, isUnsafe := false }

end Bowsim.Py.Verify
