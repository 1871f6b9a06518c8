import Lean.Elab.PreDefinition.PartialFixpoint.Eqns
import Lean.Meta.Tactic.Split
import Bowsim.Verify.Rules

/-!
# From code with no loop to a formula

A condition in a contract is Python, and may raise. Here it becomes a formula about the total
functions, such as `listItem`, which is what the closing tactics know.
-/

namespace Bowsim.Py.Verify

open Lean Meta

/-- Whether a function is defined by `partial_fixpoint`. -/
def isRecursive (env : Environment) (name : Name) : Bool :=
  (Elab.PartialFixpoint.eqnInfoExt.find? env name).isSome

/-- The definitions that a proof may look into. -/
abbrev Transparent := Array Name

/-- The forms that have a rule of their own. -/
def primitives : Array Name := #[``loop, ``diverge, ``located, ``invariant, ``decreases]

/-- Whether a run is one by which `do` leaves a `try`, with its jump and its variables. -/
private def isLifted (run : Expr) : Bool :=
  [``EarlyReturnT.return, ``BreakT.break, ``ContinueT.continue, ``ExceptT.run, ``OptionT.run,
    ``StateT.run].any run.isAppOf || run.isAppOf ``Pure.pure && run.getAppNumArgs > 4

/-- Unfold a run until its first step shows. The definitions in `kept` are left as they are. -/
partial def expose (defs : Transparent) (run : Expr) (kept := #[``loop, ``diverge]) :
    MetaM Expr := do
  let run ← whnfCore run
  let some name := run.getAppFn.constName? | return run
  if isLifted run then
    if let (``Option.some, #[_, outcome]) := (← whnfD run).getAppFnArgs then
      if let (``Except.ok, #[_, α, result]) := (← whnfD outcome).getAppFnArgs then
        return ← mkAppOptM ``Pure.pure #[Lean.mkConst ``Py, none, α, result]
  let known := (`Bowsim.Py).isPrefixOf name || defs.contains name ||
    [``EarlyReturn.runK, ``Break.runK, ``Continue.runK].contains name
  if !known || kept.contains name || isRecursive (← getEnv) name || (← isMatcher name) then return run
  let some body ← delta? run | return run
  expose defs body kept

/-- `e` without labels, and with the parts of its tuples taken out. -/
def tidy (e : Expr) : MetaM Expr := do
  Core.transform (← instantiateMVars e) (pre := fun e => do
    if let .letE _ _ value body _ := e then return .visit (body.instantiate1 value)
    return if e.isHeadBetaTarget then .visit e.headBeta else .continue)
    (post := fun e => do
      let part (pair : Expr) (index : Nat) :=
        if pair.isAppOfArity ``Prod.mk 4 then pair.getArg! (2 + index) else e
      match_expr e with
      | Obligation _ _ _ goal => return .done goal
      | Prod.fst _ _ pair => return .done (part pair 0)
      | Prod.snd _ _ pair => return .done (part pair 1)
      | _ => if let .proj ``Prod index pair := e then return .done (part pair index)
             else return .done e)

private def isGuard (run : Expr) : Bool :=
  run.isAppOfArity ``ite 5 && run.appArg!.consumeMData.isAppOf ``MonadExcept.throw

/-- The lemmas of a comprehension: what it gives, and when it returns. -/
def comprehension? (run : Expr) : Option (Name × Name) :=
  match run.getAppFn.constName? with
  | ``List.mapM => some (``gives_mapM, ``returns_mapM)
  | ``List.filterM => some (``gives_filterM, ``returns_filterM)
  | ``List.allM => some (``gives_allM, ``returns_allM)
  | ``List.anyM => some (``gives_anyM, ``returns_anyM)
  | ``List.foldlM => some (``gives_foldlM, ``returns_foldlM)
  | ``ForIn.forIn => if (run.getArg! 1).isAppOf ``List then some (``gives_forIn, ``returns_forIn) else none
  | _ => none

/-- A lemma whose argument `index` of `part` is made `e`. Returns it, and its open premises. -/
def instantiate (rule : Name) (part : Expr → Expr) (e : Expr) : MetaM (Expr × Array Expr) := do
  let lemma ← mkConstWithFreshMVarLevels rule
  let (arguments, binders, conclusion) ← forallMetaTelescope (← inferType lemma)
  unless ← withDefault (isDefEq (part conclusion) e) do throwError "{rule} does not fit{indentExpr e}"
  let mut premises := #[]
  for argument in arguments, binder in binders do
    unless ← argument.mvarId!.isAssigned do
      if binder.isInstImplicit then argument.mvarId!.assign (← synthInstance (← inferType argument))
      else if ← isProof argument then premises := premises.push argument
  return (mkAppN lemma arguments, premises)

/-- The state with which a round goes on, if it always does, and the proof of that. -/
private partial def yielded (outcome : Expr) : OptionT MetaM (Expr × Expr) := do
  match_expr ← whnfCore outcome with
  | ForInStep.yield _ state => return (state, ← mkEqRefl outcome)
  | ite _ test decision yes no =>
    let ((a, first), (b, second)) := (← yielded yes, ← yielded no)
    let proof ← mkAppOptM ``ite_yield #[none, test, decision, yes, no, a, b, first, second]
    return ((← inferType proof).appArg!.appArg!, proof)
  | _ => failure

mutual

/-- A `for` loop as a fold, if it is never left early, and the proof of `Gives`. -/
partial def givesFold? (defs : Transparent) (loop : Expr) : OptionT MetaM (Expr × Expr) := do
  let_expr ForIn.forIn _ list β _ σ xs start body := loop | failure
  guard (list.isAppOf ``List)
  withLocalDeclD `x β fun x => withLocalDeclD `state σ fun s => do
    let (step, given) ← gives defs (body.beta #[x, s])
    let (next, goes) ← yielded step
    let next ← mkLambdaFVars #[s, x] (← tidy next)
    let parts ← #[step, given, goes].mapM (mkLambdaFVars #[x, s] ·)
    return (← mkAppM ``List.foldl #[next, start, xs],
      mkAppN (.const ``gives_forIn []) #[β, σ, xs, body, start, parts[0]!, next, parts[1]!, parts[2]!])

/-- What a run gives if it returns, with no trace of its checks, and the proof of `Gives`. -/
partial def gives (defs : Transparent) (run : Expr) : MetaM (Expr × Expr) := do
  let run ← expose defs run
  if let some fold ← givesFold? defs run then return fold
  let rule := match run.getAppFn.constName? with
    | ``Pure.pure => ``gives_pure
    | ``ForIn.forIn => ``gives_value
    | ``MonadExcept.throw => ``gives_throw
    | ``Bind.bind => ``gives_bind
    | ``Functor.map => ``gives_map
    | ``andM => ``gives_andM
    | ``orM => ``gives_orM
    | ``ite => if isGuard run then ``gives_guard else ``gives_ite
    | _ => (comprehension? run).elim ``gives_value (·.1)
  let (proof, premises) ← instantiate rule (·.appFn!.appArg!) run
  for premise in premises do
    forallTelescope (← instantiateMVars (← inferType premise)) fun xs goal => do
      let (value, proof) ← gives defs goal.appFn!.appArg!
      goal.appArg!.getAppFn.mvarId!.assign (← mkLambdaFVars xs value)
      premise.mvarId!.assign (← mkLambdaFVars xs proof)
  return (← instantiateMVars (← inferType proof).appArg!, ← instantiateMVars proof)

end

/-- The rule that takes the first step of a run with no loop, if it is of one of these forms. -/
def rule? (run raises : Expr) : Option Name :=
  match run.getAppFn.constName? with
  | ``Pure.pure => ``wp_pure
  | ``MonadExcept.throw => ``wp_throw
  | ``diverge => ``wp_diverge
  | ``Bind.bind => ``wp_bind
  | ``Functor.map => ``wp_map
  | ``andM => ``wp_andM
  | ``orM => ``wp_orM
  | ``MonadExcept.tryCatch => ``wp_tryCatch
  | ``ite => if isGuard run && raises.isConstOf ``Never then ``wp_guard else ``wp_ite
  | ``dite => ``wp_dite
  | _ => none

/-- The right side of an equivalence, as what its left side becomes. -/
def becomes (equivalence : Expr) : MetaM Simp.Result := do
  let equivalence ← instantiateMVars equivalence
  let right := (← instantiateMVars (← inferType equivalence)).appArg!
  return { expr := right.headBeta, proof? := ← mkPropExt equivalence }

/-- Rewrite `e` by a rule that is an equivalence. -/
def rewrite (rule : Name) (e : Expr) : MetaM Simp.Result := do
  becomes (← instantiate rule (·.appFn!.appArg!) e).1

/-- `wp (match … with | p => run)` as `match … with | p => wp run`. -/
private def intoArms (wp : Expr → Expr) (run : MatcherApp) : MetaM Simp.Result := do
  let some level := run.uElimPos? | failure
  let motive ← lambdaTelescope run.motive fun xs _ => mkLambdaFVars xs (.sort 0)
  let alts ← (run.alts.zip run.altNumParams).mapM fun (alt, count) =>
    lambdaBoundedTelescope alt count fun xs body => mkLambdaFVars xs (wp body)
  let expr := { run with motive, alts, matcherLevels := run.matcherLevels.set! level 1 }.toExpr
  let proof ← mkFreshExprSyntheticOpaqueMVar (← mkEq (wp run.toExpr) expr)
  withDefault do (← Split.splitMatch proof.mvarId! run.toExpr).forM (·.refl)
  return { expr, proof? := ← instantiateMVars proof }

/-- The rule of an `all` whose failure is not allowed, given what `post false` comes to. -/
def rewriteAll (e : Expr) (onFalse : Simp.Result) : MetaM Simp.Result := do
  let (proof, premises) ← instantiate ``wp_allM (·.appFn!.appArg!) e
  premises[0]!.mvarId!.assign (← mkAppM ``of_eq_false #[← onFalse.getProof])
  becomes proof

private def wpStep (defs : Transparent) (e : Expr) : SimpM Simp.Result := do
  let_expr Wp α run post raises := e | failure
  let wp (run : Expr) := mkApp4 e.getAppFn α run post raises
  let run ← expose defs run
  if let some rule := rule? run raises then return ← rewrite rule (wp run)
  if let some arms ← matchMatcherApp? run then return ← intoArms wp arms
  guard (raises.isConstOf ``Never)
  if run.isAppOf ``List.allM then
    let onFalse ← Simp.simp (post.beta #[toExpr false])
    if onFalse.expr.isFalse then return ← rewriteAll (wp run) onFalse
  becomes (← mkAppOptM ``wp_call #[α, post, run, none, (← gives defs run).2])

private def returnsStep (defs : Transparent) (e run : Expr) : MetaM Simp.Result := do
  let run ← expose defs run
  if let some (_, enough) := comprehension? run then
    if enough == ``returns_mapM then return ← rewrite enough (mkApp e.appFn! run)
    let (proof, _) ← instantiate enough (·.appArg!) run
    return ← becomes (← mkAppM ``returns_of_enough #[(← instantiateMVars proof).appFn!])
  guard ((rule? run run).isSome || (← isMatcherApp run))
  rewrite ``returns_iff (mkApp e.appFn! run)

private def step (defs : Transparent) : Simp.Simproc := fun e => do
  let attempt (step : SimpM Simp.Result) : SimpM Simp.Step :=
    try .visit <$> step catch _ => pure .continue
  match_expr e with
  | Wp _ _ _ _ => attempt (wpStep defs e)
  | Returns _ run => attempt (returnsStep defs e run)
  | Holds _ => attempt (rewrite ``holds_iff e)
  | Ensures _ _ _ => attempt (rewrite ``ensures_iff e)
  | Eq _ left right =>
    -- `simp` would pass over a `decide` whose instance still names a function that it has unfolded.
    if left.isAppOfArity ``Decidable.decide 2 && right.isConstOf ``Bool.true then
      return .visit { expr := left.getArg! 0, proof? := mkAppN (.const ``decide_eq_true_eq []) left.getAppArgs }
    if right.isAppOf ``Pure.pure then attempt (rewrite ``eq_pure_iff e) else return .continue
  | _ => return .continue

/-- A function that rewrites a proposition about runs as a formula, and unfolds `defs` in it.
`facts` are proofs of what it may take to be true. -/
def formulas (defs : Transparent) (facts : Array Expr := #[]) : MetaM (Expr → MetaM Simp.Result) := do
  let mut rules ← facts.foldlM (init := ({} : SimpTheorems)) fun rules fact => do
    rules.add (.other (← mkFreshId)) #[] fact
  for name in [``and_true, ``true_and, ``and_false, ``false_and, ``implies_true, ``true_implies,
      ``imp_false, ``Classical.not_not, ``eq_self, ``decide_eq_true_eq, ``Bool.false_eq_true,
      ``Bool.and_eq_true, ``Bool.not_true, ``Bool.not_false, ``true_or, ``List.all_eq_true,
      ``List.any_eq_true] do
    rules ← rules.addConst name
  for name in defs ++ #[``Never, ``Obligation] do
    unless isRecursive (← getEnv) name do rules ← rules.addDeclToUnfold name
  let context ← Simp.mkContext {} #[rules] (← getSimpCongrTheorems)
  let methods := Simp.mkDefaultMethodsCore #[]
  return fun e => do
    return (← Simp.main (← tidy e) context {} { methods with pre := step defs >> methods.pre }).1

/-- Rewrite what a goal asks. Nothing is left if that closes it. -/
def restateTarget (formula : Expr → MetaM Simp.Result) (goal : MVarId) : MetaM (Option MVarId) :=
  goal.withContext do
    let result ← formula (← instantiateMVars (← goal.getType))
    let restated ← applySimpResultToTarget goal (← goal.getType) result
    if result.expr.isTrue then restated.assign (.const ``True.intro []); return none
    return restated

/-- Rewrite a goal and its hypotheses, or `only` these. Nothing is left if that closes it. -/
def restate (formula : Expr → MetaM Simp.Result) (goal : MVarId)
    (only : Option (Array FVarId) := none) : MetaM (Option MVarId) := goal.withContext do
  let mut goal := goal
  for hypothesis in ← only.elim goal.getNondepPropHyps pure do
    let type ← hypothesis.getType
    let result ← formula type
    if result.expr != type then
      let proof ← result.mkEqMP (.fvar hypothesis)
      goal ← (← goal.note (← hypothesis.getUserName) proof result.expr).2.tryClear hypothesis
  if only.isSome then return goal else restateTarget formula goal

/-- The calls of these recursive functions that a goal mentions outside any quantifier. -/
def recursiveCalls (defs : Transparent) (goal : MVarId) : MetaM (Array Expr) := goal.withContext do
  let env ← getEnv
  let found ← IO.mkRef #[]
  for e in #[← goal.getType] ++ (← (← getPropHyps).mapM (·.getType)) do
    (← instantiateMVars e).forEach fun e => do
      if (e.isAppOfArity ``Returns 2 || e.isAppOfArity ``value 3) && !e.hasLooseBVars then
        let call := e.appArg!
        if call.getAppFn.constName?.any fun name => defs.contains name && isRecursive env name then
          found.modify fun calls => if calls.contains call then calls else calls.push call
  found.get

/-- The equation of a call with the body of its function. -/
def unfoldCall (call : Expr) : MetaM Expr := do
  let some equation ← getUnfoldEqnFor? call.getAppFn.constName! (nonRec := true) | failure
  return mkAppN (.const equation call.getAppFn.constLevels!) call.getAppArgs

/-- The goal `about call`, with the function's body in place of the call. -/
def enterCall (goal : MVarId) (about : Expr → Expr) (call : Expr) : MetaM MVarId := do
  let equation ← unfoldCall call
  let statement := .lam `run (← inferType call) (about (.bvar 0)) .default
  goal.replaceTargetEq (about (← inferType equation).appArg!) (← mkCongrArg statement equation)

/-- Add what one step of its definition says of each call. -/
def unfoldCalls (formula : Expr → MetaM Simp.Result) (calls : Array Expr) (goal : MVarId) :
    MetaM (Option MVarId) := do
  let mut goal := goal
  let mut facts := #[]
  for call in calls do
    let (fact, next) ← goal.withContext do
      goal.note (← mkFreshUserName `step) (← mkAppM ``unfolding #[← unfoldCall call])
    (facts, goal) := (facts.push fact, next)
  restate formula goal facts

end Bowsim.Py.Verify
