import Bowsim.Lemmas.Views
import Lean.Elab.Tactic.Omega
import Lean.Elab.Tactic.ElabTerm

/-!
# Linear arithmetic on indices and lengths

Most obligations, and most conditions of the lemmas, are of this kind. It is asked very often, so it
must fail quickly.
-/

namespace Bowsim.Lemmas

open Lean Meta

/-- A context for `simp only`, which rewrites by these theorems and unfolds these definitions. -/
def simpContext (names : Array Name) (contextual := false) : MetaM Simp.Context := do
  let rules ← names.foldlM (init := ({} : SimpTheorems)) fun rules name => do
    if ← isProp (← getConstInfo name).type then rules.addConst name else rules.addDeclToUnfold name
  Simp.mkContext { contextual } #[rules] (← getSimpCongrTheorems)

/-- Whether a term has one of these constants. -/
def mentions (names : List Name) (e : Expr) : Bool := (e.find? fun part => names.any part.isConstOf).isSome

/-- The lengths that need no case split. -/
def lengthRules : Array Name := #[``String.length_toList, ``String.length_append, ``length_chars,
  ``length_listSet, ``List.length_append, ``List.length_cons, ``List.length_nil, ``List.length_map,
  ``List.length_reverse, ``List.length_replicate, ``length_listSorted, ``length_sortedBy]

/-- Whether a proposition compares integers, and does nothing else. -/
partial def isArithmetic (e : Expr) : Bool :=
  let isNumber (type : Expr) := type.isConstOf ``Int || type.isConstOf ``Nat
  match e.consumeMData.getAppFnArgs with
  | (``And, #[p, q]) | (``Or, #[p, q]) | (``Iff, #[p, q]) => isArithmetic p && isArithmetic q
  | (``Not, #[p]) => isArithmetic p
  | (``Eq, #[type, _, _]) | (``Ne, #[type, _, _]) => isNumber type
  | (``LE.le, #[type, _, _, _]) | (``LT.lt, #[type, _, _, _])
  | (``GE.ge, #[type, _, _, _]) | (``GT.gt, #[type, _, _, _]) => isNumber type
  | (``Py.InRange, _) | (``False, _) | (``True, _) => true
  | _ => e.isArrow && isArithmetic e.bindingDomain! && isArithmetic e.bindingBody!

/-- The arithmetic in a fact. -/
private partial def arithmeticIn (fact : Expr) : MetaM (List Expr) := do
  let type := (← instantiateMVars (← inferType fact)).consumeMData
  if isArithmetic type then return [fact]
  match_expr type with
  | And _ _ =>
    return (← arithmeticIn (← mkAppM ``And.left #[fact])) ++ (← arithmeticIn (← mkAppM ``And.right #[fact]))
  | Membership.mem _ _ _ range i =>
    let_expr intRange a b := range | return []
    return [← mkAppM ``Iff.mp #[mkApp3 (.const ``mem_intRange []) a b i, fact]]
  | _ => return []

/-- A proof of a proposition by `omega`, from the arithmetic in the context. -/
def byArithmetic? (statement : Expr) : MetaM (Option Expr) := do
  unless isArithmetic statement do return none
  observing? <| withLocalDeclD `denied (mkNot statement) fun denied => withDefault do
    let absurd ← mkFreshExprSyntheticOpaqueMVar (Lean.mkConst ``False)
    let known ← (← getPropHyps).toList.flatMapM (arithmeticIn <| .fvar ·)
    Elab.Tactic.Omega.omega known absurd.mvarId!
    mkAppM ``Classical.byContradiction #[← mkLambdaFVars #[denied] (← instantiateMVars absurd)]

/-- `omega`, without the hypotheses that it could only split into cases. -/
elab "py_arithmetic" : tactic => Elab.Tactic.liftMetaFinishingTactic fun goal => do
  let some proof ← byArithmetic? (← instantiateMVars (← goal.getType))
    | throwError "this does not follow by linear arithmetic"
  goal.assign proof

end Bowsim.Lemmas
