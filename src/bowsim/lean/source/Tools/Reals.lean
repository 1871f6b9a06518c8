import Bowsim.Proofs
import Bowsim.Spec
import Lean

/-!
# Every claim over an ordered field, at the real numbers

`#instantiate_at_reals` finds these claims in the environment, and puts `CauchyReal` for the field.
It is an error if the reals lack a class that a claim assumes, as the claim might then be vacuous.
The kernel checks each instance of a proved claim. A refuted claim needs a theorem that refutes its
instance, as a counterexample in another field says nothing of the reals.
-/

open Lean Meta

def reals : Expr := .const ``Bowsim.CauchyReal []

def isFieldClass (e : Expr) : Bool := e.isAppOfArity ``Bowsim.OrderedField 1

/-- Applies a proof of `statement` to the reals and their instances, and to nothing else. -/
partial def atReals (proof statement : Expr) : MetaM Expr := do
  let .forallE name type body info := statement.consumeMData | return proof
  let given (value : Expr) := atReals (proof.app value) (body.instantiate1 value)
  if info.isInstImplicit && !type.hasFVar && reals.occurs type then
    let .some found ← trySynthInstance type | throwError "the reals have no instance {type}"
    return ← given found
  withLocalDecl name info type fun x => do
    if ((body.instantiate1 x).find? fun e => isFieldClass e && e.appArg! == x).isSome then
      given reals
    else
      mkLambdaFVars #[x] (← given x)

/-- What the `theorems` say of the claim at the reals. -/
def settle (theorems : Array ConstantInfo) (claim : Name) (statement : Expr) : MetaM String := do
  let type ← withLocalDeclD `holds statement fun holds => do inferType (← atReals holds statement)
  if (type.find? isFieldClass).isSome then throwError "a field is bound inside the statement"
  if let some proof := theorems.find? (·.type.isConstOf claim) then
    let value ← atReals (.const proof.name []) statement
    addDecl (.thmDecl { name := claim ++ `atReals, levelParams := [], type, value })
    return "proved"
  unless theorems.any (·.type.not?.any (·.isConstOf claim)) do return "open"
  let refutes (known : ConstantInfo) := known.type.not?.elim (pure false) (isDefEq type)
  if ← theorems.anyM refutes then return "refuted"
  throwError "it is refuted, but no theorem says{indentExpr (mkNot type)}"

/-- The declarations of the library and of this file. -/
def declarations (env : Environment) : Array ConstantInfo :=
  (env.header.moduleNames.zip env.header.moduleData).flatMap (fun (module, data) =>
    if module.getRoot == `Bowsim then data.constants else #[]) ++
  (env.constants.map₂.toArray.map (·.2))

/-- Prints each claim over an ordered field with its status at the reals, or fails. -/
elab "#instantiate_at_reals" : command => Elab.Command.liftTermElabM <| withoutModifyingEnv do
  let all := declarations (← getEnv)
  let theorems := all.filter (· matches .thmInfo _)
  for claim in all do
    let .defnInfo { name, type, value, .. } := claim | continue
    if type.isProp && (value.find? isFieldClass).isSome then
      try IO.println s!"{name} {← settle theorems name value}"
      catch error => logError m!"{name} cannot be instantiated at the reals: {error.toMessageData}"

set_option Elab.async false in
#instantiate_at_reals
